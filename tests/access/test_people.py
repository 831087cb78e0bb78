"""Managing people, their clients and the owner's token, from the page's routes and the command line."""

import json
import subprocess
import tomllib

import httpx2
import pytest

from readroom.cli.clients import snippets
from tests.support.oauth import OAuthClient
from tests.support.server import OWNER_TOKEN, Server, free_port, wait_for, write_tree

OWNERS_ROUTES = [
    ("GET", "people"),
    ("GET", "people/preview"),
    ("GET", "reads"),
    ("POST", "people/add?name=intruder"),
    ("POST", "people/revoke?name=full"),
    ("POST", "people/replace-owner?confirm=true"),
]


def opens(client):
    return client.http.get("/api/session").status_code == 200


def let_in(server, token, name="Chat"):
    with httpx2.Client(trust_env=False) as http:
        return server.client(OAuthClient(server.url, http, client_name=name).sign_in(token)["access_token"])


def people(server):
    return {person["name"]: person for person in server.owner.http.get("/api/people").json()["people"]}


def oauth_options():
    port = free_port()
    return port, ("--writable", "--oauth", "--public-url", f"http://127.0.0.1:{port}")


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    base, (port, options) = tmp_path_factory.mktemp("team"), oauth_options()
    root = write_tree(base / "data", {"docs/a.md": "a", "hr/b.md": "b"})
    with Server(root, base / "state", *options, port=port) as server:
        yield server


def add(server, name, **fields):
    answer = server.owner.http.post("/api/people/add", data={"name": name, **fields})
    return server.client(answer.json()["token"])


def test_only_the_owner_in_person_manages_people_and_sees_reads(team):
    full, owners_client = add(team, "full", write="true"), let_in(team, OWNER_TOKEN)
    query = team.owner.call("get_link", path="docs/a.md").text.partition("?")[2]
    for method, route in OWNERS_ROUTES:
        assert [client.http.request(method, f"/api/{route}").status_code for client in (full, owners_client)] == [
            403
        ] * 2
        assert team.client(None).http.request(method, f"/api/{route.partition('?')[0]}?{query}").status_code == 401
    for client in (full, owners_client):
        assert "Only the owner's own token" in client.refusal("get_history", reads=True)
        assert client.http.get("/api/session").json()["is_owner"] is False
    assert owners_client.http.get("/api/clients").status_code == 403
    assert "intruder" not in people(team) and opens(full) and opens(team.owner)
    assert full.token not in team.log


def test_a_client_has_its_persons_rights_and_is_named_in_the_record(team):
    ann = add(team, "ann", denied="hr/**", write_paths="docs/**", expires="1d")
    assert people(team)["ann"]["last_used"] is None
    client = let_in(team, ann.token, "Ann's chat")
    assert "denied" in client.refusal("read_file", path="hr/b.md")
    assert "writes only" in client.refusal("write_file", path="c.md", content="c")
    client.call("read_file", path="docs/a.md")
    assert "ann (through Ann's chat) read_file: docs/a.md" in team.owner.call("get_history", reads=True).text
    listed = people(team)["ann"]
    assert (listed["denied"], listed["write_paths"], listed["may_write"]) == (["hr/**"], ["docs/**"], True)
    assert listed["expires"] == pytest.approx(listed["created"] + 86400)
    (seen,) = listed["clients"]
    assert (seen["name"], seen["address"]) == ("Ann's chat", "127.0.0.1")
    assert min(seen["last_used"], listed["last_used"]) >= seen["created"]
    row = next(line.split() for line in team.cli("token", "list").splitlines() if line.startswith("ann "))
    assert (row[5:7], row[7][-1], row[8]) == (["hr/**", "docs/**"], "Z", "1")


def test_a_client_is_ended_by_its_person_the_owner_or_the_command_and_nobody_else(team):
    bob, eve = add(team, "bob"), add(team, "eve")
    clients = [let_in(team, bob.token, name) for name in "abcd"]
    ids = [client["id"] for client in bob.http.get("/api/clients").json()["clients"]]
    assert eve.http.get("/api/clients").json() == {"clients": []}
    assert [line.split()[0] for line in team.cli("token", "clients", "bob").splitlines()[1:]] == ids
    askers = [(eve, 3), (clients[0], 3), (bob, 0), (team.owner, 1), (bob, 0)]
    statuses = [asker.http.post("/api/clients/end", data={"id": ids[index]}).status_code for asker, index in askers]
    assert statuses == [404, 403, 200, 200, 404]
    assert team.cli("token", "disconnect", ids[2]) == "Disconnected c."
    wait_for(lambda: list(map(opens, clients)) == [False, False, False, True])
    assert team.owner.http.post("/api/people/revoke", data={"name": "bob"}).status_code == 200
    wait_for(lambda: not opens(bob) and not opens(clients[3]))


@pytest.mark.parametrize(
    "fields", [{}, {"name": "a\0"}, {"name": "a", "expires": "soon"}, {"name": "a", "paths": ".."}]
)
def test_a_bad_form_makes_no_token(team, fields):
    assert team.owner.http.post("/api/people/add", data=fields).status_code == 400
    assert "a" not in people(team)


def test_each_configuration_holds_the_token_and_needs_nothing_else(team):
    found = snippets("https://example.com", "rr_secret")
    assert all("Bearer rr_secret" in one.text and "READROOM_TOKEN" not in one.where for one in found.values())
    assert tomllib.loads(found["codex"].text)["mcp_servers"]["readroom"]["http_headers"] == {
        "Authorization": "Bearer rr_secret"
    }
    command = team.cli("token", "add", "curler", "--client", "curl")
    answer = subprocess.run(["sh", "-c", command + " -s --noproxy '*'"], capture_output=True, check=True).stdout
    assert "docs/" in json.loads(answer)["result"]["content"][0]["text"]


def test_the_owners_token_is_replaced_on_every_worker_and_outlives_the_variable(serve, root):
    write_tree(root, {"a.md": "a"})
    port, options = oauth_options()
    server = serve(*options, "--workers", 2, port=port)
    client, link = let_in(server, OWNER_TOKEN), server.owner.call("get_link", path="a.md").text
    assert server.owner.http.post("/api/people/replace-owner").status_code == 400
    second = server.owner.http.post("/api/people/replace-owner?confirm=true").json()["token"]
    assert server.owner.http.post("/api/people/replace-owner?confirm=true").status_code in (401, 409)
    assert all(server.client(second).http.get("/api/people").status_code == 200 for _ in range(8))
    wait_for(lambda: not any(opens(server.client(token)) for token in [OWNER_TOKEN, client.token] * 4))
    assert server.client(None).http.get(link).status_code == 401
    assert server.cli("token", "owner") == second

    third = server.cli("token", "owner", "--replace")
    link = server.client(third).call("get_link", path="a.md").text
    assert all(server.client(None).http.get(link).text == "a" for _ in range(8))
    server.stop()
    again = serve()
    assert "READROOM_TOKEN is ignored" in again.log
    assert [opens(again.client(token)) for token in (OWNER_TOKEN, second, third)] == [False, False, True]
