"""The quick ways to rule a file out never rule out one that matches."""

import contextlib

from hypothesis import example, given, settings
from hypothesis import strategies as st

from readroom.errors import Refusal
from readroom.formats.patterns import Pattern

PIECES = [
    *["abc", "abc", "ask", "a", "b", "c", "é", "1", ",", " ", r"\.", r"\|", r"\x61", r"\141", r"\Qa|\E", r"\pL"],
    *["*", "+", "?", "{0}", "{0,2}", "{2}", "{", "|", "|", "^", "$", ".", r"\w", r"\b", "(?i)"],
    *["(abc)", "(abc|1)", "(?:ask)", "(?P<name>abc)", "[abc]", "[]|a]", "[^(]", "[[:alpha:]]"],
]
LINES = st.lists(st.sampled_from(["abc", "ABC", "ask", "aſ\u212a", *"abcé1, .|{"]), max_size=5).map("".join)


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join), st.booleans(), st.lists(LINES))
@example("ask", True, ["aſ\u212a"])
@example("abc{0}", False, ["ab"])
@example("abc?abc|(abc|1)", False, ["1", "ababc"])
def test_a_sieve_changes_no_result(source, ignore_case, lines):
    with contextlib.suppress(Refusal):
        unsieved, sieved = Pattern(source, True, ignore_case), Pattern(source, True, ignore_case)
        list(sieved.lines((b"abc ask 1,.| " * 80 + b"\n") * 600, position=10**6))  # Enough to compile the sieves.
        for line in lines:
            matches = list(unsieved.lines(line.encode()))
            assert list(sieved.lines(line.encode())) == matches
            for codec in ("utf-8", "gb18030", "utf-16") if matches else ():
                assert sieved.may_be_in((line + "\r\n").encode(codec))
