"""The history of changes, as much of it as one caller may see."""

import contextlib
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection

from readroom import limits
from readroom.errors import NotFound
from readroom.names import shown
from readroom.storage.journal import history
from readroom.storage.journal.history import DONE, Change
from readroom.storage.journal.paths import is_within
from readroom.storage.journal.steps import LENGTH, State, Step, same
from readroom.storage.tree.walker import FILE, FOLDER
from readroom.units import clipped, time_text
from readroom.workspace.changes.differences import difference
from readroom.workspace.changes.visibility import Viewer
from readroom.workspace.context import Workspace
from readroom.workspace.cursor import Cursor

_PAGE = 50
_NAMED_STEPS = 3
_PATH_CHARACTERS = 200


class Record(NamedTuple):
    id: str
    time: float
    who: str
    action: str
    summary: str
    undoes: str | None
    undone_by: str | None
    may_undo: bool
    expired: bool  # What it replaced is no longer kept.


@contextlib.contextmanager
def viewing(workspace: Workspace) -> Iterator[Viewer]:
    with workspace.shared.journal.database.transaction() as connection:
        yield Viewer(workspace, connection)


def _describe(step: Step) -> str:
    path = clipped(shown(step.path), _PATH_CHARACTERS)
    if step.kind == FOLDER:
        path += "/"
    if step.moved_from is not None:
        return f"moved {clipped(shown(step.moved_from), _PATH_CHARACTERS)} to {path}"
    if step.before and step.after:
        return f"{'changed' if step.kind != LENGTH else 'appended to' if step.after.digest else 'shortened'} {path}"
    return f"{'created' if step.after else 'deleted'} {path}"


def summarise(visible: list[Step]) -> str:
    if len(visible) <= _NAMED_STEPS:
        return ", ".join(map(_describe, [step for step in visible if not step.is_plain_folder] or visible))
    topmost = sorted(visible, key=lambda step: step.path.count("/"))[:_NAMED_STEPS]
    return f"{', '.join(map(_describe, topmost))} and {len(visible) - _NAMED_STEPS} more"


def looks_like_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{12}", text) is not None


def last_change(workspace: Workspace, path: str, now: State | None) -> Change | None:
    """The change that gave a path its present state, or None if the host did."""
    with viewing(workspace) as viewer:
        for change, steps in islice(viewer.changes(path), 1):
            if _leads_to(change, steps[-1], path, now):
                return change
    return None


def blame(workspace: Workspace, path: str, now: State | None) -> str:
    if change := last_change(workspace, path, now):
        return f"by {change.who} at {time_text(change.time)} (change={change.id})"
    return "on the host, outside readroom"


def _leads_to(change: Change, step: Step, path: str, now: State | None) -> bool:
    if step.after and (step.is_move or (step.after.kind, step.after.digest) == (FILE, None)):
        # A move or a return records no content, but it leaves the file's time as it was.
        arrived = is_within(path, step.path)
        return bool(now and (now.mtime_ns or 0) <= change.time * 1e9) if arrived else now is None
    if step.path != path:
        return now is not None and now.kind == FOLDER
    if step.kind == LENGTH and now and step.after:
        return now.size == step.after.size
    return same(step.after, now)


def _record(viewer: Viewer, change: Change, visible: list[Step]) -> Record:
    facts = change.id, change.time, change.who, change.action, summarise(visible), next(iter(change.undoes), None)
    return Record(*facts, None, viewer.may_undo(change), change.status != DONE)


def _with_undos(connection: Connection, records: list[Record]) -> list[Record]:
    undone_by = history.undone_by(connection, [record.id for record in records])
    return [record._replace(undone_by=undone_by.get(record.id)) for record in records]


def _recorded_path(workspace: Workspace, given: str) -> str:
    view = workspace.view
    path = "/".join(view.root.split(given))
    if view.policy.visibility(path, True) is None:
        raise view.policy.refusal(path)
    # Only what the caller may see is resolved, so that the answer never shows whether something hidden exists.
    if view.policy.visibility(path, False) is None:
        return path
    with view.locate(path) as place:
        return place.path


def recent(
    workspace: Workspace, path: str, since: float, cursor: str | None, *, after: str | None = None
) -> tuple[list[Record], bool]:
    """A page of changes from the time `since` and later than the change `after`, and whether there are more."""
    path = _recorded_path(workspace, path)
    with viewing(workspace) as viewer:
        before = viewer.find(Cursor.parse(cursor, 0).path).number if cursor else None
        seen = viewer.changes(path, before=before, after=viewer.find(after).number if after else 0, since=since)
        page = [_record(viewer, *found) for found in islice(seen, _PAGE)]
        return _with_undos(viewer.connection, page), any(seen)


def cursor_after(record: Record) -> str:
    return str(Cursor((), record.id))


def detail(workspace: Workspace, change_id: str, path: str, cursor: str | None) -> tuple[Record, list[str], str | None]:
    """A change, a page of its diff within `path`, and the cursor for the next page."""
    position = Cursor.parse(cursor, 2) if cursor else None
    with viewing(workspace) as viewer:
        change = viewer.find(change_id)
        visible = list(viewer.steps(change))
        record = _with_undos(viewer.connection, [_record(viewer, change, visible)])[0]
        path = _recorded_path(workspace, path)
        steps = [step for step in visible if viewer.bears_on(change, step, path)]
    if not steps:
        raise NotFound(
            f"Change {change.id} did not touch {clipped(shown(path), 300)}. Leave out path to see all of it."
        )
    first_step, skip = 0, 0
    if position:
        position.names_below(change.id)  # Refuses the cursor of another change.
        first_step, skip = (max(number, 0) for number in position.numbers)
    lines: list[str] = []
    room = limits.RESULT_BYTES - 4 * len(record.summary) - 400
    for index, step in enumerate(steps[first_step:], first_step):
        heading = [] if skip else ["--- " + _describe(step)]
        for number, line in enumerate(heading + difference(workspace, step, max(skip - 1, 0), room), skip):
            if (room := room - len(line.encode()) - 1) < 0:
                return record, lines, str(Cursor((index, number), change.id))
            lines.append(line)
        skip = 0
    return record, lines, None
