"""Rows of CSV, added under a sheet's data and typed as their columns are."""

import re
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from readroom.errors import Refusal
from readroom.formats.documents.number_formats import NumberFormat
from readroom.formats.documents.workbook.editor.cell_writer import CellWriter
from readroom.formats.documents.workbook.editor.growing import extend_rules, grow_table
from readroom.formats.documents.workbook.editor.tables import Table
from readroom.formats.documents.workbook.editor.values import EXACT_DIGITS, Entry, digit_count, iso_entry, plain_entry
from readroom.formats.documents.workbook.references import LAST_COLUMN, LAST_ROW, Area, cell_name

_ROWS_LOOKED_AT = 100  # Above the new ones, for where the data starts and what each column holds.
_AMOUNT = re.compile(r"(-?)([^0-9.,+-]*)([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(\.[0-9]+)?([^0-9]*)")
_SCIENTIFIC = re.compile(r"-?[0-9](?:\.[0-9]{1,16})?[eE][+-]?[0-9]{1,2}")
_DATE_PARTS = re.compile(r"([0-9]{1,4})[./-]([0-9]{1,2})[./-]([0-9]{1,4})")
_DATE_ORDER = re.compile(r"(?:\[\$-\w{1,4}\])?([dmy])\1*\W+(d{1,2}|m{1,2})\W+([dmy])\3*(?:;@)?")


class Appended(NamedTuple):
    area: Area
    kept_as_text: list[str]


class _Column(NamedTuple):
    style: int | None = None  # None if no data is above.
    kind: str = ""  # "number", "boolean", "text", or "code" for text that would pass for a number.


def append_rows(writer: CellWriter, rows: list[list[str]]) -> Appended:
    last, left, table = _end_of_data(writer)
    width = max(len(row) - _trailing_blanks(row) for row in rows)
    area = Area(last + 1, left, last + len(rows), left + width - 1)
    if area.bottom > LAST_ROW or area.right > LAST_COLUMN:
        raise Refusal(
            f"the rows would pass the sheet's last cell, {cell_name(LAST_ROW, LAST_COLUMN)}. Use another sheet"
        )
    right = max([area.right, *writer.sheet.row(last).filled_columns[-1:]])
    if table:
        right = table.layout.area.right
        if area.right > right:
            raise Refusal(
                f"a row has {width} values, and the table {table.layout.name} has {right - left + 1} columns. "
                "Put a value that holds a comma in double quotes"
            )
    columns = {number: _column(writer, last, number) for number in range(left, right + 1)}
    if table is None:
        extend_rules(writer, Area(last, left, last, right), len(rows))
    elif area.bottom > table.layout.body.bottom:
        grow_table(writer, table, area.bottom - table.layout.body.bottom)
    kept_as_text = []
    for row, fields in enumerate(rows, area.top):
        _copy_height(writer, last, row)
        for number, column in columns.items():
            text = fields[number - left] if number - left < len(fields) else ""
            style = writer.own_style(row, number)
            if column.style is not None and not writer.sheet.cell(row, number).style:
                style = column.style or style
            if text:
                entry = _entry(writer, text, column.kind, style)
            else:
                entry = Entry(table.calculated(row, number) if table else None)
            if isinstance(entry.value, str) and column.kind == "number":
                kept_as_text.append(cell_name(row, number))
            if entry.value is not None or style != writer.own_style(row, number):
                writer.write(row, number, entry, style)
    return Appended(area, kept_as_text)


def _trailing_blanks(row: list[str]) -> int:
    return next((count for count, text in enumerate(reversed(row)) if text), len(row))


def _end_of_data(writer: CellWriter) -> tuple[int, int, Table | None]:
    """The last row of data, its first column, and the table that it is in."""
    sheet = writer.sheet
    last = sheet.last_filled_row()
    filled = sheet.row(last).filled_columns
    for table in sorted(writer.tables, key=lambda table: table.layout.area.left):
        whole, body = table.layout.area, table.layout.body
        if any(whole.holds(last, column) for column in filled):
            last = min(last, body.bottom)
            while last >= body.top and not any(body.holds(last, column) for column in sheet.row(last).filled_columns):
                last -= 1
            return last, whole.left, table
    left = min(filled, default=1)
    for row in range(last - 1, max(0, last - _ROWS_LOOKED_AT), -1):
        above = sheet.row(row).filled_columns
        if not above or (len(above) == 1 and len(filled) > 1 and writer.is_header(row, above[0])):
            break
        left = min(left, above[0])
    # A merge shows its value in all of its rows.
    return max([last, *(area.bottom for area in writer.guards.merged if area.top <= last)]), left, None


def _column(writer: CellWriter, last: int, number: int) -> _Column:
    for row in range(last, max(0, last - _ROWS_LOOKED_AT), -1):
        cell = writer.sheet.cell(row, number)
        if not cell.is_filled:
            continue
        if writer.is_header(row, number):
            break
        if (text := writer.book.text_of(cell)) is not None:
            is_code = text.isdigit() or not isinstance(plain_entry(text, False).value, str)
            return _Column(cell.style, "code" if is_code else "text")
        return _Column(cell.style, "boolean" if cell.attributes.get("t") == "b" else "number")
    cell = writer.sheet.cell(last, number)
    return _Column(None if cell.is_filled else cell.style)


def _copy_height(writer: CellWriter, source: int, row: int) -> None:
    above, attributes = writer.sheet.row(source).attributes, writer.sheet.row(row).attributes
    if above.get("customHeight") in ("1", "true") and float(above.get("ht", 0)) and "ht" not in attributes:
        attributes.update(ht=above["ht"], customHeight="1")


def _entry(writer: CellWriter, field: str, kind: str, style: int) -> Entry:
    styles, from_1904, text = writer.book.styles, writer.book.from_1904, field.strip()
    if kind == "code" or styles.is_for_text(style):
        return Entry(field)
    if text in ("TRUE", "FALSE") or (kind == "boolean" and text.upper() in ("TRUE", "FALSE")):
        return Entry(field) if kind == "text" else Entry(text.upper() == "TRUE")
    entry, number_format = plain_entry(text, from_1904), styles.number_format(style)
    if number_format.is_temporal:
        # A bare number there would be shown as some day that nobody meant.
        return iso_entry(_in_iso_form(text, number_format), from_1904) or Entry(field)
    if not isinstance(entry.value, str):
        return entry
    if (kind == "number" or not number_format.is_general) and (amount := _amount(text, number_format)) is not None:
        return Entry(amount)
    return Entry(field)


def _in_iso_form(text: str, number_format: NumberFormat) -> str:
    """A date like 3/4/2025 is taken only if the column's own format gives the order of its parts."""
    if re.match(r"[0-9]:", text):
        return "0" + text
    parts, order = _DATE_PARTS.fullmatch(text), _DATE_ORDER.fullmatch(number_format.code.lower())
    if not parts or not order:
        return text
    values = {letters[0]: part for letters, part in zip(order.groups(), parts.groups(), strict=True)}
    try:
        return datetime.strptime(f"{values['y']}-{values['m']}-{values['d']}", "%Y-%m-%d").date().isoformat()
    except (KeyError, ValueError):
        return text


def _amount(text: str, number_format: NumberFormat) -> float | None:
    """A number that is written as its column shows numbers."""
    if _SCIENTIFIC.fullmatch(text):
        return float(text)
    if not 0 < digit_count("1" + text) <= EXACT_DIGITS + 1 or not re.search("[0-9]", text):
        return None
    digits = float(re.sub("[^0-9]", "", text))
    if number_format.show(digits) == text:  # Like 00042 or 012-34-5678.
        return digits
    parts = _AMOUNT.fullmatch(text)
    if not parts:
        return None
    sign, before, whole, fraction, after = parts.groups("")
    units = re.sub(r"[0-9.,\s]", "", number_format.show(1.0))
    is_grouped = "," not in whole or bool(fraction) or "," in number_format.code or whole.count(",") > 1
    if (before + after).replace(" ", "") not in ("", units) or not is_grouped or re.match("0[0-9,]", whole):
        return None
    amount = Decimal(sign + whole.replace(",", "") + fraction)
    return float(amount / 100 if "%" in after else amount)
