"""The tool that lists folders and finds files by name."""

from typing import Any, Literal

from pydantic import Field

from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, CursorText, GlobText, IncludeIgnored, PathText, Positive, tool
from readroom.tools.replies import Reply, skipped_notes
from readroom.units import counted, size_text, time_text
from readroom.workspace.tree import lister
from readroom.workspace.tree.listing import ListQuery, Row
from readroom.workspace.tree.walk import GENERATED, UNREADABLE


class ListFiles(Arguments):
    path: PathText = "."
    depth: Positive | None = Field(None, description="Levels to list; 1 is this folder only")
    glob: GlobText = None
    sort: Literal["name", "modified", "size"] = Field("name", description="modified and size rank files at every depth")
    include_ignored: IncludeIgnored = False
    cursor: CursorText = None


def _detail(row: Row) -> str:
    if row.link_target is not None:
        return "link to " + (shown(row.link_target) or ".")
    if row.not_entered:
        return "unreadable" if row.not_entered == UNREADABLE else "not entered"
    if row.contents is None:
        return ""
    counts = [(row.contents.files, "file"), (row.contents.folders, "folder")]
    return ", ".join(counted(number, noun) for number, noun in counts if number) or "empty"


def _line(row: Row, *, with_time: bool) -> str:
    parts = [shown(row.path) + "/"] if row.is_folder else [shown(row.path), size_text(row.size)]
    if with_time:
        parts.append(time_text(row.modified_ns / 1e9))
    return "\t".join(filter(None, [*parts, _detail(row)]))


@tool(
    ListFiles,
    Queue.WALK,
    "List files with their sizes. With no arguments: a compact tree of the project, with counts for folded folders. "
    "With glob: finds files by name at every depth. An archive or a mail lists like a folder.",
)
def list_files(call: Call, given: ListFiles) -> Reply:
    listing = lister.list_files(call.workspace, ListQuery(**vars(given)))
    text = "\n".join(_line(row, with_time=given.sort == "modified") for row in listing.rows)
    notes = [] if text else ["no more files" if given.cursor else "no files match" if given.glob else "empty folder"]
    if listing.folded:
        notes.append(f"{counted(listing.folded, 'folder')} folded: list one by its path")
    notes += [f"left out: {what}" for what in listing.left_out]
    skipped = listing.skipped
    if not given.glob and given.sort == "name":
        # Dependency folders are expected, and each says on its own line that it was not entered.
        skipped = [(reason, path) for reason, path in skipped if reason != GENERATED]
    notes += skipped_notes(skipped)
    following: dict[str, Any] | None = None
    if listing.cursor:
        notes.insert(0, f"{len(listing.rows)} shown, more follow")
        following = {"cursor": listing.cursor}
    return Reply.of(text, notes, following)
