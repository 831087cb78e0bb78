"""Building the index of a large tree, and what searches and listings take with it and without it."""

import contextlib
import re
import statistics
import time
from functools import partial

import psutil

from tests.benchmarks import inputs, servers
from tests.benchmarks.report import duration, medians, result, targets_heading, timed
from tests.support.server import Server, wait_for, write_tree

FILES, MANY_FILES = 45_000, 200_000
RARE = {"a rare word": ("getincrementaldecoder", False), "a rare regex": (r"def \w+_timeout\(self", True)}
COMMON = {"a common word": ("import", False), "a regex with no literal": (r"\b[A-Z]{3}\d{4}[a-z]\b", True)}
# In a user namespace of its own, a server can be left without watches.
NO_WATCHES = ["unshare", "-Ur", "sh", "-c", 'echo 0 > /proc/sys/user/max_inotify_watches && exec "$@"', "-"]


def gauge(server, name):
    found = re.search(rf"^readroom_index_{name} (\d+)", server.owner.http.get("/metrics").text, re.M)
    return found and int(found[1])


def cpu_seconds(server):
    process = psutil.Process(server.process.pid)
    return sum(sum(one.cpu_times()[:4]) for one in [process, *process.children(recursive=True)])


def memory(server):
    """Of all its processes in MB, with what they share counted once."""
    process, total = psutil.Process(server.process.pid), 0
    for one in [process, *process.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += one.memory_full_info().pss
    return total / 2**20


def build(server, size):
    started, latencies, most = time.monotonic(), [], 0
    while gauge(server, "remaining_files") != 0:
        most = max(most, memory(server))
        for _ in range(50):
            latencies.append(timed(lambda: server.owner.call("read_file", path="small.txt")))
            time.sleep(0.01)
    result(
        f"Index {FILES:,} files",
        f"{cpu_seconds(server):.0f} s of CPU",
        "",
        time.monotonic() - started,
        " s",
        at_most=90,
    )
    result("Memory of all processes meanwhile", "", "", most, " MB")
    stored = sum(path.stat().st_size for path in server.state.glob("index*/**/*") if path.is_file())
    result("The index on disk", f"{stored / 1e6:.0f} MB", f"{size / 1e6:.0f} MB", stored / size, at_most=0.5)
    result("p99 of small reads meanwhile", "", "", statistics.quantiles(latencies, n=100)[98] * 1000, " ms", at_most=50)


def search(server, pattern, regex):
    return [
        page.everything for page in server.owner.pages("search_text", pattern=pattern, regex=regex, files_only=True)
    ]


def rare_searches(server, expected, label, at_most):
    for name, (found, theirs) in expected.items():
        assert search(server, *RARE[name]) == found
        [ours] = medians(partial(search, server, *RARE[name]))
        result(
            f"Search for {name}, {label}", duration(ours), f"`rg` {duration(theirs)}", ours / theirs, at_most=at_most
        )


def listings(server, files, at_most):
    for name, arguments in {"A glob": {"glob": "*thread*.py"}, "A page by modified": {"sort": "modified"}}.items():
        [seconds] = medians(partial(server.owner.call, "list_files", **arguments))
        result(f"{name} in {files:,} files", "", "", seconds * 1000, " ms", at_most=at_most)


def run(folder):
    root = folder / "tree"
    size = inputs.source_tree(root, FILES, 418_000_000)
    write_tree(root, {"small.txt": "small\n" * 700})
    targets_heading()
    with Server(root, folder / "plain", "--no-index") as plain:
        expected = {}
        for name, (pattern, _) in RARE.items():  # Before there are watches, which would slow ripgrep.
            [theirs] = medians(partial(servers.output_of, "rg", "--no-config", "-l", pattern, ".", cwd=root), rounds=5)
            expected[name] = search(plain, *RARE[name]), theirs
        with Server(root, folder / "state") as server:
            build(server, size)
            rare_searches(server, expected, "watched", 0.2)
            for name, (pattern, regex) in COMMON.items():
                calls = (
                    partial(one.owner.call, "search_text", pattern=pattern, regex=regex) for one in (server, plain)
                )
                ours, theirs = medians(*calls, rounds=5)
                result(f"Search for {name}", duration(ours), f"no index {duration(theirs)}", ours / theirs, at_most=1.1)
            listings(server, FILES, 30)
            before = cpu_seconds(server)
            time.sleep(10)
            result("An idle server's share of a core", "", "", (cpu_seconds(server) - before) * 10, "%", at_most=1)
            result("Memory of all its processes then", "", "", memory(server), " MB")
    with Server(root, folder / "state", wrapper=NO_WATCHES) as server:
        wait_for(lambda: gauge(server, "remaining_files") == 0, 120)
        time.sleep(3)
        rare_searches(server, expected, "unwatched", 1)
    many = folder / "many"
    names = [relative for _, relative, _ in inputs.sources() if "node_modules" not in relative.parts]
    write_tree(many, {f"{number // len(names)}/{names[number % len(names)]}": "" for number in range(MANY_FILES)})
    with Server(many, folder / "many-state") as server:
        wait_for(lambda: gauge(server, "remaining_files") == 0, 600)
        listings(server, MANY_FILES, 100)
