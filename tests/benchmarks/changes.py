"""Large changes, and how long another writer waits meanwhile, with the state on the same disk and on another."""

import contextlib
import os
import re
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from readroom.limits import GB, MB
from tests.benchmarks import servers
from tests.benchmarks.report import duration, result, targets_heading, timed
from tests.support.server import write_tree

OTHER_DISK = Path("/dev/shm")


def many_files(path):
    write_tree(path, {f"{number % 200}/{number}.txt": f"file {number}\n" * 50 for number in range(20_000)})


def one_large_file(path):
    block = os.urandom(MB)
    with open(path, "wb") as file:
        for _ in range(2 * GB // MB):
            file.write(block)


def beside_a_writer(server, tool, **arguments):
    """The change that a call made, its seconds, and the longest that a small write took meanwhile."""
    with server.connect() as owner, server.connect() as other, ThreadPoolExecutor(1) as thread:

        def large():
            started = time.perf_counter()
            note = owner.call(tool, **arguments)[-1]
            return re.search(r"change=(\w+)", note)[1], time.perf_counter() - started

        running, waits = thread.submit(large), []
        while not waits or not running.done():
            waits.append(timed(lambda: other.call("write_file", path="other.log", content="line\n", append=True)))
            time.sleep(0.02)
        return *running.result(), max(waits)


def report(work, seconds, wait, *, within):
    result(work, duration(seconds), "", seconds, " s", at_most=within)
    result(f"{work}: another writer's longest wait", duration(wait), "", wait, " s", at_most=1)


def measure(root, where, within):
    root.mkdir()
    with servers.readroom(root, "--writable") as server:
        for what, make in (("20,000 files", many_files), ("2 GB", one_large_file)):
            make(root / "large")
            os.sync()
            change, *times = beside_a_writer(server, "delete_file", path="large", recursive=True)
            assert not (root / "large").exists()
            report(f"Delete {what}, state on {where}", *times, within=within)
            _, *times = beside_a_writer(server, "undo_change", change=change)
            report(f"Undo that delete of {what}, state on {where}", *times, within=within)
            if within:
                change, *times = beside_a_writer(server, "copy_file", source="large", destination="copy")
                report(f"Copy {what}", *times, within=None)
                report(
                    f"Undo that copy of {what}", *beside_a_writer(server, "undo_change", change=change)[1:], within=None
                )
            if make is many_files:
                assert sum(len(files) for _, _, files in os.walk(root / "large")) == 20_000
                shutil.rmtree(root / "large")
            else:
                assert (root / "large").stat().st_size == 2 * GB
    shutil.rmtree(root)


def run(folder):
    targets_heading()
    measure(folder / "same", "the same disk", 2)
    with contextlib.ExitStack() as cleanup:
        if OTHER_DISK.is_dir() and shutil.disk_usage(OTHER_DISK).free > 3 * GB:
            state = cleanup.enter_context(tempfile.TemporaryDirectory(dir=OTHER_DISK))
            servers.state_of(folder / "other").symlink_to(state)
            measure(folder / "other", "another disk", None)
        else:
            print(f"\nNot measured with the state on another disk: {OTHER_DISK} lacks 3 GB.")
