"""SQL over a large CSV file and a workbook."""

import os
from collections import Counter
from decimal import Decimal
from functools import partial

import duckdb
import openpyxl

from tests.benchmarks import servers
from tests.benchmarks.report import duration, medians, result, targets_heading, timed

CSV_ROWS = 5_000_000
SHEET_ROWS = 50_000
REGIONS = ["North", "South", "East", "West"]
TOTALS = "SELECT region, sum(amount) FROM data GROUP BY 1 ORDER BY 1"
SALES = f"""
    SELECT i AS id, DATE '2025-01-01' + (i % 365)::INT AS day, {REGIONS}[1 + i % 4] AS region,
        'Product ' || i % 997 AS product, i % 20 AS units, (i * 7919 % 100000 / 100)::DECIMAL(10, 2) AS amount
    FROM range(%d) AS numbers(i)
"""


def sales(rows):
    return SALES.replace("%d", str(rows))


def exact_totals(rows):
    cents = Counter()
    for number in range(rows):
        cents[REGIONS[number % 4]] += number * 7919 % 100000
    return {region: Decimal(total) / 100 for region, total in cents.items()}


def ask(connection, path, expected):
    blocks = connection.call("query_table", path=path, sql=TOTALS)
    assert {line.split(",")[0]: Decimal(line.split(",")[1]) for line in blocks[0].splitlines()[1:]} == expected
    return blocks


def run(folder):
    (root := folder / "tables").mkdir()
    duckdb.execute(f"COPY ({sales(CSV_ROWS)}) TO '{root}/sales.csv'")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sales")
    for row in [("id", "day", "region", "product", "units", "amount"), *duckdb.execute(sales(SHEET_ROWS)).fetchall()]:
        sheet.append(row)
    book.save(root / "sales.xlsx")
    targets_heading()
    with servers.readroom(root) as server, server.connect() as connection:
        of_csv = partial(ask, connection, "sales.csv", exact_totals(CSV_ROWS))
        of_workbook = partial(ask, connection, "sales.xlsx", exact_totals(SHEET_ROWS))

        def by_duckdb():
            with duckdb.connect() as own:
                assert len(own.execute(TOTALS.replace("data", f"'{root}/sales.csv'")).fetchall()) == len(REGIONS)

        cold = timed(of_csv)
        # A file that was touched is new to the server, so it is checked for secrets again.
        _, first, again, own = medians(lambda: os.utime(root / "sales.csv"), of_csv, of_csv, by_duckdb)
        theirs = f"DuckDB {duration(own)}"
        result("Totals by group from 5 million CSV rows", duration(first), theirs, first / own, at_most=1.5)
        result("The same, asked again", duration(again), theirs, again / own, at_most=1.5)
        result("The same, as a new server's first call", duration(cold), theirs, cold / own)

        first = timed(of_workbook)
        (second,) = medians(of_workbook)
        result(
            "A second query on a 50,000-row workbook", "", f"first {duration(first)}", second * 1e3, " ms", at_most=100
        )
        result("Its reply", "", "", len("".join(of_workbook()).encode()), " B", at_most=1000)
