"""What the record of reads adds to a small read."""

import sys

from tests.benchmarks import inputs, servers
from tests.benchmarks.reads import CONNECTIONS, one_round
from tests.benchmarks.report import duration, result, targets_heading
from tests.benchmarks.wire import MODERN
from tests.support.server import free_port, write_tree

CALLS = 3200
ROUNDS = 20
FILES = 200


def without_record(root):
    port, state = free_port(), root.with_suffix(".other-state")
    command = [sys.executable, "-m", "tests.benchmarks.without_record", "serve", root, "--port", port]
    return servers.Running([*command, "--state-dir", state], port, root.with_suffix(".other-log"))


def cpu_of_each(pair, root, files):
    """By whole processes, from first to last, so that flushes between rounds count too."""
    for server in pair:
        one_round(server, MODERN, root, files, CONNECTIONS)
    before = [server.cpu_seconds() for server in pair]
    for turn in range(ROUNDS):
        for server in pair[:: 1 if turn % 2 else -1]:
            one_round(server, MODERN, root, files, CONNECTIONS)
    return [(server.cpu_seconds() - start) / (ROUNDS * len(files)) for server, start in zip(pair, before, strict=True)]


def run(folder):
    files = [(f"src/{number}.py", text) for number, text in enumerate(inputs.texts(4096, FILES))]
    root = write_tree(folder / "record", dict(files))
    targets_heading()
    with servers.readroom(root) as recording, without_record(root) as plain:
        for work, chosen in (("one file", files[:1]), (f"{FILES} files in turn", files)):
            on, off = cpu_of_each([recording, plain], root, chosen * (CALLS // len(chosen)))
            compared = f"{duration(on)} CPU", f"without it {duration(off)}"
            result(f"The record's cost in a 4 KB read, {work}", *compared, 100 * (on / off - 1), "%", at_most=3)
