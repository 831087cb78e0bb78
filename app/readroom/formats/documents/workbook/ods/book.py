"""The sheets, rows and cells of an OpenDocument spreadsheet."""

import re
from bisect import bisect_right
from datetime import date, datetime, timedelta

from lxml import etree

from readroom import limits
from readroom.errors import TooLarge
from readroom.formats.documents.document import encrypted
from readroom.formats.documents.package import Element, Package, child, integer, is_true, local_name
from readroom.formats.documents.workbook.margins import MARGIN_LABELS
from readroom.formats.documents.workbook.model import CellError, Comment, Drawing, Sheet, Style, Value, Workbook
from readroom.formats.documents.workbook.ods.content import PARAGRAPHS, ContentReader
from readroom.formats.documents.workbook.ods.styles import OFFICE, TABLE, Styles
from readroom.formats.documents.workbook.references import LAST_COLUMN, Area, formula_text, is_link

_SHEET, _ROW, _COLUMN, _SHAPES = (TABLE + name for name in ("table", "table-row", "table-column", "shapes"))
_STYLE_LISTS = (OFFICE + "font-face-decls", OFFICE + "automatic-styles")
_COLUMNS_REPEATED, _ROWS_REPEATED = TABLE + "number-columns-repeated", TABLE + "number-rows-repeated"
_ROWS_SPANNED, _COLUMNS_SPANNED = TABLE + "number-rows-spanned", TABLE + "number-columns-spanned"
_STYLE_NAME, _DEFAULT_STYLE, _FORMULA = TABLE + "style-name", TABLE + "default-cell-style-name", TABLE + "formula"
_KIND, _NUMBER, _CURRENCY = OFFICE + "value-type", OFFICE + "value", OFFICE + "currency"
_EXTENSION = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_EXTENDED_KIND = _EXTENSION + "value-type"
_DURATION = re.compile(r"(-?)P(?:([0-9]+)D)?T?(?:([0-9]+)H)?(?:([0-9]+)M)?(?:([0-9.]+)S)?")
_IN_FORMULA = re.compile(r""""[^"]*"|\[(?:'[^']*'|[^\]'])*+\]|COM\.MICROSOFT\.|[;|~]|!(?=[\[\w])""")
_IN_REFERENCE = re.compile(r"(?:^|(?<=:))\$?((?:'[^']*'|[^.':])*+)\.")
_MARGIN_NAMES = ("header", "footer", "header-left", "footer-left", "header-first", "footer-first")
_MARGINS = dict(zip(_MARGIN_NAMES, MARGIN_LABELS, strict=True))


def is_ods(package: Package) -> bool:
    return package.has("content.xml") or package.has("encrypted-package")


def read_ods(package: Package, with_formulas: bool) -> Workbook:
    if package.has("META-INF/manifest.xml") and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise encrypted()
    return _Reader(package, with_formulas).read()


class _Reader:
    def __init__(self, package: Package, with_formulas: bool) -> None:
        self._package, self._with_formulas = package, with_formulas
        self._workbook, self._styles = Workbook(), Styles()
        self._content = ContentReader(package, self._styles, self._workbook.unread)
        self._repeated = 0
        self._start_sheet()

    def _start_sheet(self) -> None:
        self._sheet = Sheet("")
        self._row = self._column = 1
        self._column_starts, self._column_styles = [0], [""]

    def read(self) -> Workbook:
        for container in self._package.xml("styles.xml") if self._package.has("styles.xml") else ():
            self._styles.learn(container)
        wanted = (*_STYLE_LISTS, _SHEET, _ROW, _COLUMN, _SHAPES)
        with self._package.open("content.xml") as part:
            events = etree.iterparse(part, tag=wanted, resolve_entities=False, remove_comments=True, remove_pis=True)
            for _, element in events:
                self._read_element(element)
        if child(events.root, "body", "spreadsheet") is None:
            raise ValueError("not a spreadsheet")
        return self._workbook

    def _read_element(self, element: Element) -> None:
        if element.tag in _STYLE_LISTS:
            return self._styles.learn(element)
        table = element if element.tag == _SHEET else next(element.iterancestors(_SHEET), None)
        owner = None if table is None else table.getparent()
        if owner is None or owner.tag != OFFICE + "spreadsheet":
            return None  # A table in a frame is read with the frame.
        if element.tag == _ROW:
            self._read_row(element)
        elif element.tag == _COLUMN:
            self._read_column(element)
        elif element.tag == _SHAPES:
            self._sheet.drawings += (Drawing(None, self._content.drawing(shape)) for shape in element)
        else:
            self._finish_sheet(element)
        element.clear()
        parent, previous = element.getparent(), element.getprevious()
        if parent is not None and previous is not None and previous.tag == _ROW:
            parent.remove(previous)
        return None

    def _finish_sheet(self, table: Element) -> None:
        sheet, style = self._sheet, table.get(_STYLE_NAME, "")
        sheet.name, sheet.hidden = table.get(TABLE + "name", ""), self._styles.is_hidden_sheet(style)
        page = self._styles.master_page(style)
        fields = {"sheet-name": sheet.name, "date": "[date]", "time": "[time]", "file-name": "[file name]"}
        for margin in page if page is not None else ():
            is_off = any(str(name).endswith("}display") and value == "false" for name, value in margin.items())
            if local_name(margin) in _MARGINS and not is_off:
                sheet.margins.append((_MARGINS[local_name(margin)], self._content.shown(margin, fields)))
        for condition in table.iter(_EXTENSION + "condition"):
            if self._styles.is_struck(condition.get(_EXTENSION + "apply-style-name", "")):
                self._workbook.note_conditional_strike()
        self._workbook.unread["sparkline"] += sum(1 for _ in table.iter("{*}sparkline"))
        self._workbook.sheets.append(sheet)
        self._start_sheet()

    def _read_column(self, element: Element) -> None:
        count = max(1, integer(element, _COLUMNS_REPEATED))
        if _is_hidden(element):
            self._sheet.hidden_columns.add(self._column, min(self._column + count - 1, LAST_COLUMN))
        self._column_starts.append(self._column)
        self._column_styles.append(element.get(_DEFAULT_STYLE, ""))
        self._column += count

    def _read_row(self, element: Element) -> None:
        rows = range(self._row, self._row + max(1, int(element.get(_ROWS_REPEATED, 1))))
        self._row = rows.stop
        if _is_hidden(element):
            self._sheet.hidden_rows.add(rows.start, rows.stop - 1)
        column, row_style = 1, element.get(_DEFAULT_STYLE)
        for cell in element:
            attributes: dict[str, str] = dict(cell.items())
            count = max(1, int(attributes[_COLUMNS_REPEATED])) if _COLUMNS_REPEATED in attributes else 1
            if _KIND in attributes or _FORMULA in attributes or len(cell):
                self._read_cell(cell, attributes, rows, range(column, column + count), row_style)
            column += count

    def _read_cell(
        self, cell: Element, attributes: dict[str, str], rows: range, columns: range, row_style: str | None
    ) -> None:
        sheet, top, left = self._sheet, rows.start, columns.start
        paragraphs = []
        for item in cell:
            if item.tag in PARAGRAPHS:
                paragraphs.append(item)
            elif item.tag == OFFICE + "annotation":
                sheet.comments.append(Comment(top, left, item.findtext("{*}creator") or "", self._content.shown(item)))
            else:
                sheet.drawings.append(Drawing((top, left), self._content.drawing(item)))
        if _ROWS_SPANNED in attributes or _COLUMNS_SPANNED in attributes:
            sheet.merged.append(_area(top, left, attributes, "number"))
        stored = attributes.get(_FORMULA, "")
        is_calculated = "=" not in stored[:-1] or _KIND in attributes or bool(paragraphs)
        formula = _excel_formula(stored) if self._with_formulas or not is_calculated or is_link(stored) else ""
        if TABLE + "number-matrix-rows-spanned" in attributes:
            sheet.arrays.append(_area(top, left, attributes, "number-matrix"))
        for column in columns:
            name = attributes.get(_STYLE_NAME) or row_style
            name = name or self._column_styles[bisect_right(self._column_starts, column) - 1]
            style = self._styles.cell_style(name, _fallback_code(attributes))
            value = self._value(attributes, paragraphs, style)
            if value == "" and not formula:
                return
            self._repeated += len(rows) - (column == left)
            if self._repeated > limits.REPEATED_CELLS:
                raise TooLarge(f"it repeats values over more than {limits.REPEATED_CELLS:,} cells")
            for row in rows if value != "" else ():
                sheet.columns[column].add(row, value, style)
            if formula:
                sheet.formulas[column].update(dict.fromkeys(rows, formula))
            if not is_calculated:
                sheet.uncalculated[column].update(rows)

    def _value(self, attributes: dict[str, str], paragraphs: list[Element], style: Style) -> Value:
        kind = attributes.get(_KIND)
        is_error = attributes.get(_EXTENDED_KIND) == "error"
        try:
            if kind in ("float", "percentage", "currency") and not is_error:
                number = float(attributes[_NUMBER])
                if number in (0, 1) and paragraphs and paragraphs[0].text in ("TRUE", "FALSE"):
                    return bool(number)  # LibreOffice keeps the result of a comparison as a number.
                return style.number_format.moment(number) if style.number_format.is_temporal else number
            if kind == "date":
                return _date(attributes[OFFICE + "date-value"], style)
            if kind == "time":
                return style.number_format.moment(_days(attributes[OFFICE + "time-value"]))
            if kind == "boolean":
                return attributes[OFFICE + "boolean-value"] in ("true", "1")
        except (KeyError, ValueError):
            pass  # The cell also holds its value as it was shown.
        if len(paragraphs) == 1 and not len(paragraphs[0]):
            text = paragraphs[0].text or ""
        else:
            text = self._content.paragraphs(paragraphs)
        return CellError(text) if is_error else text or attributes.get(OFFICE + "string-value", "")


def _is_hidden(element: Element) -> bool:
    groups = element.iterancestors(TABLE + "table-row-group", TABLE + "table-column-group")
    is_folded = not all(is_true(group, TABLE + "display", True) for group in groups)
    return is_folded or element.get(TABLE + "visibility", "visible") != "visible"


def _area(top: int, left: int, attributes: dict[str, str], kind: str) -> Area:
    height, width = (max(1, int(attributes.get(f"{TABLE}{kind}-{side}-spanned", 1))) for side in ("rows", "columns"))
    return Area(top, left, top + height - 1, left + width - 1)


def _fallback_code(attributes: dict[str, str]) -> str:
    kind = attributes.get(_KIND, "")
    if kind == "currency":
        return f'General" {attributes.get(_CURRENCY, "")}"'
    return {"percentage": "0%", "time": "h"}.get(kind, "General")


def _date(text: str, style: Style) -> date:
    moment = datetime.fromisoformat(text).replace(tzinfo=None)
    moment += timedelta(microseconds=round(moment.microsecond, -3) - moment.microsecond)
    return moment if style.number_format.has_time or moment.time() != datetime.min.time() else moment.date()


def _days(text: str) -> float:
    match = _DURATION.fullmatch(text)
    if not match:
        raise ValueError("not a duration")
    days, hours, minutes, seconds = (float(part or 0) for part in match.groups()[1:])
    days += ((hours * 60 + minutes) * 60 + seconds) / 86_400
    return -days if match[1] else days


def _excel_formula(stored: str) -> str:
    """OpenFormula's of:=SUM([$Costs.B2:.B9];1) as =SUM(Costs!B2:B9,1)."""
    language, _, formula = stored.partition("=")
    return formula and formula_text(formula if language.startswith("msoxl") else _IN_FORMULA.sub(_excel_token, formula))


def _excel_token(match: re.Match[str]) -> str:
    if match[0].startswith("["):
        return _IN_REFERENCE.sub(lambda sheet: sheet[1] and sheet[1] + "!", match[0][1:-1])
    return {";": ",", "~": ",", "!": " ", "|": ";", "COM.MICROSOFT.": ""}.get(match[0], match[0])
