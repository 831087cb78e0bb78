"""Tables as people save them, read without a server."""

import csv
import io
import json
import tempfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readroom.errors import Refusal
from readroom.formats.tables.model import Options, read_tables
from readroom.formats.tables.preparing import Request, prepare
from tests.support.tables import workbook


class Read:
    def __init__(self, data, ending=".csv", table=0, **options):
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as target:
            source.write(data.encode() if isinstance(data, str) else data)
            source.flush()
            prepare(source.fileno(), target.fileno(), Request(ending, False, Options(**options), True))
            self.tables = read_tables(target.fileno())
            self.table = found = self.tables[table]
            target.seek(found.start)
            self.rows = [row[2:] for row in csv.reader(io.StringIO(target.read(found.size).decode(), newline=""))]
        self.names = [column.name for column in found.columns]
        self.types = [column.type for column in found.columns]
        self.note = "; ".join([found.extent, *found.remarks, *(r for column in found.columns for r in column.remarks)])


def column(*cells, name="value", **options):
    text = io.StringIO()
    csv.writer(text).writerows([("label", name), *(("x", cell) for cell in cells)])
    read = Read(text.getvalue(), header_row=1, **options)
    return read.types[1].partition("(")[0], [row[1] for row in read.rows], read.note


HEADER, BODY = "region,units,amount\n", "North,1,10.5\nSüd,2,1200.25\nEast,4,-3\n"
CLEAN = HEADER + BODY
SAVED = {
    "semicolons": ("region;units;amount\r\nNorth;1;10,5\r\nSüd;2;1.200,25\r\nEast;4;-3", ""),
    "tabs": (CLEAN.replace(",", "\t"), ""),
    "bars": (CLEAN.replace(",", " | "), ""),
    "old Mac": (CLEAN.replace("\n", "\r"), ""),
    "declared": ("sep=~\n" + CLEAN.replace(",", "~"), "header in row 2"),
    "apostrophes": (HEADER + "'North',1,10.5\n'Süd',2,'1,200.25'\n'East',4,-3\n", ""),
    "UTF-16": (CLEAN.encode("utf-16"), ""),
    "BOM": (CLEAN.encode("utf-8-sig"), ""),
    "Windows": (CLEAN.encode("cp1252"), "is a guess"),
    "decomposed": (CLEAN.replace("ü", "u\u0308"), ""),
    "NUL": (CLEAN.replace("North", "North\0") + "\n" * 30, ""),
    "title": ("Sales 2026\n\n" + CLEAN, "header in row 3, 3 rows read (4-6); left out row 1"),
    "details": ("Exported:,2026-01-31\nBy:,Pat\n" + CLEAN, "left out rows 1-2 (above the table)"),
    "comment": ("# one, two, three, four\n" + CLEAN, "left out row 1"),
    "margins": (",,,,\n,,,,\n" + "".join(f",{line},\n" for line in CLEAN.splitlines()), "header in row 3"),
    "gaps": (CLEAN.replace("Süd", "\n,,\n  \nSüd"), "3 rows read (2-7); nothing in rows 3-5"),
    "units": (HEADER + ",pcs,EUR\n" + BODY, "left out row 2 (units)"),
    "bracketed units": (HEADER + "(name),(pcs),[EUR]\n" + BODY, "left out row 2 (units)"),
    "groups": (",Sold,\n" + CLEAN, "header in row 2"),
    "header again": (CLEAN.replace("East", HEADER + "East"), "left out row 4 (the header again)"),
    "total": (CLEAN + "Total,7,1207.75\n", "left out row 5 (totals)"),
    "total on top": (HEADER + "Total,7,1207.75\n" + BODY, "left out row 2 (totals)"),
    "unlabelled total": (CLEAN + ",,1207.75\n", "left out row 5 (totals)"),
    "bare total": (CLEAN + "Total,,\n", "left out row 5 (totals)"),
    "subtotals": (
        CLEAN.replace("East", "Subtotal,3,1210.75\nEast") + "East Total,4,-3\nGrand total,7,1207.75\nAudited by Pat\n",
        "left out rows 4, 6-7 (totals)",
    ),
    "notes": (CLEAN + "\nFigures are net\nAsk Pat\n", "left out rows 6-7 (notes below the table)"),
    "source": (CLEAN + "Source: the ledger\n", "left out row 5 (notes below the table)"),
}


@pytest.mark.parametrize(("data", "said"), SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(data, said):
    read = Read(data)
    assert read.names == ["region", "units", "amount"]
    assert read.types == ["VARCHAR", "BIGINT", "DECIMAL(38,2)"]
    assert read.rows == [["North", "1", "10.5"], ["Süd", "2", "1200.25"], ["East", "4", "-3"]]
    assert said in read.note


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("1,234,567.5", "1234567.5"), ("1.234,5", "1234.5"), ("1\u00a0234,5", "1234.5"), ("1'234.50", "1234.5"),
        ("12,34,567", "1234567"), ("$1,234.50", "1234.5"), ("-$5", "-5"), ("($5.25)", "-5.25"), ("$(5)", "-5"),
        ("5,25 €", "5.25"), ("CHF 12.-", "12"), ("12.5%", "0.125"), ("7-", "-7"), ("−7", "-7"), ("１２", "12"),
        ("1.5E+03", "1500"), (".5", ".5"), ("12 kg", "12"), ("+3", "3"), ("0,125", "0.125"),
    ],
)  # fmt: skip
def test_numbers(written, plain):
    kind, cells, note = column(written)
    assert (kind, cells) == ("DECIMAL" if "." in plain else "BIGINT", [plain])
    assert "ambiguous" not in note


@pytest.mark.parametrize(
    "cells",
    [
        ("01201", "90210"), ("12345678901234567890", "1"), ("+4915112345678",), ("1.2.10", "1.3.11"), ("10²",),
        ("10.0.0.1",), ("1001", "1002", "1003", "A17"), ("$5", "€5"), ("NA", "DE"), ("(5",), ("12E45", "7"),
        ("1", "2", "3", "4", "five", "six"), ("31/02/2026",),
    ],
)  # fmt: skip
def test_what_only_looks_like_a_number_or_date_is_kept_as_written(cells):
    assert column(*cells)[:2] == ("VARCHAR", list(cells))


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14", "2026/3/14", "14/03/2026", "3/14/26", "14.3.2026", "14.03.26", "14-Mar-26", "14MAR2026",
        "March 14th, 2026", "Saturday, 14 March 2026", "14. März 2026", "14 de marzo de 2026", "2026年3月14日",
        "20260314", "46095",
    ],
)  # fmt: skip
def test_dates(written):
    assert column(written, name="Order date")[:2] == ("DATE", ["2026-03-14"])


@pytest.mark.parametrize("written", ["3/14/2026 1:05 PM", "2026-03-14T15:35:00+02:30", "14/Mar/2026:08:05:00 -0500"])
def test_times(written):
    assert column(written)[:2] == ("TIMESTAMP", ["2026-03-14 13:05:00"])


def test_an_ambiguous_date_stays_text_until_something_settles_it():
    kind, cells, note = column("03/04/2026")
    assert (kind, cells) == ("VARCHAR", ["03/04/2026"])
    assert "'03/04/2026' is ambiguous: pass date_order" in note
    assert column("03/04/2026", date_order="mdy")[1] == ["2026-03-04"]
    assert column("03/04/2026", "13/04/2026")[1][0] == "2026-04-03"
    assert Read("sent,paid\n03/04/2026,04/13/2026\n").rows == [["2026-03-04", "2026-04-13"]]
    assert column("13/04/2026", "04/13/2026", "03/04/2026")[0] == "VARCHAR"


def test_an_ambiguous_number_is_named_until_something_settles_it():
    _, cells, note = column("1.234")
    assert cells == ["1.234"] and 'decimal="," makes it 1234' in note
    assert column("1.234", decimal=",")[1] == ["1234"]
    assert column("1.234", "2,5")[1] == ["1234", "2.5"]
    settled = Read("units;price\n1.234;2,50\n")
    assert settled.rows == [["1234", "2.50"]] and "ambiguous" not in settled.note
    assert Read(workbook(S=[["a", "b"], [1.234, "2,5"]])).rows == [["1.234", "2.5"]]


def test_a_stray_value_is_named_and_kept_beside_its_column():
    read = Read("id,amount\n1,2.5\n2,N/A\n3,about 4\n4,1\n5,2\n")
    assert read.names == ["id", "amount", "amount_text"]
    assert read.rows[1:3] == [["2", "", "N/A"], ["3", "", "about 4"]]
    assert "1 value like 'N/A' read as NULL" in read.note and "(row 4, like 'about 4')" in read.note
    assert "no date (row 4, like '2026-02-30')" in column("2026-01-01", "2026-01-02", "2026-02-30")[2]


def test_other_types_and_rival_spellings():
    assert column("true", "FALSE")[0] == "BOOLEAN"
    assert column("09:30:00")[0] == "TIME"
    assert column("0.123456789012")[0] == column("1e+30")[0] == "DOUBLE"
    assert column("12", name="date")[0] == "BIGINT"
    assert "like 'NORTH' and 'North.'" in column("North.", "NORTH")[2]


def test_a_row_that_is_only_called_total_is_kept_and_named():
    read = Read("firm,sales\nShell,5\nBP,7\nTotal,9\nEni,1\n")
    assert len(read.rows) == 4 and "kept row 4, labelled like a total" in read.note


@pytest.mark.parametrize(
    ("text", "names", "count"),
    [
        ("North,1\nSouth,2\n", ["column1", "column2"], 2),
        ("a,A,,_row\nw,x,y,z\n", ["a", "A_2", "column3", "_row_2"], 1),
        (",value\n0,5\n1,6\n", ["column1", "value"], 2),
        ("region,2025,2026\nNorth,5,6\n", ["region", "2025", "2026"], 1),
        ("region,2026-01-31\nNorth,5\n", ["region", "2026-01-31"], 1),
        (",2025,,2026,\nid,in,out,in,out\nN,1,2,3,4\n", ["id", "2025 in", "2025 out", "2026 in", "2026 out"], 1),
        ("amount\n1,5\n2,5\n", ["amount"], 2),
        ("name\nPat\nSam\n", ["name"], 2),
        ("name,city,note\nPat,,\nSam,Oslo,\nKim,,\n", ["name", "city", "note"], 3),
        ("a,b\n", ["a", "b"], 0),
    ],
)  # fmt: skip
def test_headers(text, names, count):
    read = Read(text)
    assert (read.names, len(read.rows)) == (names, count)


def test_the_caller_can_name_the_header():
    assert Read("Pat,Oslo\nSam,Rome\n", header_row=0).rows == [["Pat", "Oslo"], ["Sam", "Rome"]]
    assert Read("x,y\n" * 70 + "a,b\n1,2\n", header_row=71).names == ["a", "b"]
    with pytest.raises(Refusal, match="header_row is 9, but that row is empty"):
        Read(CLEAN, header_row=9)


def test_ragged_rows_and_stray_quotes_lose_nothing():
    read = Read("a,b,c\n1,2,3\n4,5\n6,7,8,9\n1,1,1\n")
    assert read.rows[1:3] == [["4", "5", "", ""], ["6", "7", "8", "9"]]
    assert "more cells than the header names in row 4" in read.note and "start at row 3" in read.note
    read = Read('id,item\n1,"two\nlines"\n2,"open\n3,plain\n4,"a, b"\n5,6" nail\n')
    assert [row[1] for row in read.rows] == ["two\nlines", '"open', "plain", "a, b", '6" nail']
    assert "a quote in line 4 is never closed" in read.note
    assert Read('id,item\n1,"say \\"hi\\", Pat"\n').rows == [["1", 'say "hi", Pat']]
    assert Read('zip,n\n="007",1\n').rows == [["007", "1"]]


def test_encodings():
    assert Read("name,n\nПривет,1\n".encode("koi8-r"), encoding="koi8-r").rows == [["Привет", "1"]]
    assert "some bytes are not utf-8" in Read(CLEAN.encode("cp1252"), encoding="utf-8").note


def test_sheets():
    def arrange(book):
        sheet = book["Sales"]
        sheet.merge_cells("B4:B5")
        sheet.merge_cells("E4:E5")
        sheet["C4"].number_format = sheet["C5"].number_format = "00000"
        sheet.row_dimensions[5].hidden = True

    body = [[None, "region", "zip", "day", "fee", "due"], [None, "North", 1201, date(2026, 1, 2), 0.1 + 0.2, "=1+1"]]
    read = Read(workbook(arrange, Sales=[["Report"], [], *body, [None, None, 90210, date(2026, 1, 3)]]))
    assert read.rows == [["North", "01201", "2026-01-02", "0.3", ""], ["North", "90210", "2026-01-03", "", ""]]
    assert all(said in read.note for said in ("header in row 3", "hidden row 5", "1 formula saved without a result"))
    read = Read(workbook(S=[list("abcd"), [datetime(2026, 1, 2, 3, 4), time(5, 6), timedelta(hours=30), True]]))
    assert read.rows == [["2026-01-02 03:04:00", "05:06:00", "30:00:00", "True"]]
    assert Read(workbook(A=[["x", "y"]], B=[["x", "y"], ["a", "b"], [1, 2]]), table=1, header_row=2).names == ["a", "b"]


RECORDS = [{"id": 1, "user": {"name": "Pat"}, "tags": ["a", 0.5]}, {"id": 2, "user": {"name": "Sam"}, "tags": None}]


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        (json.dumps(RECORDS), ".json"),
        (json.dumps(RECORDS, indent=1), ".txt"),
        (json.dumps({"page": 1, "result": {"items": RECORDS}}), ".json"),
        (json.dumps({"page": 1, "items": RECORDS}), ""),
        ("// Users\n" + json.dumps(RECORDS)[:-1] + ",]", ".json"),
        ("\n".join(map(json.dumps, RECORDS)), ".json"),
        ("\r\n\r\n".join(map(json.dumps, RECORDS))[:-1] + ",}", ".jsonl"),
        ("".join(json.dumps(record, indent=1) for record in RECORDS), ".jsonl"),
    ],
)
def test_json(text, ending):
    read = Read(text, ending)
    assert read.names == ["id", "user.name", "tags"]
    assert read.rows == [["1", "Pat", '["a",0.5]'], ["2", "Sam", ""]]


def test_other_shapes_of_json():
    assert Read('{"a": {"n": 1}, "b": {"n": 2}}', ".json").rows == [["a", "1"], ["b", "2"]]
    assert Read('{"x": [1, 2], "y": [3, 4]}', ".json").rows == [["1", "3"], ["2", "4"]]
    assert Read('[["x", "y"], [1, 2]]', ".json").names == ["x", "y"]
    assert Read('{"x": 1}', ".json").rows == Read("[1]", ".json").rows == [["1"]]
    read = Read('{"n": 1}\n' + "oops\n" * 30 + '{"n": 2, "late": true}\n{"n": ', ".jsonl")
    assert read.rows == [["1", ""], ["2", "true"]] and "left out rows 2-31, 33 (not valid JSON)" in read.note


@pytest.mark.parametrize(
    ("data", "ending", "cause"),
    [
        ("", ".csv", "it is empty"),
        ("\n,,\n", ".csv", "holds no table"),
        ("<html><table>", ".xls", "HTML"),
        (bytes(range(256)) + bytes(300), ".csv", "not CSV"),
        ('[{"a": 1},\n{"a" 2}]', ".json", "not valid JSON at line 2"),
        ("oops\n", ".jsonl", "line 1 is not JSON"),
        ("[" * 100_000, ".json", "nested too deeply"),
        ("a," * 3000 + "\n", ".csv", "over 2,000 columns"),
        (b"PAR1" + bytes(50), ".parquet", "damaged or encrypted Parquet"),
        (b"SQLite format 3\0" + b"x" * 200, ".db", "damaged SQLite"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusals_name_the_cause(data, ending, cause):
    with pytest.raises(Refusal, match=cause):
        Read(data, ending)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.text('ab ,;"\n|', max_size=6), st.integers(-(10**10), 10**10)), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_what_a_writer_of_csv_wrote_is_read_back(records, separator, marks):
    text = io.StringIO()
    expected = [(f"x{words}x", Decimal(cents) / 100) for words, cents in records]
    written = [(words, f"{amount:,.2f}".translate(str.maketrans(",.", marks))) for words, amount in expected]
    csv.writer(text, delimiter=separator).writerows([("note", "amount"), *written])
    assert [(words, Decimal(amount)) for words, amount in Read(text.getvalue()).rows] == expected
