"""Changes, the files and diffs of each, and the kept versions of a file."""

import contextlib

from starlette.datastructures import QueryParams

from readroom.errors import Refusal
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.web.page.routes import JsonRoute, number
from readroom.web.requests import Exchange
from readroom.workspace.changes import history, restore, versions
from readroom.workspace.changes.history import Record
from readroom.workspace.context import Workspace


def _page(workspace: Workspace, fields: QueryParams) -> tuple[list[Record], str | None]:
    since, until, who = number(fields, "since") or 0, number(fields, "until"), fields.get("who")
    page, more = history.recent(workspace, fields.get("path", "."), since, fields.get("cursor"), until=until, who=who)
    return page, history.cursor_after(page[-1]) if more else None


def _history(exchange: Exchange, fields: QueryParams) -> object:
    page, cursor = _page(exchange.workspace, fields)
    return {"changes": [record._asdict() for record in page], "cursor": cursor}


def _files(exchange: Exchange, fields: QueryParams) -> object:
    offset = number(fields, "offset") or 0
    page, total = history.files(exchange.workspace, fields.get("id", ""), offset)
    files = [
        file._asdict() | {"path": shown(file.path), "moved_from": file.moved_from and shown(file.moved_from)}
        for file in page
    ]
    return {"files": files, "offset": offset + len(page) if offset + len(page) < total else None}


def _change(exchange: Exchange, fields: QueryParams) -> object:
    change, path = fields.get("id", ""), fields.get("path", ".")
    record, diff, cursor = history.detail(exchange.workspace, change, path, fields.get("cursor"))
    return {"change": record._asdict(), "diff": diff, "cursor": cursor}


def _versions(exchange: Exchange, fields: QueryParams) -> object:
    workspace, path, current = exchange.workspace, fields.get("path", "."), None
    page, cursor = _page(workspace, fields)
    with contextlib.suppress(Refusal), workspace.open(path) as file:  # It may have been deleted.
        current = file.version(however_large=True)
    kept = versions.of_changes(workspace, path, [record.id for record in page])
    return {"versions": [one._asdict() | {"is_current": one.id == current} for one in kept], "cursor": cursor}


def _restore(exchange: Exchange, fields: QueryParams) -> object:
    return {"change": restore.restore(exchange.workspace, fields.get("path", ""), fields.get("version", "")).change}


_INVALID = "This address is not valid. Open Activity again."
ROUTES = {
    "history": JsonRoute(_history, Queue.WALK, if_invalid="That is not a path in this workspace."),
    "change": JsonRoute(_change, Queue.WALK, if_invalid=_INVALID),
    "change/files": JsonRoute(_files, Queue.WALK, if_invalid=_INVALID),
    "versions": JsonRoute(_versions, Queue.WALK, if_invalid=_INVALID),
    "restore": JsonRoute(_restore, Queue.CHANGE, "POST", "This version cannot be put there."),
}
