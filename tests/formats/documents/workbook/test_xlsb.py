"""The files are written here, so LibreOffice reads them too: its .xlsx of each must read the same."""

import pytest

from readroom.errors import Unreadable
from readroom.formats.documents.workbook import convert, convert_with_formulas
from readroom.formats.documents.workbook.binary.functions import ARGUMENT_COUNTS, FUNCTION_NAMES
from tests.support.binary_workbooks import brt, brt_cell, brt_formula, brt_row, brt_tokens, pack, wide, xlsb
from tests.support.documents import saved_by_libreoffice
from tests.support.workbooks import cells_of, parts_of, zipped

RELATIVE = 0xC000
ONE = b"\x1e\1\0"
FORMULAS = {
    "=-A1*$B$2%": (b"\x44" + pack("IH", 0, RELATIVE) + b"\x13\x44" + pack("IH", 1, 1) + b"\x14\x05",),
    "=SUM(Old!A1:B9)": (b"\x3b" + pack("HIIHH", 0, 0, 8, RELATIVE, RELATIVE + 1) + b"\x19\x10\0\0",),
    "=SUM($1:$2)": (b"\x25" + pack("IIHH", 0, 1, 0, 16383) + b"\x42\1\4\0",),
    '=IFERROR((Levy),"é")': (b"\x43\1\0\0\0\x15\x17" + wide("é", "H") + b"\x41" + pack("H", 480),),
    '=SUM({1.5,"a"})': (b"\x60" + bytes(14) + b"\x42\1\4\0", pack("IIBdB", 1, 2, 0, 1.5, 1) + wide("a", "H")),
}
NAMES = brt(353) + brt(357) + brt(362, pack("IIii", 1, 0, 1, 1)) + brt(354)
NAMES += brt(39, pack("IBi", 0, 0, -1), wide("Levy"), brt_tokens(ONE), pack("i", -1))
# LibreOffice does not have these, or writes them in another form.
NOT_COMPARED = (
    "CUBE",
    "THAI",
    "ISTHAI",
    "ROUNDBAHT",
    "DATESTRING",
    "NUMBERSTRING",
    "DBCS",
    "PHONETIC",
    "RTD",
    "USDOLLAR",
    "HYPGEOMDIST",
    "PERCENTRANK",
)
FUNCTIONS = [number for number, name in FUNCTION_NAMES.items() if not name.startswith(NOT_COMPARED)]


def area(top, bottom, left, right):
    return pack("4I", top - 1, bottom - 1, left - 1, right - 1)


def member(column, row):
    return brt_formula(column, b"\1" + pack("I", row - 1), pack("I", column - 1))


def every_record():
    cells = [
        brt_row(1)
        + brt_cell(7, 1, pack("I", 0))
        + brt_cell(7, 2, pack("I", 1))
        + brt_cell(6, 3, wide("表".ljust(99, "x"))),
        brt_row(2, hidden=True) + brt_cell(2, 1, pack("i", -1250 << 2 | 3), style=1),
        brt_cell(5, 2, pack("d", 43889), style=2) + brt(13, pack("Ii", 0, 0x3FF80000)),
        brt_row(3) + brt_cell(6, 1, wide("North")) + brt_cell(1, 2) + brt_cell(4, 3, b"\1") + brt_cell(3, 4, b"\7"),
        brt_row(5) + member(1, 5) + brt(427, area(5, 6, 1, 1), brt_tokens(b"\x4c" + pack("iH", -3, RELATIVE + 2))),
        member(2, 5) + brt(426, area(5, 6, 2, 2), b"\0", brt_tokens(ONE)),
        brt_row(6) + member(1, 5) + member(2, 5),
        *(brt_row(row) + brt_formula(1, *tokens) for row, tokens in enumerate(FORMULAS.values(), 10)),
    ]
    for number in FUNCTIONS:
        count = ARGUMENT_COUNTS.get(number, 3)
        call = b"\x41" if number in ARGUMENT_COUNTS else b"\x42\3"
        cells.append(brt_row(100 + number) + brt_formula(1, b"".join([ONE] * count) + call + pack("H", number)))
    after = [
        brt(177, pack("I", 1)) + brt(176, area(3, 4, 1, 1)) + brt(178),
        brt(494, area(1, 1, 1, 1), wide("r1"), wide(""), wide(""), wide("")),
        brt(479, pack("H", 0), wide("&CDraft"), pack("5i", -1, -1, -1, -1, -1)) + brt(480),
    ]
    notes = brt(628) + brt(630) + brt(632, wide("Pat")) + brt(631) + brt(633)
    notes += brt(635, pack("I", 0), area(1, 1, 2, 2), bytes(16)) + brt(637, b"\0", wide("Check")) + brt(636) + brt(634)
    return xlsb(
        b"".join(cells),
        before=brt(390) + brt(60, pack("4IH", 2, 2, 2000, 0, 1)) + brt(60, pack("4IH", 3, 3, 2000, 0, 0)) + brt(391),
        after=b"".join(after),
        strings=[b"\0" + wide("Terms"), b"\1" + wide("old 106") + pack("I6H", 3, 0, 1, 3, 0, 6, 2)],
        codes=['0.00" €"', "d/m/yyyy"],
        book=NAMES,
        notes=notes + brt(629),
        from_1904=True,
    )


def test_values_marks_and_hidden_parts(server, owner):
    (server.root / "a.xlsb").write_bytes(every_record())
    text = owner.call("read_file", path="a.xlsb").text
    assert "| | A | B | C (hidden) | D |" in text
    assert "| 1 | Terms <https://example.com/> | ~~old~~ 10⁶ {>>Pat: Check<<} | 表x" in text
    assert "| 2 (hidden) | -12.50 € | 2024-02-29 | 1.5 | |\n| 3 | North | | TRUE | #DIV/0! |\n" in text
    assert "| 4 | (merged with A3: North) |" in text
    assert "Print header: Draft\n\n## Sheet: Old (hidden)" in text


def test_libreoffice_reads_the_same(tmp_path):
    (tmp_path / "a.xlsb").write_bytes(every_record())
    saved = saved_by_libreoffice(tmp_path / "a.xlsb", "xlsx", tmp_path).read_bytes()
    ours, theirs = (cells_of(convert_with_formulas(data)) for data in (every_record(), saved))
    assert [ours[f"S!A{row}"] for row in range(10, 10 + len(FORMULAS))] == [f"1 {{{text}}}" for text in FORMULAS]
    assert (ours["S!A6"], ours["S!B6"]) == ("1 {=C3}", "1 {=1} (array in B5:B6)")

    def comparable(cells):
        """LibreOffice calculates again, drops authors and this name, and stores a boolean or an error as a formula."""
        return {
            name: text.partition("{=")[2] or text.replace("Pat: ", "")
            for name, text in cells.items()
            if name not in ("S!C3", "S!D3", "S!A13")
        }

    assert comparable(ours) == comparable(theirs)
    assert "| 2 (hidden) |" in convert(saved).text and "| C (hidden) |" in convert(saved).text


def test_formulas_that_reach_outside_or_cannot_be_read():
    sources = brt(355, wide("r5")) + brt(667) + brt(361, wide("FORECAST2"))
    sources += brt(362, pack("I9i", 3, 0, 0, 0, 1, -2, -2, 0, -1, -1))
    formulas = [
        (b"\x5a" + pack("HIH", 0, 0, 0) + b"\x59" + pack("HI", 0, 1) + b"\3",),
        (b"\x39" + pack("HI", 1, 1) + b"\x2a" + bytes(6) + b"\x16\x1c\x2a\x42\4\xff\0",),
        (b"\x60" + bytes(14), pack("IIBBBI", 2, 1, 2, 1, 4, 7)),
        (b"\x18\x19" + bytes(12),),
    ]
    cells = b"".join(brt_formula(column, *tokens) for column, tokens in enumerate(formulas, 1))
    data = xlsb(brt_row(1) + cells + brt_cell(62, 5, b"\0", wide("rich")), after=brt(1043), book=sources)
    document = convert_with_formulas(data)
    shown = ["[1]Far!$A$1+[1]!Tax", "FORECAST2(#REF!,,#N/A)", "{TRUE;#DIV/0!}", "[cannot be read]"]
    assert list(cells_of(document).values()) == [*(f"1 {{={formula}}}" for formula in shown), "rich", "behind"]
    assert (document.left_out, convert(data).left_out) == (["1 formula", "1 sparkline"], ["1 sparkline"])


@pytest.mark.parametrize("part", [{"xl/workbook.bin": b""}, {"xl/one.bin": brt(145) + brt_row(1)}])
def test_a_part_that_is_cut_short_is_damage(part):
    with pytest.raises(Unreadable, match="damaged"):
        convert(zipped(parts_of(xlsb(b"")) | part))


def test_a_conditional_strike_is_said_to_be_left_out():
    def left_out(struck):
        return convert(xlsb(b"", more_styles=brt(507, pack("5HB", 0, 0, 1, 29, 5, struck)))).left_out

    assert (left_out(0), left_out(1)) == ([], ["which cells conditional formatting strikes through"])
