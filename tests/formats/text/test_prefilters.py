"""The quick ways to rule a file out never rule out one that matches."""

import itertools
import random

from readroom.errors import Refusal
from readroom.formats.text.patterns import Pattern

PIECES = [
    *["abc", "abc", "ask", "a", "b", "c", "é", "1", ",", " ", r"\.", r"\|", r"\x61", r"\141", r"\Qa|\E", r"\pL"],
    *["*", "+", "?", "{0}", "{0,2}", "{2}", "{", "|", "|", "^", "$", ".", r"\w", r"\b", "(?i)"],
    *["(abc)", "(abc|1)", "(?:ask)", "(?P<name>abc)", "[abc]", "[]|a]", "[^(]", "[[:alpha:]]"],
]
PARTS = ["abc", "ab", "ABC", "ask", "aſ\u212a", *"acé1, .|{"]
LINES = ["".join(parts) for count in range(4) for parts in itertools.product(PARTS, repeat=count)]
TEXT = "\n".join(LINES).encode()


def test_a_prefilter_passes_every_line_that_matches():
    choose, checked = random.Random(1), 0
    for _ in range(2500):
        source, ignore_case = "".join(choose.choices(PIECES, k=choose.randint(1, 4))), choose.random() < 0.3
        try:
            unfiltered, filtered = Pattern(source, True, ignore_case), Pattern(source, True, ignore_case)
        except Refusal:
            continue
        matching = [LINES[index] for index, _, _ in itertools.islice(unfiltered.lines(TEXT), 20)]
        if matching:
            any(filtered.lines((matching[0] + "\n" * 2**20).encode()))  # Enough to compile the prefilters.
        for line in matching:
            checked += 1
            assert any(filtered.lines(line.encode())), (source, line)
            for codec in ("utf-8", "gb18030", "utf-16"):
                assert filtered.may_be_in((line + "\r\n").encode(codec)), (source, line, codec)
    assert checked > 10_000
