"""Word files, read from their XML."""

from readroom.formats.documents import legacy, open_text
from readroom.formats.documents.document import Document, damaged
from readroom.formats.documents.package import ZIP_SIGNATURE, Package, is_encrypted, local_name
from readroom.formats.documents.word.reader import Reader

_FORMAT = "Word"


def convert(data: bytes) -> Document:
    """Word opens the files of other word processors too, whatever they are named."""
    if not data.startswith(ZIP_SIGNATURE) and not is_encrypted(data):
        return legacy.read(data, _FORMAT)
    package = Package(data, _FORMAT)
    if package.has("content.xml"):
        return open_text.convert(data)
    if package.has("META-INF/container.xml"):
        return legacy.read(data, _FORMAT)
    part_name = package.main_part()
    root = package.xml(part_name)
    if local_name(root) != "document":
        raise damaged(_FORMAT)
    try:
        return Reader(package, part_name, root).document()
    except RecursionError:  # Notes inside notes, hundreds deep.
        raise damaged(_FORMAT) from None
