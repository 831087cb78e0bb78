import os

import pytest

from tests.support.server import snapshot, write_tree

TREE = {"src/a.txt": "a", "src/deep/b.bin": bytes(range(256)), "other.txt": "other"}


def below(root, name):
    return snapshot(root / name)


@pytest.fixture
def tree(server):
    write_tree(server.root, TREE)
    (server.root / "src/empty").mkdir(mode=0o750)
    (server.root / "src/link").symlink_to("a.txt")
    (server.root / "src/a.txt").chmod(0o751)
    return snapshot(server.root)


@pytest.mark.parametrize("tool", ["move_file", "copy_file"])
def test_a_folder_arrives_whole_and_undo_takes_it_back(server, owner, tree, tool):
    source = below(server.root, "src")
    change = owner.call(tool, source="src", destination="new/place").change
    assert below(server.root, "new/place") == source
    assert (server.root / "src").exists() == (tool == "copy_file")
    owner.call("undo_change", change=change)
    assert snapshot(server.root) == tree


@pytest.mark.parametrize("tool", ["move_file", "copy_file"])
def test_a_file_arrives_with_its_version(server, owner, tree, tool):
    version = owner.call("read_file", path="other.txt").version
    assert owner.call(tool, source="other.txt", destination="b.txt").version == version
    assert (server.root / "b.txt").read_text() == "other"
    assert (server.root / "b.txt").stat().st_nlink == 1


@pytest.mark.parametrize("tool", ["move_file", "copy_file"])
@pytest.mark.parametrize(
    ("source", "destination", "words"),
    [
        ("other.txt", "src/a.txt", "already exists"),
        ("other.txt", "other.txt", "already exists"),
        ("other.txt", "src", "give src/other.txt"),
        ("other.txt", "new/", "like new/other.txt"),
        ("src", "src/deep/again", "inside itself"),
        ("missing.txt", "b.txt", "not found"),
        (".", "b", "top of the workspace"),
        ("other.txt", ".env", "denied"),
        ("other.txt", "../out.txt", "outside"),
        ("src", "/".join("d" * 127), "folders deep"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_move_or_copy_changes_nothing(server, owner, tree, tool, source, destination, words):
    assert words in owner.refusal(tool, source=source, destination=destination)
    assert snapshot(server.root) == tree


@pytest.mark.parametrize("hidden", ["src/deep/.env", "src/deep/.git/config", "a named pipe"])
def test_a_folder_that_holds_something_hidden_stays_as_it_is(server, owner, tree, hidden):
    if "/" in hidden:
        write_tree(server.root, {hidden: "secret"})
    else:
        os.mkfifo(server.root / "src/deep/pipe")
    before = snapshot(server.root)
    for message in (
        owner.refusal("move_file", source="src", destination="moved"),
        owner.refusal("copy_file", source="src", destination="copied"),
        owner.refusal("delete_file", path="src", recursive=True),
    ):
        assert "src holds something that you cannot access" in message and "deep" not in message
    assert snapshot(server.root) == before


def test_a_move_cannot_carry_a_file_into_or_out_of_a_denied_path(serve, root):
    owner = serve("--writable", "--deny", "private/*.csv").owner
    before = snapshot(write_tree(root, {"public/a.csv": "a"}))
    for tool in ("move_file", "copy_file"):
        assert "private/a.csv is denied" in owner.refusal(tool, source="public", destination="private")
    assert snapshot(root) == before
    write_tree(root, {"private/pay.csv": "secret"})
    assert "cannot access" in owner.refusal("move_file", source="private", destination="open")


def test_a_folder_too_deep_to_check_is_left_alone(server, owner):
    write_tree(server.root, {"/".join("d" * 130): "deep"})
    assert "folders deep" in owner.refusal("delete_file", path="d", recursive=True)
    assert (server.root / "/".join("d" * 130)).exists()


def test_a_deleted_folder_comes_back_with_modes_links_and_times(server, owner, tree):
    os.utime(server.root / "src/a.txt", (1e9, 1e9))
    os.utime(server.root / "src/deep", (1e9, 1e9))
    assert "Set recursive" in owner.refusal("delete_file", path="src")
    deleted = owner.call("delete_file", path="src", recursive=True)
    assert deleted.text == "Deleted src (3 files)."
    assert list(snapshot(server.root)) == ["other.txt"]
    owner.call("undo_change", change=deleted.change)
    assert snapshot(server.root) == tree
    assert (server.root / "src/a.txt").stat().st_mtime == (server.root / "src/deep").stat().st_mtime == 1e9


def test_names_of_any_bytes_and_hard_links_come_back(server, owner):
    write_tree(server.root, {os.fsdecode(b"odd/\xff\n.txt"): "x", "odd/a.txt": "shared"})
    os.link(server.root / "odd/a.txt", server.root / "odd/b.txt")
    before = snapshot(server.root)
    owner.call("undo_change", change=owner.call("delete_file", path="odd", recursive=True).change)
    assert snapshot(server.root) == before


def test_a_link_is_moved_or_deleted_itself_and_copied_as_its_file(server, owner, tree):
    owner.call("copy_file", source="src/link", destination="copy.txt")
    assert snapshot(server.root)["copy.txt"] == tree["src/a.txt"]
    owner.call("move_file", source="src/link", destination="src/moved")
    assert os.readlink(server.root / "src/moved") == "a.txt"
    owner.call("delete_file", path="src/moved")
    assert not (server.root / "src/moved").is_symlink() and (server.root / "src/a.txt").read_text() == "a"


def test_deleting_a_folder_does_not_follow_its_links(server, owner, tmp_path):
    outside = snapshot(write_tree(tmp_path, {"keep.txt": "keep"}))
    (server.root / "folder").mkdir()
    (server.root / "folder/out").symlink_to(tmp_path)
    owner.call("delete_file", path="folder", recursive=True)
    assert snapshot(tmp_path) == outside and snapshot(server.root) == {}


def test_a_folder_with_a_link_comes_back_when_only_some_types_are_served(serve, root):
    owner = serve("--writable", "--extensions", ".md").owner
    write_tree(root, {"docs/v1/a.md": "a"})
    (root / "docs/latest").symlink_to("v1")
    before = snapshot(root)
    owner.call("undo_change", change=owner.call("delete_file", path="docs", recursive=True).change)
    assert snapshot(root) == before


def test_a_delete_can_hold_a_version(server, owner, tree):
    version = owner.call("read_file", path="other.txt").version
    assert "not at version" in owner.refusal("delete_file", path="src/a.txt", version=version)
    assert "only files have versions" in owner.refusal("delete_file", path="src/empty", version=version)
    assert snapshot(server.root) == tree
    owner.call("delete_file", path="other.txt", version=version)
    assert not (server.root / "other.txt").exists()


def test_creating_a_folder(server, owner):
    change = owner.call("create_directory", path="a/b").change
    assert (server.root / "a/b").is_dir()
    assert owner.call("create_directory", path="a/b").everything == "a/b already exists."
    owner.call("undo_change", change=change)
    assert snapshot(server.root) == {}
    write_tree(server.root, {"file": ""})
    assert "not a folder" in owner.refusal("create_directory", path="file")


def test_changes_span_several_served_folders(serve, tmp_path):
    base = write_tree(tmp_path / "served", {"code/src/a.txt": "old", "docs/b.txt": "old"})
    before = snapshot(base)
    server = serve("--writable", folders=[base / "code", base / "docs"])
    owner = server.owner
    changes = [
        owner.call("replace_text", pattern="old", replacement="new").change,
        owner.call("move_file", source="code/src", destination="docs/src").change,
        owner.file("PUT", "code/new/c.txt", content=b"c").json()["change"],
    ]
    assert [(base / path).read_text() for path in ("docs/src/a.txt", "docs/b.txt", "code/new/c.txt")] == [
        *("new", "new", "c")
    ]
    for path in ("top.txt", "third/a.txt"):
        assert "top of the workspace" in owner.refusal("write_file", path=path, content="x")
    assert "top of the workspace" in owner.refusal("delete_file", path="docs", recursive=True)
    for change in reversed(changes):
        owner.call("undo_change", change=change)
    assert snapshot(base) == before

    deleted = owner.call("delete_file", path="docs/b.txt").change
    server.stop()
    (base / "more").mkdir()
    owner = serve("--writable", folders=[base / "code", base / "more"]).owner
    assert "There is no change" in owner.refusal("undo_change", change=deleted)
    assert "There is no change" in owner.refusal("get_history", change=deleted)
    assert "docs/" not in owner.call("get_history").text


def test_a_link_that_dangles_can_be_moved_and_deleted(server, owner):
    (server.root / "dangling").symlink_to("missing.txt")
    (server.root / "to-secret").symlink_to(".env")
    before = snapshot(server.root)
    assert "not found" in owner.refusal("copy_file", source="dangling", destination="copy")
    assert "denied" in owner.refusal("delete_file", path="to-secret")
    changes = [owner.call("move_file", source="dangling", destination="moved").change]
    assert os.readlink(server.root / "moved") == "missing.txt"
    changes.append(owner.call("delete_file", path="moved").change)
    assert os.listdir(server.root) == ["to-secret"]
    for change in reversed(changes):
        owner.call("undo_change", change=change)
    assert snapshot(server.root) == before


def test_undoing_a_copy_leaves_what_others_have_added_and_refuses_what_they_have_changed(server, owner, tree):
    change = owner.call("copy_file", source="src", destination="copy").change
    write_tree(server.root, {"copy/deep/.env": "theirs", "copy/a.txt": "b"})
    assert "copy/a.txt was changed on the host" in owner.refusal("undo_change", change=change)
    write_tree(server.root, {"copy/a.txt": "a"})
    owner.call("undo_change", change=change)
    assert sorted(below(server.root, "copy")) == ["deep", "deep/.env"]


def test_a_delete_can_be_redone_once_later_edits_are_undone(server, owner, tree):
    restored = owner.call("undo_change", change=owner.call("delete_file", path="src", recursive=True).change).change
    edited = owner.call("edit_file", path="src/a.txt", edits=[{"old_text": "a", "new_text": "b"}]).change
    assert edited in owner.refusal("undo_change", change=restored)
    owner.call("undo_change", change=edited)
    owner.call("undo_change", change=restored)
    assert os.listdir(server.root) == ["other.txt"]
