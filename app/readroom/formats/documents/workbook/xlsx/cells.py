"""The rows and cells of a worksheet."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time

from readroom.formats.documents.package import Element, integer, local_name
from readroom.formats.documents.workbook.model import CellError, Sheet, Style, Value
from readroom.formats.documents.workbook.references import (
    SharedFormula,
    column_number,
    formula_text,
    is_link,
    parse_area,
)
from readroom.formats.documents.workbook.styles import DEFAULT_STYLE
from readroom.formats.documents.workbook.xlsx.streaming import unescaped, xml_text
from readroom.formats.documents.workbook.xlsx.strings import string_of

# A cell's column, row, other attributes, formula, value and inline text, or else a row's number and other attributes.
_USUAL = re.compile(
    r'<(?:c(?: r="([A-Z]{1,3}+)([0-9]{1,9}+)")?+((?: (?:[st]|cm|ph)="\w++")*+) ?+(?:/>|>\s*+'
    r"(<f[ >/][^<]*+(?:</f>)?+)?+\s*+"
    r'(?:<v>([^<]*+)</v>|<is><t(?: xml:space="preserve")?+>([^<]*+)</t></is>|<v ?/>)?+\s*+</c>)'
    r'|row(?: r="([0-9]{1,9}+)")?+([^<>]*+>))'
)
ATTRIBUTE = re.compile(r"""([\w:]+)\s*=\s*["']([^"']*)["']""")
_TEXT_KINDS = ("str", "inlineStr")


@dataclass
class Context:
    """What a workbook's sheets share."""

    strings: list[str]
    styles: list[Style]
    with_formulas: bool
    awaits_calculation: bool  # The program that wrote it asks Excel to work out every formula.
    unread: Counter[str]


class CellReader:
    def __init__(self, sheet: Sheet, context: Context) -> None:
        self._sheet, self._context = sheet, context
        self._row = 0
        self._shared: dict[str, SharedFormula] = {}
        self._shares_link = False
        self._kinds: dict[str, tuple[str, Style]] = {}

    def read_usual(self, piece: str) -> bool:
        """Read whole rows, unless one is spelled in another way. The loop runs for each of millions of cells."""
        items = _USUAL.findall(piece)
        if len(items) != piece.count("<c") + piece.count("<row"):
            return False
        columns, kinds, strings = self._sheet.columns, self._kinds, self._context.strings
        row = number = 0
        row_digits = ""
        for letters, digits, attributes, formula, text, inline, own_digits, row_attributes in items:
            if row_attributes:
                if "hidden" in row_attributes or 'ht="0' in row_attributes or "r=" in row_attributes:
                    self._start_row({"r": own_digits, **dict(ATTRIBUTE.findall(row_attributes))})
                else:
                    self._row = int(own_digits or self._row + 1)
                row, row_digits, number = self._row, own_digits, 0
                continue
            number = column_number(letters) if letters else number + 1
            if digits != row_digits and digits:
                row, row_digits = int(digits), digits
            kind, style = kinds.get(attributes) or self._learn_kind(attributes)
            value: Value | None
            if kind == "plain" and text:
                try:
                    value = float(text)
                except ValueError:
                    value = xml_text(text).strip()
            elif kind == "s" and text:
                value = strings[int(text)]
            elif kind in _TEXT_KINDS:
                value = text or inline
                if "&" in value or "_x" in value or "\r" in value:
                    value = unescaped(xml_text(value))
            else:
                value = self._value(kind, text or inline, style)
            if formula:
                self._read_usual_formula(formula, row, number, kind, text)
            if value is not None and value != "":
                column = columns[number]
                column.rows.append(row)
                column.values.append(value)
                column.styles.append(style)
        return True

    def _learn_kind(self, source: str) -> tuple[str, Style]:
        attributes = dict(ATTRIBUTE.findall(source))
        kind, style = attributes.get("t", "n"), self._style(attributes.get("s"))
        # Most cells are numbers that are no dates, and those get a kind of their own.
        self._kinds[source] = ("plain" if kind == "n" and not style.number_format.is_temporal else kind, style)
        return self._kinds[source]

    def _read_usual_formula(self, source: str, row: int, column: int, kind: str, result: str) -> None:
        is_wanted = self._context.with_formulas or self._shares_link or " ref=" in source or is_link(source)
        if is_wanted or not self._is_calculated(kind, result):
            tag, _, text = source.removesuffix("</f>").partition(">")
            attributes = dict(ATTRIBUTE.findall(tag))
            self._read_formula(attributes, xml_text(text.strip()), row, column, self._is_calculated(kind, result))

    def read_element(self, row: Element) -> None:
        self._start_row({str(name): str(value) for name, value in row.items()})
        column = 0
        for cell in row.iterchildren("{*}c"):
            reference = cell.get("r")
            number, column = parse_area(reference)[:2] if reference else (self._row, column + 1)
            parts = {local_name(part): part for part in cell}
            kind, style = cell.get("t", "n"), self._style(cell.get("s"))
            text = (parts["v"].text or "") if "v" in parts else ""
            value = string_of(parts["is"]) if "is" in parts else self._value(kind, text, style)
            if integer(cell, "vm") and value == "#VALUE!":
                value = "[picture or linked data]"
                self._context.unread["in-cell picture or linked data type"] += 1
            if "f" in parts:
                attributes = {str(name): str(item) for name, item in parts["f"].items()}
                self._read_formula(attributes, parts["f"].text or "", number, column, self._is_calculated(kind, text))
            if value is not None and value != "":
                self._sheet.columns[column].add(number, value, style)

    def _start_row(self, attributes: dict[str, str]) -> None:
        self._row = int(attributes.get("r") or self._row + 1)
        if attributes.get("hidden") in ("1", "true") or attributes.get("ht") in ("0", "0.0"):
            self._sheet.hidden_rows.add(self._row, self._row)

    def _style(self, number: str | None) -> Style:
        index, styles = int(number or 0), self._context.styles
        return styles[index] if 0 <= index < len(styles) else DEFAULT_STYLE

    def _value(self, kind: str, text: str, style: Style) -> Value | None:
        if kind in _TEXT_KINDS:
            return unescaped(text)
        if not (text := text.strip()):
            return None
        if kind == "s":
            return self._context.strings[int(text)]
        if kind == "b":
            return text.lower() not in ("0", "false")
        if kind == "e":
            return CellError(text)
        try:
            if kind == "d":
                return _iso_moment(text)
            return style.number_format.moment(float(text)) if style.number_format.is_temporal else float(text)
        except ValueError:
            return text

    def _is_calculated(self, kind: str, result: str) -> bool:
        """Programs that cannot calculate store no result, or a 0 and a request to Excel."""
        if result == "0":
            return not self._context.awaits_calculation
        return bool(result) or kind in _TEXT_KINDS

    def _read_formula(self, attributes: dict[str, str], text: str, row: int, column: int, is_calculated: bool) -> None:
        kind, group = attributes.get("t"), attributes.get("si", "")
        formula = formula_text(unescaped(text))
        if kind == "shared" and text:
            self._shared[group] = SharedFormula(formula, row, column)
            self._shares_link = self._shares_link or is_link(formula)
        elif kind == "shared" and group in self._shared:
            formula = self._shared[group].at(row, column)
        elif kind == "dataTable":
            formula = f"=TABLE({','.join(attributes[name] for name in ('r1', 'r2') if name in attributes)})"
        elif not text:
            return
        if is_calculated and not self._context.with_formulas and not is_link(formula):
            return
        if kind in ("array", "dataTable") and "ref" in attributes:
            self._sheet.arrays.append(parse_area(attributes["ref"]))
        self._sheet.formulas[column][row] = formula
        if not is_calculated:
            self._sheet.uncalculated[column].add(row)


def _iso_moment(text: str) -> date | time:
    if "-" not in text[:5]:
        return time.fromisoformat(text)
    return datetime.fromisoformat(text).replace(tzinfo=None) if "T" in text else date.fromisoformat(text)
