"""What stands in a cell beside its value: its formula, its link, the merge that it belongs to, and its comments."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from readroom import limits
from readroom.errors import TooLarge
from readroom.formats.documents import markup
from readroom.formats.documents.workbook.cell_text import cell_text, escaped
from readroom.formats.documents.workbook.model import Sheet
from readroom.formats.documents.workbook.references import Area, cell_name
from readroom.units import clipped

_LISTED_ROWS = 50  # Of a taller merge, only the rows that have something else in them are shown.
_REPEATED_CHARACTERS = 200
_FILLED_CELLS = 10_000  # In a larger merge, only the first row and the first column are marked.


def within(numbers: Sequence[int], first: int, last: int) -> Sequence[int]:
    return numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]


class Remarks:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.by_column: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._covered = 0
        self._add_formulas()
        self._add_links()
        for comment in sheet.comments:
            text = (
                comment.text.removeprefix(f"{comment.author}:") if comment.author else comment.text
            )  # As Excel types it.
            self._add(comment.row, comment.column, escaped(markup.comment(comment.author, text)))
        if sheet.merged:
            self._add_merges()

    def _add(self, row: int, column: int, text: str) -> None:
        remarks = self.by_column[column]
        remarks[row] = f"{remarks[row]} {text}" if row in remarks else text

    def _count_covered(self, cells: int) -> None:
        self._covered += cells
        if self._covered > limits.COVERED_CELLS:
            raise TooLarge(f"merges and array formulas cover more than {limits.COVERED_CELLS:,} cells of a sheet")

    def _value_text(self, row: int, number: int) -> str:
        column = self._sheet.columns.get(number)
        if column is None:
            return ""
        index = bisect_left(column.rows, row)
        if index == len(column.rows) or column.rows[index] != row:
            return ""
        return cell_text(column.values[index], column.styles[index])

    def _add_formulas(self) -> None:
        for column, formulas in self._sheet.formulas.items():
            self.by_column[column] = {row: escaped(f"{{{formula}}}") for row, formula in formulas.items()}
        self._add_arrays()
        for column, rows in self._sheet.uncalculated.items():
            for row in rows:
                has_placeholder = self._value_text(row, column)
                self._add(row, column, "(not yet calculated)" if has_placeholder else "(no stored result)")

    def _add_arrays(self) -> None:
        sheet, numbers = self._sheet, list(self._sheet.columns)
        for area in sheet.arrays:
            if formula := sheet.formulas.get(area.left, {}).get(area.top):
                self.by_column[area.left][area.top] = text = escaped(f"{{{formula}}} (array in {area})")
                for number in within(numbers, area.left, area.right):
                    rows = within(sheet.columns[number].rows, area.top, area.bottom)
                    self._count_covered(len(rows) or 1)
                    if rows:
                        self.by_column[number].update(dict.fromkeys(rows, text))

    def _add_links(self) -> None:
        for area, address in self._sheet.links:
            shown = self._value_text(area.top, area.left)
            if markup.link(shown or "link", address) != (shown or "link"):
                is_one_cell = (area.top, area.left) == (area.bottom, area.right)
                self._add(area.top, area.left, escaped(f"<{address}>" if is_one_cell else f"<{address}> (on {area})"))

    def _add_merges(self) -> None:
        """A merge adds no column, and few rows, so that one of a whole row or column stays small."""
        sheet = self._sheet
        values = {area: text for area in sheet.merged if (text := self._value_text(area.top, area.left))}
        shown = set[int]().union(*(column.rows for column in sheet.columns.values()), *self.by_column.values())
        for area in values:
            if area.bottom - area.top < _LISTED_ROWS:
                shown.update(range(area.top, area.bottom + 1))
        rows, columns = sorted(shown), sorted({*sheet.columns, *self.by_column})
        for area, value in values.items():
            self._add_merge(area, value, within(rows, area.top, area.bottom), within(columns, area.left, area.right))

    def _add_merge(self, area: Area, value: str, rows: Sequence[int], columns: Sequence[int]) -> None:
        filled_rows = rows if len(rows) * len(columns) <= _FILLED_CELLS else rows[:1]
        self._count_covered(len(rows) + len(filled_rows) * (len(columns) - 1))
        anchor = cell_name(area.top, area.left)
        if len(rows) <= area.bottom - area.top:
            self._add(area.top, area.left, f"(merged {area})")
        # In brackets, so that a number is not taken for one more to add up.
        repeated = f"(merged with {anchor}: {clipped(value, _REPEATED_CHARACTERS)})"
        for row in rows[1:]:
            self._add(row, area.left, repeated)
        beside = f"(merged with {anchor})"
        for column in columns[1:]:
            for row in filled_rows:
                self._add(row, column, beside)
