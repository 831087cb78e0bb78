"""The workspace as MCP resources, under the same policy and limits as the tools."""

import base64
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


def list_resources(call: Call, cursor: str | None) -> dict[str, Any]:
    listing = lister.list_files(call.workspace, ListQuery(cursor=cursor, files_only=True, most_rows=_PAGE))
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
    return {"resources": present, **({"nextCursor": listing.cursor} if listing.cursor else {})}


def path_of(uri: str) -> str:
    if not uri.startswith("file:///"):
        raise NotFound("A resource's URI is file:/// followed by a path relative to the workspace.")
    return unquote(uri.removeprefix("file:///"))


def read_resource(call: Call, uri: str) -> dict[str, Any]:
    path = path_of(uri)
    try:
        found = reader.read(call.workspace, path, Selection(), pictures=False)
    except Binary:
        return {"contents": [_blob(call, uri, path)]}
    mime_type = "text/markdown" if found.document else media_types.mime_type(path) or "text/plain"
    contents = [{"uri": uri, "mimeType": mime_type, "text": found.page.text}]
    if following := following_arguments(found, had_column=True):
        note = note_text([*reading_notes(found), "go on with the read_file tool"], following)
        contents.append({"uri": uri, "mimeType": "text/plain", "text": note})
    return {"contents": contents}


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
