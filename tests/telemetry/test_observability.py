import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.server import OWNER_TOKEN, wait_for, write_tree


def test_one_log_line_for_each_call_with_no_token_or_content(root, serve):
    write_tree(root, {"a.txt": "private words"})
    server = serve("--writable")
    writer = server.person("writer", "--write")
    writer.call("read_file", path="a.txt")
    writer.refusal("read_file", path='x"\n{"who":"forged"}')
    writer.refusal("edit_file", path="a.txt", edits=[{"old_text": "private word!", "new_text": "private"}])
    writer.call("search_text", pattern="private")
    assert writer.rpc("tools/call", name="private_tool")["error"]
    server.owner.file("GET", "a.txt")
    server.client("private-wrong-token").file("GET", "a.txt")
    calls = [event for event in server.events if "tool" in event]
    assert [(call["who"], call["tool"], call["path"], call["outcome"]) for call in calls] == [
        ("writer", "read_file", "a.txt", "ok"),
        ("writer", "read_file", 'x"\n{"who":"forged"}', "not_found"),
        ("writer", "edit_file", "a.txt", "conflict"),
        ("writer", "search_text", None, "ok"),
        ("writer", "unknown", None, "not_found"),
        ("owner", "download", "a.txt", "ok"),
        ("-", "authenticate", None, "unauthenticated"),
    ]
    assert (calls[5]["bytes"], calls[5]["ms"] > 0) == (13, True)
    assert not any(secret in server.log for secret in ("private", OWNER_TOKEN, writer.token))


@pytest.mark.parametrize("workers", [1, 2])
def test_metrics_count_every_workers_calls(root, serve, workers):
    write_tree(root, {"a.txt": "a"})
    server = serve("--workers", workers)

    def calls(client):
        for _ in range(10):
            client.call("read_file", path="a.txt")
        client.refusal("read_file", path="b.txt")

    clients = [server.client(OWNER_TOKEN) for _ in range(12)]
    with ThreadPoolExecutor(12) as threads:
        list(threads.map(calls, clients))
    for client in clients:
        values = dict(re.findall(r"^(readroom\S+) (\S+)$", client.http.get("/metrics").text, re.MULTILINE))
        assert float(values['readroom_calls_total{tool="read_file"}']) == 132
        assert float(values['readroom_errors_total{outcome="not_found",tool="read_file"}']) == 12
        assert float(values['readroom_call_seconds_count{tool="read_file"}']) == 132


def test_a_request_that_is_not_http_is_logged_without_its_text(serve):
    server = serve()
    with server.connect() as connection:
        connection.sendall(b"private nonsense\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 400")
    wait_for(lambda: "Invalid HTTP request" in server.log)
    assert "private" not in server.log
