"""The tools that change files."""

import base64
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from readroom import limits
from readroom.errors import Refusal
from readroom.formats.text.edits import Edit
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, GlobText, PathText, tool
from readroom.tools.replies import Reply, fitting, skipped_notes
from readroom.units import counted, size_text
from readroom.workspace.changes import moves, undo, writes
from readroom.workspace.changes.outcomes import Outcome, Replaced, Transferred, Written
from readroom.workspace.search.query import SearchQuery

Version = Annotated[str | None, Field(description="From your last read; refused if the file changed since")]
DryRun = Annotated[bool, Field(description="Only show the diff")]
_DIFF_BYTES = 4000  # A change that was made needs only a glance; get_history has the rest.


def _reply(
    outcome: Outcome, summary: str, diff: Sequence[str] = (), files: Sequence[str] = (), remarks: Sequence[str] = ()
) -> Reply:
    """`files` has a line for each, to show when the diff does not reach them all."""
    budget = _DIFF_BYTES if outcome.change else limits.RESULT_BYTES
    lines = fitting([summary, *diff], budget)
    notes = [f"{name}={value}" for name, value in (("change", outcome.change), ("version", outcome.version)) if value]
    if len(lines) <= len(diff):
        lines = fitting([summary, *files, *diff], budget)
        note = "list of files shortened" if len(lines) <= len(files) else "diff shortened"
        if outcome.change:
            note += ": get_history with this change has more"
        elif files:
            note += ": narrow path or glob"
        notes.append(note)
    return Reply.of("\n".join(lines), [*notes, *remarks])


def _written(outcome: Written) -> Reply:
    size = size_text(outcome.size)
    if outcome.change is None:
        return _reply(outcome, f"{outcome.label} is unchanged.")
    if outcome.created_at:
        return _reply(outcome, f"Created {shown(outcome.created_at)} ({size}), which is where {outcome.label} leads.")
    verb = "Created" if outcome.created else "Appended to" if outcome.appended else "Replaced"
    return _reply(outcome, f"{verb} {outcome.label} ({size}).")


def _replaced(outcome: Replaced) -> Reply:
    remarks = skipped_notes(outcome.skipped)
    if not outcome.files:
        cause = "The replacement equals every match" if outcome.matched else "No matches" + outcome.why_none
        return _reply(outcome, f"{cause}. Nothing was changed.", remarks=remarks)
    files = [f"{shown(file.path)} ({counted(file.places, 'replacement')})" for file in outcome.files]
    diff = [
        line for name, file in zip(files, outcome.files, strict=True) for line in ("--- " + name, *(file.diff or ()))
    ]
    amount = f"{counted(sum(file.places for file in outcome.files), 'replacement')} in {counted(len(files), 'file')}"
    summary = f"Made {amount}." if outcome.change else f"Dry run: would make {amount}."
    return _reply(outcome, summary, diff, files if len(files) > 1 else (), remarks)


def _transferred(verb: str, outcome: Transferred) -> Reply:
    return _reply(outcome, f"{verb} {outcome.source} to {outcome.destination}.")


class WriteFile(Arguments):
    path: PathText
    content: str = Field(description="The whole file, or what to append")
    version: Version = None
    append: bool = Field(False, description="Add to the end")
    base64: bool = Field(False, description="content is base64, written byte for byte")


@tool(
    WriteFile,
    Queue.CHANGE,
    "Create a file and any missing folders, append to one, or replace one (needs its version). Keeps its encoding and "
    "line ends. To change a part, use edit_file.",
    writes=True,
    destructive=True,
)
def write_file(call: Call, given: WriteFile) -> Reply:
    content: str | bytes = given.content
    if given.base64:
        try:
            content = base64.b64decode("".join(given.content.split()), validate=True)
        except ValueError:
            raise Refusal("content is not valid base64. Nothing was written.") from None
    return _written(writes.write(call.workspace, given.path, content, given.version or None, append=given.append))


class OneEdit(Arguments):
    old_text: str = Field(description="Exact text that occurs once")
    new_text: str = Field(description="Written as typed")
    replace_all: bool = Field(False, description="Replace every occurrence")


class EditFile(Arguments):
    path: PathText
    edits: list[OneEdit] = Field(
        min_length=1, max_length=limits.BATCH_EDITS, description="Applied in order, all or none"
    )
    version: Version = None
    encoding: str | None = Field(None, description="Override the detected one")
    dry_run: DryRun = False


@tool(
    EditFile,
    Queue.CHANGE,
    "Replace exact text in a file, and get a diff. Every other byte stays, so others can edit other parts at once.",
    writes=True,
    destructive=True,
)
def edit_file(call: Call, given: EditFile) -> Reply:
    edits = [Edit(**vars(edit)) for edit in given.edits]
    outcome = writes.edit(
        call.workspace, given.path, edits, given.version or None, given.encoding, dry_run=given.dry_run
    )
    if outcome.path is None:
        return _reply(outcome, "The edits leave the file as it is. Line ends follow the file.")
    label = shown(outcome.path)
    return _reply(outcome, f"Edited {label}." if outcome.change else f"Dry run: {label} was not changed.", outcome.diff)


class ReplaceText(Arguments):
    pattern: str = Field(min_length=1, description="Literal text, unless regex")
    replacement: str = Field(description=r"With regex, \1 is a group")
    path: str = Field(".", description="A folder or one file")
    glob: GlobText = None
    regex: bool = Field(False, description="RE2, within one line")
    include_ignored: bool = Field(False, description="Gitignored paths too")
    dry_run: DryRun = False


@tool(
    ReplaceText,
    Queue.CHANGE,
    "Replace text in many files as one change, all or none. Skips gitignored paths and documents.",
    writes=True,
    destructive=True,
)
def replace_text(call: Call, given: ReplaceText) -> Reply:
    query = SearchQuery(given.pattern, given.path, given.glob, given.regex, include_ignored=given.include_ignored)
    return _replaced(writes.replace_text(call.workspace, query, given.replacement, dry_run=given.dry_run))


class Transfer(Arguments):
    source: str = Field(description="A file or folder")
    destination: str = Field(description="The full new path")


@tool(
    Transfer,
    Queue.CHANGE,
    "Move or rename a file or folder. Never replaces.",
    writes=True,
    destructive=True,
    idempotent=True,
)
def move_file(call: Call, given: Transfer) -> Reply:
    return _transferred("Moved", moves.move(call.workspace, given.source, given.destination))


@tool(Transfer, Queue.CHANGE, "Copy a file or folder. Never replaces.", writes=True, idempotent=True)
def copy_file(call: Call, given: Transfer) -> Reply:
    return _transferred("Copied", moves.copy(call.workspace, given.source, given.destination))


class DeleteFile(Arguments):
    path: PathText
    recursive: bool = Field(False, description="Needed for a folder that is not empty")
    version: Version = None


@tool(
    DeleteFile,
    Queue.CHANGE,
    "Delete a file or folder. undo_change brings it back.",
    writes=True,
    destructive=True,
    idempotent=True,
)
def delete_file(call: Call, given: DeleteFile) -> Reply:
    outcome = moves.delete(call.workspace, given.path, given.version or None, recursive=given.recursive)
    if outcome.files is None:
        return _reply(outcome, f"Deleted {outcome.label}.")
    return _reply(outcome, f"Deleted {outcome.label} ({counted(outcome.files, 'file')}).")


class CreateDirectory(Arguments):
    path: PathText


@tool(CreateDirectory, Queue.CHANGE, "Create a folder and any missing parents.", writes=True, idempotent=True)
def create_directory(call: Call, given: CreateDirectory) -> Reply:
    outcome = moves.create_folder(call.workspace, given.path)
    return _reply(outcome, f"Created {outcome.label}/." if outcome.change else f"{outcome.label} already exists.")


class UndoChange(Arguments):
    change: str = Field(description="An ID from a result or get_history", coerce_numbers_to_str=True)


@tool(
    UndoChange,
    Queue.CHANGE,
    "Undo a change, as a new change. Refused if that would discard a later one.",
    writes=True,
    destructive=True,
    idempotent=True,
)
def undo_change(call: Call, given: UndoChange) -> Reply:
    outcome = undo.undo(call.workspace, given.change)
    return _reply(outcome, outcome.summary)
