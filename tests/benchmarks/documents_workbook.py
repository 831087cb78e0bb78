"""Workbooks for the conversion benchmark: a ledger of eight columns, 1,000 rows at scale 1."""

import random
import tempfile
from pathlib import Path

from tests.support.documents import saved_by_libreoffice
from tests.support.workbooks import written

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


def saved_as(ending):
    def build(scale):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "ledger.xlsx")
            source.write_bytes(xlsx(scale))
            return saved_by_libreoffice(source, ending, Path(folder)).read_bytes()

    return build


def builders():
    return {"xlsx": xlsx, "xls": saved_as("xls"), "ods": saved_as("ods")}
