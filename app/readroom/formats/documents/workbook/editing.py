"""Setting cells and appending rows in an Excel workbook."""

import re

from readroom.errors import Refusal
from readroom.formats.documents.document import damaged
from readroom.formats.documents.package import ZIP_SIGNATURE, Package, is_encrypted
from readroom.formats.documents.repacking import repacked
from readroom.formats.documents.sheet_changes import CellChange, Changed, SheetChange
from readroom.formats.documents.workbook.editor.appending import append_rows
from readroom.formats.documents.workbook.editor.book import Book
from readroom.formats.documents.workbook.editor.cell_writer import CellWriter
from readroom.formats.documents.workbook.editor.consequences import check_references, ranges_left_short
from readroom.formats.documents.workbook.editor.growing import grow_table
from readroom.formats.documents.workbook.editor.outdating import Formulas
from readroom.formats.documents.workbook.editor.unused_text import erase_unused
from readroom.formats.documents.workbook.editor.values import Entry, csv_rows, first_day, iso_entry
from readroom.formats.documents.workbook.formulas.entry import stored_formula
from readroom.formats.documents.workbook.formulas.scope import Place
from readroom.formats.documents.workbook.model import Position
from readroom.formats.documents.workbook.ods.book import is_ods
from readroom.formats.documents.workbook.reading import DAMAGE
from readroom.formats.documents.workbook.references import LAST_COLUMN, LAST_ROW, areas_of, cell_name, parse_area
from readroom.units import clipped

_ADDRESS = re.compile(r"\s*\$?[A-Za-z]{1,3}\$?[1-9][0-9]{0,6}\s*")
_LARGEST_NUMBER = 9.99999999999999e307  # That Excel takes in a cell.


def change(data: bytes, wanted: SheetChange, *, masks: bool) -> Changed:
    """`masks` says whether the caller sees secrets masked."""
    cells = _by_position(wanted)
    rows = csv_rows(wanted.append or "")
    if not any(map(any, rows)):
        rows = []
    if not cells and not rows:
        raise Refusal("there is nothing to change. Give cells, or rows to append")
    try:
        book = _opened(data)
        changed = _change_sheet(CellWriter(book, book.sheet_number(wanted.sheet), masks), cells, rows)
        parts = book.changed_parts()
    except DAMAGE:
        raise damaged("Excel") from None
    changed.data = repacked(data, parts)
    return changed


def _opened(data: bytes) -> Book:
    if data.startswith(ZIP_SIGNATURE) or is_encrypted(data):
        package = Package(data, "Excel")
        if not is_ods(package) and not package.main_part().lower().endswith(".bin"):
            return Book(package, package.main_part())
    raise Refusal(
        "only a workbook in the format of .xlsx, .xlsm, .xltx or .xltm can be changed. "
        "Ask for a copy saved as .xlsx, or write a new one from CSV"
    )


def _by_position(wanted: SheetChange) -> dict[Position, CellChange]:
    cells: dict[Position, CellChange] = {}
    for item in wanted.cells:
        row, column = parse_area(item.cell)[:2] if _ADDRESS.fullmatch(item.cell) else (0, 0)
        if not (0 < row <= LAST_ROW and column <= LAST_COLUMN):
            raise Refusal(f'"{clipped(item.cell, 40)}" is not a cell. Give one like "B2", from A1 to XFD{LAST_ROW}')
        if sum(value is not None for value in (item.text, item.number, item.date, item.formula)) > 1:
            raise Refusal(f"{cell_name(row, column)} has several values. Give one of text, number, date and formula")
        if (row, column) in cells:
            raise Refusal(f"{cell_name(row, column)} is given twice. Give each cell once")
        cells[row, column] = item
    return dict(sorted(cells.items()))


def _change_sheet(writer: CellWriter, cells: dict[Position, CellChange], rows: list[list[str]]) -> Changed:
    book = writer.book
    old_areas = {table: table.layout.area for table in writer.tables}
    changed = Changed(b"", book.scope.sheets[writer.number])
    added = None
    if rows:
        added, changed.kept_as_text = append_rows(writer, rows)
        changed.ranges.append(str(added))
    _grow_tables_above(writer, cells)
    for (row, column), item in cells.items():
        entry = _entry(item, Place(writer.number, row, column), book)
        writer.write(row, column, entry, writer.style_for(row, column, entry))
    changed.ranges += map(str, areas_of(cells))
    writer.finish()

    formulas = Formulas(book)
    if added:
        changed.ranges_not_extended = ranges_left_short(writer, formulas, added)
    check_references(writer, formulas, old_areas)
    changed.outdated_formulas = formulas.remove_outdated(writer.number, writer.written)
    changed.outdated_charts = sum(1 in chart.reached for chart in formulas.charts)
    changed.outdated_pivot_tables = sum(1 in pivot.reached for pivot in formulas.pivots)
    if changed.outdated_formulas:
        book.ask_for_calculation()
    erase_unused(book, writer.replaced_strings)
    if writer.moves_formulas:
        book.drop_calculation_chain()
    for table, old in old_areas.items():
        if table.layout.area != old:
            changed.tables_grown[table.layout.name] = str(table.layout.area)
    return changed


def _grow_tables_above(writer: CellWriter, cells: dict[Position, CellChange]) -> None:
    """As in Excel, values in the free rows just under a table join it. A formula there is more likely its total."""
    for table in writer.tables:
        area = table.layout.area
        if table.layout.has_totals or writer.guards.is_protected:
            continue
        under = [(row, item) for (row, column), item in cells.items() if area.left <= column <= area.right]
        joining = {row for row, item in under if item.text or item.number is not None or item.date}
        joining -= {row for row, item in under if item.formula}
        row = area.bottom + 1
        while row in joining and not any(area.left <= at <= area.right for at in writer.sheet.row(row).filled_columns):
            row += 1
        if row > area.bottom + 1:
            grow_table(writer, table, row - area.bottom - 1)


def _entry(item: CellChange, place: Place, book: Book) -> Entry:
    name = cell_name(place.row, place.column)
    if item.formula is not None:
        return Entry(stored_formula(item.formula, place, book.scope))
    if item.number is not None:
        if not abs(item.number) <= _LARGEST_NUMBER:
            raise Refusal(f"the number for {name} is not one that Excel can hold. Give it as text")
        if isinstance(item.number, int) and abs(item.number) >= 2**53:
            raise Refusal(f"the number for {name} has more digits than Excel keeps. Give it as text")
        return Entry(float(item.number))
    if item.date is None:
        return Entry(item.text or None)
    if entry := iso_entry(str(item.date).strip(), book.from_1904):
        return entry
    raise Refusal(
        f"the date for {name} must be like 2025-03-31, 2025-03-31T14:30 or 14:30, with no time zone, "
        f"and not before {first_day(book.from_1904)}. Give any other as text"
    )
