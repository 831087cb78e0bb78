"""Reading under load, the size of replies, memory, and the time to start."""

import contextlib
import itertools
import statistics
import time
from typing import NamedTuple

from tests.benchmarks import inputs, servers
from tests.benchmarks.report import duration, result, targets_heading
from tests.benchmarks.wire import LEGACY, MODERN, drive
from tests.support.server import write_tree

CONNECTIONS = 16
CALLS = 3200
ROUNDS = 7


class Load(NamedTuple):
    cpu: float  # Seconds for one call.
    rate: float


def one_round(server, revision, root, files, connections):
    """`files` gives a name and its text for each call."""
    with contextlib.ExitStack() as stack:
        scripts = {stack.enter_context(server.connect(revision)): [] for _ in range(connections)}
        for (name, text), (connection, script) in zip(files, itertools.cycle(scripts.items())):
            tool, path = ("read_text_file", str(root / name)) if server.is_baseline else ("read_file", name)
            script.append((connection.tool_request(tool, {"path": path}), text))
        before = server.cpu_seconds()
        seconds = drive(scripts)
        return Load((server.cpu_seconds() - before) / len(files), len(files) / seconds)


def loads(contenders, root, rounds, connections=CONNECTIONS):
    """The median load of each (server, revision). The first round only warms up."""
    measured = [[one_round(*contender, root, files, connections) for contender in contenders] for files in rounds][1:]
    return [Load(*map(statistics.median, zip(*column, strict=True))) for column in zip(*measured, strict=True)]


def compare_cpu(work, ours, theirs, target):
    result(
        work, f"{duration(ours.cpu)} CPU", f"baseline {duration(theirs.cpu)}", theirs.cpu / ours.cpu, at_least=target
    )


def run(folder):
    small, large = inputs.texts(4096, CALLS * (ROUNDS + 1)), inputs.texts(30_000, CALLS // 2)
    smalls = [(f"src/{n // 100}/{n}.py", text) for n, text in enumerate(small)]
    larges = [(f"large/{n}.py", text) for n, text in enumerate(large)]
    root = write_tree(folder / "reads", dict(smalls + larges))
    repeated = [smalls[:1] * CALLS] * (ROUNDS + 1)
    targets_heading()
    with servers.readroom(root) as ours, servers.baseline(root) as theirs, servers.bare_sdk(root) as bare:
        ours.wait_for_index()
        contenders = list(itertools.product([ours, theirs, bare], [MODERN, LEGACY]))
        modern, legacy, *peers, bare_modern, bare_legacy = loads(contenders, root, repeated)
        best, revision = min(zip(peers, [MODERN, LEGACY], strict=True))
        compare_cpu(f"Read 4 KB, {MODERN}", modern, best, 2)
        compare_cpu(f"Read 4 KB, {LEGACY}", legacy, best, 1.5)
        for name, load, floor in ((MODERN, modern, bare_modern), (LEGACY, legacy, bare_legacy)):
            result(f"The same, {name}, against the SDK", "", f"bare SDK {duration(floor.cpu)}", floor.cpu / load.cpu)

        pair = [(ours, MODERN), (theirs, revision)]
        compare_cpu("Read 4 KB, on a single connection", *loads(pair, root, repeated, connections=1), 2)
        unseen = [smalls[start : start + CALLS] for start in range(0, len(smalls), CALLS)]
        compare_cpu("Read 4 KB, each file for the first time", *loads(pair, root, unseen), 2)
        compare_cpu("Read 30 KB", *loads(pair, root, [larges[:1] * len(larges)] * (ROUNDS + 1)), 3)
        compare_cpu("Read 30 KB, more files than the cache holds", *loads(pair, root, [larges] * (ROUNDS + 1)), 3)
        with servers.readroom(root, "--workers", 2) as workers:
            workers.wait_for_index()
            several, peer = loads([(workers, LEGACY), (theirs, revision)], root, repeated)
        rates = (f"{several.rate:,.0f} calls/s", f"baseline {peer.rate:,.0f}")
        result(f"Read 4 KB, {LEGACY}, `--workers 2`", *rates, several.rate / peer.rate, at_least=2)

        memory = [ours.peak_memory(with_children=False) / 2**20, theirs.peak_memory(with_children=True) / 2**20]
        result("Peak memory under that load", "", f"baseline {memory[1]:.0f} MB", memory[0], " MB", at_most=150)
        sizes(ours, theirs, root, smalls[:: len(smalls) // 200])
    start_up(root, smalls[0])
    print(f"\nThe baseline was faster on {revision}: " + " and ".join(duration(peer.cpu) for peer in peers) + ".")


def sizes(ours, theirs, root, files):
    with ours.connect() as reader, theirs.connect(LEGACY) as peer:
        sent = [0, 0]
        for name, _ in files:
            reader.call("read_file", path=name)
            peer.call("read_text_file", path=str(root / name))
            sent = [sent[0] + reader.received, sent[1] + peer.received]
        ratios = [total / sum(len(text.encode()) for _, text in files) for total in sent]
        result("Bytes sent for 4 KB, with headers", "", f"baseline {ratios[1]:.2f}×", ratios[0], at_most=1.15)
        peers = f"baseline {len(peer.rpc('tools/list', {})['tools'])} tools, {len(peer.body) / 1000:.1f} KB"
    for name, options, target in (("read-only", [], 10), ("all", ["--writable"], 17)):
        with servers.readroom(root, *options) as server, server.connect() as connection:
            count = f"{len(connection.rpc('tools/list', {})['tools'])} tools"
            result(f"`tools/list`, {name}", count, peers, len(connection.body) / 1000, " KB", at_most=target)


def start_up(root, file):
    def first_answer(start):
        with start(root) as server, server.connect() as connection:
            assert connection.call("read_file", path=file[0]) == [file[1]]
            return time.perf_counter() - server.started

    times = [(first_answer(servers.readroom), first_answer(servers.bare_sdk)) for _ in range(7)]
    ours, bare = map(statistics.median, zip(*times, strict=True))
    result("Start to first answer", duration(ours), f"bare SDK {duration(bare)}", ours / bare, at_most=1.5)
