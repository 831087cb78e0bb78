"""Writing one sheet's cells, with their neighbours' formats."""

from collections.abc import Iterator

from readroom.errors import Refusal
from readroom.formats.documents.package import child, children, integer
from readroom.formats.documents.workbook.editor.book import Book
from readroom.formats.documents.workbook.editor.guards import Guards, check_no_secret_is_lost
from readroom.formats.documents.workbook.editor.spelling import escaped
from readroom.formats.documents.workbook.editor.values import Entry, cell_of
from readroom.formats.documents.workbook.editor.worksheet import CELL, FORMULA, Cell, Splice, attributes_of
from readroom.formats.documents.workbook.formulas.entry import Formula
from readroom.formats.documents.workbook.model import Position
from readroom.formats.documents.workbook.references import Area, SharedFormula, cell_name, column_number, parse_area


class CellWriter:
    def __init__(self, book: Book, number: int, masks: bool) -> None:
        self.book, self.number, self._masks = book, number, masks
        self.sheet = book.sheet(number, to_edit=True)
        self.guards = Guards(book, number)
        self.tables = [table for table in book.tables if table.layout.sheet == number]
        self.written: set[Position] = set()
        self.replaced_strings: set[int] = set()
        self.moves_formulas = False  # Whether a cell gained or lost one.
        self._column_styles = children(child(self.sheet.root, "cols"), "col")
        self._styles_by_column: dict[int, int] = {}
        self._orphans: dict[str, SharedFormula] = {}  # Shared formulas whose first cell is gone.
        self._replaced_arrays: list[Area] = []

    def own_style(self, row: int, column: int) -> int:
        """The cell's, or else that of its row or its column."""
        found = self.sheet.row(row)
        if column in found.cells:
            return found.cells[column].style
        if found.attributes.get("customFormat") in ("1", "true"):
            return int(found.attributes.get("s", 0))
        if column not in self._styles_by_column:
            spans = (item for item in self._column_styles if integer(item, "min") <= column <= integer(item, "max"))
            self._styles_by_column[column] = integer(next(spans, None), "style")
        return self._styles_by_column[column]

    def is_header(self, row: int, column: int) -> bool:
        """Text at the top of a table, or of a run of filled cells, or under a title that has its row to itself."""
        for table in self.tables:
            if table.layout.area.holds(row, column):
                return row < table.layout.body.top
        cell = self.sheet.cell(row, column)
        if cell.attributes.get("t") not in ("s", "inlineStr"):
            return False
        above = self.sheet.row(row - 1).filled_columns
        return not above or (len(above) == 1 and len(self.sheet.row(row).filled_columns) > 1)

    def style_for(self, row: int, column: int, entry: Entry) -> int:
        sheet, styles, own = self.sheet, self.book.styles, self.own_style(row, column)
        if own or sheet.cell(row, column).is_filled or entry.value is None:
            return own
        for other in (row - 1, row + 1):
            if sheet.cell(other, column).is_filled and not self.is_header(other, column):
                style = sheet.cell(other, column).style
                is_false_date = isinstance(entry.value, float) and not entry.kind
                if is_false_date and styles.number_format(style).is_temporal:
                    return styles.variant(style, "General")
                return style
        # The cell beside it has the row's look, but another column's kind of number.
        style = sheet.cell(row, column - 1).style
        return style if styles.number_format(style).is_general else styles.variant(style, "General")

    def write(self, row: int, column: int, entry: Entry, style: int) -> None:
        value = entry.value
        if merge := self.guards.covering_merge(row, column):
            if value is None:
                return
            raise Refusal(
                f"{cell_name(row, column)} is hidden by the merge {merge}. Set {cell_name(merge.top, merge.left)}"
            )
        self.guards.check(row, column, self.own_style(row, column))
        if self._masks and isinstance(value, str | Formula):
            text = value.text if isinstance(value, Formula) else value
            check_no_secret_is_lost(self.book, self.sheet, row, column, text)
        for table in self.tables:
            layout = table.layout
            if layout.area.holds(row, column) and row < layout.body.top:
                table.rename_column(column, value)
            elif layout.area.holds(row, column) and row > layout.body.bottom:
                table.set_total(column, value)
        self.put(row, column, cell_of(value, self.book.styles.suiting(entry, style), row, column))

    def put(self, row: int, column: int, cell: Cell) -> None:
        replaced = self.sheet.cell(row, column)
        if replaced.attributes.get("t") == "s" and replaced.is_filled:
            self.replaced_strings.add(int(replaced.stored))
        old = replaced.formula
        self.moves_formulas = self.moves_formulas or bool(old or cell.formula)
        if old:
            attributes, text = old
            if attributes.get("t") == "shared" and text:
                self._orphans[attributes.get("si", "")] = SharedFormula(text, row, column)
            elif attributes.get("t") in ("array", "dataTable") and "ref" in attributes:
                self._replaced_arrays.append(parse_area(attributes["ref"]))
        self.sheet.put(row, column, cell)
        self.written.add((row, column))

    def finish(self) -> None:
        for area in self._replaced_arrays:
            if sum(area.holds(*position) for position in self.written) < area.size:
                raise part_of_array(area)
        for table in self.tables:
            table.check_names()
        self.sheet.store_edits()
        if self._orphans:
            self.sheet.splice(self._unshared())
        dimension = child(self.sheet.root, "dimension")
        if dimension is not None and self.written:
            old = parse_area(dimension.get("ref") or "A1")
            rows, columns = zip(*self.written, old[:2], old[2:], strict=True)
            dimension.set("ref", str(Area(min(rows), min(columns), max(rows), max(columns))))

    def _unshared(self) -> Iterator[Splice]:
        text = self.sheet.text
        for found in FORMULA.finditer(text):
            attributes = attributes_of(found[1])
            if attributes.get("t") == "shared" and (formula := self._orphans.get(attributes.get("si", ""))):
                cell = CELL.match(text, text.rfind('<c r="', 0, found.start()))
                if cell is None:
                    raise ValueError("a formula is outside any cell")
                yield *found.span(), f"<f>{escaped(formula.at(int(cell[2]), column_number(cell[1])))}</f>"


def part_of_array(area: Area) -> Refusal:
    return Refusal(f"one array formula fills {area}, and a part of it cannot be changed. Set or clear all of its cells")
