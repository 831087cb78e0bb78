"""Presentations as text: PowerPoint's present and older formats, and OpenDocument's."""

from readroom.formats.documents.document import Document
from readroom.formats.documents.package import Package
from readroom.formats.documents.slides import powerpoint


def convert(data: bytes) -> Document:
    return powerpoint.read(Package(data, "PowerPoint")).document()
