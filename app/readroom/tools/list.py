"""The tool that lists folders and finds files by name."""

from typing import Any, Literal

from pydantic import Field

from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, CursorText, GlobText, IncludeIgnored, PathText, Positive, tool
from readroom.tools.replies import Reply, skipped_notes
from readroom.units import counted
from readroom.workspace.tree import lister
from readroom.workspace.tree.listing import ListQuery
from readroom.workspace.tree.walk import IGNORED


class ListFiles(Arguments):
    path: PathText = "."
    depth: Positive | None = Field(None, description="Levels to list; 1 is this folder only")
    glob: GlobText = None
    sort: Literal["name", "modified", "size"] = Field("name", description="modified and size rank files at every depth")
    include_ignored: IncludeIgnored = False
    cursor: CursorText = None


@tool(
    ListFiles,
    Queue.WALK,
    "List files with their sizes. With no arguments: a compact tree of the project, with counts for folded folders. "
    "With glob: finds files by name at every depth.",
)
def list_files(call: Call, given: ListFiles) -> Reply:
    listing = lister.list_files(call.workspace, ListQuery(**vars(given)))
    text = "\n".join(row.line(with_time=given.sort == "modified") for row in listing.rows)
    notes = [] if text else ["no more files" if given.cursor else "no files match" if given.glob else "empty folder"]
    if listing.folded:
        notes.append(f"{counted(listing.folded, 'folder')} folded: list one by its path")
    # Without a glob, a folder that was not entered says so on its own line.
    notes += skipped_notes(item for item in listing.skipped if given.glob or given.sort != "name" or item[0] == IGNORED)
    following: dict[str, Any] | None = None
    if listing.cursor:
        notes.insert(0, f"{len(listing.rows)} shown, more follow")
        following = {"cursor": listing.cursor}
    return Reply.of(text, notes, following)
