"""PDF text by page, and pages as pictures. The server imports this, so pdfium is loaded only when it is called."""

import contextlib
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from readroom import limits
from readroom.formats.documents.document import PAGE, Bookmark, Document, Place, damaged, page_range
from readroom.units import counted

if TYPE_CHECKING:
    from PIL.Image import Image

# After this long, the remaining pages are taken line by line, which is several times quicker, rather than not at all.
LAYOUT_SECONDS = limits.CONVERSION_SECONDS * 0.6
_SCAN_DPI = 300


def convert(data: bytes) -> Document:
    from readroom.formats.documents.layout import hyphens
    from readroom.formats.documents.pdf.pdfium import opened
    from readroom.formats.documents.pdf.spelling import UNKNOWN

    result = Document("")
    with opened(data) as document:
        texts = hyphens.resolved(_page_texts(document, result))
        for bookmark in document.get_toc():
            destination = bookmark.get_dest()
            if destination and (index := destination.get_index()) is not None and index < len(texts):
                result.bookmarks.append(Bookmark(bookmark.level, _title(bookmark), index + 1))
    pages, line = [], 1
    for number, text in enumerate(texts, 1):
        pages.append(f"[page {number}]\n{text}\n\n" if text else f"[page {number}]\n\n")
        result.places.append(Place(line, PAGE, str(number)))
        line += pages[-1].count("\n")
    result.text = "".join(pages)
    if unknown := result.text.count(UNKNOWN):
        result.left_out.append(f"{counted(unknown, 'character')} that the fonts do not name (shown as {UNKNOWN})")
    return result


def _title(bookmark: Any) -> str:
    from pypdfium2 import raw

    from readroom.formats.documents.pdf.pdfium import wide_text

    return wide_text(raw.FPDFBookmark_GetTitle, bookmark)


def _page_texts(document: Any, result: Document) -> list[str]:
    """Also notes in `result` which pages are scans and what is left out."""
    from pypdfium2 import PdfiumError

    from readroom.formats.documents.layout import Layout
    from readroom.formats.documents.pdf import pages

    layout, deadline = Layout(), time.monotonic() + LAYOUT_SECONDS
    texts, broken, plain, pictures = [], [], [], 0
    for number in range(1, len(document) + 1):
        try:
            with contextlib.closing(document[number - 1]) as page:
                found = pages.read(document, page, layout, hurried=time.monotonic() > deadline)
        except PdfiumError:
            broken.append(number)
            texts.append("")
            continue
        texts.append(found.text)
        pictures += found.pictures
        if found.scanned:
            result.scanned_pages.append(number)
        if not found.arranged:
            plain.append(number)
    if broken and len(broken) == len(texts):
        raise damaged("PDF")
    if pictures:
        result.left_out.append(counted(pictures, "picture"))
    if broken:
        result.left_out.append(f"{counted(len(broken), 'damaged page')} (first: page {broken[0]})")
    if plain:
        result.left_out.append(f"the tables and paragraphs of {counted(len(plain), 'page')} (first: page {plain[0]})")
    return texts


def render(data: bytes, number: int) -> "Image":
    with _page(data, number) as page:
        picture: Image = page.render(scale=(limits.PICTURE_EDGE - 1) / max(page.get_size())).to_pil().copy()
        return picture


def render_scan(data: bytes, number: int, most_pixels: int) -> "Image":
    """A page for OCR: grey, and without the text and annotations that `convert` has already read."""
    from readroom.formats.documents.pdf.characters import Characters

    with _page(data, number) as page:
        characters = Characters(page.get_textpage())
        if not characters.are_meaningless():
            characters.erase()
        width, height = page.get_size()
        scale = min(_SCAN_DPI / 72, (most_pixels / (width * height)) ** 0.5)
        bitmap = page.render(scale=scale, grayscale=True, draw_annots=False, may_draw_forms=False)
        picture: Image = bitmap.to_pil().copy()
        return picture


@contextlib.contextmanager
def _page(data: bytes, number: int) -> Iterator[Any]:
    from readroom.formats.documents.pdf.pdfium import opened

    with opened(data) as document:
        yield document[page_range(str(number), len(document))[0] - 1]
