"""Starting workers, and stopping with transfers under way."""

import socket
import sys
from pathlib import Path

import httpx2
import psutil
import pytest

from tests.support import server as harness
from tests.support.server import wait_for, write_tree

SIZE = 64_000_000  # More than the sockets between the two ends can hold.


@pytest.fixture
def large_file(root):
    with (root / "large.bin").open("wb") as file:
        file.truncate(SIZE)
    return "/files/large.bin"


def refuses_connections(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) != 0


def test_workers_import_nothing_from_the_served_folder(serve, root, monkeypatch):
    write_tree(root, dict.fromkeys(["signal.py", "pickle.py"], "open('imported', 'w').close()\n"))
    monkeypatch.setattr(harness, "READROOM", [Path(sys.executable).with_name("readroom")])
    server = serve("--workers", 2, folders=".", wrapper=["sh", "-c", 'cd "$0" && exec "$@"', root])
    assert "imported" not in server.owner.call("list_files").text


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, which spreads connections")
def test_connections_are_spread_and_a_killed_worker_is_replaced(serve):
    server = serve("--workers", 2)

    def busy_workers():
        clients = [server.client(server.owner.token) for _ in range(30)]
        for client in clients:
            client.call("get_file_info", path=".")
        children = psutil.Process(server.process.pid).children()
        return {child for child in children if any(held.status == "ESTABLISHED" for held in child.net_connections())}

    first, second = busy_workers()
    first.kill()
    (_replacement,) = busy_workers() - {first, second}
    assert "A worker ended" in server.log


def test_a_download_finishes_during_a_shutdown(serve, large_file):
    server = serve()
    with server.owner.http.stream("GET", large_file) as response:
        server.process.terminate()
        wait_for(lambda: refuses_connections(server))
        assert sum(map(len, response.iter_bytes())) == SIZE
    assert server.process.wait(20) == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_stalled_download_cannot_prevent_a_shutdown(serve, large_file, workers):
    server = serve("--workers", workers)
    with server.owner.http.stream("GET", large_file) as response:
        server.process.terminate()
        assert server.process.wait(25) == 0
        with pytest.raises(httpx2.TransportError):
            response.read()
