"""The tool that searches inside files."""

from collections import Counter
from collections.abc import Iterator

from pydantic import Field

from readroom import limits
from readroom.formats.text.masking import count_masks
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, CursorText, GlobText, IncludeIgnored, tool
from readroom.tools.read_notes import INSTALL_OCR, mask_notes
from readroom.tools.replies import Reply, fitting, listed, skipped_notes
from readroom.units import counted, size_text
from readroom.workspace.search import searcher
from readroom.workspace.search.query import SearchQuery
from readroom.workspace.search.results import Found
from readroom.workspace.search.searcher import Matches
from readroom.workspace.search.skips import UNFINISHED

COUNT_ROWS = 50


class SearchText(Arguments):
    pattern: str = Field(description="Literal text, unless regex")
    path: str = Field(".", description="A folder or one file")
    glob: GlobText = None
    regex: bool = Field(False, description="RE2 syntax: no look-around")
    ignore_case: bool = Field(False, description="Match in any letter case")
    context: int = Field(0, ge=0, le=limits.CONTEXT_LINES, description="Lines before and after")
    files_only: bool = Field(False, description="Give paths only")
    count: bool = Field(False, description="Count matching lines by file, and by a regex group's value")
    limit: int | None = Field(None, ge=1, description="The first N hits")
    last: int | None = Field(None, ge=1, le=limits.LAST_HITS, description="The last N hits of each file")
    multiline: bool = Field(False, description=f"A match may span lines, up to {size_text(limits.MATCH_BYTES)}")
    include_ignored: IncludeIgnored = False
    cursor: CursorText = None


@tool(
    SearchText,
    Queue.WALK,
    "Search inside files, logs of any size, documents, mail and archives. Gives path:line:text, with long lines "
    "clipped round the match. To find files by name, use list_files with glob.",
)
def search_text(call: Call, given: SearchText) -> Reply:
    query = SearchQuery(**given.model_dump(exclude={"count"}), counts=given.count)
    matches = searcher.search(call.workspace, query)
    rows = given.limit or COUNT_ROWS
    text, notes = _counts(matches, rows, call.budget()) if given.count else _hits(matches, given)
    following = {"cursor": matches.cursor} if matches.cursor else None
    return Reply.of(text, notes + _unsearched_notes(matches), following)


def _lines(found: Found) -> Iterator[str]:
    path = shown(found.path)
    if not found.lines:
        yield path
    for number, line in found.lines:
        if number == found.at.line:
            line = f"[{found.place}] {line}" if found.place else line
            line += "  [OCR]" if found.is_recognized else ""
            line += f"  [in {found.definition}]" if found.definition else ""
        yield f"{path}:{number}:{line}" if found.is_matched(number) else f"{path}-{number}-{line}"


def _hits(matches: Matches, given: SearchText) -> tuple[str, list[str]]:
    lines: list[str] = []
    previous = None
    for found in matches.found:
        if (given.context or given.multiline) and previous and previous != (found.path, found.lines[0][0] - 1):
            lines.append("--")
        lines += _lines(found)
        previous = (found.path, found.lines[-1][0]) if found.lines else None
    return "\n".join(lines), _page_notes(matches, given) + _hit_notes(matches.found)


def _page_notes(matches: Matches, given: SearchText) -> list[str]:
    notes = []
    if matches.changed:
        notes.append(
            f"{listed([shown(matches.changed)], 1)} changed since the page before, so matches may be missed or "
            "repeated: search again without cursor"
        )
    if matches.cursor:
        cause = "limit reached" if len(matches.found) == given.limit else "result full"
        amount = counted(len(matches.found), "file" if given.files_only else "match")
        notes.append(f"stopped early, {'out of time' if matches.out_of_time else cause}, after {amount}")
    elif not matches.found:
        notes.append(_none_note(matches, "no more matches" if given.cursor else "no matches"))
    return notes


def _none_note(matches: Matches, words: str) -> str:
    if matches.unread or any(reason == UNFINISHED for reason, _ in matches.skipped):
        words = "nothing found in what was searched"
    return words + matches.why_none


def _hit_notes(page: list[Found]) -> list[str]:
    notes = [
        f"the match goes on to line {found.last_line}: read_file gives the rest"
        for found in page
        if found.lines and found.lines[-1][0] < found.last_line
    ]
    if any(found.is_recognized for found in page):
        notes.append("OCR can misread")
    shown_text = "\n".join(line for found in page if found.masks for _, line in found.lines)
    return notes + mask_notes(count_masks(shown_text))


def _counts(matches: Matches, rows: int, budget: int) -> tuple[str, list[str]]:
    counts = matches.counts
    notes = []
    if matches.out_of_time:
        notes.append("partial: the time ran out, so the true counts may be higher. Narrow path or glob")
    elif not counts.by_file:
        notes.append(_none_note(matches, "no matches"))
    total = f"{counted(counts.by_file.total(), 'matching line')} in {counted(len(counts.by_file), 'file')}"
    lines = [f"at least {total}" if matches.out_of_time else total]
    for noun, counter in (("value", counts.by_value), ("file", counts.by_file)):
        ranked = _ranked(counter)
        kept = fitting((f"{count}\t{shown(name)}" for name, count in ranked[:rows]), budget // 2 - 100)
        lines += [f"by {noun}:", *kept] if kept else []
        if rest := ranked[len(kept) :]:
            amount = counted(sum(count for _, count in rest), "line")
            notes.append(f"not shown: {counted(len(rest), f'more {noun}')} with {amount} (limit sets the rows)")
    if not counts.has_every_value:
        notes.append(f"over {limits.COUNTED_VALUES:,} different values, so the counts by value are partial")
    return "\n".join(lines), notes + mask_notes(sum(map(count_masks, lines)))


def _ranked(counter: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counter.items(), key=lambda item: (-item[1], item[0]))


def _unsearched_notes(matches: Matches) -> list[str]:
    notes = skipped_notes(matches.skipped)
    if any(reason == UNFINISHED for reason, _ in matches.skipped):
        notes.append("the time ran out before the start of an unfinished file: search it without last")
    if matches.unread:
        pages = counted(sum(count for _, count in matches.unread), "scanned page")
        names = listed([shown(path) for path, _ in matches.unread[:3]], 2, 60)
        step = "OCR goes on in the background, so search again later" if matches.can_recognize else INSTALL_OCR
        notes.append(f"{pages} not read ({names}): {step}")
    return notes
