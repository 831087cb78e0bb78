"""The short cuts on /mcp give what the SDK's full path would, and keep callers apart."""

import json
from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx2
import pytest
from mcp.server.lowlevel import Server
from mcp_types.methods import serialize_server_result

from readroom import limits
from readroom.web.mcp.reuse import ReusedTransports
from tests.support.server import write_tree

REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"]


def post(client, revision, method, params, **message):
    headers = {"MCP-Protocol-Version": revision}
    if revision >= "2026":
        meta = {"protocolVersion": revision, "clientCapabilities": {}}
        params = {"_meta": {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}} | params
        headers |= {"Mcp-Method": method, "Mcp-Name": params.get("name", "")}
    message = {"jsonrpc": "2.0", "method": method, "params": params, **message}
    return client.http.post("/mcp", json=message, headers=headers)


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_result_is_already_in_the_shape_of_its_revision(server, owner, revision):
    write_tree(server.root, {"a.txt": "text", "a.bin": b"\0\1", "a.wav": b"\0\1", "large.bin": bytes(2**21)})
    listed = post(owner, revision, "tools/list", {}, id=1).json()["result"]
    for tool, path in [("read_file", "a.txt"), ("read_file", "absent")] + [
        ("read_binary_file", name) for name in ("a.bin", "a.wav", "large.bin")
    ]:
        result = post(owner, revision, "tools/call", {"name": tool, "arguments": {"path": path}}, id=1).json()["result"]
        assert result == serialize_server_result("tools/call", revision, result)
        assert [result.get(key) for key in ("_meta", "resultType")] == [listed.get("_meta"), listed.get("resultType")]


@pytest.mark.parametrize("revision", REVISIONS[-2:])
@pytest.mark.parametrize("arguments", [[], "a", 1])
def test_malformed_params_are_a_protocol_error(owner, revision, arguments):
    answer = post(owner, revision, "tools/call", {"name": "list_files", "arguments": arguments}, id=1)
    assert answer.json()["error"]["code"] == -32602


def test_a_call_with_no_id_is_not_run(server, owner):
    write = {"name": "write_file", "arguments": {"path": "a.txt", "content": ""}}
    assert post(owner, "2025-06-18", "tools/call", write).status_code == 202
    assert "a.txt" not in owner.call("list_files").text


def test_handshakes_and_calls_can_follow_one_another(owner):
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}}
    assert post(owner, "2025-11-25", "initialize", hello, id=1).json()["result"]["protocolVersion"] == "2024-11-05"
    assert "result" in post(owner, "2025-11-25", "tools/list", {}, id=1).json()
    assert post(owner, "2025-11-25", "initialize", hello | {"protocolVersion": "2025-06-18"}, id=1).status_code == 200


def test_one_clients_handshake_does_not_reach_another():
    """No answer of readroom's depends on the handshake, so this server has a tool that tells it."""

    async def tell(context, _params):
        return {"content": [{"type": "text", "text": f"{context.protocol_version} {context.session.client_params}"}]}

    async def visit():
        transports = ReusedTransports(Server("teller", on_call_tool=tell))
        hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}}
        options = {"transport": httpx2.ASGITransport(transports), "headers": {"MCP-Protocol-Version": "2025-11-25"}}
        async with transports.running(), httpx2.AsyncClient(**options) as http:
            for method, params in (("initialize", hello), ("tools/call", {"name": "tell"})):
                message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
                answer = await http.post("http://localhost/mcp", json=message)
        return answer.json()["result"]["content"][0]["text"]

    assert anyio.run(visit) == "2025-11-25 None"


def test_callers_who_use_one_id_get_their_own_answers_while_others_hang_up_or_cancel(server):
    write_tree(server.root, {f"{name}/a.txt": f"text of {name}" for name in "xyz"})
    tokens = {name: server.cli("token", "add", f"apart-{name}", "--path", f"{name}/**") for name in "xyz"}
    search = {"name": "search_text", "arguments": {"pattern": "text of"}}

    def work(name):
        client = server.client(tokens[name])
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search})
        head = f"Authorization: Bearer {client.token}\r\nContent-Type: application/json\r\nAccept: */*"
        for _ in range(25):
            with server.connect() as abandoned:
                abandoned.sendall(f"POST /mcp HTTP/1.1\r\n{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            post(client, "2025-03-26", "notifications/cancelled", {"requestId": 1})
            assert client.call("search_text", pattern="text of").text == f"{name}/a.txt:1:text of {name}"

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, "xyzxyz"))


@pytest.mark.parametrize("revision", REVISIONS)
def test_an_unknown_tool_and_a_bad_cursor_are_invalid_params(owner, revision):
    lists = ["tools/list", "resources/list", "resources/templates/list"]
    for method, params in [("tools/call", {"name": "absent"}), *((name, {"cursor": "wrong"}) for name in lists)]:
        assert post(owner, revision, method, params, id=1).json()["error"]["code"] == -32602, method
    listing = {"name": "list_files", "arguments": {"cursor": "1:wrong"}}
    assert post(owner, revision, "tools/call", listing, id=1).json()["result"]["isError"]


def rpc(method, **more):
    return {"jsonrpc": "2.0", "method": method, **more}


def test_a_batch_is_answered_in_order(server, owner):
    calls = [("write_file", {"path": "a.txt", "content": "é"}), ("read_file", {"path": "a.txt"})]
    write, read = (rpc("tools/call", id=name, params={"name": name, "arguments": given}) for name, given in calls)
    notification = rpc("notifications/initialized")
    answers = owner.http.post("/mcp", json=[write, notification, 7, read, rpc("absent", id=3)]).json()
    assert [answer["id"] for answer in answers] == ["write_file", None, "read_file", 3]
    assert answers[2]["result"]["content"][0]["text"] == "é"
    assert [answers[index]["error"]["code"] for index in (1, 3)] == [-32600, -32601]
    assert owner.http.post("/mcp", json=[notification]).status_code == 202


@pytest.mark.parametrize("revision", REVISIONS)
def test_only_one_revision_has_batches(owner, revision):
    batch = [rpc("ping", id=number) for number in range(limits.BATCH_MESSAGES)]
    answer = owner.http.post("/mcp", json=batch, headers={"MCP-Protocol-Version": revision})
    assert answer.status_code == (200 if revision == "2025-03-26" else 400)


def test_a_bad_batch_is_refused_whole(server, owner):
    write = rpc("tools/call", id=1, params={"name": "write_file", "arguments": {"path": "a.txt", "content": ""}})
    for batch in ([], [write] * (limits.BATCH_MESSAGES + 1), [write, rpc("initialize", id=2)]):
        assert owner.http.post("/mcp", json=batch).json()["error"]["code"] == -32600
    for kind, body, status in [("text/plain", json.dumps([write]), 400), ("application/json", "[{", 400)]:
        assert owner.http.post("/mcp", content=body, headers={"Content-Type": kind}).status_code == status
    assert list(server.root.iterdir()) == []


def test_head_ignores_range(server, owner):
    write_tree(server.root, {"a.txt": "0123456789"})
    for wanted in ("bytes=2-3", "bytes=50-"):
        answer = owner.file("HEAD", "a.txt", headers={"Range": wanted})
        assert (answer.status_code, answer.headers["content-length"]) == (200, "10")
