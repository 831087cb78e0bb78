"""Outlining files. This runs in a child process."""

import contextlib
import time
from itertools import islice
from typing import NamedTuple

from readroom import limits
from readroom.errors import Refusal, TooLarge
from readroom.formats.code import outlines
from readroom.formats.code.outlines import Definition
from readroom.formats.documents.conversion import Summary
from readroom.formats.kinds import Kind
from readroom.formats.text.blocks import Text
from readroom.names import joined, shown
from readroom.storage.tree.walker import FILE, View
from readroom.units import size_text
from readroom.workspace.conversions import Converter
from readroom.workspace.cursor import Cursor
from readroom.workspace.files import OpenFile
from readroom.workspace.tree.walk import Walk

FILES_IN_A_MAP = 500


class FileOutline(NamedTuple):
    path: str
    definitions: list[Definition]


def code_files(view: View, path: str, resume: Cursor | None) -> list[str]:
    walk = Walk(view, include_ignored=False)
    with view.find(path) as place:
        level = walk.start(place)
    with level.folder:
        start = resume.names_below(place.path) if resume else ()
        with contextlib.closing(walk.tree(level, start, wanted=lambda _, name: outlines.has_outline(name))) as visits:
            files = (joined(folder.path, entry.name) for folder, entry, _ in visits if entry.kind == FILE)
            return list(islice(files, FILES_IN_A_MAP + 1))


def outline_files(view: View, paths: list[str], seconds: float) -> list[FileOutline]:
    deadline, done = time.monotonic() + seconds, []
    for path in paths:
        definitions = []
        with contextlib.suppress(Refusal, OSError), OpenFile.at(view, path, None) as file:
            definitions = _of_text(file.path, file.text())
        done.append(FileOutline(path, definitions))
        if time.monotonic() > deadline:
            break
    return done


def outline_file(view: View, converter: Converter, path: str) -> list[Definition]:
    with OpenFile.at(view, path, None) as file:
        if file.kind and file.kind is not Kind.PICTURE:
            with converter.text(file, file.kind) as (text, summary):
                return _of_pdf(text, summary) if file.kind is Kind.PDF else _of_text(file.path, text)
        if not outlines.has_outline(file.path):
            raise Refusal(f"{file.label} has no outline: there are outlines for {outlines.LANGUAGES}. Use search_text.")
        return _of_text(file.path, file.text())


def _of_text(path: str, text: Text) -> list[Definition]:
    if text.size > limits.OUTLINED_BYTES:
        raise TooLarge(
            f"{shown(path)} has over {size_text(limits.OUTLINED_BYTES)} of text to outline. Use search_text."
        )
    return outlines.outline(path, text.whole().replace(text.newline, b"\n"))


def _of_pdf(text: Text, summary: Summary) -> list[Definition]:
    """Its bookmarks, or else its pages with their first lines."""
    starts = summary.page_lines
    if summary.bookmarks:
        marks = sorted(summary.bookmarks, key=lambda bookmark: bookmark[2])
        found = outlines.nested_headings(
            [(level, starts[page - 1], title, f"{title} (page {page})") for level, title, page in marks],
            text.count_lines(),
        )
        # A bookmark gives only a page, so a section may run on into the page where the next one starts.
        ends = dict(
            zip(
                [start - 1 for start in starts], [start - 1 for start in starts[1:]] + [text.count_lines()], strict=True
            )
        )
        ends |= {start: ends[start - 1] for start in starts}
        return [item._replace(last_line=ends.get(item.last_line, item.last_line)) for item in found]
    lines = text.whole().decode(errors="replace").split("\n")
    pages = [(0, line, f"page {number}", f"page {number}: {lines[line][:80]}") for number, line in enumerate(starts, 1)]
    return outlines.nested_headings(pages, text.count_lines())
