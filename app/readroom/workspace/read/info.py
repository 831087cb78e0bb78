"""Facts about one file or folder."""

import os
import stat

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats import kinds
from readroom.formats.kinds import Kind
from readroom.formats.text.blocks import Binary
from readroom.formats.text.styles import LINE_END_NAMES, style_of
from readroom.names import shown
from readroom.processes.event_loop import leave_loop
from readroom.storage.tree.walker import FOLDER
from readroom.units import time_text
from readroom.workspace.context import Workspace
from readroom.workspace.files import OpenFile

Description = dict[str, str | int]


def describe(workspace: Workspace, path: str, *, thorough: bool) -> Description:
    """Unless `thorough`, a very large file is not read through for its version and lines."""
    view = workspace.view
    with view.find(path) as place:
        facts: Description = {"path": shown(place.path) or ".", "type": place.kind or ""}
        if place.kind == FOLDER and place.status:
            leave_loop()
            with view.open_folder(place) as folder:
                facts["entries"] = sum(view.shows(folder, entry) for entry in view.scan(folder))
            return facts | _times_and_mode(place.status)
        with OpenFile(*view.open_file(place), place.path, place.label, workspace.shared.cache) as file:
            facts |= {"size": f"{file.size} bytes", **_times_and_mode(file.status)}
            thorough = thorough or file.size <= limits.HASHED_BYTES
            content = _content(workspace, file, thorough)
            plain = "text/plain" if "encoding" in content else "application/octet-stream"
            return facts | {
                "mime_type": kinds.mime_type(file.path, file.magic) or plain,
                **content,
                "version": file.version(however_large=thorough) or "not computed for a file this large; pass hash=true",
            }


def _times_and_mode(status: os.stat_result) -> Description:
    times = {"modified": time_text(status.st_mtime), "accessed": time_text(status.st_atime)}
    return {**times, "mode": f"{stat.S_IMODE(status.st_mode):04o}"}


def _content(workspace: Workspace, file: OpenFile, thorough: bool) -> Description:
    converter = workspace.shared.converter
    try:
        if file.kind is Kind.PICTURE:
            return {"format": "picture", "pixels": "{}x{}".format(*converter.picture(file).original_size)}
        if file.kind:
            with converter.text(file, file.kind) as (text, summary):
                pages: Description = {"pages": len(summary.page_lines)} if summary.page_lines else {}
                return {"format": file.kind, **pages, "lines": text.count_lines()}
        text = file.text()
    except Binary:
        return {"format": "binary"}
    except (Unreadable, TooLarge) as refusal:
        return {"format": file.kind or "", "problem": str(refusal)}
    lines: Description = {"lines": text.count_lines()} if thorough else {}
    style = style_of(text)
    return {"encoding": style.encoding.label, "line_ends": LINE_END_NAMES[style.line_end], **lines}
