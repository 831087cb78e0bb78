"""Every way in, through nginx: TLS, the prefix /team, and two replicas taking turns."""

import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from tests.support.oauth import OAuthClient
from tests.support.programs import program
from tests.support.server import OWNER_TOKEN, environment, wait_for, write_tree


def link_in(result):
    return re.search(r"https://[^\s'\"]+", result.everything)[0]


def replicas_that_logged(site, path):
    return sum(any(event.get("path") == path for event in replica.events) for replica in site.replicas)


def test_smoke_passes(site):
    program("curl")
    write_tree(site.root, {"smoke.txt": "text\n"})
    variables = environment(READROOM_TOKEN=OWNER_TOKEN, CURL_CA_BUNDLE=str(site.nginx.certificate))
    command = [Path(__file__).parents[1] / "smoke.sh", site.url, "smoke.txt"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("route", "mode"), [("/mcp", "auto"), ("/mcp/", "legacy"), ("/sse", "legacy")])
def test_the_official_client_reads_a_file(site, route, mode):
    name = f"client{route.replace('/', '-')}.txt"
    write_tree(site.root, {name: "through the proxy\n"})

    def http_client(**_):
        headers = {"Authorization": f"Bearer {OWNER_TOKEN}"}
        return httpx2.AsyncClient(headers=headers, verify=site.nginx.tls, trust_env=False, timeout=60)

    async def read():
        async with http_client() as http:
            if route == "/sse":
                transport = sse_client(site.url + route, httpx_client_factory=http_client)
            else:
                transport = streamable_http_client(site.url + route, http_client=http)
            async with Client(transport, mode=mode, read_timeout_seconds=60) as client:
                return [(await client.call_tool("read_file", {"path": name})).content[0].text for _ in range(6)]

    assert anyio.run(read) == ["through the proxy\n"] * 6
    assert replicas_that_logged(site, name) == (1 if route == "/sse" else 2)


def test_the_page_and_what_it_loads_stay_under_the_prefix(site):
    page = site.anyone.get(site.url, follow_redirects=True)
    assert (page.status_code, str(page.url)) == (200, site.url + "/")
    loaded = [urljoin(str(page.url), path) for path in re.findall(r'(?:src|href)="(?!#|data:)([^"]+)"', page.text)]
    assert loaded
    for url in loaded:
        assert url.startswith(site.url + "/") and site.anyone.get(url).status_code == 200


@pytest.mark.parametrize("route", ["/metrics", "/api/list"])
def test_other_routes_answer_and_need_a_token(site, route):
    assert site.owner.http.get(route).status_code == 200
    assert site.anyone.get(route).status_code == 401


def test_only_the_public_origin_may_call_from_a_browser(site):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert site.owner.http.post("/mcp", json=ping, headers={"Origin": site.origin}).status_code == 200
    assert site.owner.http.post("/mcp", json=ping, headers={"Origin": "https://other.example"}).status_code == 403


def test_large_files_with_awkward_names_go_in_and_out(site):
    name, content = "transfers/50% of a ü?#+.bin", os.urandom(12_000_000)
    assert site.owner.file("PUT", name, content=content).is_success
    assert (site.root / name).read_bytes() == content
    assert site.owner.file("GET", name).content == content
    assert site.owner.file("GET", name, headers={"Range": "bytes=5-9"}).content == content[5:10]
    assert site.owner.http.post("/files/transfers/", files={"file": ("form.bin", content)}).is_success
    assert (site.root / "transfers/form.bin").read_bytes() == content


def test_links_work_on_either_replica_and_stay_out_of_the_access_log(site):
    upload = link_in(site.owner.call("get_link", path="linked file.txt", direction="upload"))
    assert upload.startswith(site.url + "/files/")
    assert site.anyone.put(upload, content="sent by link").is_success
    download = link_in(site.owner.call("get_link", path="linked file.txt"))
    assert site.anyone.get(download).text == "sent by link"
    for replica in site.replicas:
        assert replica.client(None).http.get(download.removeprefix(site.origin)).text == "sent by link"
    wait_for(lambda: "GET /team/files/linked" in site.nginx.access_log)
    assert "signature" not in site.nginx.access_log


@pytest.mark.parametrize("state", ["s" * 3000, '{"a":"/+="}' * 273], ids=["letters", "json"])
def test_oauth_takes_a_long_state(site, state):
    oauth = OAuthClient(site.url, site.anyone)
    oauth.state = state
    assert oauth.sign_in(OWNER_TOKEN)["access_token"]


def test_oauth_works_with_its_steps_on_different_replicas(site):
    write_tree(site.root, {"oauth.txt": "signed in\n"})
    challenge = site.anyone.post("/mcp").headers["www-authenticate"]
    for url in (
        re.search(r'resource_metadata="([^"]+)"', challenge)[1],
        site.origin + "/.well-known/oauth-protected-resource/team/mcp",
    ):
        resource = site.anyone.get(url).json()
        assert (resource["resource"], resource["authorization_servers"]) == (site.url + "/mcp", [site.url])
    issuer = site.anyone.get(site.origin + "/.well-known/oauth-authorization-server/team").json()
    assert (issuer["issuer"], issuer["token_endpoint"]) == (site.url, site.url + "/token")

    oauth = OAuthClient(site.url, site.anyone)
    code = oauth.code(site.replicas[0].cli("token", "add", "hosted"))
    first = oauth.exchange(code).json()
    tokens = oauth.refresh(first["refresh_token"]).json()
    clients = [replica.client(tokens["access_token"]) for replica in site.replicas]
    assert [client.call("read_file", path="oauth.txt").text for client in clients] == ["signed in\n"] * 2

    assert oauth.revoke(tokens["refresh_token"]).status_code == 200
    wait_for(lambda: all(client.file("GET", "oauth.txt").status_code == 401 for client in clients), 3)
    assert [oauth.exchange(code).status_code for _ in site.replicas] == [400, 400]
