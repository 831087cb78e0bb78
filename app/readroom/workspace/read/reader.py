"""Reading one file: as a page of text, as a picture, or as bytes."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from readroom import limits
from readroom.errors import Refusal
from readroom.formats import kinds
from readroom.formats.documents.conversion import Summary
from readroom.formats.documents.document import page_range
from readroom.formats.kinds import Kind
from readroom.formats.pictures import Picture
from readroom.formats.text.blocks import BRIEF, Binary, Text
from readroom.formats.text.encodings import UTF8, Encoding
from readroom.formats.text.paging import Page, read_page, read_tail
from readroom.workspace.context import Workspace
from readroom.workspace.files import OpenFile
from readroom.workspace.outline import outliner


class Selection(NamedTuple):
    offset: int | None = None
    limit: int | None = None
    tail: int | None = None
    column: int | None = None
    pages: str | None = None
    symbol: str | None = None
    line_numbers: bool = False
    encoding: str | None = None
    raw: bool = False
    max_bytes: int = limits.RESULT_BYTES


@dataclass(slots=True)
class Reading:
    page: Page
    total_lines: int | None  # None when the file is too large to count on every read.
    size: int
    version: str | None
    encoding: Encoding = UTF8
    converted_from: Kind | None = None
    pdf_pages: tuple[int, int, int] | None = None  # First shown, last shown, and how many there are.
    blank_pages: list[int] = field(default_factory=list)
    namesakes: list[str] = field(default_factory=list)  # Other definitions with the symbol's name.


class Bytes(NamedTuple):
    path: str
    mime_type: str
    size: int
    data: bytes | None  # None when there are too many to send.
    version: str | None


def read(workspace: Workspace, path: str, selection: Selection) -> Reading | Picture:
    with workspace.open(path) as file:
        if file.kind is Kind.PICTURE and not (selection.raw or selection.encoding):
            return workspace.shared.converter.picture(file)
        return _read_open(workspace, file, selection)


def read_text(workspace: Workspace, path: str, selection: Selection) -> Reading:
    with workspace.open(path) as file:
        if file.kind is Kind.PICTURE:
            raise Binary(f"{file.label} is a picture. Use read_file to see it.")
        return _read_open(workspace, file, selection)


def _read_open(workspace: Workspace, file: OpenFile, selection: Selection) -> Reading:
    kind = None if selection.raw or selection.encoding else file.kind
    if selection.pages and kind is not Kind.PDF:
        raise Refusal(f"pages is for PDF files, and {file.label} is not one. Use offset and limit.")
    # Taken before the text, so that a write in between leaves the version stale rather than the text.
    version = file.version() if workspace.writable else None
    if kind is None:
        text = file.text(selection.encoding)
        reading = _select(workspace, file, text, selection, None)
        reading.encoding = text.layout.encoding
    else:
        with workspace.shared.converter.text(file, kind) as (text, summary):
            reading = _select(workspace, file, text, selection, summary)
        reading.converted_from = kind
    reading.version = version
    return reading


def _select(workspace: Workspace, file: OpenFile, text: Text, selection: Selection, summary: Summary | None) -> Reading:
    first, last = 1, None
    namesakes: list[str] = []
    if selection.symbol:
        (first, last), namesakes = outliner.locate_symbol(workspace, file, selection.symbol)
    elif selection.pages and summary:
        starts = summary.page_lines
        first_page, last_page = page_range(selection.pages, len(starts))
        first, last = starts[first_page - 1], starts[last_page] - 1 if last_page < len(starts) else None
    page = _page(text, selection, first, last)
    total = text.count_lines() if page.first_line and text.size <= limits.HASHED_BYTES else text.known_lines()
    reading = Reading(page, total, file.size, None, namesakes=namesakes)
    if summary and summary.page_lines:
        lines = (
            (page.first_line, page.last_line)
            if page.first_line
            else (text.count_lines() - page.last_line + 1, text.count_lines())
        )
        first_page, last_page = (bisect_right(summary.page_lines, line) for line in lines)
        reading.pdf_pages = (first_page, last_page, len(summary.page_lines))
        reading.blank_pages = [number for number in summary.blank_pages if first_page <= number <= last_page]
    return reading


def _page(text: Text, selection: Selection, first: int, last: int | None) -> Page:
    """A page within lines `first` to `last`. An offset wins over a tail, so that `next` can be added to any call."""
    if selection.offset:
        if last and selection.offset > last:
            raise Refusal(f"offset {selection.offset} is past the part you asked for, which ends at line {last}.")
        first = max(selection.offset, first)
    elif selection.tail:
        uncounted = text.size > BRIEF and text.known_lines() is None
        plain = not (selection.line_numbers or selection.limit or selection.column or last or first > 1)
        if uncounted and plain and (page := read_tail(text, selection.tail, selection.max_bytes)):
            return page
        first = max((last or text.count_lines()) - selection.tail + 1, first)
    counts = [count for count in (selection.limit, last and last - first + 1) if count]
    page = read_page(
        text,
        first,
        selection.column or 1,
        min(counts, default=None),
        selection.max_bytes,
        numbered=selection.line_numbers,
    )
    return page._replace(following=None) if last and page.following and page.following[0] > last else page


def read_bytes(workspace: Workspace, path: str, most: int) -> Bytes:
    with workspace.open(path) as file:
        mime_type = kinds.mime_type(file.path, file.magic) or "application/octet-stream"
        if mime_type in kinds.MODEL_PICTURE_TYPES and file.kind is not Kind.PICTURE:
            mime_type = "application/octet-stream"  # A model's API rejects a whole request over one false picture.
        version = file.version() if workspace.writable else None
        return Bytes(file.path, mime_type, file.size, file.whole() if file.size <= most else None, version)


def render_page(workspace: Workspace, path: str, page: int) -> Picture:
    with workspace.open(path) as file:
        if file.kind is not Kind.PDF:
            raise Refusal(f"page is for PDF files, and {file.label} is not one.")
        return workspace.shared.converter.picture(file, page)
