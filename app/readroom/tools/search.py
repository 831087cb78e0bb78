"""The tools that list and search."""

from typing import Annotated, Any, Literal

from pydantic import Field

from readroom import limits
from readroom.processes.queues import Lane
from readroom.tools.definition import Arguments, Call, CursorText, GlobText, PathText, Positive, tool
from readroom.tools.replies import Reply, skipped_notes
from readroom.units import counted
from readroom.workspace.search import searcher
from readroom.workspace.search.shard import SearchQuery
from readroom.workspace.tree.listing import ListQuery
from readroom.workspace.tree.walk import IGNORED

IncludeIgnored = Annotated[bool, Field(description="Also gitignored paths and dependency folders")]


class ListFiles(Arguments):
    path: PathText = "."
    depth: Positive | None = Field(None, description="Levels to list; 1 is this folder only")
    glob: GlobText = None
    sort: Literal["name", "modified", "size"] = Field("name", description="modified and size rank files at every depth")
    include_ignored: IncludeIgnored = False
    cursor: CursorText = None


@tool(
    ListFiles,
    Lane.WALK,
    "List files with their sizes. With no arguments: a compact tree of the project, with counts for folded folders. "
    "With glob: finds files by name at every depth.",
)
def list_files(call: Call, given: ListFiles) -> Reply:
    listing = searcher.list_files(call.workspace, ListQuery(**vars(given)))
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


class SearchText(Arguments):
    pattern: str = Field(description="Literal text within one line, unless regex")
    path: str = Field(".", description="A folder or one file")
    glob: GlobText = None
    regex: bool = Field(False, description="RE2 syntax: no look-around")
    ignore_case: bool = Field(False, description="Match in any letter case")
    context: int = Field(0, ge=0, le=limits.CONTEXT_LINES, description="Lines before and after")
    files_only: bool = Field(False, description="Give paths only")
    include_ignored: IncludeIgnored = False
    cursor: CursorText = None


def _grouped(matches: searcher.Matches, with_context: bool) -> str:
    lines, previous = [], None
    for found in matches.found:
        if with_context and previous and found.lines and previous != (found.path, found.lines[0][0] - 1):
            lines.append("--")
        lines.append(found.text())
        previous = (found.path, found.lines[-1][0]) if found.lines else None
    return "\n".join(lines)


@tool(
    SearchText,
    Lane.WALK,
    "Search inside files, logs of any size and documents. Gives path:line:text, with long lines clipped round the "
    "match. To find files by name, use list_files with glob.",
)
def search_text(call: Call, given: SearchText) -> Reply:
    matches = searcher.search(call.workspace, SearchQuery(**vars(given)))
    notes = []
    if matches.cursor:
        amount = counted(len(matches.found), "file" if given.files_only else "match")
        notes.append(f"stopped early, {'out of time' if matches.out_of_time else 'result full'}, after {amount}")
    elif not matches.found:
        notes.append(("no more matches" if given.cursor else "no matches") + matches.why_none)
    following = {"cursor": matches.cursor} if matches.cursor else None
    return Reply.of(_grouped(matches, given.context > 0), notes + skipped_notes(matches.skipped), following)
