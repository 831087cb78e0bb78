import io
import random
import re
import subprocess
from datetime import datetime, time

import openpyxl
import pytest

from readroom.errors import Refusal
from readroom.formats.documents.sheet_changes import CellChange as Set
from readroom.formats.documents.sheet_changes import SheetChange
from readroom.formats.documents.workbook import convert
from readroom.formats.documents.workbook.editing import change
from readroom.formats.documents.workbook.writing import from_csv
from tests.support import workbooks
from tests.support.programs import program
from tests.support.workbooks import cells_of, parts_of, spelled, written, zipped


def edit(data, *cells, sheet=None, append=None, masks=True):
    return change(data, SheetChange(sheet, cells, append), masks=masks)


def shown(data):
    return {name.partition("!")[2]: text for name, text in cells_of(convert(data)).items()}


def opened(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)


def sales(
    totals=False, more=lambda book, sheet: None, product="=T[[#This Row],[Units]]*T[[#This Row],[Price]]", **options
):
    def fill(book):
        sheet = book.add_worksheet("Sales")
        day, money = (book.add_format({"num_format": code}) for code in ("dd/mm/yyyy", '"$"#,##0.00'))
        columns = [{"header": name} for name in ("Item", "Day", "Units", "Price")]
        columns[0]["total_string"] = "All"
        columns.append({"header": "Sum", "formula": product, "total_function": "sum"})
        sheet.add_table(1, 1, 3 + totals, 5, {"name": "T", "columns": columns, "total_row": totals})
        for row in (2, 3):
            sheet.write_row(row, 1, ["Nut", None, row])
            sheet.write(row, 2, datetime(2024, 1, row), day)
            sheet.write(row, 4, 10, money)
        sheet.data_validation("D3:D4", {"validate": "integer", "criteria": ">", "value": 0})
        sheet.conditional_format("E3:E4", {"type": "data_bar"})
        more(book, sheet)

    return written(fill, **options)


def calculated(data):
    """With stored results that are wrong but look calculated, so that any that is left in place shows."""
    parts = parts_of(data)
    for name, content in parts.items():
        content = content.replace(b' fullCalcOnLoad="1"', b"")
        parts[name] = content.replace(b"</f><v>0</v>", b"</f><v>-77</v>")
    return zipped(parts)


DRAWING_ON_D3 = {
    "=Sales!D3*2": 10,
    "=A1+1": 11,
    "=SUM(T[Units])": 8,
    "=First": 5,
    '=INDIRECT("Sales!D"&3)': 5,
    "=SUM(Sales!D:D)": 8,
    "=SUM(Sales!3:3)-Sales!C3": 65,
    "=SUM(Sales:Sales!D3)": 5,
    '=SUMIF(Sales!B2:B3,"Nut",Sales!D2)': 5,
    "=SUM(Sales!D2:INDEX(Sales!D4:D4,1))": 8,
}


def report(book, _):
    book.define_name("First", "=Sales!$D$3")
    sheet = book.add_worksheet("Report")
    sheet.write_column("A1", list(DRAWING_ON_D3))
    sheet.write("B1", "=Sales!D4")
    sheet.write_array_formula("C1:C2", "{=Sales!D3:D4*3}")


TYPED = {
    '=maxifs(T[Units],T[Item],"Nut")': 3,
    "=SUM(D3:D4*E3:E4)": 50,
    '=TEXTJOIN("<&",TRUE,B3:B4)': "Nut<&Nut",
    "=SUM({1,-2;3,4})+50%": 6.5,
    "=SUMPRODUCT((D3:D4>2)*E3:E4)": 10,
    "=COUNTA(T[[#Headers],[Item]:[Units]])+ROWS(T)": 5,
    "=IF('Sales'!d3 > 1,SUM((D3,D4),D3:E3 E3:E4),)": 15,
}
SHARED = (
    '<row r="1"><c r="A1"><v>1</v></c><c r="B1"><f t="shared" ref="B1:B3" si="0">A1*2</f><v>2</v></c></row>'
    '<row r="2"><c r="A2"><v>2</v></c><c r="B2"><f t="shared" si="0"/><v>4</v></c></row>'
    '<row r="3"><c r="A3"><v>3</v></c><c r="B3"><f t="shared" si="0"/><v>6</v></c></row>'
)


def with_sheet(rows, **more_parts):
    parts = parts_of(from_csv("")) | more_parts
    parts["xl/worksheets/sheet1.xml"] = parts_of(spelled(rows))["xl/sheet.xml"]
    return parts


@pytest.mark.filterwarnings("ignore:.* extension is not supported")
def test_libreoffice_shows_each_change_with_new_results(tmp_path):
    rows = 'Bolt,03/04/2025,5,"$1,200.50"\n=1+1,2025-05-06,1,2'
    grown = {"B5": "Bolt", "C5": datetime(2025, 4, 3), "F5": 6002.5, "B6": "=1+1", "F6": 2}
    results = {f"A{row}": value for row, value in enumerate(DRAWING_ON_D3.values(), 1)}
    typed = [Set(f"H{row}", formula=text) for row, text in enumerate(TYPED, 10)]
    shared = zipped(with_sheet(SHARED))
    cases = {
        "grown": (edit(calculated(sales(product="=[@Units]*[@Price]")), append=rows).data, grown),
        "totals": (
            edit(calculated(sales(True)), append="Bolt,,5,2").data,
            {"B5": "Bolt", "B6": "All", "F5": 10, "F6": -144},
        ),
        "early": (edit(sales(date_1904=True), Set("H1", date="2025-03-31")).data, {"H1": datetime(2025, 3, 31)}),
        "reached": (edit(calculated(sales(more=report)), Set("D3", number=5), sheet="sales").data, {}),
        "typed": (edit(sales(), *typed).data, {f"H{row}": value for row, value in enumerate(TYPED.values(), 10)}),
        "shared": (edit(shared, Set("B1", text="x"), Set("A3", number=9)).data, {"B1": "x", "B2": 4, "B3": 18}),
        "new": (from_csv("a;b\n007;2025-01-02\n=A1;5%"), {"A2": "007", "B2": datetime(2025, 1, 2), "B3": 0.05}),
    }
    cases["reached"][1].update(results, C1=15, C2=9)
    for name, (data, _) in cases.items():
        opened(data)
        (tmp_path / f"{name}.xlsx").write_bytes(data)
    office = [program("soffice", "libreoffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    options = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved"]
    subprocess.run([*office, *options, *tmp_path.glob("*.xlsx")], check=True, capture_output=True, timeout=180)
    found = {}
    for name, (_, expected) in cases.items():
        sheet = opened((tmp_path / "saved" / f"{name}.xlsx").read_bytes(), data_only=True).worksheets[-1]
        found[name] = {cell: sheet[cell].value for cell in expected}
    assert found == {name: expected for name, (_, expected) in cases.items()}


def test_only_outdated_results_are_removed():
    changed = edit(calculated(sales(more=report)), Set("D3", number=5), sheet="Sales")
    cells = cells_of(convert(changed.data))
    assert all("no stored result" in cells[f"Report!A{row}"] for row in range(1, len(DRAWING_ON_D3) + 1))
    assert (cells["Report!B1"], cells["Sales!F4"]) == ("-77", "-77")
    assert changed.outdated_formulas == len(DRAWING_ON_D3) + 2
    assert opened(changed.data).calculation.fullCalcOnLoad


def test_a_true_zero_stays_current_and_the_chain_goes_with_a_formula():
    parts = with_sheet(SHARED.replace("<v>4<", "<v>0<"), **{"xl/calcChain.xml": "<calcChain/>"})
    listing = "xl/_rels/workbook.xml.rels"
    parts[listing] = parts[listing].replace(b"/styles", b"/calcChain").replace(b"styles.xml", b"calcChain.xml")
    del parts["xl/styles.xml"]
    data = edit(zipped(parts), Set("B3"), Set("A1", date="2025-01-02")).data
    assert (shown(data)["B2"], shown(data)["A1"]) == ("0", "2025-01-02")
    assert not any(b"calcChain" in name.encode() + content for name, content in parts_of(data).items())


def test_other_parts_keep_their_bytes():
    data = written(workbooks.every_feature)
    changed = edit(data, Set("B1", number=13), sheet="Drawn")
    before, after = parts_of(data), parts_of(changed.data)
    assert [name for name in before if before[name] != after[name]] == ["xl/worksheets/sheet5.xml"]
    assert (changed.ranges, changed.outdated_charts) == (["B1"], 1)


def test_a_table_grows_with_its_rules():
    data = sales(True, lambda _, sheet: sheet.write("H1", "=SUM(D3:D4)"))
    changed = edit(data, Set("B2", text="Part"), Set("B7", text="Total"), append="Bolt,soon,5,2\nCog")
    sheet = opened(changed.data).active
    table = sheet.tables["T"]
    assert (table.ref, table.autoFilter.ref, table.column_names[0]) == ("B2:F7", "B2:F6", "Part")
    assert str(sheet.data_validations.dataValidation[0].sqref) == "D3:D6"
    assert parts_of(changed.data)["xl/worksheets/sheet1.xml"].count(b"E3:E6") == 1
    assert (sheet["E5"].number_format, sheet["F7"].value) == ('"$"#,##0.00', "=SUBTOTAL(109,T[Sum])")
    assert (changed.tables_grown, changed.kept_as_text) == ({"T": "B2:F7"}, ["C5"])
    assert changed.ranges_not_extended == ["Sales!D3:D4"]
    assert edit(sales(), Set("B5", text="Bolt")).tables_grown == {"T": "B2:F5"}


@pytest.mark.parametrize(
    ("above", "code", "field", "value"),
    [
        (1, "General", "007", "007"),
        (1, "00000", "00042", 42),
        ("x", "General", "1234567890123", "1234567890123"),
        (1, "General", "1234567890123", 1234567890123),
        (1, "General", "12345678901234567890", "12345678901234567890"),
        ("02134", "General", "10001", "10001"),
        ("x", "@", "12", "12"),
        (1, "General", "12.5%", 0.125),
        (1, "General", '"1,234"', "1,234"),
        (1, "General", "1e3", 1000),
        (1, '"$"0', "€5", "€5"),
        (True, "General", "false", False),
        (1, "General", "3/4/2025", "3/4/2025"),
        (45000, "m/d/yyyy", "3/4/2025", datetime(2025, 3, 4)),
        (0.5, "h:mm", "8:30", time(8, 30)),
        (45000, "m/d/yyyy", "13/4/2025", "13/4/2025"),
    ],
)
def test_an_appended_value_is_typed_as_its_column_says(above, code, field, value):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write("B2", "Head")
        sheet.write("B3", above, book.add_format({"num_format": code, "italic": True}))
        sheet.autofilter("B2:B3")

    sheet = opened(edit(written(fill), append=field).data).active
    assert (sheet["B4"].value, sheet["B4"].font.i, sheet.auto_filter.ref) == (value, True, "B2:B4")


def extras(book, sheet):
    sheet.merge_range("H1:I1", "Both", book.add_format())
    sheet.write_array_formula("H2:H3", "{=D3:D4}")
    sheet.write_row("J1", ["password", "=F5"])
    sheet.write("J2", "Xk29!vq7Lp0z")


BAD_FORMULAS = ["", "1+", "SUM(1", "SUM(1;2)", "NOPE(1)", "IF(1)", "Z9", "D3:D4", "No!A1", "word", "T[No]", "[@Units]"]
BAD_FORMULAS += ["SUM(A1:1)", "Sales!1", "Sales!SUM(1)", f'"{"x" * 256}"', "LET(1,2,3)", "SUMIFS(A1,A1,1,A1)", "(A1,2)"]
BAD_FORMULAS += ['"a', "{1,2;3}", "(1,2)", "SUMIF(1,1)", "SORT(D3:D4)", "1 2", "(" * 70 + "1" + ")" * 70, "1+" * 5000]


@pytest.mark.parametrize(
    ("cells", "append", "reason"),
    [
        *(([Set("Z9", formula=text)], None, "the formula for Z9") for text in BAD_FORMULAS),
        ([], None, "nothing to change"),
        ([Set("XFE1")], None, "not a cell"),
        ([Set("A1"), Set("a1")], None, "twice"),
        ([Set("A1", text="a", number=1)], None, "several"),
        ([Set("A1", number=float("nan"))], None, "can hold"),
        ([Set("A1", date="2025-02-30")], None, "must be like"),
        ([Set("A1", text="x" * 32_768)], None, "longer"),
        ([Set("A1", text="\ud800")], None, "surrogate"),
        ([Set("A1", date="1899-01-01")], None, "not before 1900"),
        ([Set("A1", number=2**60)], None, "more digits"),
        ([Set("I1", text="x")], None, "merge H1:I1"),
        ([Set("H2")], None, "array formula"),
        ([Set("H3", number=1)], None, "array formula"),
        ([Set("B2", number=1)], None, "header"),
        ([Set("B2", text="day")], None, "one name"),
        ([Set("D2", text="Count")], None, "Rename it in Excel"),
        ([Set("F5", number=1)], None, "totals row"),
        ([Set("J2", text="[secret]")], None, "holds a secret"),
        ([], "a,,1,2", "by the address F5"),
        ([], "1,2,3,4,5,6", "has 5 columns"),
        ([], '"a"b', "not valid CSV"),
    ],
)
def test_refusals(cells, append, reason):
    with pytest.raises(Refusal, match=reason):
        edit(sales(True, extras), *cells, append=append)


def test_refusals_of_a_whole_file_or_sheet():
    pivot = {
        "xl/_rels/sheet.xml.rels": workbooks.relationships(("pivotTable", "pivot.xml")),
        "xl/pivot.xml": '<p><location ref="A1:B2"/></p>',
        "xl/_rels/pivot.xml.rels": workbooks.relationships(("pivotCacheDefinition", "cache.xml")),
        "xl/cache.xml": '<p><cacheSource><worksheetSource sheet="S" ref="D1:D9"/></cacheSource></p>',
    }
    for data, reason in [
        (workbooks.ods(""), "saved as .xlsx"),
        (sales()[:900], "damaged"),
        (sales(more=report), 'one of "Sales", "Report"'),
        (sales(more=lambda _, sheet: sheet.protect()), "protected"),
        (spelled("", parts=pivot), "pivot table"),
    ]:
        with pytest.raises(Refusal, match=reason):
            edit(data, Set("A1", number=1))
    assert edit(spelled("", parts=pivot), Set("D2", number=1)).outdated_pivot_tables == 1


def test_the_mask_may_be_stored_where_no_secret_is_lost():
    assert shown(edit(sales(), Set("B3", text="[secret]")).data)["B3"] == "[secret]"
    assert shown(edit(sales(more=extras), Set("J2", text="[secret]"), masks=False).data)["J2"] == "[secret]"


def test_a_strict_file_with_prefixes_and_no_addresses():
    strict = "http://purl.oclc.org/ooxml/spreadsheetml/main"
    rows = "<x:row><x:c><x:v>1</x:v></x:c><!-- c --><x:c><x:f>A1</x:f><x:v>1</x:v></x:c></x:row>"
    sheet = f'<x:worksheet xmlns:x="{strict}"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
    data = edit(spelled("", parts={"xl/sheet.xml": sheet.encode("utf-16")}), Set("A1", number=2), append="3").data
    assert shown(data) == {"A1": "2", "B1": "{=A1} (no stored result)", "A2": "3"}
    assert strict.encode() in parts_of(data)["xl/sheet.xml"]


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_agree_with_a_plain_model(seed):
    choose = random.Random(seed)
    names = [f"{letter}{row}" for letter in "ABCDEF" for row in range(1, 31)]
    model = {name: choose.randint(1, 9) for name in choose.sample(names, 60)}
    for letter in "DEF":
        start, end, fixed = choose.randint(0, 3), choose.randint(0, 3), choose.randint(1, 30)
        first, last = sorted(choose.choices("ABCDEF", k=2))
        shape = choose.choice(["=SUM({0}{2}:{1}{3})", "=SUM({0}${4}:{1}{3})", "=SUM({0}{2}:{1}${4})"])
        for row in choose.sample(range(1, 31), 20):
            model[f"{letter}{row}"] = shape.format(first, last, row + start, row + end, fixed)

    def fill(book):
        sheet = book.add_worksheet()
        for name, value in model.items():
            sheet.write(name, value)

    data = calculated(written(fill))
    values = {name: choose.choice([None, 2.5, " a<&>\n表 ", "=1"]) for name in choose.sample(names, 3)}
    cells = [Set(name, value) if isinstance(value, str) else Set(name, number=value) for name, value in values.items()]
    sources = {}
    for name, value in model.items():
        if isinstance(value, str) and name not in values:
            first, top, last, bottom = re.findall(r"[A-F]|[0-9]+", value[4:])
            top, bottom = sorted((int(top), int(bottom)))
            sources[name] = {other for other in names if first <= other[0] <= last and top <= int(other[1:]) <= bottom}
    reached = set(values)
    while more := {name for name in sources.keys() - reached if sources[name] & reached}:
        reached |= more
    data = edit(data, *cells).data
    sheet, results = opened(data).active, opened(data, data_only=True).active
    assert {name: sheet[name].value for name in names} == dict.fromkeys(names) | model | values
    assert {name for name in sources if results[name].value is None} == reached - set(values)


@pytest.mark.parametrize("separator", ",;\t")
def test_a_new_workbook(separator):
    rows = [["2024", "Zip", "Note"], ["19.90", "00501", "=A1"], ["2025-01-02 08:30", "10001", '"a,b;\nc"']]
    sheet = opened(from_csv("\r\n".join(map(separator.join, rows)))).active
    assert list(sheet.values)[1:] == [(19.9, "00501", "=A1"), (datetime(2025, 1, 2, 8, 30), "10001", "a,b;\nc")]
    assert (sheet["A1"].value, sheet["A1"].font.b, sheet.freeze_panes, sheet["C2"].data_type) == (
        "2024",
        True,
        "A2",
        "s",
    )
    assert sheet.column_dimensions["A"].width > len(rows[2][0])


RULE = {"type": "cell", "criteria": ">", "value": 1}


@pytest.mark.parametrize(
    ("add", "reason"),
    [
        (lambda sheet: sheet.protect(), "cannot grow on a protected sheet"),
        (lambda sheet: sheet.merge_range("B6:C6", "", None), "B6:F6 is not free"),
        (lambda sheet: sheet.write_comment("F5", "Checked"), "a comment"),
        (lambda sheet: sheet.write("F5", "=SUM(F3:F4)"), "by their addresses"),
        (lambda sheet: sheet.conditional_format("F5", RULE | {"value": "=F4"}), "rule of its own"),
    ],
)
def test_a_totals_row_that_cannot_move(add, reason):
    with pytest.raises(Refusal, match=reason):
        edit(sales(True, lambda _, sheet: add(sheet)), append="Bolt")


def test_rules_follow_the_rows():
    def add(_, sheet):
        for cells in ("F5", "H3:H4", "C3:C6"):
            sheet.conditional_format(cells, RULE)
        sheet.conditional_format("B3:B4", {"type": "data_bar", "data_bar_2010": True})
        sheet.set_row(3, 30)

    xml = parts_of(edit(sales(True, add), append="a\nb\nc").data)["xl/worksheets/sheet1.xml"].decode()
    assert set(re.findall(r'sqref(?:="|>)([A-Z0-9:]+)', xml)) == {"F8", "H3:H4", "C3:C7", "B3:B7", "D3:D7", "E3:E7"}
    assert xml.count('ht="30"') == 4


def test_rows_out_of_order_and_a_spill_that_may_grow():
    rows = (
        '<row r="3"><c r="A3"><f>C9</f><v>0</v></c></row><row r="1"><c r="A1"><v>1</v></c>'
        '<c r="C1" cm="1"><f t="array" ref="C1">_xlfn.SEQUENCE(A1)</f><v>1</v></c></row>'
    )
    assert edit(spelled(rows), Set("A1", number=9)).outdated_formulas == 2


def test_a_web_of_formulas_too_dense_to_follow_is_all_out_of_date(monkeypatch):
    data = spelled(SHARED)
    assert edit(data, Set("A1", number=9)).outdated_formulas == 1
    monkeypatch.setattr("readroom.formats.documents.workbook.formulas.dependents._MOST_STEPS", 1)
    assert edit(data, Set("A1", number=9)).outdated_formulas == 3


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("xlookup(1,T[Units],T[Item])", "_xlfn.XLOOKUP(1,T[Units],T[Item])"),
        ("=LET(x,D3,x*x)", "_xlfn.LET(_xlpm.x,D3,_xlpm.x*_xlpm.x)"),
        ("=LET(f,LAMBDA(x,x),f(1))", "_xlfn.LET(_xlpm.f,_xlfn.LAMBDA(_xlpm.x,_xlpm.x),_xlpm.f(1))"),
        ("=ROWS(SORT(D3:D4))", "ROWS(_xlfn._xlws.SORT(D3:D4))"),
        ("=T[@Units]*First*TRUE", "T[[#This Row],[Units]]*First*TRUE"),
    ],
)
def test_a_formula_is_stored_as_excel_stores_it(typed, stored):
    data = edit(sales(more=report), Set("H4", formula=typed), sheet="Sales").data
    assert f">{stored}</f>".encode() in parts_of(data)["xl/worksheets/sheet1.xml"]


def test_replaced_text_leaves_the_file_unless_another_cell_has_it():
    def fill(book):
        book.add_worksheet("One").write_row("A1", ["Private", "Common", "Kept", 0])
        book.add_worksheet("Two").write("A1", "Common")

    data = edit(written(fill), Set("A1"), Set("B1", text="New"), sheet="One").data
    assert b"Private" not in b"".join(parts_of(data).values())
    assert [list(sheet.values) for sheet in opened(data)] == [[(None, "New", "Kept", 0)], [("Common",)]]
