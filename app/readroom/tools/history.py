"""The tools that show the history, and go back in it."""

import time
from collections import defaultdict
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

from pydantic import Field

from readroom.errors import Refusal
from readroom.processes.queues import Queue
from readroom.tools.change_replies import DryRun, change_reply, outcome_notes
from readroom.tools.definition import Arguments, Call, CursorText, PathText, tool
from readroom.tools.reads import reads_reply
from readroom.tools.replies import Reply, fitting
from readroom.units import counted, parse_duration, time_text
from readroom.workspace.changes import history, restore, undo, versions
from readroom.workspace.changes.history import Record
from readroom.workspace.changes.outcomes import Undone

Since = Annotated[str | None, Field(description="Like 2h, 7d, an ISO time or a change ID", coerce_numbers_to_str=True)]
_MADE_BYTES = 4000  # An undo that was made needs only a glance; get_history has the rest.
_NAMED_IN_SUMMARY = 3


class _Start(NamedTuple):
    time: float
    change: str | None


def _start(since: str | None) -> _Start:
    if not since or history.looks_like_id(since):
        return _Start(0, since or None)
    try:
        moment = datetime.fromisoformat(since.strip())
    except ValueError:
        try:
            return _Start(time.time() - parse_duration(since), None)
        except Refusal:
            raise Refusal("since must be like 2h, 7d, 2027-01-31, 2027-01-31T09:00:00Z, or a change ID.") from None
    return _Start((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp(), None)


def _line(record: Record, kept: list[versions.Version] | None = None) -> str:
    if record.on_host:
        doer = record.who
    elif record.undoes:
        doer = f"{record.who} undo of {record.undoes}"
    else:
        doer = f"{record.who} {record.action}"
    line = f"change={record.id} {time_text(record.time)} {doer}: {record.summary}"
    if record.undone_by:
        line += f" (undone by {record.undone_by})"
    if record.expired:
        line += " (too old to undo)"
    if kept:
        line += f" ({', '.join(('after' if one.is_result else 'before') + f': version={one.id}' for one in kept)})"
    return line


class GetHistory(Arguments):
    path: str = Field(".", description="A folder, or a file (even deleted) for its kept versions")
    change: str | None = Field(None, description="Show this change's diff", coerce_numbers_to_str=True)
    who: str | None = Field(None, description="A token's name, or host")
    since: Since = None
    diff: bool = Field(False, description="The net diff of all that match")
    reads: bool = Field(False, description="Who read path (owner only)")
    cursor: CursorText = None


@tool(GetHistory, Queue.WALK, "See who changed what, newest first, or the diff of one change or many.")
def get_history(call: Call, given: GetHistory) -> Reply:
    start, who = _start(given.since), given.who or None
    if given.reads:
        if start.change:
            raise Refusal("With reads, since must be a time, like 2h or 2027-01-31.")
        return reads_reply(call, given.path, who, start.time, given.cursor)
    if given.change:
        record, diff, cursor = history.detail(call.workspace, given.change, given.path, given.cursor)
        return Reply.of("\n".join([_line(record), *diff]), following={"cursor": cursor} if cursor else None)
    none = "no changes by a token of exactly that name" if who else "no changes"
    if given.diff:
        net = history.net_diff(call.workspace, given.path, start.time, given.cursor, after=start.change, who=who)
        note = f"{counted(net.changes, 'change')}, {counted(net.files, 'path')} different" if net.changes else none
        return Reply.of("\n".join(net.lines), [note], {"cursor": net.cursor} if net.cursor else None)
    page, more = history.recent(call.workspace, given.path, start.time, given.cursor, after=start.change, who=who)
    kept = defaultdict(list)
    for version in versions.of_changes(call.workspace, given.path, [record.id for record in page]):
        kept[version.change].append(version)
    lines = fitting((_line(record, kept[record.id]) for record in page), call.budget())
    following = {"cursor": history.cursor_after(page[len(lines) - 1])} if more or len(lines) < len(page) else None
    return Reply.of("\n".join(lines), [] if lines else [none], following)


def _undone(call: Call, outcome: Undone) -> Reply:
    """What was left comes first, because the caller has yet to deal with it."""
    conflicts = [f"conflict in {left.change}: {left.reason}" for left in outcome.left]
    fitted = fitting(conflicts, call.budget() - len(outcome.summary.encode()) - 1)
    remarks = []
    if len(fitted) < len(conflicts):
        remarks.append(f"{len(conflicts) - len(fitted)} more conflicts: dry_run with a narrower path lists them")
    files = outcome.files if len(outcome.files) > _NAMED_IN_SUMMARY else []
    head = "\n".join([outcome.summary, *fitted])
    room = call.budget() - len(head.encode()) - 1
    details = fitting([*files, *outcome.diff], room if outcome.dry_run else min(room, _MADE_BYTES))
    if len(details) < len(files) + len(outcome.diff):
        remarks.append("shortened: " + ("narrow path" if outcome.dry_run else "get_history with this change has more"))
    return Reply.of("\n".join([head, *details]), [*outcome_notes(outcome), *remarks])


class UndoChange(Arguments):
    change: str | None = Field(None, description="An ID from a result or get_history", coerce_numbers_to_str=True)
    who: str | None = Field(None, description="Instead: all by this token; needs since")
    since: Since = None
    path: str = Field(".", description="Only this file or folder")
    dry_run: DryRun = False


@tool(
    UndoChange,
    Queue.CHANGE,
    "Undo a change, or all of one token's, as a new change. Keeps later edits; reports those that overlap.",
    writes=True,
    destructive=True,
    idempotent=True,
)
def undo_change(call: Call, given: UndoChange) -> Reply:
    if given.change and not (given.who or given.since):
        return _undone(call, undo.undo(call.workspace, given.change, path=given.path, dry_run=given.dry_run))
    if given.change or not (given.who and given.since):
        raise Refusal("Give either change, or both who and since. get_history lists the changes and who made them.")
    start = _start(given.since)
    outcome = undo.undo_by(
        call.workspace, given.who, start.time, after=start.change, path=given.path, dry_run=given.dry_run
    )
    return _undone(call, outcome)


class RestoreFile(Arguments):
    path: PathText
    version: str = Field(description="From get_history on this path", coerce_numbers_to_str=True)


@tool(
    RestoreFile,
    Queue.CHANGE,
    "Make a kept version current, even after the host overwrote or deleted the file. Can be undone.",
    writes=True,
    destructive=True,
    idempotent=True,
)
def restore_file(call: Call, given: RestoreFile) -> Reply:
    outcome = restore.restore(call.workspace, given.path, given.version)
    if outcome.change is None:
        return change_reply(call, outcome, f"{outcome.label} is already at that version.")
    replaced = f" What it replaced is kept as version {outcome.replaced}." if outcome.replaced else ""
    return change_reply(call, outcome, f"Restored {outcome.label}.{replaced}")
