"""A search, spread over child processes and merged into one page."""

import math
from dataclasses import dataclass, field

from readroom.errors import Refusal
from readroom.index import questions
from readroom.processes.pool import usable_cores
from readroom.telemetry.calls import note_read
from readroom.workspace.content import Contents
from readroom.workspace.context import Workspace
from readroom.workspace.search.query import Position, SearchQuery, Terms
from readroom.workspace.search.results import Counts, Found, ShardResult, Skipped
from readroom.workspace.search.shard import search_shard


@dataclass
class Matches:
    found: list[Found] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # Reason and path.
    unread: list[tuple[str, int]] = field(default_factory=list)  # Scans, and how many of their pages.
    can_recognize: bool = True
    cursor: str | None = None
    out_of_time: bool = False
    changed: str | None = None  # The file in which the page before stopped, if it has changed since.
    why_none: str = ""  # What may be wrong with a query that found nothing.


def search(workspace: Workspace, query: SearchQuery, budget: int | None = None, *, documents: bool = True) -> Matches:
    if query.counts and (query.last or query.cursor):
        raise Refusal("count goes through everything. Give it without last and cursor.")
    budget = budget or workspace.result_bytes
    shards = _run(workspace, query, Terms(workspace.shared.settings.search_time, budget, documents))
    matches = Matches(can_recognize=all(shard.can_recognize for shard in shards))
    stop = None
    if query.counts:
        matches.out_of_time = any(shard.out_of_time for shard in shards)
        for shard in shards:
            matches.counts.add(shard.counts)
    else:
        matches.found, stop = _page(shards, budget, query.limit)
        matches.out_of_time = any(shard.out_of_time and stop is shard.stopped_at for shard in shards)
        matches.cursor = stop and str(stop.cursor())

    skipped = (item for shard in shards for item in shard.skipped if stop is None or item.order < stop.order)
    unread = (item for shard in shards for item in shard.unread if stop is None or item.order < stop.order)
    # Every shard passes over the same folders.
    matches.skipped = sorted({(item.reason, item.path) for item in skipped})
    matches.unread = sorted((item.path, item.pages) for item in unread)
    if query.cursor and (start := Position.parse(query.cursor)).is_inside_file:
        matches.changed = None if any(shard.has_resumed for shard in shards) else start.file
    if not (matches.found or matches.counts.by_file or stop):
        matches.why_none = _why_none(query, any(shard.met_a_file for shard in shards))
    _note_reads(matches)
    return matches


def _note_reads(matches: Matches) -> None:
    """A group's values are content too. A bare name or count is not."""
    for found in matches.found:
        if found.lines:
            note_read(found.path)
    for path in matches.counts.by_file if matches.counts.by_value else ():
        note_read(path)


def _run(workspace: Workspace, query: SearchQuery, terms: Terms) -> list[ShardResult]:
    contents = Contents(workspace.view, workspace.shared.converter, None)
    count, index, plan = usable_cores(), workspace.shared.index, None
    if located := contents.locate(query.path):
        located[0].close()
        count = 1
    elif index and terms.documents and not query.include_ignored:
        plan = index.plan(questions.SEARCH_PLAN, workspace.view, query.path, query)
    jobs = [(contents, query, terms, shard, count, plan and plan._replace(skipped=[])) for shard in range(count)]
    shards = workspace.shared.walkers.spread(search_shard, jobs, seconds=workspace.walk_seconds)
    for reason, path in plan.skipped if plan else ():
        shards[0].skipped.append(Skipped((path.split("/"), (), math.inf), reason, path))
    return shards


def _page(shards: list[ShardResult], budget: int, limit: int | None) -> tuple[list[Found], Position | None]:
    """Only what lies before the earliest stop is complete. Hits come first, and their definitions as room allows."""
    stop = min((shard.stopped_at for shard in shards if shard.stopped_at), key=lambda at: at.order, default=None)
    page: list[Found] = []
    for found in sorted((found for shard in shards for found in shard.found), key=lambda found: found.position.order):
        if stop and found.position.order >= stop.order:
            break
        size = found._replace(definition=None).size()
        if page and (size > budget or len(page) == limit):
            stop = found.position
            break
        page.append(found if size <= budget else _shortened(found, budget))
        budget -= size
    if sum(found.size() - found._replace(definition=None).size() for found in page if found.definition) > budget:
        page = [found._replace(definition=None) for found in page]
    return page, stop


def _shortened(found: Found, budget: int) -> Found:
    """Without its context, and with as many of its own lines as fit."""
    lines: list[tuple[int, str]] = []
    for line in found.lines:
        if found.is_matched(line[0]):
            if (budget := budget - found._replace(lines=[line]).size()) < 0 and lines:
                break
            lines.append(line)
    return found._replace(lines=lines)


def _why_none(query: SearchQuery, met_a_file: bool) -> str:
    if query.glob and not met_a_file and not query.cursor:
        return ", because the glob selects no files (globs are like *.py, *.{py,md} or src/**)"
    looks_like_regex = not query.regex and any(sign in query.pattern for sign in ("|", ".*", "\\", "^"))
    return " for this literal text (regex is off)" if looks_like_regex else ""
