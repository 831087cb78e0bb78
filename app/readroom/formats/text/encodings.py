"""Which encoding a file's bytes are in."""

import codecs
import re
from typing import NamedTuple

from readroom.errors import Refusal
from readroom.processes.event_loop import leave_loop

# Code pages that almost nobody saves in, and that short cp1252 text is mistaken for.
_UNLIKELY = [
    *("iso-8859-1", "iso-8859-13", *(f"iso8859-{part}" for part in (3, 4, 10, 14, 15, 16))),
    *(f"cp{page}" for page in (273, 424, 437, 500, 720, 737, 775, 850, 852, 856, 857, 858, 860, 861, 862)),
    *(f"cp{page}" for page in (863, 864, 865, 869, 875, 1006, 1026, 1125, 1140, 1257, 1258)),
    *(f"mac{script}" for script in ("roman", "latin2", "iceland", "turkish", "greek", "cyrillic")),
    *("windows-1257", "windows-1258", "hp-roman8", "koi8-t", "kz1048", "ptcp154", "johab", "utf-7"),
]
# A handful of accents cannot tell these from cp1252, which is far more common.
_LIKE_CP1252 = ["windows-1250", "iso-8859-2", "windows-1254", "iso-8859-9"]
_FEW_ACCENTS = 8
# Text in these has whole words beyond ASCII, unlike cp1252's lone symbols such as ° and ½.
_OTHER_ALPHABETS = [
    *("ibm855", "ibm866", "cp855", "cp866", "cp874", "tis-620", "koi8-r", "koi8-u"),
    *(f"windows-{page}" for page in (1251, 1253, 1255, 1256)),
    *(f"iso-8859-{part}" for part in (5, 6, 7, 8)),
]
_WORD = re.compile(rb"[\x80-\xff]{3}")
_SOUND_PER_DAMAGED = 4
_ASCII = bytes(range(0x80))
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7", "charmap")
# In every multi-byte encoding, a byte below these is a whole character.
_MAY_CONTINUE = bytes(range(0x30, 0x100))
_WIDE_SAMPLE = 4096
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x19\x1c-\x1f]")
# Long stretches of ASCII say nothing about the encoding, and drown out the few comments that do.
_LONG_ASCII = re.compile(rb"([\x00-\x7f]{12})[\x00-\x7f]+([\x00-\x7f]{12})")
# Windows stores the euro sign in GBK as a byte that Python's codecs reject.
_LONE_EURO = re.compile(rb"(?<![\x40-\xff])\x80")


def _euro_or_replacement(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return ("€", error.start + 1) if error.object[error.start] == 0x80 else ("\ufffd", error.end)


codecs.register_error("euro_or_replace", _euro_or_replacement)


class Encoding(NamedTuple):
    codec: str
    bom: bytes = b""
    extends_ascii: bool = True

    @property
    def label(self) -> str:
        return self.codec + (" with BOM" if self.bom else "")

    @property
    def errors(self) -> str:
        return "euro_or_replace" if self.codec in ("gbk", "gb18030") else "replace"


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


def _whole_characters(sample: bytes, wide: bool) -> bytes:
    if wide:
        return sample[:-2] if any(0xD8 <= byte <= 0xDB for byte in sample[-2:]) else sample
    if not (trimmed := sample.rstrip(_MAY_CONTINUE)).isascii():
        return trimmed
    # With no such byte after the ASCII, an even length suits two-byte text, and a boundary suits UTF-8.
    ends = (utf8_boundary(sample, len(sample) - back) for back in range(1, 8))
    start = len(sample) - len(sample.lstrip(_ASCII))
    return sample[: next((end for end in ends if (end - start) % 2 == 0), None)]


def detect(sample: bytes, *, whole: bool) -> Encoding | None:
    """None means binary. A sample that is not the `whole` file may end inside a character."""
    # NUL is valid UTF-8, but means UTF-16 or binary.
    wide = b"\0" in sample or sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not wide and _is_utf8(sample if whole else _whole_characters(sample, wide)):
        return _encoding("utf-8", sample)  # Nearly every file, and brief enough for the event loop.
    leave_loop()
    from bs4.dammit import UnicodeDammit

    accents = sample.translate(None, _ASCII + b"\x80")
    few_accents = len(accents) < _FEW_ACCENTS or len(set(accents)) <= 2
    part = sample[:_WIDE_SAMPLE] if wide else _LONG_ASCII.sub(rb"\1\2", sample)
    if not (wide or few_accents):
        part = _LONE_EURO.sub(b"", part)
    found = UnicodeDammit(
        part if whole and not (wide and len(sample) > _WIDE_SAMPLE) else _whole_characters(part, wide),
        exclude_encodings=_UNLIKELY + _LIKE_CP1252 * few_accents + _OTHER_ALPHABETS * (not _WORD.search(part)),
    ).original_encoding
    encoding = _encoding(codecs.lookup(found or "utf-8").name, sample)
    if not (wide and encoding.extends_ascii):
        return encoding
    # Exports and crashed programs leave a few NULs in what is otherwise lines of text.
    stray = 0 < sample.count(0) < len(sample) / 10 and b"\n" in sample and not _CONTROL.search(sample)
    return detect(sample.replace(b"\0", b""), whole=whole) if stray else None


def named(name: str, head: bytes) -> Encoding:
    """The encoding that a caller asked for."""
    leave_loop()
    try:
        codec = codecs.lookup(name).name.removesuffix("-sig")
        "a".encode(codec)  # Fails for codecs such as zlib, which are not for text.
    except (LookupError, ValueError):
        codec = "undefined"
    if codec in _NOT_FOR_FILES:
        raise Refusal(f"{name[:40]!r} is not a text encoding. Try utf-8, utf-16, cp1252, gbk or shift_jis.")
    return _encoding(codec, head)


def _encoding(codec: str, head: bytes) -> Encoding:
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if head.startswith("\ufeff".encode(codec + "-be")) else "-le"
    bom = "\ufeff".encode(codec, "ignore") if codec.startswith("utf") else b""
    extends_ascii = "\n~".encode(codec, "ignore") == b"\n~" and not codec.startswith("iso2022")
    return Encoding(codec, bom if head.startswith(bom) else b"", extends_ascii)
