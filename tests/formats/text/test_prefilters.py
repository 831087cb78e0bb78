"""The quick ways to rule a file out never rule out one that matches."""

import itertools
import random

import pytest

from readroom.errors import Refusal
from readroom.formats.text.patterns import Pattern

PIECES = [
    *["abc", "abc", "ask", "a", "b", "c", "é", "1", ",", " ", r"\.", r"\|", r"\x61", r"\141", r"\Qa|\E", r"\pL"],
    *["*", "+", "?", "{0}", "{0,2}", "{2}", "{", "|", "|", "^", "$", ".", r"\w", r"\b", "(?i)"],
    *[
        "(abc)",
        "(abc|1)",
        "(abc|(ask)+c)",
        "(?i:abc)",
        "(?:ask)",
        "(?P<name>abc)",
        "[abc]",
        "[]|a]",
        "[^(]",
        "[[:alpha:]]",
    ],
]
PARTS = ["abc", "ab", "ABC", "ask", "aſ\u212a", *"acé1, .|{"]
LINES = ["".join(parts) for count in range(4) for parts in itertools.product(PARTS, repeat=count)]
TEXT = "\n".join(LINES).encode()


def test_a_prefilter_passes_every_line_that_matches():
    choose, checked = random.Random(1), 0
    for _ in range(800):
        source, ignore_case = "".join(choose.choices(PIECES, k=choose.randint(1, 4))), choose.random() < 0.3
        try:
            unfiltered, filtered = Pattern(source, True, ignore_case), Pattern(source, True, ignore_case)
        except Refusal:
            continue
        matching = [LINES[index] for index, _, _ in itertools.islice(unfiltered.lines(TEXT), 20)]
        if matching:
            filtered.may_match((matching[0] + "\n" * 2**20).encode())  # Enough to compile for Hyperscan.
        for line in matching:
            checked += 1
            assert filtered.may_match(line.encode()) and unfiltered.may_match(line.encode()), (source, line)
            for codec in ("utf-8", "utf-8-sig", "gb18030", "utf-16"):
                stored = (line + choose.choice(["\n", "\r\n"])).encode(codec)
                assert filtered.may_be_in(stored), (source, line, codec)
    assert checked > 3000


MASK_PIECES = [
    *["KEY=", "EY=", "end", "secret", "sec", "ret", "s", "t", r"\[", r"\]", "=", " ", "SECRET"],
    *[
        ".",
        ".*",
        r"\w+",
        r"\W",
        r"\S",
        "[^a]",
        "[a-z]{6}",
        "[A-z]",
        "{2}",
        "ſ",
        r"\b",
        "^",
        "$",
        "|",
        "?",
        "(sec|end)",
        "(?i)",
    ],
]


def test_whatever_matches_masked_text_is_not_ruled_out_by_the_stored_text():
    choose, checked = random.Random(1), 0
    for _ in range(3000):
        source = "".join(choose.choices(MASK_PIECES, k=choose.randint(1, 4)))
        try:
            pattern = Pattern(source, True, choose.random() < 0.3)
        except Refusal:
            continue
        if checked % 20 == 0:
            pattern.may_match(b"KEY=end\n" * 2**17)  # Enough to compile for Hyperscan.
        for line in (b"KEY=%s end", b"%s", b"KEY=%send"):
            if any(pattern.lines(line % b"[secret]")):
                checked += 1
                assert pattern.may_be_in(line % b"7") and pattern.may_match(line % b"7"), (source, line)
    assert checked > 1000


@pytest.mark.parametrize(
    "source", ["timeout", "(?i)timeout", "(ERROR|WARN).*", r"\b[A-Z]{3}\d{4}\b", "错误", r"\d{3}.\d"]
)
def test_usual_patterns_rule_text_out_before_it_is_masked(source):
    assert not Pattern(source, True, False).may_match(b"password=hunter2\n")
