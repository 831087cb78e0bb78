"""Files whose bytes are made a chunk at a time, in constant memory."""

import io
import sys
from collections.abc import Callable, Iterator
from typing import BinaryIO, cast

from readroom.errors import Unreadable
from readroom.limits import KB

CHUNK = 256 * KB


def cut_short() -> Unreadable:
    return Unreadable("it is cut short. Ask for a whole copy")


def span(file: BinaryIO, start: int, size: int) -> Iterator[bytes]:
    """Part of a file, which others may read between two chunks."""
    end = start + size
    while start < end:
        file.seek(start)
        if not (chunk := file.read(min(CHUNK, end - start))):
            raise cut_short()
        start += len(chunk)
        yield chunk


def refusing(reason: str) -> Callable[[], BinaryIO]:
    """The `open` of a member that has no bytes to give."""

    def refuse() -> BinaryIO:
        raise Unreadable(reason)

    return refuse


def stream(chunks: Callable[[], Iterator[bytes]]) -> BinaryIO:
    """A file of what `chunks` yields. Seeking backwards starts it again.

    If `chunks` raises Unreadable, reads of a given size return all that came before, and the next one raises.
    """
    return cast(BinaryIO, _Stream(chunks))


class _Stream(io.BufferedIOBase):
    def __init__(self, chunks: Callable[[], Iterator[bytes]]) -> None:
        self._chunks = chunks
        self._position = 0
        self._restart()

    def _restart(self) -> None:
        self._rest = self._chunks()
        self._chunk = b""
        self._chunk_start = 0
        self._failure: Unreadable | None = None

    def _reach_position(self) -> bool:
        if self._position < self._chunk_start:
            self._restart()
        while self._position >= self._chunk_start + len(self._chunk):
            try:
                chunk = next(self._rest)
            except StopIteration:
                return False
            except Unreadable as failure:
                self._failure = failure
                return False
            self._chunk_start += len(self._chunk)
            self._chunk = chunk
        return True

    def _take(self, size: int, *, one_line: bool = False) -> bytes:
        parts = []
        while size and self._reach_position():
            start = self._position - self._chunk_start
            if one_line and (newline := self._chunk.find(b"\n", start, start + min(size, len(self._chunk)))) >= 0:
                size = newline + 1 - start
            parts.append(part := self._chunk[start : start + size])
            self._position += len(part)
            size -= len(part)
        if size and not parts and self._failure:
            raise self._failure
        return b"".join(parts)

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size >= 0:
            return self._take(size)
        return b"".join(iter(self.read1, b""))

    def read1(self, size: int = -1) -> bytes:
        return self._take(CHUNK if size < 0 else size)

    def readline(self, size: int | None = -1) -> bytes:
        return self._take(sys.maxsize if size is None or size < 0 else size, one_line=True)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            while self.read1():
                pass
            offset += self._chunk_start + len(self._chunk)
        elif whence == io.SEEK_CUR:
            offset += self._position
        self._position = max(offset, 0)
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
