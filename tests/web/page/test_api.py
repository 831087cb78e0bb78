"""The page's own files, and the JSON routes behind it."""

import os
import re

import pytest

from tests.support.documents import pdf
from tests.support.server import write_tree

READING_ROUTES = ["session", "list", "names", "search", "hits", "topics", "preview", "link", "history", "change"]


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
    assert paths(get(owner, "list")["entries"]) == ["out", "src", ".gitignore"]
    assert get(owner, "list", path="src")["entries"] == [
        {"path": "src/a.txt", "is_folder": False, "size": 3, "modified": 86400, "link_target": None}
    ]
    assert paths(get(owner, "names", q="*.txt")["entries"]) == ["src/a.txt"]
    assert paths(get(owner, "names", q="*.txt", include_ignored=True)["entries"]) == ["out/a.txt", "src/a.txt"]
    assert get(owner, "names", q="../*")["entries"] == get(owner, "topics", q="?!")["passages"] == []


def test_an_unprintable_name_is_escaped_and_still_opens(server, owner):
    write_tree(server.root, {"two\nlines\u202e.txt": "found"})
    (path,) = paths(get(owner, "list")["entries"])
    assert path == r"two\nlines\u202e.txt"
    (file,) = get(owner, "search", q="found")["files"]
    assert (file["path"], file["hits"][0]["text"]) == (path, "found")
    assert get(owner, "preview", path=path)["lines"] == [["found"]]
    assert server.client(None).http.get(get(owner, "link", path=path)["url"][1:]).text == "found"


def test_the_hits_in_a_file_come_in_pages_that_add_up(server, owner):
    write_tree(server.root, {"a.txt": f"Needle {'.' * 100}\n" * 400, ".env": "needle"})
    query = {"q": "ne+dle", "regex": True}
    pages = get(owner, "search", **query)["files"]
    while cursor := pages[-1]["cursor"]:
        pages.append(get(owner, "hits", path="a.txt", **query, cursor=cursor))
    assert [hit["line"] for page in pages for hit in page["hits"]] == list(range(1, 401))


def test_going_back_from_the_end_meets_every_line_once_whatever_their_lengths(server, owner):
    lines = [f"{number} " + "x" * (number % 7 * 3000) for number in range(60)]
    write_tree(server.root, {"a.txt": "\n".join(lines)})
    stretches = [get(owner, "preview", path="a.txt", end=True)]
    while stretches[0]["has_earlier"]:
        stretches.insert(0, get(owner, "preview", path="a.txt", before=stretches[0]["first_line"]))
    assert [text for stretch in stretches for (text,) in stretch["lines"]] == lines


def test_a_preview_says_when_the_file_has_changed_or_is_too_long_to_lay_out(server, owner):
    write_tree(server.root, {"a.md": "Some words.\n" * 60_000})
    first = get(owner, "preview", path="a.md")
    assert "too long to be laid out" in first["warning"]
    write_tree(server.root, {"a.md": "Other text.\n" * 60_000})
    (note,) = get(owner, "preview", path="a.md", seen=first["seen"], **first["next"])["notes"]
    assert "changed while you were reading" in note


def test_a_tree_is_uploaded_whole_or_not_at_all(server, owner):
    write_tree(server.root, {"taken": "x"})
    for field, path, status in (("folder", "taken", 409), ("replace-0", "taken", 412), ("create", "..%2Fout", 403)):
        form = [("create", ("a%2Fb.txt", b"b")), (field, (path, b""))]
        assert owner.http.post("/files/?tree=true", files=form).status_code == status
    assert [path.name for path in server.root.iterdir()] == ["taken"]
    assert owner.http.post("/api/upload/check", data={"entry": "taken"}).status_code == 400
    assert owner.http.post("/api/upload/check", data={"entry": ["0:a"] * 1001}).status_code == 413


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
        ("list?path=..", 403),
        ("list?path=%00", 400),
        ("list?part=0", 400),
        ("names?q=a&path=missing", 404),
        ("topics?q=a&path=missing", 404),
        ("search", 400),
        ("search?q=(&regex=true", 400),
        ("search?q=a&cursor=nonsense", 400),
        ("preview?path=.env", 403),
        ("preview?path=a.txt&offset=0", 400),
        ("preview?path=a.txt&offset=99", 400),
        ("preview?path=a.txt&offset=" + "9" * 40, 400),
        ("preview?path=a.txt&offset=1&column=%D9%A1", 400),
        ("preview?path=a.txt&encoding=zlib", 400),
        ("preview?path=a.txt&version=0", 404),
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
    assert not re.search(r"\w_\w|offset=|raw=|cursor", response.json()["error"])
