import time

import pytest

from tests.support.server import run_cli, wait_for, write_tree


def is_let_in(client):
    return client.http.get("/api/session").status_code == 200


def test_add_list_and_revoke_on_a_running_server(root, serve):
    write_tree(root, {"docs/a.md": "a"})
    server = serve("--writable", "--workers", 2)
    token = server.cli("token", "add", "docs-agent", "--write", "--path", "docs/**", "--expires", "30d")
    server.cli("token", "add", "reader")
    header, first, second = (line.split() for line in server.cli("token", "list").splitlines())
    assert header == ["NAME", "ACCESS", "PATHS", "CREATED", "EXPIRES", "DENY", "WRITE-PATHS", "LAST-USED", "CLIENTS"]
    assert (first[:3], second[:3], second[4]) == (
        ["docs-agent", "write", "docs/**"],
        ["reader", "read", "all"],
        "never",
    )
    assert not any(token.encode() in path.read_bytes() for path in server.state.rglob("*") if path.is_file())

    clients = [server.client(token) for _ in range(8)]
    assert all(map(is_let_in, clients))
    link = clients[0].call("get_link", path="docs/a.md").text
    server.cli("token", "revoke", "docs-agent")
    time.sleep(2)  # The promise itself.
    assert not any(map(is_let_in, clients))
    assert server.client(None).http.get(link).status_code == 401
    server.cli("token", "add", "docs-agent")
    assert server.client(None).http.get(link).status_code == 401


def test_a_token_expires_and_its_name_is_free_again(server):
    brief = server.person("brief", "--expires", "3s")
    assert is_let_in(brief)
    wait_for(lambda: not is_let_in(brief))
    assert "expired" in server.cli("token", "list")
    assert is_let_in(server.person("brief"))


def test_revoking_ends_a_download_that_has_begun(server):
    with (server.root / "big").open("wb") as file:
        file.truncate(2**30)
    reader = server.person("downloader")
    with server.connect() as connection:
        connection.sendall(f"GET /files/big HTTP/1.1\r\nAuthorization: Bearer {reader.token}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 200")
        server.cli("token", "revoke", "downloader")
        wait_for(lambda: not is_let_in(reader))
        assert sum(map(len, iter(lambda: connection.recv(2**20), b""))) < 2**29


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "Owner"], "is not 'owner'"),
        (["add", "two words"], "1 to 64 letters"),
        (["add", "a", "--expires", "soon"], "is not a duration"),
        (["add", "a", "--path", ""], "A glob must have"),
        (["revoke", "nobody"], "no token named 'nobody'"),
        (["revoke", "owner"], "cannot be revoked"),
        (["owner"], "given its token in READROOM_TOKEN"),
    ],
)
def test_mistakes_are_one_line(server, arguments, message):
    done = run_cli("token", *arguments, "--state-dir", server.state)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr


def test_a_name_is_not_given_twice(server):
    first = server.person("twice")
    assert "already a token named twice" in run_cli("token", "add", "twice", "--state-dir", server.state).stderr
    assert is_let_in(first)
