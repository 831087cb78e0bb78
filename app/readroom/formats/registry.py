"""The formats that are not plain text, and how each is known by a file's name and first bytes.

A new format is one module and one row. The module runs in a child process, and has `convert(data) -> Document` if
the format has text, and `members(file) -> Iterator[Member]` if it holds files. With both, `convert` is also given
the `PathOf` by which to name them.
"""

from typing import NamedTuple

from readroom.formats.media_types import picture_type
from readroom.names import suffix


class Format(NamedTuple):
    name: str
    endings: str
    module: str  # Below readroom.formats.
    version: int  # Part of the key of what is cached. Raise it when the module's output changes.
    signatures: tuple[bytes, ...] = ()  # If any, a file without one is plain text or binary, whatever its ending.
    has_text: bool = True
    has_members: bool = False
    is_stored_as_text: bool = False  # So `raw` reads it, and it can be edited.
    is_its_members: bool = False  # Its text only repeats theirs.
    editor: str | None = None  # The module that has `change`, for edits of its text.


# Programs often export plain text or HTML under the endings of Office's older formats.
_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_COMPRESSION = (b"\x1f\x8b\x08", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", *(b"BZh%d1AY&SY" % n for n in range(1, 10)))
_TAR_ENDINGS = ".tar .tgz .tbz2 .txz .tzst .tar.gz .tar.bz2 .tar.xz .tar.zst"

PDF = Format("PDF", ".pdf", "documents.pdf", 1)
NOTEBOOK = Format("notebook", ".ipynb", "documents.notebooks", 1, is_stored_as_text=True)
WORKBOOK = Format("Excel", ".xlsx .xlsm .xlsb .xltx .xltm", "documents.workbook", 1)
RTF = Format("RTF", ".rtf", "documents.legacy", 1, _OFFICE)
PICTURE = Format("picture", "", "documents.ocr", 1)
COMPRESSED = Format("compressed", ".gz .bz2 .xz .zst", "containers.compression", 1, _COMPRESSION, has_text=False)
HTML = Format("HTML", "", "documents.html", 1, is_stored_as_text=True)  # It is source, unless asked for rendered.

FORMATS = (
    PDF,
    Format("Word", ".docx .docm .dotx .dotm", "documents.word", 1, editor="documents.word.editing"),
    Format("Word", ".doc .dot", "documents.word", 1, _OFFICE),
    Format("OpenDocument", ".odt .ott", "documents.open_text", 1),
    WORKBOOK,
    WORKBOOK._replace(endings=".xls", signatures=_OFFICE),
    WORKBOOK._replace(endings=".ods", name="OpenDocument"),
    Format("PowerPoint", ".pptx .pptm .ppsx .potx", "documents.slides", 1, editor="documents.slides.editing"),
    Format("PowerPoint", ".ppt .pps", "documents.slides", 1),
    Format("OpenDocument", ".odp", "documents.slides", 1),
    Format("EPUB", ".epub", "documents.legacy", 1),
    RTF,
    NOTEBOOK,
    Format("mail", ".eml", "containers.mail", 1, has_members=True, is_stored_as_text=True),
    Format("mail", ".msg", "containers.outlook", 1, (b"\xd0\xcf\x11\xe0",), has_members=True),
    Format("mailbox", ".mbox", "containers.mbox", 1, has_members=True, is_stored_as_text=True, is_its_members=True),
    Format("zip", ".zip .jar .war .whl .nupkg", "containers.zip", 1, _ZIP, has_text=False, has_members=True),
    Format("tar", _TAR_ENDINGS, "containers.tar", 1, has_text=False, has_members=True),
    COMPRESSED,
)
_BY_ENDING = {ending: row for row in FORMATS for ending in row.endings.split()}

SIGNATURE_BYTES = 16
# A walk passes over these without opening them.
OPAQUE_ENDINGS = {
    ".pyc", ".pyo", ".so", ".dylib", ".dll", ".exe", ".o", ".a", ".class", ".jar", ".war", ".wasm", ".whl", ".7z",
    ".rar", ".ico", ".heic", ".mp3", ".mp4", ".mov", ".mkv", ".wav", ".flac", ".ogg", ".woff", ".woff2", ".ttf", ".otf",
}  # fmt: skip


def by_name(name: str) -> Format | None:
    """What a file of this name probably is."""
    ending = suffix(name)
    found = _BY_ENDING.get(ending)
    if found is COMPRESSED:
        return _BY_ENDING.get(suffix(name[: -len(ending)]) + ending, found)
    return found


def identify(name: str, head: bytes) -> Format | None:
    """None for plain text, and for binary data of no known format."""
    if picture_type(head):
        return PICTURE
    if head.startswith(b"%PDF-"):
        return PDF
    named = by_name(name)
    if named and head and (not named.signatures or head.startswith(named.signatures)):
        return named
    return COMPRESSED if head.startswith(_COMPRESSION) else None


def is_workbook(found: Format | None) -> bool:
    return found is not None and found.module == WORKBOOK.module


def decompressed_name(name: str) -> str:
    ending = suffix(name)
    return name[: -len(ending)] if ending in COMPRESSED.endings.split() else name
