import contextlib
import html
import json
import re
import socket
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from readroom import limits
from readroom.access.signing import digest_of, looks_issued
from readroom.storage.state.folder import StateFolder
from tests.support.node import FOLDER, require_node
from tests.support.oauth import REDIRECT_URI, OAuthClient, query_of
from tests.support.server import OWNER_TOKEN, Server, free_port, wait_for, write_tree

FILES = {"docs/guide.md": "# Guide\n", "src/main.py": "print()\n"}


def oauth_options(port, prefix=""):
    return "--oauth", "--public-url", f"http://127.0.0.1:{port}{prefix}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    base, port = tmp_path_factory.mktemp("oauth"), free_port()
    with Server(write_tree(base / "data", FILES), base / "state", "--writable", *oauth_options(port), port=port) as it:
        yield it


@pytest.fixture
def http():
    """Each request has its own connection, and so may reach another worker."""
    with httpx2.Client(trust_env=False, timeout=60, headers={"Connection": "close"}) as client:
        yield client


@pytest.fixture
def client(server, http):
    return OAuthClient(server.url, http)


def opens(client, token):
    headers = {"Authorization": f"Bearer {token}"}
    status = client.http.get(f"{client.base_url}/api/session", headers=headers).status_code
    assert status in (200, 401)
    return status == 200


def error_of(response):
    assert response.status_code in (400, 401), response.text
    return response.json()["error"]


@contextlib.contextmanager
def database(server):
    path = StateFolder(server.state).database
    with contextlib.closing(sqlite3.connect(path, timeout=30)) as connection, connection:
        yield connection


def test_a_refusal_leads_to_every_endpoint(server, http):
    challenge = http.post(f"{server.url}/mcp", json={}).headers["www-authenticate"]
    resource = http.get(re.search('resource_metadata="([^"]+)"', challenge)[1]).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{server.url}/mcp", [server.url])

    metadata = http.get(f"{server.url}/.well-known/oauth-authorization-server").json()
    assert metadata["issuer"] == server.url
    assert metadata["code_challenge_methods_supported"] == ["S256"]
    assert metadata["authorization_response_iss_parameter_supported"] is True
    assert metadata["client_id_metadata_document_supported"] is True
    endpoints = [metadata[f"{name}_endpoint"] for name in ("authorization", "token", "registration", "revocation")]
    assert endpoints == [f"{server.url}/{path}" for path in ("authorize", "token", "register", "revoke")]


def test_the_older_transport_is_a_resource_of_its_own(server, http):
    challenge = http.get(f"{server.url}/sse").headers["www-authenticate"]
    assert http.get(re.search('resource_metadata="([^"]+)"', challenge)[1]).json()["resource"] == f"{server.url}/sse"


@pytest.mark.parametrize("path", ["/.well-known/oauth-protected-resource", "/token", "/register", "/revoke"])
def test_a_client_in_a_browser_may_call_the_endpoints(server, http, path):
    method = "GET" if "well-known" in path else "POST"
    headers = {"Origin": "https://client.example", "Access-Control-Request-Method": method}
    assert http.options(server.url + path, headers=headers).headers["access-control-allow-origin"] == "*"


def test_nothing_is_advertised_with_oauth_off(shared_server, http):
    for name in ("oauth-authorization-server", "oauth-protected-resource", "oauth-protected-resource/mcp"):
        assert http.get(f"{shared_server.url}/.well-known/{name}").status_code == 404
    refusal = http.post(f"{shared_server.url}/register", json={"redirect_uris": [REDIRECT_URI]})
    assert refusal.status_code == 401
    assert "resource_metadata" not in refusal.headers["www-authenticate"]


@pytest.mark.parametrize("method", ["none", "client_secret_post"])
def test_a_client_signs_in_and_reads(server, http, method):
    tokens = OAuthClient(server.url, http, token_endpoint_auth_method=method).sign_in(OWNER_TOKEN)
    assert tokens["expires_in"] == 3600
    assert server.client(tokens["access_token"]).call("read_file", path="docs/guide.md").text == "# Guide\n"


def test_a_confidential_client_needs_its_secret(server, http):
    client = OAuthClient(server.url, http, token_endpoint_auth_method="client_secret_post")
    code = client.code(OWNER_TOKEN)
    for secret in ("wrong", "derived", None):
        assert error_of(client.exchange(code, client_secret=secret)) == "invalid_client"


def test_static_tokens_still_work(server):
    for caller in (server.owner, server.person("static")):
        assert caller.call("read_file", path="src/main.py").text == "print()\n"


def test_the_answer_names_its_issuer_and_keeps_the_redirects_query(server, http):
    client = OAuthClient(server.url, http, redirect_uris=["https://client.example/back?tab=2"])
    location = client.consent(OWNER_TOKEN).headers["location"]
    assert location.startswith("https://client.example/back?")
    assert query_of(location) | {"code": ""} == {"tab": "2", "state": client.state, "iss": server.url, "code": ""}


def test_a_reused_code_is_refused_and_ends_the_grant(client):
    code = client.code(OWNER_TOKEN)
    tokens = client.exchange(code).json()
    assert error_of(client.exchange(code)) == "invalid_grant"
    assert not opens(client, tokens["access_token"])
    assert error_of(client.refresh(tokens["refresh_token"])) == "invalid_grant"


def test_a_code_needs_its_verifier_redirect_and_client(server, http, client):
    code = client.code(OWNER_TOKEN)
    assert error_of(client.exchange(code, code_verifier="x" * 64)) == "invalid_grant"
    assert error_of(client.exchange(code, code_verifier=None)) == "invalid_request"
    assert error_of(client.exchange(code, redirect_uri="http://127.0.0.1/other")) == "invalid_request"
    assert error_of(OAuthClient(server.url, http).exchange(code, code_verifier=client.verifier)) == "invalid_grant"
    assert opens(client, client.exchange(code).json()["access_token"])


@pytest.mark.parametrize(
    "uri", ["https://elsewhere.example/callback", "https://client.example:8443/callback", "http://127.0.0.1:5000/other"]
)
def test_an_unregistered_redirect_is_never_followed(server, http, uri):
    client = OAuthClient(server.url, http, redirect_uris=[REDIRECT_URI, "https://client.example/callback"])
    response = client.authorize(redirect_uri=uri)
    assert error_of(response) == "invalid_request"
    assert "location" not in response.headers


def test_a_desktop_client_may_listen_on_any_port(client):
    client.redirect_uri = "http://127.0.0.1:5000/callback"
    assert opens(client, client.sign_in(OWNER_TOKEN)["access_token"])


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": ""}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://elsewhere.example/mcp"}, "invalid_target"),
        ({"state": "s" * 9000}, "invalid_request"),
    ],
)
def test_a_bad_request_goes_back_to_the_client(client, changes, error):
    location = client.authorize(**changes).headers["location"]
    assert location.startswith(REDIRECT_URI)
    assert (query_of(location)["error"], query_of(location)["iss"]) == (error, client.base_url)


@pytest.mark.parametrize("client_id", ["unknown", "nul\0", "é" * 500])
def test_an_unknown_client_is_refused(client, client_id):
    assert error_of(client.authorize(client_id=client_id)) == "invalid_request"
    assert error_of(client.exchange("code", client_id=client_id)) == "invalid_client"


def test_the_optional_fields_may_be_left_out(client):
    form = client.form(resource=None, redirect_uri=None, state=None)
    answer = query_of(client.consent(OWNER_TOKEN, form).headers["location"])
    assert opens(client, client.exchange(answer["code"], redirect_uri=None).json()["access_token"])


def test_a_client_may_ask_for_scopes_that_it_did_not_register(client):
    code = client.code(OWNER_TOKEN, form=client.form(scope="files offline_access"))
    tokens = client.exchange(code).json()
    assert opens(client, client.refresh(tokens["refresh_token"], scope="files").json()["access_token"])


def test_each_secret_is_good_for_its_own_purpose_only(client):
    tokens, code = client.sign_in(OWNER_TOKEN), client.code(OWNER_TOKEN)
    assert not opens(client, code) and not opens(client, tokens["refresh_token"])
    for secret in (code, tokens["access_token"], OWNER_TOKEN):
        assert error_of(client.refresh(secret)) == "invalid_grant"
    assert error_of(client.exchange(tokens["refresh_token"])) == "invalid_grant"


def test_calls_that_refresh_at_once_all_get_the_same_tokens(server, http, client):
    first = client.sign_in(OWNER_TOKEN)
    assert error_of(OAuthClient(server.url, http).refresh(first["refresh_token"])) == "invalid_grant"
    with ThreadPoolExecutor(15) as pool:
        second, *others = [answer.json() for answer in pool.map(client.refresh, [first["refresh_token"]] * 15)]
    assert others == [second] * 14 and second["refresh_token"] != first["refresh_token"]
    assert opens(client, second["access_token"]) and looks_issued(second["access_token"])
    third = client.refresh(second["refresh_token"]).json()
    assert client.refresh(first["refresh_token"]).json() == third, "a straggler must not be handed a spent token"
    assert opens(client, third["access_token"])


def age(server, secret, seconds):
    with database(server) as connection:
        connection.execute(
            "UPDATE oauth_secrets SET expires = expires - ? WHERE digest = ?", (seconds, digest_of(secret))
        )


@pytest.mark.parametrize("refreshes", [1, 5])
def test_a_refresh_token_that_is_replayed_after_a_minute_ends_the_grant(server, http, client, refreshes):
    latest = client.sign_in(OWNER_TOKEN)
    stolen = latest["refresh_token"]
    for _ in range(refreshes):
        latest = client.refresh(latest["refresh_token"]).json()
    age(server, stolen, 40)
    assert client.refresh(stolen).json() == latest
    age(server, stolen, 21)
    assert error_of(OAuthClient(server.url, http).refresh(stolen)) == "invalid_grant"
    assert opens(client, latest["access_token"]), "another client cannot end it"
    assert error_of(client.refresh(stolen)) == "invalid_grant"
    assert error_of(client.refresh(latest["refresh_token"])) == "invalid_grant"
    wait_for(lambda: not opens(client, latest["access_token"]))


def test_the_typescript_sdk_stays_signed_in_when_parallel_calls_find_their_token_expired(server, client):
    tokens = client.sign_in(OWNER_TOKEN)
    given = [f"{server.url}/mcp", "docs/guide.md", json.dumps(client.registration), json.dumps(tokens)]
    command = [require_node(), FOLDER / "refresh_in_parallel.js", *given]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [FILES["docs/guide.md"]] * 6


def test_refreshing_keeps_only_the_newest_access_tokens(client):
    issued = [client.sign_in(OWNER_TOKEN)]
    for _ in range(12):
        issued.append(client.refresh(issued[-1]["refresh_token"]).json())
    assert not opens(client, issued[0]["access_token"])
    assert opens(client, issued[-2]["access_token"]) and opens(client, issued[-1]["access_token"])


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_revoking_either_token_ends_the_grant(server, http, client, kind):
    tokens = client.sign_in(OWNER_TOKEN)
    assert OAuthClient(server.url, http).revoke(tokens[kind]).status_code == 200
    assert opens(client, tokens["access_token"]), "another client cannot revoke it"
    assert client.revoke(tokens[kind]).status_code == 200
    assert error_of(client.refresh(tokens["refresh_token"])) == "invalid_grant"
    wait_for(lambda: not opens(client, tokens["access_token"]))
    assert opens(client, OWNER_TOKEN)


def test_revoking_a_person_ends_their_clients(server, client):
    token = server.cli("token", "add", "leaver")
    tokens, code = client.sign_in(token), client.code(token)
    assert opens(client, tokens["access_token"])
    server.cli("token", "revoke", "leaver")
    server.cli("token", "add", "leaver")  # The same name does not bring them back.
    wait_for(lambda: not opens(client, tokens["access_token"]) and not opens(client, token))
    assert error_of(client.refresh(tokens["refresh_token"])) == "invalid_grant"
    assert error_of(client.exchange(code)) == "invalid_grant"
    assert client.consent(token).status_code == 403


def test_what_has_expired_is_refused(server, client):
    tokens, code = client.sign_in(OWNER_TOKEN), client.code(OWNER_TOKEN)
    with database(server) as connection:
        connection.execute("UPDATE oauth_secrets SET expires = ?", [time.time()])
    assert not opens(client, tokens["access_token"])
    assert error_of(client.refresh(tokens["refresh_token"])) == error_of(client.exchange(code)) == "invalid_grant"


def test_a_client_has_no_more_rights_than_the_person(server, client):
    acting = server.client(client.sign_in(server.cli("token", "add", "reader", "--path", "docs/**"))["access_token"])
    assert acting.call("read_file", path="docs/guide.md").text == "# Guide\n"
    assert "print" not in acting.refusal("read_file", path="src/main.py")
    assert acting.file("PUT", "docs/new.md", content=b"x").status_code == 403


def test_a_writer_chooses_whether_the_client_may_write(server, client):
    token = server.cli("token", "add", "writer", "--write")
    reading = server.client(client.sign_in(token, read_only="on")["access_token"])
    assert reading.file("PUT", "notes.md", content=b"x").status_code == 403
    server.client(client.sign_in(token)["access_token"]).call("write_file", path="notes.md", content="x")
    assert "writer" in server.owner.call("get_history", path="notes.md").text


def test_a_grant_from_a_read_only_server_stays_read_only(serve, http):
    port = free_port()
    first = serve(*oauth_options(port), port=port)
    client = OAuthClient(first.url, http)
    assert "read_only" not in client.form().text
    token = client.sign_in(OWNER_TOKEN)["access_token"]
    first.stop()

    second = serve("--writable", *oauth_options(port), port=port)
    assert opens(client, token), "a grant outlives a restart"
    assert second.client(token).file("PUT", "new.txt", content=b"x").status_code == 403
    second.stop()

    serve(port=port)
    assert not opens(client, token), "turning OAuth off ends it"


def test_a_new_owners_token_ends_the_old_ones_clients(serve, http):
    port = free_port()
    first = serve(*oauth_options(port), port=port)
    client = OAuthClient(first.url, http)
    tokens = client.sign_in(OWNER_TOKEN)
    first.stop()
    serve(*oauth_options(port), port=port, token="another-owner-token-0123456789")
    assert not opens(client, tokens["access_token"])
    assert error_of(client.refresh(tokens["refresh_token"])) == "invalid_grant"


def test_only_a_persons_own_token_gives_consent(client):
    for token in ("wrong", "", "é\0", client.sign_in(OWNER_TOKEN)["access_token"]):
        response = client.consent(token, read_only="on")
        assert response.status_code == 403
        assert "wrong, expired or revoked" in response.text
        assert 'name="read_only" checked' in response.text
    assert opens(client, client.sign_in(f" {OWNER_TOKEN}\n", form=response)["access_token"])


def test_denying_sends_no_code(client):
    answer = query_of(client.consent(OWNER_TOKEN, decision="deny").headers["location"])
    assert (answer["error"], answer["state"], "code" in answer) == ("access_denied", client.state, False)


def test_a_tampered_request_is_refused(server, http, client):
    mine, other = (query_of(client.authorize(state=state).headers["location"])["request"] for state in "ab")
    for request in ("", "é.é", mine.partition(".")[0] + "." + other.partition(".")[2]):
        for response in (
            http.get(f"{server.url}/consent", params={"request": request}),
            client.consent(OWNER_TOKEN, request=request),
        ):
            assert (response.status_code, "Start again" in response.text) == (400, True)


def test_the_form_shows_the_client_as_text(server, http):
    name = '<script>alert(1)</script>"{request}\u202e\n' + "x" * 500
    client = OAuthClient(server.url, http, client_name=name, redirect_uris=["https://client.example/cb?a='&b=<i>"])
    form = client.form()
    assert "<script" not in form.text and "<i>" not in form.text and "x" * 100 not in form.text
    assert "&lt;script&gt;alert(1)&lt;/script&gt;&quot;{request}\\u202e\\n" in form.text
    assert "<strong>client.example</strong>" in form.text
    assert "frame-ancestors 'none'" in form.headers["content-security-policy"]
    assert form.headers["cache-control"] == "no-store"


@pytest.mark.parametrize("scheme", ["cursor", "httpish"])
def test_an_apps_scheme_is_not_shown_as_a_site(server, http, scheme):
    client = OAuthClient(server.url, http, client_name=None, redirect_uris=[f"{scheme}://trusted.example/callback"])
    assert f"<strong>An app that opens {scheme}:</strong>" in client.form().text
    assert opens(client, client.sign_in(OWNER_TOKEN)["access_token"])


@pytest.mark.parametrize(
    "uri",
    [
        "javascript:alert(1)",
        "data:text/html,x",
        "http://client.example/callback",
        "https://client.example/#fragment",
        "https://trusted.example@client.example/",
        "https://:trusted.example@client.example/",
    ],
)
def test_an_unsafe_redirect_cannot_be_registered(server, http, uri):
    response = http.post(f"{server.url}/register", json={"redirect_uris": [REDIRECT_URI, uri]})
    assert error_of(response) == "invalid_redirect_uri"


@pytest.mark.parametrize("path", ["register", "token", "revoke", "consent"])
def test_bodies_are_bounded_and_may_be_nonsense(server, http, path):
    url, form = f"{server.url}/{path}", {"Content-Type": "application/x-www-form-urlencoded"}
    assert http.post(url, content=b"x" * (limits.FORM_BYTES + 1), headers=form).status_code == 413
    for media_type in (
        form["Content-Type"],
        "application/json",
        "multipart/form-data",
        "multipart/form-data; boundary=b",
    ):
        response = http.post(url, content=b"\xff\0=%zz&{", headers={"Content-Type": media_type})
        assert response.status_code in (400, 401), media_type


def test_authorize_takes_no_body(server, http):
    assert http.post(f"{server.url}/authorize", headers={"Content-Type": "multipart/form-data"}).status_code == 405


@pytest.mark.parametrize("path", ["register", "token", "revoke", "consent"])
def test_hanging_up_halfway_is_not_a_failure_of_the_server(server, http, path):
    head = f"POST /{path} HTTP/1.1\r\nHost: x\r\nContent-Type: application/x-www-form-urlencoded\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"{head}Content-Length: 99\r\n\r\na=".encode())
        http.get(f"{server.url}/healthz")
    OAuthClient(server.url, http).sign_in(OWNER_TOKEN)
    assert '"event":"failure"' not in server.log


def test_registrations_are_bounded_and_spare_approved_clients(serve, http):
    port = free_port()
    server = serve(*oauth_options(port), port=port)
    approved, unused = OAuthClient(server.url, http), OAuthClient(server.url, http)
    tokens, open_form = approved.sign_in(OWNER_TOKEN), unused.form()
    with database(server) as connection:
        rows = [(f"filler-{number}", time.time()) for number in range(limits.OAUTH_CLIENTS - 2)]
        connection.executemany("INSERT INTO oauth_clients VALUES (?, '{}', ?)", rows)

    assert OAuthClient(server.url, http).form().status_code == 200
    assert error_of(unused.authorize()) == "invalid_request"
    assert "Start again" in unused.consent(OWNER_TOKEN, open_form).text
    assert approved.refresh(tokens["refresh_token"]).status_code == 200

    with database(server) as connection:
        assert connection.execute("SELECT count(*) FROM oauth_clients").fetchone() == (limits.OAUTH_CLIENTS,)
        approve_all = "INSERT INTO oauth_grants SELECT id, id, 'person', 0, '{}', ?, NULL FROM oauth_clients"
        connection.execute(approve_all, [time.time() + 60])
    assert "Too many" in http.post(f"{server.url}/register", json={"redirect_uris": [REDIRECT_URI]}).text


def test_one_persons_grants_are_bounded(server, client):
    token = server.cli("token", "add", "busy")
    codes = [client.code(token) for _ in range(51)]
    assert error_of(client.exchange(codes[0])) == "invalid_grant"
    assert client.exchange(codes[1]).status_code == 200


def test_no_secret_is_stored_or_logged(server, http):
    client = OAuthClient(server.url, http, token_endpoint_auth_method="client_secret_post")
    code = client.code(OWNER_TOKEN)
    tokens = client.exchange(code).json()
    with database(server) as connection:
        kept = "\n".join(connection.iterdump()) + server.log
    assert client.registration["client_id"] in kept
    secrets = [code, tokens["access_token"], tokens["refresh_token"], client.registration["client_secret"], OWNER_TOKEN]
    assert [secret for secret in secrets if secret in kept] == []
    consent = json.loads([line for line in server.log.splitlines() if '"event":"consent"' in line][-1])
    assert (consent["who"], consent["redirect"], consent["may_write"]) == ("owner", "127.0.0.1", True)


def test_several_workers_under_a_path_prefix(serve, http):
    port = free_port()
    server = serve("--workers", "2", *oauth_options(port, "/team"), port=port)
    base = f"{server.url}/team"
    for url in (
        f"{server.url}/.well-known/oauth-authorization-server/team",
        f"{base}/.well-known/oauth-authorization-server",
    ):
        assert http.get(url).json()["token_endpoint"] == f"{base}/token"
    assert http.get(f"{server.url}/.well-known/oauth-protected-resource/team/mcp").json()["resource"] == f"{base}/mcp"

    client = OAuthClient(base, http)
    with ThreadPoolExecutor(8) as pool:
        tokens = client.sign_in(OWNER_TOKEN)
        for _ in range(3):
            racers = list(pool.map(client.refresh, [tokens["refresh_token"]] * 8))
            tokens = racers[0].json()
            assert [response.json() for response in racers] == [tokens] * 8
            assert all(pool.map(opens, [client] * 8, [tokens["access_token"]] * 8))
        statuses = [response.status_code for response in pool.map(client.exchange, [client.code(OWNER_TOKEN)] * 8)]
        assert statuses.count(200) <= 1 and set(statuses) <= {200, 400}


@pytest.mark.parametrize(
    ("first", "decided"),
    [
        ({}, "allowed to read and write"),
        ({"read_only": "on"}, "allowed to read only"),
        ({"decision": "deny"}, "denied"),
    ],
)
def test_a_form_is_answered_once_and_then_says_what_was_decided(http, client, first, decided):
    form = client.form()
    assert client.consent(OWNER_TOKEN, form, **first).status_code == 303
    others = [answer for answer in ({}, {"read_only": "on"}, {"decision": "deny"}, {"token": "x"}) if answer != first]
    answers = [client.consent(answer.pop("token", OWNER_TOKEN), form, **answer) for answer in others]
    for response in (*answers, http.get(form.url)):
        assert (response.status_code, f"was {decided}" in response.text, "code=" in response.text) == (409, True, False)


def test_a_double_click_makes_one_grant_and_still_leads_back(server, client):
    form = client.form()
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda _: client.consent(OWNER_TOKEN, form), range(2))
        first, second = sorted(answers, key=lambda response: response.status_code)
    assert html.unescape(re.search('<a href="([^"]+)"', second.text)[1]) == first.headers["location"]
    with database(server) as connection:
        query = "SELECT count(*) FROM oauth_grants WHERE client_id = ?"
        assert connection.execute(query, [client.registration["client_id"]]).fetchone() == (1,)
    assert opens(client, client.exchange(query_of(first.headers["location"])["code"]).json()["access_token"])
    assert "code=" not in client.consent(OWNER_TOKEN, form).text


def test_strangers_denials_are_bounded_and_stop_no_approval(server, client):
    with database(server) as connection:
        rows = [(f"filler {number}", time.time() + 900) for number in range(limits.CONSENT_ANSWERS)]
        connection.executemany("INSERT INTO consent_answers (id, expires) VALUES (?, ?)", rows)
    denied, allowed = client.consent("", decision="deny"), client.consent(OWNER_TOKEN)
    with database(server) as connection:
        connection.execute("DELETE FROM consent_answers WHERE id LIKE 'filler %'")
    assert (denied.status_code, allowed.status_code) == (503, 303)


def test_a_form_grants_what_it_showed_whatever_the_server_has_become(serve, http):
    port = free_port()
    first = serve(*oauth_options(port), port=port)
    client = OAuthClient(first.url, http)
    form = client.form()
    assert "not to change anything" in form.text
    first.stop()
    second = serve("--writable", *oauth_options(port), port=port)
    token = client.sign_in(OWNER_TOKEN, form=form)["access_token"]
    assert second.client(token).file("PUT", "new.txt", content=b"x").status_code == 403


@pytest.mark.parametrize("path", ["/other", "/other/mcp", "/mcp/more", "/MCP", "/mcp#part", "/mcp/../other"])
def test_another_resource_on_the_same_host_gets_no_token(server, client, path):
    resource = server.url + path
    assert query_of(client.authorize(resource=resource).headers["location"])["error"] == "invalid_target"
    code = client.code(OWNER_TOKEN)
    assert error_of(client.exchange(code, resource=resource)) == "invalid_target"
    refresh_token = client.exchange(code).json()["refresh_token"]
    assert error_of(client.refresh(refresh_token, resource=resource)) == "invalid_target"


@pytest.mark.parametrize("path", ["", "/", "/mcp/", "/sse"])
def test_each_spelling_of_this_resource_gets_one(server, client, path):
    resource = server.url.upper() + path
    code = client.code(OWNER_TOKEN, form=client.form(resource=resource))
    assert opens(client, client.exchange(code, resource=resource).json()["access_token"])


def test_a_browser_is_told_in_words_that_the_client_is_unknown(http, client):
    http.headers["Accept"] = "text/html"
    assert client.form().status_code == 200
    response = client.authorize(client_id="unknown")
    assert (response.status_code, "<h1>Cannot sign in</h1>" in response.text) == (400, True)


def test_a_clock_that_is_set_back_brings_no_access_token_back(server, client):
    token = client.sign_in(OWNER_TOKEN)["access_token"]
    for expires in (1, time.time() + 3600):
        with database(server) as connection:
            connection.execute("UPDATE oauth_secrets SET expires = ? WHERE digest = ?", [expires, digest_of(token)])
        assert not opens(client, token)


def test_registrations_that_wait_for_the_database_hold_up_no_token(server, http):
    reader = server.person("not-held-up")
    body = {"redirect_uris": [REDIRECT_URI]}
    with ThreadPoolExecutor(40) as pool, database(server) as connection:
        connection.execute("BEGIN IMMEDIATE")
        waiting = [pool.submit(http.post, f"{server.url}/register", json=body) for _ in range(40)]
        time.sleep(0.5)  # For them to arrive.
        assert reader.call("read_file", path="src/main.py").text == "print()\n"
        assert not any(registration.done() for registration in waiting)
