import os
import re

import pytest

from readroom.limits import MB
from tests.support.server import snapshot, write_tree


@pytest.fixture
def name(tmp_path):
    """A name that the shared server's history has not seen."""
    return tmp_path.name


def listed(client, **arguments):
    return [
        change
        for page in client.pages("get_history", **arguments)
        for change in re.findall(r"(?m)^change=(\w+) \S+ (?!host:)", page.text)
    ]


def edit(client, path, old, new):
    return client.call("edit_file", path=path, edits=[{"old_text": old, "new_text": new}]).change


def stored_bytes(server):
    return sum(file.stat().st_size for file in (server.state / "versions.readroom").iterdir())


def test_history_tells_who_did_what_newest_first(server, owner, name):
    writer = server.person("history-writer", "--write")
    path = f"{name}/a.txt"
    changes = [
        owner.call("write_file", path=path, content="one\n").change,
        edit(writer, path, "one", "two"),
        writer.call("write_file", path=path, content="more\n", append=True).change,
    ]
    changes.append(owner.call("undo_change", change=changes[2]).change)
    changes.append(owner.call("move_file", source=path, destination=f"{name}/b.txt").change)
    changes.append(owner.call("delete_file", path=f"{name}/b.txt").change)
    lines = [line.split(" ", 2) for line in owner.call("get_history", path=name).text.splitlines()]
    assert [line[0] for line in lines] == [f"change={change}" for change in reversed(changes)]
    assert [line[2] for line in lines] == [
        f"owner delete: deleted {name}/b.txt",
        f"owner move: moved {path} to {name}/b.txt",
        f"owner undo of {changes[2]}: shortened {path}",
        f"history-writer append: appended to {path} (undone by {changes[3]})",
        f"history-writer edit: changed {path}",
        f"owner write: created {path}",
    ]
    assert listed(owner, path=f"{name}/b.txt") == changes[::-1]
    assert owner.call("get_history", change=changes[1]).text.endswith("@@ -1,1 +1,1 @@\n-one\n+two")
    assert owner.call("get_history", change=changes[2]).text.endswith("\n+more")


def test_the_history_of_a_file_has_the_move_of_its_folder_and_not_its_neighbours(owner, name):
    made = owner.call("write_file", path=f"{name}/a.txt", content="a").change
    for other in (f"{name}/a.txt2", f"{name}/b.txt"):
        owner.call("write_file", path=other, content="b")
    moved = owner.call("move_file", source=name, destination=f"{name}-moved").change
    assert listed(owner, path=f"{name}/a.txt") == [moved, made]
    assert owner.call("get_history", path=f"{name}-never").note == "[no changes]"


def test_history_is_paged_and_can_start_from_a_time_or_a_change(owner, name):
    changes = [owner.call("write_file", path=name, content=f"{n}\n", append=True).change for n in range(120)][::-1]
    assert len(owner.pages("get_history", path=name)) == 3
    assert listed(owner, path=name) == listed(owner, path=name, since="1h") == changes
    assert listed(owner, path=name, since="2001-01-31") == changes
    assert listed(owner, path=name, since="2999-01-31T09:00:00+02:00") == []
    assert listed(owner, path=name, since=changes[60]) == changes[:60]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"since": "yesterday"}, "since must be like"),
        ({"change": "0123456789ab"}, "no change"),
        ({"change": "a\0b"}, "no change"),
        ({"cursor": "nonsense"}, "no change"),
        ({"change": "0123456789ab", "cursor": "9" * 30 + ":0:0123456789ab"}, "cursor"),
        ({"path": ".git/config"}, "denied"),
    ],
    ids=str,
)
def test_bad_history_arguments_are_refused(owner, arguments, words):
    assert words in owner.refusal("get_history", **arguments)


@pytest.mark.parametrize("data", [b"%PDF-1.7 text", bytes(range(256)) * 4], ids=["document", "binary"])
def test_a_change_to_what_is_not_text_shows_sizes(owner, data):
    change = owner.file("PUT", "file", content=data).json()["change"]
    assert "B; no diff" in owner.call("get_history", change=change).text


def test_the_diff_of_a_long_file(server, owner):
    write_tree(server.root, {"long.txt": "".join(f"line {number}\n" for number in range(200_000))})
    change = edit(owner, "long.txt", "line 150000\n", "")
    assert "@@ -149999,5 +149999,4 @@" in owner.call("get_history", change=change).text


def test_a_limited_token_sees_and_undoes_only_its_part(server, owner, name):
    limited = server.person("history-limited", "--write", "--path", f"{name}/*.md")
    write_tree(server.root, {f"{name}/a.md": "old", "hidden.md": "old", "hidden-too.md": "x"})
    both = owner.call("replace_text", pattern="old", replacement="new").change
    unseen = edit(owner, "hidden.md", "new", "newer")
    arrived = owner.call("move_file", source="hidden-too.md", destination=f"{name}/b.md").change
    assert "by owner" in limited.refusal("write_file", path=f"{name}/b.md", content="", version="0" * 16)
    left = owner.call("move_file", source=f"{name}/b.md", destination="hidden-again.md").change
    assert listed(limited) == listed(limited, path=name) == [left, arrived, both]
    seen = [limited.call("get_history", change=change).everything for change in (both, arrived, left)]
    assert "hidden" not in "".join([*seen, limited.call("get_history").everything])
    assert f"created {name}/b.md" in seen[1] and f"deleted {name}/b.md" in seen[2]
    assert "no change" in limited.refusal("undo_change", change=unseen)
    assert "denied" in limited.refusal("undo_change", change=both)
    limited.call("undo_change", change=edit(limited, f"{name}/a.md", "new", "mine"))
    assert (server.root / name / "a.md").read_text() == "new"


def test_an_undo_can_be_undone_but_not_repeated(server, owner):
    file = write_tree(server.root, {"a.txt": "one"}) / "a.txt"
    change = edit(owner, "a.txt", "one", "two")
    undo = owner.call("undo_change", change=change)
    assert (file.read_text(), undo.version) == ("one", owner.call("read_file", path="a.txt").version)
    redo = owner.call("undo_change", change=undo.change).change
    assert file.read_text() == "two"
    assert "undone by" not in owner.call("get_history", change=change).text
    owner.call("undo_change", change=redo)
    edit(owner, "a.txt", "one", "two")
    assert "already been undone" in owner.refusal("undo_change", change=change)
    assert file.read_text() == "two"


WRITE = ("write_file", {"path": "new/b.txt", "content": "b"})
EDIT = ("edit_file", {"path": "d/a.txt", "edits": [{"old_text": "a", "new_text": "b"}]})
APPEND = ("write_file", {"path": "d/a.txt", "content": "more", "append": True})
MOVE = ("move_file", {"source": "d/a.txt", "destination": "moved.txt"})
DELETE = ("delete_file", {"path": "d/a.txt"})
DELETE_FOLDER = ("delete_file", {"path": "d", "recursive": True})


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (EDIT, APPEND),
        (APPEND, APPEND),
        (APPEND, ("replace_text", {"pattern": "more", "replacement": "less"})),
        (EDIT, DELETE_FOLDER),
        (DELETE, APPEND),
        (MOVE, APPEND),
        (MOVE, ("delete_file", {"path": "moved.txt"})),
        (DELETE_FOLDER, ("write_file", {"path": "d", "content": "a file now"})),
        (("create_directory", {"path": "new"}), WRITE),
    ],
    ids=lambda call: call[0],
)
def test_an_undo_never_discards_a_later_change(server, owner, first, later):
    start = snapshot(write_tree(server.root, {"d/a.txt": "a"}))
    first, later = (owner.call(tool, **arguments).change for tool, arguments in (first, later))
    before = snapshot(server.root)
    assert re.search(rf"discard a later change.* by owner .*{later}", owner.refusal("undo_change", change=first))
    assert snapshot(server.root) == before
    for change in (later, first):
        owner.call("undo_change", change=change)
    assert snapshot(server.root) == start


def test_an_undo_never_discards_a_change_on_the_host(server, owner):
    write_tree(server.root, {"a.txt": "old", "b.txt": "old"})
    change = owner.call("replace_text", pattern="old", replacement="new").change
    before = snapshot(write_tree(server.root, {"a.txt": "NEW"}))
    assert "a.txt was changed on the host" in owner.refusal("undo_change", change=change)
    assert snapshot(server.root) == before


def test_an_undo_does_not_follow_a_link_that_took_a_folders_place(server, owner):
    write_tree(server.root, {"d/a.txt": "a"})
    change = owner.call("delete_file", path="d/a.txt").change
    (server.root / "d").rename(server.root / "e")
    (server.root / "d").symlink_to("e")
    assert "d was changed" in owner.refusal("undo_change", change=change)
    assert os.listdir(server.root / "e") == []


def test_an_undo_restores_a_file_beside_its_look_alike(server, owner):
    before = snapshot(write_tree(server.root, {"a b.txt": "one", "a\N{NO-BREAK SPACE}b.txt": "2"}))
    owner.call("undo_change", change=owner.call("delete_file", path="a b.txt").change)
    assert snapshot(server.root) == before


def test_an_undo_keeps_folders_that_have_found_other_uses(server, owner):
    first = owner.call("write_file", path="new/a.txt", content="a").change
    owner.call("write_file", path="new/b.txt", content="b")
    owner.call("undo_change", change=first)
    assert os.listdir(server.root / "new") == ["b.txt"]
    deleted = owner.call("delete_file", path="new", recursive=True).change
    write_tree(server.root, {"new/c.txt": "c"})
    owner.call("undo_change", change=deleted)
    assert sorted(os.listdir(server.root / "new")) == ["b.txt", "c.txt"]


def test_a_change_of_many_files_is_summed_up_and_undone(server, owner, name):
    before = snapshot(write_tree(server.root, {f"{name}/{number}.txt": str(number) for number in range(1200)}))
    change = owner.call("delete_file", path=name, recursive=True).change
    assert re.search(f"(?m)deleted {name}/, .* and 1198 more$", owner.call("get_history", path=name).text)
    owner.call("undo_change", change=change)
    assert snapshot(server.root) == before


def test_an_append_to_a_large_log_stores_only_what_is_appended(serve, root):
    server = serve("--writable")
    log = b"a line of the log\n" * (2 * MB)
    write_tree(root, {"app.log": log})
    change = server.owner.call("write_file", path="app.log", content="one more\n", append=True).change
    undo = server.owner.call("undo_change", change=change).change
    assert (root / "app.log").read_bytes() == log
    server.owner.call("undo_change", change=undo)
    assert (root / "app.log").read_bytes() == log + b"one more\n"
    assert stored_bytes(server) == len("one more\n")


@pytest.mark.parametrize(("tool", "store"), [("delete_file", "deleted"), ("replace_text", "versions")])
def test_stored_content_that_is_missing_or_damaged_is_never_restored(serve, root, tool, store):
    server = serve("--writable")
    write_tree(root, {"a.txt": "precious"})
    arguments = {"pattern": "precious", "replacement": "new"} if tool == "replace_text" else {}
    change = server.owner.call(tool, path="a.txt", **arguments).change
    before = snapshot(root)
    (stored,) = (file for file in (server.state / f"{store}.readroom").iterdir() if file.read_text() == "precious")
    stored.write_text("damaged")
    assert "damaged" in server.owner.refusal("undo_change", change=change)
    stored.unlink()
    assert "missing" in server.owner.refusal("undo_change", change=change)
    assert snapshot(root) == before


def test_a_path_and_a_limited_token_find_their_changes_far_back(serve):
    server = serve("--writable")
    paths = [f"docs/{number}.md" if number % 5 == 0 else f"src/{number}.py" for number in range(620)]
    changes = {path: server.owner.call("write_file", path=path, content="x").change for path in paths}
    expected = [f"change={change}" for path, change in reversed(changes.items()) if path.startswith("docs/")]
    views = [(server.owner, "docs"), (server.person("a", "--path", "docs/**,other"), ".")]
    for client, path in [*views, (server.person("b", "--path", "*.md"), ".")]:
        pages = client.pages("get_history", path=path)
        assert [line.split()[0] for page in pages for line in page.text.split("\n")] == expected


def test_undoing_a_move_does_not_carry_off_another_file(server, owner):
    write_tree(server.root, {"f.txt": "first"})
    moved = owner.call("move_file", source="f.txt", destination="g.txt").change
    owner.call("delete_file", path="g.txt")
    owner.call("write_file", path="g.txt", content="unrelated")
    assert "would discard a later change" in owner.refusal("undo_change", change=moved)
    assert list(snapshot(server.root)) == ["g.txt"]


@pytest.mark.parametrize("moved", ["/d/x.md", "/d"], ids=["file", "folder"])
def test_history_follows_a_file_that_moves(server, owner, name, moved):
    public, private = f"{name}/public", f"{name}/private"
    made = owner.call("write_file", path=f"{public}/d/x.md", content="salary 100\n").change
    edited = edit(owner, f"{public}/d/x.md", "100", "200")
    move = owner.call("move_file", source=public + moved, destination=private + moved).change
    namesake = owner.call("write_file", path=f"{public}/d/x.md", content="another\n").change
    again = owner.call("move_file", source=f"{private}/d/x.md", destination=f"{private}/y.md").change
    assert listed(owner, path=f"{private}/y.md") == listed(owner, path=private) == [again, move, edited, made]
    assert "+salary 200" in owner.call("get_history", change=edited, path=f"{private}/y.md").text

    outsider = server.person(f"{name}-public", "--write", "--path", f"{public}/**")
    assert listed(outsider, path=f"{public}/d/x.md") == [namesake, move]
    assert "no change" in outsider.refusal("get_history", change=edited)
    seen = "".join(outsider.call("get_history", change=change).everything for change in listed(outsider))
    assert "salary" not in seen and "private" not in seen
    # What the file held where this token may not look was never meant for it.
    insider = server.person(f"{name}-private", "--path", f"{private}/**")
    assert listed(insider, path=f"{private}/y.md") == [again, move]


def test_what_was_deleted_from_a_folder_that_has_since_been_hidden_cannot_be_brought_back(server, owner, name):
    write_tree(server.root, {f"{name}/public/d/x.md": "salary"})
    deleted = owner.call("delete_file", path=f"{name}/public/d/x.md").change
    move = owner.call("move_file", source=f"{name}/public/d", destination=f"{name}/private").change
    outsider = server.person(name, "--write", "--path", f"{name}/public/**")
    assert "no change" in outsider.refusal("undo_change", change=deleted)
    owner.call("undo_change", change=move)
    outsider.call("undo_change", change=deleted)


def test_a_hidden_link_is_not_named_in_the_history(server, owner, name):
    write_tree(server.root, {f"{name}/d/a.txt": "a", "elsewhere.txt": "e"})
    for link, target in {"hidden-1": "../../elsewhere.txt", "hidden-2": "/", "shown": "a.txt"}.items():
        (server.root / name / "d" / link).symlink_to(target)
    limited = server.person(name, "--write", "--path", f"{name}/**")
    copied = limited.call("copy_file", source=f"{name}/d", destination=f"{name}/e")
    deleted = limited.call("delete_file", path=f"{name}/e", recursive=True)
    for result in (copied, deleted, limited.call("undo_change", change=deleted.change)):
        seen = result.everything + limited.call("get_history", change=result.change).everything
        assert "hidden-" not in seen and "e/shown" in seen


def test_the_history_of_a_deleted_folder_shows_each_file(server, owner, name):
    write_tree(server.root, {f"{name}/a.txt": "first\n", f"{name}/b.txt": "second\n"})
    change = owner.call("delete_file", path=name, recursive=True).change
    assert listed(owner, path=f"{name}/b.txt") == [change] and listed(owner, path=f"{name}/never.txt") == []
    assert owner.call("get_history", change=change, path=f"{name}/b.txt").text.endswith("\n-second")


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ("\ufeffcafé\n".encode(), "The byte order mark was added"),
        ("café\r\n".encode(), "Line ends changed from LF to CRLF"),
        ("café\n".encode("utf-16"), "The encoding changed from utf-8 to utf-16"),
    ],
    ids=["BOM", "line ends", "encoding"],
)
def test_a_change_that_cannot_be_seen_is_said_in_words(server, owner, after, words):
    write_tree(server.root, {"a.txt": "café\n"})
    change = owner.file("PUT", "a.txt", content=after, headers={"If-Match": "*"}).json()["change"]
    assert words in owner.call("get_history", change=change).text


@pytest.mark.parametrize(("lines", "codec"), [(300, "utf-8"), (300, "utf-16"), (300_000, "utf-8")])
def test_an_append_is_numbered_as_in_the_file(server, owner, lines, codec):
    write_tree(server.root, {"a.log": ("a line\n" * lines).encode(codec)})
    change = owner.call("write_file", path="a.log", content="更多\n", append=True).change
    assert owner.call("get_history", change=change).text.endswith(f" +{lines + 1},1 @@\n+更多")
    undo = owner.call("undo_change", change=change).change
    assert ("counted from the append" if lines > 300 else "@@ -301,1") in owner.call("get_history", change=undo).text
