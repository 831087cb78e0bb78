"""Finding and searching in a large tree with no index, and small reads while heavy work goes on."""

import json
import re
import shutil
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.benchmarks import inputs, servers
from tests.benchmarks.report import duration, medians, result, targets_heading, timed
from tests.benchmarks.wire import LEGACY
from tests.support.server import write_tree

FILES = 18_000
SEARCHES = {
    "a literal": ("class ThreadPoolExecutor", False, False),
    "a literal in any case": ("threadpoolexecutor(max", False, True),
    "a regex": (r"def \w+_timeout\(self", True, False),
    "alternatives": (r"sendfile\(out|(?:un)?register_at_fork\(", True, False),
    "a regex with no literal": (r"\b[A-Z]{3}\d{4}[a-z]\b", True, False),
}


def lines_of(connection, tool, **arguments):
    """Every line of every page."""
    lines = []
    while True:
        blocks = connection.call(tool, **arguments)
        note = blocks.pop() if blocks[-1].startswith("[") else ""
        lines += [line for block in blocks for line in block.split("\n")]
        if not (following := re.search(r"next=(.*)\]", note)):
            return lines
        arguments |= json.loads(following[1])


def find(root, connection, peer):
    ours = partial(lines_of, connection, "list_files", glob="*thread*.py")
    theirs = partial(peer.call, "search_files", path=str(root), pattern="**/*thread*.py")
    expected = {str(path.relative_to(root)) for path in root.rglob("*.py") if "thread" in path.name.lower()}
    assert {line.split("\t")[0] for line in ours()} == expected
    assert set(theirs()[0].replace(f"{root}/", "").split("\n")) == {p for p in expected if "thread" in p.split("/")[-1]}
    seconds = medians(ours, theirs, rounds=5)
    compared = (duration(seconds[0]), f"baseline {duration(seconds[1])}")
    result(f"Find by glob in {FILES:,} files", *compared, seconds[1] / seconds[0], at_least=10)


def search(root, connection, size):
    assert shutil.which("rg"), "needs ripgrep"
    for name, (pattern, regex, ignore_case) in SEARCHES.items():
        ours = partial(lines_of, connection, "search_text", pattern=pattern, regex=regex, ignore_case=ignore_case)
        options = ["--no-config", "-n", *["-F"] * (not regex), *["-i"] * ignore_case]
        theirs = partial(servers.output_of, "rg", *options, "-e", pattern, ".", cwd=root)
        expected = {tuple(line[2:].split(":")[:2]) for line in theirs().decode().split("\n") if line}
        first = timed(ours)
        assert {tuple(line.split(":")[:2]) for line in ours()} == expected
        seconds = medians(ours, theirs)
        compared = (f"{duration(seconds[0])} (first {duration(first)})", f"`rg` {duration(seconds[1])}")
        result(f"Search {size / 1e6:.0f} MB for {name}", *compared, seconds[0] / seconds[1], at_most=2)


def reads_beside_heavy_work(root, server):
    write_tree(root, {"small.txt": "small\n" * 700})
    done, upload, book = threading.Event(), inputs.noise(2**27), inputs.book(300)

    def convert(connection, turn):
        write_tree(root, {"book.pdf": book + b"%%%d\n" % turn})
        assert "[page 300]" in connection.call("read_file", path="book.pdf", pages="300")[0]

    def put(connection, turn):
        connection.upload(f"/files/up{turn}.zip", upload)

    def repeat(work):
        with server.connect() as connection:
            turn = 0
            while not done.is_set():
                work(connection, turn := turn + 1)

    works = [lambda connection, _: connection.call("search_text", pattern="no such text"), convert, put]
    with ThreadPoolExecutor(3) as threads, server.connect() as reader:
        running, latencies = [threads.submit(repeat, work) for work in works], []
        for _ in range(1500):
            latencies.append(timed(lambda: reader.call("read_file", path="small.txt")))
            time.sleep(0.003)
        done.set()
        for work in running:
            work.result()
    p99 = statistics.quantiles(latencies, n=100)[98] * 1000
    work = "p99 of small reads during a search, a PDF conversion and an upload"
    result(work, f"median {duration(statistics.median(latencies))}", "", p99, " ms", at_most=50)


def run(folder):
    root = folder / "tree"
    size = inputs.source_tree(root, FILES, 330_000_000)
    targets_heading()
    with servers.readroom(root, "--no-index") as ours, ours.connect() as connection:
        with servers.baseline(root) as theirs, theirs.connect(LEGACY) as peer:
            find(root, connection, peer)
        search(root, connection, size)
    with servers.readroom(root, "--writable") as ours:
        reads_beside_heavy_work(root, ours)
