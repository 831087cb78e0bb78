"""Making room for new rows: in a table, and in the filters, validations and conditional formats above them."""

import re

from readroom.errors import Denied, Refusal
from readroom.formats.documents.package import child, children, integer
from readroom.formats.documents.workbook.editor.cell_writer import CellWriter
from readroom.formats.documents.workbook.editor.tables import Table
from readroom.formats.documents.workbook.editor.values import Entry, cell_of
from readroom.formats.documents.workbook.editor.worksheet import Cell
from readroom.formats.documents.workbook.formulas.entry import Formula
from readroom.formats.documents.workbook.formulas.tokens import in_full, tokens
from readroom.formats.documents.workbook.references import LAST_ROW, Area, parse_area


def grow_table(writer: CellWriter, table: Table, count: int) -> None:
    """Add rows that are empty but for their formats and the calculated columns."""
    layout, sheet = table.layout, writer.sheet
    whole, last = layout.area, layout.body.bottom
    taken = whole._replace(top=whole.bottom + 1, bottom=whole.bottom + count)
    columns = range(whole.left, whole.right + 1)
    if writer.guards.is_protected:
        raise Denied(f"the table {layout.name} cannot grow on a protected sheet. Ask its owner to unprotect it")
    others = [*writer.guards.merged, *(other.layout.area for other in writer.tables)]
    is_filled = any(sheet.cell(row, column).is_filled for row in _rows(taken) for column in columns)
    if is_filled or taken.bottom > LAST_ROW or any(map(taken.overlaps, others)):
        raise Refusal(f"the table {layout.name} cannot grow, since {taken} is not free. Make room in Excel first")
    if layout.has_totals:
        _move_totals(writer, table, count)
    table.grow(count)
    for column in columns:
        for row in range(last + 1, last + count + 1):
            writer.write(row, column, Entry(table.calculated(row, column)), sheet.cell(last, column).style)
    extend_rules(writer, whole._replace(top=last, bottom=last), count, whole.bottom)


def _rows(area: Area) -> range:
    return range(area.top, area.bottom + 1)


def totals_cannot_move(table: Table, reason: str) -> Refusal:
    return Refusal(
        f"the totals row of the table {table.layout.name} cannot move down, since {reason}. Add rows in Excel"
    )


def _move_totals(writer: CellWriter, table: Table, count: int) -> None:
    book, sheet = writer.book, writer.sheet
    totals = table.layout.area._replace(top=table.layout.area.bottom)
    attached = sheet.areas("hyperlinks", "hyperlink")
    for part in book.package.related(book.sheet_parts[writer.number], "comments"):
        attached += [parse_area(item.get("ref", "")) for item in book.package.xml(part).iter("{*}comment")]
    if any(map(totals.overlaps, attached)):
        raise totals_cannot_move(table, "it has a comment or a link")
    for column in range(totals.left, totals.right + 1):
        cell = sheet.cell(totals.top, column)
        if cell.formula and (cell.formula[0].get("t") or any(word.kind == "area" for word in tokens(cell.formula[1]))):
            raise totals_cannot_move(table, "a formula in it names cells by their addresses")
        if cell.formula:
            cell = cell_of(Formula(in_full(cell.formula[1], table.layout.name)), cell.style, totals.top + count, column)
        writer.guards.check(totals.top + count, column, cell.style)
        writer.put(totals.top + count, column, cell)
        writer.put(totals.top, column, Cell())


def extend_rules(writer: CellWriter, last_row: Area, count: int, totals_row: int = 0) -> None:
    """Whatever ends in the last row of data goes on through the new rows. What is in a totals row moves with it."""
    last = last_row.top

    def extended(text: str, formulas: list[str]) -> str:
        area = parse_area(text)
        if area.right < last_row.left or area.left > last_row.right:
            return text
        if area.top == area.bottom == totals_row != last:
            if any(word.kind == "area" for formula in formulas for word in tokens(formula)):
                raise Refusal("the totals row has a rule of its own, which cannot move with it. Add rows in Excel")
            return str(area._replace(top=area.top + count, bottom=area.bottom + count))
        if area.top <= last and area.bottom in (last, totals_row):
            return str(area._replace(bottom=area.bottom + count))
        # One that was made for some rows to come may now be too short.
        return str(area._replace(bottom=last + count)) if area.top <= last < area.bottom < last + count else text

    root = writer.sheet.root
    for rule in root.iter("{*}conditionalFormatting", "{*}dataValidation"):
        formulas = [item.text or "" for item in rule.iter("{*}formula", "{*}formula1", "{*}formula2", "{*}f")]
        if ranges := rule.get("sqref"):
            rule.set("sqref", " ".join(extended(text, formulas) for text in ranges.split()))
        for item in children(rule, "sqref"):  # As the newer kinds of rule have it.
            item.text = " ".join(extended(text, formulas) for text in (item.text or "").split())
    sheet_filter = child(root, "autoFilter")
    if sheet_filter is not None and (old := sheet_filter.get("ref")) and (new := extended(old, [])) != old:
        sheet_filter.set("ref", new)
        for name in writer.book.names:
            if name.get("name") == "_xlnm._FilterDatabase" and integer(name, "localSheetId", -1) == writer.number:
                absolute = re.sub(r"([A-Z]+)([0-9]+)", r"$\1$\2", new)
                name.text = f"{(name.text or '').rpartition('!')[0]}!{absolute}"
