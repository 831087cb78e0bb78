"""What a change does to the formulas, names, charts and pivot tables that refer to its cells."""

from readroom.errors import Refusal
from readroom.formats.documents.workbook.editor.cell_writer import CellWriter, part_of_array
from readroom.formats.documents.workbook.editor.growing import totals_cannot_move
from readroom.formats.documents.workbook.editor.outdating import Formulas
from readroom.formats.documents.workbook.editor.tables import Table
from readroom.formats.documents.workbook.formulas.scope import Place
from readroom.formats.documents.workbook.references import Area, areas_of


def check_references(writer: CellWriter, formulas: Formulas, old_areas: dict[Table, Area]) -> None:
    """Refuse a change that would leave a formula meaning something else."""
    book, precedents = writer.book, formulas.precedents
    written = areas_of(writer.written)
    for fill, area in formulas.arrays.items():
        if fill.sheet == writer.number and area.size > 1 and any(map(area.overlaps, written)):
            raise part_of_array(area)
    for (sheet, name), definition in book.scope.names.items():
        if not name.startswith("_xlnm."):
            precedents.of(definition, Place(sheet or 0, 0, 0))
    for table in book.tables:
        for formula in table.formulas:
            precedents.of(formula, Place(table.layout.sheet, *table.layout.body[:2]))
    for table, old in old_areas.items():
        _check_renamed(table, formulas)
        if table.layout.has_totals and table.layout.area != old:
            _check_moved_totals(table, old, formulas)


def _check_renamed(table: Table, formulas: Formulas) -> None:
    layout = table.layout
    for name in table.old_names:
        is_named = (layout.name.casefold(), name.strip().casefold()) in formulas.precedents.named_columns
        sources = (item for pivot in formulas.pivots for item in pivot.precedents or ())
        if is_named or any(item.sheet == layout.sheet and item.area.overlaps(layout.area) for item in sources):
            raise Refusal(
                f"a formula or a pivot table refers to a column of {layout.name} by the header that would change. "
                "Rename it in Excel, which updates them"
            )


def _check_moved_totals(table: Table, old: Area, formulas: Formulas) -> None:
    sheet, new = table.layout.sheet, table.layout.area
    # The formulas of the new rows refer to those rows, one of which is where the totals were.
    added = new._replace(top=old.bottom)
    areas = {
        area
        for (number, area), places in formulas.precedents.addressed.items()
        if number == sheet and any(place.sheet != sheet or not added.holds(*place[1:]) for place in places)
    }
    for fill in formulas.fills:
        for item in fill.precedents or ():
            if item.sheet == sheet and not item.table:
                start, end = fill.drawing_on(item, old.bottom, old.bottom)
                rows = (row for row in fill.rows[start:end] if fill.sheet != sheet or not added.holds(row, fill.column))
                areas.update(item.moved(row - fill.rows[0]) for row in rows)
    for area in sorted(areas):
        takes_in_both = area.top < old.bottom and area.bottom >= new.bottom
        if area.overlaps(old._replace(top=old.bottom)) and not takes_in_both:
            raise totals_cannot_move(table, f"a formula, a name or a chart refers to it by the address {area}")


def ranges_left_short(writer: CellWriter, formulas: Formulas, added: Area) -> list[str]:
    """Those that end just above the new rows. Whether they should take them in is for their author to say."""
    areas = {area for sheet, area in formulas.precedents.addressed if sheet == writer.number}
    for pivot in formulas.pivots:
        areas.update(item.area for item in pivot.precedents or () if item.sheet == writer.number)
    name, last_row = writer.book.scope.sheets[writer.number], added._replace(top=added.top - 1, bottom=added.top - 1)
    return [
        f"{name}!{area}" for area in sorted(areas) if area.top < area.bottom == last_row.top and area.overlaps(last_row)
    ]
