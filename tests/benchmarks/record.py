"""What the record of reads adds to a small read.

Two servers differ by more than that from noise alone. So the record's own work, with its log field and its writes to
the database, is timed by itself, and set against the CPU that a whole read takes in a real server.
"""

import contextlib
import itertools
import os
import statistics
import time

from readroom.access.callers import THE_OWNER
from readroom.access.usage import FLUSH_SECONDS, Usage
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder
from readroom.telemetry.calls import Recorded, note_read
from tests.benchmarks import inputs, servers
from tests.benchmarks.reads import CALLS, loads
from tests.benchmarks.report import duration, result, targets_heading
from tests.benchmarks.wire import MODERN
from tests.support.server import write_tree

ROUNDS = 9
FILES = 200


@contextlib.contextmanager
def log_discarded():
    kept = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def added_cpu(usage, paths):
    """For each call, when all of them share one flush."""
    started = time.process_time()
    for path in paths:
        with Recorded("owner", "read_file", path):
            pass
    between = time.process_time()
    for path in paths:
        with usage.call(THE_OWNER, "read_file", path):
            note_read(path)
    usage.flush()
    return (time.process_time() - between - (between - started)) / len(paths)


def run(folder):
    files = [(f"src/{n // 100}/{n}.py", text) for n, text in enumerate(inputs.texts(4096, CALLS * 2))]
    root = write_tree(folder / "record", dict(files))
    state = StateFolder(folder / "own-state")
    state.create()
    repeated, in_turn = files[:1] * CALLS, files[:FILES] * (CALLS // FILES)
    works = [
        ("one file", [repeated] * 3, itertools.repeat(0)),
        (f"{FILES} files in turn", [in_turn] * 3, itertools.cycle(range(FILES))),
        ("each file for the first time", [files[:CALLS], files[CALLS:]], itertools.count(FILES)),
    ]
    targets_heading()
    with servers.readroom(root) as server, contextlib.closing(Database(state, None)) as database:
        server.wait_for_index()
        usage = Usage(database)
        for work, rounds, numbers in works:
            (read,) = loads([(server, MODERN)], root, rounds)
            calls = round(FLUSH_SECONDS / read.cpu)
            with log_discarded():
                batches = ([f"src/{n}.py" for n in itertools.islice(numbers, calls)] for _ in range(ROUNDS))
                added = statistics.median(added_cpu(usage, paths) for paths in batches)
            compared = f"{added * 1e6:.1f} µs CPU", f"the whole read {duration(read.cpu)}"
            result(f"Recording a 4 KB read, {work}", *compared, 100 * added / (read.cpu - added), "%", at_most=3)
