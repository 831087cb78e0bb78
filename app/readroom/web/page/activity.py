"""Changes, their diffs, and undoing them."""

from starlette.datastructures import QueryParams

from readroom.processes.queues import Queue
from readroom.web.page.routes import JsonRoute
from readroom.web.requests import Exchange
from readroom.workspace.changes import history, undo


def _history(exchange: Exchange, query: QueryParams) -> object:
    page, more = history.recent(exchange.workspace, query.get("path", "."), 0, query.get("cursor"))
    return {"changes": [record._asdict() for record in page], "cursor": page[-1].id if more else None}


def _change(exchange: Exchange, query: QueryParams) -> object:
    record, diff, cursor = history.detail(exchange.workspace, query.get("id", ""), ".", query.get("cursor"))
    return {"change": record._asdict(), "diff": diff, "cursor": cursor}


def _undo(exchange: Exchange, query: QueryParams) -> object:
    outcome = undo.undo(exchange.workspace, query.get("id", ""))
    return {"change": outcome.change, "summary": outcome.summary}


ROUTES = {
    "history": JsonRoute(_history, Queue.WALK),
    "change": JsonRoute(_change, Queue.WALK),
    "undo": JsonRoute(_undo, Queue.CHANGE, "POST"),
}
