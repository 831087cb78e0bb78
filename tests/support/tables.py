"""Files that hold tables, and short ways to ask about them."""

import contextlib
import io
import sqlite3

import duckdb
import openpyxl


def workbook(arrange=None, **sheets):
    """Each sheet is a list of rows. `arrange` may change the workbook before it is saved."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if arrange:
        arrange(book)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def database(script):
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


def write_parquet(path, select):
    with duckdb.connect() as connection:
        connection.execute(f"COPY ({select}) TO '{path}' (FORMAT parquet, COMPRESSION uncompressed)")


def ask(client, path, sql="FROM data", **more):
    return client.call("query_table", path=path, sql=sql, **more)


def rows(client, path, sql="FROM data", **more):
    return ask(client, path, sql, **more).text.split("\n")[1:]
