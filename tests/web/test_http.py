import pytest

from tests.support.server import OWNER_TOKEN, write_tree

READ = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "read_file", "arguments": {"path": "a"}}}


def read(client, url="/mcp", **headers):
    return client.http.post(url, json=READ, headers=headers)


@pytest.mark.parametrize("url", ["/mcp", "/mcp/"])
@pytest.mark.parametrize("host", ["files.internal:8000", "10.1.2.3", "[::1]:9"])
def test_any_host_is_served_with_no_handshake_and_no_redirect(server, owner, url, host):
    write_tree(server.root, {"a": "text"})
    response = read(owner, url, Host=host)
    assert (response.status_code, response.headers["content-type"]) == (200, "application/json")
    assert response.json()["result"]["content"][0]["text"] == "text"


def test_a_link_follows_a_well_formed_host_only(server, owner):
    write_tree(server.root, {"a": ""})
    call = READ | {"params": {"name": "get_link", "arguments": {"path": "a"}}}
    for host, base in (("files.internal:8000", "http://files.internal:8000"), ("x'; rm -r y", server.url)):
        answer = owner.http.post("/mcp", json=call, headers={"Host": host}).json()
        assert answer["result"]["content"][0]["text"].startswith(base + "/files/a?")


@pytest.mark.parametrize(
    ("authorization", "status"),
    [
        (f"bearer  {OWNER_TOKEN}", 200),
        (OWNER_TOKEN, 401),
        (f"Basic {OWNER_TOKEN}", 401),
        (f"Bearer {OWNER_TOKEN[:-1]}", 401),
        (f"Bearer {OWNER_TOKEN}x", 401),
        ("Bearer", 401),
        (b"Bearer \xff\xfe", 401),
    ],
)
def test_the_authorization_header(server, authorization, status):
    assert read(server.client(None), Authorization=authorization).status_code == status


def test_a_token_in_a_url_or_cookie_opens_nothing_and_is_not_logged(server):
    stranger = server.client(None)
    for url in (f"/mcp?access_token={OWNER_TOKEN}", f"/mcp/{OWNER_TOKEN}"):
        assert read(stranger, url, Cookie=f"token={OWNER_TOKEN}").status_code == 401
    assert OWNER_TOKEN not in server.log


def test_what_is_public(server):
    http = server.client(None).http
    assert (http.get("/healthz").status_code, http.get("/healthz").text) == (200, "ok\n")
    assert http.get("/").status_code == 200
    assert http.get("/.well-known/oauth-authorization-server").status_code == 404
    assert http.get("/static/%2e%2e/page.py").status_code == 401


def test_origins(serve):
    server = serve("--allow-origin", "https://App.example.com:443", "--public-url", "https://files.example.com")
    for origin in ("http://localhost:6274", "http://127.0.0.1", "https://app.example.com", "https://files.example.com"):
        response = read(server.owner, Origin=origin)
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, origin)
        asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
        preflight = server.client(None).http.options("/mcp", headers=asked | {"Origin": origin})
        assert (preflight.status_code, preflight.headers["access-control-allow-headers"]) == (200, "authorization")
    for origin in ("https://example.org", "http://localhost.example.org", "http://app.example.com", "null"):
        for url in ("/mcp", "/mcp/", "/sse", "/messages/"):
            assert read(server.owner, url, Origin=origin).status_code == 403


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b'{"jsonrpc":"2.0"}', b"\xff", b"[" * 100_000])
def test_a_body_that_is_no_request_gets_400(owner, body):
    assert owner.http.post("/mcp", content=body, headers={"Content-Type": "application/json"}).status_code == 400


def test_half_of_a_character_in_an_argument_is_refused(owner):
    body = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%s","arguments":{"%s":"\\ud83d"}}}'
    for names in ((b"read_file", b"path"), (b"search_text", b"pattern")):
        response = owner.http.post("/mcp", content=body % names, headers={"Content-Type": "application/json"})
        assert response.status_code == 400 or response.json()["result"]["isError"]
        assert "unexpectedly" not in response.text


def test_a_request_with_no_accept_header_is_served(server):
    client = server.client(OWNER_TOKEN)
    del client.http.headers["accept"]
    assert client.call("list_files").note == "[empty folder]"


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 60_000, b"200"),
        (b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 66_000, b"400"),
        (b"GET /healthz HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket", b"200"),
        (b"CONNECT /healthz HTTP/1.1", b"400"),
    ],
    ids=["long", "too long", "upgrade", "tunnel"],
)
def test_unusual_heads(server, head, status):
    with server.connect() as connection:
        connection.sendall(head + b"\r\n\r\n")
        assert connection.recv(100).split()[1] == status
