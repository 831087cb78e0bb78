"""PDF text by page, and pages as pictures. pdfium is not thread-safe, so this runs in a child process."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from readroom import limits
from readroom.errors import Unreadable
from readroom.formats.documents.document import PAGE, Bookmark, Document, Place, page_range

if TYPE_CHECKING:
    from PIL.Image import Image

_WRONG_PASSWORD = 4


@contextlib.contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    import pypdfium2

    try:
        with contextlib.closing(pypdfium2.PdfDocument(data)) as document:
            document.init_forms()
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code == _WRONG_PASSWORD:
            raise Unreadable("it is encrypted. Ask for a copy without a password") from None
        raise Unreadable("it is damaged, or is not really in PDF format") from None


def _wide_text(getter: Any, *arguments: object) -> str:
    import ctypes

    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    return " ".join(bytes(buffer)[:-2].decode("utf-16-le", "replace").split())


def _filled_in(document: Any, page: Any) -> Iterator[str]:
    """Form fields and comments are not part of a page's text."""
    from pypdfium2 import raw

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        subtype, value = raw.FPDFAnnot_GetSubtype(note), ""
        if subtype == raw.FPDF_ANNOT_WIDGET and document.formenv:
            name = _wide_text(raw.FPDFAnnot_GetFormFieldName, document.formenv, note)
            label, value = f"field {name}", _wide_text(raw.FPDFAnnot_GetFormFieldValue, document.formenv, note)
        elif subtype not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            label, value = "comment", _wide_text(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        raw.FPDFPage_CloseAnnot(note)
        if value:
            yield f"\n[{label}: {value}]"


def convert(data: bytes) -> Document:
    pages, line, result = [], 1, Document("")
    with _opened(data) as document:
        for number, page in enumerate(document, 1):
            with contextlib.closing(page):
                text, added = page.get_textpage().get_text_range(), "".join(_filled_in(document, page))
            # pdfium puts U+FFFE where it joined a word that was hyphenated at the end of a line.
            text = text.replace("\r\n", "\n").replace("\ufffe", "")
            if not text.strip():
                result.scanned_pages.append(number)
            text = (text + added).strip()
            pages.append(f"[page {number}]\n{text or '(no text on this page)'}\n\n")
            result.places.append(Place(line, PAGE, str(number)))
            line += pages[-1].count("\n")
        for bookmark in document.get_toc():
            destination = bookmark.get_dest()
            if destination and (index := destination.get_index()) is not None and index < len(pages):
                result.bookmarks.append(Bookmark(bookmark.level, bookmark.get_title(), index + 1))
    result.text = "".join(pages)
    return result


def render(data: bytes, number: int) -> "Image":
    with _opened(data) as document:
        page = document[page_range(str(number), len(document))[0] - 1]
        picture: Image = page.render(scale=(limits.PICTURE_EDGE - 1) / max(page.get_size())).to_pil().copy()
        return picture
