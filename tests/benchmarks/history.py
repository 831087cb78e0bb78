"""A long history. Its rows are copies of a real change, written straight to the database."""

import contextlib
import re
import sqlite3
import time

from tests.benchmarks import servers
from tests.benchmarks.report import medians
from tests.benchmarks.tools import compare, expecting, scaling_heading, turns
from tests.support.server import run_cli, write_tree


def lengthen(state, count):
    """Changes to one busy file and to many others, after the first."""
    with contextlib.closing(sqlite3.connect(state / "database.readroom")) as database, database:
        now, step = time.time(), database.execute("SELECT * FROM steps").fetchone()
        for number in range(2, count + 1):
            change = (number, f"{number:012x}", now + number * 1e-7, "agent", "edit", "done", 0)
            path = b"src/busy.py" if number % 2 else b"src/%d.py" % number
            database.execute(f"INSERT INTO changes VALUES ({','.join('?' * len(change))})", change)
            database.execute(f"INSERT INTO steps VALUES ({','.join('?' * len(step))})", (number, 0, path, *step[3:]))


def timings(root, count):
    write_tree(root, {"src/busy.py": "x\n"})
    with servers.readroom(root, "--writable") as server, server.connect() as owner:
        (root / "docs").mkdir()
        owner.call("write_file", path="docs/first.md", content="first\n")
        lengthen(servers.state_of(root), count)
        token = run_cli("token", "add", "docs", "--path", "docs/**", "--state-dir", servers.state_of(root)).stdout

        def change_and_undo():
            note = owner.call("write_file", path="src/busy.py", content=f"{next(turns)}\n", append=True)[-1]
            owner.call("undo_change", change=re.search(r"change=(\w+)", note)[1])

        with server.connect(token=token.strip()) as limited:
            calls = {
                "its newest page": expecting("agent", owner.call, "get_history"),
                "those of a busy file": expecting("agent", owner.call, "get_history", path="src/busy.py"),
                "those of a file changed once": expecting("first.md", owner.call, "get_history", path="docs/first.md"),
                "those that a limited token sees": expecting("first.md", limited.call, "get_history"),
                "make one more, and undo it": change_and_undo,
            }
            return dict(zip(calls, medians(*calls.values()), strict=True))


def run(folder):
    usual, tenfold = (timings(folder / f"history{count}", count) for count in (10_000, 100_000))
    scaling_heading()
    for work in usual:
        compare(f"10,000 changes: {work}", [usual[work]], [tenfold[work]])
