"""Searching names, exact text and topics."""

import re
from collections import Counter

from starlette.datastructures import QueryParams

from readroom import limits
from readroom.errors import Refusal
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.units import counted
from readroom.web.page import matching
from readroom.web.page.folders import entry
from readroom.web.page.routes import JsonRoute, switch
from readroom.web.requests import Exchange
from readroom.workspace.context import Workspace
from readroom.workspace.passages import finder
from readroom.workspace.passages.query import PassageQuery, Ranking
from readroom.workspace.search import searcher
from readroom.workspace.search.query import SearchQuery
from readroom.workspace.search.searcher import Matches
from readroom.workspace.tree import lister
from readroom.workspace.tree.listing import ListQuery
from readroom.workspace.tree.walk import GENERATED, IGNORED

_NAMES = 20
_FILES = 20
_FIRST_HITS = 3
_FURTHER_HITS = 100


def _names(exchange: Exchange, fields: QueryParams) -> object:
    """What has a * is a glob, if it is a valid one that finds something. Otherwise it is any part of a name."""
    typed = fields.get("q", "").strip()
    literal = "*" + re.sub(r"[\\?*\[\]{},]", r"\\\g<0>", typed) + "*"
    query = ListQuery(
        fields.get("path", "."),
        include_ignored=switch(fields, "include_ignored"),
        cursor=fields.get("cursor"),
        most_rows=_FURTHER_HITS if "cursor" in fields else _NAMES,
    )
    globs = [typed] if "*" in typed else []
    for glob in [*globs, f"**/{literal}" if "/" in typed else literal]:
        try:
            listing = lister.list_files(exchange.workspace, query._replace(glob=glob))
        except Refusal as refusal:
            if type(refusal) is not Refusal:
                raise
            continue  # No name can be like that.
        if listing.rows:
            return {"entries": [entry(row) for row in listing.rows], "cursor": listing.cursor}
    return {"entries": [], "cursor": None}


def _query(fields: QueryParams) -> SearchQuery:
    return SearchQuery(
        fields.get("q", ""),
        fields.get("path", "."),
        regex=switch(fields, "regex"),
        ignore_case=not switch(fields, "match_case"),
        include_ignored=switch(fields, "include_ignored"),
        cursor=fields.get("cursor"),
    )


def _hits_in(workspace: Workspace, query: SearchQuery) -> dict[str, object]:
    """In the one file at `query.path`. A mail's attachments come after its own text, and are files of their own."""
    matches = searcher.search(workspace, query)
    own = [found for found in matches.found if shown(found.path) == query.path]
    lines = [found.lines[0][1] for found in own]
    phrases = workspace.shared.walkers.call(matching.phrases, query, lines, seconds=workspace.walk_seconds)
    hits = [
        {"line": found.at.line, "place": found.place, "text": line, "phrase": phrase}
        for found, line, phrase in zip(own, lines, phrases, strict=True)
    ]
    return {"path": query.path, "hits": hits, "cursor": matches.cursor if len(own) == len(matches.found) else None}


def _first_hits_in(workspace: Workspace, query: SearchQuery) -> dict[str, object]:
    file = _hits_in(workspace, query._replace(limit=_FIRST_HITS))
    if file["cursor"]:
        tally = searcher.search(workspace, query._replace(counts=True))
        counts = {shown(path): count for path, count in tally.counts.by_file.items()}
        file["count"] = None if tally.out_of_time else counts.get(query.path)
    return file


def _skipped_notes(skipped: list[tuple[str, str]]) -> list[str]:
    reasons, notes = Counter(reason for reason, _ in skipped), []
    if reasons:
        notes.append(f"Not searched: {', '.join(counted(count, reason) for reason, count in sorted(reasons.items()))}.")
    if IGNORED in reasons or GENERATED in reasons:
        notes.append("“Include ignored files” adds the ignored ones.")
    return notes


def _notes(matches: Matches) -> list[str]:
    notes = _skipped_notes(matches.skipped)
    if pages := sum(count for _, count in matches.unread):
        remedy = "Search again in a while." if matches.can_recognize else "The server has no OCR."
        notes.append(f"Not read yet: {counted(pages, 'scanned page')}. {remedy}")
    if matches.out_of_time:
        notes.append("The search paused before it had been through everything.")
    return notes


def _files(exchange: Exchange, fields: QueryParams) -> object:
    """The files come first and then a few hits in each, so that no file can crowd out the rest."""
    workspace, query = exchange.workspace, _query(fields)
    matches = searcher.search(workspace, query._replace(files_only=True, limit=_FILES))
    files = [_first_hits_in(workspace, query._replace(path=shown(found.path), cursor=None)) for found in matches.found]
    return {"files": files, "cursor": matches.cursor, "notes": _notes(matches)}


def _hits(exchange: Exchange, fields: QueryParams) -> object:
    return _hits_in(exchange.workspace, _query(fields)._replace(limit=_FURTHER_HITS))


def _topics(exchange: Exchange, fields: QueryParams) -> object:
    words = fields.get("q", "")[: limits.QUERY_CHARACTERS]
    query = PassageQuery(words, fields.get("path", "."), include_ignored=switch(fields, "include_ignored"))
    try:
        ranking = finder.find(exchange.workspace, query)
    except Refusal as refusal:
        if type(refusal) is not Refusal:
            raise
        ranking = Ranking()  # What was typed has no words in it.
    notes = _skipped_notes(ranking.skipped)
    if ranking.reach or ranking.is_unchecked:
        notes.append("Not every file could be ranked yet. Search again in a while, or in a smaller folder.")
    passages = [
        {"path": shown(found.path), "line": found.first_line, "place": found.place, "text": found.excerpt}
        for found in ranking.passages
    ]
    return {"passages": passages, "notes": notes}


_INVALID = "That cannot be searched for. It is too long, or is not a regular expression that this server takes."
ROUTES = {
    "names": JsonRoute(_names, Queue.WALK, if_invalid=_INVALID),
    "search": JsonRoute(_files, Queue.WALK, if_invalid=_INVALID),
    "topics": JsonRoute(_topics, Queue.WALK, if_invalid=_INVALID),
    "hits": JsonRoute(_hits, Queue.WALK, if_invalid=_INVALID),
}
