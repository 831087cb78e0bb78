"""Opening a PDF, and calling pdfium. It is not thread-safe, so all of this runs in a child process."""

import contextlib
import ctypes
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2

from readroom.formats.documents.document import damaged, encrypted
from readroom.formats.documents.layout.boxes import Box

_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_NO_PAGES = re.compile(rb"/Kids\s*\[\s*\]")


@contextlib.contextmanager
def opened(data: bytes) -> Iterator[Any]:
    # pypdfium2 refuses a file without pages, and blames whatever error the file before it had.
    handle = pypdfium2.raw.FPDF_LoadMemDocument64(data, len(data), None)
    if not handle:
        raise encrypted() if pypdfium2.raw.FPDF_GetLastError() in _LOCKED else damaged("PDF")
    try:
        with contextlib.closing(pypdfium2.PdfDocument(handle)) as document:
            if not len(document) and not _NO_PAGES.search(data):
                raise damaged("PDF")
            document.init_forms()
            yield document
    except pypdfium2.PdfiumError:
        raise damaged("PDF") from None


def unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """The function without ctypes' check of its arguments, which takes most of the time of a call for a character."""
    return ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)


def wide_text(getter: Any, *arguments: object) -> str:
    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    return " ".join(bytes(buffer)[:-2].decode("utf-16-le", "replace").split())


def upright(turns: int, left: float, bottom: float, right: float, top: float) -> Box:
    """A rectangle of the page, as it is seen when text that is turned this many quarters anticlockwise reads level."""
    if turns == 0:
        return Box(left, -top, right, -bottom)
    if turns == 1:
        return Box(bottom, left, top, right)
    if turns == 2:
        return Box(-right, bottom, -left, top)
    return Box(-top, -right, -bottom, -left)
