"""One file: its preview, and the link that downloads it."""

import base64

from starlette.datastructures import QueryParams

from readroom.access.links import make_link
from readroom.formats.pictures import Picture
from readroom.formats.registry import PDF
from readroom.formats.text.blocks import Binary
from readroom.processes.queues import Queue
from readroom.web.page.routes import JsonRoute, number
from readroom.web.requests import Exchange
from readroom.workspace.read import raw, reader
from readroom.workspace.read.selection import Selection


def _picture(found: Picture) -> object:
    data = base64.b64encode(found.data).decode()
    return {"kind": "picture", "data": data, "mime_type": found.mime_type, "pixels": found.original_size}


def _preview(exchange: Exchange, query: QueryParams) -> object:
    path, page = query.get("path", ""), number(query, "page")
    selection = Selection(offset=number(query, "offset"), column=number(query, "column"))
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


ROUTES = {"preview": JsonRoute(_preview, Queue.READ), "link": JsonRoute(_link, Queue.READ)}
