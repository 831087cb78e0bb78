import base64
import codecs
import hashlib
import os
import stat

import pytest

from tests.support.server import snapshot, write_tree

CHINESE = "# 项目说明\n这是一个用于测试的中文文件，里面有很多常见的汉字。\n第三行也是中文内容。\n"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def version_of(data):
    return hashlib.sha256(data).hexdigest()[:16]


def encoded(data):
    return base64.b64encode(data).decode()


def test_a_new_file_gets_its_folders_and_is_written_as_typed(server, owner):
    result = owner.call("write_file", path="a/b/new.txt", content="é\r\nno end")
    assert (server.root / "a/b/new.txt").read_bytes() == "é\r\nno end".encode()
    assert result.version == version_of("é\r\nno end".encode()) == owner.call("read_file", path="a/b/new.txt").version
    assert sorted(snapshot(server.root)) == ["a", "a/b", "a/b/new.txt"]


def test_replacing_needs_the_version(server, owner):
    write_tree(server.root, {"app.log": "kept\n"})
    assert "set append" in owner.refusal("write_file", path="app.log", content="more\n")
    assert (server.root / "app.log").read_text() == "kept\n"
    owner.call("write_file", path="app.log", content="new\n", version=version_of(b"kept\n"))
    assert (server.root / "app.log").read_text() == "new\n"


def test_writing_the_same_bytes_is_no_change(server, owner):
    write_tree(server.root, {"a.txt": "same\n"})
    version = version_of(b"same\n")
    for arguments in ({"content": "same\n", "version": version}, {"content": "", "append": True}):
        result = owner.call("write_file", path="a.txt", **arguments)
        assert (result.text, result.note) == ("a.txt is unchanged.", f"[version={version}]")


def test_a_stale_write_names_who_changed_the_file_and_when(server, owner):
    writer = server.person("stale-writer", "--write")
    first = owner.call("write_file", path="plan.md", content="one\n")
    second = writer.call("write_file", path="plan.md", content="two\n", version=first.version)
    message = owner.refusal("write_file", path="plan.md", content="three\n", version=first.version)
    when = owner.call("get_history", change=second.change).text.split()[1]
    assert f"by stale-writer at {when} (change={second.change})" in message
    assert (server.root / "plan.md").read_text() == "two\n"


@pytest.mark.parametrize("last", ["write", "append", "move"])
def test_a_stale_write_tells_a_change_by_a_caller_from_one_on_the_host(server, owner, last):
    owner.call("write_file", path="other.md" if last == "move" else "plan.md", content="one\n")
    if last == "append":
        owner.call("write_file", path="plan.md", content="two\n", append=True)
    elif last == "move":
        owner.call("move_file", source="other.md", destination="plan.md")
    stale = {"path": "plan.md", "content": "x", "version": version_of(b"old")}
    assert "by owner at" in owner.refusal("write_file", **stale)
    (server.root / "plan.md").write_text("typed in an editor\n")
    os.utime(server.root / "plan.md", (2**32, 2**32))
    assert "on the host" in owner.refusal("write_file", **stale)


def test_a_version_of_a_file_that_is_gone_does_not_recreate_it(server, owner):
    version = owner.call("write_file", path="gone.md", content="x").version
    owner.call("move_file", source="gone.md", destination="there.md")
    assert "removed by owner" in owner.refusal("write_file", path="gone.md", content="y", version=version)
    assert "on the host" in owner.refusal("write_file", path="never.md", content="y", version=version)
    assert list(snapshot(server.root)) == ["there.md"]


@pytest.mark.parametrize(
    ("bom", "codec", "end", "text"),
    [
        (b"", "utf-8", "\r\n", "café\nnaïve\n"),
        (b"", "utf-8", "\r", "one\ntwo\n"),
        (codecs.BOM_UTF8, "utf-8", "\n", "café\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n", "café 😀\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n", "café\n"),
        (b"", "cp1252", "\r\n", "Le café coûte 3 €, déjà payé.\n"),
        (b"", "gbk", "\r\n", CHINESE),
        (b"", "cp932", "\r\n", "これは日本語のテキストです。パスは C:\\temp\\~a にあります。\n"),
    ],
    ids=lambda value: ascii(value)[:14],
)
def test_rewriting_appending_and_editing_keep_the_encoding_and_line_ends(server, owner, bom, codec, end, text):
    def stored(text):
        return bom + text.replace("\n", end).encode(codec)

    file = write_tree(server.root, {"a.txt": stored(text)}) / "a.txt"
    owner.call("write_file", path="a.txt", content="first\n" + text, version=version_of(stored(text)))
    assert file.read_bytes() == stored("first\n" + text)
    appended = owner.call("write_file", path="a.txt", content=text, append=True)
    assert file.read_bytes() == stored("first\n" + text + text)
    assert appended.version == version_of(file.read_bytes())
    owner.call("edit_file", path="a.txt", edits=[{"old_text": "first\n", "new_text": "a\\b~\n" + text}])
    assert file.read_bytes() == stored("a\\b~\n" + text * 3)
    owner.call("replace_text", pattern=r"a\\(b)", replacement=r"\1\n", regex=True)
    assert file.read_bytes() == stored("b\n~\n" + text * 3)


def test_an_accent_far_into_a_log_decides_how_an_append_is_stored(server, owner):
    log = b"plain line\n" * 20_000 + "Le café coûte 3 €, déjà payé.\n".encode("cp1252")
    write_tree(server.root, {"a.log": log})
    owner.call("write_file", path="a.log", content="été\n", append=True)
    assert (server.root / "a.log").read_bytes() == log + "été\n".encode("cp1252")


def test_text_that_the_encoding_cannot_hold_is_refused(server, owner):
    data = CHINESE.encode("gbk")
    write_tree(server.root, {"a.txt": data})
    for tool, arguments in [
        ("write_file", {"content": "😀", "version": version_of(data)}),
        ("write_file", {"content": "😀", "append": True}),
        ("edit_file", {"edits": [{"old_text": "第三行", "new_text": "😀"}]}),
        ("replace_text", {"pattern": "第三行", "replacement": "😀"}),
    ]:
        assert "gbk, which cannot hold '😀'" in owner.refusal(tool, path="a.txt", **arguments)
    assert (server.root / "a.txt").read_bytes() == data


def test_a_picture_goes_in_and_comes_out_the_same(owner):
    owner.call("write_file", path="a.png", content=encoded(PNG[:100]) + "\n", base64=True)
    owner.call("write_file", path="a.png", content=encoded(PNG[100:]), base64=True, append=True)
    assert owner.file("GET", "a.png").content == PNG
    assert "not valid base64" in owner.refusal("write_file", path="b.png", content="not base64!", base64=True)


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.odt", b"PK\x03\x04 text"), ("a.pdf", b"%PDF-1.7 text"), ("a.png", PNG), ("a.bin", bytes(range(256)) * 4)],
    ids=lambda value: value[-4:] if isinstance(value, str) else "",
)
def test_text_is_never_written_over_a_document_or_binary_file(server, owner, name, data):
    write_tree(server.root, {name: data})
    for tool, arguments in [
        ("write_file", {"content": "# Title", "version": version_of(data)}),
        ("write_file", {"content": "# Title", "append": True}),
        ("edit_file", {"edits": [{"old_text": "text", "new_text": "x"}]}),
    ]:
        assert "would corrupt it" in owner.refusal(tool, path=name, **arguments)
    assert (server.root / name).read_bytes() == data


def test_text_is_not_saved_under_the_name_of_a_document(server, owner):
    assert "PowerPoint format" in owner.refusal("write_file", path="new.pptx", content="# Title")
    assert "JSON" in owner.refusal("write_file", path="new.ipynb", content="# Title")
    assert snapshot(server.root) == {}


def test_a_notebook_can_be_changed_while_it_stays_json(server, owner):
    version = owner.call("write_file", path="a.ipynb", content='{"cells": []}').version
    owner.call("write_file", path="a.ipynb", content='{"cells": [1]}', version=version)
    owner.call("edit_file", path="a.ipynb", edits=[{"old_text": "1", "new_text": "2"}])
    assert "JSON" in owner.refusal("edit_file", path="a.ipynb", edits=[{"old_text": "}", "new_text": ""}])
    assert (server.root / "a.ipynb").read_text() == '{"cells": [2]}'


def test_mode_and_owner_stay(server, owner):
    script = write_tree(server.root, {"run.sh": "echo one\n"}) / "run.sh"
    ids = (1234, 4321) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown(script, *ids)
    script.chmod(0o750)

    def check():
        assert (stat.S_IMODE(script.stat().st_mode), script.stat().st_uid, script.stat().st_gid) == (0o750, *ids)

    edited = owner.call("edit_file", path="run.sh", edits=[{"old_text": "one", "new_text": "two"}])
    check()
    written = owner.call("write_file", path="run.sh", content="echo three\n", version=edited.version)
    check()
    assert owner.file("PUT", "run.sh", content=b"echo four\n", headers={"If-Match": written.version}).status_code == 200
    check()
    owner.call("undo_change", change=owner.call("delete_file", path="run.sh").change)
    check()


def test_a_read_only_file_is_not_replaced(server, owner):
    (write_tree(server.root, {"a.txt": "x\n"}) / "a.txt").chmod(0o444)
    assert "read-only" in owner.refusal("write_file", path="a.txt", content="y", version=version_of(b"x\n"))
    assert "read-only" in owner.refusal("edit_file", path="a.txt", edits=[{"old_text": "x", "new_text": "y"}])
    assert (server.root / "a.txt").read_text() == "x\n"


def test_a_write_through_a_link_changes_the_file_and_keeps_the_link(server, owner):
    write_tree(server.root, {"real.txt": "old"})
    (server.root / "link.txt").symlink_to("real.txt")
    owner.call("write_file", path="link.txt", content="new", version=version_of(b"old"))
    assert (server.root / "link.txt").is_symlink()
    assert (server.root / "real.txt").read_text() == "new"


def test_another_hard_link_to_the_file_is_left_alone(server, owner, tmp_path):
    (tmp_path / "store.txt").write_text("shared\n")
    os.link(tmp_path / "store.txt", server.root / "a.txt")
    change = owner.call("write_file", path="a.txt", content="mine\n", append=True).change
    assert (server.root / "a.txt").read_text() == "shared\nmine\n"
    assert (tmp_path / "store.txt").read_text() == "shared\n"
    owner.call("undo_change", change=change)
    assert (server.root / "a.txt").read_text() == "shared\n"


def test_an_append_can_hold_a_version_and_can_create(server, owner):
    first = owner.call("write_file", path="a.log", content="1\n", append=True)
    owner.call("write_file", path="a.log", content="2\n", append=True, version=first.version)
    assert "not at version" in owner.refusal(
        "write_file", path="a.log", content="3\n", append=True, version=first.version
    )
    assert (server.root / "a.log").read_text() == "1\n2\n"


@pytest.mark.parametrize(
    ("path", "words"),
    [
        (".", "top of the workspace"),
        ("folder", "is a folder"),
        ("file.txt/below.txt", "is a file"),
        ("a\nb.txt", "control characters"),
        ("n" * 300, "too long"),
        ("new/" + "n" * 300, "255 bytes"),
        (".env", "denied"),
        ("new/.git/config", "denied"),
        ("../outside.txt", "outside"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_target_is_refused_and_leaves_nothing(server, owner, path, words):
    before = snapshot(write_tree(server.root, {"folder/a.txt": "", "file.txt": ""}))
    assert words in owner.refusal("write_file", path=path, content="x")
    assert snapshot(server.root) == before


def test_the_size_limit_holds_for_what_is_written(serve, root):
    owner = serve("--writable", "--max-file-size", "10B").owner
    write_tree(root, {"a.txt": "12345678", "big/b.txt": "x" * 11})
    before = snapshot(root)
    for tool, arguments in [
        ("write_file", {"path": "b.txt", "content": "x" * 11}),
        ("write_file", {"path": "a.txt", "content": "abc", "append": True}),
        ("edit_file", {"path": "a.txt", "edits": [{"old_text": "1", "new_text": "1abc"}]}),
        ("copy_file", {"source": "big", "destination": "copy"}),
        ("delete_file", {"path": "big", "recursive": True}),
    ]:
        assert "too large" in owner.refusal(tool, **arguments)
    assert owner.file("PUT", "b.txt", content=iter([b"x" * 11])).status_code == 413
    assert snapshot(root) == before


def test_a_path_that_ends_in_a_slash_is_not_made_a_file(server, owner):
    assert "names a folder" in owner.refusal("write_file", path="new/", content="x")
    assert not (server.root / "new").exists()


def test_an_append_follows_the_line_end_of_a_very_long_first_line(server, owner):
    write_tree(server.root, {"a.txt": "x" * 100_000 + "\r\n"})
    owner.call("write_file", path="a.txt", content="second\n", append=True)
    assert (server.root / "a.txt").read_bytes().endswith(b"x\r\nsecond\r\n")


def test_a_late_line_break_inside_a_cell_survives_a_rewrite(server, owner):
    text = "a,b\r\n" * 20_000 + '"x\ny",z\r\n'
    write_tree(server.root, {"a.csv": text})
    owner.call(
        "write_file", path="a.csv", content=text + "c,d\r\n", version=owner.call("read_file", path="a.csv").version
    )
    assert (server.root / "a.csv").read_bytes() == (text + "c,d\r\n").encode()


def test_a_write_to_a_link_that_dangles_says_which_file_it_made(server, owner):
    (server.root / "dang").symlink_to("target.txt")
    assert (
        owner.call("write_file", path="dang", content="x").text
        == "Created target.txt (1 B), which is where dang leads."
    )
    assert (server.root / "dang").is_symlink() and (server.root / "target.txt").read_text() == "x"
