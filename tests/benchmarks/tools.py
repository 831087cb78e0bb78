"""Every other tool and route, on a usual input and on one ten times its size, beside the baseline where it has one."""

import base64
import io
import itertools
import json
import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import openpyxl

from tests.benchmarks import inputs, servers
from tests.benchmarks.report import duration, heading, medians, missed, row
from tests.benchmarks.wire import LEGACY, Connection
from tests.support.containers import zip_of
from tests.support.server import OWNER_TOKEN, write_tree

MOST_GROWTH = 15  # Ten times the job, and room for noise.
NO_SLOWER = ("Write a new file of 30 KB", "Edit a file of 30 KB")  # Than the baseline.
CASES = []
turns = itertools.count()


class Bench(NamedTuple):
    root: Path
    ours: Connection
    peer: Connection

    def put(self, name, content):
        """Write a file, or a folder from a dict, under a name that has not been used."""
        path = f"{next(turns)}-{name}"
        write_tree(self.root / path, content) if isinstance(content, dict) else write_tree(self.root, {path: content})
        return path

    def host(self, path):
        return str(self.root / path)

    def change(self, tool, **arguments):
        return re.search(r"change=(\w+)", self.ours.call(tool, **arguments)[-1])[1]


def case(work, size):
    """A case gives a call of ours, then the baseline's if there is one. Each checks its reply."""
    return lambda prepare: CASES.append((work, size, prepare))


def expecting(text, call, /, *arguments, **named):
    def checked():
        assert text in "".join(filter(None, call(*arguments, **named)))

    return checked


def modules(count):
    return {f"p{n // 20}/m{n}.py": f"marker_a = 1\n{text}" for n, text in enumerate(inputs.texts(4096, count))}


@case("List a folder of 10,000 entries, first page", 10_000)
def list_wide(bench, count):
    path = bench.put("wide", {f"{n:06}.txt": "" for n in range(count)})
    yield expecting("000001.txt", bench.ours.call, "list_files", path=path)
    yield expecting("000001.txt", bench.peer.call, "list_directory", path=bench.host(path))


@case("List a folder of 30 entries", 30)
def list_narrow(bench, count):
    path = bench.put("narrow", {f"{n:06}.txt": "" for n in range(count)})
    yield expecting("000001.txt", bench.ours.call, "list_files", path=path)
    yield expecting("000001.txt", bench.peer.call, "list_directory_with_sizes", path=bench.host(path))


@case("The tree of 500 files", 500)
def tree(bench, count):
    path = bench.put("tree", modules(count))
    yield expecting("p1/", bench.ours.call, "list_files", path=path)
    yield expecting('"p1"', bench.peer.call, "directory_tree", path=bench.host(path))


@case("Search 500 files", 500)
def search(bench, count):
    path = bench.put("search", modules(count) | {"z.txt": "one needle here"})
    yield expecting("z.txt:1:", bench.ours.call, "search_text", pattern="one needle", path=path)


@case("Facts of a 30 KB file", 30_000)
def facts(bench, size):
    path = bench.put("a.py", "x = 1\n" * (size // 6))
    yield expecting(f"{size} bytes", bench.ours.call, "get_file_info", path=path)
    yield expecting(f"size: {size}", bench.peer.call, "get_file_info", path=bench.host(path))


@case("Read 5 files of 500 B at once", 5)
def batch(bench, count):
    texts = inputs.texts(500, count)
    paths = [bench.put("a.py", text) for text in texts]
    yield expecting(texts[-1], bench.ours.call, "read_multiple_files", paths=paths)
    yield expecting(texts[-1], bench.peer.call, "read_multiple_files", paths=list(map(bench.host, paths)))


@case("Read a binary file of 100 KB", 100_000)
def binary(bench, size):
    path, encoded = bench.put("a.mp3", inputs.noise(size)), base64.b64encode(inputs.noise(size))

    def read(connection, tool, name):
        assert encoded in connection.exchange(connection.tool_request(tool, {"path": name}))

    yield partial(read, bench.ours, "read_binary_file", path)
    yield partial(read, bench.peer, "read_media_file", bench.host(path))


@case("Outline a file of 100 functions", 100)
def outline_file(bench, count):
    path = bench.put("a.py", "".join(f"def f{n}(a, b):\n" + "    a += b * 2\n" * 12 for n in range(count)))
    yield expecting(f"def f{count - 1}(", bench.ours.call, "get_outline", path=path)


@case("Outline a folder of 50 files", 50)
def outline_folder(bench, count):
    yield expecting("m49.py", bench.ours.call, "get_outline", path=bench.put("outline", modules(count)))


@case("Read a new PDF of 20 pages", 20)
def new_pdf(bench, pages):
    data = inputs.book(pages)
    paths = (bench.put("a.pdf", data + b"%%%d\n" % turn) for turn in turns)
    yield lambda: expecting(f"of {pages}", bench.ours.call, "read_file", path=next(paths), pages="2")()


@case("Read a page of that PDF again", 20)
def known_pdf(bench, pages):
    yield expecting(f"of {pages}", bench.ours.call, "read_file", path=bench.put("a.pdf", inputs.book(pages)), pages="2")


@case("Read a new spreadsheet of 1,000 rows", 1000)
def spreadsheet(bench, rows):
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for number in range(rows):
        workbook.active.append([f"item {number}", number, number / 7, "in stock"])
    workbook.save(saved)
    # Each has another archive comment, so none is in the cache.
    paths = (bench.put("a.xlsx", saved.getvalue()[:-2] + b"\x08\0%08d" % turn) for turn in turns)
    yield lambda: expecting("item 7", bench.ours.call, "read_file", path=next(paths))()


@case("Write a new file of 30 KB", 30_000)
def write(bench, size):
    def create(connection, spell):
        path, content = f"{next(turns)}-new.py", f"{next(turns)}\n" + "x = 1\n" * (size // 6)
        connection.call("write_file", path=spell(path), content=content)
        assert (bench.root / path).read_text() == content

    yield partial(create, bench.ours, str)
    yield partial(create, bench.peer, bench.host)


@case("Edit a file of 30 KB", 30_000)
def edit(bench, size):
    def edits(connection, spell, old, new):
        path = bench.put("a.py", "count = 0;\n" + "".join(inputs.texts(3000, size // 3000)))
        for n in itertools.count():
            wanted = [{old: f"count = {n};", new: f"count = {n + 1};"}]
            assert f"+count = {n + 1};" in connection.call("edit_file", path=spell(path), edits=wanted)[0]
            yield

    yield partial(next, edits(bench.ours, str, "old_text", "new_text"))
    yield partial(next, edits(bench.peer, bench.host, "oldText", "newText"))


@case("Patch 5 files", 5)
def patch(bench, count):
    path, marks = bench.put("patch", modules(count)), itertools.pairwise(itertools.chain(["a"], turns))

    def apply():
        old, new = next(marks)
        hunk = f"@@\n-marker_{old} = 1\n+marker_{new} = 1\n"
        updates = "".join(f"*** Update File: {path}/p{n // 20}/m{n}.py\n{hunk}" for n in range(count))
        bench.change("apply_patch", patch=f"*** Begin Patch\n{updates}*** End Patch\n")

    yield apply


@case("Edit a Word file of 200 paragraphs", 200)
def edit_word(bench, count):
    path, days = f"{next(turns)}.docx", itertools.pairwise(itertools.chain([0], turns))
    clauses = "".join(f"Clause {n}. The tenant keeps the premises in good repair.\n\n" for n in range(count))
    bench.change("write_file", path=path, content=clauses + "Rent is due in 0 days.")

    def edit():
        old, new = (f"due in {number} days" for number in next(days))
        bench.change("edit_file", path=path, edits=[{"old_text": old, "new_text": new}])

    yield edit


@case("Restore a version of 30 KB", 30_000)
def restore(bench, size):
    path, versions = f"{next(turns)}-kept.txt", [None]
    for line in ("first\n", "other\n"):
        known = {"version": versions[-1]} if versions[-1] else {}
        note = bench.ours.call("write_file", path=path, content=line * (size // 6), **known)[-1]
        versions.append(re.search(r"version=(\w+)", note)[1])
    in_turn = itertools.cycle(versions[1:])
    yield lambda: bench.change("restore_file", path=path, version=next(in_turn))


@case("Read a member of a new zip of 100 files", 100)
def member(bench, count):
    data = zip_of(modules(count))
    paths = (bench.put("a.zip", data[:-2] + b"\x08\0%08d" % turn) for turn in turns)
    yield lambda: expecting("marker_a", bench.ours.call, "read_file", path=f"{next(paths)}/p0/m7.py")()


@case("Append a line to a log of 20 MB", 200_000)
def append(bench, lines):
    inputs.write_log(bench.root / (path := bench.put("a.log", "")), lines)
    yield lambda: bench.change("write_file", path=path, content=f"line {next(turns)}\n", append=True)


@case("Replace text in 20 files", 20)
def replace(bench, count):
    path = bench.put("replace", modules(count))
    words = itertools.pairwise(itertools.chain(["marker_a"], (f"marker_{turn}_" for turn in turns)))

    def rename():
        old, new = next(words)
        assert f"in {count} files" in bench.ours.call("replace_text", pattern=old, replacement=new, path=path)[0]

    yield rename


@case("Move a folder of 100 files", 100)
def move(bench, count):
    def moves(connection, spell):
        source = bench.put("move", modules(count))
        for turn in turns:
            connection.call("move_file", source=spell(source), destination=spell(source := f"{turn}-moved"))
            assert (bench.root / source).is_dir()
            yield

    yield partial(next, moves(bench.ours, str))
    yield partial(next, moves(bench.peer, bench.host))


@case("Copy a folder of 100 files", 100)
def copy(bench, count):
    source = bench.put("copy", modules(count))
    yield lambda: bench.change("copy_file", source=source, destination=f"{next(turns)}-copied")


@case("Delete a folder of 100 files, and undo that", 100)
def delete(bench, count):
    path = bench.put("delete", modules(count))
    yield lambda: bench.change("undo_change", change=bench.change("delete_file", path=path, recursive=True))


@case("Upload 20 MB", 20_000_000)
def upload(bench, size):
    data = inputs.noise(size)

    def put():
        assert json.loads(bench.ours.upload(f"/files/{next(turns)}.bin", data))["size"] == size

    yield put


@case("Download 20 MB with curl", 20_000_000)
def download(bench, size):
    data = inputs.noise(size)
    url = f"http://127.0.0.1:{bench.ours.socket.getpeername()[1]}/files/{bench.put('a.bin', data)}"
    curl = partial(servers.output_of, "curl", "-s", "-H", f"Authorization: Bearer {OWNER_TOKEN}", url)
    assert curl() == data

    def get():
        assert int(curl("-o", os.devnull, "-w", "%{size_download}")) == size

    yield get


def compare(work, usual, tenfold):
    growth = tenfold[0] / usual[0]
    peers = " and ".join(duration(seconds) for seconds in (*usual[1:], *tenfold[1:]))
    if growth > MOST_GROWTH or (work in NO_SLOWER and usual[0] > usual[1]):
        missed.append(work)
    row(work, duration(usual[0]), duration(tenfold[0]), f"{growth:.1f}×" + " **missed**" * (work in missed), peers)


def scaling_heading():
    heading("Usual work", "Time", "At ten times the size", "Growth", "Baseline, at both sizes")


def run(folder):
    root = write_tree(folder / "tools", {"README.md": ""})
    scaling_heading()
    with servers.readroom(root, "--writable") as ours, servers.baseline(root) as theirs:
        for work, size, prepare in CASES:
            with ours.connect() as connection, theirs.connect(LEGACY) as peer:
                calls = [list(prepare(Bench(root, connection, peer), n)) for n in (size, 10 * size)]
                compare(work, *(medians(*pair) for pair in calls))
