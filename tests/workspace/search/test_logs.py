"""count, limit, last and multiline, and logs that change between pages."""

import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readroom.formats.text.blocks import Text
from readroom.formats.text.chunks import CHUNK, Chunks
from readroom.formats.text.patterns import Pattern, Reach
from readroom.formats.text.scanning import Hit, Resume, Scanner
from tests.support.server import write_tree

TRACE = r"Traceback.*\n(?:\s.*\n)*\w+.*"


def test_errors_by_kind_over_a_log_and_its_rotations(server, owner):
    log = "INFO ok\n" * 50_000 + "ERROR Timeout\n" * 3 + "ERROR Refused ERROR Refused\n"
    write_tree(server.root, {"app.log": log + "ERROR Full", "app.log.1.gz": gzip.compress(log.encode())})
    assert owner.call("search_text", pattern=r"ERROR (\w+)", regex=True, count=True).everything.splitlines() == [
        "9 matching lines in 2 files",
        "by value:",
        "6\tTimeout",
        "2\tRefused",
        "1\tFull",
        "by file:",
        "5\tapp.log",
        "4\tapp.log.1.gz",
    ]
    assert (
        owner.call("search_text", pattern="WARN", count=True).everything == "0 matching lines in 0 files\n[no matches]"
    )
    assert "without last" in owner.refusal("search_text", pattern="a", count=True, last=1)


def test_counts_are_bounded_and_say_what_is_left_out(server, owner):
    write_tree(server.root, {"a.log": "GET /7\n" + "".join(f"GET /{number}\n" for number in range(300))})
    result = owner.call("search_text", pattern=r"(GET) (/(\d+))", regex=True, count=True, limit=2)
    assert result.text.splitlines()[:4] == ["301 matching lines in 1 file", "by value:", "2\tGET /7", "1\tGET /0"]
    assert result.note == "[not shown: 298 more values with 298 lines (limit sets the rows)]"
    write_tree(server.root, {"a.log": "".join(f"{number}\n" for number in range(100_001))})
    result = owner.call("search_text", pattern=r"(\d+)", regex=True, count=True, limit=10**6)
    assert "partial" in result.note
    assert len(result.everything) < 32_000


def test_running_out_of_time_is_never_taken_for_an_answer(root, serve):
    write_tree(root, {"a.log": "needle\n" + "hay\n" * 8_000_000, "b.log": "hay\n" * 8_000_000 + "needle\n"})
    owner = serve("--search-time", "0.001s").owner
    counts = owner.call("search_text", pattern="needle", count=True)
    assert counts.text.startswith("at least 1 matching line")
    assert counts.note.startswith("[partial: the time ran out")
    last = owner.call("search_text", pattern="needle", last=1, path="a.log")
    assert last.note.startswith("[nothing found in what was searched; skipped 1 unfinished file (a.log)")


def test_limit_gives_the_first_hits_and_a_way_on(server, owner):
    write_tree(server.root, dict.fromkeys("abc", "needle\nneedle\n"))
    first, second = owner.pages("search_text", pattern="needle", limit=3)
    assert first.text.split() == ["a:1:needle", "a:2:needle", "b:1:needle"]
    assert first.note.startswith("[stopped early, limit reached, after 3 matches")
    assert second.everything.split() == ["b:2:needle", "c:1:needle", "c:2:needle"]


def test_the_last_stack_trace(server, owner):
    trace = "Traceback (most recent call last):\n  File a.py\n    f()\n{}Error: no\n"
    hay = "INFO ok\n" * 100_000
    write_tree(server.root, {"a.log": trace.format("Key") + hay + trace.format("Value") + hay})
    assert owner.call("search_text", pattern=TRACE, regex=True, multiline=True, last=1).everything.splitlines() == [
        f"a.log:{number}:{line}" for number, line in enumerate(trace.format("Value").splitlines(), 100_005)
    ]


def test_last_gives_each_files_hits_with_context(server, owner):
    write_tree(server.root, {"a": "x1\n-\nx2\n-\n-\n-\nx3", "b.gz": gzip.compress(b"x4\n")})
    assert owner.call("search_text", pattern="x", last=2, context=1).text.split() == [
        *["a-2--", "a:3:x2", "a-4--", "--", "a-6--", "a:7:x3", "--", "b.gz:1:x4"]
    ]


def test_the_pages_of_last_are_of_the_same_hits_while_the_log_grows(server, owner):
    line = f"needle {'x' * 200}\n"
    write_tree(server.root, {"a.log": line * 1000})
    pages = [owner.call("search_text", pattern="needle", last=400)]
    while pages[-1].next:
        with (server.root / "a.log").open("a") as log:
            log.write(line * 500)
        pages.append(owner.call("search_text", pattern="needle", last=400, **pages[-1].next))
    assert [int(hit.split(":")[1]) for page in pages for hit in page.text.splitlines()] == list(range(601, 1001))


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ({"pattern": "one\ntwo"}, ["a:1:one", "a:2:two é"]),
        ({"pattern": r"one\n", "regex": True}, ["a:1:one"]),
        ({"pattern": r"\bé$\n^é\b", "regex": True}, ["a:2:two é", "a:3:é three"]),
        ({"pattern": r"\bone\n\bwo", "regex": True}, []),
        ({"pattern": r"(?s)o|e.t", "regex": True, "limit": 1}, ["a:1:one", "a:2:two é"]),
        (
            {"pattern": r"(\w+)\ntwo", "regex": True, "count": True},
            ["1 matching line in 1 file", "by value:", "1\tone"],
        ),
    ],
)
def test_multiline(server, owner, arguments, lines):
    write_tree(server.root, {"a": "one\r\ntwo é\r\né three\r\n"})
    assert owner.call("search_text", multiline=True, **arguments).text.splitlines()[:3] == lines


def test_a_match_that_is_longer_than_a_page_says_where_it_ends(server, owner):
    write_tree(server.root, {"a.log": "Traceback\n" + "  File a.py\n" * 4000 + "Error\n"})
    result = owner.call("search_text", pattern=TRACE, regex=True, multiline=True)
    assert len(result.text) <= 32_000
    assert result.note == "[the match goes on to line 4002: read_file gives the rest]"


@settings(max_examples=40)
@given(
    gaps=st.lists(st.sampled_from([0, 1, 600, *range(1300, 1312), -1]), min_size=1, max_size=5),
    source=st.sampled_from([TRACE, r"(?:^ .*\n)+", "File", r"y\nTrace"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-16", "utf-32"]),
)
def test_scans_from_either_end_agree_with_pythons_regexes(gaps, source, line_end, encoding):
    trace = "Traceback ਊĀਊ\n" + "  File a.py\n" * 150 + "Error\n"
    text = "".join(("y" * (CHUNK + 9) + "\n" if gap < 0 else ("y" * 199 + "\n") * gap) + trace for gap in gaps)
    text = "start\n" + text
    lines = dict(enumerate(text.splitlines(), 1))
    expected = [
        (text.count("\n", 0, match.start()) + 1, text.count("\n", 0, match.end() - 1) + 1)
        for match in re.finditer(source, text, re.MULTILINE)
    ]
    pattern = Pattern(source, True, False, Reach.LINES if r"\n" in source else Reach.LINE)
    stored = Text.of(text.replace("\n", line_end).encode(encoding))
    scanner = Scanner(Chunks(stored), pattern)
    for items in (list(scanner.forwards(Resume())), list(scanner.backwards(stored.size, 2, lambda: False))[::-1]):
        hits = [item for item in items if isinstance(item, Hit)]
        assert [(hit.at.line, hit.last_line) for hit in hits] == expected
        for hit in hits:
            near = [number for number in range(hit.at.line - 2, hit.last_line + 3) if number in lines]
            assert [(number, line.strip("…")[:20]) for number, line in hit.lines(2)] == [
                (number, lines[number][:20]) for number in near
            ]


@pytest.mark.parametrize("change", ["grown", "rotated", "moved away", "emptied", "edited"])
def test_a_later_page_says_if_the_file_changed(server, owner, change):
    log, lines = server.root / "a.log", [f"needle {number}\n" for number in range(20)]
    log.write_text("".join(lines[:10]))
    following = owner.call("search_text", pattern="needle", limit=5).next
    if change in ("rotated", "moved away"):
        log.rename(server.root / "0.log")
    contents = {"grown": lines, "rotated": lines[8:], "emptied": [], "edited": lines[1:10]}
    if change in contents:
        log.write_text("".join(contents[change]))
    result = owner.call("search_text", pattern="needle", **following)
    assert ("a.log changed since the page before" in result.note) == (change != "grown")
    first = 5 if change == "grown" else 0
    assert result.text.splitlines() == [
        f"a.log:{number}:{line.strip()}" for number, line in enumerate(contents.get(change, []), 1) if number > first
    ]
