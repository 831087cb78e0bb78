"""The tool that finds passages by what they are about."""

from pydantic import Field

from readroom import limits
from readroom.formats.text.masking import count_masks
from readroom.index.passages.cutting import LONG_TEXT, UNREAD_SCAN
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, tool
from readroom.tools.read_notes import mask_notes
from readroom.tools.replies import Reply, fitting, listed, skipped_notes
from readroom.units import counted, size_text
from readroom.workspace.passages import finder
from readroom.workspace.passages.query import FoundPassage, PassageQuery, Ranking


class FindPassages(Arguments):
    query: str = Field(max_length=limits.QUERY_CHARACTERS, description="Words or a question")
    path: str = Field(".", description="A folder or one file")
    glob: str | None = Field(None, description="Like *.md")
    limit: int = Field(10, ge=1, le=limits.PASSAGES, description="Passages")
    include_ignored: bool = Field(False, description="Also gitignored paths")


@tool(
    FindPassages,
    Queue.WALK,
    "Search documents and code by topic, when you do not know the exact words. "
    "Gives passages, best first: path:FIRST-LAST lines and an excerpt.",
)
def find_passages(call: Call, given: FindPassages) -> Reply:
    query = PassageQuery(given.query, given.path, given.glob, given.limit, given.include_ignored)
    ranking = finder.find(call.workspace, query)
    results = fitting(map(_result, ranking.passages), call.budget())
    notes = _unsearched_notes(ranking)
    if not ranking.passages:
        notes.insert(0, _none_note(ranking, given))
    elif ranking.absent_words:
        notes.insert(0, f"not found anywhere in what was searched: {listed(ranking.absent_words, 4, 30)}")
    if len(results) < len(ranking.passages):
        notes.append(f"result full after {counted(len(results), 'passage')}")
    masks = sum(count_masks(found.excerpt) for found in ranking.passages[: len(results)] if found.masks)
    return Reply.of("\n".join(results), notes + mask_notes(masks))


def _result(found: FoundPassage) -> str:
    """The excerpt is indented, so that no text can pass for the first line of a result."""
    places = [place for place in (found.place, "OCR" if found.is_recognized else None) if place]
    place = f"[{', '.join(places)}] " if places else ""
    return f"{shown(found.path)}:{found.first_line}-{found.last_line}\n  {place}{found.excerpt}"


def _none_note(ranking: Ranking, given: FindPassages) -> str:
    if ranking.reach or ranking.skipped:
        return "nothing found in what was searched"
    if given.glob and not ranking.met_a_file:
        return "no matches, because the glob selects no files with text (globs are like *.py, *.{py,md} or src/**)"
    if given.include_ignored:
        return "no matches: try other words for the same thing"
    return "no matches: try other words for the same thing (include_ignored adds gitignored paths)"


def _unsearched_notes(ranking: Ranking) -> list[str]:
    notes = []
    if reach := ranking.reach:
        if ranking.is_indexing:
            notes.append(f"indexing: {reach.searched:,} of {reach.files:,} files were searched. Ask again later")
        else:
            stop = listed([shown(reach.stopped_at)], 1)
            notes.append(f"partial: the time ran out, and files from {stop} on were not searched. Narrow path or glob")
    if ranking.is_unchecked:
        notes.append("partial: the time ran out before all the likely passages were read. Ask again")
    notes += skipped_notes(skip for skip in ranking.skipped if skip[0] not in (LONG_TEXT, UNREAD_SCAN))
    if names := _names(ranking, LONG_TEXT):
        notes.append(
            f"only the first {size_text(limits.RANKED_BYTES)} of {names} was searched: search_text reads the rest"
        )
    if names := _names(ranking, UNREAD_SCAN):
        notes.append(f"scanned pages of {names} have not been read by OCR yet")
    return notes


def _names(ranking: Ranking, reason: str) -> str:
    return listed([shown(path) for why, path in ranking.skipped if why == reason], 2, 60)
