"""The tool that searches inside files."""

from pydantic import Field

from readroom import limits
from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, CursorText, GlobText, IncludeIgnored, tool
from readroom.tools.replies import Reply, skipped_notes
from readroom.units import counted
from readroom.workspace.search import searcher
from readroom.workspace.search.shard import SearchQuery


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
    Queue.WALK,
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
