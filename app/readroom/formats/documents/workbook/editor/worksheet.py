"""A sheet's XML. Its rows stay as text, and only those that are asked for are taken apart."""

import operator
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from readroom.formats.documents.package import Element, child, children
from readroom.formats.documents.workbook.editor.spelling import respelled_sheet, serialized, usual_sheet
from readroom.formats.documents.workbook.references import Area, cell_name, column_number, parse_area
from readroom.formats.documents.workbook.xlsx.cells import ATTRIBUTE
from readroom.formats.documents.workbook.xlsx.streaming import unescaped, xml_text

CELL = re.compile(r'<c r="([A-Z]++)([0-9]++)"([^>]*?)(?:/>|>(.*?)</c\s*>)', re.DOTALL)
FORMULA = re.compile(r"<f(?=[\s>/])([^>]*?)(?:/>|>([^<]*+)</f\s*>)")

_ROW_START = re.compile(r'<row r="([0-9]++)"')
_ROW = re.compile(r'<row r="[0-9]++"([^>]*?)(?:/>|>(.*)</row\s*>)\s*', re.DOTALL)
_CONTENT = re.compile(r"<f[\s>/]|<[vt](?:\s[^>]*)?(?<!/)>[^<]")
_VALUE = re.compile(r"<v(?:\s[^>]*)?>([^<]*)<")

Splice = tuple[int, int, str]  # What takes the place of the text from one offset to another.


def attributes_of(source: str) -> dict[str, str]:
    return dict(ATTRIBUTE.findall(source))


def _spelled(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{value}"' for name, value in attributes.items())


@dataclass
class Cell:
    attributes: dict[str, str] = field(default_factory=dict)
    inner: str = ""

    @property
    def style(self) -> int:
        return int(self.attributes.get("s") or 0)

    @property
    def is_filled(self) -> bool:
        return _CONTENT.search(self.inner) is not None

    @property
    def stored(self) -> str:
        value = _VALUE.search(self.inner)
        return xml_text(value[1]) if value else ""

    @property
    def formula(self) -> tuple[dict[str, str], str] | None:
        """Its attributes and its text."""
        found = FORMULA.search(self.inner)
        return (attributes_of(found[1]), unescaped(xml_text(found[2] or ""))) if found else None

    def xml(self, row: int, column: int) -> str:
        start = f'<c r="{cell_name(row, column)}"{_spelled(self.attributes)}'
        return f"{start}>{self.inner}</c>" if self.inner else f"{start}/>"


@dataclass
class Row:
    attributes: dict[str, str] = field(default_factory=dict)
    cells: dict[int, Cell] = field(default_factory=dict)
    rest: str = ""

    @property
    def filled_columns(self) -> list[int]:
        return sorted(column for column, cell in self.cells.items() if cell.is_filled)

    def xml(self, number: int) -> str:
        cells = "".join(self.cells[column].xml(number, column) for column in sorted(self.cells))
        return f'<row r="{number}"{_spelled(self.attributes)}>{cells}{self.rest}</row>'


class Worksheet:
    def __init__(self, data: bytes, to_edit: bool) -> None:
        self._rows: dict[int, Row] = {}
        self._edited: set[int] = set()
        self.is_changed = False
        self.root: Element
        self.root, self.text = usual_sheet(data) or respelled_sheet(data)
        if to_edit and not self._is_in_order():
            self.root, self.text = respelled_sheet(data)
            del self._index
            if not self._is_in_order():
                raise ValueError("a row is there twice")

    @cached_property
    def _index(self) -> tuple[list[int], list[int]]:
        """The rows' numbers, and their offsets with that of the end."""
        starts = list(_ROW_START.finditer(self.text))
        return [int(start[1]) for start in starts], [*map(re.Match.start, starts), len(self.text)]

    def _is_in_order(self) -> bool:
        numbers = self._index[0]
        return all(map(operator.lt, numbers, numbers[1:]))

    def span(self, top: int, bottom: int) -> tuple[int, int]:
        """Where these rows are in the text, or would be."""
        numbers, offsets = self._index
        return offsets[bisect_left(numbers, top)], offsets[bisect_left(numbers, bottom + 1)]

    def row(self, number: int) -> Row:
        if number not in self._rows:
            self._rows[number] = self._read_row(number)
        return self._rows[number]

    def _read_row(self, number: int) -> Row:
        start, end = self.span(number, number)
        if start == end:
            return Row()
        source = _ROW.fullmatch(self.text, start, end)
        if not source:
            raise ValueError("not a row")
        row = Row(attributes_of(source[1]), rest=CELL.sub("", source[2] or "").strip())
        for letters, digits, attributes, inner in CELL.findall(source[2] or ""):
            if int(digits) != number:
                raise ValueError("a cell is outside its row")
            row.cells[column_number(letters)] = Cell(attributes_of(attributes), inner)
        return row

    def cell(self, row: int, column: int) -> Cell:
        return self.row(row).cells.get(column) or Cell()

    def put(self, row: int, column: int, cell: Cell) -> None:
        self.row(row).cells[column] = cell
        self.row(row).attributes.pop("spans", None)
        self._edited.add(row)

    def last_filled_row(self) -> int:
        """Before any edit. 0 if there is none."""
        filled = (
            number for number in reversed(self._index[0]) if _CONTENT.search(self.text, *self.span(number, number))
        )
        return next(filled, 0)

    def areas(self, container: str, name: str) -> list[Area]:
        return [parse_area(item.get("ref", "")) for item in children(child(self.root, container), name)]

    def store_edits(self) -> None:
        self.splice((*self.span(number, number), self._rows[number].xml(number)) for number in sorted(self._edited))
        self._edited.clear()

    def splice(self, splices: Iterable[Splice]) -> None:
        """They come in order."""
        pieces: list[str] = []
        position = 0
        for start, end, text in splices:
            pieces += (self.text[position:start], text)
            position = end
        if pieces:
            self.text, self.is_changed = "".join([*pieces, self.text[position:]]), True
            self._rows.clear()
            self.__dict__.pop("_index", None)

    def xml(self) -> bytes:
        before, after = re.split(r"<sheetData/>|<sheetData></sheetData>", serialized(self.root), maxsplit=1)
        return f"{before}<sheetData>{self.text}</sheetData>{after}".encode()
