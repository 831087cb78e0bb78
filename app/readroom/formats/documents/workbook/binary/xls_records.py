"""The records of an .xls. One that is longer than 8 KB goes on in others."""

import struct
from collections.abc import Iterator, Sequence

from readroom.formats.documents.workbook.binary.fields import Fields, with_runs
from readroom.formats.documents.workbook.model import Font

BEGIN, END = 0x0809, 0x000A
_CONTINUE = 0x003C
_HEADER = struct.Struct("<HH")
_WIDE, _HAS_PHONETICS, _HAS_RUNS = 1, 4, 8

Record = tuple[int, bytes, Sequence[bytes]]  # Its type, its data, and that of its continuations.


def records(stream: bytes, position: int) -> Iterator[Record]:
    """There is no last record: a reader stops at the end of its section, and anything else is damage."""
    unpack = _HEADER.unpack_from
    kind, size = unpack(stream, position)
    stream_end = len(stream) - _HEADER.size
    while True:
        position += 4 + size
        current, data = kind, stream[position - size : position]
        if current == END and position > stream_end:
            yield current, data, ()
        kind, size = unpack(stream, position)
        more = []
        while kind == _CONTINUE:
            position += 4 + size
            more.append(stream[position - size : position])
            kind, size = unpack(stream, position)
        yield current, data, more


class Continued:
    """A record with strings that may be cut at the end of a piece. The rest then starts with its own flag of width."""

    def __init__(self, pieces: Sequence[bytes], position: int = 0) -> None:
        self._fields = Fields(b"".join(pieces), position)
        self._ends: list[int] = []
        end = len(self._fields.data)
        for piece in reversed(pieces):
            self._ends.append(end)
            end -= len(piece)

    def __bool__(self) -> bool:
        return bool(self._fields)

    def string(self, fonts: Sequence[Font] = ()) -> str:
        fields = self._fields
        length, flags = fields.number(2), fields.number(1)
        runs = fields.number(2) if flags & _HAS_RUNS else 0
        phonetics = fields.number(4) if flags & _HAS_PHONETICS else 0
        text = self.characters(length, flags)
        if runs or phonetics:
            text = with_runs(text, fields.take(4 * runs), fonts)
            fields.take(phonetics)
        return text

    def characters(self, length: int, flags: int = 0) -> str:
        fields, ends, pieces = self._fields, self._ends, []
        while length:
            while ends[-1] < fields.position:
                ends.pop()
            if ends[-1] == fields.position:
                ends.pop()
                flags = fields.number(1)
            width = 2 if flags & _WIDE else 1
            count = min(length, (ends[-1] - fields.position) // width)
            if not count:
                raise ValueError("a string is cut inside a character")
            data = fields.take(count * width)
            pieces.append(data if width == 2 else data.decode("latin-1").encode("utf-16-le"))
            length -= count
        return b"".join(pieces).decode("utf-16-le", "replace")

    def rest(self) -> bytes:
        return self._fields.data[self._fields.position :]
