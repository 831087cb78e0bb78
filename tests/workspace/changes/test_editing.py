import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readroom import limits
from readroom.formats.text import diffs
from tests.support.documents import pdf
from tests.support.server import snapshot, write_tree


def edits(*pairs, **more):
    return [{"old_text": old, "new_text": new, **more} for old, new in pairs]


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("a = 1\n", "1", r"$$ $& \1", "a = $$ $& \\1\n"),
        ("a\nb", "a", "c", "c\nb"),
        ("a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"),
        ("a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"),
        ("a\rb\rc\r", "a\nb", "x\ny", "x\ry\rc\r"),
        ("a\nb\r\nc\r\nd\n", "b\nc", "x\ny", "a\nx\r\ny\r\nd\n"),
        ("a\r\nb\nc", "c", "x\ny", "a\r\nb\nx\ny"),
        ("a\r\r\nb\r\r\n", "b", "c", "a\r\r\nc\r\r\n"),
        ("a\x0cb\u2028c \t\n", "b", "x", "a\x0cx\u2028c \t\n"),
        (unicodedata.normalize("NFD", "café é\n"), "café", "tea", unicodedata.normalize("NFD", "tea é\n")),
        ("all of it", "all of it", "", ""),
    ],
    ids=ascii,
)
def test_an_edit_touches_only_what_it_names(server, owner, before, old, new, after):
    write_tree(server.root, {"a.txt": before})
    result = owner.call("edit_file", path="a.txt", edits=edits((old, new)))
    assert (server.root / "a.txt").read_bytes() == after.encode()
    assert result.version == owner.call("read_file", path="a.txt").version


@pytest.mark.parametrize(
    ("text", "old", "words"),
    [
        ("x = 1\ny = 2\nx = 1\n", "x = 1", "at lines 1, 3."),
        ("aaa\n", "aa", "at lines 1, 1."),
        ("x\r" * 12, "x", "9, 10 and more"),
        ("a\nb\r\na\r\nb\n", "a\nb", "at lines 1, 3."),
        ("x\ntotal = price * count\n", "total = price * amount", "line 2. Copy it exactly:\ntotal = price * count"),
        (
            "def f():\n\treturn 1\n",
            "def f():\n    return 1",
            "only in white space. Copy it exactly:\ndef f():\n\treturn",
        ),
        ("x" * 90 + " compute(alpha, beta) " + "y" * 90, "compute(alpha,beta)", "compute(alpha, beta)"),
        ("Other words. " * 80 + "It ends on 31 March.", "ends on 31 Marc 2", "It ends on 31 March."),
        ("It ends on {--31 March--}{++30 June++}{>>Pat<<} 2027.", "30 June 2027", "{++30 June++}{>>Pat<<} 2027"),
        ("one\n", "something else entirely", "Nothing like it"),
        ("one\n", "", "old_text is empty"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_text_that_does_not_match_once_is_refused_with_help(server, owner, text, old, words):
    write_tree(server.root, {"a.txt": text})
    assert words in owner.refusal("edit_file", path="a.txt", edits=edits((old, "new")))
    assert (server.root / "a.txt").read_bytes() == text.encode()


def test_edits_are_made_in_order_all_or_none(server, owner):
    file = write_tree(server.root, {"a.txt": "a b a\n"}) / "a.txt"
    assert "Edit 2 of 2 failed" in owner.refusal("edit_file", path="a.txt", edits=edits(("b", "c"), ("b", "d")))
    assert file.read_text() == "a b a\n"
    owner.call("edit_file", path="a.txt", edits=edits(("b", "a"), ("a", "z"), replace_all=True))
    assert file.read_text() == "z z z\n"


def test_a_dry_run_shows_the_diff_and_changes_nothing(server, owner):
    before = snapshot(write_tree(server.root, {"a.txt": "a\nb\nc\n"}))
    edited = owner.call("edit_file", path="a.txt", edits=edits(("b", "x")), dry_run=True)
    replaced = owner.call("replace_text", pattern="b", replacement="x", dry_run=True)
    for result in (edited, replaced):
        assert result.text.startswith("Dry run")
        assert result.everything.endswith("@@ -1,3 +1,3 @@\n a\n-b\n+x\n c")
    assert snapshot(server.root) == before


def test_an_edit_that_alters_nothing_is_no_change(server, owner):
    write_tree(server.root, {"a.txt": "a\n"})
    assert "change=" not in owner.call("edit_file", path="a.txt", edits=edits(("a", "a"))).note
    assert "equals every match" in owner.call("replace_text", pattern="a", replacement="a").text
    assert owner.call("replace_text", pattern="b", replacement="a").text == "No matches. Nothing was changed."


def test_an_edit_checks_the_version_and_the_name(server, owner):
    write_tree(server.root, {"notes.txt": "a\n"})
    assert "not at version" in owner.refusal("edit_file", path="notes.txt", edits=edits(("a", "b")), version="0" * 16)
    assert "Did you mean notes.txt" in owner.refusal("edit_file", path="note.txt", edits=edits(("a", "b")))


def test_one_character_in_a_one_line_script_gives_a_small_diff(server, owner):
    write_tree(server.root, {"min.js": "f();" * 100_000 + "speed=1;" + "g();" * 100_000})
    result = owner.call("edit_file", path="min.js", edits=edits(("speed=1", "speed=2")))
    assert "speed=1" in result.text and "speed=2" in result.text
    assert len(result.everything.encode()) < 600


def test_bytes_that_are_not_valid_are_never_altered(server, owner):
    data = "é\n".encode() * 30_000 + b"broken \xff here\n"
    write_tree(server.root, {"a.txt": data})
    assert "not valid utf-8" in owner.refusal("edit_file", path="a.txt", edits=edits(("here", "there")))
    assert (server.root / "a.txt").read_bytes() == data


def test_the_largest_file_is_edited_without_the_server_growing(serve, root):
    server = serve("--writable")
    data = "😀\n".encode() + b"".join(b"%031d\n" % number for number in range(limits.EDITED_BYTES // 32 - 1))
    write_tree(root, {"big.txt": data, "bigger.log": data + b"x" * 32})
    line = f"{500_000:031}"
    edited = server.owner.call("edit_file", path="big.txt", edits=edits((line, "edited")))
    assert "@@ -500000,5 +500000,5 @@" in edited.text
    assert (root / "big.txt").read_bytes() == data.replace(line.encode(), b"edited")
    assert "32 MB" in server.owner.call("get_history", change=edited.change).text
    server.owner.call("undo_change", change=edited.change)
    assert (root / "big.txt").read_bytes() == data
    assert "too large to edit" in server.owner.refusal("edit_file", path="bigger.log", edits=edits((line, "")))
    assert server.peak_memory() < 150 * limits.MB


def test_an_edit_cannot_multiply_a_file_without_bound(server, owner):
    write_tree(server.root, {"a.txt": "a" * 100_000})
    assert "larger than" in owner.refusal("edit_file", path="a.txt", edits=edits(("a", "b" * 1000), replace_all=True))
    assert (server.root / "a.txt").stat().st_size == 100_000


def test_a_replacement_over_many_files_is_one_change(server, owner):
    files = {"a.py": "old old\n", "src/b.py": "x\r\nold\r\n", "src/c.md": "old\n", "d.py": "other\n", ".env": "old"}
    before = snapshot(write_tree(server.root, files))
    result = owner.call("replace_text", pattern="old", replacement=r"n\1ew", glob="*.py")
    assert result.text.startswith("Made 3 replacements in 2 files.")
    after = files | {"a.py": "n\\1ew n\\1ew\n", "src/b.py": "x\r\nn\\1ew\r\n"}
    assert {path: (server.root / path).read_bytes().decode() for path in files} == after
    owner.call("undo_change", change=result.change)
    assert snapshot(server.root) == before


def test_a_replacement_that_one_file_refuses_changes_none(server, owner):
    write_tree(server.root, {"a.txt": "old", "b.txt": "old", "c.txt": "old"})
    (server.root / "b.txt").chmod(0o444)
    before = snapshot(server.root)
    assert "b.txt is read-only" in owner.refusal("replace_text", pattern="old", replacement="new")
    assert snapshot(server.root) == before


def test_a_replacement_passes_over_secrets_ignored_files_and_documents(server, owner):
    files = {".gitignore": "out/\n", "out/a.txt": "old", ".env": "old", "a.ipynb": '"old"', "a.txt": "old"}
    write_tree(server.root, files)
    result = owner.call("replace_text", pattern="old", replacement="new")
    assert "1 document (a.ipynb), 1 gitignored path" in result.note
    assert [path for path in files if "new" in (server.root / path).read_text()] == ["a.txt"]
    owner.call("replace_text", pattern="old", replacement="new", include_ignored=True)
    assert [path for path in files if "new" in (server.root / path).read_text()] == ["out/a.txt", "a.txt"]


@pytest.mark.parametrize(
    ("before", "pattern", "replacement", "regex", "after"),
    [
        ("a\r\nlonger\r\nlonger\r\n", "a\nlonger", "b", False, "b\r\nlonger\r\n"),
        ("a\n\n\nb\n", "\n\n\n", "\n", False, "a\nb\n"),
        ("a.c abc", "a.c", "x", False, "x abc"),
        ("f(a, b)\n", r"(\w), (?P<last>\w)", r"\g<last>,\t\1", True, "f(b,\ta)\n"),
        ("a  \r\nb\r\n", r"\s*$", ";", True, "a;\r\nb;\r\n"),
        ("a\n\nb\n", "^", "> ", True, "> a\n> \n> b\n"),
        ("a\nb", ".*", "x", True, "x\nx"),
        ("a,b\r\nc,d", ",", r"\n", True, "a\r\nb\r\nc\r\nd"),
        ("naïve na\n", r"\bna\b", r"\$1 \\", True, "naïve $1 \\\n"),
        ("ab b\n", "(a)?b", r"[\1]", True, "[a] []\n"),
    ],
    ids=ascii,
)
def test_what_a_replacement_matches(server, owner, before, pattern, replacement, regex, after):
    write_tree(server.root, {"a.txt": before})
    result = owner.call("replace_text", pattern=pattern, replacement=replacement, regex=regex)
    assert (server.root / "a.txt").read_bytes() == after.encode()
    assert result.version == owner.call("read_file", path="a.txt").version


@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [("(a)", "$1", r"as \1"), ("(a)", r"\2", "group 2"), ("a", r"\g<name>", "group name"), ("(a", "", "not valid")],
)
def test_a_wrong_regex_or_group_is_refused(server, owner, pattern, replacement, words):
    write_tree(server.root, {"a.txt": "a"})
    assert words in owner.refusal("replace_text", pattern=pattern, replacement=replacement, regex=True)
    assert (server.root / "a.txt").read_text() == "a"


def test_a_replacement_in_too_much_text_is_refused(server, owner):
    data = b"old" + b"x" * (limits.REPLACED_BYTES // 3)
    write_tree(server.root, dict.fromkeys(["a.txt", "b.txt", "c.txt"], data))
    assert "Narrow path or glob" in owner.refusal("replace_text", pattern="old", replacement="new")
    assert (server.root / "a.txt").read_bytes() == data


def test_a_replacement_is_refused_if_its_search_runs_out_of_time(serve, root):
    before = snapshot(write_tree(root, {f"{number}.txt": "old" for number in range(100)}))
    owner = serve("--writable", "--search-time", "0.000001s").owner
    assert "in time" in owner.refusal("replace_text", pattern="old", replacement="new")
    assert snapshot(root) == before


def test_a_long_diff_is_shortened_and_history_has_the_rest(server, owner):
    write_tree(server.root, {f"{number}.txt": "old line\n" * 1500 for number in range(4)})
    result = owner.call("replace_text", pattern="old", replacement="new")
    assert "diff shortened" in result.note and len(result.text.encode()) <= 4000
    pages = owner.pages("get_history", change=result.change)
    assert len(pages) > 1 and all(len(page.text.encode()) <= limits.RESULT_BYTES for page in pages)
    lines = [line for page in pages for line in page.text.splitlines()[1:]]
    each = ["@@ -1,1500 +1,1500 @@", *["-old line"] * 1500, *["+new line"] * 1500]
    assert lines == [line for number in range(4) for line in [f"--- changed {number}.txt", *each]]


def patched(old, diff):
    new, position = [], 0
    for line in diff:
        if header := re.match(r"@@ -(\d+),(\d+)", line):
            start = int(header[1]) - bool(int(header[2]))
            new += old[position:start]
            position = start
            continue
        if line[0] != "+":
            assert old[position] == line[1:]
            position += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[position:]


def diff_of(old, new):
    return diffs.unified(*("".join(line + "\n" for line in lines) for lines in (old, new)))


@settings(max_examples=200)
@given(*[st.lists(st.sampled_from(["", "a", "b", "cc", "dd"]), max_size=30)] * 2)
def test_a_diff_leads_from_the_old_text_to_the_new(old, new):
    assert patched(old, diff_of(old, new)) == new


@pytest.mark.parametrize("every", [20_000, 10])
def test_a_diff_of_many_lines_leads_to_the_new_text(every):
    old = [f"line {number}" for number in range(60_001)]
    new = [line if number % every else "changed" for number, line in enumerate(old)]
    assert patched(old, diff_of(old, new)) == new


def test_a_diff_tells_of_the_final_newline():
    assert list(diffs.unified("a\n", "a")) == ["\\ The final newline was removed"]


def test_a_replacement_too_long_to_show_names_every_file(server, owner):
    write_tree(server.root, {f"{number}.txt": "old words\n" * 300 for number in range(30)})
    for dry_run in (True, False):
        result = owner.call("replace_text", pattern="old", replacement="new", dry_run=dry_run)
        assert all(f"\n{number}.txt (300 replacements)\n" in result.text for number in range(30))
    one = owner.call("get_history", change=result.change, path="7.txt").text
    assert re.findall("^--- .*", one, re.MULTILINE) == ["--- changed 7.txt"]
    assert "did not touch" in owner.refusal("get_history", change=result.change, path="other.txt")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_unicode_form_is_replaced_and_no_accent_is_orphaned(server, owner, line_end):
    write_tree(server.root, {"a.txt": line_end.join(["cafe\u0301", "café", "cafe", ""])})
    owner.call("replace_text", pattern="cafe", replacement="bar")
    owner.call("replace_text", pattern="café", replacement="tea\nroom")
    assert (server.root / "a.txt").read_bytes().decode() == "tea\nroom\ntea\nroom\nbar\n".replace("\n", line_end)


@pytest.mark.parametrize(
    ("parts", "codec", "code", "character"),
    [
        (("氏名,部署,備考\r\n", "橋さん,営業部,これは日本語の文章です,100\r\n"), "cp932", b"\xfb\xfc", "髙"),
    ],
)
def test_codes_that_only_windows_writes_are_read_and_kept(server, owner, parts, codec, code, character):
    stored = code.join(part.encode(codec) for part in parts)
    write_tree(server.root, {"a.csv": stored})
    assert owner.call("read_file", path="a.csv").text == character.join(parts)
    owner.call("edit_file", path="a.csv", edits=[{"old_text": "100", "new_text": "200" + character}])
    assert (server.root / "a.csv").read_bytes() == stored.replace(b"100", b"200" + code)


def test_an_edit_of_a_notebook_says_that_it_works_on_the_json(server, owner):
    write_tree(server.root, {"a.ipynb": r'{"cells": [{"cell_type": "code", "source": ["a = \"b\""]}]}'})
    assert "raw=true" in owner.refusal("edit_file", path="a.ipynb", edits=[{"old_text": 'a = "b"', "new_text": ""}])


@pytest.mark.parametrize(
    ("new", "expected"), [("a\nb\nc\nD", b"a\r\nb\nc\nD\ne\n"), ("a\nnew\nb\nc\nd", b"a\r\nnew\r\nb\nc\nd\ne\n")]
)
def test_lines_that_an_edit_only_quotes_keep_their_own_ends(server, owner, new, expected):
    write_tree(server.root, {"a.txt": "a\r\nb\nc\nd\ne\n"})
    owner.call("edit_file", path="a.txt", edits=[{"old_text": "a\nb\nc\nd", "new_text": new}])
    assert (server.root / "a.txt").read_bytes() == expected


@pytest.mark.parametrize(
    "sent",
    [
        '[{"old_text": "a", "new_text": "b"}]',
        '{"old_text": "a", "new_text": "b"}',
        ['{"old_text": "a", "new_text": "b"}'],
    ],
)
def test_edits_may_come_as_the_text_of_their_json(server, owner, sent):
    write_tree(server.root, {"a.txt": "a\n", "[id].txt": "c"})
    owner.call("edit_file", path="a.txt", edits=sent)
    assert (server.root / "a.txt").read_text() == "b\n"
    for paths in ('["a.txt", "[id].txt"]', "[id].txt", ["[id].txt"]):
        assert owner.call("read_multiple_files", paths=paths).text.endswith("\nc")


def test_a_change_to_a_document_has_a_diff_of_its_text(owner):
    owner.file("PUT", "a.pdf", content=pdf([["Due in 30 days"]]))
    change = owner.file("PUT", "a.pdf", content=pdf([["Due in 90 days"]]), headers={"If-Match": "*"}).json()["change"]
    assert "\n-Due in 30 days\n+Due in 90 days" in owner.call("get_history", change=change).text
