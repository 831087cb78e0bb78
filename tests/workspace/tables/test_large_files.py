"""A large CSV file is read where it lies. Whatever is odd in it, the answer must be that of a full reading."""

import pytest

from tests.support.server import write_tree
from tests.support.tables import ask, rows, write_parquet

HEADER = "id,day,seen,region,amount,paid,remark\n"
HALF = f"1,2026-01-02,2026-01-02T03:04:05Z,North,0.10,true,{'x' * 400}\n" * 5000
IN_PLACE = "every row below it read"
TOTALS = "SELECT count(*), sum(id), max(day), max(seen), count(DISTINCT region), sum(amount), count(paid) FROM data"


def around(line):
    return HEADER + HALF + line + "\n" + HALF


def totals(count=10001, ids=10001, day="2026-01-02", seen="2026-01-02 03:04:05", amount=1001):
    return f"{count},{ids},{day},{seen},1,{amount},{count}"


CASES = {
    "regular": ('1,2026-01-02,,North,1,true,"a key to it, and\nmore"', totals(), IN_PLACE),
    "padded": ("1 ,2026-01-02,, North ,1.0,true,é", totals(), IN_PLACE),
    "more places": ("1,2026-01-02,,North,0.005,true,", totals(amount=1000.005), IN_PLACE),
    "fraction": ("1.5,2026-01-02,,North,1,true,", totals(ids=10001.5), IN_PLACE),
    "stray": ("1,2026-01-02,,North,oops,true,", totals(amount=1000), "no number (row 5002, like 'oops')"),
    "grouped": ('1,2026-01-02,,North,"1,000.5",true,', totals(amount=2000.5), IN_PLACE),
    "other date": ("1,13/01/2026,,North,1,true,", totals(day="2026-01-13"), "10001 rows read"),
    "offset": ("1,,2026-01-02T03:04:05-01:00,North,1,true,", totals(seen="2026-01-02 04:04:05"), "UTC"),
    "after a gap": ("\n1,2026-01-02,,North,oops,true,", totals(amount=1000), "(row 5003, like 'oops')"),
    "short": ("1,2026-01-02,,North,1,true", totals(), "start at row 5002"),
    "long": ("1,2026-01-02,,North,1,true,a,b", totals(), "more cells than the header names in row 5002"),
    "empty": (",,,,,,", totals(10000, 10000, amount=1000), "10000 rows read"),
    "header": (HEADER.strip(), totals(10000, 10000, amount=1000), "the header again"),
    "subtotal": (",,,Subtotal,500,,", totals(10000, 10000, amount=1000), "row 5002 (totals)"),
    "open quote": ('1,2026-01-02,,North,1,true,"oops', totals(), "never closed"),
}


@pytest.mark.parametrize(("line", "expected", "said"), CASES.values(), ids=CASES)
def test_one_odd_row_in_the_middle(server, owner, line, expected, said):
    write_tree(server.root, {"a.csv": around(line)})
    assert rows(owner, "a.csv", "SELECT count(*) FROM data") == [expected.partition(",")[0]]
    result = ask(owner, "a.csv", TOTALS)
    assert result.text.split("\n")[1] == expected
    assert said in result.note


@pytest.mark.parametrize("cells", ["true,password=Zq81vLm20xPw", 'db_password,"Zq81vLm20xPw"'])
def test_one_secret_in_the_middle(server, owner, cells):
    write_tree(server.root, {"a.csv": around(f"1,,,North,1,{cells}").replace("true,x", "yes,x")})
    result = ask(owner, "a.csv", "SELECT count(*) FROM data WHERE remark LIKE '%Zq81%'")
    assert result.text.endswith("\n0") and "1 secret value masked" in result.note


def test_what_the_ends_show_is_not_read_in_place(server, owner):
    plain = HEADER + HALF + HALF
    files = {"total.csv": plain + ",,,,1000,,\n", "title.csv": "Sales\n" + plain}
    write_tree(server.root, files | {"named.csv": plain.replace("region", "password")})
    for path in files:
        assert rows(owner, path, "SELECT sum(amount) FROM data") == ["1000"]
    assert rows(owner, "named.csv", "SELECT DISTINCT password FROM data") == ["[secret]"]


def test_a_file_in_place_can_be_described_joined_and_numbered(server, owner):
    write_tree(server.root, {"a.csv": around("2,,,South,1,true,")})
    write_parquet(server.root / "b.parquet", "SELECT range AS id, hash(range) AS noise FROM range(400000)")
    assert owner.call("query_table", path="a.csv").text.startswith("## data: a.csv, 10001 rows")
    sql = "SELECT count(*) FROM data JOIN b USING (id) WHERE id = (SELECT max(id) FROM data)"
    assert rows(owner, "a.csv", sql, other_paths=["b.parquet"]) == ["1"]
    assert rows(owner, "a.csv", "SELECT _row FROM data WHERE id = 2") == ["5002"]


def test_a_late_code_makes_its_column_text(server, owner):
    write_tree(server.root, {"a.csv": around("007,,,North,1,true,")})
    assert rows(owner, "a.csv", "SELECT min(id) FROM data") == ["007"]
