"""SIGKILL in the middle of changes. After a restart each is whole or absent, and history agrees with the disk."""

import hashlib
import os
import random
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import httpx2
import pytest

from tests.support.faults import Trigger
from tests.support.server import snapshot, write_tree

PARTS, KILLS_IN_A_PART = 10, 20


def tree_of(root):
    """Each file with its bytes, and each folder with None."""
    return {path: content for path, (_, content) in snapshot(root).items()}


def database_of(server, mode="ro"):
    return closing(sqlite3.connect(f"file:{server.state}/database.readroom?mode={mode}", uri=True))


def is_mid_change(database):
    return bool(database.execute("SELECT 1 FROM changes WHERE status = 'pending'").fetchall())


def history_of(server):
    pages = server.owner.pages("get_history")
    return [change for page in pages for change in re.findall(r"(?m)^change=(\w+) \S+ (?!host:)", page.text)][::-1]


def assert_clean_state(server):
    assert "warning" not in server.log and "failure" not in server.log
    with database_of(server) as database:
        assert not is_mid_change(database)
        named = {digest for row in database.execute("SELECT before_digest, after_digest FROM steps") for digest in row}
        kept = {name for (name,) in database.execute("SELECT kept FROM steps")}
    assert set(os.listdir(server.state / "versions.readroom")) <= named
    assert set(os.listdir(server.state / "deleted.readroom")) <= kept
    assert os.listdir(server.state / "uploads.readroom") == []


class Workload:
    """Chooses changes, and knows the tree that each must lead to."""

    def __init__(self, server, seed):
        self.server = server
        self.random = random.Random(seed)
        files = {f"work/{number % 4}/{number}.txt": f"mark-0 {number}\n" for number in range(80)}
        self.tree = tree_of(write_tree(server.root, files | {"log.txt": "log\n", "data.txt": "data\n"}))
        self.made = []  # Each change, with the tree before it.

    def _tool(self, tool, **arguments):
        return lambda: self.server.owner.call(tool, **arguments).change

    def choose(self):
        """A call that returns its change, and the tree after it."""
        tree, mark = self.tree, f"mark-{self.random.getrandbits(60)}"
        text = f"line of {mark[5:]}\n" * self.random.randrange(1, 40_000)
        version = hashlib.sha256(tree["data.txt"]).hexdigest()[:16]
        kind = self.random.choice(["write", "append", "upload", "replace", "replace", "move", "copy", "undo", "undo"])
        if kind == "undo" and self.made:
            change, before = self.made[-1]
            return self._tool("undo_change", change=change), before
        if kind == "write":
            call = self._tool("write_file", path="data.txt", content=text, version=version)
            return call, tree | {"data.txt": text.encode()}
        if kind == "append":
            call = self._tool("write_file", path="log.txt", content=text, append=True)
            return call, tree | {"log.txt": tree["log.txt"] + text.encode()}
        if kind == "upload":
            put = partial(self.server.owner.file, "PUT", "data.txt", content=text, headers={"If-Match": version})
            return lambda: put().json()["change"], tree | {"data.txt": text.encode()}
        if kind == "replace":
            call = self._tool("replace_text", pattern=r"mark-\d+", replacement=mark, regex=True)
            return call, {path: data and re.sub(rb"mark-\d+", mark.encode(), data) for path, data in tree.items()}
        return self._rearrangement(kind, mark)

    def _rearrangement(self, kind, new_folder):
        tree = self.tree
        source, *others = [path.removesuffix("/0/0.txt") for path in sorted(tree) if path.endswith("/0/0.txt")]
        inside = {path[len(source) :]: data for path, data in tree.items() if f"{path}/".startswith(f"{source}/")}
        without = {path: data for path, data in tree.items() if not f"{path}/".startswith(f"{source}/")}
        if others:
            return self._tool("delete_file", path=source, recursive=True), without
        arrived = {new_folder: None} | {f"{new_folder}/work{path}": data for path, data in inside.items()}
        if kind == "copy":
            return self._tool("copy_file", source=source, destination=f"{new_folder}/work"), tree | arrived
        return self._tool("move_file", source=source, destination=f"{new_folder}/work"), without | arrived

    def record(self, change, after):
        self.made.append((change, self.tree))
        self.tree = after

    def kill_during(self, call, after):
        """Return the change if it was acknowledged. Most of a call is planning, so most kills wait for the rest."""
        root, different = self.server.root, {path for path, _ in self.tree.items() ^ after.items()}
        watched = root / self.random.choice(sorted(different))

        def inode():
            try:
                return watched.stat().st_ino, watched.stat().st_size
            except FileNotFoundError:
                return None

        first = inode()
        with database_of(self.server) as database, ThreadPoolExecutor(1) as thread:
            recorded, touched = (lambda: is_mid_change(database)), (lambda: inode() != first)
            begun, seconds = self.random.choice([(lambda: True, 0.1), (recorded, 0.03), (recorded, 0), (touched, 0)])
            delay = self.random.uniform(0, seconds)
            reply = thread.submit(call)
            while not reply.done() and not begun():
                os.sched_yield()
            time.sleep(delay)
            self.server.kill()
            try:
                return reply.result()
            except httpx2.TransportError:
                return None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(PARTS))
def test_a_kill_at_any_moment_leaves_each_change_whole_or_absent(serve, root, states, seed, record_property):
    server = serve("--writable", state=states[seed % len(states)])
    workload = Workload(server, seed)
    mid_change = half_made = 0
    for _ in range(KILLS_IN_A_PART):
        call, after = workload.choose()
        workload.record(call(), after)
        call, after = workload.choose()
        acknowledged = workload.kill_during(call, after)
        half_made += tree_of(root) not in (workload.tree, after)
        with database_of(server) as database:
            mid_change += is_mid_change(database)

        server.start()
        history = history_of(server)
        if len(history) > len(workload.made):
            workload.record(history[-1], after)
        assert history == [change for change, _ in workload.made]
        assert acknowledged in (None, history[-1])
        assert tree_of(root) == workload.tree
        assert_clean_state(server)
    record_property("mid_change", mid_change)
    record_property("half_made", half_made)
    assert mid_change >= 3 and half_made >= 1, "too few kills landed inside a change to prove anything"
    for change, before in reversed(workload.made):
        server.owner.call("undo_change", change=change)
        assert tree_of(root) == before


def reopen_every_change(server):
    """Leave the state as a kill does that comes just before a change is marked done."""
    server.stop()
    with database_of(server, "rw") as database, database:
        database.execute("UPDATE changes SET status = 'pending' WHERE number > 1")


CHANGES = {
    "edit": ("edit_file", {"path": "a.txt", "edits": [{"old_text": "a", "new_text": "edited"}]}),
    "create": ("write_file", {"path": "new/n.txt", "content": "n"}),
    "append": ("write_file", {"path": "a.txt", "content": " more", "append": True}),
    "delete": ("delete_file", {"path": "d", "recursive": True}),
    "move": ("move_file", {"source": "d", "destination": "new/d"}),
    "copy": ("copy_file", {"source": "d", "destination": "new/d"}),
}


@pytest.mark.slow
@pytest.mark.parametrize("undoing", [False, True], ids=["change", "undo"])
@pytest.mark.parametrize("kind", CHANGES)
def test_every_kind_of_change_is_rolled_back_from_its_last_moment(serve, root, state, tmp_path, kind, undoing):
    trigger = Trigger(tmp_path, "UPDATE changes SET status")
    server = serve("--writable", state=state, **trigger.variables)
    write_tree(root, {"a.txt": "a", "d/e/f.txt": "f"})
    (root / "d/link").symlink_to("e/f.txt")
    tool, arguments = CHANGES[kind]
    start, made = snapshot(root), []
    if undoing:
        made.append(server.owner.call(tool, **arguments).change)
        tool, arguments = "undo_change", {"change": made[0]}
    before = snapshot(root)
    trigger.kill(server, lambda: server.owner.call(tool, **arguments))
    assert snapshot(root) != before
    server.start()
    assert (snapshot(root), history_of(server)) == (before, made)
    assert_clean_state(server)
    for change in made:
        server.owner.call("undo_change", change=change)
    assert snapshot(root) == start


@pytest.mark.slow
def test_what_the_host_makes_in_the_place_of_a_half_deleted_file_stays_beside_it(serve, root, state, tmp_path):
    trigger = Trigger(tmp_path, "UPDATE changes SET status")
    server = serve("--writable", state=state, **trigger.variables)
    write_tree(root, {"d/a.txt": "old", "d/b.txt": "b"})
    trigger.kill(server, lambda: server.owner.call("delete_file", path="d", recursive=True))
    write_tree(root, {"d/a.txt": "host"})
    server.start()
    found = {re.sub("-[0-9a-f]{12}", "", path): content for path, content in tree_of(root).items()}
    assert found == {"d": None, "d/a.txt": b"host", "d/a.recovered.txt": b"old", "d/b.txt": b"b"}


def test_half_finished_steps_are_rolled_back(serve, root):
    server = serve("--writable")
    owner = server.owner
    write_tree(root, {"mounted.txt": "old text", "b.log": "b", "c.txt": "c", "e.txt": "e", "f.log": "f"})
    kept = owner.call("write_file", path="f.log", content=" kept", append=True).change
    before = snapshot(root)
    owner.call("undo_change", change=kept)
    owner.call("edit_file", path="mounted.txt", edits=[{"old_text": "old text", "new_text": "NEW TEXT"}])
    owner.call("edit_file", path="e.txt", edits=[{"old_text": "e", "new_text": "edited"}])
    owner.call("write_file", path="b.log", content=" and more", append=True)
    owner.call("move_file", source="c.txt", destination="d.txt")
    reopen_every_change(server)
    with database_of(server, "rw") as database, database:
        database.execute("UPDATE steps SET in_place = 1, staged = NULL WHERE path = ?", [b"mounted.txt"])
    write_tree(root, {"mounted.txt": "NEW text", "b.log": "b an"})
    os.link(root / "d.txt", root / "c.txt")
    server.start()
    assert snapshot(root) == before
    assert history_of(server) == [kept]


def test_recovery_keeps_what_the_host_wrote_after_the_crash(serve, root):
    server = serve("--writable")
    owner = server.owner
    write_tree(root, {"a.txt": "a", "b.log": "b", "c.log": "c"})
    owner.call("create_directory", path="first")
    owner.call("edit_file", path="a.txt", edits=[{"old_text": "a", "new_text": "edited"}])
    owner.call("write_file", path="b.log", content=" more", append=True)
    owner.call("write_file", path="c.log", content=" more", append=True)
    owner.call("write_file", path="new/c.txt", content="c")
    reopen_every_change(server)
    expected = snapshot(write_tree(root, {"a.txt": "host", "b.log": "b host", "c.log": "c more+", "new/c.txt": "host"}))
    server.start()
    assert snapshot(root) == expected
