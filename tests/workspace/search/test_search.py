import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.server import write_tree

FILES = {
    ".gitignore": "ignored.txt\n",
    "ignored.txt": "needle\n",
    "a.py": "one\nclass Needle:\n    needle = f(a.b)\nfour\nfive\nsix\nneedle again\n",
    "docs/b.md": "needles\r\nÜber straße\r\nend",
    "node_modules/c.js": "needle\n",
}
IN_CLASS = "a.py:3:    needle = f(a.b)  [in Needle]"


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ({"pattern": "needle"}, [IN_CLASS, "a.py:7:needle again", "docs/b.md:1:needles"]),
        ({"pattern": "f(a.b)"}, [IN_CLASS]),
        ({"pattern": "CLASS", "ignore_case": True}, ["a.py:2:class Needle:"]),
        ({"pattern": "über", "ignore_case": True}, ["docs/b.md:2:Über straße"]),
        ({"pattern": unicodedata.normalize("NFD", "Über")}, ["docs/b.md:2:Über straße"]),
        ({"pattern": r"^needle\w*$", "regex": True}, ["docs/b.md:1:needles"]),
        ({"pattern": r"\Aend\z", "regex": True}, ["docs/b.md:3:end"]),
        ({"pattern": r"^\w+ \w{6}$", "regex": True}, ["docs/b.md:2:Über straße"]),
        ({"pattern": r"\bÜber\b", "regex": True}, ["docs/b.md:2:Über straße"]),
        ({"pattern": r"\bber|stra\b", "regex": True}, []),
        ({"pattern": r"one\sclass", "regex": True}, []),
        ({"pattern": "needle", "glob": "*.md"}, ["docs/b.md:1:needles"]),
        ({"pattern": "needle", "glob": "!a.py"}, ["docs/b.md:1:needles"]),
        ({"pattern": "needle", "path": "docs"}, ["docs/b.md:1:needles"]),
        ({"pattern": "needle", "path": "ignored.txt"}, ["ignored.txt:1:needle"]),
        ({"pattern": "needle", "files_only": True}, ["a.py", "docs/b.md"]),
        (
            {"pattern": "needle", "files_only": True, "include_ignored": True},
            ["a.py", "docs/b.md", "ignored.txt", "node_modules/c.js"],
        ),
        (
            {"pattern": "one|six", "regex": True, "context": 1},
            ["a.py:1:one", "a.py-2-class Needle:", "--", "a.py-5-five", "a.py:6:six", "a.py-7-needle again"],
        ),
    ],
)
def test_arguments(server, owner, arguments, lines):
    write_tree(server.root, FILES)
    assert owner.call("search_text", **arguments).text.splitlines() == lines


def test_no_matches_says_what_was_skipped(server, owner):
    write_tree(server.root, FILES | {"logo.ico": b"\0\0\1\0"})
    (server.root / "link.py").symlink_to("a.py")
    assert owner.call("search_text", pattern="a|b").note == (
        "[no matches for this literal text (regex is off); skipped 1 binary file (logo.ico), "
        "1 dependency or build folder, 1 gitignored path, 1 link (link.py) (include_ignored adds the ignored ones)]"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pattern": ""}, "must have 1 to"),
        ({"pattern": "a\nb"}, "within one line"),
        ({"pattern": "(?<=a)b", "regex": True}, "no look-around"),
        ({"pattern": "(a{1000}){1000}", "regex": True}, "not valid"),
        ({"pattern": "a", "path": "missing"}, "was not found"),
        ({"pattern": "a", "cursor": "x"}, "does not belong"),
    ],
)
def test_bad_arguments(owner, arguments, message):
    assert message in owner.refusal("search_text", **arguments)


def test_a_pattern_that_makes_other_engines_backtrack_is_answered(server, owner):
    write_tree(server.root, {"a.txt": "a" * 2_000_000 + "!"})
    assert owner.call("search_text", pattern="(a+)+$", regex=True).note == "[no matches]"


@pytest.mark.parametrize("before", [0, 250_000, 4 * 2**20 - 3, 5 * 2**20 - 3, 9_000_000])
def test_a_match_in_a_long_line_is_clipped_round_it(server, owner, before):
    write_tree(server.root, {"app.min.js": "x" * before + "NEEDLE" + "y" * 250_000 + "\nNEEDLE\n"})
    first, second = owner.call("search_text", pattern="NEEDLE").text.splitlines()
    assert re.fullmatch(r"app.min.js:1:(…x+)?NEEDLEy+…( \(column \d+\))?", first)
    assert len(first) < 240
    assert second == "app.min.js:2:NEEDLE"
    if column := re.search(r"column (\d+)", first):
        assert owner.call("read_file", path="app.min.js", column=int(column[1])).text.startswith("NEEDLE")


def test_one_match_with_too_much_context_still_fits(server, owner):
    folder = "/".join(["f" * 200] * 8)
    write_tree(server.root, {f"{folder}/a.txt": "line\n" * 20 + "needle\n" + "line\n" * 20})
    assert owner.call("search_text", pattern="needle", context=20).text == f"{folder}/a.txt:21:needle"


def expected_lines(tree, context):
    for path, lines in sorted(tree.items(), key=lambda item: item[0].split("/")):
        hits = {number for number, line in enumerate(lines, 1) if "needle" in line}
        near = {number + step for number in hits for step in range(-context, context + 1)}
        for number in sorted(near & set(range(1, len(lines) + 1))):
            mark = ":" if number in hits else "-"
            yield f"{path}{mark}{number}{mark}{lines[number - 1]}"


RUNS = st.lists(
    st.tuples(st.just("a needle " + "é" * 150), st.integers(1, 150))
    | st.tuples(st.sampled_from(["", "hay " * 50]), st.sampled_from([1, 2, 3, 648, 1303, 1304, 3000])),
    max_size=6,
).map(lambda runs: [line for line, count in runs for _ in range(count)])


@settings(max_examples=40)
@given(
    files=st.tuples(RUNS, RUNS, RUNS),
    context=st.integers(0, 3),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-16"]),
)
def test_following_next_gives_every_match_once(server, owner, files, context, line_end, encoding):
    tree = dict(zip(["a/z.txt", "a.txt", "b.txt"], files, strict=True))
    write_tree(
        server.root, {p: "".join(line + line_end for line in lines).encode(encoding) for p, lines in tree.items()}
    )
    pages = owner.pages("search_text", pattern="needle", context=context)
    assert all(len(page.text.encode()) <= 32_000 for page in pages)
    assert all(page.note.startswith("[stopped early, result full") for page in pages[:-1])
    found = [line for page in pages for line in page.text.splitlines() if line != "--"]
    assert found == list(expected_lines(tree, context))


def test_a_search_that_runs_out_of_time_says_so_and_resumes(root, serve):
    tree = {f"d{number % 5}/f{number}.txt": ["hay", "needle"] * (number % 3) for number in range(300)}
    tree["d2/huge.log"] = (["hay " * 50] * 9000 + ["needle"]) * 12
    write_tree(root, {path: "\n".join(lines) for path, lines in tree.items()})
    pages = serve("--search-time", "0.001s").owner.pages("search_text", pattern="needle")
    assert len(pages) > 3
    assert all("stopped early, out of time" in page.note and "no matches" not in page.note for page in pages[:-1])
    assert [line for page in pages for line in page.text.splitlines()] == list(expected_lines(tree, 0))


@pytest.mark.parametrize(
    ("glob", "expected"),
    [(glob, "a.py") for glob in ("!tests", "!tests/", "!{docs,tests}")] + [("tests/", "src/tests/c.py\ntests/b.py")],
)
def test_a_glob_that_names_a_folder_stands_for_what_is_in_it(server, owner, glob, expected):
    write_tree(server.root, dict.fromkeys(["a.py", "tests/b.py", "src/tests/c.py"], "word"))
    assert owner.call("search_text", pattern="word", glob=glob, files_only=True).text == expected


@pytest.mark.parametrize(("tool", "more"), [("search_text", {}), ("replace_text", {"replacement": ""})])
def test_a_mistaken_query_is_not_passed_off_as_no_matches(server, owner, tool, more):
    write_tree(server.root, {"src/a.py": "word"})
    assert "the glob selects no files" in owner.call(tool, pattern="word", glob="src", **more).everything
    assert "glob" not in owner.call(tool, pattern="absent", glob="*.py", **more).everything
    assert "regex is off" in owner.call(tool, pattern=r"\bword", **more).everything
    assert "*.{py,md}" in owner.refusal(tool, pattern="word", glob="!*.py,*.md", **more)
    assert "pass those as glob" in owner.refusal(tool, pattern="word", path="src/*.py", **more)
