"""Formulas, which both formats store as tokens in reverse Polish order."""

import re
import struct
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from readroom.formats.documents.number_formats import plain_number
from readroom.formats.documents.workbook.binary.fields import Fields, error_value
from readroom.formats.documents.workbook.binary.functions import ARGUMENT_COUNTS, FUNCTION_NAMES
from readroom.formats.documents.workbook.model import Position, Sheet
from readroom.formats.documents.workbook.references import (
    LAST_COLUMN,
    LAST_ROW,
    Area,
    column_letters,
    formula_text,
    is_link,
)

_OPERATORS = dict(enumerate(["+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"], 0x03))
_AROUND = {0x12: ("+", ""), 0x13: ("-", ""), 0x14: ("", "%"), 0x15: ("(", ")")}
_MEMBER, _DATA_TABLE, _MISSING, _STRING, _ATTRIBUTE = 0x01, 0x02, 0x16, 0x17, 0x19
_ERROR, _BOOLEAN, _INTEGER, _NUMBER, _ARRAY, _FUNCTION, _VARIADIC, _NAME = range(0x1C, 0x24)
_CELL, _AREA, _CACHED_AREA, _LOST_CELL, _LOST_AREA, _MOVING_CELL, _MOVING_AREA = 0x24, 0x25, 0x26, *range(0x2A, 0x2E)
_EXTERNAL_NAME, _SHEET_CELL, _SHEET_AREA, _LOST_SHEET_CELL, _LOST_SHEET_AREA = range(0x39, 0x3E)
_HINT_SIZES = {_CACHED_AREA: 6, 0x27: 6, 0x28: 6, 0x29: 2}
_CHOOSE_JUMPS, _SUM_OF_ONE = 0x04, 0x10
_NAMED_BY_ARGUMENT = 255
_LINK_CALL = (359).to_bytes(2, "little")
_RELATIVE_COLUMN, _RELATIVE_ROW = 0x4000, 0x8000
_PLAIN_SHEET_NAME = re.compile(r"(\[\d+\])?[^\W\d][\w.:]*")


class Tokens(NamedTuple):
    code: bytes
    extra: bytes  # The constants of arrays, which follow the tokens.


class Source(NamedTuple):
    """This workbook, another one, or an add-in."""

    label: str
    sheets: list[str]
    names: list[str]


@dataclass
class Names:
    """What a workbook's formulas refer to by number."""

    is_xlsb: bool
    own: Source = field(default_factory=lambda: Source("", [], []))
    sources: list[Source] = field(default_factory=list)
    sheet_spans: list[tuple[int, ...]] = field(default_factory=list)  # A source, and its first and last sheet.

    def other_book(self, sheets: list[str]) -> Source:
        """Other workbooks go by number, as they do in an .xlsx."""
        return Source(f"[{sum(bool(source.label) for source in self.sources) + 1}]", sheets, [])


class SheetFormulas:
    """A formula that cells share comes after the first of them, so all are gathered before any is spelled."""

    def __init__(self, names: Names, with_formulas: bool) -> None:
        self._names, self._with_formulas = names, with_formulas
        self._cells: dict[Position, Tokens] = {}
        self.shared: dict[Position, Tokens] = {}
        self.arrays: dict[Position, tuple[Area, Tokens]] = {}

    def add(self, row: int, column: int, tokens: Tokens) -> None:
        if self._with_formulas or _LINK_CALL in tokens.code or self._may_share_link(tokens):
            self._cells[row, column] = tokens

    def _may_share_link(self, tokens: Tokens) -> bool:
        """The first cell of a group comes before its formula, and so has to be kept in any case."""
        if tokens.code[:1] != bytes([_MEMBER]):
            return False
        shared = self.shared.get(self._first_of_group(tokens))
        return shared is None or _LINK_CALL in shared.code

    def _first_of_group(self, tokens: Tokens) -> Position:
        layout, data = ("<II", tokens.code[1:] + tokens.extra) if self._names.is_xlsb else ("<HH", tokens.code[1:])
        row, column = struct.unpack_from(layout, data)
        return row + 1, column + 1

    def write_to(self, sheet: Sheet, unread: Counter[str]) -> None:
        sheet.arrays = [area for area, _ in self.arrays.values()]
        for (row, column), tokens in self._cells.items():
            try:
                formula = self._formula((row, column), tokens)
            except (LookupError, ValueError, struct.error):
                formula = "=[cannot be read]"
                unread["formula"] += self._with_formulas
            if formula and (self._with_formulas or is_link(formula)):
                sheet.formulas[column][row] = formula

    def _formula(self, cell: Position, tokens: Tokens) -> str:
        if tokens.code[0] == _DATA_TABLE:
            return "=TABLE()"
        if tokens.code[0] != _MEMBER:
            return formula_text(spell(tokens, self._names))
        first = self._first_of_group(tokens)
        if first in self.arrays:
            return formula_text(spell(self.arrays[first][1], self._names)) if first == cell else ""
        return formula_text(spell(self.shared[first], self._names, cell))


def spell(tokens: Tokens, names: Names, shared_at: Position | None = None) -> str:
    return _Speller(tokens, names, shared_at).text()


class _Speller:
    def __init__(self, tokens: Tokens, names: Names, shared_at: Position | None) -> None:
        self._code, self._extra = Fields(tokens.code), Fields(tokens.extra)
        self._names, self._shared_at = names, shared_at
        self._row_size, self._rows, self._columns = (4, LAST_ROW, LAST_COLUMN) if names.is_xlsb else (2, 65_536, 256)
        self._stack: list[str] = []

    def text(self) -> str:
        while self._code:
            token = self._code.number(1)
            # From 0x20 on, two bits say whether a reference, a value or an array is meant.
            self._read(token if token < 0x20 else token & 0x1F | 0x20)
        (text,) = self._stack
        return text

    def _read(self, token: int) -> None:
        code, stack = self._code, self._stack
        if token in _OPERATORS:
            right = stack.pop()
            stack[-1] += _OPERATORS[token] + right
        elif token in _AROUND:
            stack[-1] = stack[-1].join(_AROUND[token])
        elif token == _ATTRIBUTE:
            kind, count = code.unpack("BH")
            if kind & _CHOOSE_JUMPS:
                code.take(2 * count + 2)
            elif kind & _SUM_OF_ONE:
                stack[-1] = f"SUM({stack[-1]})"
        elif token in _HINT_SIZES:
            code.take(_HINT_SIZES[token])
            if token == _CACHED_AREA:
                self._extra.take(self._extra.number(self._row_size) * 4 * self._row_size)
        elif token == _FUNCTION:
            function = code.number(2)
            self._call(function, ARGUMENT_COUNTS[function])
        elif token == _VARIADIC:
            count, function = code.unpack("BH")
            self._call(function, count)
        else:
            stack.append(self._operand(token))

    def _call(self, function: int, count: int) -> None:
        arguments = [self._stack.pop() for _ in range(count)][::-1]
        name = arguments.pop(0) if function == _NAMED_BY_ARGUMENT else FUNCTION_NAMES[function]
        self._stack.append(f"{name}({','.join(arguments)})")

    def _operand(self, token: int) -> str:
        code = self._code
        if token == _MISSING:
            return ""
        if token == _STRING:
            return _quoted(code.wide_text(2) if self._names.is_xlsb else code.text(1))
        if token == _ERROR:
            return error_value(code.number(1))
        if token == _BOOLEAN:
            return "TRUE" if code.number(1) else "FALSE"
        if token in (_INTEGER, _NUMBER):
            return plain_number(code.unpack("H" if token == _INTEGER else "d")[0])
        if token == _ARRAY:
            return self._array()
        if token == _NAME:
            return self._names.own.names[code.number(4) - 1]
        if token == _EXTERNAL_NAME:
            source = self._names.sources[self._names.sheet_spans[code.number(2)][0]]
            name = source.names[code.number(4) - 1]
            return f"{source.label}!{name}" if source.label else name
        return self._reference(token)

    def _reference(self, token: int) -> str:
        sheet = self._sheet() if token >= _SHEET_CELL else ""
        if token in (_CELL, _MOVING_CELL, _SHEET_CELL, _LOST_CELL, _LOST_SHEET_CELL):
            corners = 1
        elif token in (_AREA, _MOVING_AREA, _SHEET_AREA, _LOST_AREA, _LOST_SHEET_AREA):
            corners = 2
        else:
            raise ValueError("an unknown token")
        stored_rows = [self._code.number(self._row_size) for _ in range(corners)]
        stored_columns = [self._code.number(2) for _ in range(corners)]
        if token in (_LOST_CELL, _LOST_AREA, _LOST_SHEET_CELL, _LOST_SHEET_AREA):
            return sheet.removesuffix("#REF!") + "#REF!"
        origin = self._shared_at if self._shared_at and token not in (_CELL, _AREA) else (1, 1)
        rows, columns = [], []
        for row, column in zip(stored_rows, stored_columns, strict=True):
            rows.append(str((row + origin[0] - 1) % self._rows + 1) if column & _RELATIVE_ROW else f"${row + 1}")
            if column & _RELATIVE_COLUMN:
                columns.append(column_letters((column + origin[1] - 1) % self._columns + 1))
            else:
                columns.append("$" + column_letters(column % self._columns + 1))
        if [row.lstrip("$") for row in rows] == ["1", str(self._rows)]:
            return sheet + ":".join(columns)
        if [column.lstrip("$") for column in columns] == ["A", column_letters(self._columns)]:
            return sheet + ":".join(rows)
        return sheet + ":".join(column + row for column, row in zip(columns, rows, strict=True))

    def _sheet(self) -> str:
        index, first, last = self._names.sheet_spans[self._code.number(2)]
        source = self._names.sources[index]
        if first < 0:
            return "#REF!"
        name = source.label + ":".join(source.sheets[number] for number in dict.fromkeys((first, last)))
        return f"{name}!" if _PLAIN_SHEET_NAME.fullmatch(name) else _quoted(name, "'") + "!"

    def _array(self) -> str:
        if self._names.is_xlsb:
            self._code.take(14)
            rows, columns = self._extra.unpack("II")
            constant = self._xlsb_constant
        else:
            self._code.take(7)
            columns, rows = (count + 1 for count in self._extra.unpack("BH"))
            constant = self._xls_constant
        return "{" + ";".join(",".join(constant() for _ in range(columns or 1)) for _ in range(rows)) + "}"

    def _xls_constant(self) -> str:
        kind = self._extra.number(1)
        if kind == 2:
            return _quoted(self._extra.text())
        data = self._extra.take(8)
        if kind == 1:
            return plain_number(struct.unpack("<d", data)[0])
        return {0: "", 4: "TRUE" if data[0] else "FALSE", 16: error_value(data[0])}[kind]

    def _xlsb_constant(self) -> str:
        kind = self._extra.number(1)
        if kind == 0:
            return plain_number(self._extra.unpack("d")[0])
        if kind == 1:
            return _quoted(self._extra.wide_text(2))
        if kind == 2:
            return "TRUE" if self._extra.number(1) else "FALSE"
        return error_value(self._extra.take(4)[0])


def _quoted(text: str, mark: str = '"') -> str:
    return mark + text.replace(mark, mark + mark) + mark
