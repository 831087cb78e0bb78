"""The record of reads, for the owner."""

import time
from typing import NamedTuple

from readroom.access import readers
from readroom.access.callers import require_owner
from readroom.access.readers import Question, Reads
from readroom.storage.state.database import Database
from readroom.storage.tree.walker import View
from readroom.units import counted
from readroom.workspace.context import Workspace
from readroom.workspace.cursor import Cursor

_PAGE = 200


class Row(NamedTuple):
    reads: Reads
    cursor: str  # Goes on from this row.


class Page(NamedTuple):
    rows: list[Row]
    cursor: str | None
    gaps: list[str]  # Why the record may be incomplete.


def real_path(view: View, given: str) -> str:
    with view.locate(given) as place:
        return place.path


def lost_notes(database: Database, since: float) -> list[str]:
    if lost := readers.lost_since(database, since):
        return [f"{counted(lost, 'read')} could not be stored while the database was down. The server's log has them"]
    return []


def _cursor(position: int) -> str:
    return str(Cursor((position,), "reads"))


def page(workspace: Workspace, question: Question, cursor: str | None) -> Page:
    require_owner(workspace.caller, "see who read what")
    shared, policy = workspace.shared, workspace.view.policy
    database, skip = shared.journal.database, 0
    if cursor:
        skip = min(max(Cursor.parse(cursor, 1).numbers[0], 0), 2**62)
    since = max(question.since, time.time() - shared.settings.reads_age)
    question = question._replace(path=real_path(workspace.view, question.path), since=since)
    shared.usage.flush()
    found = readers.newest_first(database, question, skip, _PAGE + 1)
    rows = [
        Row(reads, _cursor(position))
        for position, reads in enumerate(found[:_PAGE], skip)
        if policy.visibility(reads.path, False) is not None  # It may have been denied since.
    ]
    gaps = lost_notes(database, since)
    if shared.usage.is_behind:
        gaps.append("The latest reads are missing, because the database does not take them. The server's log has them")
    return Page(rows, _cursor(skip + _PAGE) if len(found) > _PAGE else None, gaps)
