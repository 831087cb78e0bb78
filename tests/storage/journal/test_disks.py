"""Full, read-only and separate disks: small real ones, mounted where only the server under test sees them."""

import os
import sys

import pytest

from readroom.limits import KB, MB
from tests.support.faults import appending_to
from tests.support.programs import program
from tests.support.server import snapshot, write_tree

pytestmark = pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="mounting needs root on Linux")

STRANGER = 1234


@pytest.fixture
def unprivileged(serve):
    """A server that file permissions hold for, as they do for any user but root."""
    return serve("--writable", wrapper=[program("setpriv"), "--bounding-set=-all", "--inh-caps=-all"])


def fill(disk, leaving=0):
    free = os.statvfs(disk)
    (disk / "filler").write_bytes(bytes(free.f_bavail * free.f_frsize - leaving))


def edit(path, old, new):
    return {"path": path, "edits": [{"old_text": old, "new_text": new}]}


def test_a_full_workspace_disk_refuses_each_change_whole(serve, root, mounts):
    disk = mounts.disk(root, MB)
    owner = serve("--writable", wrapper=mounts.wrapper).owner
    write_tree(disk, {f"d/{name}.txt": "old" + name * 30 * KB for name in "abc"} | {"gone/a.txt": "x" * 100 * KB})
    deleted = owner.call("delete_file", path="gone", recursive=True).change
    fill(disk, leaving=40 * KB)
    before, history, text = snapshot(disk), owner.call("get_history").text, "x" * 100 * KB
    for tool, arguments in [
        ("write_file", {"path": "new/a.txt", "content": text}),
        ("write_file", {"path": "d/a.txt", "content": text, "append": True}),
        ("edit_file", edit("d/a.txt", "old", text)),
        ("replace_text", {"pattern": "old", "replacement": "new"}),
        ("copy_file", {"source": "d", "destination": "copy"}),
        ("undo_change", {"change": deleted}),
    ]:
        assert "the disk is full" in owner.refusal(tool, **arguments)
        assert snapshot(disk) == before
    assert owner.file("PUT", "new.bin", content=bytes(3 * MB)).status_code == 507
    assert owner.file("POST", "new/", files={"file": ("a.bin", bytes(3 * MB))}).status_code == 507
    assert (snapshot(disk), owner.call("get_history").text) == (before, history)
    owner.call("delete_file", path="filler")
    owner.call("undo_change", change=deleted)
    assert (disk / "gone/a.txt").read_text() == text


@pytest.mark.parametrize("leaving", [0, 20 * KB, 60 * KB, 300 * KB])
def test_a_full_state_disk_refuses_a_change_that_could_not_be_undone(serve, root, mounts, tmp_path, leaving):
    disk = mounts.disk(tmp_path / "state", 4 * MB)
    server = serve("--writable", wrapper=mounts.wrapper)
    owner = server.owner
    before = snapshot(write_tree(root, {"a.txt": "old" + "x" * MB}))
    fill(disk, leaving)
    for tool, arguments in [("delete_file", {"path": "a.txt"}), ("edit_file", edit("a.txt", "old", "new"))] * 2:
        message = owner.refusal(tool, **arguments)
        assert "disk is full" in message and "state" in message
    assert snapshot(root) == before
    assert owner.call("read_file", path="a.txt").text.startswith("old")
    (disk / "filler").unlink()
    owner.call("undo_change", change=owner.call("delete_file", path="a.txt").change)
    assert snapshot(root) == before
    assert len(owner.call("get_history").text.splitlines()) == 2


def test_a_state_folder_that_turns_read_only_refuses_changes_and_serves_reads(serve, root, mounts, tmp_path):
    state = tmp_path / "state"
    owner = serve("--writable", wrapper=mounts.wrapper).owner
    before = snapshot(write_tree(root, {"a.txt": "old"}))
    mounts.mount("--bind", "-o", "ro", state, state)
    assert "state folder: the file system is mounted read-only" in owner.refusal("delete_file", path="a.txt")
    assert "state folder" in owner.file("PUT", "b.txt", content=b"b").json()["error"]
    assert snapshot(root) == before
    assert owner.call("read_file", path="a.txt").text == "old"
    mounts.mount("-o", "remount,bind,rw", state)
    assert owner.call("delete_file", path="a.txt").change


def test_a_read_only_workspace_refuses_changes(serve, root, mounts):
    before = snapshot(write_tree(root, {"a.txt": "old"}))
    mounts.mount("--bind", "-o", "ro", root, root)
    owner = serve("--writable", wrapper=mounts.wrapper).owner
    for tool, arguments in [
        ("write_file", {"path": "new/b.txt", "content": "b"}),
        ("write_file", {"path": "b.txt", "content": "b"}),
        ("edit_file", edit("a.txt", "old", "new")),
        ("move_file", {"source": "a.txt", "destination": "b.txt"}),
        ("delete_file", {"path": "a.txt"}),
    ]:
        assert "read-only" in owner.refusal(tool, **arguments)
    assert snapshot(root) == before
    assert owner.call("get_history").note == "[no changes]"


def test_a_move_between_mounts_keeps_everything_or_does_nothing(serve, root, mounts):
    other, inside = mounts.disk(root / "other", MB), mounts.inside(root)
    owner = serve("--writable", wrapper=mounts.wrapper).owner
    write_tree(root, {"d/e/a.sh": "a", "big/a.txt": "a", "big/b.bin": bytes(2 * MB), "one.txt": "1"})
    (root / "d/link").symlink_to("e/a.sh")
    os.chown(root / "d/e/a.sh", STRANGER, STRANGER)
    (root / "d/e/a.sh").chmod(0o750)
    os.utime(root / "d/e/a.sh", (1e9, 1e9))
    os.setxattr(root / "d/e/a.sh", "user.label", b"kept")
    before, moved = snapshot(inside), snapshot(root / "d")
    assert "the disk is full" in owner.refusal("move_file", source="big", destination="other/big")
    assert snapshot(inside) == before
    changes = [
        owner.call("move_file", source=path, destination=f"other/new/{path}").change for path in ("d", "one.txt")
    ]
    assert snapshot(other / "new/d") == moved and sorted(os.listdir(root)) == ["big", "other"]
    status = (other / "new/d/e/a.sh").stat()
    assert (status.st_uid, status.st_mtime) == (STRANGER, 1e9)
    assert os.getxattr(other / "new/d/e/a.sh", "user.label") == b"kept"
    for change in reversed(changes):
        owner.call("undo_change", change=change)
    assert snapshot(inside) == before


@pytest.mark.parametrize("folder_is_read_only", [False, True])
def test_a_mounted_file_is_overwritten_in_place(serve, root, mounts, tmp_path, folder_is_read_only):
    real = write_tree(mounts.disk(tmp_path / "small", 64 * KB), {"real.txt": "old text\n"}) / "real.txt"
    write_tree(root, {"a.txt": ""})
    if folder_is_read_only:
        mounts.mount("--bind", "-o", "ro", root, root)
    mounts.mount("--bind", tmp_path / "small/real.txt", root / "a.txt")
    owner = serve("--writable", wrapper=mounts.wrapper).owner
    change = owner.call("edit_file", **edit("a.txt", "old text", "new")).change
    assert real.read_text() == "new\n"
    assert "the disk is full" in owner.refusal("edit_file", **edit("a.txt", "new", "x" * 100 * KB))
    assert real.read_text() == "new\n"
    owner.call("undo_change", change=change)
    assert real.read_text() == "old text\n"
    assert os.listdir(root) == ["a.txt"]


def test_a_mount_point_is_neither_moved_nor_deleted(serve, root, mounts, tmp_path):
    write_tree(tmp_path, {"real.txt": "real", "data/d/a.txt": "", "data/d/z.txt": "z"})
    mounts.mount("--bind", tmp_path / "real.txt", root / "d/a.txt")
    write_tree(mounts.disk(root / "disk", MB), {"b.txt": "b"})
    owner = serve("--writable", wrapper=mounts.wrapper).owner
    before = snapshot(mounts.inside(root))
    for path in ("d/a.txt", "disk"):
        assert "mount point" in owner.refusal("move_file", source=path, destination="moved")
    changed = [path.lstat().st_ctime_ns for path in root.rglob("*")]
    for path in ("d", "disk"):
        assert "mount point" in owner.refusal("delete_file", path=path, recursive=True)
    assert [path.lstat().st_ctime_ns for path in root.rglob("*")] == changed
    assert snapshot(mounts.inside(root)) == before


def test_a_server_that_cannot_give_files_away_overwrites_them_in_place(unprivileged, root):
    owner = unprivileged.owner
    write_tree(root, {"theirs.txt": "old", "locked/mine.txt": "old"})
    os.chown(root / "theirs.txt", STRANGER, STRANGER)
    (root / "theirs.txt").chmod(0o666)
    (root / "locked").chmod(0o555)
    assert "2 files" in owner.call("replace_text", pattern="old", replacement="new").text
    assert [(root / path).read_text() for path in ("theirs.txt", "locked/mine.txt")] == ["new", "new"]
    for path in ("theirs.txt", "locked/mine.txt"):
        assert owner.file("PUT", path, content=b"up", headers={"If-Match": "*"}).status_code == 200
        assert (root / path).read_text() == "up"
    assert owner.file("PUT", "locked/new.txt", content=b"up").status_code == 403
    assert (root / "theirs.txt").stat().st_uid == STRANGER
    os.link(root / "theirs.txt", root / "linked.txt")
    assert "hard links" in owner.refusal("edit_file", **edit("theirs.txt", "up", "down"))
    assert (root / "linked.txt").read_text() == "up"


def test_what_the_servers_user_may_not_do_changes_nothing(unprivileged, root):
    owner = unprivileged.owner
    write_tree(root, {"d/locked/a.txt": "a", "d/z.txt": "z", "e/unreadable.txt": "u"})
    (root / "d/locked").chmod(0o555)
    (root / "e/unreadable.txt").chmod(0)
    before = snapshot(root)
    assert "d/locked is read-only" in owner.refusal("delete_file", path="d", recursive=True)
    assert "permission" in owner.refusal("delete_file", path="e", recursive=True)
    assert "d/locked is read-only" in owner.refusal("move_file", source="d/locked/a.txt", destination="new/a.txt")
    assert "permission" in owner.refusal("write_file", path="d/locked/new.txt", content="x")
    assert snapshot(root) == before
    owner.call("undo_change", change=owner.call("copy_file", source="d", destination="copy").change)
    assert snapshot(root) == before


def test_a_move_refused_in_a_sticky_folder_leaves_nothing_and_blocks_nothing(unprivileged, root):
    write_tree(root, {"shared/theirs.txt": "theirs"})
    for path, mode in (("shared", 0o1777), ("shared/theirs.txt", 0o666)):
        (root / path).chmod(mode)
        os.chown(root / path, STRANGER, STRANGER)
    before = snapshot(root)
    assert "permission" in unprivileged.owner.refusal("move_file", source="shared/theirs.txt", destination="shared/new")
    assert snapshot(root) == before
    assert unprivileged.owner.call("write_file", path="a.txt", content="a").change


def test_extended_attributes_stay(server, owner):
    file = write_tree(server.root, {"a.txt": "old"}) / "a.txt"
    os.setxattr(file, "user.label", b"kept")
    owner.call("edit_file", **edit("a.txt", "old", "new"))
    assert os.getxattr(file, "user.label") == b"kept"


def test_a_delete_that_a_sticky_folder_would_stop_is_refused_before_anything_moves(unprivileged, root):
    write_tree(root, {"d/a.txt": "a", "d/shared/theirs.txt": "theirs", "d/z.txt": "z"})
    for path, mode in (("d/shared", 0o1777), ("d/shared/theirs.txt", 0o666)):
        (root / path).chmod(mode)
        os.chown(root / path, STRANGER, STRANGER)
    changed = [path.lstat().st_ctime_ns for path in root.rglob("*")]
    assert "sticky folder" in unprivileged.owner.refusal("delete_file", path="d", recursive=True)
    assert [path.lstat().st_ctime_ns for path in root.rglob("*")] == changed


def test_another_users_files_come_back_as_theirs_and_so_does_a_read_only_folder(unprivileged, root):
    owner = unprivileged.owner
    write_tree(root, {"d/theirs.txt": "theirs"})
    os.chown(root / "d/theirs.txt", STRANGER, STRANGER)
    (root / "empty").mkdir(0o555)
    before = snapshot(root)
    for path in ("d", "empty"):
        owner.call("undo_change", change=owner.call("delete_file", path=path, recursive=True).change)
    assert snapshot(root) == before and (root / "d/theirs.txt").stat().st_uid == STRANGER


def test_a_file_whose_owner_cannot_come_back_does_not_run_as_the_server(serve, root, states):
    server = serve("--writable", state=states[-1], wrapper=[program("setpriv"), "--bounding-set=-all"])
    file = write_tree(root, {"tool": "#!/bin/sh"}) / "tool"
    os.chown(file, STRANGER, STRANGER)
    file.chmod(0o6755)
    server.owner.call("undo_change", change=server.owner.call("delete_file", path="tool").change)
    assert (file.stat().st_uid, file.stat().st_mode & 0o7777) in [(0, 0o755), (STRANGER, 0o6755)]


def test_no_line_that_the_host_appends_is_lost_to_an_overwrite(unprivileged, root):
    log = write_tree(root, {"app.log": "<0>\n"}) / "app.log"
    os.chown(log, STRANGER, STRANGER)
    log.chmod(0o666)
    header, landed = "<0>", 0
    with appending_to(log) as lines:
        for number in range(1, 61):
            new = f"<{number}{'.' * (number % 4 + number // 2)}>"
            result = unprivileged.owner.attempt("edit_file", **edit("app.log", header, new))
            assert not result.is_error or "on the host" in result.everything
            if not result.is_error:
                header, landed = new, landed + 1
    assert log.read_text().splitlines() == [header, *lines]
    assert landed >= 5 and log.stat().st_uid == STRANGER


def test_a_folder_from_a_containers_image_is_deleted_and_moved(serve, root, mounts, tmp_path):
    write_tree(tmp_path / "image", {"d/e/a.txt": "a", "f/b.txt": "b"})
    for name in ("upper", "work"):
        (tmp_path / name).mkdir()
    layers = f"lowerdir={tmp_path}/image,upperdir={tmp_path}/upper,workdir={tmp_path}/work,redirect_dir=off"
    mounts.mount("-t", "overlay", "-o", layers, "overlay", root)
    owner, inside = serve("--writable", wrapper=mounts.wrapper).owner, mounts.inside(root)
    before = snapshot(inside)
    changes = [
        owner.call("delete_file", path="d", recursive=True),
        owner.call("move_file", source="f", destination="g"),
    ]
    assert list(snapshot(inside)) == ["g", "g/b.txt"]
    for result in changes:
        owner.call("undo_change", change=result.change)
    assert snapshot(inside) == before
