"""Client ID metadata documents, fetched from a site on loopback."""

import contextlib
import json
import secrets
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import pytest

from readroom import limits
from readroom.errors import Refusal
from readroom.web.oauth.documents import cache_seconds, check_url
from readroom.web.oauth.fetching import is_public
from tests.support.oauth import REDIRECT_URI, OAuthClient
from tests.support.programs import program
from tests.support.server import OWNER_TOKEN, Server, free_port, wait_for, write_tree


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(f"https://{self.headers['Host']}{self.path}")
        status, headers, body = self.server.answers[self.path]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(OSError):
            while body is None and not self.server.ended.wait(0.2):
                self.wfile.write(b" ")
            self.wfile.write(body or b"")


class Site(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests, self.connections, self.ended = {}, [], 0, threading.Event()
        self.certificate, key = folder / "certificate.pem", folder / "key.pem"
        request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=site -addext subjectAltName=DNS:documents.test"
        files = ["-keyout", key, "-out", self.certificate]
        subprocess.run([program("openssl"), *request.split(), *files], check=True, capture_output=True)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(self.certificate, key)

    def get_request(self):
        connection, address = super().get_request()
        self.connections += 1
        return self._tls.wrap_socket(connection, server_side=True), address

    def publish(self, host="documents.test", status=200, headers=None, **changes):
        """The URL of a new document. `body` replaces it, and None there is a body that never ends."""
        path = f"/{secrets.token_hex(4)}.json"
        url = f"https://{host}:{self.server_port}{path}"
        document = {"client_id": url, "client_name": "Described", "redirect_uris": [REDIRECT_URI]}
        body = changes.pop("body") if "body" in changes else json.dumps(document | changes).encode()
        self.answers[path] = status, headers or {}, body
        return url

    def withdraw(self, url):
        self.answers["/" + url.rpartition("/")[2]] = 404, {}, b""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site
        site.ended.set()
        site.shutdown()


def oauth_options(port):
    return "--oauth", "--public-url", f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def server(tmp_path_factory, site):
    base, port = tmp_path_factory.mktemp("documents"), free_port()
    root = write_tree(base / "data", {"a.txt": "text"})
    wrapper = [sys.executable, Path(__file__).with_name("with_loopback_public.py")]
    trust = {"SSL_CERT_FILE": str(site.certificate)}
    with Server(root, base / "state", *oauth_options(port), port=port, wrapper=wrapper, **trust) as server:
        yield server


@pytest.fixture
def http():
    with httpx2.Client(trust_env=False, timeout=60) as client:
        yield client


def problem(response):
    assert (response.status_code, response.json()["error"]) == (400, "invalid_client")
    return response.json()["error_description"]


@pytest.mark.parametrize(
    "more", [{}, {"token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": ["none"]}]
)
def test_a_client_signs_in_without_registering(server, site, http, more):
    url = site.publish(**more)
    client = OAuthClient(server.url, http, url)
    form = client.form().text
    assert "<q>Described</q>" in form and "<strong>documents.test</strong>" in form
    tokens = client.sign_in(OWNER_TOKEN)
    assert server.client(tokens["access_token"]).call("read_file", path="a.txt").text == "text"
    assert client.authorize(redirect_uri="https://elsewhere.example/").status_code == 400
    assert site.requests.count(url) == 1


def test_a_withdrawn_document_stops_new_sign_ins_but_not_refreshing(server, site, http):
    url = site.publish(headers={"Cache-Control": "no-store"})
    client = OAuthClient(server.url, http, url)
    tokens = client.sign_in(OWNER_TOKEN)
    assert client.form().status_code == 200
    site.withdraw(url)
    assert "status 404" in problem(client.authorize())
    assert client.refresh(tokens["refresh_token"]).status_code == 200


def test_only_the_start_of_a_sign_in_fetches(server, site, http):
    url = site.publish()
    assert OAuthClient(server.url, http, url).refresh("made-up").status_code == 401
    assert url not in site.requests


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"client_id": "https://elsewhere.example/client.json"}, "own URL"),
        ({"redirect_uris": []}, "no valid redirect_uris"),
        ({"redirect_uris": ["javascript:alert(1)"]}, "unsafe redirect"),
        ({"client_secret": "shared"}, "no secret"),
        ({"token_endpoint_auth_method": "client_secret_post"}, "no secret"),
        ({"body": b"<html>"}, "no valid JSON"),
        ({"body": b"[" * 9000}, "no valid JSON"),
        ({"client_name": "n" * limits.FORM_BYTES}, "larger than"),
        ({"host": "other.test"}, "could not be fetched"),  # The certificate is not for that name.
        ({"host": "absent.test"}, "not at a public address"),
    ],
)
def test_a_bad_document_is_refused(server, site, http, changes, said):
    assert said in problem(OAuthClient(server.url, http, site.publish(**changes)).authorize())


def test_a_redirect_is_not_followed_and_a_person_is_told_in_words(server, site, http):
    target = site.publish()
    http.headers["Accept"] = "text/html"
    response = OAuthClient(server.url, http, site.publish(status=302, headers={"Location": target})).authorize()
    assert response.status_code == 400 and "Cannot sign in" in response.text and "status 302" in response.text
    assert target not in site.requests


@pytest.mark.slow
def test_sites_that_drip_are_cut_off_and_hold_nothing_else_up(server, site, http):
    urls = [site.publish(body=None) for _ in range(limits.FETCHES_PER_HOST)]
    with ThreadPoolExecutor(len(urls)) as threads:
        waiting = [threads.submit(OAuthClient(server.url, http, url).authorize) for url in urls]
        wait_for(lambda: set(urls) <= set(site.requests))
        assert OAuthClient(server.url, http, site.publish()).authorize().json()["error"] == "temporarily_unavailable"
        assert OAuthClient(server.url, http).sign_in(OWNER_TOKEN)
        assert all("within 5 seconds" in problem(answer.result()) for answer in waiting)
    assert OAuthClient(server.url, http, site.publish()).form().status_code == 200


def test_the_server_as_shipped_does_not_connect_to_loopback(serve, site, http):
    port, before = free_port(), site.connections
    server = serve(*oauth_options(port), port=port)
    for host in ("127.0.0.1", "localhost"):
        assert "not at a public address" in problem(OAuthClient(server.url, http, site.publish(host)).authorize())
    assert site.connections == before


def test_which_addresses_are_public():
    public = "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 64:ff9b::808:808"
    others = """0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.169.254 168.63.129.16 172.16.0.1
        192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1
        ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: fc00::1
        fd00:ec2::254 fe80::1%eth0 fec0::1 ff02::1"""
    assert [address for address in f"{public} {others}".split() if is_public(address)] == public.split()


def test_which_urls_may_be_client_ids():
    longest = "https://a.example/".ljust(limits.CLIENT_URL_CHARACTERS, "x")
    for url in ("https://a.example/client.json", "https://a.example:8443/a/b?v=1", longest):
        check_url(url)
    endings = ["", "/", "/a#b", ":99999/a", "/a/../b", "/%2e/b", "/a b", "/a\n", "/é", "\\@b.example/a"]
    for url in [
        "http://a.example/a",
        "https://u:p@a.example/a",
        longest + "x",
        *(f"https://a.example{end}" for end in endings),
    ]:
        with pytest.raises(Refusal):
            check_url(url)


def test_how_long_a_document_is_kept():
    headers = ["", "public, max-age=60", "max-age=999999", "No-Cache", "max-age=soon"]
    assert list(map(cache_seconds, headers)) == [3600, 60, 3600, 0, 3600]
