"""The record of reads."""

import contextlib
import io
import itertools
import json
import os
import re
import sqlite3

import pytest
from PIL import Image

from readroom.access import readers, usage
from readroom.access.callers import THE_OWNER
from readroom.access.readers import Question
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder
from readroom.telemetry.calls import note_read
from tests.support.containers import zip_of
from tests.support.documents import pdf
from tests.support.postgres import Postgres
from tests.support.server import wait_for, write_tree

NAMES = (f"reads{number}" for number in itertools.count())


def recorded(owner, **filters):
    found = owner.http.get("/api/reads", params=filters).json()["reads"]
    return {(row["tool"], row["path"]): row["times"] for row in found}


@pytest.fixture
def reader(server):
    name = next(NAMES)
    client = server.client(server.owner.http.post(f"/api/people/add?name={name}&write=true").json()["token"])
    client.recorded = lambda: recorded(server.owner, who=name)
    client.name = name
    return client


def picture():
    Image.new("RGB", (8, 8)).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def test_every_way_out_is_recorded_by_the_real_path(server, owner, reader):
    files = {"a.md": "# Heading\n", "b.md": "# quince\n", "t.csv": "n\n1\n", "p.pdf": pdf(["one"]), "i.png": picture()}
    write_tree(server.root, {**files, "z.zip": zip_of({"m.txt": "member"}), "app.log": "one\n", "big": b"x" * 2**21})
    (server.root / "link.md").symlink_to("a.md")
    first = owner.call("write_file", path="h.txt", content="one\n")
    second = owner.call("write_file", path="h.txt", content="two\n", version=first.version)
    follow = owner.call("read_file", path="app.log", tail=1).follow
    (server.root / "app.log").write_text("one\ntwo\n")
    calls = [
        ("read_file", {"path": "link.md"}, ["a.md"]),
        ("read_file", {"path": "z.zip/m.txt"}, ["z.zip/m.txt"]),
        ("read_file", {"path": "i.png"}, ["i.png"]),
        ("read_file", {"path": "app.log", **follow}, ["app.log"]),
        ("read_file", {"path": "h.txt", "version": first.version}, ["h.txt"]),
        ("read_multiple_files", {"paths": ["link.md", "b.md", "missing"]}, ["a.md", "b.md"]),
        ("read_binary_file", {"path": "link.md"}, ["a.md"]),
        ("read_binary_file", {"path": "p.pdf", "page": 1}, ["p.pdf"]),
        ("search_text", {"pattern": "quince"}, ["b.md"]),
        ("search_text", {"pattern": "(Head.*)", "regex": True, "count": True}, ["a.md"]),
        ("find_passages", {"query": "quince"}, ["b.md"]),
        ("query_table", {"path": "t.csv", "sql": "SELECT * FROM data"}, ["t.csv"]),
        ("get_outline", {}, ["a.md", "b.md"]),
        ("get_history", {"change": second.change}, ["h.txt"]),
        ("undo_change", {"change": second.change, "dry_run": True}, ["h.txt"]),
        ("edit_file", {"path": "link.md", "edits": [{"old_text": "H", "new_text": "h"}], "dry_run": True}, ["a.md"]),
    ]
    expected = {("resources/read", "a.md"), ("download", "big"), ("download by link", "a.md"), ("api/preview", "b.md")}
    for tool, arguments, paths in calls:
        reader.call(tool, **arguments)
        assert set(paths) <= set([event for event in server.events if event.get("tool") == tool][-1]["read"]), tool
        expected |= {(tool, path) for path in paths}
    reader.rpc("resources/read", uri="file:///link.md")
    reader.file("GET", "big")
    server.client(None).http.get(reader.call("get_link", path="link.md").text)
    reader.http.get("/api/preview?path=b.md")
    found = reader.recorded()
    assert {way for way in found if way[0] != "get_outline" or way[1].endswith(".md")} == expected
    assert set(found.values()) == {1}


def test_what_gives_no_content_is_not_recorded(server, reader):
    write_tree(server.root, {"a.md": "# a\n", ".env": "A=1\n", "big": b"x" * 2**21})
    for tool in ("get_file_info", "get_link", "read_binary_file"):
        reader.call(tool, path="big")
    reader.call("list_files")
    reader.call("search_text", pattern="a", files_only=True)
    reader.call("search_text", pattern="a", count=True)
    reader.refusal("read_file", path=".env")
    etag = reader.file("HEAD", "a.md").headers["etag"]
    assert reader.file("GET", "a.md", headers={"If-None-Match": etag}).status_code == 304
    assert reader.recorded() == {}


def test_a_batch_records_only_the_files_that_fitted(server, reader):
    files = {f"{number}.txt": "line\n" * 300 for number in range(6)}
    write_tree(server.root, files)
    sent = re.findall("==> (.*) <==", reader.call("read_multiple_files", paths=list(files), max_bytes=4000).text)
    assert 0 < len(sent) < 6 and reader.recorded() == {("read_multiple_files", path): 1 for path in sent}


def test_repeats_are_folded_and_long_answers_are_paged(server, owner, reader):
    paths = [f"paged/{'long' * 40}{number}.txt" for number in range(230)]
    write_tree(server.root, {**dict.fromkeys(paths, "hit\n"), "paged.txt": "a", os.fsdecode(b"odd\xff"): "rare\n"})
    reader.pages("search_text", pattern="hit")
    reader.call("search_text", pattern="rare")
    for _ in range(3):
        reader.call("read_file", path="paged.txt")
    logged = [event for event in server.events if event.get("who") == reader.name]
    assert {path for event in logged for path in event["read"]} > set(paths)
    assert max(len(json.dumps(event)) for event in logged) < 4096
    pages = owner.pages("get_history", reads=True, path="paged", who=reader.name, since="1h")
    assert sorted(line.split()[-1] for page in pages for line in page.text.splitlines()) == sorted(paths)
    assert len(pages) > 1 and max(len(page.text) for page in pages) <= 32_000
    assert "read_file: paged.txt (3 times since " in owner.call("get_history", reads=True, path="paged.txt").text
    assert owner.call("get_history", reads=True, who="nobody\0").note == "[no reads]"
    assert server.cli("reads", "--by", "person", "--who", reader.name).split()[-3:] == ["234", "232", reader.name]
    assert server.cli("reads", "./paged.txt", "--since", "1h").split()[-4:] == [
        reader.name,
        "-",
        "read_file",
        "paged.txt",
    ]


def test_reads_outlive_a_stop_and_end_at_their_age(serve, root):
    write_tree(root, {"a.md": "a", "b.md": "b", "c.md": "c"})
    server = serve()
    server.owner.call("read_multiple_files", paths=["a.md", "b.md", "c.md"])
    server.stop()
    with contextlib.closing(sqlite3.connect(StateFolder(server.state).database)) as connection:
        with connection:
            connection.execute("UPDATE reads SET id = '0', last = last - 7200 WHERE path = ?", [b"a.md"])
        again = serve("--reads-age", "1h", "--deny", "c.md")
        assert recorded(again.owner) == {("read_multiple_files", "b.md"): 1}
        wait_for(lambda: connection.execute("SELECT count(*) FROM reads").fetchone() == (2,))


def test_workers_share_rows_in_postgresql_and_reads_wait_out_an_outage(serve, root):
    deep = "/".join(os.urandom(100).hex() for _ in range(16))  # Too long for one of its indexes.
    write_tree(root, {"a.md": "a", deep: "b"})
    with Postgres() as postgres:
        server = serve("--workers", 2, READROOM_DATABASE_URL=postgres.new_database())
        owners = [server.client(server.owner.token) for _ in range(8)]
        server.owner.call("read_file", path=deep)
        for owner in owners:
            owner.call("read_file", path="a.md")
        postgres.stop()
        for owner in owners:
            owner.call("read_file", path="a.md")
        wait_for(lambda: "Reads are not being stored" in server.log)
        postgres.start()
        wait_for(lambda: recorded(server.owner) == {("read_file", "a.md"): 16, ("read_file", deep): 1})
        assert server.owner.http.get("/api/reads?by=person").json()["reads"][0]["files"] == 2
        assert server.owner.http.get("/api/people").json()["people"][0]["last_used"]
        server.stop()


def test_what_finds_no_room_or_no_database_is_counted(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr("readroom.limits.WAITING_READS", 3)
    state = StateFolder(tmp_path / "state")
    state.create()
    with contextlib.closing(Database(state, None)) as database:
        record = usage.Usage(database)
        with record.running(), record.call(THE_OWNER, "search_text"):
            for number in range(5):
                note_read(str(number))
        assert (len(readers.newest_first(database, Question(), 0, 9)), readers.lost_since(database, 0)) == (3, 2)
        with database.transaction() as connection:
            connection.exec_driver_sql("DROP TABLE reads")
        with record.running(), record.call(THE_OWNER, "read_file"):
            note_read("a")
    assert "1 read could not be stored" in capfd.readouterr().err
