import random
import subprocess

import pytest

from readroom.formats.text.merging import merge, without_append
from tests.support.programs import program


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        (b"a\nb\n", b"A\nb\n", b"a\nB\n", b"A\nB\n"),
        (b"a\nb\n", b"A\nb\n", b"A\nb\n", b"A\nb\n"),
        (b"a\nb\n", b"A\nb\n", b"x\nb\n", None),
        (b"a\nb\n", b"a\n1\nb\n", b"a\n2\nb\n", None),
        (b"a\nb\nc\n", b"a\nb\nnew\nc\n", b"a\n", None),
        (b"a\nb", b"a\nb\nc\n", b"a\nB", b"a\nB\nc\n"),
        (b"a\nb\n", b"a\r\nb\r\n", b"a\nB\n", b"a\r\nB\r\n"),
        (b"a\r\nb\nc", b"A\r\nb\nc", b"a\r\nb\nC", b"A\r\nb\nC"),
        (b"a\nb\n", "é\nb\n".encode("utf-16"), b"a\nB\n", "é\nB\n".encode("utf-16")),
        (b"a\nb\n", b"\xef\xbb\xbfa\nb\n", "a\né\n".encode(), "\ufeffa\né\n".encode()),
        (b"a\n\xff b\nc\n", b"A\n\xff b\nc\n", b"a\n\xff b\nC\n", b"A\n\xff b\nC\n"),
        (b"\0\1\2\n\0", b"\0\1\2\n\1", b"\3\0\0\n\0", None),
    ],
)
def test_merge(base, ours, theirs, expected):
    assert merge(base, ours, theirs, True) == expected


def test_a_merge_that_would_unmask_a_value_is_a_conflict():
    elements = [("password", ""), ("password", "q7Lw2Zr9Vx4Kb1Nd"), ("note", "")]
    base, ours, theirs = (f"<{tag}>\n{text}\n</{tag}>\n".encode() for tag, text in elements)
    assert merge(base, ours, theirs, False) and merge(base, ours, theirs, True) is None


def test_a_merge_that_git_can_make_comes_out_the_same(tmp_path):
    def edited(lines, generator, mark):
        lines = lines.copy()
        for turn in range(2):
            at = generator.randrange(len(lines))
            lines[at : at + generator.randrange(3)] = [f"{mark}{turn}.{n}\n" for n in range(generator.randrange(3))]
        return lines

    generator, merged = random.Random(1), 0
    for _ in range(100):
        base = [f"{number}\n" for number in range(30)]
        versions = ["".join(lines).encode() for lines in (base, *(edited(base, generator, mark) for mark in "ot"))]
        for name, data in zip("bot", versions, strict=True):
            (tmp_path / name).write_bytes(data)
        done = subprocess.run([program("git"), "merge-file", "-p", "o", "b", "t"], cwd=tmp_path, capture_output=True)
        if done.returncode == 0:
            merged += 1
            assert merge(*versions, True) == done.stdout
    assert merged > 50


@pytest.mark.parametrize(
    ("data", "added", "offset", "copies", "expected"),
    [
        (b"a\nmine\ntheirs\n", b"mine\n", 2, None, b"a\ntheirs\n"),
        (b"longer\nmine\n", b"mine\n", 2, 0, b"longer\n"),
        (b"longer\nmine\n", b"mine\n", 2, None, None),
        (b"a\nmine\ntheirs\n", b"\nmine\n", 1, 0, b"a\ntheirs\n"),
        (b"a\nmine\ntheirs", b"\nmine", 1, 0, b"a\ntheirs"),
        (b"a\nmine and theirs\n", b"mine", 2, 0, None),
        (b"longer\nnot mine\n", b"mine\n", 2, 0, None),
    ],
)
def test_without_append(data, added, offset, copies, expected):
    assert without_append(data, added, offset, copies, "utf-8") == expected
