"""Facts about one file or folder."""

import os
import stat
from dataclasses import dataclass, field

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats import media_types
from readroom.formats.registry import PICTURE
from readroom.formats.text.blocks import Binary
from readroom.formats.text.styles import Style, style_of
from readroom.names import joined
from readroom.processes.event_loop import leave_loop
from readroom.workspace import places, secrets
from readroom.workspace.containers import holds_members
from readroom.workspace.content import Contents
from readroom.workspace.context import Workspace
from readroom.workspace.files import OpenFile


@dataclass
class Info:
    path: str
    is_folder: bool
    modified: float
    accessed: float | None = None  # These two are not known inside a container.
    mode: int | None = None
    entries: int | None = None
    size: int = 0
    mime_type: str = ""
    format: str | None = None
    problem: str | None = None
    pixels: tuple[int, int] | None = None
    style: Style | None = None
    place_kind: str | None = None
    place_count: int = 0
    sheets: list[str] = field(default_factory=list)
    scanned_pages: int = 0
    lines: int | None = None
    version: str | None = None
    holds_secrets: bool = False


def _of_status(path: str, status: os.stat_result) -> Info:
    return Info(path, stat.S_ISDIR(status.st_mode), status.st_mtime, status.st_atime, stat.S_IMODE(status.st_mode))


def describe(workspace: Workspace, path: str, *, thorough: bool) -> Info:
    """Unless `thorough`, a very large file is not read through for its version and lines."""
    contents, view = workspace.contents, workspace.view
    found = contents.locate(path)
    if found is None:
        leave_loop()
        with view.find(path) as place, view.open_folder(place) as folder:
            assert place.status
            info = _of_status(place.path, place.status)
            info.entries = sum(view.shows(folder, entry) for entry in view.scan(folder))
        return info
    with found[0] as file:
        if found[1]:
            info = Info(joined(file.path, found[1]), True, file.modified)
            info.entries = _count_entries(contents, file, found[1] + "/")
            return info
        return _of_file(workspace, contents, file, thorough or file.size <= limits.HASHED_BYTES)


def _count_entries(contents: Contents, container: OpenFile, prefix: str) -> int:
    paths = (entry.path for entry in contents.containers.entries(container)[0] if entry.path.startswith(prefix))
    return len({path.removeprefix(prefix).partition("/")[0] for path in paths})


def _of_file(workspace: Workspace, contents: Contents, file: OpenFile, thorough: bool) -> Info:
    info = Info(file.path, False, file.modified) if file.depth else _of_status(file.path, file.status)
    info.size, info.format = file.size, file.format.name if file.format else None
    try:
        if holds_members(file):
            info.entries = _count_entries(contents, file, "")
        if file.format is PICTURE:
            info.pixels = contents.picture(file).original_size
        else:
            _add_text_facts(contents, file, info, thorough)
    except Binary:
        info.format = info.format or "binary"
    except (Unreadable, TooLarge) as refusal:
        info.problem = str(refusal)
    plain = "text/plain" if info.style else "application/octet-stream"
    info.mime_type = media_types.mime_type(file.path, file.magic) or plain
    if thorough:
        # With the rest of a text and its hash, a reader could try guesses at a masked value.
        is_text = file.format is None or file.format.is_stored_as_text or info.style is not None
        info.holds_secrets = is_text and secrets.holds_any(workspace, file)
        if (workspace.writable and not file.depth) or not info.holds_secrets:
            info.version = file.version(however_large=True)
    return info


def _add_text_facts(contents: Contents, file: OpenFile, info: Info, thorough: bool) -> None:
    with contents.read(file) as content:
        summary = content.summary
        if thorough or content.converted_from:
            info.lines = content.text.count_lines()
        if not content.converted_from:
            info.style = style_of(content.text)
        if summary.places:
            info.place_kind, info.place_count = summary.places[0].kind, len(summary.places)
            info.sheets, info.scanned_pages = places.sheet_names(content), len(summary.scanned_pages)
