"""The entries of a folder, an archive or a mail."""

from starlette.datastructures import QueryParams

from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.web.page.routes import JsonRoute, number
from readroom.web.requests import Exchange
from readroom.workspace.tree import browsing
from readroom.workspace.tree.listing import Row

LISTED_ROWS = 500


def entry(row: Row) -> dict[str, object]:
    return {
        "path": shown(row.path),
        "is_folder": row.is_folder,
        "size": row.size,
        "modified": row.modified_ns / 1e9,
        "link_target": None if row.link_target is None else shown(row.link_target) or ".",
    }


def _list(exchange: Exchange, fields: QueryParams) -> object:
    start = ((number(fields, "part") or 1) - 1) * LISTED_ROWS
    found = browsing.browse(exchange.workspace, fields.get("path", "."), slice(start, start + LISTED_ROWS))
    if found is None:
        return {"is_file": True}
    return {
        "entries": [entry(row) for row in found.rows],
        "folders": found.folders,
        "files": found.files,
        "part_size": LISTED_ROWS,
        "left_out": [shown(words) for words in found.left_out],
        "is_in_container": found.is_in_container,
    }


ROUTES = {"list": JsonRoute(_list, Queue.WALK, if_invalid="That is not a path in this workspace.")}
