"""`readroom check`: what a server would hide and mask. It prints paths, lines and kinds, and never a value."""

import tempfile
from collections import Counter
from pathlib import Path

from readroom.config import Settings
from readroom.names import shown
from readroom.units import counted
from readroom.workspace.content import Contents
from readroom.workspace.conversions import Converter
from readroom.workspace.findings import HIDDEN
from readroom.workspace.served import owners_view
from readroom.workspace.survey import UNCHECKED, survey


def check(settings: Settings) -> None:
    counts: Counter[str] = Counter()
    masked_files = set()
    with tempfile.TemporaryDirectory(prefix="readroom-check-") as folder:
        converter = Converter(Path(folder))
        try:
            for path, line, kind in survey(Contents(owners_view(settings), converter, None)):
                counts[kind] += 1
                if line is None:
                    print(f"{shown(path)}: {kind}")
                else:
                    masked_files.add(path)
                    print(f"{shown(path)}:{line}: masked {kind}")
        finally:
            converter.pool.retire(0)
    hidden, unchecked = counts.pop(HIDDEN, 0), counts.pop(UNCHECKED, 0)
    values, files = counted(counts.total(), "value"), counted(len(masked_files), "file")
    print(f"{counted(hidden, 'path')} hidden. {values} masked in {files}.")
    if unchecked:
        print(f"{counted(unchecked, 'path')} could not be checked.")
    print("Secrets of no known shape, and those in scans and binary files, are not found. Hide them with --deny.")
