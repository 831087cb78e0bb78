"""Which encoding a file's bytes are in."""

import codecs
from typing import NamedTuple

from readroom.errors import Refusal
from readroom.processes.event_loop import leave_loop

_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7", "charmap")
_SOUND_PER_DAMAGED = 4


class Encoding(NamedTuple):
    codec: str
    bom: bytes = b""
    extends_ascii: bool = True
    is_guess: bool = False

    @property
    def label(self) -> str:
        return self.codec + (" with BOM" if self.bom else "")


UTF8 = Encoding("utf-8")


def utf8_boundary(data: bytes, end: int) -> int:
    """The last position at or before `end` where a UTF-8 character starts."""
    for position in range(end, max(end - 4, 0), -1):
        if position >= len(data) or data[position] & 0xC0 != 0x80:
            return position
    return end


def _is_utf8(data: bytes) -> bool:
    """Even with a few damaged bytes, as where a log line was cut inside a character."""
    text = data.decode(errors="ignore")
    damaged = len(data) - len(text.encode())
    return not damaged or len(text) - len(text.encode("ascii", "ignore")) >= _SOUND_PER_DAMAGED * damaged


def detect(sample: bytes) -> Encoding | None:
    """None means binary. NUL is valid UTF-8, but is far more often a sign of UTF-16 or of binary data."""
    if b"\0" not in sample and _is_utf8(sample):
        return _encoding("utf-8", sample)
    leave_loop()
    import chardet

    codec = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)["encoding"]
    if codec is None:
        return None if b"\0" in sample else UTF8
    encoding = named(codec, sample)
    return encoding._replace(is_guess=not (encoding.bom or encoding.codec == "utf-8"))


def named(name: str, head: bytes) -> Encoding:
    try:
        codec = codecs.lookup(name).name.removesuffix("-sig")
        "a".encode(codec)  # Fails for codecs such as zlib, which are not for text.
    except (LookupError, ValueError):
        codec = "undefined"
    if codec in _NOT_FOR_FILES:
        raise Refusal(f"{name[:40]!r} is not a text encoding. Try utf-8, utf-16, cp1252, gbk or shift_jis.")
    return _encoding(codec, head)


def decode(data: bytes, declared: str | None = None) -> str:
    """Bytes as text. A declared encoding is believed if the bytes are valid in it."""
    try:
        encoding = named(declared or "utf-8", data)
        return data.removeprefix(encoding.bom).decode(encoding.codec)
    except (Refusal, UnicodeDecodeError):
        encoding = detect(data) or UTF8
        return data.removeprefix(encoding.bom).decode(encoding.codec, "replace")


def _encoding(codec: str, head: bytes) -> Encoding:
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if head.startswith("\ufeff".encode(codec + "-be")) else "-le"
    bom = "\ufeff".encode(codec, "ignore") if codec.startswith("utf") else b""
    extends_ascii = "\n~".encode(codec, "ignore") == b"\n~" and not codec.startswith("iso2022")
    return Encoding(codec, bom if head.startswith(bom) else b"", extends_ascii)
