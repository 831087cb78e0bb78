"""The workspace as MCP resources, under the same policy and limits as the tools."""

import base64
import zlib
from typing import Any
from urllib.parse import unquote

from readroom.errors import NotFound, Refusal, TooLarge
from readroom.formats import media_types
from readroom.formats.text.blocks import Binary
from readroom.names import shown
from readroom.tools.definition import Call
from readroom.tools.read import following_arguments
from readroom.tools.read_notes import reading_notes
from readroom.tools.replies import note_text, resource_uri
from readroom.units import size_text
from readroom.workspace.read import raw, reader
from readroom.workspace.read.reader import Reading
from readroom.workspace.read.selection import Selection
from readroom.workspace.tree import lister
from readroom.workspace.tree.listing import ListQuery

TEMPLATE = {
    "uriTemplate": "file:///{+path}",
    "name": "file",
    "description": "A file in the workspace, by relative path",
}
_PAGE = 200
_COMPLETIONS = 100


def _cursor_at(position: str) -> str:
    """With a checksum, since any text at all would pass for a listing's position."""
    return f"{zlib.crc32(position.encode(errors='replace')):08x}:{position}"


def list_resources(call: Call, cursor: str | None) -> dict[str, Any]:
    position = (cursor or "").partition(":")[2]
    if cursor and cursor != _cursor_at(position):
        raise Refusal("The cursor is not one that this list gave. Pass nextCursor unchanged, or leave it out.")
    listing = lister.list_files(call.workspace, ListQuery(cursor=position, files_only=True, most_rows=_PAGE))
    resources = [
        {
            "uri": resource_uri(row.path),
            "name": shown(row.path),
            "size": row.size,
            "mimeType": media_types.mime_type(row.path),
        }
        for row in listing.rows
    ]
    present = [{key: value for key, value in resource.items() if value is not None} for resource in resources]
    return {"resources": present, **({"nextCursor": _cursor_at(listing.cursor)} if listing.cursor else {})}


def path_of(uri: str) -> str:
    if not uri.startswith("file:///"):
        raise NotFound("A resource's URI is file:/// followed by a path relative to the workspace.")
    return unquote(uri.removeprefix("file:///"))


def read_resource(call: Call, uri: str) -> dict[str, Any]:
    path = path_of(uri)
    try:
        found = reader.read(call.workspace, path, Selection(max_bytes=call.budget()), pictures=False)
    except Binary:
        return {"contents": [_blob(call, uri, path)]}
    mime_type = "text/markdown" if found.document else media_types.mime_type(path) or "text/plain"
    text = found.page.text
    if note := _note(found):
        # In the same item, because VS Code shows only the first. With it, the text is no longer valid JSON or CSV.
        text = text.removesuffix("\n") + "\n\n" + note
        mime_type = mime_type if mime_type == "text/markdown" else "text/plain"
    return {"contents": [{"uri": uri, "mimeType": mime_type, "text": text}]}


def _note(found: Reading) -> str:
    """Empty if the text is all that the file says."""
    if following := following_arguments(found, had_column=True):
        return note_text(["not the whole file", *reading_notes(found), "go on with the read_file tool"], following)
    has_scans = found.document and (found.document.scanned_pages or found.document.recognized_pages)
    may_be_misread = found.encoding.is_guess or (not found.document and "\ufffd" in found.page.text)
    return note_text(reading_notes(found)) if found.masks or found.left_out or has_scans or may_be_misread else ""


def _blob(call: Call, uri: str, path: str) -> dict[str, str]:
    found = raw.read_bytes(call.workspace, path, call.binary_bytes)
    if found.data is None:
        raise TooLarge(f"The file is {size_text(found.size)}, too large for a resource. Use read_file or get_link.")
    return {"uri": uri, "mimeType": found.mime_type, "blob": base64.b64encode(found.data).decode()}


def complete_path(call: Call, typed: str) -> dict[str, Any]:
    try:
        paths = lister.complete(call.workspace, typed)
    except Refusal:
        paths = []
    return {"completion": {"values": paths[:_COMPLETIONS], "total": len(paths), "hasMore": len(paths) > _COMPLETIONS}}
