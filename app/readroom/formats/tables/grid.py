"""A table's cells as text. Each column is one string, which is compact, and lets one regex judge all of it."""

import re
import unicodedata
from array import array
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice, zip_longest

from readroom import limits
from readroom.errors import TooLarge
from readroom.formats.documents.number_formats import plain_number

BETWEEN = "\0"  # Parts the cells of a column.
STORED = "\1"  # Starts a fraction that the file holds as a number, so that its point is surely a decimal point.
_BATCH_ROWS = 2000
_SLICE = 256 * 1024

Row = tuple[int, Sequence[str]]  # Its number in the file, and its cells.


@dataclass
class Grid:
    name: str = ""
    names: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    numbers: Sequence[int] = ()
    # For each column, all that may be its name. A caller's choice of header must not unmask a column.
    labels: list[set[str]] = field(default_factory=list)
    is_named_by_values: bool = False  # The caller chose a header below the one that was found.
    extent: str = ""
    remarks: list[str] = field(default_factory=list)
    masks: int = 0
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    is_laid_out: bool = False  # By a person, who may have added totals.
    usual_decimal: str = "."
    types: dict[int, str] = field(default_factory=dict)  # Those that the file declares, by column.

    def fill(self, rows: Iterable[Row], width: int = 0) -> None:
        check_width(width)
        parts: list[list[str]] = [[] for _ in range(width)]
        numbers, rows = array("I"), iter(rows)
        while batch := list(islice(rows, _BATCH_ROWS)):
            columns = list(zip_longest(*(cells for _, cells in batch), fillvalue=""))
            check_width(len(columns))
            while len(parts) < len(columns):
                parts.append([BETWEEN * (len(numbers) - 1)] if numbers else [])
            for part, cells in zip_longest(parts, columns, fillvalue=("",) * len(batch)):
                part.append(_joined(cells))  # type: ignore[union-attr]
            numbers.extend(number for number, _ in batch)
        self.numbers, self.columns = numbers, []
        while parts:
            self.columns.append(BETWEEN.join(parts.pop(0)))

    def cells(self, column: int) -> list[str]:
        return self.columns[column].split(BETWEEN) if self.numbers else []

    def drop(self, indexes: Container[int]) -> None:
        kept = [index not in indexes for index in range(len(self.numbers))]
        for column in range(len(self.columns)):
            self.columns[column] = BETWEEN.join(compress(self.cells(column), kept))
        self.numbers = array("I", compress(self.numbers, kept))


def check_width(columns: int) -> None:
    if columns > limits.QUERIED_COLUMNS:
        raise TooLarge(f"it has over {limits.QUERIED_COLUMNS:,} columns")


def _joined(cells: Sequence[str]) -> str:
    column = BETWEEN.join(cells)
    if column.count(BETWEEN) >= len(cells):
        cells = [cell.replace(BETWEEN, "") for cell in cells]
    column = BETWEEN.join(map(str.strip, cells))
    return column if column.isascii() else unicodedata.normalize("NFC", column)


def slices(column: str) -> Iterator[list[str]]:
    """The cells, some thousands at a time."""
    start = 0
    while (end := column.find(BETWEEN, start + _SLICE)) >= 0:
        yield column[start:end].split(BETWEEN)
        start = end + 1
    yield column[start:].split(BETWEEN)


def indexes_of(pattern: re.Pattern[str], column: str) -> Iterator[int]:
    """The cell in which each match ends."""
    index = position = 0
    for found in pattern.finditer(column):
        index += column.count(BETWEEN, position, found.end())
        position = found.end()
        yield index


def stored_number(number: float) -> str:
    text = plain_number(number)
    return STORED + text if "." in text else text
