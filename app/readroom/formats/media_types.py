"""MIME types, from a file's name and first bytes."""

import mimetypes

from readroom.names import suffix

_PICTURES = {
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"II*\0": "image/tiff",
    b"MM\0*": "image/tiff",
}
_PICTURE_SIGNATURES = tuple(_PICTURES)
MODEL_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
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
    if head.startswith(_PICTURE_SIGNATURES):
        return next(mime_type for magic, mime_type in _PICTURES.items() if head.startswith(magic))
    return None


def mime_type(name: str, head: bytes = b"") -> str | None:
    return picture_type(head) or _TYPES.get(suffix(name))
