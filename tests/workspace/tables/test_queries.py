import contextlib
import gzip
import io
import json
import sqlite3
import zipfile
from pathlib import Path

import pytest

from tests.support.server import snapshot, write_tree
from tests.support.tables import ask, database, rows, workbook, write_parquet

SALES = "region,amount\nNorth,0.1\nNorth,0.2\nSouth,5\n"
CELLS = [["region", "amount"], ["North", 0.1], ["North", 0.2], ["South", 5]]
TOTALS = "SELECT region, sum(amount) FROM data GROUP BY 1 ORDER BY 1"


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def test_every_format_gives_the_same_exact_totals(server, owner):
    files = {
        "a.csv": SALES,
        "a [1].TSV": SALES.replace(",", "\t"),
        "a.csv.gz": gzip.compress(SALES.encode()),
        "a.xlsx": workbook(Sales=CELLS),
        "text.xls": SALES,
        "a.jsonl": "\n".join(json.dumps(dict(zip(CELLS[0], row, strict=True))) for row in CELLS[1:]),
        "a.db": database("CREATE TABLE t(region, amount); INSERT INTO t VALUES ('North',.1),('North',.2),('South',5)"),
    }
    write_tree(server.root, files)
    write_parquet(server.root / "a.parquet", f"FROM '{server.root}/a.csv'")
    write_tree(
        server.root, {"a.zip": zipped({"a.xlsx": files["a.xlsx"], "p": (server.root / "a.parquet").read_bytes()})}
    )
    for path in [*files, "a.parquet", "a.zip/a.xlsx", "a.zip/p"]:
        result = ask(owner, path, TOTALS + ";")
        assert result.text == "region,sum(amount)\nNorth,0.3\nSouth,5", path
        assert "3 rows read" in result.note


def test_without_sql_it_describes_each_table(server, owner):
    def hide(book):
        book["Old rates"].sheet_state = "hidden"

    sheets = {"Cover": [["Draft"]], "Old rates": CELLS * 3, "Sales": [*CELLS, *CELLS[1:]]}
    write_tree(server.root, {"a.xlsx": workbook(hide, **sheets)})
    text = owner.call("query_table", path="a.xlsx").text
    assert text.startswith("## data: Sales of a.xlsx, 6 rows\nregion VARCHAR, amount DECIMAL(38,1)\nNorth,0.1\n")
    assert '## "Old rates": "Old rates" (hidden) of a.xlsx, 9 rows' in text
    assert "a.xlsx" not in owner.call("query_table", path="a.xlsx").note
    result = ask(owner, "a.xlsx", 'SELECT count(*) FROM sales, "old rates"')
    assert result.text.endswith("\n54") and "other tables: Cover" in result.note


def test_other_paths_go_by_their_names(server, owner):
    people = workbook(Heads=[["region", "head"], ["South", "Sam"]], Sales=[["n"], [1]])
    files = {"a.xlsx": workbook(Sales=CELLS), "ref/Tax rates.csv": "region,tax\nSouth,10%\n", "people.xlsx": people}
    files |= {"t.db": database("CREATE TABLE t(n); INSERT INTO t VALUES (7); CREATE VIEW v AS SELECT 1")}
    write_tree(server.root, files)
    sql = """SELECT head, amount * tax, people_sales.n, t.n, (SELECT count(*) FROM 'a.xlsx')
        FROM data JOIN tax_rates USING (region) JOIN heads USING (region), people_sales, t"""
    result = ask(owner, "a.xlsx", sql, other_paths=list(files)[1:])
    assert result.text.endswith("\nSam,0.5,1,7,3") and "left out of t.db: the view v" in result.note


def test_a_glob_unites_files_by_column_name(server, owner):
    files = {
        "in/1.csv": "day,amount,fee\n03/04/2026,1,\n",
        "in/2.csv": "Amount;day;fee;code\n2,5;13/04/2026;3;7\n",
        "in/3.csv": "",
        "in/deep/4.csv": "amount,code\n100,A\n",
        "in/.env": "amount\n1000\n",
    }
    write_tree(server.root, files | {"a.zip": zipped(files)})
    (server.root / "in/latest.csv").symlink_to("2.csv")
    (server.root / "in/lost.csv").symlink_to("nowhere")
    result = ask(owner, "in/*.csv", "SELECT filename, day, amount, fee + 1, code FROM data ORDER BY 2")
    assert result.text.split("\n")[1:] == ["in/1.csv,2026-04-03,1,,", "in/2.csv,2026-04-13,2.5,4,7"]
    for said in ("data is 2 files", "2 rows read", "code: NULL for 1 file", "no readable table (in/3.csv)"):
        assert said in result.note
    for glob, total in {"*.csv": "103.5", "in/**": "103.5", "a.zip/in/*": "3.5", "in/{1,3}.csv": "1"}.items():
        assert rows(owner, glob, "SELECT sum(amount) FROM data") == [total], glob
    assert "code: its type differs between files (BIGINT, VARCHAR)" in ask(owner, "*.csv").note
    assert "No file matches in/*.xlsx" in owner.refusal("query_table", path="in/*.xlsx")
    assert "in/3.csv cannot be read: it is empty" in owner.refusal("query_table", path="in/3*")


def test_a_glob_may_match_more_files_than_a_child_can_be_handed(server, owner):
    write_tree(server.root, {f"days/{number}.csv": "n\n2\n" for number in range(300)})
    assert rows(owner, "days/*", "SELECT sum(n), count(DISTINCT filename) FROM data") == ["600,300"]
    write_tree(server.root, {f"days/{number}.csv": "" for number in range(300, 1001)})
    assert "Over 1,000 files match" in owner.refusal("query_table", path="days/*")


def test_a_database_is_read_with_what_is_committed_to_its_log(server, owner):
    with contextlib.closing(sqlite3.connect(server.root / "a.db", isolation_level=None)) as live:
        live.executescript("PRAGMA journal_mode = WAL; PRAGMA cache_size = 1; CREATE TABLE t(n, bytes)")
        live.execute("INSERT INTO t VALUES (1, x'00ff')")
        assert rows(owner, "a.db") == ["1,[2 bytes]"]
        live.executescript("PRAGMA wal_checkpoint(RESTART); INSERT INTO t VALUES (2, NULL); BEGIN")
        live.executemany("INSERT INTO t VALUES (100, ?)", [(bytes(3000),)] * 200)
        before = snapshot(server.root)
        assert rows(owner, "a.db", "SELECT sum(n) FROM t") == ["3"]
        assert snapshot(server.root) == before
        limited = server.person("one-database", "--path", "a.db")
        assert "any recent changes in its -wal file" in ask(limited, "a.db").note
        live.execute("COMMIT")
    assert rows(owner, "a.db", "SELECT sum(n) FROM t") == ["20003"]


def test_rows_can_be_told_by_their_number_and_by_being_hidden(server, owner):
    def hide(book):
        book["S"].row_dimensions[3].hidden = True

    write_tree(server.root, {"a.xlsx": workbook(hide, S=CELLS)})
    assert rows(owner, "a.xlsx", "SELECT _row, amount FROM data WHERE NOT _hidden") == ["2,0.1", "4,5"]


def test_the_note_names_doubts_about_the_columns_that_were_used(server, owner):
    write_tree(server.root, {"a.csv": "day,n\n03/04/2026,1\n"})
    assert "ambiguous" not in ask(owner, "a.csv", "SELECT n FROM data").note
    assert "day: is text, since '03/04/2026' is ambiguous" in ask(owner, "a.csv", "SELECT max(day) FROM data").note
    assert "pass date_order" in owner.refusal("query_table", path="a.csv", sql="SELECT month(day) FROM data")
    assert rows(owner, "a.csv", "SELECT month(day) FROM data", date_order="dmy") == ["4"]


@pytest.mark.parametrize("sql", ["SELECT amont FROM data", "SELEC 1", "FROM sales", "SELECT region::INT FROM data"])
def test_an_error_lists_the_columns(server, owner, sql):
    write_tree(server.root, {"a.csv": SALES})
    assert "Columns of data: region VARCHAR, amount DECIMAL" in owner.refusal("query_table", path="a.csv", sql=sql)


def test_values_are_compact_csv(server, owner):
    write_tree(server.root, {"a.csv": SALES})
    sql = "SELECT 0.1::DOUBLE + 0.2, 0.1::FLOAT, 100.00, NULL, '', 'a,\"b', [1], TIMESTAMPTZ '2026-01-01 01:00:00+01'"
    assert rows(owner, "a.csv", sql) == ['0.3,0.1,100,,"","a,""b",[1],2026-01-01 00:00:00+00']
    assert "no rows" in ask(owner, "a.csv", "FROM data WHERE false").note
    assert rows(owner, "a.csv", "PIVOT data ON region IN ('North') USING sum(amount) -- note") == ["0.3"]
    assert rows(owner, "a.csv", "DESCRIBE data")[0].startswith("region,VARCHAR")


def test_a_result_is_bounded_and_says_what_was_cut(server, owner):
    write_tree(server.root, {"a.csv": SALES, "many.xlsx": workbook(**{f"S{n}": CELLS for n in range(45)})})
    result = ask(owner, "a.csv", "FROM range(100000)")
    shown = result.text.count("\n")
    assert f"only the first {shown} of 100000 rows" in result.note and result.text.endswith(f"\n{shown - 1}")
    wide = ask(owner, "a.csv", "SELECT " + ", ".join(["repeat('é', 9000)"] * 20) + " FROM range(3)")
    assert "a value cut at 4000 characters" in wide.note
    assert max(len(reply.everything.encode()) for reply in (result, wide)) <= 32_000
    assert "other tables: S40" in owner.call("query_table", path="many.xlsx").note


def test_refusals_give_the_next_step(server, owner):
    write_tree(server.root, {"a.zip": zipped({"a.csv": SALES}), "a.pdf": b"%PDF-1.4", "in/a.csv": SALES})
    assert "a glob like a.zip/*.csv" in owner.refusal("query_table", path="a.zip")
    assert "read_file reads it" in owner.refusal("query_table", path="a.pdf")
    assert "is a folder" in owner.refusal("query_table", path="in")
    assert "counts from 1" in owner.refusal("query_table", path="in/a.csv", header_row=-1)
    assert "20 paths at most" in owner.refusal("query_table", path="in/a.csv", other_paths=["in/a.csv"] * 21)


def test_the_tool_is_small_and_keeps_duckdb_out_of_the_server(server, owner):
    (listed,) = (tool for tool in owner.rpc("tools/list")["result"]["tools"] if tool["name"] == "query_table")
    assert len(json.dumps(listed, separators=",:")) < 900
    write_tree(server.root, {"a.csv": SALES})
    ask(owner, "a.csv")
    if (maps := Path(f"/proc/{server.process.pid}/maps")).exists():
        assert "duckdb" not in maps.read_text()
