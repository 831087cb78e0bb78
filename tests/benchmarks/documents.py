"""First reads of documents, beside markitdown in a process that is already warm."""

import importlib
import itertools
import statistics
import subprocess
import sys
from pathlib import Path

from readroom import limits
from tests.benchmarks import report
from tests.benchmarks.documents_workbook import longest
from tests.support.server import Server

# It pins libraries of its own, so it has an environment of its own. `make bench` makes that.
PEER_PYTHON = Path(sys.prefix) / "markitdown/bin/python"
PEER = """
import sys, time
from markitdown import MarkItDown
converter = MarkItDown()
for line in sys.stdin:
    started = time.perf_counter()
    length = len(converter.convert(line.strip()).markdown)
    print(time.perf_counter() - started, length, flush=True)
"""
PEER_READS = ("docx", "xlsx", "xls", "pptx", "pdf")
ROUNDS = 5


def _forget_conversions(server):
    for entry in (server.state / "conversions.readroom").iterdir():
        entry.unlink()


def _our_seconds(server, name):
    _forget_conversions(server)
    return report.timed(lambda: server.owner.call("read_file", path=name))


def _peers_seconds(peer, path):
    print(path, file=peer.stdin, flush=True)
    seconds, length = peer.stdout.readline().split()
    assert int(length) > 100
    return float(seconds)


def _compare(server, peer, ending, scale, data):
    path = server.root / f"{scale}.{ending}"
    path.write_bytes(data)
    rounds = [(_our_seconds(server, path.name), _peers_seconds(peer, path)) for _ in range(ROUNDS + 1)][1:]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    work = f"First read of a {'usual' if scale == 1 else 'tenfold'} .{ending}, {len(data) // 1024} KB"
    report.result(work, report.duration(ours), f"markitdown: {report.duration(theirs)}", theirs / ours, at_least=3)


def _cell_edit(server):
    (server.root / "ledger.xlsx").write_bytes(longest(100_000))
    units = itertools.count(100)

    def edit():
        cells = [{"cell": "E50000", "number": next(units)}]  # A formula draws on it.
        assert server.owner.call("edit_sheet", path="ledger.xlsx", cells=cells).change

    [seconds] = report.medians(edit, rounds=3)
    report.result("Edit one cell of 100,000 rows", "", "", seconds, " s", at_most=2)


def run(folder):
    (folder / "data").mkdir()
    report.targets_heading()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with (
        Server(folder / "data", folder / "state", "--writable") as server,
        subprocess.Popen([PEER_PYTHON, "-c", PEER], **pipes) as peer,
    ):
        for family in ("word", "workbook", "slides", "pdf"):
            for ending, build in importlib.import_module(f"tests.benchmarks.documents_{family}").builders().items():
                for scale in (1, 10) if ending.lstrip(".") in PEER_READS else ():
                    _compare(server, peer, ending.lstrip("."), scale, build(scale))
        (server.root / "longest.xlsx").write_bytes(longest())
        seconds = _our_seconds(server, "longest.xlsx")
        work = "First page of a workbook of 1,048,576 rows"
        report.result(work, report.duration(seconds), "The limit", seconds, " s", at_most=limits.CONVERSION_SECONDS)
        _cell_edit(server)
