"""What stands in a cell beside its value: its formula, its link, the merge that it belongs to, and its comments."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from readroom.errors import TooLarge
from readroom.formats.documents import markup
from readroom.formats.documents.workbook.cell_text import cell_text, escaped
from readroom.formats.documents.workbook.model import Sheet
from readroom.formats.documents.workbook.references import Area, cell_name
from readroom.units import clipped

MERGED_CELLS = 4_000_000  # In one sheet, of those that are shown.
_REPEATED_CHARACTERS = 200
_FILLED_CELLS = 10_000  # In a larger merge, only the first row and the first column are marked.


def within(numbers: Sequence[int], first: int, last: int) -> Sequence[int]:
    return numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]


class Remarks:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.by_column: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._add_formulas()
        self._add_links()
        for comment in sheet.comments:
            self._add(comment.row, comment.column, escaped(markup.comment(comment.author, comment.text)))
        if sheet.merged:
            self._add_merges()

    def _add(self, row: int, column: int, text: str) -> None:
        remarks = self.by_column[column]
        remarks[row] = f"{remarks[row]} {text}" if row in remarks else text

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
        for column, rows in self._sheet.uncalculated.items():
            for row in rows:
                has_placeholder = self._value_text(row, column)
                self._add(row, column, "(not yet calculated)" if has_placeholder else "(no stored result)")

    def _add_links(self) -> None:
        for area, address in self._sheet.links:
            shown = self._value_text(area.top, area.left)
            if markup.link(shown or "link", address) != (shown or "link"):
                is_one_cell = (area.top, area.left) == (area.bottom, area.right)
                self._add(area.top, area.left, escaped(f"<{address}>" if is_one_cell else f"<{address}> (on {area})"))

    def _add_merges(self) -> None:
        """Only rows and columns that are shown anyway are marked, so a merge of a whole column adds nothing."""
        sheet = self._sheet
        rows = sorted(set().union(*(column.rows for column in sheet.columns.values()), *self.by_column.values()))
        columns = sorted({*sheet.columns, *self.by_column})
        marked = 0
        for area in dict.fromkeys(sheet.merged):
            marked += self._add_merge(area, within(rows, area.top, area.bottom), within(columns, area.left, area.right))
            if marked > MERGED_CELLS:
                raise TooLarge(f"a sheet of it has more than {MERGED_CELLS:,} merged cells")

    def _add_merge(self, area: Area, rows: Sequence[int], columns: Sequence[int]) -> int:
        value = self._value_text(area.top, area.left)
        if not value:
            return 1
        anchor = cell_name(area.top, area.left)
        if len(rows) <= area.bottom - area.top:
            self._add(area.top, area.left, f"(merged {area})")
        # In brackets, so that a number is not taken for one more to add up.
        repeated = f"(merged with {anchor}: {clipped(value, _REPEATED_CHARACTERS)})"
        for row in rows[1:]:
            self._add(row, area.left, repeated)
        beside = f"(merged with {anchor})"
        filled_rows = rows if len(rows) * len(columns) <= _FILLED_CELLS else rows[:1]
        for column in columns[1:]:
            for row in filled_rows:
                self._add(row, column, beside)
        return len(rows) + len(filled_rows) * (len(columns) - 1)
