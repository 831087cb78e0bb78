"""Word files, read from their XML."""

from readroom.formats.documents import legacy
from readroom.formats.documents.document import Document, damaged
from readroom.formats.documents.package import ZIP_SIGNATURE, Package
from readroom.formats.documents.word.elements import W
from readroom.formats.documents.word.reader import Reader

_FORMAT = "Word"
_USUAL_PART = "word/document.xml"


def convert(data: bytes) -> Document:
    if not data:
        return Document("")
    if data.startswith(ZIP_SIGNATURE):
        package = Package(data, _FORMAT)
        for part_name in package.related("", "officeDocument") or filter(package.has, [_USUAL_PART]):
            if part_name.endswith(".bin") or (root := package.xml(part_name)).tag != W + "document":
                break
            try:
                return Reader(package, part_name, root).document()
            except RecursionError:  # Notes inside notes, hundreds deep.
                raise damaged(_FORMAT) from None
    return legacy.convert(data, _FORMAT, tried="word")
