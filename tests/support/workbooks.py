"""Workbooks for tests: one that uses every feature, and any that is spelled out as XML."""

import io
import re
import zipfile
from datetime import date, datetime, time, timedelta

import xlsxwriter
from PIL import Image

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

# A value, its format, and how it must read.
VALUES = [
    (-250, "0.00;0.00", "-250"),
    (0.5, "0", "0.5"),
    (77, ";;;", "77"),
    (0.1 + 0.2, "General", "0.3"),
    (123456789012345, "General", "123456789012345"),
    (0.00001234, "0.00E+00", "0.00001234"),
    (0.125, "0%", "12.5%"),
    (0.07, "0.00%", "7.00%"),
    (1234.5, '"$"#,##0.00', "$1,234.50"),
    (-1234.567, '"$"#,##0.00_);\\("$"#,##0.00\\)', "-$1,234.567"),
    (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$0.00"),
    (19.9, "#,##0.00\\ [$€-407]", "19.90 €"),
    (-3, '0.0" kg"', "-3.0 kg"),
    (42, "00000", "00042"),
    (12345678, "000\\-00\\-0000", "012-34-5678"),
    (1234567, '0.0,,"M"', "1234567 (1.234567M)"),
    (1.75, "# ?/?", "1.75"),
    (1, '"Yes";"Odd";"No"', "1 (shown as Yes)"),
    (date(2024, 2, 29), "d mmm yy", "2024-02-29"),
    (datetime(2024, 2, 29, 13, 5, 9), "dd/mm/yyyy", "2024-02-29 13:05:09"),
    (datetime(2024, 3, 1), "yyyy-mm-dd hh:mm", "2024-03-01 00:00:00"),
    (time(8, 30), "h:mm AM/PM", "08:30:00"),
    (time(0, 1, 2, 345000), "mm:ss.0", "00:01:02.345"),
    (timedelta(hours=36, minutes=5), "[h]:mm", "36:05:00"),
    (True, "General", "TRUE"),
    ("007", "@", "007"),
    ("a|b\nc & <d> 表 😀", "General", "a\\|b<br>c & <d> 表 😀"),
    ("two  spaces", "General", "two  spaces"),
]


def written(fill, **options):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True, **options}) as book:
        fill(book)
    return output.getvalue()


def every_feature(book):
    values = book.add_worksheet("Values")
    for row, (value, code, _) in enumerate(VALUES):
        values.write(row, 0, value, book.add_format({"num_format": code}))
    _marks(book, book.add_worksheet("Marks"))
    _layout(book, book.add_worksheet("Budget 2025"))
    _formulas(book, book.add_worksheet("Sums"))
    _drawings(book, book.add_worksheet("Drawn"))
    old = book.add_worksheet("Old")
    old.write_column("A1", [f"Größe {number} {'表' * (number % 3)}".strip() for number in range(1500)])
    old.hide()


def _marks(book, sheet):
    struck = book.add_format({"font_strikeout": True})
    raised, lowered = (book.add_format({"font_script": script}) for script in (1, 2))
    sheet.write_rich_string("A1", "10", raised, "6", " of H", lowered, "2", "O")
    sheet.write_rich_string("A2", "Pay ", struck, "30", " 45 days")
    sheet.write("A3", 99, struck)
    sheet.write("A4", "ü", book.add_format({"font_name": "Wingdings"}))
    sheet.write_url("A5", "https://example.com/a?b=1", string="Terms")
    sheet.write("A6", 10)
    for style in (book.add_format({"bold": True}), book.add_format({"font_strikeout": True, "num_format": "0.000"})):
        sheet.conditional_format("A6", {"type": "cell", "criteria": ">", "value": 50, "format": style})
    sheet.write_comment("A6", "Too high.\nAsk again.", {"author": "Pat"})
    sheet.write_comment("B7", "Nothing here", {"author": "Pat"})


def _layout(book, sheet):
    sheet.write_row("B3", ["Team", "Name", "Cost", "Share"])
    sheet.write_column("C4", ["Ann", "Bo", "Cy"])
    sheet.merge_range("B4:B5", "North", book.add_format())
    sheet.merge_range("E4:E5", 500, book.add_format())
    sheet.merge_range("B8:C8", "Total", book.add_format())
    sheet.write("D6", 40)
    sheet.set_row(5, None, None, {"hidden": True})
    sheet.set_column("D:D", None, None, {"hidden": True})
    sheet.set_header("&L&BR&&D only&R&A")
    sheet.set_footer("&CPage &P of &N")


FORMULAS = [
    ("=SUM(A1:A2)*-2+50%", -5.5),
    ('=IF($A$1>=A$2,"a""b",\'Budget 2025\'!D6&"x")', "40x"),
    ("=ROUND((A1+0.25)/A2^2,2)", 0.31),
    ("=SUM(A:A)+Rate", 5),
    ("=SUM({1,2;3,4})", 10),
    ("=CHOOSE(A2,7,8)", 8),
    ("=A1<>A2", True),
    ("=A1/0", "#DIV/0!"),
    ("=SUM(A1:A2 A2:A3)", 2),
]


def _formulas(book, sheet):
    book.define_name("Rate", "=Sums!$A$2")
    sheet.write_column("A1", [1, 2])
    for row, (formula, result) in enumerate(FORMULAS):
        sheet.write_formula(row, 1, formula, None, result)
    for row in range(1, 4):
        sheet.write_formula(f"C{row}", f"=A{row}+$A$1+5", None, [7, 8, 6][row - 1])
    sheet.write_array_formula("D1:D2", "{=A1:A2*3}", None, 3)
    sheet.write("D2", 6)


def _drawings(book, sheet):
    sheet.write_column("A1", ["Spring", "Autumn"])
    sheet.write_column("B1", [12, 34])
    sheet.insert_textbox("D2", "All amounts in thousands")
    picture = io.BytesIO()
    Image.new("RGB", (20, 20), "red").save(picture, "PNG")
    sheet.insert_image("D12", "logo.png", {"image_data": picture, "description": "Our logo"})
    chart = book.add_chart({"type": "line"})
    chart.add_series({"name": "Geese", "categories": "=Drawn!$A$1:$A$2", "values": "=Drawn!$B$1:$B$2"})
    chart.set_title({"name": "Birds seen"})
    sheet.insert_chart("D20", chart)


def zipped(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def relationships(*targets):
    """Each is a kind and a target. Their IDs are r1, r2 and so on."""
    items = (
        f'<Relationship Id="r{number}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for number, (kind, target) in enumerate(targets, 1)
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(items)}</Relationships>'


def spelled(rows, after="", strings="", codes=(), book="", parts=None):
    """One sheet, S. Style 1 has the first of `codes`."""
    formats = "".join(f"<numFmt numFmtId='{164 + index}' formatCode='{code}'/>" for index, code in enumerate(codes))
    styles = "".join(f'<xf numFmtId="{164 + index}"/>' for index in range(len(codes)))
    related = [("worksheet", "sheet.xml"), ("sharedStrings", "strings.xml"), ("styles", "styles.xml")]
    usual = {
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.xml")),
        "xl/_rels/workbook.xml.rels": relationships(*related, ("person", "people.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONSHIPS}">{book}'
        '<sheets><sheet name="S" r:id="r1"/></sheets></workbook>',
        "xl/sheet.xml": f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData>{after}</worksheet>',
        "xl/strings.xml": f'<sst xmlns="{MAIN}">{strings}</sst>',
        "xl/styles.xml": f'<styleSheet xmlns="{MAIN}"><numFmts>{formats}</numFmts>'
        f"<cellXfs><xf/>{styles}</cellXfs></styleSheet>",
    }
    return zipped(usual | (parts or {}))


def ods(tables, styles="", parts=None):
    names = {"office": "", "table": "", "text": "", "style": "", "number": "datastyle", "draw": "drawing"}
    declared = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name or prefix}:1.0"' for prefix, name in names.items()
    )
    content = (
        f"<office:document-content {declared}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped(
        {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content} | (parts or {})
    )


def cells_of(document):
    """Each filled cell by a name like "Budget!D6", worked out from the text and its map alone."""
    lines, cells = document.text.split("\n"), {}
    for grid in document.grids:
        sheet = [place.name for place in document.places if place.line < grid.header_line][-1]
        header, _, *rows = (
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in lines[grid.header_line - 1 : grid.last_line]
        )
        for label, *texts in rows:
            for letters, text in zip(header[1:], texts, strict=True):
                if text:
                    cells[f"{sheet}!{letters.split()[0]}{label.split()[0]}"] = text
    return cells
