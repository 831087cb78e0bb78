"""Presentations as text: PowerPoint's present and older formats, and OpenDocument's."""

from readroom.formats.documents.document import Document
from readroom.formats.documents.odf.text import open_package
from readroom.formats.documents.package import OLE_SIGNATURE, is_encrypted
from readroom.formats.documents.slides import open_document, powerpoint
from readroom.formats.documents.slides.binary import presentation


def convert(data: bytes) -> Document:
    if data.startswith(OLE_SIGNATURE) and not is_encrypted(data):
        return presentation.read(data).document()
    package = open_package(data, "PowerPoint or OpenDocument presentation")
    read = open_document.read if package.has("content.xml") else powerpoint.read
    return read(package).document()
