"""Text of any size and encoding, as blocks of UTF-8, with an index from line and column to byte offset."""

import codecs
import sys
import threading
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from readroom.errors import Unreadable
from readroom.formats.text import encodings
from readroom.formats.text.encodings import UTF8, utf8_boundary
from readroom.limits import KB, MB
from readroom.processes.event_loop import leave_loop
from readroom.processes.queues import check_wanted

Read = Callable[[int, int], bytes]  # (offset, length)

BLOCK = 64 * KB
BRIEF = 4 * BLOCK  # What the event loop may get through without a thread.
_INDEX_AHEAD = 4 * MB
_SLICE = 16 * KB


class Binary(Unreadable):
    pass


def count_line_ends(data: bytes, newline: bytes) -> int:
    """`count` looks at each byte, while `replace` jumps between line ends: three times faster on a log's long lines."""
    if len(data) < _SLICE or data.count(newline, 0, 1000) > 25:
        return data.count(newline)
    return len(data) - len(data.replace(newline, b""))


class Mark(NamedTuple):
    """Where a block starts. Lines and columns count from 0, columns in characters."""

    line: int
    column: int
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
            found = encodings.detect(head, whole=len(head) >= size)
        if found is None:
            raise Binary("is a binary file")
        self.encoding = found
        sample = head if found.extends_ascii else head.decode(found.codec, "replace").encode()
        only_cr = b"\n" not in sample and b"\r" in sample[:-1]
        if only_cr and found.extends_ascii:  # A log may only start with a long progress bar.
            only_cr = b"\n" not in read(max(size - BLOCK, 0), BLOCK)
        self.newline = b"\r" if only_cr else b"\n"
        self.marks = [Mark(0, 0, len(found.bom))]
        self.lock = threading.Lock()


class Text:
    def __init__(self, read: Read, size: int, layout: Layout) -> None:
        self.read = read
        self.size = size
        self.layout = layout
        self.newline = layout.newline
        self.start = layout.marks[0].offset

    @classmethod
    def of(cls, data: bytes) -> "Text":
        def read(offset: int, length: int) -> bytes:
            return data[offset : offset + length]

        return cls(read, len(data), Layout(read, len(data)))

    def block(self, offset: int, length: int = BLOCK) -> tuple[bytes, int]:
        """Whole characters from `offset` on, as UTF-8, and the offset after them."""
        data = self.read(offset, min(length, self.size - offset))
        end = offset + len(data)
        layout = self.layout
        if layout.encoding.extends_ascii and data.isascii():
            return data, end
        if not layout.settled:
            first = offset + next(at for at in range(0, len(data), _SLICE) if not data[at : at + _SLICE].isascii())
            sample = self.read(first, min(BLOCK, self.size - first)).replace(b"\0", b"")
            found = encodings.detect(sample, whole=first + BLOCK >= self.size)
            layout.encoding, layout.settled = found if found and not found.bom else UTF8, True
        if layout.encoding.codec == "utf-8":
            cut = len(data) if end >= self.size else utf8_boundary(data, len(data) - 1)
            return data[:cut], offset + cut
        decoder = codecs.getincrementaldecoder(layout.encoding.codec)(layout.encoding.errors)
        text = decoder.decode(data, final=end >= self.size)
        return text.encode(), end - len(decoder.getstate()[0])

    def settle_encoding(self, reach: int) -> None:
        """Look through the last `reach` bytes for the first that shows the encoding, if none has yet."""
        offset = max(self.size - reach, 0)
        if offset:
            offset += self.read(offset, min(BLOCK, reach)).find(self.newline) + 1
        while not self.layout.settled and offset < self.size:
            _, offset = self.block(offset)

    def whole(self) -> bytes:
        blocks, offset = [], self.start
        while offset < self.size:
            data, offset = self.block(offset)
            blocks.append(data)
        return b"".join(blocks)

    def seek(self, line: int, column: int) -> Mark:
        """The start of the block that holds this position."""
        marks = self.layout.marks
        if marks[-1].offset < self.size and marks[-1] < (line, column, 0):
            if self.size > BRIEF:
                leave_loop()
            with self.layout.lock:
                self._index_past(line, column)
        return marks[bisect_right(marks, (line, column, self.size)) - 1]

    def _index_past(self, wanted_line: int, wanted_column: int) -> None:
        marks, newline = self.layout.marks, self.newline
        line, column, offset = marks[-1]
        stop = offset + _INDEX_AHEAD
        while offset < min(stop, self.size):
            data, offset = self.block(offset)
            rest = data[data.rfind(newline) + 1 :]
            if len(rest) < len(data):
                line, column = line + count_line_ends(data, newline), 0
            column += len(rest) if rest.isascii() else len(rest.decode(errors="replace"))
            marks.append(Mark(line, column, offset))
            if (line, column) <= (wanted_line, wanted_column):
                stop = offset + _INDEX_AHEAD
            if len(marks) % 256 == 0:
                check_wanted()

    def known_lines(self) -> int | None:
        line, column, offset = self.layout.marks[-1]
        return line + bool(column) if offset >= self.size else None

    def count_lines(self) -> int:
        self.seek(sys.maxsize, 0)
        return self.known_lines() or 0
