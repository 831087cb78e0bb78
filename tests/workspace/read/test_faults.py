import os
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest

from tests.support.documents import pdf
from tests.support.server import run_cli, wait_for, write_tree


def test_a_workspace_that_vanishes_and_comes_back(root, serve, tmp_path):
    write_tree(root, {"a.txt": "a"})
    server = serve("--writable")
    owner = server.owner
    root.rename(tmp_path / "away")
    for tool, arguments in {"read_file": {}, "search_text": {"pattern": "a"}, "write_file": {"content": "b"}}.items():
        assert "cannot be reached on the host" in owner.refusal(tool, path="a.txt", **arguments)
    assert (owner.http.get("/healthz").status_code, owner.file("GET", "a.txt").status_code) == (503, 503)
    assert "cannot reach its workspace" in run_cli("health", "--port", server.port).stderr
    assert not root.exists()
    (tmp_path / "away").rename(root)
    assert (owner.call("read_file", path="a.txt").text, owner.http.get("/healthz").status_code) == ("a", 200)


def test_a_download_of_a_file_that_shrinks_is_broken_off_not_passed_as_whole(server, owner):
    with (server.root / "a.log").open("wb") as file:
        file.truncate(2**28)
        with owner.http.stream("GET", "/files/a.log") as response, pytest.raises(httpx2.RemoteProtocolError):
            for _ in response.iter_raw():
                file.truncate(0)
    assert '"tool":"download","path":"a.log","read":["a.log"],"outcome":"conflict"' in server.log
    assert owner.file("GET", "a.log").content == b""


def test_a_download_of_a_log_that_rotates_gives_the_old_one_whole(server, owner):
    write_tree(server.root, {"a.log": b"old\n" * 8_000_000, "new": "new\n"})
    with owner.http.stream("GET", "/files/a.log") as response:
        (server.root / "new").replace(server.root / "a.log")
        assert response.read() == b"old\n" * 8_000_000
    assert owner.call("read_file", path="a.log").text == "new\n"


def test_a_file_that_keeps_shrinking_gives_its_text_or_a_clear_error(server, owner):
    text, done = b"line\n" * 2_000_000, threading.Event()
    write_tree(server.root, {"a.log": text})

    def rewrite():
        with (server.root / "a.log").open("r+b", buffering=0) as file:
            while not done.is_set():
                file.truncate(0)
                os.pwrite(file.fileno(), text, 0)

    def seen_to_shrink():
        result = owner.attempt("read_file", path="a.log", offset=200_000, limit=2)
        assert result.text == "line\nline\n" or "shrank while" in result.text or "past the end" in result.text
        return "shrank while it was being read" in result.text

    with ThreadPoolExecutor(1) as thread:
        thread.submit(rewrite)
        try:
            wait_for(seen_to_shrink)
        finally:
            done.set()


def test_a_killed_converter(root, serve):
    write_tree(root, {"long.pdf": pdf([["word " * 20] * 60] * 1500), "short.pdf": pdf([["hello"]])})
    server = serve("--no-index")
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(server.owner.refusal, "read_file", path="long.pdf")
        wait_for(psutil.Process(server.process.pid).children)[0].kill()
        assert "was killed or crashed. Try again" in answer.result()
    assert "hello" in server.owner.call("read_file", path="short.pdf").text
    for idle in psutil.Process(server.process.pid).children():
        idle.kill()
        wait_for(lambda idle=idle: idle.status() == psutil.STATUS_ZOMBIE)
    assert "[page 1500]" in server.owner.call("read_file", path="long.pdf", pages="1500").text
    assert len(list((server.state / "conversions.readroom").iterdir())) == 4  # Each text has its summary.
