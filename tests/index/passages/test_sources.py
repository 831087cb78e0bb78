import gzip
import os

from readroom import limits
from tests.support.containers import mail_of, zip_of
from tests.support.documents import pdf
from tests.support.secrets import PASSWORD, SETTINGS, leaked
from tests.support.server import write_tree
from tests.support.workbooks import written


def test_a_document_gives_its_place(server, owner):
    book = written(lambda book: book.add_worksheet("Budget").write_row(0, 0, ["Lighthouse paint", 40]))
    write_tree(server.root, {"a.pdf": pdf([["Nothing here."], ["The lighthouse is red."]]), "b.xlsx": book})
    text = owner.call("find_passages", query="lighthouses").text
    assert "\n  [page 2] The lighthouse is red." in text
    assert "\n  [Budget] " in text
    assert not owner.call("find_passages", query="page").text


def test_members_of_containers(server, owner, paths):
    inner = zip_of({"deep.md": "otter"})
    archive = zip_of({"docs/a.md": "otter", "b.txt": "otter", "in.zip": inner, ".env": "otter", "c.so": "otter"})
    files = {"old.zip": archive, "m.eml": mail_of("An otter.", {"n.txt": b"otter"}), "l.gz": gzip.compress(b"otter")}
    write_tree(server.root, files)

    def found(**arguments):
        return set(paths(owner.call("find_passages", query="otter", **arguments)))

    members = {"old.zip/docs/a.md", "old.zip/b.txt", "old.zip/in.zip/deep.md"}
    assert found() == {*members, "m.eml", "m.eml/n.txt", "l.gz"}
    assert found(path="old.zip") == found(glob="*.zip") == members
    assert found(path="old.zip/docs") == found(path="old.zip/docs/a.md") == {"old.zip/docs/a.md"}
    assert found(glob="*.md") == {"old.zip/docs/a.md", "old.zip/in.zip/deep.md"}
    assert found(glob="!*.{zip,txt}") == {"m.eml", "l.gz"}


def test_secrets_are_neither_shown_nor_found(server, owner, paths):
    write_tree(server.root, {"app.conf": SETTINGS, ".env": "password"})
    result = owner.call("find_passages", query="password")
    assert paths(result) == ["app.conf"]
    assert "[secret]" in result.text
    assert "2 secret" in result.note
    assert not leaked(result.everything)
    assert not owner.call("find_passages", query=PASSWORD).text


def test_ignored_files_are_searched_when_asked_for(server, owner, paths):
    files = dict.fromkeys(["a.md", "out/b.md", "node_modules/c.md", "d.log"], "walrus")
    write_tree(server.root, files | {".gitignore": "out/\n*.log\n"})
    assert paths(owner.call("find_passages", query="walrus")) == ["a.md"]
    assert set(paths(owner.call("find_passages", query="walrus", include_ignored=True))) == set(files)
    assert paths(owner.call("find_passages", query="walrus", path="out")) == ["out/b.md"]
    assert paths(owner.call("find_passages", query="walrus", path="d.log")) == ["d.log"]


def test_a_change_is_seen_by_the_next_call(server, owner):
    write_tree(server.root, {"a.md": "heron\n"})
    assert owner.call("find_passages", query="heron").text == "a.md:1-1\n  heron"
    write_tree(server.root, {"a.md": "\n\negret\n"})
    assert owner.call("find_passages", query="heron egret").text == "a.md:3-3\n  egret"
    (server.root / "a.md").unlink()
    assert owner.call("find_passages", query="egret").note.startswith("[no matches")


def test_odd_names_and_links(server, owner, paths):
    write_tree(server.root, {os.fsdecode(b"real/caf\xe9\n.txt"): "badger"})
    (server.root / "link").symlink_to("real")
    for path in (".", "link"):
        assert paths(owner.call("find_passages", query="badger", path=path)) == ["real/caf\\udce9\\n.txt"]


def test_what_was_not_found_or_not_searched_is_said(server, owner):
    write_tree(server.root, {"a.md": "marten", "b.bin": bytes(100)})
    assert "not found anywhere in what was searched: stoat" in owner.call("find_passages", query="marten stoat").note
    assert "glob selects no files" in owner.call("find_passages", query="marten", glob="*.rs").note
    assert owner.call("find_passages", query="stoat", include_ignored=True).note.startswith("[no matches")
    write_tree(server.root, {"bad.docx": b"PK\x03\x04 not really"})
    note = owner.call("find_passages", query="stoat").note
    assert note == "[nothing found in what was searched; skipped 1 damaged file (bad.docx)]"


def test_bad_arguments(owner):
    assert "search_text" in owner.refusal("find_passages", query="?! --")
    assert "not found" in owner.refusal("find_passages", query="a", path="missing")
    assert "1000" in owner.refusal("find_passages", query="a" * 1001)


def test_a_very_long_text_and_an_unread_scan_are_named(server, owner):
    write_tree(server.root, {"long.log": b"marten\n" + b"." * limits.RANKED_BYTES + b"\nstoat"})
    note = owner.call("find_passages", query="stoat", glob="*.log").note
    assert note.startswith("[nothing found in what was searched; only the first 16 MB of long.log was searched")
    write_tree(server.root, {"scan.pdf": pdf([["A page that no other scan has."], []])})
    assert "scanned pages of scan.pdf" in owner.call("find_passages", query="stoat", glob="*.pdf").note
