import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from readroom.limits import MB
from tests.support.server import Server, snapshot, wait_for, write_tree

CLIENTS = 8


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    base = tmp_path_factory.mktemp("workers")
    (base / "data").mkdir()
    with Server(base / "data", base / "state", "--writable", "--workers", 2) as server:
        yield server


def at_once(server, work):
    """Run `work(client, number)` for each client. A new connection for each call spreads them over the workers."""
    clients = [server.client(server.owner.token) for _ in range(CLIENTS)]
    start = threading.Barrier(CLIENTS)

    def run(number):
        clients[number].http.headers["Connection"] = "close"
        start.wait()
        return work(clients[number], number)

    with ThreadPoolExecutor(CLIENTS) as threads:
        return list(threads.map(run, range(CLIENTS)))


def test_400_edits_to_different_lines_all_land(workers):
    write_tree(workers.root, {"lines.txt": "".join(f"<{line} to do>\n" for line in range(400))})

    def work(client, number):
        for line in range(number, 400, CLIENTS):
            edit = {"old_text": f"<{line} to do>", "new_text": f"<{line} done>"}
            client.call("edit_file", path="lines.txt", edits=[edit])

    at_once(workers, work)
    assert (workers.root / "lines.txt").read_text() == "".join(f"<{line} done>\n" for line in range(400))
    assert sum(page.text.count("edit:") for page in workers.owner.pages("get_history", path="lines.txt")) == 400


def test_appends_from_all_clients_land_whole(workers):
    def work(client, number):
        for count in range(10):
            client.call("write_file", path="app.log", content=f"{number} {count}\n", append=True)

    at_once(workers, work)
    expected = [f"{number} {count}" for number in range(CLIENTS) for count in range(10)]
    assert sorted((workers.root / "app.log").read_text().splitlines()) == expected


@pytest.mark.parametrize("exists", [True, False])
def test_of_writers_that_hold_one_version_exactly_one_wins(workers, exists):
    for attempt in range(5):
        path = f"contested-{exists}-{attempt}.txt"
        version = workers.owner.call("write_file", path=path, content="first").version if exists else None

        def work(client, number, path=path, version=version):
            if number % 2:
                return not client.attempt("write_file", path=path, content=str(number), version=version).is_error
            headers = {"If-Match": version} if version else {}
            return client.file("PUT", path, content=str(number), headers=headers).is_success

        won = at_once(workers, work)
        assert won.count(True) == 1
        assert (workers.root / path).read_text() == str(won.index(True))


@pytest.mark.skipif(not psutil.LINUX, reason="needs a count of the bytes that a process has read")
@pytest.mark.parametrize("already_stored", [False, True])
def test_what_the_host_writes_during_a_change_is_kept(serve, root, already_stored):
    server = serve("--writable")
    data = b"x" * 16 * MB
    # A folder is read in name order and deleted in reverse, so c.txt is gone by the time b.txt is reached.
    write_tree(root, {"d/a.txt": "a", "d/b.txt": "b", "d/c.txt": data})
    if already_stored:
        server.owner.call("undo_change", change=server.owner.call("delete_file", path="d", recursive=True).change)
    else:
        server.owner.call("get_history")
    process = psutil.Process(server.process.pid)
    read = process.io_counters().read_chars
    with closing(sqlite3.connect(server.state / "database.readroom")) as database, ThreadPoolExecutor(1) as thread:
        database.execute("BEGIN IMMEDIATE")  # Holds the server between planning the change and making it.
        refusal = thread.submit(server.owner.refusal, "delete_file", path="d", recursive=True)
        wait_for(lambda: process.io_counters().read_chars - read >= len(data))
        expected = snapshot(write_tree(root, {"d/b.txt": "saved from an editor"}))
        database.rollback()
        assert "changed on the host" in refusal.result()
    assert snapshot(root) == expected
