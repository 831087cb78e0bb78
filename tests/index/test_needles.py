"""A text that matches a pattern has the trigrams that the pattern is said to need."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readroom.errors import Refusal
from readroom.formats.text.patterns import Pattern, Reach
from readroom.index.mounts import Trust, trust_in
from readroom.index.needles import needs_of, words_of

PIECES = [
    "ab",
    "abc",
    "b",
    "c",
    "-",
    " ",
    "K",
    "ß",
    "σ",
    "\\.",
    ".",
    "+",
    "*",
    "?",
    "{2}",
    "{0}",
    "|",
    "(",
    ")",
    "[ab]",
]


def holds(needs, words):
    return all(
        any(need in word for word in words) if isinstance(need, str) else any(holds(one, words) for one in need)
        for need in needs
    )


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join),
    st.lists(st.sampled_from([*PIECES[:9], "\u212a", "ẞ", "ς", "ABC", ".", "bb"]), min_size=40, max_size=80).map(
        "".join
    ),
)
def test_no_match_is_ruled_out(source, text):
    try:
        pattern = Pattern(source, True, True)
    except Refusal:
        return
    for (start, end), *_ in pattern.matches(text.encode()):
        assert holds(needs_of(source, regex=True), words_of(text.encode()[start:end], is_printed=False))


@pytest.mark.parametrize("text", [b"the wal-\nrus", b"the\nwalrus", "the wal\xad\nrus".encode()])
def test_a_phrase_may_be_broken_by_a_printed_line(text):
    assert list(Pattern("the walrus", False, False, Reach.PRINTED_LINES).lines(text))
    assert holds(needs_of("the walrus", regex=False), words_of(text, is_printed=True))


def test_what_a_regex_needs():
    assert needs_of(r"\bAbcd\w+(efg|hij)x?", regex=True) == ["abc", "bcd", [["efg"], ["hij"]]]
    assert needs_of("abc|d", regex=True) == []


def test_a_file_system_is_trusted_by_its_innermost_mount():
    table = b"1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:2 / /a\\040b rw - nfs4 h:/ rw\n3 2 0:3 / /a\\040b/c rw - vfat d rw"
    found = [trust_in(table, path) for path in ("/a", "/a b/cd", "/a b/c")]
    assert found == [Trust.LOCAL, Trust.REMOTE, Trust.NONE]
