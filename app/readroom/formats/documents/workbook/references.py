"""Cell references in A1 style, alone and in formulas. Rows and columns count from 1."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_CORNER = re.compile(r"\$?([A-Za-z]{0,3})\$?([0-9]{0,9})")
# Strings, quoted sheet names and the brackets of a table's columns are matched only to be passed over.
_IN_FORMULA = re.compile(
    r"""
    "[^"]*+" | '[^']*+' | \[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*+\])*+\]
    | (?<![\w.$]) (?P<reference>
        \$?[A-Z]{1,3}\$?[0-9]{1,7} | \$?[A-Z]{1,3}:\$?[A-Z]{1,3} | \$?[0-9]{1,7}:\$?[0-9]{1,7}
    ) (?![\w.(\[!])
    """,
    re.VERBOSE,
)
_FUTURE_PREFIX = re.compile(r'("[^"]*")|_xl(?:fn|ws|pm|udf)\.')
_COORDINATE = re.compile(r"(\$?(?:[A-Z]+|[0-9]+))")


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def from_zero(cls, top: int, left: int, bottom: int, right: int) -> "Area":
        return cls(min(top, bottom) + 1, min(left, right) + 1, max(top, bottom) + 1, max(left, right) + 1)

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def overlaps(self, other: "Area") -> bool:
        shares_rows = self.top <= other.bottom and other.top <= self.bottom
        return shares_rows and self.left <= other.right and other.left <= self.right

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    def __str__(self) -> str:
        first, last = cell_name(self.top, self.left), cell_name(self.bottom, self.right)
        return first if first == last else f"{first}:{last}"


@lru_cache(LAST_COLUMN)
def column_letters(column: int) -> str:
    letters = ""
    while column > 0:
        column, remainder = divmod(column - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    return letters


@lru_cache(LAST_COLUMN)
def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def parse_area(text: str) -> Area:
    """The area of "B2", "B2:D9", "B:D" or "2:9"."""
    start, _, end = text.strip().partition(":")
    first, last = _CORNER.fullmatch(start), _CORNER.fullmatch(end or start)
    if not start or not first or not last:
        raise ValueError("not a cell reference")
    top, bottom = sorted((int(first[2] or 1), int(last[2] or LAST_ROW)))
    left, right = sorted((column_number(first[1] or "A"), column_number(last[1]) or LAST_COLUMN))
    return Area(top, left, bottom, right)


def areas_of(cells: Iterable[tuple[int, int]]) -> list[Area]:
    """Few rectangles that hold just these cells, each a row and a column, in reading order."""
    strips: list[Area] = []
    for row, column in sorted(cells):
        if strips and strips[-1][2:] == (row, column - 1):
            strips[-1] = Area(row, strips[-1].left, row, column)
        else:
            strips.append(Area(row, column, row, column))
    by_end: dict[tuple[int, int, int], Area] = {}
    for strip in strips:
        above = by_end.pop((strip.top - 1, strip.left, strip.right), strip)
        by_end[strip.top, strip.left, strip.right] = strip._replace(top=above.top)
    return sorted(by_end.values())


def formula_text(stored: str) -> str:
    """Newer functions are stored with a prefix that Excel does not show."""
    if "_xl" in stored:
        stored = _FUTURE_PREFIX.sub(lambda match: match[1] or "", stored)
    return "=" + stored.removeprefix("=")


def is_link(formula: str) -> bool:
    """The address of such a link is in its formula alone, which is therefore always shown."""
    return "HYPERLINK(" in formula


class SharedFormula:
    """A formula that is stored once, for one cell, and stands in others with its relative references moved."""

    def __init__(self, text: str, row: int, column: int) -> None:
        self._pieces: list[str] = []
        self._rows: list[tuple[int, int]] = []  # The index of a piece, and its distance from the cell.
        self._columns: list[tuple[int, int]] = []
        end = 0
        for match in _IN_FORMULA.finditer(text):
            if not match["reference"]:
                continue
            self._pieces.append(text[end : match.start()])
            end = match.end()
            for piece in _COORDINATE.split(match[0]):
                if piece.isdigit():
                    self._rows.append((len(self._pieces), int(piece) - row))
                elif piece.isalpha() and column_number(piece) <= LAST_COLUMN:
                    self._columns.append((len(self._pieces), column_number(piece) - column))
                self._pieces.append(piece)
        self._pieces.append(text[end:])

    def at(self, row: int, column: int) -> str:
        pieces = self._pieces.copy()
        for index, distance in self._rows:
            pieces[index] = str((row + distance - 1) % LAST_ROW + 1)
        for index, distance in self._columns:
            pieces[index] = column_letters((column + distance - 1) % LAST_COLUMN + 1)
        return "".join(pieces)

    def in_column(self, column: int) -> tuple[str, list[int]]:
        """A %-format that gives the formula in a row of one column, and the distances from that row that fill it."""
        pieces = [piece.replace("%", "%%") for piece in self._pieces]
        for index, _ in self._rows:
            pieces[index] = "%d"
        for index, distance in self._columns:
            pieces[index] = column_letters((column + distance - 1) % LAST_COLUMN + 1)
        return "".join(pieces), [distance for _, distance in self._rows]
