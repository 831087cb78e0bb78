"""A small HTTP client for MCP. It costs little, so that on a small machine it takes little from the server."""

import json
import selectors
import socket
import time
from collections import Counter

import httptools

MODERN, LEGACY = "2026-07-28", "2025-06-18"
CLIENT = {"name": "bench", "version": "1"}
_META = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": CLIENT,
}


class Connection:
    def __init__(self, port, token, revision=MODERN, *, handshake=False):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.revision = revision
        self._fixed = f"Host: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\n"
        self._parser = httptools.HttpResponseParser(self)
        if handshake and revision == LEGACY:
            self.rpc("initialize", {"protocolVersion": revision, "capabilities": {}, "clientInfo": CLIENT})
            self._fixed += f"Mcp-Session-Id: {self.headers[b'mcp-session-id'].decode()}\r\n"
            self.exchange(self._post({"jsonrpc": "2.0", "method": "notifications/initialized"}))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def on_header(self, name, value):
        self.headers[name.lower()] = value

    def on_body(self, body):
        self._parts.append(body)

    def on_message_complete(self):
        self.body = b"".join(self._parts)

    def http(self, method, target, body=b"", headers=""):
        return (
            f"{method} {target} HTTP/1.1\r\n{self._fixed}{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body
        )

    def _post(self, message, headers=""):
        headers += "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
        return self.http(
            "POST", "/mcp", json.dumps(message).encode(), f"{headers}MCP-Protocol-Version: {self.revision}\r\n"
        )

    def request(self, method, params):
        headers = ""
        if self.revision == MODERN:
            params = params | {"_meta": _META}
            headers = f"Mcp-Method: {method}\r\n" + (f"Mcp-Name: {params['name']}\r\n" if "name" in params else "")
        return self._post({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers)

    def tool_request(self, tool, arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def send(self, request):
        self.headers, self._parts, self.body, self.received = {}, [], None, 0
        self.socket.sendall(request)

    def receive(self):
        """Take in what has arrived, and say whether the response is complete."""
        data = self.socket.recv(2**18)
        assert data, "the server hung up"
        self.received += len(data)
        self._parser.feed_data(data)
        return self.body is not None

    def exchange(self, request):
        self.send(request)
        while not self.receive():
            pass
        assert self._parser.get_status_code() < 300, self.body
        return self.body

    def upload(self, target, data):
        self.socket.sendall(f"PUT {target} HTTP/1.1\r\n{self._fixed}Content-Length: {len(data)}\r\n\r\n".encode())
        return self.exchange(data)

    def rpc(self, method, params):
        return result_of(self.exchange(self.request(method, params)))

    def call(self, tool, /, **arguments):
        """The text of each block."""
        return texts_of(self.exchange(self.tool_request(tool, arguments)))


def result_of(body):
    if not body.startswith(b"{"):
        body = next(line[6:] for line in body.splitlines() if line.startswith(b"data: {"))
    answer = json.loads(body)
    assert "result" in answer and not answer["result"].get("isError"), body[:500]
    return answer["result"]


def texts_of(body):
    return [block.get("text") for block in result_of(body)["content"]]


def drive(scripts):
    """Keep one request open on each connection until its script, a list of (request, expected text), is done.

    Replies are checked once the clock has stopped. Returns the seconds taken.
    """
    replies = Counter()
    started = time.perf_counter()
    with selectors.DefaultSelector() as selector:
        for connection, script in scripts.items():
            selector.register(connection.socket, selectors.EVENT_READ, (connection, script[::-1]))
            connection.send(script[0][0])
        while selector.get_map():
            for key, _ in selector.select():
                connection, script = key.data
                if connection.receive():
                    replies[connection.body, script.pop()[1]] += 1
                    if script:
                        connection.send(script[-1][0])
                    else:
                        selector.unregister(connection.socket)
    seconds = time.perf_counter() - started
    assert all(texts_of(body)[0] == expected for body, expected in replies)
    return seconds
