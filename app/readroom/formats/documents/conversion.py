"""Documents to text. This runs in a child process, under a time and memory cap."""

import hashlib
import importlib
import json
from dataclasses import dataclass, field

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents.document import PAGE
from readroom.units import size_text


@dataclass
class Summary:
    failure: str | None = None
    page_lines: list[int] = field(default_factory=list)  # The line on which each page of a PDF starts.
    blank_pages: list[int] = field(default_factory=list)
    bookmarks: list[tuple[int, str, int]] = field(default_factory=list)  # Level, title, page.


def read_all(descriptor: int) -> bytes:
    with open(descriptor, "rb", closefd=False) as file:
        file.seek(0)
        return file.read(limits.DOCUMENT_BYTES + 1)


def convert(source: int, target: int, module: str) -> str:
    """Write a summary line and the text to `target`. Return the digest of the bytes that were converted."""
    data = read_all(source)
    try:
        document = importlib.import_module(f"readroom.formats.documents.{module}").convert(data)
        text, starts = document.text, [place.line for place in document.places if place.kind == PAGE]
        summary = Summary(None, starts, document.scanned_pages, list(document.bookmarks))
        if len(text) > limits.CONVERTED_BYTES:
            raise TooLarge(f"it holds more than {size_text(limits.CONVERTED_BYTES)} of text")
    except (Unreadable, TooLarge) as refusal:
        # Kept like a success, so that each search does not try the same bad file again.
        text, summary = "", Summary(failure=str(refusal))
    with open(target, "wb", closefd=False) as file:
        file.write(json.dumps(vars(summary)).encode() + b"\n")
        file.write(text.replace("\0", "").encode(errors="replace"))
    return hashlib.sha256(data).hexdigest()
