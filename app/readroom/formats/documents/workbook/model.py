"""A workbook as every format's reader gives it: typed stored values, kept by column. Rows and columns count from 1."""

import operator
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import NamedTuple

from readroom.formats.documents import markup
from readroom.formats.documents.number_formats import NumberFormat
from readroom.formats.documents.workbook.references import Area

_CONDITIONAL_STRIKE = "which cells conditional formatting strikes through"

Position = tuple[int, int]  # Row and column.


class Font(NamedTuple):
    """What a font does to the meaning of text. Two fonts that only look different are equal."""

    symbols: str = ""  # The name of a font like Wingdings, whose letters are pictures.
    struck: bool = False
    raised: bool = False
    lowered: bool = False

    @classmethod
    def named(cls, name: str, struck: bool, raised: bool, lowered: bool) -> "Font":
        return cls(name if markup.is_symbol_font(name) else "", struck, raised, lowered)


PLAIN = Font()


class Run(NamedTuple):
    text: str
    font: Font | None  # None is the cell's own.
    address: str = ""


class RichText(str):
    """Text whose parts have fonts or links of their own. As a string, it is the plain text."""

    runs: Sequence[Run]

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "RichText":
        text = cls("".join(run.text for run in runs))
        text.runs = runs
        return text


class CellError(str):
    """A result like #DIV/0!."""


Value = float | bool | str | date | datetime | time | timedelta


@dataclass(eq=False, slots=True)
class Style:
    number_format: NumberFormat
    font: Font = PLAIN


class Column:
    """The cells of one column that hold a value: three sequences of one length, by ascending row."""

    __slots__ = ("rows", "styles", "values")

    def __init__(self) -> None:
        self.rows = array("I")
        self.values: list[Value] = []
        self.styles: list[Style] = []

    def add(self, row: int, value: Value, style: Style) -> None:
        self.rows.append(row)
        self.values.append(value)
        self.styles.append(style)

    def put_in_order(self) -> None:
        """Some programs write rows out of order, or a cell twice. The last one counts."""
        if all(map(operator.lt, self.rows, islice(self.rows, 1, None))):
            return
        indexes = {row: index for index, row in enumerate(self.rows)}
        self.rows = array("I", sorted(indexes))
        self.values = [self.values[indexes[row]] for row in self.rows]
        self.styles = [self.styles[indexes[row]] for row in self.rows]


class Spans:
    """A set of rows or columns. It takes a byte for each, which no run of them can make slow or large."""

    def __init__(self) -> None:
        self._marks = bytearray()

    def add(self, first: int, last: int) -> None:
        last = min(last, 2**24)  # The most rows that any spreadsheet program has.
        if 0 < first <= last:
            self._marks.extend(bytes(max(0, last + 1 - len(self._marks))))
            self._marks[first : last + 1] = b"\1" * (last + 1 - first)

    def __contains__(self, number: int) -> bool:
        return 0 < number < len(self._marks) and self._marks[number] == 1

    def __bool__(self) -> bool:
        return bool(self._marks)


class Comment(NamedTuple):
    row: int
    column: int
    author: str
    text: str


class Drawing(NamedTuple):
    """A text box, chart, picture or control."""

    anchor: Position | None
    text: str


@dataclass
class Sheet:
    name: str
    hidden: bool = False
    columns: defaultdict[int, Column] = field(default_factory=lambda: defaultdict(Column))
    merged: list[Area] = field(default_factory=list)
    hidden_rows: Spans = field(default_factory=Spans)
    hidden_columns: Spans = field(default_factory=Spans)
    # By column and row, each with its "=". Unless all were asked for, only links and those that were never calculated.
    formulas: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    uncalculated: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    arrays: list[Area] = field(default_factory=list)  # Each is filled by the formula of its first cell.
    links: list[tuple[Area, str]] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    drawings: list[Drawing] = field(default_factory=list)
    margins: list[tuple[str, str]] = field(default_factory=list)  # Like ("Print header", "Confidential").

    @property
    def extent(self) -> Area | None:
        """The smallest area that holds every value. Its top left corner is the sheet's origin."""
        if not self.columns:
            return None
        top = min(column.rows[0] for column in self.columns.values())
        bottom = max(column.rows[-1] for column in self.columns.values())
        return Area(top, min(self.columns), bottom, max(self.columns))

    def add_stored(self, row: int, column: int, value: Value, style: Style) -> None:
        """Excel stores a date as a number, which only its format tells from any other."""
        if style.number_format.is_temporal and isinstance(value, float):
            value = style.number_format.moment(value)
        if value != "":
            self.columns[column].add(row, value, style)

    def put_in_order(self) -> None:
        self.columns = defaultdict(Column, sorted(item for item in self.columns.items() if item[1].values))
        for column in self.columns.values():
            column.put_in_order()


@dataclass
class Workbook:
    sheets: list[Sheet] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)  # How many there are of a thing, like "picture".
    left_out: list[str] = field(default_factory=list)  # What is missing and cannot be counted.

    def note_conditional_strike(self) -> None:
        """The conditions are not worked out, so a cell that is seen struck through may read as live."""
        if _CONDITIONAL_STRIKE not in self.left_out:
            self.left_out.append(_CONDITIONAL_STRIKE)

    def note_missing(self, sheet: Sheet) -> None:
        self.left_out.append(f'the sheet "{sheet.name}", which is missing from the file')
