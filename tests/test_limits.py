"""Input just past each limit is refused, by a server whose memory is capped."""

import re
import resource
import sys
import zlib
from pathlib import Path

import pytest

from readroom import limits
from tests.support.server import OWNER_TOKEN, Server, write_tree

EDIT = {"old_text": "a", "new_text": "b"}
PAST = {
    "path": ("read_file", {"path": "é/" * 1365 + "ab"}, "longer than 4096 bytes"),
    "depth": ("read_file", {"path": "a/" * 129}, "more than 128 folders deep"),
    "links": ("read_file", {"path": "hop9"}, "more than 8 links"),
    "pattern": ("search_text", {"pattern": "a" * 2001}, "1 to 2000 characters"),
    "context": ("search_text", {"pattern": "a", "context": 21}, "less than or equal to 20"),
    "glob": ("list_files", {"glob": "a" * 1001}, "1 to 1000 characters"),
    "expansion": ("list_files", {"glob": "{1..129}"}, "over 128 patterns"),
    "explosive expansion": ("list_files", {"glob": "{1..99999999999}{a,b}" * 9}, "over 128 patterns"),
    "wildcards": ("list_files", {"glob": "*a" * 9}, "8 wildcards at most"),
    "batch": ("read_multiple_files", {"paths": ["a.txt"] * 101}, "at most 100 items"),
    "edits": ("edit_file", {"path": "a.txt", "edits": [EDIT] * 201}, "at most 200 items"),
    "document": ("read_file", {"path": "huge.pdf"}, "larger than 200 MB"),
    "outline": ("get_outline", {"path": "huge.py"}, "over 8 MB"),
    "edited file": ("edit_file", {"path": "huge.txt", "edits": [EDIT]}, "32 MB"),
}
WITHIN = {
    "links": ("read_file", {"path": "hop8"}),
    "pattern": ("search_text", {"pattern": "b" * 2000, "path": "a.txt", "context": 20}),
    "expansion": ("list_files", {"glob": "{1..128}"}),
    "wildcards on a name made to backtrack": ("list_files", {"glob": "*a" * 7 + "*b"}),
    "batch": ("read_multiple_files", {"paths": ["a.txt"] * 100}),
}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    base = tmp_path_factory.mktemp("capped")
    root = write_tree(
        base / "data", {"a.txt": "a", "huge.pdf": "%PDF-", "huge.py": "#" * (8 * 2**20 + 1), "a" * 255: ""}
    )
    write_tree(root, {"huge.txt": "x" * (32 * 2**20) + "a"})
    with (root / "huge.pdf").open("ab") as file:
        file.truncate(200 * 2**20 + 1)
    for hop in range(1, 10):
        (root / f"hop{hop}").symlink_to(f"hop{hop - 1}" if hop > 1 else "a.txt")
    with Server(root, base / "state", "--writable", "--max-upload-size", "1MB") as server:
        if sys.platform == "linux":
            resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (600 * 2**20, resource.RLIM_INFINITY))
        yield server
        assert server.peak_memory() < 200 * 2**20


@pytest.mark.parametrize(("tool", "arguments", "message"), PAST.values(), ids=PAST)
def test_past_the_limit(capped, tool, arguments, message):
    refusal = capped.owner.refusal(tool, **arguments)
    assert message in refusal
    assert len(refusal) < 1000


@pytest.mark.parametrize(("tool", "arguments"), WITHIN.values(), ids=WITHIN)
def test_at_the_limit(capped, tool, arguments):
    assert not capped.owner.attempt(tool, **arguments).is_error


@pytest.mark.parametrize(
    ("line", "length"), [("POST /mcp", 8 * 2**20 + 1), ("POST /mcp", 10**12), ("PUT /files/new", 2**20 + 1)]
)
def test_a_body_is_refused_before_it_is_sent(capped, line, length):
    headers = f"Authorization: Bearer {OWNER_TOKEN}\r\nContent-Type: application/json\r\nContent-Length: {length}"
    with capped.connect() as connection:
        connection.sendall(f"{line} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_body_of_unstated_length_is_refused_as_it_passes_the_limit(capped):
    chunks = (b" " * 2**20 for _ in range(9))
    assert (
        capped.owner.http.post("/mcp", content=chunks, headers={"Content-Type": "application/json"}).status_code == 413
    )


def test_endless_headers_are_cut_off(capped):
    with capped.connect() as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET / HTTP/1.1\r\nX: ")
        for _ in range(2000):
            connection.sendall(b"x" * 32_768)


def test_a_converter_that_asks_for_too_much_memory_is_stopped(capped):
    packer = zlib.compressobj(1)
    stream = b"".join([*(packer.compress(b"0 0 m 1 1 l S\n" * 100_000) for _ in range(150)), packer.flush()])
    (capped.root / "hungry.pdf").write_bytes(
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R>>endobj\n"
        + b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream endobj\n" % (len(stream), stream)
        + b"trailer<</Root 1 0 R>>\n"
    )
    assert "more memory than one call may use" in capped.owner.refusal("read_file", path="hungry.pdf")
    assert capped.owner.call("read_file", path="a.txt").text == "a"


def test_the_docs_have_a_row_for_each_limit():
    table = (Path(__file__).parents[1] / "docs/limits.md").read_text()
    units = {"KB": limits.KB, "MB": limits.MB, "GB": limits.GB, "days": limits.DAY}
    rows = re.findall(r"\| ([\d,]+) ?(\w*)[^|]*\| `(\w+)` \|$", table, re.MULTILINE)
    documented = {name: int(number.replace(",", "")) * units.get(unit, 1) for number, unit, name in rows}
    assert documented == {
        name: value for name, value in vars(limits).items() if name.isupper() and name not in (*units, "DAY")
    }
