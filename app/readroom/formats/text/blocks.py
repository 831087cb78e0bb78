"""Text of any size and encoding, as blocks of UTF-8, with an index from lines to byte offsets."""

import codecs
import re
import sys
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

from readroom.errors import Unreadable
from readroom.formats.text import encodings
from readroom.formats.text.encodings import UTF8, utf8_boundary
from readroom.limits import KB, MB
from readroom.processes.queues import check_wanted

Read = Callable[[int, int], bytes]  # (offset, length)

BLOCK = 64 * KB
BRIEF = 4 * BLOCK  # A small file: one that is read whole, and that the event loop may get through.
_INDEX_AHEAD = 4 * MB
_SLICE = 16 * KB
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")


class Binary(Unreadable):
    pass


def count_line_ends(data: bytes, newline: bytes) -> int:
    """`count` looks at each byte, while `replace` jumps between line ends: three times faster on a log's long lines."""
    if len(data) < _SLICE or data.count(newline, 0, 1000) > 25:
        return data.count(newline)
    return len(data) - len(data.replace(newline, b""))


class Mark(NamedTuple):
    """Where a block starts, and how many line ends come before it."""

    line: int
    offset: int


class Layout:
    """What has been learnt about one version of a file. It holds none of the text, so it is cheap to cache."""

    def __init__(self, read: Read, size: int, encoding: str | None = None) -> None:
        head = read(0, BLOCK)
        found: encodings.Encoding | None = UTF8
        # While it starts in ASCII, the encoding stays open: a log's first accent may come late.
        self.settled = bool(encoding) or not head[:_SLICE].isascii() or b"\0" in head
        if encoding:
            found = encodings.named(encoding, head)
        elif self.settled:
            found = encodings.detect(head if b"\0" in head else _sample(read, size))
        if found is None:
            raise Binary("is a binary file")
        self.encoding = found
        sample = head if found.extends_ascii else head.decode(found.codec, "replace").encode()
        only_cr = b"\n" not in sample and b"\r" in sample[:-1]
        if only_cr and found.extends_ascii:  # A log may only start with a long progress bar.
            only_cr = b"\n" not in read(max(size - BLOCK, 0), BLOCK)
        self.newline = b"\r" if only_cr else b"\n"
        self.marks = [Mark(0, len(found.bom))]
        self.line_count = 0 if len(found.bom) >= size else None  # Known once the marks reach the end.
        self.widths: dict[int, tuple[int, int]] = {}  # For a block inside one line: its characters, and its end.
        self.clean: set[tuple[int, int]] = set()  # Blocks that were found to hold no secret.
        self.lock = threading.Lock()


def _sample(read: Read, size: int) -> bytes:
    """A block from the first line that goes beyond ASCII, so that no answer depends on which part is read first."""
    for offset in range(0, size, BLOCK):
        check_wanted()
        data = read(offset, min(BLOCK, size - offset))
        if not data.isascii() and (first := _BEYOND_ASCII.search(data)):
            start = offset + data.rfind(b"\n", 0, first.start()) + 1
            start = max(start, offset + first.start() - _SLICE)
            sample = read(start, min(BLOCK, size - start))
            return sample if start + BLOCK >= size else sample[: utf8_boundary(sample, len(sample) - 1)]
    return b""


class Text:
    def __init__(self, read: Read, size: int, layout: Layout) -> None:
        self.read = read
        self.size = size
        self.layout = layout
        self.newline = layout.newline
        self.start = layout.marks[0].offset

    @classmethod
    def of(cls, data: bytes, encoding: str | None = None) -> Self:
        def read(offset: int, length: int) -> bytes:
            return data[offset : offset + length]

        return cls(read, len(data), Layout(read, len(data), encoding))

    def settle_encoding(self) -> None:
        if not self.layout.settled:
            found = encodings.detect(_sample(self.read, self.size))
            fits = found and found.extends_ascii and not found.bom
            self.layout.encoding, self.layout.settled = found if found and fits else UTF8, True

    def _decoded(self, offset: int, length: int) -> tuple[bytes, int]:
        data = self.read(offset, min(length, self.size - offset))
        end = offset + len(data)
        if self.layout.encoding.extends_ascii and data.isascii():
            return data, end
        self.settle_encoding()
        codec = self.layout.encoding.codec
        if codec == "utf-8":
            cut = len(data) if end >= self.size or data[-1] < 0x80 else utf8_boundary(data, len(data) - 1)
            return data[:cut], offset + cut
        decoder = codecs.getincrementaldecoder(codec)("replace")
        text = decoder.decode(data, final=end >= self.size)
        return text.encode(), end - len(decoder.getstate()[0])

    def block(self, offset: int, length: int = BLOCK) -> tuple[bytes, int]:
        """Whole characters from `offset` on, as UTF-8, and the offset after them."""
        return self._decoded(offset, length)

    def blocks(self, offset: int | None = None, length: int = BLOCK) -> Iterator[bytes]:
        offset = self.start if offset is None else offset
        while offset < self.size:
            data, offset = self.block(offset, length)
            yield data

    def whole(self) -> bytes:
        return b"".join(self.blocks(length=MB))

    def from_line(self, line: int) -> tuple[bytes, int]:
        """The rest of the block in which a line starts, and the offset of the next block. Lines count from 0."""
        if line == 0:
            return self.block(self.start)
        self._index_past(line)
        marks = self.layout.marks
        mark = marks[bisect_left(marks, (line, 0)) - 1]
        data, offset = self.block(mark.offset)
        parts = data.split(self.newline, min(line - mark.line, len(data)))
        return parts[-1] if len(parts) > line - mark.line else b"", offset

    def lines(self, first: int) -> Iterator[str]:
        """Each line from this one on, without its end. Lines count from 1."""
        rest, offset = self.from_line(first - 1)
        following = self.blocks(offset)
        while True:
            *whole, rest = rest.split(self.newline)
            yield from (line.decode(errors="replace") for line in whole)
            if (more := next(following, None)) is None:
                break
            rest += more
        if rest:
            yield rest.decode(errors="replace")

    def _index_past(self, wanted_line: int) -> None:
        layout = self.layout
        if layout.line_count is not None or layout.marks[-1].line >= wanted_line:
            return
        with layout.lock:
            line, offset = layout.marks[-1]
            stop = offset + _INDEX_AHEAD
            while offset < min(stop, self.size):
                data, offset = self._decoded(offset, BLOCK)
                line += count_line_ends(data, self.newline)
                layout.marks.append(Mark(line, offset))
                if offset >= self.size:
                    layout.line_count = line + (not data.endswith(self.newline))
                if line <= wanted_line:
                    stop = offset + _INDEX_AHEAD
                if len(layout.marks) % 256 == 0:
                    check_wanted()

    def known_lines(self) -> int | None:
        return self.layout.line_count

    def count_line_ends(self) -> int:
        self._index_past(sys.maxsize)
        return self.layout.marks[-1].line

    def count_lines(self) -> int:
        self._index_past(sys.maxsize)
        return self.layout.line_count or 0
