"""Generated input for the parsers that readroom has of its own. The server must answer, and never fail or leak."""

from urllib.parse import quote

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.containers import mail_of, zip_of
from tests.support.documents import pdf
from tests.support.server import Server, write_tree


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=8).map("".join)


NUMBERS = ["0", "1", "3", "-1", "70000", "9" * 18, "9" * 19, "9" * 30, "٣"]
PATHS = made_of("/", "/", ".", "..", "d", "a.py", "in", "out", "\\", "%2e", "~", " ", "\0", ".env", "é", "x" * 260)
CURSORS = made_of(*NUMBERS, ":", ":", ",", "d", "d/a.py", "%", "%ff", "%00", "/", "..") | st.builds(
    lambda numbers, path: ":".join([*numbers, path]),
    st.lists(st.sampled_from(NUMBERS), max_size=3),
    st.sampled_from(["d/a.py", "d/wide.txt", "", "d", "../outside/a.py", "1"]),
)
REGEX_PIECES = r"\b \w \S \Q \E \pL \x{ \C [ [^ ] ( ) (?i) (?P<a> {2} * + | ^ $ . a é \ [:alpha:]"
PATTERNS = made_of(*REGEX_PIECES.split())
GLOBS = made_of("*", "**", "/", "{", "}", ",", "[", "]", "!", "?", "\\", "..", "a", "-", "[z-a]", "[[:x:]]")


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    base = tmp_path_factory.mktemp("fuzzed")
    write_tree(base, {"outside/a.py": "def LEAK(): pass"})
    files = {"d/a.py": "def é(): a\n" * 9000, "d/wide.txt": ("aé\n" * 9).encode("utf-16"), "a.pdf": pdf([["a"]] * 3)}
    root = write_tree(base / "data", files | {".env": "LEAK"})
    book = openpyxl.Workbook()
    book.active["B2"], book.active["D9"] = "a|b", 7
    book.save(root / "a.xlsx")
    members = {"d/a.py": "a", ".env": "LEAK", "../up.txt": "a", "m.eml": mail_of("a", {".env": "LEAK", "a.py": "a"})}
    write_tree(root, {"a.zip": zip_of(members), "a.log": f"a\npassword=LEAK{'x7' * 9}\n" * 9})
    (root / "in").symlink_to("d")
    (root / "out").symlink_to("../outside")
    with Server(root, base / "state", "--writable") as server:
        yield server


def check(target, tool, **arguments):
    result = target.owner.attempt(tool, **arguments)
    assert not any(sign in result.everything for sign in ("LEAK", "unexpectedly", "crashed", str(target.root.parent)))
    assert len(result.text.encode()) <= 32_000


@settings(max_examples=300)
@given(tool=st.sampled_from(["read_file", "list_files", "get_file_info", "get_link", "get_history"]), path=PATHS)
def test_paths(target, tool, path):
    check(target, tool, path=path)
    response = target.owner.http.get("/files/x/" + quote("../" + path, safe=""))
    assert response.status_code < 500 and "LEAK" not in response.text


@settings(max_examples=200)
@given(cursor=CURSORS)
def test_cursors(target, cursor):
    check(target, "search_text", pattern="a", context=1, cursor=cursor)
    check(target, "read_multiple_files", paths=["d/a.py", "d/wide.txt"], cursor=cursor)
    check(target, "list_files", sort="size", cursor=cursor)
    check(target, "get_outline", path="d/wide.txt", cursor=cursor)
    for tool in ("list_files", "get_history"):
        check(target, tool, cursor=cursor)


@settings(max_examples=200)
@given(
    path=st.sampled_from(["d/a.py", "d/wide.txt", "a.pdf"]),
    numbers=st.dictionaries(
        st.sampled_from(["offset", "limit", "tail", "column", "max_bytes"]), st.integers(1, 20) | st.integers(1, 2**54)
    ),
    pages=st.none() | made_of(*NUMBERS, "-", " "),
    encoding=st.sampled_from([None, None, "utf-16", "utf-32", "gbk", "cp037", "iso2022_jp", "hz", "rot13", "\0"]),
    line_numbers=st.booleans(),
)
def test_selections(target, path, numbers, pages, encoding, line_numbers):
    pages = pages if path == "a.pdf" else None
    check(target, "read_file", path=path, pages=pages, encoding=encoding, line_numbers=line_numbers, **numbers)


@settings(max_examples=200)
@given(pattern=PATTERNS, glob=GLOBS, ignore_case=st.booleans())
def test_patterns_and_globs(target, pattern, glob, ignore_case):
    check(target, "search_text", pattern=pattern, regex=True, ignore_case=ignore_case, files_only=True)
    check(target, "list_files", glob=glob)


@settings(max_examples=200)
@given(ranges=made_of(*NUMBERS, "-", "-", ",", " "))
def test_byte_ranges(target, ranges):
    response = target.owner.file("GET", "d/wide.txt", headers={"Range": "bytes=" + quote(ranges, safe=",")})
    assert response.status_code in (200, 206, 416)
    assert response.content in (target.root / "d/wide.txt").read_bytes()


@settings(max_examples=200)
@given(where=st.integers(0, 200), removed=st.integers(0, 3), added=made_of(*NUMBERS, "&", "=", "%", "by", "expires"))
def test_a_changed_link_opens_nothing_new(target, where, removed, added):
    path, query = target.owner.call("get_link", path="d/wide.txt").text.split("?")
    changed = query[:where] + quote(added, safe="&=%") + query[where + removed :]
    headers = {"Authorization": ""}
    status = target.owner.http.get(f"{path}?{changed}", headers=headers).status_code
    assert status == 401 or set(query.split("&")) <= set(changed.split("&"))
    assert target.owner.http.get(f"/files/d/a.py?{changed}", headers=headers).status_code == 401


@settings(max_examples=150)
@given(cells=made_of(*NUMBERS, "B", "D", "ZZZZ", "é", ":", ":", "$", "!", "Sheet", "'", " "), offset=st.integers(1, 12))
def test_cell_ranges(target, cells, offset):
    check(target, "read_file", path="a.xlsx", cells=cells, offset=offset, limit=1)
    check(target, "edit_sheet", path="a.xlsx", cells=[{"cell": cells, "formula": f"=SUM({cells})"}], dry_run=True)


@settings(max_examples=100)
@given(inner=made_of("/", "/", ".", "..", "d", "a.py", "m.eml", "a.zip", ".env", ".ENV", "up.txt", "\\", "\0", "é"))
def test_container_paths(target, inner):
    for tool in ("read_file", "read_binary_file", "list_files", "get_file_info", "get_outline"):
        check(target, tool, path="a.zip/" + inner)
    check(target, "search_text", pattern=".", regex=True, path="a.zip/" + inner)


PATCH_LINES = [
    *(
        "--- a/a.log",
        "+++ b/a.log",
        "--- /dev/null",
        "+++ /dev/null",
        "+++ b/.env",
        '+++ "b/\\q\\777"',
        "--- ../outside/a.py",
    ),
    *("diff --git a/a.log b/a.log", "diff --git a b c", "rename from a.log", "rename to out/b", "copy from .env"),
    *("copy to b", "new file mode 100644", "deleted file mode 100644", "@@ -1 +1 @@", "@@ -0,0 +9,9 @@", "@@", "@@ a"),
    *(
        "*** Begin Patch",
        "*** End Patch",
        "*** End of File",
        "*** Update File: a.log",
        "*** Add File: b",
        "*** Move to: c",
    ),
    *(" a", "-a", "+b", "-password=[secret]", "+x=[secret]", "\\ No newline at end of file", ""),
]


@settings(max_examples=300)
@given(
    opening=st.sampled_from([[], PATCH_LINES[:2], ["*** Begin Patch", "*** Update File: a.log"]]),
    lines=st.lists(st.sampled_from(PATCH_LINES) | st.text(max_size=3), max_size=8),
)
def test_patches(target, opening, lines):
    check(target, "apply_patch", patch="\n".join([*opening, *lines, "*** End Patch"]), dry_run=True)


@settings(max_examples=150)
@given(mark=CURSORS | st.lists(st.integers(-3, 400), min_size=3, max_size=3).map("{0[0]}:{0[1]}:{0[2]}:".format))
def test_follow_marks_and_fingerprints(target, mark):
    for path in ("a.log", "d/wide.txt"):
        check(target, "read_file", path=path, after=mark, max_bytes=16)
        check(target, "read_file", path=path, seen=mark)
