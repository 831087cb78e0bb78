import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readroom import limits
from readroom.formats.text import diffs
from tests.support.server import write_tree


def side(rows, sign):
    """One side's changed lines, with the rows that continue them joined on."""
    return [row[1:] for row in "\n".join(rows).replace(f"\n\\{sign}", "").split("\n") if row.startswith(sign)]


@pytest.mark.parametrize("words", [50, 50_000])
def test_a_change_at_each_end_of_a_long_line_shows(server, owner, words):
    write_tree(server.root, {"a.md": f"Pay 100 {'filler ' * words}in 30 days\n"})
    edits = [{"old_text": "100", "new_text": "900"}, {"old_text": "30", "new_text": "90"}]
    edited = owner.call("edit_file", path="a.md", edits=edits)
    for diff in (edited.text, owner.call("get_history", change=edited.change).text):
        assert re.search(r"\n-Pay 100 .*….* in 30 days\n\+Pay 900 .*….* in 90 days$", diff)
        assert len(diff) < 600


def test_a_new_line_longer_than_a_result_shows_whole_over_several(server, owner):
    line = " ".join(f"é{number}" for number in range(20_000))
    pages = owner.pages("get_history", change=owner.call("write_file", path="a.txt", content=line).change)
    assert all(len(page.text.encode()) <= limits.RESULT_BYTES for page in pages)
    assert side([page.text.partition("\n")[2] for page in pages], "+") == [line]


@given(st.dictionaries(st.integers(0, 999), st.sampled_from(["", "new", "长" * 900, "a b"]), min_size=1, max_size=30))
def test_only_text_that_stayed_is_left_out(replaced):
    old = " ".join(f"w{number}" for number in range(1000))
    new = " ".join(replaced.get(number, f"w{number}") for number in range(1000))
    rows = list(diffs.unified(old, new))
    assert max(map(len, rows)) <= diffs.ROW_CHARACTERS + 2
    left_out = [
        re.fullmatch("(.+)".join(map(re.escape, side(rows, sign)[0].split("…"))), line).groups()
        for sign, line in (("-", old), ("+", new))
    ]
    assert left_out[0] == left_out[1]


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("a\r\nb\r\n", "a\nb\n", "Line ends changed from CRLF to LF on 2 lines, from line 1"),
        ("a\nb\nc\n", "a\nb\r\nc\n", "Line ends changed from LF to CRLF on 1 line, from line 2"),
        ("a\rb\r", "a\nb\n", "Line ends changed from CR to LF on 2 lines, from line 1"),
        ("a\r\nb\r\n", "a\r\nb", "The final newline was removed"),
        ("a\n", "\ufeffa\n", "The byte order mark was added"),
    ],
)
def test_what_cannot_be_seen_is_said_in_words(before, after, words):
    assert list(diffs.unified(before, after)) == ["\\ " + words]


def test_new_line_ends_do_not_bury_an_edit(server, owner):
    write_tree(server.root, {"a.txt": "same\r\n" * 50 + "old\r\n"})
    change = owner.file("PUT", "a.txt", content="same\n" * 50 + "new\n", headers={"If-Match": "*"}).json()["change"]
    assert (
        "@@ -49,3 +49,3 @@\n same\n same\n-old\n+new\n\\ Line ends changed from CRLF to LF on 51 lines"
        in owner.call("get_history", change=change).text
    )


def test_a_part_of_a_file_is_numbered_as_in_the_file():
    assert diffs.bounded("", "more\n", 100, first_line=301) == ["@@ -300,0 +301,1 @@", "+more"]
    assert diffs.bounded("a", "ab\n", 100, first_line=300)[0] == "@@ -300,1 +300,1 @@"
