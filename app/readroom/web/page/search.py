"""Searching names, exact text and topics."""

from starlette.datastructures import QueryParams

from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.replies import skipped_notes
from readroom.web.page.routes import JsonRoute, switch
from readroom.web.requests import Exchange
from readroom.workspace.search import searcher
from readroom.workspace.search.shard import SearchQuery


def _search(exchange: Exchange, query: QueryParams) -> object:
    wanted = SearchQuery(
        query.get("pattern", ""),
        query.get("path", "."),
        regex=switch(query, "regex"),
        ignore_case=switch(query, "ignore_case"),
        include_ignored=switch(query, "include_ignored"),
        cursor=query.get("cursor"),
    )
    matches = searcher.search(exchange.workspace, wanted)
    found = [{"path": shown(item.path), "line": item.at.line, "text": item.lines[0][1]} for item in matches.found]
    notes = [
        note.replace("(include_ignored adds", "(“Include ignored files” adds")
        for note in skipped_notes(matches.skipped)
    ]
    return {"matches": found, "cursor": matches.cursor, "notes": notes}


ROUTES = {"search": JsonRoute(_search, Queue.WALK)}
