"""The fields of a record, and the values that both formats store alike."""

import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from readroom.formats.documents.workbook.model import CellError, Font, RichText, Run

_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
_DOUBLE, _HIGH_WORD = struct.Struct("<d"), struct.Struct("<4xi")


class Fields:
    def __init__(self, data: bytes, position: int = 0) -> None:
        self.data, self.position = data, position

    def __bool__(self) -> bool:
        return self.position < len(self.data)

    def take(self, size: int) -> bytes:
        start, self.position = self.position, self.position + size
        if self.position > len(self.data):
            raise ValueError("a record ends too soon")
        return self.data[start : self.position]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def wide_text(self, length_size: int = 4) -> str:
        length = self.number(length_size)
        return "" if length == 0xFFFFFFFF else self.take(2 * length).decode("utf-16-le", "replace")

    def text(self, length_size: int = 2) -> str:
        """A string of an .xls."""
        return self.characters(self.number(length_size))

    def characters(self, length: int) -> str:
        """A flag says whether each takes two bytes or one."""
        if self.number(1) & 1:
            return self.take(2 * length).decode("utf-16-le", "replace")
        return self.take(length).decode("latin-1")


def error_value(code: int) -> CellError:
    return CellError(_ERRORS.get(code, "#ERROR!"))


def packed_number(packed: int) -> float:
    """An RkNumber: 30 bits of an integer or a double, which may be in hundredths."""
    number: float = float(packed >> 2) if packed & 2 else _DOUBLE.unpack(_HIGH_WORD.pack(packed & ~3))[0]
    return number / 100 if packed & 1 else number


def font_of(record: bytes, shift_offset: int, name: str) -> Font:
    shift = record[shift_offset]
    return Font.named(name, bool(record[2] & 0x08), shift == 1, shift == 2)


def with_runs(text: str, runs: bytes, fonts: Sequence[Font]) -> str:
    """`runs` has the start, in UTF-16 units, and the font of each."""
    if not runs:
        return text
    units = text.encode("utf-16-le", "surrogatepass")
    starts: dict[int, Font | None] = {0: None}
    for start, font in struct.iter_unpack("<HH", runs):
        starts[2 * start] = fonts[font] if font < len(fonts) else None
    bounds = pairwise([*sorted(starts), len(units)])
    return RichText.of([Run(units[start:end].decode("utf-16-le", "replace"), starts[start]) for start, end in bounds])
