"""Writers that take no turn with the server: programs on the host, and processes with another state."""

import fcntl
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from readroom.limits import MB
from tests.support.faults import Trigger, appending_to
from tests.support.server import snapshot, wait_for, write_tree

needs_leases = pytest.mark.skipif(sys.platform != "linux", reason="needs leases")


def edit(path, old, new):
    return {"path": path, "edits": [{"old_text": old, "new_text": new}]}


@contextmanager
def lock_on(folder):
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@needs_leases
def test_a_file_that_the_host_holds_open_for_writing_is_not_replaced(server, owner):
    log = write_tree(server.root, {"app.log": "old\n"}) / "app.log"
    with open(log, "a", buffering=1) as program:
        assert "open for writing" in owner.refusal("edit_file", **edit("app.log", "old", "new"))
        assert owner.file("PUT", "app.log", content=b"new", headers={"If-Match": "*"}).status_code == 409
        owner.call("write_file", path="app.log", content="ours\n", append=True)
        program.write("theirs\n")
    with open(log):
        owner.call("edit_file", **edit("app.log", "old", "new"))
    assert log.read_text() == "new\nours\ntheirs\n"
    assert os.listdir(server.root) == ["app.log"]


@needs_leases
def test_no_line_that_the_host_appends_is_lost_to_an_edit(server, owner):
    log = write_tree(server.root, {"app.log": "<0>\n"}) / "app.log"
    landed = 0
    with appending_to(log, pause=0.02) as lines:
        for _ in range(60):
            landed += not owner.attempt("edit_file", **edit("app.log", f"<{landed}>", f"<{landed + 1}>")).is_error
    assert log.read_text().splitlines() == [f"<{landed}>", *lines]
    assert landed >= 5


@needs_leases
@pytest.mark.parametrize(("mode", "expected"), [("a", "new\nlate\n"), ("w", "late\n")])
def test_a_write_that_reaches_the_old_file_just_after_the_swap_is_kept(serve, root, tmp_path, mode, expected):
    trigger = Trigger(tmp_path, "UPDATE changes SET status")
    owner = serve("--writable", **trigger.variables).owner
    found = os.open(write_tree(root, {"a.txt": "old\n"}) / "a.txt", os.O_PATH)
    with trigger.holding(lambda: owner.call("edit_file", **edit("a.txt", "old", "new"))) as reply:
        with open(f"/proc/self/fd/{found}", mode) as file:
            file.write("late\n")
        os.close(found)
    assert reply.result().change
    assert (root / "a.txt").read_text() == expected


def test_what_the_host_writes_during_a_delete_is_kept(serve, root, state, tmp_path):
    trigger = Trigger(tmp_path, "INSERT INTO changes")
    owner = serve("--writable", state=state, **trigger.variables).owner
    write_tree(root, {"d/a.txt": "a", "d/b.txt": "before"})
    with trigger.holding(lambda: owner.call("delete_file", path="d", recursive=True)) as reply:
        expected = snapshot(write_tree(root, {"d/b.txt": "saved"}))
    assert snapshot(root) == {}
    owner.call("undo_change", change=reply.result().change)
    assert snapshot(root) == expected


def test_what_the_host_saves_during_an_edit_is_edited_too(serve, root, tmp_path):
    trigger = Trigger(tmp_path, "INSERT INTO changes")
    owner = serve("--writable", **trigger.variables).owner
    write_tree(root, {"a.txt": "old", "b.txt": "old"})
    with trigger.holding(lambda: owner.call("replace_text", pattern="old", replacement="new")) as reply:
        write_tree(root, {"b.txt": "old, and saved"})
    assert reply.result().change
    assert [(root / name).read_text() for name in sorted(os.listdir(root))] == ["new", "new, and saved"]
    assert len(owner.call("get_history").text.splitlines()) == 1


@pytest.mark.parametrize("inner", ["", "sub"], ids=["the same folder", "a folder inside"])
def test_processes_with_different_states_lose_no_edit(serve, root, tmp_path, inner):
    write_tree(root, {"sub/a.txt": "".join(f"<{line} to do>\n" for line in range(80))})
    other = serve("--writable", folders=root / inner, state=tmp_path / "other")
    writers = [(serve("--writable").owner, "sub/a.txt"), (other.owner, "a.txt" if inner else "sub/a.txt")]

    def work(number):
        client, path = writers[number]
        for line in range(number, 80, 2):
            client.call("edit_file", **edit(path, f"<{line} to do>", f"<{line} done>"))

    with ThreadPoolExecutor() as threads:
        list(threads.map(work, range(2)))
        with lock_on(root):
            waiting = threads.submit(other.owner.call, "write_file", path="b.txt", content="b")
            with pytest.raises(TimeoutError):
                waiting.result(0.3)
    assert (root / "sub/a.txt").read_text() == "".join(f"<{line} done>\n" for line in range(80))


def test_a_dry_run_takes_no_lock(server, owner):
    write_tree(server.root, {"a.txt": "old"})
    with lock_on(server.root):
        assert "+new" in owner.call("edit_file", **edit("a.txt", "old", "new"), dry_run=True).text
        assert "+new" in owner.call("replace_text", pattern="old", replacement="new", dry_run=True).text


def test_a_large_delete_is_copied_without_the_lock_and_notices_what_came_between(serve, root, states):
    owner = serve("--writable", state=states[1]).owner
    os.truncate(write_tree(root, {"d/big.bin": ""}) / "d/big.bin", 200 * MB)
    with ThreadPoolExecutor(1) as thread:
        refusal = thread.submit(owner.refusal, "delete_file", path="d", recursive=True)
        wait_for(lambda: os.listdir(states[1] / "uploads.readroom"))
        with lock_on(root):
            (root / "d/.env").write_text("secret")
        assert "cannot access" in refusal.result()
    assert sorted(snapshot(root)) == ["d", "d/.env", "d/big.bin"]
    assert os.listdir(states[1] / "deleted.readroom") == os.listdir(states[1] / "uploads.readroom") == []


def test_what_a_program_writes_to_a_deleted_file_comes_back_with_it(server, owner):
    write_tree(server.root, {"d/app.log": "a long first line\n"})
    with open(server.root / "d/app.log", "a") as program:
        change = owner.call("delete_file", path="d", recursive=True).change
        program.truncate(0)
        program.write("later\n")
    assert "wrote to 1 file since the delete" in owner.call("undo_change", change=change).text
    assert (server.root / "d/app.log").read_text() == "later\n"
