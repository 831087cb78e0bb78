"""Logs too large to hold."""

import gzip
import itertools
import time
from functools import partial

from tests.benchmarks import inputs, servers
from tests.benchmarks.report import duration, medians, result, targets_heading
from tests.support.server import write_tree

LINES = 2_000_000
SETTLED_SECONDS = 0.3  # The index of a file that changed more recently than this is not kept.


def search_compressed(root, connection):
    """Each round has new bytes, so that nothing comes from the cache of conversions."""
    packed, turns = gzip.compress((root / "a.log").read_bytes(), 6), itertools.count()
    expected = f"1500000:{inputs.log_line(1_500_000)}".strip()

    def rotate():
        (root / "a.log.1.gz").write_bytes(packed + gzip.compress(b"turn %d\n" % next(turns)))

    def ours():
        assert connection.call("search_text", pattern=" 001500000 ", path="a.log.1.gz") == [f"a.log.1.gz:{expected}"]

    def theirs():
        assert (
            servers.output_of("rg", "--no-config", "-zn", " 001500000 ", root / "a.log.1.gz").decode().strip()
            == expected
        )

    _, first, by_rg = medians(rotate, ours, theirs, rounds=5)
    result(
        "First search of a 200 MB log as .gz", duration(first), f"`rg -z` {duration(by_rg)}", first / by_rg, at_most=1
    )


def search_from_the_end(root, connection):
    for name, pattern in (("a common", "items/976 "), ("a rare", " 001500000 ")):
        ours = partial(connection.call, "search_text", pattern=pattern, path="huge.log", last=5)
        theirs = partial(servers.output_of, "sh", "-c", f"rg --no-config -n '{pattern}' huge.log | tail -n 5", cwd=root)
        assert ours()[0].replace("huge.log:", "").splitlines() == theirs().decode().splitlines()
        last, by_rg = medians(ours, theirs, rounds=5)
        work = f"The last 5 hits of {name} text in a 2 GB log"
        result(work, duration(last), f"`rg -n` and `tail` {duration(by_rg)}", last / by_rg, at_most=1)


def run(folder):
    root = write_tree(folder / "logs", {"small.py": inputs.texts(4096, 1)[0]})
    inputs.write_log(root / "a.log", LINES)
    inputs.write_log(root / "huge.log", LINES, repeats=10)
    targets_heading()
    with servers.readroom(root) as server, server.connect() as connection:
        small = partial(connection.call, "read_file", path="small.py")
        small()

        def page(line):
            expected = "".join(map(inputs.log_line, range(line, line + 40)))
            request = partial(connection.call, "read_file", path="a.log", offset=line, limit=40)

            def read():
                assert request()[0] == expected

            return read

        def forget():
            (root / "a.log").touch()
            time.sleep(SETTLED_SECONDS)

        def sed():
            assert servers.output_of("sed", "-n", "1000000{p;q}", root / "a.log").decode() == inputs.log_line(1_000_000)

        _, first, by_sed = medians(forget, page(1_000_000), sed)
        result(
            "Line 1,000,000 of a 200 MB log", duration(first), f"`sed -n` {duration(by_sed)}", first / by_sed, at_most=1
        )

        pages = itertools.cycle([page(line) for line in range(1_000_040, 1_020_000, 40)])
        ending = "".join(map(inputs.log_line, range(LINES - 39, LINES + 1)))

        def tail():
            assert connection.call("read_file", path="huge.log", tail=40)[0] == ending

        later, last, usual = medians(lambda: next(pages)(), tail, small, rounds=400)
        for work, seconds, target in (("Its later pages of 4 KB", later, 3), ("The last 4 KB of a 2 GB log", last, 2)):
            result(work, duration(seconds), f"small read {duration(usual)}", seconds / usual, at_most=target)

        assert "lines: 20000000" in connection.call("get_file_info", path="huge.log", hash=True)[0]
        memory = server.peak_memory(with_children=False) / 2**20
        result("Peak memory, after indexing and hashing 2 GB", "", "", memory, " MB", at_most=150)

        search_compressed(root, connection)
        search_from_the_end(root, connection)
