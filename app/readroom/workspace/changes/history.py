"""The history of changes, as much of it as one caller may see."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection

from readroom.errors import NotFound
from readroom.names import shown
from readroom.storage.journal import history
from readroom.storage.journal.history import EXPIRED, EXPIRING, OBSERVED, Change, Selection
from readroom.storage.journal.paths import is_within
from readroom.storage.journal.steps import LENGTH, State, Step, same
from readroom.storage.tree.walker import FILE, FOLDER
from readroom.units import clipped, time_text
from readroom.workspace.changes.differences import Comparison, comparison_of, difference
from readroom.workspace.changes.net import net_effect
from readroom.workspace.changes.visibility import Viewer, recorded_path, viewing
from readroom.workspace.context import Workspace
from readroom.workspace.cursor import Cursor

_PAGE = 50
_FILES_PAGE = 200
_NAMED_STEPS = 3
_PATH_CHARACTERS = 200
_NOTE_BYTES = 400


class Record(NamedTuple):
    id: str
    time: float
    who: str
    action: str
    summary: str
    undoes: str | None  # None for an undo of several.
    undone_by: str | None
    may_undo: bool
    expired: bool  # What it replaced is no longer kept.
    on_host: bool
    files: int


class FileChange(NamedTuple):
    path: str
    verb: str  # created, changed, appended to, shortened, deleted or moved
    is_folder: bool
    moved_from: str | None

    def __str__(self) -> str:
        path = clipped(shown(self.path), _PATH_CHARACTERS)
        if self.is_folder:
            path += "/"
        if self.moved_from is not None:
            return f"moved {clipped(shown(self.moved_from), _PATH_CHARACTERS)} to {path}"
        return f"{self.verb} {path}"


class NetDiff(NamedTuple):
    changes: int
    files: int
    lines: list[str]  # A page of them: one for each file, and then the diffs.
    cursor: str | None


def file_change(step: Step) -> FileChange:
    if step.moved_from is not None:
        verb = "moved"
    elif not (step.before and step.after):
        verb = "created" if step.after else "deleted"
    elif step.kind == LENGTH:
        verb = "appended to" if step.after.digest else "shortened"
    else:
        verb = "changed"
    return FileChange(step.path, verb, step.kind == FOLDER, step.moved_from)


def summarise(visible: list[Step]) -> str:
    if len(visible) <= _NAMED_STEPS:
        named = [step for step in visible if not step.is_plain_folder] or visible
        return ", ".join(str(file_change(step)) for step in named)
    topmost = sorted(visible, key=lambda step: step.path.count("/"))[:_NAMED_STEPS]
    return f"{', '.join(str(file_change(step)) for step in topmost)} and {len(visible) - _NAMED_STEPS} more"


def looks_like_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{12}", text) is not None


def last_change(workspace: Workspace, path: str, now: State | None) -> Change | None:
    """The change that gave a path its present state, or None if the host did."""
    with viewing(workspace) as viewer:
        for change, steps in islice(viewer.changes(path, Selection(with_host=False)), 1):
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


def _record(viewer: Viewer, change: Change, visible: list[Step], bearing: list[Step]) -> Record:
    return Record(
        change.id,
        change.time,
        change.who,
        change.action,
        summarise(bearing),
        change.undoes[0] if len(change.undoes) == 1 else None,
        None,
        viewer.may_undo(change),
        change.status in (EXPIRING, EXPIRED),
        change.status == OBSERVED,
        sum(not step.is_plain_folder for step in visible),
    )


def _with_undos(connection: Connection, records: list[Record]) -> list[Record]:
    undone_by = history.undone_by(connection, [record.id for record in records])
    return [record._replace(undone_by=undone_by.get(record.id)) for record in records]


def recent(
    workspace: Workspace,
    path: str,
    since: float,
    cursor: str | None,
    *,
    after: str | None = None,
    until: float | None = None,
    who: str | None = None,
) -> tuple[list[Record], bool]:
    """A page of changes between two times and later than the change `after`, and whether there are more."""
    path = recorded_path(workspace, path)
    with viewing(workspace) as viewer:
        before = viewer.number_of(Cursor.parse(cursor, 0).path) if cursor else None
        seen = viewer.changes(path, Selection(viewer.number_of(after) if after else 0, before, since, until, who))
        page = [
            _record(viewer, change, list(viewer.steps(change)) if path else steps, steps)
            for change, steps in islice(seen, _PAGE)
        ]
        return _with_undos(viewer.connection, page), any(seen)


def cursor_after(record: Record) -> str:
    return str(Cursor((), record.id))


def files(workspace: Workspace, change_id: str, offset: int = 0) -> tuple[list[FileChange], int]:
    """A page of what a change did, and how many things that is in all."""
    with viewing(workspace) as viewer:
        visible = list(viewer.steps(viewer.find(change_id)))
    visible = [step for step in visible if not step.is_plain_folder] or visible
    return [file_change(step) for step in visible[offset : offset + _FILES_PAGE]], len(visible)


def detail(workspace: Workspace, change_id: str, path: str, cursor: str | None) -> tuple[Record, list[str], str | None]:
    """A change, a page of its diff within `path`, and the cursor for the next page."""
    position = Cursor.parse(cursor, 2) if cursor else None
    with viewing(workspace) as viewer:
        change = viewer.find(change_id)
        visible = list(viewer.steps(change))
        record = _with_undos(viewer.connection, [_record(viewer, change, visible, visible)])[0]
        path = recorded_path(workspace, path)
        steps = [step for step in visible if viewer.bears_on(change, step, path)]
    if not steps:
        raise NotFound(
            f"Change {change.id} did not touch {clipped(shown(path), 300)}. Leave out path to see all of it."
        )
    if position:
        position.names_below(change.id)  # Refuses the cursor of another change.
    room = workspace.result_bytes - 4 * len(record.summary) - _NOTE_BYTES
    comparisons = [comparison_of(workspace, change, step) for step in steps]
    lines, following = diff_page(workspace, comparisons, position.numbers if position else (0, 0), room)
    return record, lines, following and str(Cursor(following, change.id))


def net_diff(
    workspace: Workspace,
    path: str,
    since: float,
    cursor: str | None,
    *,
    after: str | None = None,
    who: str | None = None,
) -> NetDiff:
    path, position = recorded_path(workspace, path), Cursor.parse(cursor, 2) if cursor else None
    with viewing(workspace) as viewer:
        selection = Selection(viewer.number_of(after) if after else 0, None, since, None, who)
        if position:  # A later page is of the same changes, though time has passed and more have been made.
            oldest, _, newest = position.path.partition("-")
            selection = Selection(viewer.number_of(oldest) - 1, viewer.number_of(newest) + 1, who=who)
        found = list(viewer.changes(path, selection))[::-1]
        comparisons = net_effect(workspace, viewer, found)
    names = [str(file_change(one.step)) for one in comparisons]
    with_diffs = [one for one in comparisons if one.step.kind in (FILE, LENGTH) and not one.step.is_move]
    start = position.numbers if position else (0, 0)
    lines, following = diff_page(workspace, [*names, *with_diffs], start, workspace.result_bytes - _NOTE_BYTES)
    cursor = following and str(Cursor(following, f"{found[0][0].id}-{found[-1][0].id}"))
    return NetDiff(len(found), len({one.step.path for one in comparisons}), lines, cursor)


def diff_page(
    workspace: Workspace, parts: Sequence[str | Comparison], start: Sequence[int], room: int
) -> tuple[list[str], tuple[int, int] | None]:
    """As many lines as fit, from a part and a line of it, and where the next page starts."""
    first, skip = (max(number, 0) for number in start)
    lines: list[str] = []
    for index, part in enumerate(parts[first:], first):
        if isinstance(part, str):
            rows = [part]
        else:
            rows = [] if skip else [f"--- {file_change(part.step)}"]
            rows += difference(workspace, part, max(skip - 1, 0), room)
        for number, line in enumerate(rows, skip):
            if (room := room - len(line.encode()) - 1) < 0 and lines:
                return lines, (index, number)
            lines.append(line)
        skip = 0
    return lines, None
