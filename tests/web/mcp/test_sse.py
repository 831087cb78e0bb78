"""The SSE transport's streams, driven by hand."""

import contextlib
import json
import signal
import time

import pytest

from tests.support.server import write_tree

HELLO = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}


class Stream:
    def __init__(self, client, response):
        assert response.status_code == 200
        self._client = client
        self.data = (line.removeprefix("data: ") for line in response.iter_lines() if line.startswith("data: "))
        self.address = next(self.data)

    def post(self, message, client=None):
        return (client or self._client).http.post(self.address, json={"jsonrpc": "2.0", **message})

    def ask(self, method, **params):
        assert self.post({"id": 1, "method": method, "params": params}).status_code == 202
        return json.loads(next(self.data))["result"]


@contextlib.contextmanager
def stream_of(client):
    with client.http.stream("GET", "/sse", timeout=20) as response:
        stream = Stream(client, response)
        assert stream.ask("initialize", **HELLO)["protocolVersion"] == "2024-11-05"
        stream.post({"method": "notifications/initialized"})
        yield stream


def test_a_stream_needs_a_token(server):
    assert server.client(None).http.get("/sse").status_code == 401


def test_only_its_owner_can_post_to_a_stream(server):
    reader, writer = server.person("sse-reader"), server.person("sse-writer", "--write")
    write = {"name": "write_file", "arguments": {"path": "a.txt", "content": "x"}}
    with stream_of(writer) as stream:
        message = {"id": 2, "method": "tools/call", "params": write}
        assert stream.post(message, reader).status_code == 404
        assert stream.post(message, server.owner).status_code == 404
        assert stream.post(message, server.client(None)).status_code == 401
        assert stream.ask("ping") == {}
    with stream_of(reader) as stream:
        assert stream.ask("tools/call", **write)["isError"]
    assert not (server.root / "a.txt").exists()


def test_revoking_a_token_ends_its_stream_and_no_other(server):
    with stream_of(server.person("sse-leaver")) as stream, stream_of(server.person("sse-stayer")) as other:
        server.cli("token", "revoke", "sse-leaver")
        revoked = time.monotonic()
        assert list(stream.data) == []
        assert time.monotonic() - revoked < 3
        assert other.ask("ping") == {}


def test_clients_that_hang_up_leave_nothing_in_the_log(serve, root):
    write_tree(root, {f"{number}.txt": "needle\n" for number in range(200)})
    server = serve()
    search = {"name": "search_text", "arguments": {"pattern": "needle"}}
    with server.owner.http.stream("GET", "/sse"):
        pass
    for _ in range(5):
        with stream_of(server.owner) as stream:
            stream.post({"id": 2, "method": "tools/call", "params": search})
        assert stream.post({"id": 3, "method": "ping"}).status_code in (202, 404)
    with stream_of(server.owner) as stream:
        assert "needle" in stream.ask("tools/call", **search)["content"][0]["text"]
    server.stop()
    assert {event.get("event") for event in server.events} <= {"start", None}, server.log


def test_a_malformed_message_is_refused_and_the_stream_goes_on(serve):
    server = serve()
    with stream_of(server.owner) as stream:
        assert server.owner.http.post(stream.address, content="{").status_code == 400
        assert server.owner.http.post("/messages/?session_id=nonsense", json={}).status_code == 400
        assert stream.ask("ping") == {}


def test_several_workers_refuse_sse_and_say_why(serve):
    server = serve("--workers", 2)
    for response in (server.owner.http.get("/sse"), server.owner.http.post("/messages/", json={})):
        assert response.status_code == 400
        assert "several workers" in response.json()["error"] and "/mcp" in response.json()["error"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_open_streams_do_not_hold_up_a_shutdown(serve, number):
    server = serve()
    with stream_of(server.owner) as stream:
        server.process.send_signal(number)
        asked = time.monotonic()
        assert list(stream.data) == []
        assert time.monotonic() - asked < 4
        assert server.process.wait(20) == 0
    assert {event.get("event") for event in server.events} <= {"start", None}, server.log
