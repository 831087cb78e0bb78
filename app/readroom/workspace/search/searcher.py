"""A search, spread over child processes and merged into one page."""

from typing import NamedTuple

from readroom import limits
from readroom.processes.pool import usable_cores
from readroom.workspace.content import Contents
from readroom.workspace.context import Workspace
from readroom.workspace.cursor import Cursor
from readroom.workspace.search.shard import Found, SearchQuery, Terms, search_shard

_SEPARATOR_BYTES = len("\n--\n")


class Matches(NamedTuple):
    found: list[Found]
    skipped: list[tuple[str, str]]
    cursor: str | None
    out_of_time: bool
    why_none: str = ""  # What may be wrong with a query that found nothing.


def _why_none(query: SearchQuery, met_a_file: bool) -> str:
    if query.glob and not met_a_file and not query.cursor:
        return ", because the glob selects no files (globs are like *.py, *.{py,md} or src/**)"
    looks_like_regex = not query.regex and any(sign in query.pattern for sign in ("|", ".*", "\\", "^"))
    return " for this literal text (regex is off)" * looks_like_regex


def search(
    workspace: Workspace, query: SearchQuery, budget: int = limits.RESULT_BYTES, *, documents: bool = True
) -> Matches:
    shared = workspace.shared
    terms = Terms(shared.settings.search_time, budget, documents)
    count = usable_cores()
    jobs = [(Contents(workspace.view, shared.converter, None), query, terms, shard, count) for shard in range(count)]
    shards = shared.walkers.spread(search_shard, jobs, seconds=workspace.walk_seconds)

    # Only what lies before the earliest stop is complete.
    stop = min((shard.stopped_at for shard in shards if shard.stopped_at), key=lambda at: at.order, default=None)
    page: list[Found] = []
    for found in sorted((found for shard in shards for found in shard.found), key=lambda found: found.order):
        if stop and found.order >= stop.order:
            break
        if len(found.text().encode()) + _SEPARATOR_BYTES > budget:
            if page:
                stop = found
                break
            found = found._replace(lines=[line for line in found.lines if line[0] == found.at.line])
        budget -= len(found.text().encode()) + _SEPARATOR_BYTES
        page.append(found)
    skipped = {item for shard in shards for item in shard.skipped}
    if stop is None:
        why_none = "" if page else _why_none(query, any(shard.met_a_file for shard in shards))
        return Matches(page, sorted(skipped), None, False, why_none)
    passed = sorted(item for item in skipped if item[1].split("/") < stop.order[0])
    out_of_time = any(stop is shard.stopped_at and shard.out_of_time for shard in shards)
    return Matches(page, passed, str(Cursor(stop.at, stop.path)), out_of_time)
