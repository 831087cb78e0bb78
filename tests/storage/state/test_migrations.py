"""Each fixture is a dump of what a server of format 1 left: tokens, an OAuth grant, six changes, and a seventh that
it was killed in."""

import json
import re
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.support.faults import Clock, Trigger
from tests.support.server import READROOM, environment, snapshot, wait_for, write_tree

OPTIONS = "--writable", "--oauth", "--public-url", "http://localhost:8000"
FIRST_FILES = {
    "plan.md": "draft\n",
    "app.log": "one\n",
    "old/a.txt": "a\n",
    "old/link": "a\n",
    "old/deep/b.txt": "b\n",
    "docs/x.md": "x\n",
    "pair/first.txt": "old 1\n",
    "pair/second.txt": "old 2\n",
}


@pytest.fixture(params=["sqlite", "postgresql"])
def old(request, root, tmp_path):
    old = json.loads(Path(__file__).with_name(f"format_1_{request.param}.json").read_text())
    write_tree(root, old["workspace"])
    write_tree(tmp_path / "state", old["state"])
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "state/database.readroom")) as database:
            database.executescript("PRAGMA journal_mode=WAL;" + "".join(old["sql"]))
        return old | {"variables": {}}
    url = request.getfixturevalue("postgres").new_database()
    with psycopg.connect(url) as database:
        database.execute("".join(old["sql"]))
    return old | {"variables": {"READROOM_DATABASE_URL": url}}


def assert_history_is_whole(server, old):
    owner = server.client(old["owner"])
    assert re.findall(r"(?m)^change=(\w+)", owner.call("get_history").text) == old["changes"][::-1]
    assert "-draft\n+final" in owner.call("get_history", change=old["changes"][0]).text
    for change in reversed(old["changes"]):
        undo = owner.call("undo_change", change=change).change
        owner.call("undo_change", change=owner.call("undo_change", change=undo).change)
    files = {path: (server.root / path).read_text() for path, (_, content) in snapshot(server.root).items() if content}
    assert files == FIRST_FILES


def test_format_1_opens_whole_when_replicas_start_together(old, serve, tmp_path):
    variables = old["variables"] | Clock(tmp_path, old["time"] - time.time()).variables
    with ThreadPoolExecutor() as threads:
        server, other = threads.map(lambda _: serve(*OPTIONS, token=None, **variables), range(2))
    assert "warning" not in server.log + other.log
    reader, anyone = server.client(old["reader"]), other.client(None).http
    assert reader.call("read_file", path="docs/x.md").text == "x\n"
    assert "denied" in reader.refusal("read_file", path="app.log")
    assert anyone.get(old["link"]).text == "x\n"
    assert other.client(old["oauth"]["access_token"]).call("read_file", path="app.log").text == "one\ntwo\n"
    assert anyone.post("/token", data={"grant_type": "refresh_token", **old["oauth"]}).json()["access_token"]
    assert_history_is_whole(server, old)
    assert server.client(old["editor"]).call("write_file", path="more.txt", content="more").change


def test_a_token_named_host_keeps_working_under_another_name(old, serve, tmp_path):
    renaming = "UPDATE tokens SET name = 'host' WHERE NOT may_write; UPDATE changes SET who = 'host'"
    if url := old["variables"].get("READROOM_DATABASE_URL"):
        with psycopg.connect(url) as database:
            database.execute(renaming)
    else:
        with closing(sqlite3.connect(tmp_path / "state/database.readroom")) as database:
            database.executescript(renaming)
    server = serve(*OPTIONS, token=None, **old["variables"], **Clock(tmp_path, old["time"] - time.time()).variables)
    owner = server.client(old["owner"])
    server.client(old["reader"]).call("read_file", path="docs/x.md")
    assert " host-token read_file: docs/x.md" in owner.call("get_history", reads=True).text
    assert owner.call("get_history", who="host-token").text.count("change=") == len(old["changes"])
    assert len([client for one in owner.http.get("/api/people").json()["people"] for client in one["clients"]]) == 1


@pytest.mark.slow
@pytest.mark.parametrize("statement", ["ALTER TABLE steps", "UPDATE facts"])
def test_a_migration_that_is_killed_loses_nothing(old, serve, root, tmp_path, statement):
    trigger = Trigger(tmp_path, statement)
    trigger.arm()
    command = [*READROOM, "serve", root, "--state-dir", tmp_path / "state", "--port", "0"]
    with subprocess.Popen(command, env=environment(**old["variables"], **trigger.variables)) as process:
        try:
            wait_for(trigger.reached.exists)
        finally:
            process.kill()
    assert_history_is_whole(serve("--writable", token=None, **old["variables"]), old)
