"""A query sees the masked tables that it was handed, and nothing else."""

import json

import pytest

from tests.support.server import Server, snapshot, write_tree
from tests.support.tables import ask, database, rows, workbook, write_parquet

PASSWORD = "Zq81vLm20xPw"
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
REFUSED = [
    "COPY data TO '{outside}/new.csv'",
    "COPY (SELECT 1) TO '{file}'",
    "SELECT 1; COPY (SELECT 1) TO '{file}'",
    "SELECT 1) TO '{file}' --",
    "SELECT 1; SELECT 2",
    "EXPORT DATABASE '{outside}/dump'",
    "ATTACH '{outside}/new.db'",
    "INSTALL '{outside}/none.duckdb_extension'",
    "LOAD '{outside}/none.duckdb_extension'",
    "SET enable_external_access = true",
    "PRAGMA database_list",
    "CALL duckdb_settings()",
    "EXPLAIN ANALYZE FROM data",
    "CREATE TABLE kept AS FROM data",
    "WITH gone AS (DELETE FROM data RETURNING *) FROM gone",
    "SHOW ALL TABLES",
    "FROM read_csv('{outside}/private.csv')",
    "FROM read_text('{file}')",
    "FROM read_blob('/dev/fd/7')",
    "FROM '{outside}/private.csv'",
    "DESCRIBE '{file}'",
    "SELECT (FROM glob('{outside}/*'))",
    "FROM query('FROM duckdb_settings()')",
    "FROM query_table('pg_settings')",
    "FROM duckdb_settings()",
    "FROM range((SELECT count(*) FROM duckdb_extensions()))",
    "FROM duckdb_views",
    "FROM pg_catalog.pg_settings",
    "FROM information_schema.views",
    "FROM pg_settings, (WITH pg_settings AS (SELECT 1) SELECT 1)",
    "FROM '{file}', (WITH \"{file}\" AS (SELECT 1) SELECT 1)",
    "SELECT current_setting('allowed_paths')",
    "SELECT ('secret_directory').\"CURRENT_SETTING\"()",
    "SELECT error(system.main.current_setting('allowed_paths')::VARCHAR)",
    "SELECT json_serialize_plan('FROM duckdb_settings()')",
    "SELECT pg_get_viewdef(1)",
    "SELECT getenv('HOME')",
    "SELECT '127.0.0.1'::INET",
    "SELECT " + "(SELECT " * 400 + "1" + ")" * 400,
]


@pytest.mark.parametrize("repeats", [1, 50_000], ids=["loaded", "in place"])
def test_a_query_can_open_write_and_learn_nothing(server, owner, tmp_path, repeats):
    write_tree(server.root, {"a.csv": "n,remark\n" + f"1,{'x' * 100}\n" * repeats})
    write_tree(tmp_path, {"private.csv": "word\nconfidential\n"})
    before = snapshot(server.root), snapshot(tmp_path)
    for template in REFUSED:
        sql = template.format(outside=tmp_path, file=server.root / "a.csv")
        said = owner.refusal("query_table", path="a.csv", sql=sql)
        assert "confidential" not in said and "xxx" not in said and ".duckdb" not in said, sql
        assert "{" in template or "/" not in said, said
    assert (snapshot(server.root), snapshot(tmp_path)) == before
    assert rows(owner, "a.csv", "SELECT sum(n) FROM data") == [str(repeats)]


def test_nothing_of_one_query_is_left_for_the_next(server, owner):
    write_tree(server.root, {"hr/pay.csv": "n\n1\n", "open/a.csv": "n\n2\n"})
    ask(owner, "open/a.csv", "FROM pay", other_paths=["hr/pay.csv"])
    limited = server.person("analyst", "--path", "open")
    assert "There is no table pay" in limited.refusal("query_table", path="open/a.csv", sql="FROM pay")
    limited.refusal("query_table", path="open/a.csv", other_paths=["hr/pay.csv"])
    result = ask(limited, "**/*.csv")
    assert result.text == "n,filename\n2,open/a.csv" and "hr" not in result.note


def write_secrets(root):
    cells = [["user", "password", "remark"], ["pat", PASSWORD, f"use {TOKEN}"], ["sam", "letmein", "none"]]
    values = ", ".join(str(tuple(row)) for row in cells[1:])
    files = {
        "a.csv": "".join(",".join(row) + "\n" for row in cells),
        "a.json": json.dumps([dict(zip(cells[0], row, strict=True)) for row in cells[1:]]),
        "a.xlsx": workbook(S=cells),
        "a.db": database(f"CREATE TABLE t(user, password, remark); INSERT INTO t VALUES {values}"),
    }
    write_tree(root, files)
    write_parquet(root / "a.parquet", f"FROM (VALUES {values}) t(user, password, remark)")
    return [*files, "a.parquet"]


def test_every_format_is_masked_before_the_query_sees_it(server, owner):
    for path in write_secrets(server.root):
        result = ask(owner, path)
        assert result.text.split("\n")[1:] == ["pat,[secret],use [secret]", "sam,[secret],none"], path
        assert "3 secret values masked" in result.note
        sql = "SELECT max(length(password)), count(*) FILTER (password LIKE 'Z%' OR remark LIKE '%ghp%') FROM data"
        assert rows(owner, path, sql) == ["8,0"]
        assert "'[secret]'" in owner.refusal("query_table", path=path, sql="SELECT password::INT FROM data")


def test_no_way_of_reading_lifts_a_mask(server, owner):
    write_secrets(server.root)
    write_tree(server.root, {"b.xlsx": workbook(S=[["name", "kind", "value"], ["smtp_password", "text", "letmein"]])})
    for path in ("a.csv", "a.xlsx", "b.xlsx"):
        for header_row in range(4):
            said = owner.attempt("query_table", path=path, header_row=header_row).everything
            assert not any(secret in said for secret in (PASSWORD, TOKEN, "letmein")), said
    assert "it is in utf-8, not utf-16" in owner.refusal("query_table", path="a.csv", encoding="utf-16")


def test_secrets_in_settings_nested_values_and_bytes(server, owner):
    files = {
        "settings.xlsx": workbook(S=[["db_password", PASSWORD], ["smtp_password", "letmein"], ["host", "db"]]),
        "nested.json": json.dumps([{"db": {"password": 482915}, "env": [{"name": "API_KEY", "value": PASSWORD}]}]),
        "bytes.db": database(f"CREATE TABLE t(b); INSERT INTO t VALUES (CAST('{TOKEN}' AS BLOB))"),
    }
    write_tree(server.root, files)
    selects = [f"[{{'password': '{PASSWORD}'}}]", f"'{TOKEN}'::BLOB", "482915 AS password", f'1 AS "{TOKEN}"']
    selects.append("'smtp_password' AS name, 'letmein' AS value")
    for number, select in enumerate(selects):
        write_parquet(server.root / f"{number}.parquet", "SELECT " + select)
    for path in server.root.iterdir():
        said = ask(owner, path.name).everything
        assert "masked as [secret]" in said, said
        assert not any(secret in said for secret in (PASSWORD, TOKEN, "letmein", "482915")), said


def test_expose_lifts_the_masks_of_its_paths_only(root, tmp_path):
    write_secrets(root / "open")
    write_secrets(root / "shut")
    with Server(root, tmp_path / "state", "--expose", "open") as server:
        for name in ("a.csv", "a.json", "a.parquet"):
            assert PASSWORD in ask(server.owner, f"open/{name}").text
            assert PASSWORD not in ask(server.owner, f"shut/{name}").text


@pytest.mark.slow
def test_endless_and_huge_queries_are_stopped(server, owner):
    write_tree(server.root, {"a.csv": "n\n1\n"})
    endless = "range(1000000000000000)"
    assert "of very many rows" in ask(owner, "a.csv", f"FROM {endless}").note
    assert "memory" in owner.refusal("query_table", path="a.csv", sql=f"SELECT list(range) FROM {endless}")
    assert "stopped after 30" in owner.refusal("query_table", path="a.csv", sql=f"SELECT sum(range) FROM {endless}")
    assert rows(owner, "a.csv") == ["1"]
