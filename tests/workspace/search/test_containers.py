"""Searching inside archives, mail and compressed files."""

import gzip
import random
import subprocess

import pytest

from tests.support.containers import COMPRESSORS, mail_of, mbox_of, tar_of, zip_of
from tests.support.documents import pdf
from tests.support.programs import program
from tests.support.server import write_tree

FILES = {
    "a.zip": zip_of(
        {
            "z/b.txt": "needle b",
            "a.log.gz": gzip.compress(b"needle a"),
            "inner.tar.gz": tar_of({"c.txt": "needle c"}, "gz"),
            "zz.txt": "needle z",
        }
    ),
    "box.mbox": mbox_of(mail_of("hay"), mail_of("hay", {"e.log": "needle e"})),
    "d.log": "needle d",
}
B, A, C, Z = "a.zip/z/b.txt", "a.zip/a.log.gz", "a.zip/inner.tar.gz/c.txt", "a.zip/zz.txt"
E, D = "box.mbox/2.eml/e.log", "d.log"


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [
        ({}, [B, A, C, Z, E, D]),
        ({"path": "a.zip"}, [B, A, C, Z]),
        ({"path": "a.zip/z"}, [B]),
        ({"path": "a.zip/inner.tar.gz"}, [C]),
        ({"path": C}, [C]),
        ({"path": "a.zip", "glob": "z/*"}, [B]),
        ({"glob": "*.log"}, [A, E, D]),
        ({"glob": "!*.log"}, [B, C, Z]),
        ({"glob": "*.zip"}, [B, A, C, Z]),
        ({"glob": "!*.zip"}, [E, D]),
        ({"glob": "*.eml"}, [E]),
    ],
)
def test_path_and_glob_select_members(server, owner, arguments, paths):
    write_tree(server.root, FILES)
    result = owner.call("search_text", pattern="needle", **arguments)
    assert [line.split(":1:")[0] for line in result.text.splitlines()] == paths
    assert result.note == ""
    assert "needle" in owner.call("read_file", path=paths[0]).text
    pages = owner.pages("search_text", pattern="needle", limit=1, files_only=True, **arguments)
    assert [page.text for page in pages] == paths
    assert not any("changed" in page.note for page in pages)


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_a_compressed_file_is_its_text(server, owner, ending):
    write_tree(server.root, {f"app.log.{ending}": COMPRESSORS[ending](b"hay\nneedle\n")})
    assert owner.call("search_text", pattern="needle").everything == f"app.log.{ending}:2:needle"


def test_a_sentence_in_an_attachment_inside_a_zip(server, owner):
    mail = mail_of("We chose Lyon.", {"minutes.pdf": pdf([["Agenda"], ["We chose Lyon for the depot."]])})
    write_tree(server.root, {"old.zip": zip_of({"mail/a.eml": mail}), "box.mbox": mbox_of(mail)})
    lines = owner.call("search_text", pattern="We chose Lyon").everything.splitlines()
    assert [(line.split(":")[0], line.split(":")[2]) for line in lines] == [
        (mail + attachment, text)
        for mail in ("box.mbox/1.eml", "old.zip/mail/a.eml")
        for attachment, text in (("", "We chose Lyon."), ("/minutes.pdf", "[page 2] We chose Lyon for the depot."))
    ]


def test_hidden_members_leave_no_trace(server, owner):
    shown = {"a.txt": "needle", "b.txt": "needle\nneedle"}
    answers = []
    for hidden in ({}, {".env": "needle", ".ssh/id_rsa": b"\0needle"}):
        write_tree(server.root, {"a.zip": zip_of(hidden | shown)})
        pages = owner.pages("search_text", pattern="needle", limit=1)
        members = [page.next["cursor"].split(":")[8:] for page in pages[:-1]]
        answers.append((members, [(page.text, page.note.partition("next")[0]) for page in pages]))
    assert answers[0] == answers[1]


def test_pages_go_on_inside_containers(root, serve):
    logs = {f"{number}.log": f"needle {'x' * 200}\n" * 60 for number in range(6)}
    write_tree(root, {"a.zip": zip_of({"b.tar": tar_of(logs), "c.so": b"\0", **logs})})
    expected = [f"a.zip/{folder}{name}:{line}" for folder in ("b.tar/", "") for name in logs for line in range(1, 61)]
    for seconds in ("10s", "0.001s"):
        pages = serve("--search-time", seconds).owner.pages("search_text", pattern="needle")
        assert [line.partition(":needle")[0] for page in pages for line in page.text.splitlines()] == expected
        assert len(pages) > 4
        assert sum("skipped 1 binary file (a.zip/c.so)" in page.note for page in pages) == 1
        assert not any("changed" in page.note for page in pages)


def test_a_container_that_changed_between_pages_is_named(server, owner):
    write_tree(server.root, {"a.zip": zip_of({"a.txt": "needle", "b.txt": "needle"})})
    following = owner.call("search_text", pattern="needle", limit=1).next
    write_tree(server.root, {"a.zip": zip_of({"c.txt": "needle"})})
    result = owner.call("search_text", pattern="needle", **following)
    assert result.text == "a.zip/c.txt:1:needle"
    assert "a.zip changed since the page before" in result.note


def test_what_was_not_searched_is_counted_with_its_cause(server, owner, tmp_path):
    noise = random.Random(1).randbytes(200_000).hex("\n", 40)
    deep = b"needle"
    for level in range(6):
        deep = zip_of({"n.zip" if level else "n.txt": deep})
    write_tree(
        server.root,
        {
            "cut.log.gz": gzip.compress(f"needle\n{noise}".encode())[:100_000],
            "cut.tar": tar_of({"a.txt": "needle", "b.txt": noise})[:50_000],
            "deep.zip": deep,
            "mixed.zip": zip_of({"encrypted.docx": b"PK\3\4 and no more", "good.txt": "needle"}),
        },
    )
    write_tree(tmp_path, {"a.txt": "needle"})
    subprocess.run([program("zip"), "-q", "-P", "x", server.root / "locked.zip", "a.txt"], cwd=tmp_path, check=True)
    result = owner.call("search_text", pattern="needle", files_only=True)
    assert result.text.splitlines() == ["cut.log.gz", "cut.tar/a.txt", "mixed.zip/good.txt"]
    for words in (
        "1 damaged file (mixed.zip/encrypted.docx)",
        "1 encrypted file (locked.zip/a.txt)",
        "1 too deeply nested file (deep.zip/n.zip",
        "truncated files (cut.log.gz, cut.tar",
    ):
        assert words in result.note


def test_replace_text_is_handed_plain_files_only(server, owner):
    write_tree(server.root, FILES | {"e.log.gz": gzip.compress(b"needle")})
    result = owner.call("replace_text", pattern="needle", replacement="pin")
    assert "1 replacement in 1 file" in result.everything
    assert "skipped 3 documents" in result.everything
    for path in (B, "a.zip", "e.log.gz"):
        owner.refusal("replace_text", pattern="needle", replacement="pin", path=path)
    assert (server.root / "a.zip").read_bytes() == FILES["a.zip"]
