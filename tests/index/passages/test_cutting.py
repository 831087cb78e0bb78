from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readroom.formats.conversion import Summary
from readroom.formats.text.blocks import Text
from readroom.index.passages.cutting import PASSAGE_BYTES, cut, ranked_text, text_at
from readroom.index.passages.excerpts import excerpt
from readroom.index.passages.sources import Cover, Source, groups_of

PIECES = ["word ", "\n", "\n\n", "# Title\n", "## Part\n", "報告" * 400, "a long line. " * 200, "x" * 2500, "  ", "é"]


def passages_of(path, data, encoding=None):
    content = SimpleNamespace(text=Text.of(data, encoding), summary=Summary(), converted_from=None)
    return content.text, list(cut(path, content, ranked_text(content)[0]))


@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from(["a.md", "a.txt", "a.py"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_passages_hold_all_the_text_and_are_where_they_say(whole, path, newline, encoding):
    text, passages = passages_of(path, whole.replace("\n", newline).encode(encoding), encoding)
    assert "".join(b"".join(passage.text for passage in passages).decode().split()) == "".join(whole.split())
    lines = whole.encode().split(b"\n")
    for span, words, _ in passages:
        assert len(words) <= PASSAGE_BYTES
        assert text_at(text, span) == words
        assert lines[span.line - 1][span.column :].startswith(words.splitlines()[0])


def test_a_passage_far_into_one_line_is_found_again():
    text, passages = passages_of("a.json", " ".join(map(str, range(50_000))).encode())
    assert text_at(text, passages[-1].span) == passages[-1].text
    assert passages[-1].text.endswith(b" 49999")


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", "# A\n## B\none\n\n## C\n```\n# no\n```\n# D\n", [(1, b"A\nB"), (5, b"A\nC"), (9, b"D")]),
        ("a.rst", "Top\n===\n\none\n\nNext\n====\n\ntwo\n", [(1, b"Top"), (6, b"Next")]),
        ("a.txt", "Minutes\n\nWe met.\n", [(1, b"Minutes")]),
        ("a.py", "# remark\nclass Shop:\n    async def sell(self): ...\n", [(1, b"Shop sell")]),
    ],
)
def test_headings(path, text, expected):
    assert [(passage.span.line, passage.heading) for passage in passages_of(path, text.encode())[1]] == expected


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.lists(st.sampled_from(PIECES), max_size=8))
def test_an_excerpt_fits_and_shows_the_match(before, after):
    shown = excerpt(f"{''.join(before)} the Needles 報销 {''.join(after)}".encode(), {"needl": 2, "報销": 1}, 120)
    assert "Needles 報销" in shown
    assert len(shown.encode()) <= 120
    assert "\n" not in shown


PATHS = st.from_regex(r"([ab]/){0,3}[xy](\.md|\.py|\.\*|)", fullmatch=True)


@given(st.lists(st.sets(PATHS), max_size=4), st.sets(PATHS, min_size=5))
def test_a_cover_holds_just_the_wanted_sources_as_they_come_and_go(commits, wanted):
    cover = Cover()
    for paths in commits:
        sources = [Source(path, path) for path in paths]
        cover.update(frozenset(source.term for source in sources), lambda source: source.path in wanted)
        assert {each.path for each in sources if cover.groups & {*groups_of(each.kind), each.term}} == paths & wanted
