"""`readroom reads`."""

import argparse
import sys
import time

from readroom.access import readers
from readroom.access.readers import Question, Reads
from readroom.cli.tables import print_table
from readroom.names import shown
from readroom.storage.state.database import Database
from readroom.units import parse_duration, time_text
from readroom.workspace.people.reads import lost_notes

_COLUMNS = {
    "read": ("LAST", "TIMES", "WHO", "CLIENT", "HOW", "PATH"),
    "file": ("LAST", "TIMES", "PEOPLE", "PATH"),
    "person": ("LAST", "TIMES", "FILES", "WHO"),
}


def _cells(found: Reads) -> dict[str, str]:
    counts = {"TIMES": str(found.times), "PEOPLE": str(found.people), "FILES": str(found.files)}
    names = {"WHO": found.who, "CLIENT": found.client or "-", "HOW": found.tool, "PATH": shown(found.path)}
    return {"LAST": time_text(found.last), **counts, **names}


def print_reads(arguments: argparse.Namespace, database: Database) -> None:
    since = time.time() - parse_duration(arguments.since) if arguments.since else 0
    path = "/".join(name for name in arguments.path.split("/") if name not in ("", "."))
    found = readers.newest_first(database, Question(path, arguments.who, since, arguments.by), 0, sys.maxsize)
    titles = _COLUMNS[arguments.by]
    print_table([titles, *([cells[title] for title in titles] for cells in map(_cells, found))])
    for note in lost_notes(database, since):
        print(f"readroom: {note}.", file=sys.stderr)
