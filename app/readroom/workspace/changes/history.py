"""The history of changes, as much of it as one caller may see."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection

from readroom import limits
from readroom.errors import NotFound, Refusal
from readroom.formats import kinds
from readroom.formats.text import diffs
from readroom.formats.text.blocks import Binary, Text
from readroom.formats.text.rewriting import BRIEF_BYTES
from readroom.names import shown
from readroom.policy.rules import VISIBLE
from readroom.processes.queues import check_wanted
from readroom.storage.journal import history
from readroom.storage.journal.history import Change
from readroom.storage.journal.steps import LENGTH, State, Step, same
from readroom.storage.tree.walker import FILE, FOLDER, LINK
from readroom.units import clipped, size_text, time_text
from readroom.workspace.context import Workspace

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


def _sees(workspace: Workspace, path: str, kind: str) -> bool:
    view = workspace.view
    return view.root.serves(path) and view.policy.visibility(path, kind in (FOLDER, LINK)) == VISIBLE


def _visible(workspace: Workspace, steps: list[Step]) -> Iterator[Step]:
    """A move with one end hidden is seen as a creation or a deletion."""
    for step in steps:
        here = _sees(workspace, step.path, step.kind)
        there = step.moved_from is not None and _sees(workspace, step.moved_from, step.kind)
        if here:
            yield step if there or step.moved_from is None else Step(step.path, None, step.after)
        elif there and step.moved_from:
            yield Step(step.moved_from, step.after, None)


def may_undo(workspace: Workspace, change: Change) -> bool:
    """Folders on the way to what the caller may see were made for it, and can go with it."""
    policy = workspace.view.policy
    return workspace.writable and all(
        policy.visibility(path, True) is not None
        if step.kind == FOLDER and not step.moved_from
        else _sees(workspace, path, step.kind)
        for step in change.steps
        for path in filter(None, (step.path, step.moved_from))
    )


def _describe(step: Step) -> str:
    path = clipped(shown(step.path), _PATH_CHARACTERS) + "/" * (step.kind == FOLDER)
    if step.moved_from is not None:
        return f"moved {clipped(shown(step.moved_from), _PATH_CHARACTERS)} to {path}"
    if step.before and step.after:
        return f"{'changed' if step.kind != LENGTH else 'appended to' if step.after.digest else 'shortened'} {path}"
    return f"{'created' if step.after else 'deleted'} {path}"


def summarise(workspace: Workspace, steps: list[Step]) -> str:
    visible = list(_visible(workspace, steps))
    if len(visible) > _NAMED_STEPS:
        visible.sort(key=lambda step: step.path.count("/"))
    else:
        visible = [step for step in visible if step.kind != FOLDER or step.moved_from] or visible
    rest = len(visible) - _NAMED_STEPS
    return ", ".join(map(_describe, visible[:_NAMED_STEPS])) + f" and {rest} more" * (rest > 0)


def find_change(workspace: Workspace, connection: Connection, change_id: str) -> Change:
    change = history.by_id(connection, change_id.strip().lower())
    if change is None or not any(_visible(workspace, change.steps)):
        raise NotFound(
            f"There is no change {clipped(shown(change_id), 40)}, or it has been pruned. get_history lists them."
        )
    return change


def looks_like_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{12}", text) is not None


def just_after(workspace: Workspace, change_id: str) -> float:
    with workspace.shared.journal.database.transaction() as connection:
        return math.nextafter(find_change(workspace, connection, change_id).time, math.inf)


def _seen_changes(
    workspace: Workspace, connection: Connection, path: str, before: int | None = None, since: float = 0
) -> Iterator[tuple[Change, list[Step]]]:
    """Newest first, each change with those of its steps that bear on `path` and that the caller may see."""
    paths = [path] if path else workspace.view.policy.scope_starts
    for change in history.newest_first(connection, paths, before=before, since=since):
        check_wanted()
        if steps := [step for step in _visible(workspace, change.steps) if history.touches(step, path)]:
            yield change, steps


def blame(workspace: Workspace, connection: Connection, path: str, now: State | None) -> str:
    """Who gave a path its present state."""
    for change, steps in islice(_seen_changes(workspace, connection, path), 1):
        if _leads_to(change, steps[-1], path, now):
            return f"by {change.who} at {time_text(change.time)} (change={change.id})"
    return "on the host, outside readroom"


def _leads_to(change: Change, step: Step, path: str, now: State | None) -> bool:
    if step.after and (step.moved_from is not None or (step.after.kind, step.after.digest) == (FILE, None)):
        # A move records no content, but it leaves the file's time as it was.
        arrived = (path + "/").startswith(step.path + "/")
        return bool(now and (now.mtime_ns or 0) <= change.time * 1e9) if arrived else now is None
    if step.path != path:
        return now is not None and now.kind == FOLDER
    if step.kind == LENGTH and now and step.after:
        return now.size == step.after.size
    return same(step.after, now)


def _record(workspace: Workspace, change: Change, steps: list[Step]) -> Record:
    summary, allowed = summarise(workspace, steps), may_undo(workspace, change)
    return Record(change.id, change.time, change.who, change.action, summary, change.undoes, None, allowed)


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


def recent(workspace: Workspace, path: str, since: float, cursor: str | None) -> tuple[list[Record], bool]:
    """A page of changes older than the change `cursor`, and whether there are more."""
    path = _recorded_path(workspace, path)
    with workspace.shared.journal.database.transaction() as connection:
        before = find_change(workspace, connection, cursor).number if cursor else None
        seen = _seen_changes(workspace, connection, path, before, since)
        page = [_record(workspace, *found) for found in islice(seen, _PAGE)]
        return _with_undos(connection, page), any(seen)


def detail(workspace: Workspace, change_id: str, path: str, cursor: str | None) -> tuple[Record, list[str], str | None]:
    """A change, a page of its diff within `path`, and the cursor for the next page."""
    first_step, _, first_line = (cursor or "0:0").partition(":")
    if not (first_step.isdecimal() and first_line.isdecimal() and len(first_step + first_line) < 19):
        raise Refusal("The cursor does not belong to this call. Pass the one from `next` unchanged, or leave it out.")
    with workspace.shared.journal.database.transaction() as connection:
        change = find_change(workspace, connection, change_id)
        record = _with_undos(connection, [_record(workspace, change, change.steps)])[0]
    lines: list[str] = []
    skip = int(first_line)
    room = limits.RESULT_BYTES - 4 * len(record.summary) - 400
    path = _recorded_path(workspace, path)
    steps = [step for step in _visible(workspace, change.steps) if history.touches(step, path)]
    if not steps:
        raise NotFound(
            f"Change {change.id} did not touch {clipped(shown(path), 300)}. Leave out path to see all of it."
        )
    for index, step in islice(enumerate(steps), int(first_step), None):
        for number, line in enumerate(_diff(workspace, step, skip, room), skip):
            if (room := room - len(line.encode()) - 1) < 0:
                return record, lines, f"{index}:{number}"
            lines.append(line)
        skip = 0
    return record, lines, None


def _stored_text(workspace: Workspace, path: str, state: State | None) -> str | None:
    """None if it is not text that can be shown."""
    if state is None or state.digest is None:
        return ""
    versions = workspace.shared.journal.versions
    showable = state.kind == LENGTH or state.size <= limits.DIFFED_BYTES
    if not (showable and workspace.view.policy.allows_size(state.size) and versions.has(state.digest)):
        return None
    data = b"".join(versions.read(state.digest))
    if kinds.kind_of(path, data[:16]) not in (None, kinds.Kind.NOTEBOOK):
        return None
    try:
        return Text.of(data).whole().decode(errors="replace")
    except Binary:
        return None


def _diff(workspace: Workspace, step: Step, skip: int, room: int) -> list[str]:
    """The lines after the first `skip`, up to and including the one that passes `room`."""
    lines = ["--- " + _describe(step)]
    before, after = (_stored_text(workspace, step.path, state) for state in (step.before, step.after))
    if before is None or after is None:
        sizes = " to ".join(size_text(state.size) for state in (step.before, step.after) if state)
        return [*lines, f"({sizes}; no diff for copies, binary files, documents or very large files)"][skip:]
    job = before, after, room, max(skip - 1, 0)
    if max(len(before), len(after)) <= BRIEF_BYTES:
        return lines[skip:] + diffs.bounded(*job)
    return lines[skip:] + workspace.shared.walkers.call(diffs.bounded, *job, seconds=workspace.walk_seconds)
