"""Finding cells in the text of a workbook, where a sheet is one or more tables with column letters and row numbers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, Self

from readroom.errors import Refusal
from readroom.formats.documents.document import Grid
from readroom.formats.text.blocks import Text

_LAST_COLUMN, _LAST_ROW = 18_278, 10**9  # ZZZ
_CORNER = r"\$?([A-Z]{1,3})?\$?([0-9]{1,9})?"
_BORDER = re.compile(r"(?<!\\)\|")
_ROWS_ABOVE_DATA = 10


def column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


class CellRange(NamedTuple):
    columns: range
    rows: range

    @classmethod
    def parse(cls, text: str) -> Self:
        """Like B2:D40, B2, B:D or 2:40. A second corner without a row, as in B2:D, runs to the end."""
        match = re.fullmatch(f"{_CORNER}(?: *: *{_CORNER})?", text.strip().upper())
        if not match or not any(match.groups()[:2]) or (":" in text and not any(match.groups()[2:])):
            raise Refusal('cells must be one cell or one range, like "B2", "B2:D40", "B:D" or "2:40".')
        left, top, right, bottom = match.groups() if ":" in text else match.groups()[:2] * 2
        columns = sorted([column_number(left) if left else 1, column_number(right) if right else _LAST_COLUMN])
        rows = sorted([int(top or 1), int(bottom or _LAST_ROW)])
        return cls(range(columns[0], columns[1] + 1), range(rows[0], rows[1] + 1))


def _cells(line: str) -> list[str]:
    """The first holds the row's number."""
    return [cell.strip() for cell in _BORDER.split(line)[1:-1]]


def _address(cell: str) -> str:
    """Without "(hidden)"."""
    return cell.partition(" ")[0]


def _line(text: Text, number: int) -> str:
    return next(text.lines(number))


def _row_number(text: Text, line: int) -> int:
    return int(_address(_cells(_line(text, line))[0]))


def grid_at(grids: Sequence[Grid], line: int) -> Grid | None:
    index = bisect_right(grids, line, key=lambda grid: grid.header_line) - 1
    return grids[index] if index >= 0 and line <= grids[index].last_line else None


def header_of(text: Text, grid: Grid) -> list[str]:
    """The line of column letters, and the rule below it."""
    return list(islice(text.lines(grid.header_line), 2))


def cell_at(header: str, row: str, position: int) -> str | None:
    """The address, like D6, of the cell that holds a character of a row's line. Before any cell, the row's: 6:6."""
    letters, cells = _cells(header), _cells(row)
    if not cells or not _address(cells[0]).isdecimal():
        return None
    index = min(len(_BORDER.findall(row, 0, position + 1)), len(cells), len(letters)) - 1
    number = _address(cells[0])
    return _address(letters[index]) + number if index > 0 else f"{number}:{number}"


def column_titles(text: Text, grid: Grid, before_line: int, columns: range | None) -> list[tuple[str, str]]:
    """The letter and title of each column, from the fullest of a table's first rows."""
    count = max(min(_ROWS_ABOVE_DATA + 2, before_line - grid.header_line), 2)
    letters, _, *rows = map(_cells, islice(text.lines(grid.header_line), count))
    fullest = max(rows, key=lambda row: sum(map(bool, row)), default=[])
    titles = ((_address(letter), title) for letter, title in zip(letters[1:], fullest[1:], strict=False) if title)
    return [(letter, title) for letter, title in titles if columns is None or column_number(letter) in columns]


def extent(text: Text, grids: Sequence[Grid]) -> str:
    """The range that holds all of a sheet's tables, like B3:D40."""
    letters = [_address(letter) for grid in grids for letter in _cells(_line(text, grid.header_line))[1:]]
    top, bottom = (_row_number(text, line) for line in (grids[0].header_line + 2, grids[-1].last_line))
    return f"{min(letters, key=column_number)}{top}:{max(letters, key=column_number)}{bottom}"


def selected_lines(text: Text, grids: Sequence[Grid], wanted: CellRange, first_line: int) -> Iterator[tuple[int, str]]:
    """The part of each table that is in a range, from a line on. Each line comes with its number in the whole text."""
    row_number = partial(_row_number, text)
    for grid in grids:
        rows = range(max(grid.header_line + 2, first_line), grid.last_line + 1)
        rows = rows[bisect_left(rows, wanted.rows.start, key=row_number) :]
        rows = rows[: bisect_left(rows, wanted.rows.stop, key=row_number)]
        header = header_of(text, grid)[0] if rows else ""
        letters = _cells(header)
        kept = [index for index in range(1, len(letters)) if column_number(_address(letters[index])) in wanted.columns]
        if not kept:
            continue
        opening = [_narrowed(letters, kept), "|" + "---|" * (len(kept) + 1)]
        for number, line in zip(rows, text.lines(rows.start), strict=False):
            cells = _cells(line)
            if any(cells[index] for index in kept if index < len(cells)):
                yield from ((number, heading) for heading in opening)
                opening = []
                yield number, _narrowed(cells, kept)


def _narrowed(cells: list[str], kept: list[int]) -> str:
    chosen = [cells[0], *(cells[index] if index < len(cells) else "" for index in kept)]
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in chosen)
