"""Slow, idle, abandoned and greedy clients, and a long run of calls."""

import contextlib
import json
import random
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import psutil
import pytest

from tests.support.documents import pdf
from tests.support.server import OWNER_TOKEN, wait_for, write_tree

pytestmark = pytest.mark.slow
# With no literal to look for first, this takes seconds on the file that `haystack` writes.
SLOW_SEARCH = {"pattern": r"\pL\pL\pL\pL\pN", "regex": True}


def haystack(root):
    write_tree(root, {"a.txt": "a", "hay.log": "é words and more words\n" * 4_000_000})


def body_of(tool, arguments):
    params = {"name": tool, "arguments": arguments}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


def request(token, tool, arguments):
    body = body_of(tool, arguments)
    headers = f"Authorization: Bearer {token}\r\nAccept: */*\r\nContent-Type: application/json"
    return f"POST /mcp HTTP/1.1\r\n{headers}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def outcomes(server, tool):
    return [event["outcome"] for event in server.events if event.get("tool") == tool]


def test_idle_and_stalled_connections_hold_nobody_up_and_are_closed(root, serve):
    write_tree(root, {"a.txt": "a", "big.bin": bytes(50 * 2**20)})
    server = serve("--writable")
    process, signed = psutil.Process(server.process.pid), f"HTTP/1.1\r\nAuthorization: Bearer {OWNER_TOKEN}\r\n"
    before = process.num_fds()
    beginnings = [
        b"POST /mcp HTTP/1.1\r\nAuthoriz",
        request(OWNER_TOKEN, "read_file", {"path": "a.txt"})[:-9],
        f"PUT /files/new.txt {signed}Content-Length: 99\r\n\r\nhalf".encode(),
        f"GET /files/big.bin {signed}\r\n".encode(),
    ]
    with contextlib.ExitStack() as connections:
        for beginning in [b""] * 500 + beginnings * 5:
            connections.enter_context(server.connect()).sendall(beginning)
        wait_for(lambda: process.num_fds() > before + 500)
        assert server.owner.call("read_file", path="a.txt").text == "a"
        assert server.owner.call("write_file", path="b.txt", content="b").change
        steady = connections.enter_context(server.connect())
        steady.sendall(beginnings[-1])
        received = 0

        def sip():
            nonlocal received
            received += len(steady.recv(600))  # About 30 KB a second.
            return process.num_fds() < before + 7 and received > 1_900_000

        wait_for(sip, seconds=120)
        while received < 50 * 2**20:
            data = steady.recv(2**20)
            assert data
            received += len(data)
    assert outcomes(server, "download").count("abandoned") == 5
    assert sorted(path.name for path in root.iterdir()) == ["a.txt", "b.txt", "big.bin"]


def test_a_flood_of_searches_queues_then_gets_busy_and_stops_when_its_client_leaves(root, serve):
    haystack(root)
    server = serve()
    greedy = server.person("greedy")
    with contextlib.ExitStack() as connections:
        for _ in range(60):
            connections.enter_context(server.connect()).sendall(request(greedy.token, "search_text", SLOW_SEARCH))
        wait_for(lambda: outcomes(server, "search_text").count("busy") >= 30)
        assert server.owner.call("read_file", path="a.txt").text == "a"
        assert server.owner.call("search_text", pattern="a", path="a.txt").text == "a.txt:1:a"
        assert greedy.call("read_file", path="a.txt").text == "a"
    wait_for(lambda: len(outcomes(server, "search_text")) == 61)
    assert outcomes(server, "search_text").count("abandoned") >= 10
    assert greedy.call("search_text", pattern="a", path="a.txt").text == "a.txt:1:a"


def test_a_soak_of_100_000_mixed_calls_leaks_no_descriptors_or_memory(root, serve):
    files = {f"src/m{number}.py": f"def f{number}(): 'é'\n" * 20 for number in range(20)}
    write_tree(root, files | {"a.pdf": pdf([["a"]]), "a.bin": bytes(99), "big.log": "line\n" * 100_000, ".env": ""})
    server = serve("--writable")
    calls = {
        body_of("read_file", {"path": "src/m1.py"}): 400,
        body_of("read_file", {"path": "big.log", "tail": 2}): 100,
        body_of("read_file", {"path": "a.pdf"}): 30,
        body_of("read_file", {"path": "a.bin"}): 30,
        body_of("read_file", {"path": ".env"}): 100,
        body_of("read_file", {"path": "src/m.py"}): 30,
        body_of("read_file", {"wrong": 1}): 50,
        body_of("read_multiple_files", {"paths": ["src/m2.py", "src"]}): 50,
        body_of("read_binary_file", {"path": "a.bin"}): 50,
        body_of("get_file_info", {"path": "src/m3.py"}): 50,
        body_of("get_link", {"path": "src/m3.py"}): 50,
        body_of("list_files", {}): 10,
        body_of("search_text", {"pattern": "f7"}): 10,
        body_of("get_outline", {"path": "src/m4.py"}): 10,
        body_of("get_history", {"since": "1s"}): 5,
        body_of("write_file", {"path": "out.log", "content": "x\n", "append": True}): 5,
        None: 20,
    }
    headers = {"Authorization": f"Bearer {OWNER_TOKEN}", "Content-Type": "application/json", "Accept": "*/*"}

    def run(seed):
        with contextlib.closing(HTTPConnection("127.0.0.1", server.port, timeout=120)) as connection:
            for body in random.Random(seed).choices(list(calls), list(calls.values()), k=2500):
                connection.request(*(("POST", "/mcp") if body else ("GET", "/files/big.log")), body, headers)
                with connection.getresponse() as response:
                    assert (response.status, b"unexpectedly" in response.read()) == (200, False)

    def use_after(seeds):
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(run, seeds))
        serving = psutil.Process(server.process.pid)
        return {process: (process.num_fds(), process.memory_info().rss) for process in [serving, *serving.children()]}

    warm, soaked = use_after(range(8)), use_after(range(8, 40))
    for process in warm.keys() & soaked.keys():
        assert soaked[process][0] <= warm[process][0] + 12
        assert soaked[process][1] <= warm[process][1] + 15 * 2**20
    assert len(soaked) <= len(warm) + 2
