"""Reading one page of a file, and all that a caller should know about that page."""

import time
from dataclasses import dataclass, field

from readroom import limits
from readroom.errors import Refusal, TooLarge, Unreadable
from readroom.formats import registry
from readroom.formats.documents import cells
from readroom.formats.documents.document import SHEET
from readroom.formats.pictures import Picture
from readroom.formats.registry import NOTEBOOK, PICTURE, Format
from readroom.formats.text.blocks import Binary
from readroom.formats.text.encodings import UTF8, Encoding
from readroom.formats.text.masking import count_masks
from readroom.formats.text.paging import Page
from readroom.processes.event_loop import leave_loop
from readroom.telemetry.calls import note_read
from readroom.workspace import places, scans, secrets
from readroom.workspace.changes.versions import open_version
from readroom.workspace.content import Content, Contents
from readroom.workspace.context import Workspace
from readroom.workspace.cursor import Cursor
from readroom.workspace.files import OpenFile
from readroom.workspace.fingerprint import Fingerprint
from readroom.workspace.outline import outliner
from readroom.workspace.places import Lines
from readroom.workspace.read import follow
from readroom.workspace.read.selection import Selection, page_of


@dataclass(slots=True)
class DocumentFacts:
    format: Format
    kind: str | None = None  # Of its places: page, slide, sheet or message.
    count: int = 0
    shown: range = range(0)  # The places that the page reaches, from 1.
    sheets: list[str] = field(default_factory=list)
    column_titles: list[tuple[str, str]] = field(default_factory=list)
    recognized_pages: list[int] = field(default_factory=list)  # Of those shown.
    scanned_pages: list[int] = field(default_factory=list)  # All that have not been read.
    can_recognize: bool = True
    following_pages: str | None = None  # Goes on in place of a line, which OCR of earlier pages would move.


@dataclass(slots=True)
class Reading:
    page: Page
    total_lines: int | None  # None when the file is too large to count on every read.
    size: int
    encoding: Encoding
    left_out: list[str]
    masks: int
    is_decompressed: bool
    version: str | None = None
    document: DocumentFacts | None = None
    picture: Picture | None = None
    namesakes: list[str] = field(default_factory=list)  # Other definitions with the symbol's name.
    fingerprint: Fingerprint | None = None  # If more follows.
    has_changed: bool = False  # Since the page before.
    follow_mark: str | None = None


def read(workspace: Workspace, path: str, selection: Selection, *, pictures: bool = True) -> Reading:
    contents = workspace.contents
    with open_version(workspace, path, selection.version) if selection.version else contents.open(path) as file:
        if file.format is None:
            return _read(workspace, contents, file, selection)
        if selection.raw or selection.encoding:
            _check_stored_form(workspace, contents, file)
        elif file.format is PICTURE:
            if not pictures:
                raise Binary(f"{file.label} is a picture. Use read_file to see it.")
            return _read_picture(workspace, contents, file, selection)
        try:
            return _read(workspace, contents, file, selection)
        except (Unreadable, TooLarge) as refusal:
            raise _with_next_step(refusal, file.format) from None


def read_added(workspace: Workspace, path: str, selection: Selection, after: str) -> follow.Added:
    if selection.version:
        raise Refusal("A kept version does not grow. Give either after or version.")
    leave_loop()
    return follow.read_added(workspace.contents, path, selection.encoding, after, selection.max_bytes)


def _check_stored_form(workspace: Workspace, contents: Contents, file: OpenFile) -> None:
    """In a zip's bytes or a mail's base64, a secret has no known shape."""
    if file.format is registry.COMPRESSED:
        with contents.containers.decompress(file)[0] as inner:
            if inner.format is None:
                return
    if file.format is not NOTEBOOK:
        secrets.require_none(workspace, file, "it is not given as it is stored")


def _with_next_step(refusal: Refusal, found: Format) -> Refusal:
    if isinstance(refusal, Binary):
        return refusal
    if found.is_its_members:
        return type(refusal)(f"{refusal} list_files shows its messages, and search_text searches them.")
    step = "raw=true reads it as it is stored" if found.is_stored_as_text else "read_binary_file gives its bytes"
    return type(refusal)(f"{refusal} {step}.")


def _read_picture(workspace: Workspace, contents: Contents, file: OpenFile, selection: Selection) -> Reading:
    picture = contents.picture(file)
    reading = _read(workspace, contents, file, selection)
    if not (selection.offset or selection.pages or secrets.holds_any(workspace, file)):
        reading.picture = picture
    return reading


def _read(workspace: Workspace, contents: Contents, file: OpenFile, selection: Selection) -> Reading:
    # Taken before the text, so that a write in between leaves the version stale rather than the text.
    version = file.version() if workspace.writable and not file.depth else None
    deadline = time.monotonic() + limits.OCR_SECONDS
    is_first_try = True
    while True:
        with contents.read(file, selection.form) as content:
            within, namesakes = _lines_wanted(workspace, content, selection)
            page, following_pages = page_of(content, selection, within), None
            if content.summary.scanned_pages and scans.can_recognize():
                unread = _first_unread(content, page)
                if unread and (is_first_try or time.monotonic() < deadline):
                    contents.recognize(content, [unread], float("inf"))
                    is_first_try = False
                    continue
                contents.recognize_later(content)
                page, following_pages = _up_to_unread(content, selection, within, page, unread)
            reading = _reading(content, selection, page)
            reading.version, reading.namesakes = version, namesakes
            if content.converted_from:
                reading.document = _document_facts(content, content.converted_from, selection, page)
                reading.document.following_pages = following_pages
            note_read(file.path)
            return reading


def _lines_wanted(workspace: Workspace, content: Content, selection: Selection) -> tuple[Lines, list[str]]:
    if selection.symbol:
        if selection.cells or selection.sheet or selection.pages:
            raise Refusal("Give symbol without pages, sheet or cells.")
        return outliner.locate_symbol(workspace, content, selection.form, selection.symbol)
    if selection.pages:
        return places.lines_of_pages(content, selection.pages), []
    if selection.sheet or selection.cells:
        return places.lines_of_sheet(content, selection.sheet_and_range[0]), []
    return (1, None), []


def _places_shown(content: Content, page: Page) -> range:
    first, last = (places.index_at(content, line) + 1 for line in (page.first_line or 1, page.last_line))
    return range(max(first, 1), last + 1)


def _first_unread(content: Content, page: Page) -> int | None:
    shown = _places_shown(content, page)
    return next((number for number in content.summary.scanned_pages if number in shown), None)


def _up_to_unread(
    content: Content, selection: Selection, within: Lines, page: Page, unread: int | None
) -> tuple[Page, str | None]:
    """End the page before a scan that has not been read. Where `pages` can go on in place of a line, give those."""
    summary, shown = content.summary, _places_shown(content, page)
    goes_by_pages = bool(selection.pages and not selection.offset and summary.scanned_pages[0] < shown.start)
    stop = unread or (shown[-1] if goes_by_pages and page.following else None)
    if stop is None or stop == shown.start or selection.tail:
        return page, None
    line = summary.places[stop - 1].line
    page = page_of(content, selection, (within[0], line - 1))._replace(following=(line, 1))
    last = places.index_at(content, within[1]) + 1 if within[1] else len(summary.places)
    return page, f"{stop}-{last}" if goes_by_pages else None


def _reading(content: Content, selection: Selection, page: Page) -> Reading:
    text = content.text
    total = text.count_lines() if page.first_line and text.size <= limits.HASHED_BYTES else text.known_lines()
    masks = count_masks(page.text) if content.has_masked else 0
    encoding = UTF8 if content.converted_from else text.layout.encoding
    is_decompressed = content.source is not content.file
    reading = Reading(page, total, content.source.size, encoding, content.summary.left_out, masks, is_decompressed)
    if selection.seen:
        reading.has_changed = not Fingerprint(*Cursor.parse(selection.seen, 3).numbers).still_fits(content)
    if page.following:
        reading.fingerprint = Fingerprint.of(content)
    elif selection.tail and not (content.converted_from or selection.symbol or selection.version):
        reading.follow_mark = follow.mark_at_end(content)
    return reading


def _document_facts(content: Content, found: Format, selection: Selection, page: Page) -> DocumentFacts:
    summary, facts = content.summary, DocumentFacts(found)
    if summary.places:
        facts.kind, facts.count, facts.shown = summary.places[0].kind, len(summary.places), _places_shown(content, page)
        facts.recognized_pages = [number for number in summary.recognized_pages if number in facts.shown]
        facts.scanned_pages = summary.scanned_pages
        facts.can_recognize = not summary.scanned_pages or scans.can_recognize()
    if facts.kind == SHEET:
        facts.sheets = places.sheet_names(content)
        if grid := cells.grid_at(summary.grids, page.first_line or 1):
            wanted = selection.sheet_and_range[1]
            columns = wanted.columns if wanted else None
            facts.column_titles = cells.column_titles(content.text, grid, page.first_line or 1, columns)
    return facts
