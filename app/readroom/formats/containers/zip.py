"""Zip archives. zipfile reads the directory, but not the data: it lacks Deflate64 and sets bzip2 and LZMA no bound."""

import bz2
import lzma
import re
import stat
import struct
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

from isal import igzip_lib, isal_zlib

from readroom.errors import Unreadable
from readroom.formats.containers.compression import Decompressor, drained, zstd_decompressor
from readroom.formats.containers.member import Member
from readroom.formats.containers.paths import distinct, guessed_names
from readroom.formats.containers.streams import refusing, span, stream
from readroom.formats.documents.document import damaged, encrypted
from readroom.formats.text.charsets import is_utf8

_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNIX = 3
_UNIX_TIME, _UNICODE_PATH = 0x5455, 0x7075
_LOCAL_HEADER = struct.Struct("<4s22xHH")
_STORED, _DEFLATE64, _LZMA = 0, 9, 14
_DECOMPRESSORS: dict[int, Callable[[], Decompressor]] = {
    8: igzip_lib.IgzipDecompressor,
    12: bz2.BZ2Decompressor,
    _LZMA: partial(lzma.LZMADecompressor, lzma.FORMAT_ALONE),
    93: zstd_decompressor,
    95: lzma.LZMADecompressor,
}
_RESOURCE_FORK = re.compile(r"(.*/)?__MACOSX/((.*/)?\._[^/]*|.*/)?", re.DOTALL)
_LATIN = re.compile("[\0-\x7fÀ-ÿ°§ºª]*")
_WORD_OF_ANOTHER_SCRIPT = re.compile(r"[^\W\0-\u036f]{2}")


def members(file: BinaryIO) -> Iterator[Member]:
    try:
        with zipfile.ZipFile(file) as archive:
            entries = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError, OSError, struct.error):
        raise Unreadable("it is damaged or cut short, or is not really in zip format") from None
    found = [
        _member(file, entry, name.replace("\\", "/"))
        for entry, name in zip(entries, _names(entries), strict=True)
        if not _RESOURCE_FORK.fullmatch(name)
    ]
    yield from filter(None, distinct(found, last_wins=True))


def _member(file: BinaryIO, entry: zipfile.ZipInfo, name: str) -> Member:
    mode = entry.external_attr >> 16 if entry.create_system == _UNIX else 0
    if not entry.file_size and (name.endswith("/") or stat.S_ISDIR(mode)):
        return Member(name, 0, _modified(entry), refusing("it is a folder"), is_folder=True)
    if stat.S_ISLNK(mode):
        return Member(name, 0, _modified(entry), refusing("it is a symbolic link, which is not followed in an archive"))
    return Member(name, entry.file_size, _modified(entry), partial(_open, file, entry))


def _extra_field(entry: zipfile.ZipInfo, wanted: int) -> bytes:
    position = 0
    while position + 4 <= len(entry.extra):
        kind, size = struct.unpack_from("<HH", entry.extra, position)
        position += 4 + size
        if kind == wanted:
            return entry.extra[position - size : position]
    return b""


def _modified(entry: zipfile.ZipInfo) -> float | None:
    field = _extra_field(entry, _UNIX_TIME)
    if len(field) >= 5 and field[0] & 1:
        return int.from_bytes(field[1:5], "little")
    _, month, day, *_ = entry.date_time
    return time.mktime((*entry.date_time, 0, 0, -1)) if month and day else None


def _stored_name(entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & _UTF8:
        return entry.orig_filename.encode()
    name = entry.orig_filename.encode("cp437")
    field = _extra_field(entry, _UNICODE_PATH)
    # The checksum shows that no tool has renamed the entry since the field was written.
    return field[5:] if field[5:] and field[:5] == struct.pack("<BI", 1, isal_zlib.crc32(name)) else name


def _names(entries: list[zipfile.ZipInfo]) -> list[str]:
    stored = [_stored_name(entry) for entry in entries]
    legacy = [name for name in stored if not is_utf8(name)]
    code_page = "cp437" if entries and entries[0].create_system == _UNIX else "cp850"
    decoded = dict(zip(legacy, _legacy_names(legacy, code_page), strict=True)) if legacy else {}
    return [decoded[name] if name in decoded else name.decode() for name in stored]


def _legacy_names(names: list[bytes], code_page: str) -> list[str]:
    """The format prescribes the Western DOS code page, but Windows writes in that of its own language."""
    western = [name.decode(code_page) for name in names]
    guessed = guessed_names(names)
    if all(map(_LATIN.fullmatch, western)) and not any(map(_WORD_OF_ANOTHER_SCRIPT.search, guessed)):
        return western
    return guessed


def _open(file: BinaryIO, entry: zipfile.ZipInfo) -> BinaryIO:
    if entry.flag_bits & _ENCRYPTED:
        raise encrypted()
    if entry.compress_type not in (_STORED, _DEFLATE64, *_DECOMPRESSORS):
        method = zipfile.compressor_names.get(entry.compress_type, entry.compress_type)  # type: ignore[attr-defined]
        raise Unreadable(f"it is compressed by an unsupported method ({method}). Ask for an ordinary zip")
    try:
        file.seek(entry.header_offset)
        signature, name_size, extra_size = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
    except (ValueError, OverflowError, OSError, struct.error):
        raise damaged("zip") from None
    if signature != b"PK\3\4":
        raise damaged("zip")
    start = entry.header_offset + _LOCAL_HEADER.size + name_size + extra_size
    return stream(lambda: _checked(_expanded(span(file, start, entry.compress_size), entry), entry))


def _expanded(data: Iterator[bytes], entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.compress_type == _STORED:
        yield from data
    elif entry.compress_type == _DEFLATE64:
        yield from _inflated64(data)
    else:
        if entry.compress_type == _LZMA:
            # After four bytes, zip has the header of an .lzma file but for the size, which is here given as unknown.
            first = next(data, b"")
            data = chain([first[4:9] + b"\xff" * 8 + first[9:]], data)
        decompressor = _DECOMPRESSORS[entry.compress_type]()
        for chunk in data:
            yield from drained(decompressor, chunk, "zip")


def _inflated64(data: Iterator[bytes]) -> Iterator[bytes]:
    """Windows uses Deflate64 for large files."""
    from stream_inflate import stream_inflate64  # type: ignore[import-untyped]

    try:
        yield from stream_inflate64()[0](data)
    except Exception:  # On damaged data it raises whatever its tables do.
        raise damaged("zip") from None


def _checked(chunks: Iterator[bytes], entry: zipfile.ZipInfo) -> Iterator[bytes]:
    """Never more than the stated size, and the last chunk only if the checksum is right."""
    size, checksum, held = 0, 0, b""
    for chunk in filter(None, chunks):
        size += len(chunk)
        if size > entry.file_size:
            raise damaged("zip")
        checksum = isal_zlib.crc32(chunk, checksum)
        yield held
        held = chunk
    if (size, checksum) != (entry.file_size, entry.CRC):
        raise damaged("zip")
    yield held
