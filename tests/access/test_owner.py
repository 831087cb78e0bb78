"""Which token a starting server takes as the owner's, and that an ended token stays ended."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from readroom.access.signing import new_secret
from readroom.storage.state.folder import StateFolder
from tests.support.oauth import OAuthClient
from tests.support.server import OWNER_TOKEN, free_port, run_cli, wait_for, write_tree

ANOTHER = "another-owner-token-0123456789"


def opens(server, token):
    return server.client(token).http.get("/api/session").status_code == 200


def refusal_to_start(root, state, token):
    done = run_cli("serve", root, "--state-dir", state, "--port", 0, READROOM_TOKEN=token)
    assert (done.returncode, done.stderr.count("\n"), "Unset it" in done.stderr) == (1, 1, True), done.stderr
    return done.stderr


def execute(server, statement):
    path = StateFolder(server.state).database
    with contextlib.closing(sqlite3.connect(path, timeout=30)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize("ending", ["revoked", "expired", "expired and renewed", "revoked in format 1"])
def test_an_ended_token_cannot_become_the_owners(server, ending):
    name = ending.replace(" ", "-")
    token = server.cli("token", "add", name)
    if ending == "revoked":
        server.cli("token", "revoke", name)
    elif ending == "revoked in format 1":
        execute(server, f"DELETE FROM tokens WHERE name = '{name}'")
    else:
        execute(server, f"UPDATE tokens SET expires = 1 WHERE name = '{name}'")
    if ending == "expired and renewed":
        server.cli("token", "add", name)
    refusal_to_start(server.root, server.state, token)
    assert not opens(server, token) and opens(server, OWNER_TOKEN)


def test_a_person_of_another_workspace_cannot_become_the_owner(server, root, tmp_path):
    token = server.cli("token", "add", "elsewhere")
    assert "not for the owner of this workspace" in refusal_to_start(root, tmp_path / "state", token)


def test_a_clock_that_is_set_back_brings_no_token_back(server):
    token = server.cli("token", "add", "lapsed")
    execute(server, "UPDATE tokens SET expires = 1 WHERE name = 'lapsed'")
    assert not opens(server, token)
    execute(server, "UPDATE tokens SET expires = 1e11 WHERE name = 'lapsed'")  # Its expiry lies ahead again.
    assert not opens(server, token)


def test_a_replaced_owners_token_stays_ended_with_its_links_and_clients(serve, root):
    write_tree(root, {"a.txt": "a"})
    port = free_port()
    options = "--oauth", "--public-url", f"http://127.0.0.1:{port}"
    first = serve(*options, port=port, token=None)
    old = first.cli("token", "owner")
    link = first.client(old).call("get_link", path="a.txt").text
    with httpx2.Client(trust_env=False) as http:
        issued = OAuthClient(first.url, http).sign_in(old)
    assert "not for the owner" in refusal_to_start(root, first.state, issued["access_token"])
    first.stop()
    serve().stop()

    third = serve(*options, port=port, token=None)
    assert "The earlier one has ended" in third.log
    assert opens(third, third.cli("token", "owner"))
    assert not any(opens(third, token) for token in (old, OWNER_TOKEN, issued["access_token"]))
    assert third.client(None).http.get(link).status_code == 401
    for token in (old, OWNER_TOKEN):
        assert "was replaced" in refusal_to_start(root, third.state, token)


@pytest.mark.parametrize("format_1", [False, True])
def test_the_owners_token_may_be_exported_for_the_next_start(serve, tmp_path, format_1):
    if format_1:
        write_tree(tmp_path, {"state/owner-token.readroom": new_secret()})
    first = serve(token=None)
    token = first.cli("token", "owner")
    first.stop()
    for state, given in (("state", token), ("state", None), ("another workspace", token)):
        server = serve(token=given, state=tmp_path / state)
        assert opens(server, token) and server.cli("token", "owner") == token
        server.stop()


def test_a_replica_with_a_new_token_ends_the_old_one_on_the_others(serve):
    first = serve()
    assert opens(first, OWNER_TOKEN)
    taken = run_cli("serve", first.root, "--state-dir", first.state, "--port", first.port, READROOM_TOKEN=ANOTHER)
    assert "already in use" in taken.stderr
    assert first.cli("token", "owner") == OWNER_TOKEN, "a start that fails ends nothing"
    assert opens(serve(token=ANOTHER), ANOTHER)
    wait_for(lambda: not opens(first, OWNER_TOKEN))


def test_replicas_that_start_together_make_one_token(serve):
    with ThreadPoolExecutor() as pool:
        replicas = list(pool.map(lambda _: serve(token=None), range(2)))
    token = replicas[0].cli("token", "owner")
    assert all(opens(replica, token) for replica in replicas)


def test_token_owner_never_prints_a_colleagues(serve, server):
    colleague = server.cli("token", "add", "colleague")
    given = run_cli("token", "owner", "--state-dir", server.state, READROOM_TOKEN=colleague)
    assert (given.returncode, given.stdout) == (1, "")
    made = serve(token=None)
    printed = run_cli("token", "owner", "--state-dir", made.state, READROOM_TOKEN=made.cli("token", "add", "colleague"))
    assert made.client(printed.stdout.strip()).http.get("/api/session").json()["name"] == "owner"
