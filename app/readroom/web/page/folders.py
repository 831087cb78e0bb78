"""The entries of a folder."""

from starlette.datastructures import QueryParams

from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.web.page.routes import JsonRoute, switch
from readroom.web.requests import Exchange
from readroom.workspace.tree import lister
from readroom.workspace.tree.listing import ListQuery

_ROWS = 500


def _list(exchange: Exchange, query: QueryParams) -> object:
    glob = query.get("glob")
    include_ignored = not glob or switch(query, "include_ignored")  # One who browses expects to see all that is there.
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


ROUTES = {"list": JsonRoute(_list, Queue.WALK)}
