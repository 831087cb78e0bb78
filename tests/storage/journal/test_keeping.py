"""What a delete sets aside, and what an edit passes on, with the state on the workspace's disk and on another."""

import os
import subprocess

import pytest

from tests.support.programs import program
from tests.support.server import snapshot, write_tree

pytestmark = pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs Linux's extended attributes")


def attributes(root):
    """As the system's own tools report them."""
    paths = sorted(map(str, root.rglob("*")))
    commands = [program("getfacl"), "-P"], [program("getfattr"), "-hd"], ["stat", "-c", "%n %h %u %g %a %y"]
    return [subprocess.run([*command, *paths], capture_output=True, check=True).stdout.decode() for command in commands]


def set_acl(*arguments):
    subprocess.run([program("setfacl"), *arguments], check=True)


def test_undoing_a_delete_brings_back_attributes_lists_owners_and_hard_links(serve, root, state):
    owner = serve("--writable", state=state).owner
    write_tree(root, {"d/a.txt": "a", "d/e/plain.txt": "b", "one.txt": "1"} | {f"d/many/{n}": "" for n in range(80)})
    os.link(root / "d/a.txt", root / "d/e/again.txt")
    (root / "d/link").symlink_to("a.txt")
    for path in ("d", "d/a.txt", "one.txt"):
        os.setxattr(root / path, "user.label", b"\xffkept")
        set_acl("-m", "u:1234:r", root / path)
    set_acl("-d", "-m", "u:4321:rw", root, root / "d/e")
    (root / "one.txt").chmod(0o444)
    if os.getuid() == 0:
        os.chown(root / "d/a.txt", 1234, 4321)
    before = snapshot(root), attributes(root)
    for path in ("d", "one.txt"):
        change = owner.call("delete_file", path=path, recursive=True).change
        assert not (root / path).exists() and not list(root.glob(".readroom*"))
        undo = owner.call("undo_change", change=change).change
        assert (snapshot(root), attributes(root)) == before
        owner.call("undo_change", change=undo)
        owner.call("undo_change", change=change)
        assert (snapshot(root), attributes(root)) == before
    assert os.listdir(state / "deleted.readroom") == os.listdir(state / "uploads.readroom") == []


def test_a_folder_that_was_made_again_gets_its_old_files_back(serve, root, state):
    owner = serve("--writable", state=state).owner
    write_tree(root, {"d/a.txt": "a", "d/e/b.txt": "b"})
    deleted = owner.call("delete_file", path="d", recursive=True).change
    remade = snapshot(write_tree(root, {"d/e/new.txt": "new"}))
    undo = owner.call("undo_change", change=deleted).change
    merged = snapshot(root)
    assert sorted(merged) == ["d", "d/a.txt", "d/e", "d/e/b.txt", "d/e/new.txt"]
    owner.call("undo_change", change=undo)
    assert snapshot(root) == remade
    owner.call("undo_change", change=deleted)
    assert snapshot(root) == merged


def test_a_damaged_copy_is_never_restored(serve, root, states):
    owner = serve("--writable", state=states[1]).owner
    write_tree(root, {"d/a.txt": "precious"})
    change = owner.call("delete_file", path="d", recursive=True).change
    next((states[1] / "deleted.readroom").rglob("a.txt")).write_text("pr3cious")
    assert "damaged" in owner.refusal("undo_change", change=change)
    assert "pr3cious" not in owner.call("get_history", change=change).text
    assert snapshot(root) == {}


def test_an_edit_does_not_take_on_the_folders_default_list(server, owner):
    write_tree(server.root, {"d/private.txt": "old"})
    set_acl("-d", "-m", "u:4321:rw", server.root / "d")
    before = attributes(server.root)[0]
    owner.call("edit_file", path="d/private.txt", edits=[{"old_text": "old", "new_text": "new"}])
    assert attributes(server.root)[0] == before
