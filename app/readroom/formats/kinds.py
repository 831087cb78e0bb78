"""What sort of content a file holds, from its name and first bytes."""

import mimetypes
from enum import StrEnum

from readroom.names import suffix


class Kind(StrEnum):
    PDF = "PDF"
    WORD = "Word"
    EXCEL = "Excel"
    POWERPOINT = "PowerPoint"
    OPENDOCUMENT = "OpenDocument"
    EPUB = "EPUB"
    RTF = "RTF"
    NOTEBOOK = "notebook"
    PICTURE = "picture"


_DOCUMENTS = {
    ending: kind
    for kind, endings in {
        Kind.PDF: ".pdf",
        Kind.WORD: ".docx .docm .dotx .doc",
        Kind.EXCEL: ".xlsx .xlsm .xlsb .xltx .xls",
        Kind.POWERPOINT: ".pptx .pptm .ppsx .potx .ppt .pps",
        Kind.OPENDOCUMENT: ".odt .ods .odp",
        Kind.EPUB: ".epub",
        Kind.RTF: ".rtf",
        Kind.NOTEBOOK: ".ipynb",
    }.items()
    for ending in endings.split()
}
# Programs often export plain text or HTML under these endings.
_OFTEN_TEXT = (".doc", ".xls", ".rtf")
_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF-")
_PICTURES = {
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"II*\0": "image/tiff",
    b"MM\0*": "image/tiff",
}
SIGNATURES = (*_PICTURES, b"%PDF-")
MODEL_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# Search passes over these without opening them.
BINARY_ENDINGS = {
    ".pyc", ".pyo", ".so", ".dylib", ".dll", ".exe", ".o", ".a", ".class", ".jar", ".wasm", ".whl", ".zip", ".gz",
    ".tgz", ".bz2", ".xz", ".zst", ".7z", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".tiff", ".heic", ".mp3",
    ".mp4", ".mov", ".mkv", ".wav", ".flac", ".ogg", ".woff", ".woff2", ".ttf", ".otf",
}  # fmt: skip
_TYPES = {
    **mimetypes.types_map,
    ".md": "text/markdown",
    ".js": "text/javascript",
    ".ts": "text/typescript",
    ".yaml": "application/yaml",
    ".yml": "application/yaml",
    ".toml": "application/toml",
    ".ipynb": "application/x-ipynb+json",
    ".epub": "application/epub+zip",
    ".rtf": "application/rtf",
    ".gz": "application/gzip",
    ".webp": "image/webp",
    ".wav": "audio/wav",
    ".ogg": "audio/ogg",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".odp": "application/vnd.oasis.opendocument.presentation",
}


def picture_type(head: bytes) -> str | None:
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return "image/webp"
    if head.startswith(b"BM") and head[6:10] == b"\0\0\0\0":
        return "image/bmp"
    if head.startswith(SIGNATURES):
        return next((mime_type for magic, mime_type in _PICTURES.items() if head.startswith(magic)), None)
    return None


def is_container(head: bytes) -> bool:
    return head.startswith(_CONTAINERS)


def may_be_document(ending: str) -> bool:
    return ending in _DOCUMENTS


def kind_of(name: str, head: bytes) -> Kind | None:
    """None for plain text and for binary data of no known sort."""
    if picture_type(head):
        return Kind.PICTURE
    if head.startswith(b"%PDF-"):
        return Kind.PDF
    ending = suffix(name)
    if not head or (ending in _OFTEN_TEXT and not is_container(head)):
        return None
    return _DOCUMENTS.get(ending)


def mime_type(name: str, head: bytes = b"") -> str | None:
    return picture_type(head) or _TYPES.get(suffix(name))


def converter_of(name: str, kind: Kind) -> str:
    if kind is Kind.OPENDOCUMENT:
        return {".odt": "open_text", ".ods": "workbook", ".odp": "slides"}[suffix(name)]
    modules = {Kind.PDF: "pdf", Kind.WORD: "word", Kind.EXCEL: "workbook", Kind.POWERPOINT: "slides"}
    return (modules | {Kind.NOTEBOOK: "notebooks"}).get(kind, "legacy")
