"""One workbook with every feature, in each format, against what LibreOffice shows of it."""

import csv
import random

import pytest

from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents.workbook import convert, convert_with_formulas
from readroom.formats.documents.workbook.references import cell_name
from tests.support.documents import saved_by_libreoffice
from tests.support.workbooks import FORMULAS, VALUES, cells_of, every_feature, parts_of, written, zipped

ENDINGS = ["xlsx", "xls", "ods"]
EVERY_SHEET_AS_SHOWN = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbooks")
    (folder / "book.xlsx").write_bytes(written(every_feature))
    for target in ("xls", "ods", EVERY_SHEET_AS_SHOWN):
        saved_by_libreoffice(folder / "book.xlsx", target, folder)
    return folder


@pytest.fixture(params=ENDINGS)
def data(folder, request):
    return (folder / f"book.{request.param}").read_bytes()


def test_values_keep_their_units_and_all_their_digits(data):
    cells = cells_of(convert(data))
    assert [cells[f"Values!A{row}"] for row in range(1, len(VALUES) + 1)] == [shown for _, _, shown in VALUES]


def test_each_cell_that_libreoffice_shows_is_at_its_address(folder, data):
    cells, compared = cells_of(convert(data)), 0
    for sheet in ("Budget 2025", "Drawn", "Old"):
        with (folder / f"book-{sheet}.csv").open(encoding="utf-8", newline="") as file:
            for row, texts in enumerate(csv.reader(file), 1):
                for column, text in enumerate(texts, 1):
                    ours = cells.get(f"{sheet}!{cell_name(row, column)}", "")
                    assert ours == text or (not text and ours.startswith("(merged with"))
                    compared += bool(text)
    assert compared > 1500


def test_marks_links_and_comments_stand_in_their_cells(data):
    cells = cells_of(convert(data))
    assert [cells[f"Marks!A{row}"] for row in range(1, 5)] == ["10⁶ of H₂O", "Pay ~~30~~ 45 days", "~~99~~", "✓"]
    assert cells["Marks!A5"] in ("Terms <https://example.com/a?b=1>", "[Terms](https://example.com/a?b=1)")
    # LibreOffice drops a note's author when it saves another format.
    assert cells["Marks!A6"].replace("Pat: ", "") == "10 {>>Too high. Ask again.<<}"
    assert cells["Marks!B7"].replace("Pat: ", "") == "{>>Nothing here<<}"


def test_merges_and_hidden_parts_are_marked(data):
    text = convert(data).text
    assert "## Sheet: Old (hidden)\n" in text
    assert (
        "## Sheet: Budget 2025\n\n"
        "| | B | C | D (hidden) | E |\n"
        "|---|---|---|---|---|\n"
        "| 3 | Team | Name | Cost | Share |\n"
        "| 4 | North | Ann | | 500 |\n"
        "| 5 | (merged with B4: North) | Bo | | (merged with E4: 500) |\n"
        "| 6 (hidden) | | Cy | 40 | |\n"
        "| 8 | Total | (merged with B8) | | |\n\n"
        "Print header: R&D only Budget 2025\n\n"
        "Print footer: Page [page] of [pages]\n"
    ) in text


def test_formulas_come_on_request(data):
    plain, cells = cells_of(convert(data)), cells_of(convert_with_formulas(data))
    assert (plain["Sums!B1"], plain["Sums!B7"], plain["Sums!B8"]) == ("-5.5", "TRUE", "#DIV/0!")
    for row, (formula, _) in enumerate(FORMULAS, 1):
        assert cells[f"Sums!B{row}"] == f"{plain[f'Sums!B{row}']} {{{formula}}}"
    assert cells["Sums!C3"] == "6 {=A3+$A$1+5}"
    assert cells["Sums!D2"] == "6 {=A1:A2*3} (array in D1:D2)"


def test_drawings_follow_the_cells(data):
    document = convert(data)
    drawn = document.text.partition("| 2 | Autumn | 34 |\n")[2].partition("## Sheet")[0]
    assert drawn.startswith("\nAt D2: All amounts in thousands\n\nAt D12: [picture")
    assert "At D20:\n[line chart: Birds seen]\n" in drawn
    assert "| Autumn | 34 |" in drawn or "values Drawn!$B$1:$B$2" in drawn
    assert document.left_out == ["1 picture", "which cells conditional formatting strikes through"]


def test_each_format_is_read_and_searched_through_the_server(server, owner, folder):
    for ending in ENDINGS:
        (server.root / f"BOOK.{ending.upper()}").write_bytes((folder / f"book.{ending}").read_bytes())
        assert "| 2024-02-29 |" in owner.call("read_file", path=f"BOOK.{ending.upper()}").text
    assert owner.call("search_text", pattern="2024-02-29 13:05").text.count("13:05:09") == len(ENDINGS)


def mangled(data, choose):
    data = bytearray(data)
    for _ in range(choose.randint(1, 4)):
        if data:
            place = choose.randrange(len(data))
            data[place : place + 1] = choose.choice([b"\0", b"\xff", b"9", b"-", choose.randbytes(1)])
    return bytes(data)


def test_damage_is_refused_and_nothing_else_escapes(data):
    choose, refused = random.Random(1), 0
    parts = parts_of(data) if data.startswith(b"PK") else {}
    for attempt in range(40):
        if attempt % 8 == 0:
            broken = data[: choose.randrange(1, len(data))]
        elif parts:
            name = choose.choice(list(parts))
            broken = zipped(parts | {name: mangled(parts[name], choose)})
        else:
            broken = mangled(data, choose)
        try:
            convert_with_formulas(broken)
        except (Unreadable, TooLarge):
            refused += 1
    assert refused >= 5
