"""Word files as text."""

from readroom.formats.documents import legacy
from readroom.formats.documents.document import Document
from readroom.formats.kinds import Kind


def convert(data: bytes) -> Document:
    return Document(legacy.to_text(data, Kind.WORD))
