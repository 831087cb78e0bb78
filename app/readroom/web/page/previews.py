"""One file: its preview, and the link that downloads it."""

import base64
import contextlib

from starlette.datastructures import QueryParams

from readroom.access.links import make_link
from readroom.errors import Denied, NotFound
from readroom.formats import media_types
from readroom.formats.pictures import Picture
from readroom.formats.registry import PDF, PICTURE
from readroom.formats.text.blocks import Binary
from readroom.processes.queues import Queue
from readroom.web.page import notes
from readroom.web.page.routes import JsonRoute, number
from readroom.web.page.texts import text_preview
from readroom.web.page.wording import Explained
from readroom.web.requests import Exchange
from readroom.workspace import secrets
from readroom.workspace.changes import versions
from readroom.workspace.containers import holds_members
from readroom.workspace.context import Workspace
from readroom.workspace.read import raw, reader
from readroom.workspace.read.selection import Selection


def _picture(found: Picture) -> dict[str, object]:
    data = base64.b64encode(found.data).decode()
    return {"kind": "picture", "data": data, "mime_type": found.mime_type, "pixels": found.original_size}


def _may_give_bytes(workspace: Workspace, path: str) -> bool:
    with workspace.contents.open(path) as file, contextlib.suppress(Denied):  # As one too large to check is.
        return not secrets.holds_any(workspace, file)
    return False


def _wants_text(fields: QueryParams) -> bool:
    return fields.get("as") == "text" or "line" in fields


def _pdf(workspace: Workspace, path: str, fields: QueryParams) -> dict[str, object]:
    text = text_preview(workspace, path, fields)  # First, since OCR may find a secret.
    if not _may_give_bytes(workspace, path):
        return text | {"warning": notes.NO_PAGES}
    text["forms"] = ["Pages", "Text"]
    if _wants_text(fields):
        return text
    drawn = _picture(raw.render_page(workspace, path, number(fields, "page") or 1))
    return drawn | {"place": text["place"], "forms": text["forms"], "format": PDF.name}


def _picture_file(workspace: Workspace, path: str, fields: QueryParams) -> dict[str, object]:
    forms = {"forms": ["Picture", "Text"]}
    if _wants_text(fields):
        return text_preview(workspace, path, fields) | forms
    picture = reader.read(workspace, path, Selection(version=fields.get("version"))).picture
    return _picture(picture) | forms if picture else text_preview(workspace, path, fields)


def _present(workspace: Workspace, path: str, fields: QueryParams) -> dict[str, object]:
    located = workspace.contents.locate(path)
    if located is None:
        return {"kind": "folder"}
    with located[0] as file:
        if located[1]:
            return {"kind": "folder"}
        found, has_members = file.format, holds_members(file)
        facts: dict[str, object] = {"size": file.size, "has_members": has_members}
        if has_members and found and not found.has_text:
            return {"kind": "archive"}
        if found is PICTURE:
            facts["has_full_size"] = media_types.picture_type(file.magic) != "image/tiff"  # Browsers lack TIFF.
    if found is PDF:
        return facts | _pdf(workspace, path, fields)
    return facts | (_picture_file if found is PICTURE else text_preview)(workspace, path, fields)


def _kept_version(workspace: Workspace, path: str, fields: QueryParams) -> dict[str, object]:
    try:
        with versions.open_version(workspace, path, fields["version"]) as file:
            size, is_picture = file.size, file.format is PICTURE
    except NotFound:
        raise Explained("This version is no longer kept.", NotFound.status) from None
    return {"size": size} | (_picture_file if is_picture else text_preview)(workspace, path, fields)


def _preview(exchange: Exchange, fields: QueryParams) -> object:
    workspace, path = exchange.workspace, fields.get("path", "")
    try:
        return _kept_version(workspace, path, fields) if "version" in fields else _present(workspace, path, fields)
    except Binary:
        return {"kind": "binary"}


def _link(exchange: Exchange, fields: QueryParams) -> object:
    """Relative to the page, which may have been opened by another address than the public one."""
    try:
        path, _ = raw.linkable(exchange.workspace, fields.get("path", ""), upload=False)
    except Denied:
        exchange.workspace.contents.open(fields.get("path", "")).close()  # If it opens, its content was the cause.
        raise Explained(notes.NO_DOWNLOAD, Denied.status) from None
    return {"url": make_link(exchange.service.credentials.signer, ".", exchange.caller, "GET", path)}


ROUTES = {
    "preview": JsonRoute(_preview, Queue.READ, if_invalid="This file has no such line, page or encoding."),
    "link": JsonRoute(_link, Queue.READ, if_invalid="Only a file can be downloaded."),
}
