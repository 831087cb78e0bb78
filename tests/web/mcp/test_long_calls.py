"""Progress and cancelling. A call is made long by freezing the child processes that will do its work."""

import contextlib
import json
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.documents import pdf
from tests.support.server import READROOM, environment, wait_for, write_tree

HELLO = {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
SEARCH = {"name": "search_text", "arguments": {"pattern": "needle", "glob": "*.txt"}}


def read(path):
    return {"name": "read_file", "arguments": {"path": path}}


# A call that starts the children, and one that needs them again.
WORK = {"search": (SEARCH, SEARCH), "conversion": (read("a.pdf"), read("b.pdf"))}


def request(params, request_id=1):
    return {"jsonrpc": "2.0", "id": request_id, "method": "tools/call", "params": params}


def with_progress(params):
    return params | {"_meta": {"progressToken": 0}}


def events(response):
    return (line.removeprefix("data: ") for line in response.iter_lines() if line.startswith("data: "))


@pytest.fixture(autouse=True)
def _files(root):
    write_tree(root, {"a.txt": "needle\n", "a.pdf": pdf([["first"]]), "b.pdf": pdf([["second"]])})


@contextlib.contextmanager
def frozen_children(pid):
    """Gives a function that tells whether every child of some pool has ended."""
    pools = defaultdict(list)
    for child in psutil.Process(pid).children():
        pools[tuple(word for word in child.cmdline() if word.startswith("readroom"))].append(child)
        child.suspend()
    try:
        yield lambda: any(not any(child.is_running() for child in pool) for pool in pools.values())
    finally:
        for pool in pools.values():
            for child in pool:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.resume()


def post(server, params, revision, accept="application/json, text/event-stream"):
    headers = {"MCP-Protocol-Version": revision, "Accept": accept}
    if revision >= "2026":
        meta = {"protocolVersion": revision, "clientCapabilities": {}}
        meta = {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}
        params = params | {"_meta": meta | params.get("_meta", {})}
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": params["name"]}
    return server.owner.http.stream("POST", "/mcp", json=request(params), headers=headers)


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_a_long_call_becomes_a_stream_of_progress_and_a_brief_one_stays_json(serve, revision):
    server = serve()
    server.owner.call("read_file", path="a.pdf")
    with post(server, with_progress(read("a.txt")), revision) as brief:
        assert brief.headers["content-type"] == "application/json"
    with contextlib.ExitStack() as stack:
        with frozen_children(server.process.pid):
            response = stack.enter_context(post(server, with_progress(read("b.pdf")), revision))
            messages = map(json.loads, events(response))
            told = [next(messages)["params"] for _ in range(2)]
        assert response.headers["content-type"] == "text/event-stream"
        assert [(params["progressToken"], params["progress"]) for params in told] == [(0, 1), (0, 2)]
        assert "second" in list(messages)[-1]["result"]["content"][0]["text"]


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_gets_the_progress_and_then_the_result(serve, mode):
    server, told = serve(), []
    server.owner.call("read_file", path="a.pdf")

    async def call(freeze):
        async def on_progress(progress, _total, _message):
            told.append(progress)
            freeze.close()

        async with (
            httpx2.AsyncClient(headers=server.owner.http.headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
        ):
            return await client.call_tool("read_file", {"path": "b.pdf"}, progress_callback=on_progress)

    with contextlib.ExitStack() as freeze:
        freeze.enter_context(frozen_children(server.process.pid))
        assert "second" in anyio.run(call, freeze).content[0].text
    assert told[0] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "accept"), [(SEARCH, "application/json, text/event-stream"), (with_progress(SEARCH), "application/json")]
)
def test_no_stream_goes_to_a_client_that_did_not_ask(serve, params, accept):
    server = serve()
    server.owner.call("search_text", **SEARCH["arguments"])
    with ThreadPoolExecutor(1) as thread, contextlib.ExitStack() as stack:
        with frozen_children(server.process.pid):
            response = thread.submit(stack.enter_context, post(server, params, "2025-11-25", accept))
            with pytest.raises(TimeoutError):
                response.result(1.5)
        assert json.loads(response.result().read())["result"]["content"][0]["text"] == "a.txt:1:needle"


@pytest.mark.slow
@pytest.mark.parametrize("work", WORK)
@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_closing_the_connection_ends_the_children(serve, revision, work):
    server, (first, second) = serve(), WORK[work]
    server.owner.call(first["name"], **first["arguments"])
    with frozen_children(server.process.pid) as have_ended:
        with post(server, with_progress(second), revision):
            assert not have_ended()
        wait_for(have_ended, 10)
    server.owner.call(second["name"], **second["arguments"])


@contextlib.contextmanager
def over_sse(serve, _root):
    server = serve()
    with server.owner.http.stream("GET", "/sse") as response:
        lines = events(response)
        address = next(lines)
        yield server.process.pid, lambda message: server.owner.http.post(address, json=message), lines, response.close


@contextlib.contextmanager
def over_stdio(_serve, root):
    command = [*READROOM, "stdio", root, "--state-dir", root.parent / "state"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, env=environment(), **pipes) as process:
        yield (
            process.pid,
            lambda message: print(json.dumps(message), file=process.stdin, flush=True),
            process.stdout,
            None,
        )


@pytest.mark.slow
@pytest.mark.parametrize("work", WORK)
@pytest.mark.parametrize(("transport", "hangs_up"), [(over_stdio, False), (over_sse, False), (over_sse, True)])
def test_a_call_on_a_stream_reports_progress_and_can_be_cancelled(serve, root, transport, hangs_up, work):
    first, second = WORK[work]
    with transport(serve, root) as (pid, send, lines, hang_up):
        messages = map(json.loads, lines)
        send({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO})
        assert next(messages)["result"]["protocolVersion"] == "2024-11-05", "these transports take no batches"
        send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        send(request(first))
        assert not next(messages)["result"]["isError"]
        with frozen_children(pid) as have_ended:
            send(request(with_progress(second), 2))
            assert next(messages)["params"] == {"progressToken": 0, "progress": 1, "message": "Still working after 1 s"}
            assert not have_ended()
            if hangs_up:
                hang_up()
            else:
                send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}})
            wait_for(have_ended, 10)
        if not hangs_up:
            send(request(second, 3))
            answer = next(message for message in messages if "id" in message)
            assert (answer["id"], answer["result"]["isError"]) == (3, False)
