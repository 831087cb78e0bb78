"""The text of scans and pictures, read by the Tesseract program.

The server imports this to call `engine`. The rest runs in a child process, and loads what it needs when it is called.
"""

from readroom.formats.documents.document import PAGE, Document, Place
from readroom.formats.documents.ocr.tesseract import engine

__all__ = ["convert", "engine", "read_page"]

_SMALLEST_LINE = (8, 40)  # The height and width, in pixels, of the least that can be read.


def convert(data: bytes) -> Document:
    """A page for each frame of a picture, for `read_page` to fill."""
    from readroom.formats.documents.ocr import frames

    sizes = frames.sizes(data)
    document = Document("".join(f"[page {number}]\n\n" for number in range(1, len(sizes) + 1)))
    for number, size in enumerate(sizes, 1):
        document.places.append(Place(2 * number - 1, PAGE, str(number)))
        if min(size) >= _SMALLEST_LINE[0] and max(size) >= _SMALLEST_LINE[1]:
            document.scanned_pages.append(number)
    return document


def read_page(data: bytes, number: int) -> str:
    """The text of a page of a PDF or a frame of a picture, or "" when it holds none."""
    from readroom.formats.documents.ocr import frames, recognition

    return recognition.text_of(frames.grey(data, number))
