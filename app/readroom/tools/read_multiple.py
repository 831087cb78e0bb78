"""Reading several files within one result's budget."""

from typing import NamedTuple

from pydantic import Field

from readroom import limits
from readroom.errors import Refusal, explain
from readroom.names import shown
from readroom.processes.event_loop import leave_loop
from readroom.processes.queues import Abandoned, Queue
from readroom.telemetry.calls import holding_reads, note_read
from readroom.tools.definition import Arguments, Call, CursorText, tool
from readroom.tools.read import MaxBytes
from readroom.tools.read_notes import reading_notes
from readroom.tools.replies import Reply, note_text, text_block
from readroom.units import clipped, counted
from readroom.workspace.context import Workspace
from readroom.workspace.cursor import Cursor
from readroom.workspace.fingerprint import Fingerprint
from readroom.workspace.read import reader
from readroom.workspace.read.selection import Selection

_BRIEF_BATCH = 8
_SMALLEST_SHARE = 2000  # Less of a file than this is not worth showing: it waits for the next call.
_NOTE_BYTES = 100


class _Position(NamedTuple):
    line: int = 1
    column: int = 1
    fingerprint: Fingerprint = Fingerprint(0)  # Of the file when its page before was read.


_NUMBERS = 6  # For each unfinished file in a cursor: its index, and those of its position.


class ReadMultipleFiles(Arguments):
    paths: list[str] = Field(min_length=1, max_length=limits.BATCH_FILES, description="Relative to the workspace")
    max_bytes: MaxBytes = None
    cursor: CursorText = None


class _Part(NamedTuple):
    text: str
    size: int
    frame: int  # How much of the size is heading and note.
    following: _Position | None
    sources: list[str]


def _read_part(workspace: Workspace, path: str, position: _Position, budget: int) -> _Part:
    body, following = "", None
    sources: list[str] = []
    try:
        path = "/".join(workspace.view.root.split(path)) or "."
        seen = str(Cursor(position.fingerprint, "")) if position != _Position() else None
        selection = Selection(offset=position.line, column=position.column, max_bytes=max(budget, 16), seen=seen)
        with holding_reads() as sources:
            found = reader.read(workspace, path, selection, pictures=False)
        body, note = found.page.text, note_text(reading_notes(found))
        if found.page.following and found.fingerprint:
            following = _Position(*found.page.following, found.fingerprint)
    except Abandoned:
        raise
    except (Refusal, OSError) as error:
        note = f"[error: {explain(error, 'read it') if isinstance(error, OSError) else error}]"
    text = f"==> {clipped(shown(path), 300)} <== {note}".rstrip() + "\n" + body
    size = len(text.encode())
    return _Part(text, size, size - len(body.encode()), following, sources)


def _positions(cursor: str | None, count: int) -> dict[int, _Position]:
    if cursor is None:
        return dict.fromkeys(range(count), _Position())
    numbers = Cursor.parse(cursor, cursor.count(":") // _NUMBERS * _NUMBERS or _NUMBERS).numbers
    positions = {}
    for start in range(0, len(numbers), _NUMBERS):
        index, line, column, *fingerprint = numbers[start : start + _NUMBERS]
        if not 0 <= index < count or min(line, column) < 1:
            raise Refusal("The cursor does not belong to these paths. Pass the one from `next` unchanged.")
        positions[index] = _Position(line, column, Fingerprint(*fingerprint))
    return positions


@tool(
    ReadMultipleFiles,
    Queue.BRIEF_READ,
    "Read several text files or documents in one call. They share one result, the small ones whole. "
    "One failure does not fail the rest.",
)
def read_multiple_files(call: Call, given: ReadMultipleFiles) -> Reply:
    waiting = _positions(given.cursor, len(given.paths))
    if len(waiting) > _BRIEF_BATCH:
        leave_loop()
    room = call.budget(given.max_bytes)
    parts = {index: _read_part(call.workspace, given.paths[index], at, room) for index, at in waiting.items()}
    sent: dict[int, str] = {}
    for done, (index, part) in enumerate(sorted(parts.items(), key=lambda item: item[1].size)):
        share = min(max(room // (len(parts) - done), _SMALLEST_SHARE), room)
        if part.size > share:
            if sent and share < _SMALLEST_SHARE:
                break
            part = _read_part(call.workspace, given.paths[index], waiting[index], share - part.frame - _NOTE_BYTES)
            if sent and part.size > room:
                break
        sent[index], room = part.text, room - part.size
        for source in part.sources:
            note_read(source)
        del waiting[index]
        if part.following:
            waiting[index] = part.following
    blocks = [text_block(sent[index]) for index in sorted(sent)]
    if not waiting:
        return Reply(blocks)
    numbers = [
        number for index, at in sorted(waiting.items()) for number in (index, at.line, at.column, *at.fingerprint)
    ]
    cursor = str(Cursor(tuple(numbers), ""))
    return Reply(blocks, [f"{counted(len(waiting), 'file')} not finished"], {"cursor": cursor})
