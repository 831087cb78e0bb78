import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.server import Server, write_tree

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


def test_edits_to_a_large_file_all_land(workers):
    filler = "a line that stays\n" * 100_000
    write_tree(workers.root, {"large.txt": "".join(f"<{number} to do>\n" for number in range(CLIENTS)) + filler})

    def work(client, number):
        client.call("edit_file", path="large.txt", edits=[{"old_text": f"<{number} to do>", "new_text": "done"}])

    at_once(workers, work)
    assert (workers.root / "large.txt").read_text() == "done\n" * CLIENTS + filler
