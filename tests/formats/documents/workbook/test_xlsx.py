import io
import random
import re
from datetime import date

import openpyxl
import pytest
from openpyxl.formula.translate import Translator

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents.workbook import convert, convert_with_formulas
from readroom.formats.documents.workbook.reading import read_workbook
from readroom.formats.documents.workbook.references import Area, SharedFormula, cell_name
from tests.support.binary_workbooks import contained
from tests.support.workbooks import MAIN, RELATIONSHIPS, cells_of, parts_of, relationships, spelled, written, zipped


def cell(name, content, attributes=""):
    return f'<row r="{name.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")}"><c r="{name}"{attributes}>{content}</c></row>'


def read(server, owner, fill):
    (server.root / "a.xlsx").write_bytes(written(fill))
    return owner.call("read_file", path="a.xlsx").text


def test_a_format_does_not_hide_a_value(server, owner):
    def fill(book):
        sheet = book.add_worksheet()
        for column, (value, code) in enumerate([(-250, "0.00;0.00"), (0.5, "0"), (77, ";;;")]):
            sheet.write(0, column, value, book.add_format({"num_format": code}))

    assert "| 1 | -250 | 0.5 | 77 |" in read(server, owner, fill)


def test_a_cell_has_its_address(server, owner):
    text = read(server, owner, lambda book: book.add_worksheet("Budget 2025").write_row("C6", ["Paint", 40]))
    assert "## Sheet: Budget 2025\n\n| | C | D |\n|---|---|---|\n| 6 | Paint | 40 |" in text


def test_a_merged_cell_is_not_an_empty_one(server, owner):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.merge_range("A2:A3", "North", book.add_format())
        sheet.write_column("B2", ["Ann", "Bo", "Cy"])

    assert "| 2 | North | Ann |\n| 3 | (merged with A2: North) | Bo |\n| 4 | | Cy |" in read(server, owner, fill)


def test_comments_and_text_boxes_are_with_their_sheet(server, owner):
    def fill(book):
        for name, note in (("North", "Estimate"), ("South", "Pat:\nAudited")):
            sheet = book.add_worksheet(name)
            sheet.write_comment("A1", note, {"author": "Pat"})
        sheet.insert_textbox("C3", "All amounts in thousands")

    north, south = read(server, owner, fill).split("## Sheet: South")
    assert "{>>Pat: Estimate<<}" in north
    assert "{>>Pat: Audited<<}" in south and "At C3: All amounts in thousands" in south


def test_a_long_workbook_is_read_to_its_end(server, owner):
    rows = (
        f'<row r="{row}">' + "".join(f'<c r="{c}{row}"><v>{row}</v></c>' for c in "ABCDEFGH")
        for row in range(1, 90_001)
    )
    (server.root / "a.xlsx").write_bytes(spelled("</row>".join(rows) + "</row>"))
    assert "| 1 | 1 | 1 |" in owner.call("read_file", path="a.xlsx").text
    assert "| 90000 | 90000 |" in owner.call("search_text", pattern="90000").text


def test_an_encrypted_workbook_is_called_encrypted(server, owner):
    (server.root / "a.xlsx").write_bytes(contained(b"secret", "EncryptedPackage"))
    assert "it is encrypted" in owner.refusal("read_file", path="a.xlsx")


def test_stored_values_are_typed_and_placed():
    def fill(book):
        sheet = book.add_worksheet("Data")
        sheet.write_row("C5", ["a", 1.5, True])
        sheet.write("C6", date(2024, 2, 29), book.add_format({"num_format": 14}))
        book.add_worksheet("Empty")

    sheet, empty = read_workbook(written(fill, date_1904=True)).sheets
    assert (sheet.extent, empty.extent) == (Area(5, 3, 6, 5), None)
    assert [column.values for column in sheet.columns.values()] == [["a", date(2024, 2, 29)], [1.5], [True]]


def test_random_cells_are_where_openpyxl_put_them():
    choose, book, expected = random.Random(1), openpyxl.Workbook(), {}
    for _ in range(3000):
        row, column = choose.randint(1, choose.choice([40, 9000])), choose.randint(1, choose.choice([5, 5, 3000]))
        value = choose.choice([choose.randint(-999, 999), "".join(choose.choices("ab&<>\"'é表_x", k=6))])
        book.active.cell(row, column, value)
        expected[f"Sheet!{cell_name(row, column)}"] = str(value)
    book.save(output := io.BytesIO())
    assert cells_of(convert(output.getvalue())) == expected


ROWS = (
    '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" s="1"><v>45351</v></c><c r="C1" t="s"><v>1</v></c></row>'
    '<row r="2" hidden="1"><c r="A2" t="inlineStr"><is><t>R&amp;D&#10;&#x78;_x005F_x0041_</t></is></c>'
    '<c r="B2" t="b"><v>0</v></c><c r="C2" t="e"><f>1/0</f><v>#DIV/0!</v></c><c r="D2" s="1"/></row>'
    '<row r="3"><c r="A3" t="d"><v>2024-02-29T10:00:00Z</v></c><c r="B3" t="d"><v>10:00:00</v></c>'
    '<c r="C3"><v>n/a</v></c><c r="D3" s="2" t="str"><v>5</v></c><c r="E3" s="3"><v>-0.25</v></c></row>'
)
SHEET = f'<worksheet xmlns="{MAIN}"><sheetData>{ROWS}</sheetData></worksheet>'
SPELLINGS = {
    "usual": SHEET,
    "single quotes": SHEET.replace('"', "'"),
    "prefixed": SHEET.replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns", "xmlns:x"),
    "indented": SHEET.replace("><c", ">\n <c").replace("><v", ">\n  <v").replace("></c", ">\n </c"),
    "no references": re.sub(r' r="\w+"', "", SHEET),
    "no references, single quotes": re.sub(r' r="\w+"', "", SHEET).replace('"', "'"),
    "another order": SHEET.replace('r="B1" s="1"', 's="1" r="B1"').replace('r="2" hidden="1"', 'hidden="true" r="2"'),
    "comment": SHEET.replace("</sheetData>", '<!-- <row r="4"><c r="A4"><v>1</v></c></row> --></sheetData>'),
    "cdata": SHEET.replace("n/a", "<![CDATA[n/a]]>"),
    "strict": SHEET.replace(MAIN, "http://purl.oclc.org/ooxml/spreadsheetml/main"),
    "utf-16": ('<?xml version="1.0" encoding="UTF-16"?>' + SHEET).encode("utf-16"),
    "latin-1": ('<?xml version="1.0" encoding="ISO-8859-1"?><!-- é -->' + SHEET).encode("latin-1"),
    "long start": SHEET.replace("<sheetData>", "<sheetPr/>".ljust(200_000) + "<sheetData>"),
    "long gap": SHEET.replace('<row r="3">', '<row r="3">'.ljust(5_000_000)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_of_a_sheet_reads_the_same(spelling):
    strings = '<si><t>é_xD83D__xDE00_</t></si><si><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></si>'
    codes = ["d/m/y", '@" pcs"', "[h]:mm"]
    data = spelled("", strings=strings, codes=codes, parts={"xl/sheet.xml": SPELLINGS[spelling]})
    assert convert_with_formulas(data).text.splitlines()[4:] == [
        "| 1 | é😀 | 2024-02-29 | 東京 | | |",
        "| 2 (hidden) | R&D<br>x_x0041_ | FALSE | #DIV/0! {=1/0} | | |",
        "| 3 | 2024-02-29 10:00:00 | 10:00:00 | n/a | 5 pcs | -6:00:00 |",
    ]


def test_rows_out_of_order_ascend_and_a_pipe_in_a_format_divides_nothing():
    rows = "".join(cell(name, f"<v>{value}</v>", ' s="1"') for name, value in [("A3", 1), ("A1", 2), ("A3", 3)])
    assert cells_of(convert(spelled(rows, codes=['0" |"']))) == {"S!A1": "2 \\|", "S!A3": "3 \\|"}


@pytest.mark.parametrize(
    "formula",
    ["=A1+$B2*C$3-$D$4", "=LOG10(A1)&\"B2\"&'Q1 B2'!C3", "=SUM(A:B,$C:D,2:3,$4:5)", "=Sales[[#This Row],[Q1]]+Z9*1E5"],
)
def test_a_shared_formula_moves_as_openpyxl_moves_it(formula):
    assert SharedFormula(formula, 2, 2).at(7, 5) == Translator(formula, "B2").translate_formula("E7")


def test_formulas_that_are_shared_new_or_never_calculated():
    rows = [
        cell("A1", '<f t="shared" ref="A1:A3" si="0">_xlfn.CONCAT(B1,"_xlfn.")</f><v>1</v>'),
        cell("A2", '<f t="shared" si="0"/>\n <v>2</v>'),
        cell("A3", '<f t="shared" si="0"/><v/>'),
        cell("A4", '<f>""</f><v></v>', ' t="str"'),
        cell("A5", '<f t="dataTable" ref="A5" r1="B1"/><v>5</v>'),
        cell("A6", '<f>HYPERLINK("https://example.com","Go")</f><v>Go</v>', ' t="str"'),
        cell("A7", '<f ca="1"/><v>7</v>'),
    ]
    plain, cells = (cells_of(way(spelled("".join(rows)))) for way in (convert, convert_with_formulas))
    assert list(plain.values()) == [
        "1",
        "2",
        '{=CONCAT(B3,"_xlfn.")} (no stored result)',
        "5",
        'Go {=HYPERLINK("https://example.com","Go")}',
        "7",
    ]
    assert (cells["S!A2"], cells["S!A4"]) == ('2 {=CONCAT(B2,"_xlfn.")}', '{=""}')
    assert (cells["S!A5"], cells["S!A7"]) == ("5 {=TABLE(B1)} (array in A5)", "7")


def test_a_zero_that_stands_in_for_a_result_says_so():
    data = written(lambda book: book.add_worksheet("S").write_row("A1", [0, "=A1+1"]))
    assert cells_of(convert(data)) == {"S!A1": "0", "S!B1": "0 {=A1+1} (not yet calculated)"}


def test_a_thread_replaces_the_note_that_mirrors_it():
    parts = {
        "xl/_rels/sheet.xml.rels": relationships(("comments", "notes.xml"), ("threadedComment", "threads.xml")),
        "xl/notes.xml": '<comments><commentList><comment ref="A1"><text><t>Old</t></text></comment>'
        "</commentList></comments>",
        "xl/threads.xml": '<all><threadedComment ref="A1" personId="p" done="1"><text>Why|?</text></threadedComment>'
        '<threadedComment ref="A1" personId="q"><text>Rent.</text></threadedComment></all>',
        "xl/people.xml": '<all><person id="p" displayName="Pat"/><person id="q" displayName="Quinn"/></all>',
    }
    assert cells_of(convert(spelled("", parts=parts))) == {"S!A1": "{>>Pat: Why\\|? (resolved)<<} {>>Quinn: Rent.<<}"}


def test_controls_chart_sheets_and_what_has_no_text():
    def fill(book):
        sheet = book.add_worksheet("S")
        sheet.write_row("A1", [3, 4])
        sheet.insert_button("D4", {"caption": "Send"})
        sheet.add_sparkline("C1", {"range": "A1:B1"})
        sheet.write_url("A2", "internal:S!A1", string="Top")
        sheet.write_url("A3", "https://example.com/")
        sheet.conditional_format("A1", {"type": "no_blanks", "format": book.add_format({"bold": True})})
        chart = book.add_chart({"type": "pie"})
        chart.add_series({"values": "=S!$A$1:$B$1"})
        book.add_chartsheet("Pie").set_chart(chart)

    document = convert(written(fill))
    assert "| 2 | Top <#S!A1> | |\n| 3 | https://example.com/ | |\n\nAt D4: Send\n\n## Sheet: Pie" in document.text
    assert "[pie chart]" in document.text
    assert document.left_out == ["1 sparkline"]


def test_check_boxes_and_pictures_in_cells():
    shapes = (
        '<xml><shape><textbox><div>Paid<br>in full</div></textbox><ClientData ObjectType="Checkbox">'
        '<Checked>1</Checked></ClientData></shape><shape><ClientData ObjectType="Drop"/></shape></xml>'
    )
    mirror = "<all><AlternateContent><Choice><anchor><sp><compatExt/><t>Paid</t></sp></anchor>"
    mirror += "</Choice></AlternateContent></all>"
    related = relationships(("vmlDrawing", "shapes.vml"), ("drawing", "mirror.xml"))
    parts = {"xl/_rels/sheet.xml.rels": related, "xl/shapes.vml": shapes, "xl/mirror.xml": mirror}
    document = convert(spelled(cell("A1", "<v>#VALUE!</v>", ' t="e" vm="1"'), parts=parts))
    assert document.text.endswith("| 1 | [picture or linked data] |\n\n☒ Paid in full\n")
    assert document.left_out == ["1 in-cell picture or linked data type", "1 list control"]


def test_sparse_sheets_stay_small():
    corners = convert(spelled(cell("A1", "<v>1</v>") + cell("XFD1048576", "<v>2</v>")))
    assert corners.text == "## Sheet: S\n\n| | A | XFD |\n|---|---|---|\n| 1 | 1 | |\n| 1048576 | | 2 |\n"
    diagonal = convert(spelled("".join(cell(cell_name(n, n), f"<v>{n}</v>") for n in range(1, 1001))))
    assert cells_of(diagonal) == {f"S!{cell_name(n, n)}": str(n) for n in range(1, 1001)}
    assert len(diagonal.text) < 100_000
    wide_top = "".join(cell(cell_name(1, column), "<v>1</v>") for column in range(1, 2000))
    assert len(convert(spelled(wide_top + "".join(cell(f"A{row}", "<v>1</v>") for row in range(2, 5000)))).grids) == 2


def test_a_merge_of_a_whole_column_marks_only_the_rows_in_use():
    merges = '<mergeCells><mergeCell ref="A1:A1048576"/><mergeCell ref="C1:D9"/></mergeCells>'
    assert cells_of(convert(spelled(cell("A1", "<v>5</v>") + cell("B900", "<v>1</v>"), merges))) == {
        "S!A1": "5 (merged A1:A1048576)",
        "S!A900": "(merged with A1: 5)",
        "S!B900": "1",
    }


def test_limits_are_refusals(monkeypatch):
    data = spelled(cell("A1", "<v>5</v>"), '<mergeCells><mergeCell ref="A1:A20"/></mergeCells>')
    monkeypatch.setattr(limits, "CONVERTED_BYTES", 100)
    with pytest.raises(TooLarge, match="100 B of text"):
        convert(data)
    monkeypatch.setattr("readroom.limits.COVERED_CELLS", 10)
    with pytest.raises(TooLarge, match="more than 10 cells"):
        convert(data)


def test_a_part_that_expands_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_PART_BYTES", 10_000)
    with pytest.raises(TooLarge, match="expands"):
        convert(spelled("".ljust(20_000)))


def test_an_empty_workbook_has_no_text():
    assert convert(b"").text == convert(written(lambda book: book.add_worksheet().set_header("&A"))).text == ""


def test_a_missing_sheet_is_named():
    parts = parts_of(spelled(""))
    del parts["xl/sheet.xml"]
    assert convert(zipped(parts)).left_out == ['the sheet "S", which is missing from the file']


@pytest.mark.parametrize(
    "parts",
    [
        {"xl/workbook.xml": f'<document xmlns="{RELATIONSHIPS}"/>'},
        {"xl/sheet.xml": SHEET[:-30].replace('t="s"', "")},
        {"xl/sheet.xml": SHEET},
        {"xl/sheet.xml": '<?xml version="1.0" encoding="zlib"?><worksheet/>'},
        {"xl/sheet.xml": '<worksheet><mergeCells><mergeCell ref="?"/></mergeCells></worksheet>'},
    ],
    ids=["another kind", "cut short", "no such string", "no such encoding", "no such cell"],
)
def test_damage_is_called_damage(parts):
    with pytest.raises(Unreadable, match="damaged"):
        convert(spelled("", parts=parts))
