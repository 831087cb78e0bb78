"""The JSON routes behind the web page. They call the same workspace operations as the tools."""

import base64
import re
from collections.abc import Callable
from functools import partial

from starlette.datastructures import QueryParams
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from readroom import __version__
from readroom.access.links import make_link
from readroom.cli.clients import snippets
from readroom.errors import Refusal
from readroom.formats.pictures import Picture
from readroom.formats.registry import PDF
from readroom.formats.text.blocks import Binary
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.service import Service
from readroom.tools.replies import skipped_notes
from readroom.web.requests import Endpoint, Exchange, base_url
from readroom.workspace.changes import history, undo
from readroom.workspace.read import raw, reader
from readroom.workspace.read.selection import Selection
from readroom.workspace.search import searcher
from readroom.workspace.search.shard import SearchQuery
from readroom.workspace.tree import lister
from readroom.workspace.tree.listing import ListQuery

Handler = Callable[[Exchange, QueryParams], object]
_ROWS = 500


def _number(query: QueryParams, name: str) -> int | None:
    if name in query and not re.fullmatch("[1-9][0-9]{0,14}", query[name]):
        raise Refusal(f"{name} must be a whole number from 1.")
    return int(query[name]) if name in query else None


def _switch(query: QueryParams, name: str) -> bool:
    return query.get(name) == "true"


def _session(exchange: Exchange, _query: QueryParams) -> object:
    settings = exchange.service.settings
    url = base_url(settings, exchange.request.scope)
    return {
        "name": exchange.caller.name,
        "may_write": exchange.workspace.writable,
        "paths": exchange.caller.paths,
        "url": url + "/mcp",
        "oauth": settings.oauth,
        "version": __version__,
        "clients": [{"id": name, **snippet._asdict()} for name, snippet in snippets(url).items()],
    }


def _list(exchange: Exchange, query: QueryParams) -> object:
    glob = query.get("glob")
    include_ignored = not glob or _switch(query, "include_ignored")  # One who browses expects to see all that is there.
    wanted = ListQuery(query.get("path", "."), None if glob else 1, glob, cursor=query.get("cursor"), most_rows=_ROWS)
    listing = lister.list_files(exchange.workspace, wanted._replace(include_ignored=include_ignored))
    entries = [
        {
            "path": shown(row.path),
            "is_folder": row.is_folder,
            "size": row.size,
            "modified": row.modified_ns / 1e9,
            "link_target": None if row.link_target is None else shown(row.link_target) or ".",
        }
        for row in listing.rows
    ]
    return {"entries": entries, "cursor": listing.cursor}


def _search(exchange: Exchange, query: QueryParams) -> object:
    wanted = SearchQuery(
        query.get("pattern", ""),
        query.get("path", "."),
        regex=_switch(query, "regex"),
        ignore_case=_switch(query, "ignore_case"),
        include_ignored=_switch(query, "include_ignored"),
        cursor=query.get("cursor"),
    )
    matches = searcher.search(exchange.workspace, wanted)
    found = [{"path": shown(item.path), "line": item.at.line, "text": item.lines[0][1]} for item in matches.found]
    notes = [
        note.replace("(include_ignored adds", "(“Include ignored files” adds")
        for note in skipped_notes(matches.skipped)
    ]
    return {"matches": found, "cursor": matches.cursor, "notes": notes}


def _picture(found: Picture) -> object:
    data = base64.b64encode(found.data).decode()
    return {"kind": "picture", "data": data, "mime_type": found.mime_type, "pixels": found.original_size}


def _preview(exchange: Exchange, query: QueryParams) -> object:
    path, page = query.get("path", ""), _number(query, "page")
    selection = Selection(offset=_number(query, "offset"), column=_number(query, "column"))
    if page:
        return _picture(raw.render_page(exchange.workspace, path, page))
    try:
        found = reader.read(exchange.workspace, path, selection)
    except Binary:
        return {"kind": "binary"}
    if found.picture:
        return _picture(found.picture)
    document = found.document
    # The pages of a PDF with a secret cannot be shown as pictures.
    has_pages = document and document.format is PDF and not found.masks
    following = found.page.following
    return {
        "kind": "text",
        "text": found.page.text,
        "first_line": found.page.first_line,
        "total_lines": found.total_lines,
        "size": found.size,
        "encoding": found.encoding.label,
        "converted_from": document.format.name if document else None,
        "page_count": document.count if document and has_pages else None,
        "next": {"offset": following[0], "column": following[1]} if following else None,
    }


def _link(exchange: Exchange, query: QueryParams) -> object:
    """Relative to the page, which may have been opened by another address than the public one."""
    path, _ = raw.linkable(exchange.workspace, query.get("path", ""), upload=False)
    return {"url": make_link(exchange.service.credentials.signer, ".", exchange.caller, "GET", path)}


def _history(exchange: Exchange, query: QueryParams) -> object:
    page, more = history.recent(exchange.workspace, query.get("path", "."), 0, query.get("cursor"))
    return {"changes": [record._asdict() for record in page], "cursor": page[-1].id if more else None}


def _change(exchange: Exchange, query: QueryParams) -> object:
    record, diff, cursor = history.detail(exchange.workspace, query.get("id", ""), ".", query.get("cursor"))
    return {"change": record._asdict(), "diff": diff, "cursor": cursor}


def _undo(exchange: Exchange, query: QueryParams) -> object:
    outcome = undo.undo(exchange.workspace, query.get("id", ""))
    return {"change": outcome.change, "summary": outcome.summary}


_HANDLERS: dict[str, tuple[Handler, Queue]] = {
    "session": (_session, Queue.READ),
    "list": (_list, Queue.WALK),
    "search": (_search, Queue.WALK),
    "preview": (_preview, Queue.READ),
    "link": (_link, Queue.READ),
    "history": (_history, Queue.WALK),
    "change": (_change, Queue.WALK),
    "undo": (_undo, Queue.CHANGE),
}


async def _respond(handler: Handler, queue: Queue, exchange: Exchange) -> Response:
    return JSONResponse(await exchange.run(queue, partial(handler, exchange, exchange.request.query_params)))


def routes(service: Service) -> list[Route]:
    return [
        Route(
            f"/api/{name}",
            Endpoint(service, f"api/{name}", partial(_respond, handler, queue)),
            methods=["POST" if queue is Queue.CHANGE else "GET"],
        )
        for name, (handler, queue) in _HANDLERS.items()
    ]
