"""The tools that write, move, copy and delete whole files."""

import base64

from pydantic import Field

from readroom.errors import Refusal
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.change_replies import Version, change_reply
from readroom.tools.definition import Arguments, Call, PathText, tool
from readroom.tools.replies import Reply
from readroom.units import counted, size_text
from readroom.workspace.changes import moves, writes
from readroom.workspace.changes.outcomes import Transferred, Written


def _written(call: Call, outcome: Written) -> Reply:
    size = size_text(outcome.size)
    if outcome.change is None:
        return change_reply(call, outcome, f"{outcome.label} is unchanged.")
    if outcome.created_at:
        return change_reply(
            call, outcome, f"Created {shown(outcome.created_at)} ({size}), which is where {outcome.label} leads."
        )
    verb = "Created" if outcome.created else "Appended to" if outcome.appended else "Replaced"
    return change_reply(call, outcome, f"{verb} {outcome.label} ({size}).")


def _transferred(call: Call, verb: str, outcome: Transferred) -> Reply:
    return change_reply(call, outcome, f"{verb} {outcome.source} to {outcome.destination}.")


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
    "line ends. A new .docx is made from Markdown, a new .xlsx from CSV. To change a part, use edit_file.",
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
    return _written(call, writes.write(call.workspace, given.path, content, given.version or None, append=given.append))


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
    return _transferred(call, "Moved", moves.move(call.workspace, given.source, given.destination))


@tool(Transfer, Queue.CHANGE, "Copy a file or folder. Never replaces.", writes=True, idempotent=True)
def copy_file(call: Call, given: Transfer) -> Reply:
    return _transferred(call, "Copied", moves.copy(call.workspace, given.source, given.destination))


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
        return change_reply(call, outcome, f"Deleted {outcome.label}.")
    return change_reply(call, outcome, f"Deleted {outcome.label} ({counted(outcome.files, 'file')}).")


class CreateDirectory(Arguments):
    path: PathText


@tool(CreateDirectory, Queue.CHANGE, "Create a folder and any missing parents.", writes=True, idempotent=True)
def create_directory(call: Call, given: CreateDirectory) -> Reply:
    outcome = moves.create_folder(call.workspace, given.path)
    return change_reply(
        call, outcome, f"Created {outcome.label}/." if outcome.change else f"{outcome.label} already exists."
    )
