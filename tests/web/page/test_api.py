"""The page's own files, and the JSON routes behind it."""

import base64
import io
import os
import re

import pytest
from PIL import Image

from tests.support.documents import pdf
from tests.support.server import write_tree

READING_ROUTES = ["session", "list", "search", "preview", "link", "history", "change"]


def get(client, name, **query):
    response = client.http.get(f"/api/{name}", params=query)
    assert response.status_code == 200, response.text
    assert response.headers["cache-control"] == "no-store"
    return response.json()


def paths(rows):
    return [row["path"] for row in rows]


def test_the_page_is_public_and_locked_down(server):
    stranger = server.client(None).http
    page = stranger.get("/")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "require-trusted-types-for 'script'" in policy and "unsafe" not in policy
    types = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
    linked = re.findall(r'(?:src|href)="([^"]+)\.(\w+)"', page.text)
    assert {ending for _, ending in linked} == set(types)
    for name, ending in linked:
        response = stranger.get(f"/{name}.{ending}")
        assert response.headers["content-type"].startswith(types[ending])
        assert response.headers["x-content-type-options"] == "nosniff"
    assert stranger.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    assert stranger.get("/static/%2e%2e/api.py").status_code == 401


def test_every_route_needs_a_token_in_the_header(server):
    stranger, token = server.client(None).http, server.owner.token
    for method, name in [*(("GET", name) for name in READING_ROUTES), ("POST", "undo")]:
        response = stranger.request(method, f"/api/{name}?token={token}", headers={"Cookie": f"token={token}"})
        assert response.status_code == 401, name


def test_the_session(server, owner):
    session = get(owner, "session")
    assert (session["name"], session["may_write"], session["url"]) == ("owner", True, f"{server.url}/mcp")
    assert owner.token not in str(session)
    limited = get(server.person("api-docs", "--path", "docs/**"), "session")
    assert (limited["name"], limited["may_write"], limited["paths"]) == ("api-docs", False, ["docs/**"])


@pytest.mark.parametrize("host", ["files.example:8443", "x'; echo $(id)"])
def test_only_a_well_formed_host_shapes_the_snippets(owner, host):
    session = owner.http.get("/api/session", headers={"Host": host}).json()
    assert session["url"].startswith("http://127.0.0.1:" if " " in host else f"http://{host}/mcp")
    assert all(session["url"] in client["text"] for client in session["clients"])


def test_listing(server, owner):
    write_tree(server.root, {".gitignore": "out\n", "out/a.txt": "", "src/a.txt": "abc", ".env": ""})
    os.utime(server.root / "src/a.txt", (0, 86400))
    assert paths(get(owner, "list")["entries"]) == [".gitignore", "out", "src"]
    assert get(owner, "list", path="src") == {
        "entries": [{"path": "src/a.txt", "is_folder": False, "size": 3, "modified": 86400, "link_target": None}],
        "cursor": None,
    }
    assert paths(get(owner, "list", glob="*.txt")["entries"]) == ["src/a.txt"]
    assert paths(get(owner, "list", glob="*.txt", include_ignored=True)["entries"]) == ["out/a.txt", "src/a.txt"]


def test_an_unprintable_name_is_escaped_and_still_opens(server, owner):
    write_tree(server.root, {"two\nlines\u202e.txt": "found"})
    (path,) = paths(get(owner, "list")["entries"])
    assert path == r"two\nlines\u202e.txt"
    assert paths(get(owner, "search", pattern="found")["matches"]) == [path]
    assert get(owner, "preview", path=path)["text"] == "found"
    assert server.client(None).http.get(get(owner, "link", path=path)["url"][1:]).text == "found"


def test_searching_in_pages(server, owner):
    write_tree(server.root, {"a.txt": f"Needle {'.' * 100}\n" * 400, ".env": "needle"})
    assert get(owner, "search", pattern="needle")["matches"] == []
    query = {"pattern": "ne+dle", "regex": True, "ignore_case": True}
    pages = [get(owner, "search", **query)]
    while cursor := pages[-1]["cursor"]:
        pages.append(get(owner, "search", **query, cursor=cursor))
    assert len(pages) > 1
    assert [match["line"] for page in pages for match in page["matches"]] == list(range(1, 401))


def test_previews(server, owner):
    text = "é" * 40_000 + "\nlast\n"
    write_tree(server.root, {"long.txt": text, "a.bin": bytes(range(256)), "a.pdf": pdf([["one"], ["two"]])})
    Image.new("RGB", (4, 3)).save(server.root / "a.png")

    pages = [get(owner, "preview", path="long.txt")]
    while following := pages[-1]["next"]:
        pages.append(get(owner, "preview", path="long.txt", **following))
    assert len(pages) > 1 and "".join(page["text"] for page in pages) == text

    assert get(owner, "preview", path="a.bin") == {"kind": "binary"}
    assert get(owner, "preview", path="a.png")["pixels"] == [4, 3]
    document = get(owner, "preview", path="a.pdf")
    assert (document["converted_from"], document["page_count"], "two" in document["text"]) == ("PDF", 2, True)
    drawn = get(owner, "preview", path="a.pdf", page=2)
    assert Image.open(io.BytesIO(base64.b64decode(drawn["data"]))).get_format_mimetype() == drawn["mime_type"]


def test_a_link_is_relative_and_opens_one_file(server, owner):
    write_tree(server.root, {"a.txt": "a", "b.txt": "b"})
    url, stranger = get(owner, "link", path="a.txt")["url"], server.client(None).http
    assert url.startswith("./files/a.txt?") and owner.token not in url
    assert stranger.get(url[1:]).text == "a"
    assert stranger.get(url[1:].replace("a.txt", "b.txt")).status_code == 401


def test_history_and_undo(server, owner):
    change = owner.call("write_file", path="api/new.txt", content="hello\n").change
    (record,) = get(owner, "history", path="api/new.txt")["changes"]
    assert (record["id"], record["who"], record["may_undo"]) == (change, "owner", True)
    assert "+hello" in get(owner, "change", id=change)["diff"]

    reader, outsider = server.person("api-reader"), server.person("api-outsider", "--write", "--path", "other/**")
    assert get(reader, "change", id=change)["change"]["may_undo"] is False
    assert reader.http.post("/api/undo", params={"id": change}).status_code == 403
    assert outsider.http.get("/api/change", params={"id": change}).status_code == 404
    assert outsider.http.post("/api/undo", params={"id": change}).status_code == 404
    assert owner.http.get("/api/undo", params={"id": change}).status_code == 405
    assert (server.root / "api/new.txt").exists()

    undone = owner.http.post("/api/undo", params={"id": change}).json()
    assert not (server.root / "api").exists()
    assert get(owner, "change", id=change)["change"]["undone_by"] == undone["change"]
    assert owner.http.post("/api/undo", params={"id": change}).status_code == 409


@pytest.mark.parametrize(
    ("request_line", "status"),
    [
        ("list?path=missing", 404),
        ("list?path=a.txt", 400),
        ("list?path=..", 403),
        ("list?path=%00", 400),
        ("list?glob=../*", 400),
        ("list?cursor=%FF:nonsense", 400),
        ("search", 400),
        ("search?pattern=(&regex=true", 400),
        ("search?pattern=a&cursor=nonsense", 400),
        ("preview", 400),
        ("preview?path=.env", 403),
        ("preview?path=a.txt&offset=0", 400),
        ("preview?path=a.txt&offset=99", 400),
        ("preview?path=a.txt&offset=" + "9" * 40, 400),
        ("preview?path=a.txt&column=%D9%A1", 400),
        ("preview?path=a.txt&page=1", 400),
        ("preview?path=a.pdf&page=999999999999999", 400),
        ("preview?path=broken.pdf", 422),
        ("link?path=.env", 403),
        ("link?path=missing", 404),
        ("history?path=.git", 403),
        ("history?cursor=%00", 404),
        ("change", 404),
        ("change?id=0&cursor=x", 400),
    ],
)
def test_bad_input_is_refused_in_words(server, owner, request_line, status):
    write_tree(server.root, {"a.txt": "a\n", ".env": "KEY", "a.pdf": pdf([["one"]]), "broken.pdf": "%PDF-1.4\n"})
    response = owner.http.get(f"/api/{request_line}")
    assert response.status_code == status, response.text
    assert response.json()["error"] and str(server.root) not in response.text
