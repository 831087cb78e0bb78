"""gzip, bzip2, xz and Zstandard, known by their first bytes."""

import bz2
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple, Protocol, cast

from isal import igzip_lib

from readroom.errors import Unreadable
from readroom.formats.containers.streams import CHUNK, cut_short, stream
from readroom.formats.documents.document import damaged
from readroom.limits import KB

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_INPUT = 64 * KB
_ERRORS = (cast(type[Exception], igzip_lib.IsalError), zlib.error, OSError, lzma.LZMAError, zstd.ZstdError)


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


class _Method(NamedTuple):
    name: str
    magic: bytes
    decompressor: Callable[[], Decompressor]


class _Zlib:
    """For salvage. ISA-L is faster, but fails on a gzip header that comes in pieces."""

    def __init__(self) -> None:
        self._inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        chunk = self._inflater.decompress(self._inflater.unconsumed_tail + data, max_length)
        self.eof, self.needs_input = self._inflater.eof, not self._inflater.unconsumed_tail
        return chunk


def zstd_decompressor() -> Decompressor:
    # The default refuses what `zstd --long=31` writes.
    return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 31})


_METHODS = (
    _Method("gzip", rb"\x1f\x8b\x08", lambda: igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)),
    _Method("bzip2", rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", bz2.BZ2Decompressor),
    _Method("xz", rb"\xfd7zXZ\x00", lzma.LZMADecompressor),
    _Method("Zstandard", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", zstd_decompressor),
)


def _method_of(file: BinaryIO) -> _Method | None:
    file.seek(0)
    head = file.read(10)
    return next((method for method in _METHODS if re.match(method.magic, head)), None)


def is_compressed(file: BinaryIO) -> bool:
    return _method_of(file) is not None


def decompressed(file: BinaryIO) -> BinaryIO:
    """What a seekable file holds. Only an empty read means the end: a short one may precede a refusal."""
    if not (method := _method_of(file)):
        raise damaged("gzip, bzip2, xz or Zstandard")
    return stream(lambda: _all_streams(file, method))


def drained(decompressor: Decompressor, data: bytes, format_name: str) -> Iterator[bytes]:
    """All that `data` yields, in chunks of bounded size."""
    while not decompressor.eof:
        try:
            chunk = decompressor.decompress(data, CHUNK)
        except _ERRORS:
            raise damaged(format_name) from None
        except MemoryError:
            raise Unreadable("it is damaged, or its compression needs more memory than is allowed") from None
        yield chunk
        if decompressor.needs_input and not chunk:
            return
        data = b""


def _all_streams(file: BinaryIO, method: _Method) -> Iterator[bytes]:
    start: int | None = 0
    while start is not None:
        end = yield from _one_stream(file, method, start)
        start = after_padding(file, end)


def after_padding(file: BinaryIO, position: int, check: Callable[[int], None] | None = None) -> int | None:
    """Where the next byte other than NUL is, if there is one."""
    file.seek(position)
    while data := file.read(4 * KB):
        position += len(data)
        if rest := data.lstrip(b"\0"):
            return position - len(rest)
        if check:
            check(position)
    return None


def _one_stream(file: BinaryIO, method: _Method, start: int) -> Generator[bytes, None, int]:
    """Yields the stream's bytes, and returns where it ends."""
    decompressor = method.decompressor()
    position, given = start, 0
    while not decompressor.eof:
        file.seek(position)
        if not (data := file.read(_INPUT)):
            raise cut_short()
        try:
            for chunk in drained(decompressor, data, method.name):
                given += len(chunk)
                yield chunk
        except Unreadable:
            yield from _salvaged(file, method, start, position, given)
            raise
        position += len(data)
    return position - len(decompressor.unused_data)


def _salvaged(file: BinaryIO, method: _Method, start: int, damage: int, given: int) -> Iterator[bytes]:
    """A call that fails keeps back its output. So start again, and go byte by byte through the damaged input."""
    decompressor: Decompressor = _Zlib() if method.name == "gzip" else method.decompressor()
    position = start
    with suppress(Unreadable):
        while position < damage + _INPUT:
            file.seek(position)
            if not (data := file.read(_INPUT if position < damage else 1)):
                return
            position += len(data)
            for chunk in drained(decompressor, data, method.name):
                yield chunk[given:]
                given = max(given - len(chunk), 0)
