"""What Excel writes in an .xls and LibreOffice does not."""

import pytest

from readroom.errors import Unreadable
from readroom.formats.documents.workbook import convert, convert_with_formulas
from tests.support.binary_workbooks import biff, biff_formula, biff_section, biff_text, contained, pack, wide, xls
from tests.support.workbooks import cells_of

CONTINUE = 0x3C


def shape(row, properties=None):
    texts = {key: (text + "\0").encode("utf-16-le") for key, text in (properties or {}).items()}
    body = pack("HI", 0x7F, 0) + b"".join(pack("HI", key | 0x8000, len(text)) for key, text in texts.items())
    body += b"".join(texts.values())
    anchor = pack("HHI9H", 0, 0xF010, 18, 0, 1, 0, row - 1, 0, 0, 0, 0, 0)
    return pack("HHI", 15, 0xF004, 0) + pack("HHI", len(texts) + 1 << 4 | 3, 0xF00B, len(body)) + body + anchor


def thing(kind, more=b""):
    return biff(0x5D, pack("4H14x", 0x15, 18, kind, 7), more)


def words(text):
    start = biff(0x1B6, pack("10xHH4x", len(text), 16))
    return start + biff(CONTINUE, b"\0", text.encode()) + biff(CONTINUE, pack("HH4xHH4x", 0, 0, len(text), 0))


def test_a_string_may_change_width_where_its_record_is_cut():
    strings = biff(0xFC, pack("IIHBI", 2, 2, 5, 4, 2), b"ab") + biff(CONTINUE, b"\1", "表😀".encode("utf-16-le"), b"..")
    strings += biff(CONTINUE, biff_text("next"))
    cells = b"".join(biff(0xFD, pack("3HI", row, 0, 0, row)) for row in range(2))
    assert cells_of(convert(contained(xls(cells, strings)))) == {"S!A1": "ab表😀", "S!A2": "next"}


def test_formulas_with_text_results_other_books_and_shared_links():
    book = biff(0x1AE, pack("H", 1), biff_text("\1far.xls"), biff_text("Q 1")) + biff(
        0x23, bytes(6), biff_text("Tax", "B")
    )
    book += biff(0x17, pack("H6h", 2, 0, 0, 0, 0, -1, -1))
    cached = b"\x26" + bytes(6) + b"\x3a" + pack("3H", 0, 0, 0) + b"\x3c" + pack("3H", 1, 0, 0) + b"\x10"
    link = b"\x4c" + pack("hH", 0, 0xC0FF) + b"\x42\1" + pack("H", 359)
    content = [
        biff_formula(1, 1, b"\x39" + pack("HI", 0, 1), result=b"\0\0\0\0\0\0\xff\xff") + biff(0x207, biff_text("due")),
        biff_formula(2, 1, cached, pack("H8x", 1)),
        biff_formula(3, 1, b"\x60" + bytes(7), pack("BHB", 1, 0, 2) + biff_text("a") + pack("BQ", 4, 1)),
        biff_formula(4, 1, b"\2" + bytes(4)),
        biff_formula(5, 2, b"\1" + pack("HH", 4, 1)) + biff(0x4BC, bytes(8), pack("H", len(link)), link),
        biff_formula(6, 2, b"\1" + pack("HH", 4, 1)),
        biff(0x204, pack("3H", 6, 0, 0), biff_text("label")) + biff(0x205, pack("3HBB", 6, 1, 0, 42, 1)),
    ]
    data = xls(b"".join(content), book)
    assert list(cells_of(convert_with_formulas(data)).values())[:4] == [
        "due {=[1]!Tax}",
        "1 {='[1]Q 1'!$A$1,#REF!}",
        '1 {={"a",TRUE}}',
        "1 {=TABLE()}",
    ]
    links = ["1 {=HYPERLINK(A5)}", "1 {=HYPERLINK(A6)}"]
    assert list(cells_of(convert(data)).values()) == ["due", "1", "1", "1", *links, "label", "#N/A"]


def test_pictures_controls_notes_and_margins():
    content = [
        biff(0xEC, shape(1, {0x381: "Our logo"})) + thing(8) + biff(CONTINUE, shape(2, {0xC0: "SALE"})) + thing(30),
        biff(0xEC, shape(3)) + thing(11, pack("3H6x", 0x12, 8, 1)) + words("Paid"),
        biff(0xEC, shape(4)) + thing(18) + thing(25) + words("Why?"),
        biff(0x1C, pack("4H", 0, 0, 0, 7), biff_text("Pat")),
        biff(0x89C, pack("28x5H", 2, 0, 0, 5, 0), biff_text("Cover")),
    ]
    document = convert(xls(b"".join(content)))
    assert document.text.split("\n\n")[1:] == [
        "| | A |\n|---|---|\n| 1 | {>>Pat: Why?<<} |",
        "At B1: [picture: Our logo]",
        "At B2: SALE",
        "At B3: ☒ Paid",
        "Print header of the first page: Cover\n",
    ]
    assert document.left_out == ["1 picture", "1 list control"]


def test_links_to_files_and_places():
    def link(row, flags, *fields):
        return biff(0x1B8, pack("4H20xI", row, row, 0, 0, flags), *fields)

    file = pack("I12xHI", 0x303, 1, 6) + b"a.doc\0" + bytes(24)
    content = [
        link(0, 0x11, wide("label\0"), file, pack("I", 0)),
        link(1, 0x09, file, pack("IIH", 16, 10, 3), "表.doc".encode("utf-16-le"), wide("Top\0")),
        link(2, 0x101, wide("//host/a.doc\0")),
    ]
    assert list(cells_of(convert(xls(b"".join(content)))).values()) == [
        "<../a.doc>",
        "<../表.doc#Top>",
        "<//host/a.doc>",
    ]


def test_a_chart_sheet_gives_the_values_that_it_keeps():
    content = [
        biff(0x1003) + biff(0x1051, pack("B5xH", 0, 0)) + biff(0x100D, bytes(2), biff_text("Geese", "B")),
        biff(0x1051, pack("B5xH", 3, 0)) + biff(0x1017, bytes(6)),
        biff(0x100D, bytes(2), biff_text("Birds", "B")) + biff(0x1027, pack("3H", 2, 0, 0)) + words("Estimated"),
        biff(0x1065, pack("H", 1)) + biff(0x203, pack("3Hd", 0, 0, 0, 12)) + biff(0x203, pack("3Hd", 1, 0, 0, 34)),
        biff(0x1065, pack("H", 2)) + biff(0x204, pack("3H", 0, 0, 0), biff_text("May")),
    ]
    assert convert(xls(b"".join(content), kind=2)).text.splitlines()[2:] == [
        "[column chart]",
        "Value axis: Birds",
        "Label 2: Estimated",
        "Series 1: name Geese; values 12, 34; categories May",
    ]


def excel_95(content, book=b""):
    def start(position):
        return biff_section(5, book + biff(0x85, pack("IBBB", position, 0, 0, 1), b"S"), version=0x500)

    return contained(start(len(start(0))) + biff_section(0x10, content, version=0x500), "Book")


def test_of_excel_95_the_values_are_read_and_the_rest_is_said_to_be_missing():
    document = convert(excel_95(biff(0x203, pack("3Hd", 1, 1, 0, 2.5)) + biff(0x205, pack("3HBB", 2, 1, 0, 7, 1))))
    assert cells_of(document) == {"S!B2": "2.5", "S!B3": "#DIV/0!"}
    assert "hidden rows" in document.left_out[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (contained(xls(b"", biff(0x2F, pack("H4x", 1)))), "encrypted"),
        (excel_95(b"", biff(0x2F, pack("H4x", 1))), "encrypted"),
        (excel_95(biff(0x203, b"cut")), "damaged"),
        (contained(b"words", "WordDocument"), "damaged"),
        (xls(biff(0x203, pack("3Hd", 0, 0, 0, 1)))[:-4], "damaged"),
        (xls(b"", biff(0x85, pack("IBB", 0, 0, 0), biff_text("T", "B"))), "damaged"),
        (biff(0x409, bytes(6)), "Excel 4 or before"),
    ],
    ids=["password", "old password", "old and cut", "no workbook", "cut", "misplaced sheet", "too old"],
)
def test_what_cannot_be_read_says_why(data, cause):
    with pytest.raises(Unreadable, match=cause):
        convert(data)
