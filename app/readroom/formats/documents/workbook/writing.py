"""A new workbook from CSV."""

import io
import unicodedata
import zipfile

from readroom.formats.documents.package import RELATIONSHIP
from readroom.formats.documents.workbook.editor.book import CONTENT_TYPES, SPREADSHEET_TYPE
from readroom.formats.documents.workbook.editor.cell_styles import PLAIN_STYLES, CellStyles
from readroom.formats.documents.workbook.editor.spelling import DECLARATION, parsed, serialized
from readroom.formats.documents.workbook.editor.values import Entry, cell_of, csv_rows, plain_entry
from readroom.formats.documents.workbook.references import cell_name

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATIONSHIPS = RELATIONSHIP.strip("{}")
_NARROWEST, _WIDEST = 9, 60  # In characters. Longer text is wrapped.
_FROZEN_HEADER = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'


def from_csv(text: str) -> bytes:
    styles = CellStyles(parsed(f'<styleSheet xmlns="{_MAIN}">{PLAIN_STYLES}</styleSheet>'.encode()), from_1904=False)
    sheet = _sheet(csv_rows(text), styles)
    parts = {
        CONTENT_TYPES: f'<Types xmlns="{_PACKAGE}/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{SPREADSHEET_TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{SPREADSHEET_TYPE}.worksheet+xml"/>'
        f'<Override PartName="/xl/styles.xml" ContentType="{SPREADSHEET_TYPE}.styles+xml"/></Types>',
        "_rels/.rels": _relationships(officeDocument="xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONSHIPS}"><bookViews><workbookView/>'
        '</bookViews><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relationships(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
        "xl/worksheets/sheet1.xml": sheet,
        "xl/styles.xml": serialized(styles.root).removeprefix(DECLARATION),
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), DECLARATION + content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def _relationships(**targets: str) -> str:
    items = (
        f'<Relationship Id="rId{number}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(items)}</Relationships>'


def _sheet(rows: list[list[str]], styles: CellStyles) -> str:
    bold, codes = styles.variant(0, fontId="1", applyFont="1"), _code_columns(rows)
    widths = [_NARROWEST] * max(map(len, rows), default=1)
    lines = []
    for row, fields in enumerate(rows, 1):
        cells = []
        for index, text in enumerate(fields):
            if not text:
                continue
            entry = Entry(text) if row == 1 or index in codes else _entry(text)
            width = _width(text) * (1.15 if row == 1 else 1.05)
            widths[index] = max(widths[index], min(round(width) + 2, _WIDEST))
            style = bold if row == 1 else 0
            if "\n" in text or width > _WIDEST:
                style = styles.variant(style, wraps=True)
            cells.append(cell_of(entry.value, styles.suiting(entry, style), row, index + 1).xml(row, index + 1))
        lines.append(f'<row r="{row}">{"".join(cells)}</row>')
    columns = (f'<col min="{at}" max="{at}" width="{width}" customWidth="1"/>' for at, width in enumerate(widths, 1))
    return (
        f'<worksheet xmlns="{_MAIN}"><dimension ref="A1:{cell_name(len(rows) or 1, len(widths))}"/>'
        f'<sheetViews><sheetView workbookViewId="0">{_FROZEN_HEADER}</sheetView></sheetViews>'
        f"<cols>{''.join(columns)}</cols><sheetData>{''.join(lines)}</sheetData></worksheet>"
    )


def _entry(text: str) -> Entry:
    entry = plain_entry(text.strip(), from_1904=False)
    return Entry(text) if isinstance(entry.value, str) else entry


def _code_columns(rows: list[list[str]]) -> set[int]:
    """Where one value is a code like 00501, the others are too, and they must sort and match alike."""
    return {
        index
        for fields in rows[1:]
        for index, text in enumerate(fields)
        if text.isdigit() and text.startswith("0") and len(text) > 1
    }


def _width(text: str) -> int:
    if text.isascii():
        return max(map(len, text.split("\n")))
    return max(sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in line) for line in text.split("\n"))
