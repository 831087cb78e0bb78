import pytest

from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents.workbook import convert
from tests.support.workbooks import cells_of, ods, zipped


def table(*rows):
    return f'<table:table table:name="S">{"".join(rows)}</table:table>'


def row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def cell(attributes="", content=""):
    return f"<table:table-cell {attributes}>{content}</table:table-cell>"


def number(value, more="", kind="float"):
    return cell(f'office:value-type="{kind}" office:value="{value}" {more}')


def test_values_without_styles_still_read_as_what_they_are():
    cells = [
        number(0.5, kind="percentage"),
        number(3, 'office:currency="EUR"', "currency"),
        cell('office:value-type="date" office:date-value="1815-06-18"'),
        cell('office:value-type="time" office:time-value="-P1DT2H"'),
        cell('office:value-type="time" office:time-value="soon"', "<text:p>noon</text:p>"),
        cell('office:value-type="boolean" office:boolean-value="false"'),
        cell("table:formula=\"of:=[.A1]+[$'a.b'.B1]\""),
        cell("", '<text:p>a<text:s text:c="2"/>b<text:line-break/>c</text:p>'),
    ]
    assert list(cells_of(convert(ods(table(row(*cells))))).values()) == [
        "50%",
        "3 EUR",
        "1815-06-18",
        "-26:00:00",
        "noon",
        "FALSE",
        "{=A1+'a.b'!B1} (no stored result)",
        "a  b<br>c",
    ]


def test_repeats_are_spelled_out_unless_they_are_empty():
    filled = row(number(1, 'table:number-columns-repeated="2"'), attributes='table:number-rows-repeated="2"')
    empty = row(
        cell('table:number-columns-repeated="16384"', "<text:p/>"), attributes='table:number-rows-repeated="1048573"'
    )
    cells = cells_of(convert(ods(table(filled, empty, row(number(2))))))
    assert cells == {"S!A1": "1", "S!B1": "1", "S!A2": "1", "S!B2": "1", "S!A1048576": "2"}
    with pytest.raises(TooLarge, match="repeats values"):
        convert(ods(table(row(number(1), attributes='table:number-rows-repeated="999999999"'))))


def test_filtered_and_folded_rows_are_hidden():
    folded = f'<table:table-row-group table:display="false">{row(number(2))}</table:table-row-group>'
    text = convert(ods(table(row(number(1), attributes='table:visibility="filter"'), folded, row(number(3))))).text
    assert text.endswith("| 1 (hidden) | 1 |\n| 2 (hidden) | 2 |\n| 3 | 3 |\n")


def test_shapes_on_the_page_are_not_cells():
    inner = table(row(cell("", "<text:p>Inside</text:p>")))
    shapes = (
        f"<draw:g><draw:frame>{inner}</draw:frame><draw:control/></draw:g><draw:frame><draw:object-ole/></draw:frame>"
    )
    document = convert(ods(table(f"<table:shapes>{shapes}</table:shapes>", row(number(1)))))
    assert document.text == "## Sheet: S\n\n| | A |\n|---|---|\n| 1 | 1 |\n\nInside\n\n[embedded object]\n"
    assert document.left_out == ["1 form control", "1 embedded object"]


def test_a_password_or_another_kind_of_document_is_refused():
    with pytest.raises(Unreadable, match="encrypted"):
        convert(ods("", parts={"content.xml": b"\x9c\1", "META-INF/manifest.xml": "<m><encryption-data/></m>"}))
    with pytest.raises(Unreadable, match="damaged"):
        convert(zipped({"content.xml": "<document><body><text/></body></document>"}))
