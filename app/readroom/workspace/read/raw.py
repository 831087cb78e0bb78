"""A file's own bytes, by tool, download or link. They cannot be masked, so a file that holds a secret is refused."""

import contextlib
from typing import NamedTuple

from readroom.errors import Refusal
from readroom.formats import media_types
from readroom.formats.pictures import Picture
from readroom.formats.registry import PDF, PICTURE
from readroom.names import shown
from readroom.telemetry.calls import note_read
from readroom.workspace import secrets
from readroom.workspace.changes.plan import locate_target, require_replaceable
from readroom.workspace.context import Workspace
from readroom.workspace.files import OpenFile, stamp


class Bytes(NamedTuple):
    path: str
    mime_type: str
    size: int
    data: bytes | None  # None when there are too many to send.
    version: str | None


def read_bytes(workspace: Workspace, path: str, most: int) -> Bytes:
    with workspace.contents.open(path) as file:
        secrets.require_none(workspace, file)
        mime_type = media_types.mime_type(file.path, file.magic) or "application/octet-stream"
        if mime_type in media_types.MODEL_PICTURE_TYPES and file.format is not PICTURE:
            mime_type = "application/octet-stream"  # A model's API rejects a whole request over one false picture.
        version = file.version() if workspace.writable and not file.depth else None
        if file.size <= most:
            note_read(file.path)
        return Bytes(file.path, mime_type, file.size, file.whole() if file.size <= most else None, version)


def render_page(workspace: Workspace, path: str, page: int) -> Picture:
    contents = workspace.contents
    with contents.open(path) as file:
        if file.format is not PDF:
            raise Refusal(f"page is for PDF files, and {file.label} is not one.")
        secrets.require_none(workspace, file, "its pages are not shown as pictures")
        picture = contents.picture(file, page)
        note_read(file.path)
        return picture


def _etag(file: OpenFile) -> str:
    return file.version() or stamp(file.status)


def open_download(workspace: Workspace, path: str) -> tuple[OpenFile, str]:
    """The file, which the caller closes, and its ETag."""
    with contextlib.ExitStack() as on_failure:
        file = on_failure.enter_context(workspace.contents.open(path))
        secrets.require_none(workspace, file)
        etag = _etag(file)
        on_failure.pop_all()
    return file, etag


def linkable(workspace: Workspace, path: str, *, upload: bool) -> tuple[str, str | None]:
    """The path to sign, and the ETag of the file that is there now, if one is."""
    if not upload:
        file, etag = open_download(workspace, path)
        with file:
            return shown(file.path), etag
    with locate_target(workspace, path) as place:
        require_replaceable(place)
    if place.status is None:
        return shown(place.path), None
    with workspace.open(path) as file:
        return shown(file.path), _etag(file)
