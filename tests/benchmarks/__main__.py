"""`make bench`, or `make bench ARGS="reads logs"` for some parts. A wrong reply or a missed target fails it."""

import compileall
import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

import readroom
from tests.benchmarks import report

PARTS = (
    "reads",
    "record",
    "trees",
    "index",
    "passages",
    "logs",
    "documents",
    "tables",
    "tools",
    "changes",
    "history",
    "transports",
)

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"No part is named {unknown.pop()}. The parts are: {' '.join(PARTS)}.")
compileall.compile_dir(Path(readroom.__file__).parent, quiet=1)  # As an install does.
print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for part in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory(prefix="readroom-bench-") as folder:
        importlib.import_module(f"tests.benchmarks.{part}").run(Path(folder).resolve())
sys.exit("\nMissed: " + "; ".join(report.missed) if report.missed else None)
