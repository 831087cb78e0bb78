"""Following a log gives each line once, whole, and in order."""

import gzip
import random
import shutil

import pytest

from tests.support.documents import pdf
from tests.support.server import write_tree


class Follower:
    def __init__(self, client, path="app.log", **arguments):
        self._read = lambda **more: client.pages("read_file", path=path, tail=1, **arguments | more)
        self.mark = self._read()[-1].follow

    def poll(self):
        pages = self._read(**self.mark)
        self.mark, self.note = pages[-1].follow, " ".join(page.note for page in pages)
        return "".join(page.text for page in pages)


def append(path, text, codec="utf-8"):
    with path.open("ab") as file:
        file.write(text.encode(codec))


def rotate(log, *, by_copying=False, compress_from=2):
    """As logrotate does."""
    for number in range(20, 0, -1):
        for ending in ("", ".gz"):
            if (old := log.with_name(f"{log.name}.{number}{ending}")).exists():
                old.rename(log.with_name(f"{log.name}.{number + 1}{ending}"))
    (shutil.copy if by_copying else shutil.move)(log, log.with_name(f"{log.name}.1"))
    log.write_bytes(b"")
    for number in range(compress_from, 22):
        if (old := log.with_name(f"{log.name}.{number}")).exists():
            old.with_name(old.name + ".gz").write_bytes(gzip.compress(old.read_bytes()))
            old.unlink()


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_whole_new_lines_come(server, owner, codec, end):
    log = write_tree(server.root, {"app.log": f"\ufeffone{end}two{end}thr".encode(codec)}) / "app.log"
    follower = Follower(owner)
    assert (follower.poll(), "nothing new" in follower.note) == ("", True)
    append(log, f"ee ੁĀ{end}four", codec)
    assert follower.poll() == f"three ੁĀ{end}"
    append(log, end, codec)
    assert (follower.poll(), follower.poll()) == (f"four{end}", "")


@pytest.mark.parametrize("by_copying", [False, True])
@pytest.mark.parametrize("compress_from", [1, 2])
def test_rotations_lose_no_line(server, owner, by_copying, compress_from):
    log = write_tree(server.root, {"app.log": "start\n"}) / "app.log"
    follower = Follower(owner)
    for text in ("a\n", "b\nunfinished", "c\n"):
        append(log, text)
        rotate(log, by_copying=by_copying, compress_from=compress_from)
    append(log, "d\n")
    assert follower.poll() == "a\nb\nunfinished\nc\nd\n"
    assert "the log was rotated: this goes on from app.log.3.gz, app.log.2.gz, app.log.1" in follower.note
    assert (follower.poll(), "rotated" in follower.note) == ("", False)


@pytest.mark.parametrize("older", ["app.log-2027010{}", "app.2027-01-0{}.log"])
def test_copies_named_by_date(server, owner, older):
    log = write_tree(server.root, {"app.log": "start\n", older.format(1): "old\n", "app-7.log": "other\n"}) / "app.log"
    follower = Follower(owner)
    for day in (2, 3):
        append(log, f"day {day}\n")
        log.rename(server.root / older.format(day))
    append(log, "now\n")
    assert follower.poll() == "day 2\nday 3\nnow\n"


def test_a_log_that_was_emptied_starts_again_and_says_so(server, owner):
    log = write_tree(server.root, {"app.log": "one\ntwo\n"}) / "app.log"
    follower = Follower(owner)
    log.write_text("a new and longer first line\n")
    assert follower.poll() == "a new and longer first line\n"
    assert "no older copy is here" in follower.note


def test_random_writes_and_rotations_in_small_pages(server, owner):
    log, chance = write_tree(server.root, {"app.log": "start\n"}) / "app.log", random.Random(7)
    follower, written, seen = Follower(owner, max_bytes=200), "", ""
    for step in range(150):
        line = f"{step} {'é' * chance.choice([1, 30, 400])}\n"
        append(log, line)
        written += line
        if chance.random() < 0.1:
            rotate(log, compress_from=5)
        if chance.random() < 0.2:
            seen += follower.poll()
    assert seen + follower.poll() == written


@pytest.mark.parametrize(
    ("path", "after", "words"), [("app.log", "1:2", "does not belong"), ("a.pdf", "1:2:3:", "is for text files")]
)
def test_a_bad_mark_or_file(server, owner, path, after, words):
    write_tree(server.root, {"app.log": "a\n", "a.pdf": pdf([["a"]])})
    assert words in owner.refusal("read_file", path=path, after=after)
