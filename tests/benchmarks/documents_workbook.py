"""Workbooks for the conversion benchmark: a ledger of eight columns, 1,000 rows at scale 1."""

import random
import tempfile
from pathlib import Path

from tests.support.documents import saved_by_libreoffice
from tests.support.workbooks import spelled, written

HEADINGS = ["Order", "Date", "Customer", "Region", "Units", "Price", "Discount", "Total"]


def ledger(rows):
    def fill(book):
        choose = random.Random(1)
        sheet = book.add_worksheet("Orders")
        day, money, share = (book.add_format({"num_format": code}) for code in ("yyyy-mm-dd", '"$"#,##0.00', "0%"))
        sheet.write_row(0, 0, HEADINGS)
        for row in range(1, rows):
            units, price = choose.randint(1, 50), choose.randint(100, 99_999) / 100
            sheet.write_string(row, 0, f"SO-{row:07}")
            sheet.write_number(row, 1, 45_000 + row % 700, day)
            sheet.write_string(row, 2, f"Customer {choose.randint(1, 5000)}")
            sheet.write_string(row, 3, choose.choice(["North", "South", "East", "West"]))
            sheet.write_number(row, 4, units)
            sheet.write_number(row, 5, price, money)
            sheet.write_number(row, 6, choose.randint(0, 30) / 100, share)
            sheet.write_formula(row, 7, f"=E{row + 1}*F{row + 1}", money, units * price)

    return written(fill)


def xlsx(scale):
    return ledger(1000 * scale)


def longest(rows=1_048_576):
    """A ledger with as many rows as Excel has. It is spelled out, since a library takes minutes to write it."""
    choose, lines = random.Random(1), []
    for row in range(1, rows + 1):
        units, price = choose.randint(1, 50), choose.randint(100, 99_999) / 100
        lines.append(
            f'<row r="{row}"><c r="A{row}" t="s"><v>{row - 1}</v></c>'
            f'<c r="B{row}" s="1"><v>{45_000 + row % 700}</v></c>'
            f'<c r="C{row}" t="s"><v>{row % 5000}</v></c><c r="D{row}" t="s"><v>{row % 4}</v></c>'
            f'<c r="E{row}"><v>{units}</v></c><c r="F{row}" s="2"><v>{price}</v></c>'
            f'<c r="G{row}" s="3"><v>{units / 100}</v></c>'
            f'<c r="H{row}" s="2"><f>E{row}*F{row}</f><v>{units * price}</v></c></row>'
        )
    strings = "".join(f"<si><t>SO-{number:07}</t></si>" for number in range(max(rows, 5000)))
    return spelled("".join(lines), strings=strings, codes=["yyyy-mm-dd", '"$"#,##0.00', "0%"])


def saved_as(ending):
    def build(scale):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "ledger.xlsx")
            source.write_bytes(xlsx(scale))
            return saved_by_libreoffice(source, ending, Path(folder)).read_bytes()

    return build


def builders():
    return {"xlsx": xlsx, "xls": saved_as("xls"), "ods": saved_as("ods")}
