"""A change never stores a mask in place of a value, and never shows one."""

import base64

import pytest

from tests.support.containers import mail_of
from tests.support.secrets import MASKED_SETTINGS, OTHER_PASSWORD, PASSWORD, PRIVATE_KEY, SETTINGS, leaked
from tests.support.server import snapshot, write_tree

FIRST, SECOND = f"alpha:\n  port: 1\n  password: {PASSWORD}\n", f"beta:\n  port: 2\n  password: {OTHER_PASSWORD}\n"


def masked(text):
    return text.replace(PASSWORD, "[secret]").replace(OTHER_PASSWORD, "[secret]")


def edit(old, new, **more):
    return {"path": "a.conf", "edits": [{"old_text": old, "new_text": new, **more}]}


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("port: 1", "port: 10"),
        (f"port: 2\n  password: {OTHER_PASSWORD}", f"port: 20\n  password: {OTHER_PASSWORD}\n  user: app"),
        (FIRST, ""),
        (f"port: 1\n  password: {PASSWORD}", "port: 1\n  password: ${ALPHA_PASSWORD}"),
        (FIRST + SECOND, FIRST + "  debug: true\n" + SECOND),
    ],
    ids=["elsewhere", "quoting a mask", "removing one of two", "replacing a value", "quoting both"],
)
def test_an_edit_keeps_each_value_with_its_setting(server, owner, old, new, codec):
    before = (FIRST + SECOND + PRIVATE_KEY).replace("\n", "\r\n")
    write_tree(server.root, {"a.conf": before.encode(codec)})
    result = owner.call("edit_file", **edit(masked(old), masked(new)))
    after = (FIRST + SECOND + PRIVATE_KEY).replace(old, new).replace("\n", "\r\n")
    assert (server.root / "a.conf").read_bytes() == after.encode(codec)
    assert leaked(result.everything + owner.call("get_history", change=result.change).everything) == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (PASSWORD, "x", "was not found"),
        (f"password: {PASSWORD[:2]}", "x", "was not found"),
        ("secret", "x", "was not found"),
        ("alpha:\n  port: 1\n  pasword: [secret]", "x", "password: [secret]"),
        ("password: [secret]", "x", "more than once"),
        ("1\n  password", "1\n  colour", "no longer be masked"),
        ("1\n  password: [secret]", "1\n  token: [secret]", "not certain which value"),
        (masked(FIRST + SECOND), masked(SECOND + FIRST), "not certain which value"),
        ("port: 1", "port: 1\n  api_key: [secret]", "only the mask"),
    ],
)
def test_an_edit_that_guesses_unmasks_or_muddles_is_refused(server, owner, old, new, words):
    before = snapshot(write_tree(server.root, {"a.conf": FIRST + SECOND}))
    refusal = owner.refusal("edit_file", **edit(old, new))
    assert words in refusal and leaked(refusal) == []
    assert snapshot(server.root) == before


def test_replacing_across_files_passes_over_values(server, owner):
    write_tree(server.root, {"a.conf": SETTINGS})
    assert "No matches" in owner.call("replace_text", pattern=PASSWORD[:4], replacement="x").text
    result = owner.call("replace_text", pattern=r"^DB_(\w+=.*)", replacement=r"PG_\1", regex=True)
    assert (server.root / "a.conf").read_text() == SETTINGS.replace("DB_", "PG_") and leaked(result.everything) == []
    moved = {"pattern": r"PG_PASSWORD=(.*)", "replacement": r"note \1", "regex": True, "dry_run": True}
    assert "no longer be masked" in owner.refusal("replace_text", **moved)


@pytest.mark.parametrize("text", [SETTINGS, FIRST + SECOND + "# It reads [secret].\n", PRIVATE_KEY + SETTINGS])
def test_a_rewrite_of_what_was_read_keeps_the_values(server, owner, text):
    write_tree(server.root, {"a.conf": text})
    read = owner.call("read_file", path="a.conf")
    owner.call("write_file", path="a.conf", content=f"# Top\n{read.text}# End\n", version=read.version)
    assert (server.root / "a.conf").read_text() == f"# Top\n{text}# End\n"


def test_a_mask_is_never_stored_for_a_value(server, owner):
    before = snapshot(write_tree(server.root, {"a.conf": SETTINGS}))
    version, encoded = owner.call("read_file", path="a.conf").version, base64.b64encode(MASKED_SETTINGS.encode())
    for arguments in (
        {"path": "copy.conf", "content": MASKED_SETTINGS},
        {"path": "a.conf", "content": MASKED_SETTINGS, "append": True},
        {"path": "a.conf", "content": encoded.decode(), "base64": True, "version": version},
    ):
        assert "only the mask" in owner.refusal("write_file", **arguments)
    uploaded = owner.file("PUT", "a.conf", content=MASKED_SETTINGS, headers={"If-Match": version})
    assert "only the mask" in uploaded.text
    assert snapshot(server.root) == before
    owner.call("write_file", path="notes.md", content="A masked value reads [secret] in results.\n")


def test_history_and_copies_lift_nothing(server, owner):
    write_tree(server.root, {"a.conf": SETTINGS + PRIVATE_KEY})
    changes = [
        owner.call("copy_file", source="a.conf", destination="copy.png").change,
        owner.call("write_file", path="a.conf", content=f"API_TOKEN={PASSWORD}\n", append=True).change,
        owner.call("move_file", source="a.conf", destination="moved.md").change,
        owner.call(
            "edit_file", path="moved.md", edits=[{"old_text": "=[secret]\nDB", "new_text": f"={OTHER_PASSWORD}\nDB"}]
        ).change,
    ]
    said = [owner.call("read_file", path=path).everything for path in ("copy.png", "moved.md")]
    changes.append(owner.call("delete_file", path="moved.md").change)
    said += [owner.call("get_history", change=change).everything for change in changes]
    said += [owner.http.get(f"/api/change?id={change}").text for change in changes]
    assert leaked("".join(said)) == [] and "-DB_PASSWORD=[secret]" in said[6]
    assert "a masked value" in said[5]


def test_nothing_is_moved_or_copied_to_where_it_would_be_exposed(serve, root):
    before = snapshot(write_tree(root, {"app/a.conf": SETTINGS, "b.txt": "harmless", "open/c.txt": SETTINGS}))
    owner = serve("--writable", "--expose", "open").owner
    for tool in ("copy_file", "move_file"):
        for source in ("app", "app/a.conf"):
            assert "holds a secret" in owner.refusal(tool, source=source, destination="open/new")
    assert snapshot(root) == before
    owner.call("move_file", source="b.txt", destination="open/b.txt")
    owner.call("edit_file", path="open/c.txt", edits=[{"old_text": PASSWORD, "new_text": "[secret]"}])


def test_an_edit_shows_no_secret_in_another_form(server, owner):
    write_tree(server.root, {"a.eml": mail_of(SETTINGS), "a.conf": SETTINGS.encode("utf-16")})
    assert "--expose" in owner.refusal("edit_file", path="a.eml", edits=[{"old_text": "base64", "new_text": "x"}])
    assert "--expose" in owner.refusal("edit_file", **edit("D", "x"), encoding="latin-1")
