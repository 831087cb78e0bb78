"""Files that a program has put into a Word document, for Word to merge into the text when it opens it."""

import email

from readroom.errors import Unreadable
from readroom.formats.documents import blocks, html, legacy
from readroom.formats.documents.document import Document
from readroom.formats.documents.package import OLE_SIGNATURE, ZIP_SIGNATURE
from readroom.formats.text.encodings import decode


def read(name: str, data: bytes) -> Document | None:
    """None if it is of no format that can be read."""
    ending = name.rpartition(".")[2].lower()
    if data.startswith((ZIP_SIGNATURE, OLE_SIGNATURE, rb"{\rtf")):
        try:
            return legacy.convert(data)
        except Unreadable:
            return None
    if ending in ("mht", "mhtml"):
        for part in email.message_from_bytes(data).walk():
            if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes):
                return html.convert(page)
    if ending == "txt":
        return Document(blocks.joined(map(blocks.paragraph, decode(data).splitlines())))
    return html.convert(data) if ending in ("htm", "html", "xhtml") or b"<html" in data[:1000].lower() else None
