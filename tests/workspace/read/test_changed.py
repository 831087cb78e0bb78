"""A later page says so if the file is no longer the one that the page before came from."""

import os

import pytest

from tests.support.documents import pdf
from tests.support.server import write_tree

LINES = [f"line {number}\n" for number in range(1, 101)]
CHANGED = "the file changed since the page before"


def rewritten_with_its_old_time(path):
    before = path.stat()
    path.write_text("".join(LINES).replace("line 5\n", "LINE 5\n"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_text("".join(LINES[10:])),
        lambda path: path.write_text("".join(["new\n", *LINES])),
        lambda path: path.write_text("".join([*LINES[:30], "new\n", *LINES[30:], "more\n"])),
        rewritten_with_its_old_time,
    ],
)
def test_a_change_between_two_pages_is_told(server, owner, change):
    write_tree(server.root, {"a.txt": "".join(LINES)})
    first = owner.call("read_file", path="a.txt", limit=50)
    batch = owner.call("read_multiple_files", paths=["a.txt"], max_bytes=500)
    assert CHANGED not in owner.call("read_file", path="a.txt", **first.next).note
    assert CHANGED not in owner.call("read_multiple_files", paths=["a.txt"], **batch.next).everything
    change(server.root / "a.txt")
    assert CHANGED in owner.call("read_file", path="a.txt", **first.next).note
    assert CHANGED in owner.call("read_multiple_files", paths=["a.txt"], **batch.next).everything


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le"])
def test_a_log_that_has_only_grown_goes_on_without_a_warning(server, owner, codec):
    write_tree(server.root, {"a.log": ("\ufeff" + "".join(LINES) + "café\n").encode(codec)})
    first = owner.call("read_file", path="a.log", limit=99)
    with (server.root / "a.log").open("ab") as log:
        log.write("more\n".encode(codec))
    second = owner.call("read_file", path="a.log", **first.next)
    assert (second.text, CHANGED in second.note) == ("line 100\ncafé\nmore\n", False)


def test_a_document_that_was_replaced(server, owner):
    write_tree(server.root, {"a.pdf": pdf([["one"], ["two"]])})
    first = owner.call("read_file", path="a.pdf", limit=1)
    write_tree(server.root, {"a.pdf": pdf([["one"], ["two"], ["three"]])})
    assert CHANGED in owner.call("read_file", path="a.pdf", **first.next).note


def test_a_made_up_fingerprint_is_refused(server, owner):
    write_tree(server.root, {"a.txt": "a\n"})
    assert "does not belong" in owner.refusal("read_file", path="a.txt", seen="yesterday")
