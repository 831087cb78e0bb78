"""Values as a cell stores them, and which texts plainly are numbers or dates."""

import csv
import io
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from readroom.errors import Refusal
from readroom.formats.documents.workbook.editor.spelling import escaped
from readroom.formats.documents.workbook.editor.worksheet import Cell
from readroom.formats.documents.workbook.formulas.entry import Formula
from readroom.formats.documents.workbook.references import LAST_COLUMN, LAST_ROW, cell_name

CELL_CHARACTERS = 32_767  # Excel's own limit.
EXACT_DIGITS = 15  # Excel keeps no more.

_ID_DIGITS = 12  # From here on, Excel shows a whole number like 1.23457E+11.
_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?)(%?)")
_CLOCK = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,3}0*)?)?"
_ISO = re.compile(rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:[T ]{_CLOCK})?|{_CLOCK}")
_QUOTED = re.compile(r'"[^"]*"')


class Entry(NamedTuple):
    value: str | float | bool | Formula | None
    kind: str = ""  # "moment" or "percentage", for a number that reads wrongly without such a format.
    code: str = ""  # A number format that shows it as it was given.


def cell_of(value: str | float | bool | Formula | None, style: int, row: int, column: int) -> Cell:
    attributes = {"s": str(style)} if style else {}
    if isinstance(value, Formula):
        kind = f' t="array" ref="{cell_name(row, column)}"' if value.is_array else ""
        return Cell(attributes, f"<f{kind}>{escaped(value.text)}</f>")
    if isinstance(value, bool):
        return Cell(attributes | {"t": "b"}, f"<v>{int(value)}</v>")
    if isinstance(value, float):
        return Cell(attributes, f"<v>{repr(value).removesuffix('.0')}</v>")
    if not value:
        return Cell(attributes)
    if len(value.encode("utf-16-le", "surrogatepass")) > 2 * CELL_CHARACTERS:
        raise Refusal(
            f"the text for {cell_name(row, column)} is longer than Excel's {CELL_CHARACTERS:,} characters. "
            "Divide it among cells"
        )
    text = escaped(value.replace("\r\n", "\n"))
    return Cell(attributes | {"t": "inlineStr"}, f'<is><t xml:space="preserve">{text}</t></is>')


def iso_entry(text: str, from_1904: bool) -> Entry | None:
    """None if it is no date or time, or one from before the days that every program counts alike."""
    if not _ISO.fullmatch(text):
        return None
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
    has_day, has_time = "-" in text, ":" in text
    try:
        moment = datetime.fromisoformat(text) if has_day else datetime.combine(epoch, time.fromisoformat(text))
    except ValueError:
        return None
    if has_day and moment.date() < first_day(from_1904):
        return None
    parts = ["yyyy-mm-dd"] if has_day else []
    if has_time:
        parts.append("hh:mm:ss" if text.count(":") == 2 else "hh:mm")
    return Entry((moment - epoch) / timedelta(1), "moment", " ".join(parts))


def first_day(from_1904: bool) -> date:
    return date(1904, 1, 1) if from_1904 else date(1900, 3, 1)


def digit_count(number: str) -> int:
    return len(re.sub(r"\D", "", number).lstrip("0"))


def plain_entry(text: str, from_1904: bool) -> Entry:
    """A field as a number or a date if it can be nothing else, and otherwise as text."""
    number = _NUMBER.fullmatch(text)
    if not number:
        return (iso_entry(text, from_1904) if "-" in text else None) or Entry(text)
    digits, fraction, percent = number.groups("")
    # Programs print fractions with up to 17 digits, of which the last are noise.
    is_too_long = digit_count(digits) > EXACT_DIGITS + 2 if fraction else digit_count(digits) >= _ID_DIGITS
    if is_too_long or len(fraction) > 30 or digit_count(digits.partition(".")[0]) > EXACT_DIGITS:
        return Entry(text)
    code = "0." + "0" * len(fraction) if fraction else "0"
    if percent:
        return Entry(float(Decimal(digits) / 100), "percentage", code + "%")
    return Entry(float(digits), code=code if fraction.endswith("0") else "")


def csv_rows(text: str) -> list[list[str]]:
    text = text.removeprefix("\ufeff").strip("\r\n")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=_separator(text), strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise Refusal(
            f"line {reader.line_num} is not valid CSV ({error}). "
            "Put a field that holds a quote in double quotes, and double that quote"
        ) from None
    if len(rows) > LAST_ROW or max(map(len, rows), default=0) > LAST_COLUMN:
        raise Refusal(f"a sheet holds at most {LAST_ROW:,} rows and {LAST_COLUMN:,} columns. Divide the data")
    return rows


def _separator(text: str) -> str:
    """The one that is on most of the first lines as often as on the very first."""
    lines = list(filter(None, _QUOTED.sub("x", text[:65_536]).split("\n")[:20])) or [""]
    # In "1,5;2,5" the commas are decimal.
    lines = [re.sub(r"(?<=[0-9]),(?=[0-9]+(?:[;\r]|$))", "", line) if ";" in line else line for line in lines]

    def merit(separator: str) -> tuple[int, int]:
        count = lines[0].count(separator)
        agreeing = sum(line.count(separator) == count for line in lines) if count else 0
        return agreeing, LAST_COLUMN if count and separator == "\t" else count

    return max(",;\t", key=merit)
