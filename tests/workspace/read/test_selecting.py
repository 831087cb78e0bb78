"""Parts of a workbook: sheets, cells, and pages that start among the rows."""

import openpyxl
import pytest


@pytest.fixture
def book(server):
    book = openpyxl.Workbook()
    sales = book.active
    sales.title = "Sales 2026"
    sales["B1"] = "Sales by region"
    for column, title in zip("BCD", ["Region", "Amount", "Remark"], strict=True):
        sales[f"{column}3"] = title
    for row in range(4, 3004):
        sales[f"B{row}"], sales[f"C{row}"], sales[f"D{row}"] = f"r{row}", row * 2, "a|b"
    book.create_sheet("Notes")["AA70"] = "=1+1"
    book.save(server.root / "book.xlsx")


def read(owner, **arguments):
    return owner.call("read_file", path="book.xlsx", **arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        {"sheet": "Sales 2026", "cells": "C2000:D2001"},
        {"sheet": "sales 2026", "cells": " $d$2001 : c2000"},
        {"cells": "'Sales 2026'!C2000:Z2001"},
    ],
)
def test_a_range_gives_just_its_cells(owner, book, arguments):
    assert read(owner, **arguments).text == (
        "## Sheet: Sales 2026\n\n| | C | D |\n|---|---|---|\n| 2000 | 4000 | a\\|b |\n| 2001 | 4002 | a\\|b |\n"
    )


@pytest.mark.parametrize("arguments", [{"cells": "C:C"}, {"cells": "C4:C", "limit": 700}, {}])
def test_every_page_names_the_columns_and_no_row_comes_twice(owner, book, arguments):
    pages = owner.pages("read_file", path="book.xlsx", sheet="Sales 2026", max_bytes=12_000, **arguments)
    assert len(pages) > 3
    for page in pages:
        assert page.text.startswith("## Sheet: Sales 2026\n\n| | ") and len(page.text.encode()) <= 12_000
    assert "C=Amount" in pages[-1].note and "sheets: Sales 2026, Notes" in pages[-1].note
    rows = [line.split(" | ")[0][2:] for page in pages for line in page.text.splitlines()[4:] if line]
    assert rows[-3000:] == [str(row) for row in range(4, 3004)] and len(rows) <= 3002


def test_empty_cells_and_a_sheet_alone(owner, book):
    assert "these cells are empty" in read(owner, sheet="Notes", cells="A1:C5").note
    assert "Region" not in read(owner, sheet="Notes").text
    assert "=1+1" in read(owner, cells="Notes!AA70", formulas=True).text


def test_the_outline_and_the_facts_name_the_sheets(owner, book):
    outline = owner.call("get_outline", path="book.xlsx").text
    assert "sheet Sales 2026: B1:D3003, with Region, Amount, Remark" in outline and "sheet Notes: AA70:AA70" in outline
    assert "sheets: Sales 2026, Notes\n" in owner.call("get_file_info", path="book.xlsx").text
    assert read(owner, symbol="Notes").text == read(owner, sheet="Notes").text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"sheet": "Sale"}, "no sheet named Sale. Its sheets are: Sales 2026, Notes."),
        ({"cells": "A1"}, "several sheets, so give sheet too"),
        ({"cells": "Notes!1A"}, "cells must be one cell or one range"),
        ({"cells": "Notes!A1:"}, "cells must be one cell or one range"),
        ({"cells": "Notes!A1", "tail": 1}, "cannot be used with tail"),
        ({"cells": "Sales 2026!B4:D4", "max_bytes": 40}, "One row of these cells is larger"),
        ({"pages": "1"}, "Use sheet and cells"),
        ({"symbol": "Notes", "sheet": "Notes"}, "Give symbol without"),
    ],
)
def test_a_bad_selection_names_the_cause(owner, book, arguments, words):
    assert words in owner.refusal("read_file", path="book.xlsx", **arguments)
