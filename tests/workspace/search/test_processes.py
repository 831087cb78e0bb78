"""The processes that a search starts, and the CPUs that they run on."""

import contextlib
import json
import platform
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.documents import pdf
from tests.support.programs import program
from tests.support.server import OWNER_TOKEN, wait_for, write_tree

BOOK = pdf([["word " * 20] * 60] * 1500)


def converters(server):
    found = []
    for child in psutil.Process(server.process.pid).children():
        with contextlib.suppress(psutil.Error):
            found += [child] if child.cmdline()[-1:] == ["readroom.formats.conversion"] else []
    return found


def test_a_search_that_is_given_up_ends_its_conversions(root, serve):
    write_tree(root, {"book.pdf": BOOK})
    server = serve("--no-index")  # Whose own conversions would be counted too.
    call = {"name": "search_text", "arguments": {"pattern": "needle"}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    with server.connect() as connection:
        connection.sendall(
            f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {OWNER_TOKEN}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        (converter,) = wait_for(lambda: converters(server))
        converter.suspend()  # So it cannot end by finishing.
        children = psutil.Process(server.process.pid).children()
        assert {below.name() for child in children for below in child.children(recursive=True)} <= {"tesseract"}
    wait_for(lambda: not converter.is_running())


def test_a_converter_that_dies_fails_one_file_only(root, serve):
    write_tree(root, {"book.pdf": BOOK, "a.txt": "needle"})
    server = serve("--no-index")  # Whose own conversions would be counted too.
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(server.owner.call, "search_text", pattern="needle")
        wait_for(lambda: converters(server))[0].kill()
        assert answer.result().everything == "a.txt:1:needle\n[skipped 1 failed conversion (book.pdf)]"


@pytest.mark.slow
def test_a_document_that_timed_out_is_not_tried_again(root, serve):
    write_tree(root, {"book.pdf": BOOK})
    server = serve("--no-index")  # Whose own conversions would be counted too.
    expected = "[no matches; skipped 1 timed-out conversion (book.pdf)]"
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(server.owner.call, "search_text", pattern="word")
        wait_for(lambda: converters(server))[0].suspend()
        assert answer.result().everything == expected
    assert server.owner.call("search_text", pattern="word").everything == expected
    assert not converters(server)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_binary_file_is_not_read_whole(server, owner):
    def bytes_read():
        return sum(child.io_counters().read_chars for child in psutil.Process(server.process.pid).children())

    write_tree(server.root, {"a.dat": b"\0\1\2\3" * 2_000_000})
    owner.call("search_text", pattern="needle")  # Whatever is imported is imported now.
    before = bytes_read()
    assert "1 binary file" in owner.call("search_text", pattern="needle").note
    assert bytes_read() - before < 1_000_000


@pytest.mark.slow
@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="needs Linux on x86-64")
def test_a_cpu_without_sse42(root, serve, tmp_path):
    old_python = tmp_path / "old_python"
    old_python.write_text(
        f'#!/bin/sh\nexec {shlex.join([program("qemu-x86_64"), "-cpu", "kvm64", sys.executable])} "$@"'
    )
    old_python.chmod(0o755)
    # The server starts its children with `sys.executable`.
    start = (
        f"import runpy, sys; sys.executable = {str(old_python)!r}; del sys.argv[1:4]; "
        "runpy.run_module('readroom', run_name='__main__')"
    )
    write_tree(root, {"a.log": "some hay\n" * 300_000 + "needle AB12\n"})
    server = serve("--search-time", "60s", wrapper=[sys.executable, "-c", start])
    for pattern in ("needle", r"[A-Z]{2}\d\d"):
        assert server.owner.call("search_text", pattern=pattern, regex=True).text == "a.log:300001:needle AB12"
    assert any("kvm64" in child.cmdline() for child in psutil.Process(server.process.pid).children())
