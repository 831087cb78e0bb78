"""A text as chunks of whole lines, from either end. They are cut and counted as stored, which needs no masking."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

from readroom.formats.text.blocks import BLOCK, Text
from readroom.formats.text.masking import MaskedText
from readroom.limits import KB, MB
from readroom.processes.pool import usable_cores

CHUNK = 256 * KB
_COUNTED_BY_A_THREAD = 32 * MB


@cache
def _one_for(byte: bytes) -> bytes:
    """A table that makes this byte 1, and every other 0."""
    return bytes(value == byte[0] for value in range(256))


class Chunk(NamedTuple):
    start: int
    end: int
    stored: bytes | None  # None for one line that is longer than a chunk.


class Chunks:
    def __init__(self, text: Text) -> None:
        self.text = text
        encoding = text.layout.encoding
        self._line_end = text.newline if encoding.extends_ascii else text.newline.decode().encode(encoding.codec)
        self.unit = len(self._line_end)  # Bytes in the narrowest character.

    def stored(self, start: int, end: int) -> bytes:
        return self.text.read(start, min(end, self.text.size) - start)

    def _aligned(self, offset: int) -> int:
        offset = min(max(offset, self.text.start), self.text.size)
        return offset - (offset - self.text.start) % self.unit

    def _after_first_line(self, stored: bytes) -> int:
        """0 if no line ends in it."""
        at = stored.find(self._line_end)
        while at > 0 and at % self.unit:
            at = stored.find(self._line_end, at + 1)
        return 0 if at < 0 else at + self.unit

    def _after_last_line(self, stored: bytes) -> int:
        at = stored.rfind(self._line_end)
        while at > 0 and at % self.unit:
            at = stored.rfind(self._line_end, 0, at + self.unit - 1)
        return 0 if at < 0 else at + self.unit

    def start_of_line(self, offset: int) -> int:
        offset = self._aligned(offset)
        while offset > self.text.start:
            start = self._aligned(offset - BLOCK)
            if cut := self._after_last_line(self.stored(start, offset)):
                return start + cut
            offset = start
        return offset

    def end_of_line(self, offset: int) -> int:
        for start in range(self._aligned(offset), self.text.size, BLOCK):
            if cut := self._after_first_line(self.stored(start, start + BLOCK)):
                return start + cut
        return self.text.size

    def forwards(self, start: int, length: int = CHUNK) -> Iterator[Chunk]:
        while start < self.text.size:
            stored = self.stored(start, start + length)
            cut = self._after_last_line(stored) if start + length < self.text.size else len(stored)
            if cut:
                chunk = Chunk(start, start + cut, stored[:cut])
            else:
                chunk = Chunk(start, self.end_of_line(start + length), None)
            yield chunk
            start = chunk.end

    def backwards(self, end: int, length: int = CHUNK) -> Iterator[Chunk]:
        while end > self.text.start:
            start = self._aligned(end - length)
            stored = self.stored(start, end)
            cut = self._after_first_line(stored) if start > self.text.start else 0
            if start == self.text.start or 0 < cut < len(stored):
                chunk = Chunk(start + cut, end, stored[cut:])
            else:
                chunk = Chunk(self.start_of_line(start), end, None)
            yield chunk
            end = chunk.start

    def _line_ends_in(self, stored: bytes) -> int:
        from stringzilla import bytesum, translate

        if self.unit > 1:
            return self.unmasked(stored).count(b"\n")
        return int(bytesum(translate(stored, _one_for(self._line_end))))  # Many times faster than any `count`.

    def lines_in(self, chunk: Chunk) -> int:
        if chunk.stored is None:
            return 1
        return self._line_ends_in(chunk.stored) + (not chunk.stored.endswith(self._line_end))

    def line_at(self, offset: int) -> int:
        """The number of the line that starts there. Reading takes most of the time, and threads can share that."""

        def count_from(first: int) -> int:
            starts = range(first, min(first + _COUNTED_BY_A_THREAD, offset), CHUNK)
            return sum(self._line_ends_in(self.stored(at, min(at + CHUNK, offset))) for at in starts)

        with ThreadPoolExecutor(usable_cores()) as threads:
            return 1 + sum(threads.map(count_from, range(self.text.start, offset, _COUNTED_BY_A_THREAD)))

    def unmasked(self, stored: bytes) -> bytes:
        """As UTF-8 with LF line ends. This may rule a chunk out, and nothing else may depend on it."""
        layout = self.text.layout
        if not (layout.encoding.extends_ascii and stored.isascii()):
            self.text.settle_encoding()
            if layout.encoding.codec != "utf-8":
                stored = stored.decode(layout.encoding.codec, "replace").encode()
        return self._with_plain_line_ends(stored)

    def shown(self, start: int, end: int) -> bytes:
        """As a caller may see it, in UTF-8 with LF line ends."""
        text = self.text
        data = text.block(start, end - start)[0]
        if isinstance(text, MaskedText) and not text.has_masked and start == text.start and end >= text.size:
            self.text = Text(text.read, text.size, text.layout)  # There is no secret to look for again.
        return self._with_plain_line_ends(data)

    def _with_plain_line_ends(self, data: bytes) -> bytes:
        if b"\r" not in data:
            return data
        return data.replace(b"\r\n" if self.text.newline == b"\n" else b"\r", b"\n").removesuffix(b"\r")

    def _lines_of(self, chunk: Chunk) -> list[bytes]:
        end = chunk.start + BLOCK // 2 if chunk.stored is None else chunk.end
        return self.shown(chunk.start, end).removesuffix(b"\n").split(b"\n")

    def lines_from(self, start: int) -> Iterator[bytes]:
        """Of a long line, only its start."""
        for chunk in self.forwards(start, BLOCK):
            yield from self._lines_of(chunk)

    def lines_back_from(self, end: int) -> Iterator[bytes]:
        for chunk in self.backwards(end, BLOCK):
            yield from reversed(self._lines_of(chunk))
