"""Walks all that the server registers. A new tool or route fails here until it has a case."""

from urllib.parse import urlsplit

import pytest

from readroom.config import Settings
from readroom.server.app import build_app
from readroom.service import Service
from readroom.tools.catalog import TOOLS
from tests.support.secrets import PRIVATE_KEY, SETTINGS, leaked
from tests.support.server import Server, snapshot, write_tree

# Nothing in a request holds these words, so they can only come back by a leak.
HIDDEN = ("salaries", "confidential", "payroll-agent")


def tool_cases(folder, file, change):
    return {
        "read_file": {"path": file},
        "read_multiple_files": {"paths": [file, folder]},
        "read_binary_file": {"path": file},
        "list_files": {"path": folder},
        "get_file_info": {"path": file},
        "search_text": {"pattern": "e", "path": folder},
        "find_passages": {"query": "guide pay md", "path": folder},
        "query_table": {"path": folder + "/*", "other_paths": [file]},
        "get_outline": {"path": folder},
        "get_link": {"path": file, "direction": "upload"},
        "get_history": {"path": folder, "change": change},
        "write_file": {"path": file, "content": "x", "append": True},
        "edit_file": {"path": file, "edits": [{"old_text": "#", "new_text": "x"}]},
        "edit_sheet": {"path": file, "append": "x"},
        "apply_patch": {"patch": f"--- {file}\n+++ {file}\n@@ -0,0 +1 @@\n+x\n"},
        "replace_text": {"pattern": "#", "replacement": "x", "path": folder},
        "move_file": {"source": file, "destination": "docs/moved.md"},
        "copy_file": {"source": file, "destination": "docs/copied.md"},
        "delete_file": {"path": folder, "recursive": True},
        "create_directory": {"path": folder + "/new"},
        "undo_change": {"change": change},
        "restore_file": {"path": file, "version": "0" * 16},
    }


def route_cases(folder, file, change):
    return {
        ("GET", "/files/{path:path}"): {"url": f"/files/{file}"},
        ("PUT", "/files/{path:path}"): {"url": f"/files/{file}", "content": b"x", "headers": {"If-Match": "*"}},
        ("POST", "/files/{path:path}"): {"url": f"/files/{folder}/", "files": {"file": ("new.md", b"x")}},
        ("GET", "/metrics"): {"url": "/metrics"},
        ("GET", "/api/session"): {"url": "/api/session"},
        ("GET", "/api/list"): {"url": f"/api/list?path={folder}"},
        ("GET", "/api/names"): {"url": f"/api/names?path={folder}&q=a"},
        ("GET", "/api/search"): {"url": f"/api/search?path={folder}&q=e"},
        ("GET", "/api/hits"): {"url": f"/api/hits?path={file}&q=e"},
        ("GET", "/api/topics"): {"url": f"/api/topics?path={folder}&q=confidential"},
        ("POST", "/api/upload/check"): {"url": f"/api/upload/check?entry=1:{file}&entry=folder:{folder}"},
        ("GET", "/api/change/files"): {"url": f"/api/change/files?id={change}"},
        ("GET", "/api/versions"): {"url": f"/api/versions?path={file}"},
        ("POST", "/api/restore"): {"url": f"/api/restore?path={file}&version=0"},
        ("GET", "/api/preview"): {"url": f"/api/preview?path={file}"},
        ("GET", "/api/link"): {"url": f"/api/link?path={file}"},
        ("GET", "/api/history"): {"url": f"/api/history?path={folder}"},
        ("GET", "/api/change"): {"url": f"/api/change?id={change}"},
        ("POST", "/api/undo"): {"url": f"/api/undo?id={change}"},
        ("GET", "/api/people"): {"url": "/api/people"},
        ("GET", "/api/people/preview"): {"url": f"/api/people/preview?paths={folder}"},
        ("POST", "/api/people/add"): {"url": "/api/people/add?name=newcomer"},
        ("POST", "/api/people/revoke"): {"url": "/api/people/revoke?name=newcomer"},
        ("GET", "/api/clients"): {"url": "/api/clients"},
        ("POST", "/api/clients/end"): {"url": "/api/clients/end?id=grant-1"},
        ("GET", "/api/reads"): {"url": "/api/reads"},
        ("POST", "/api/people/replace-owner"): {"url": "/api/people/replace-owner"},
    }


MCP_ROUTES = ["/mcp", "/mcp/", "/sse", "/messages", "/messages/"]


def is_public(path):
    return path in ("/", "/healthz") or path.startswith("/static/")


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    base = tmp_path_factory.mktemp("team")
    root = write_tree(base / "data", {"docs/guide.md": "# Guide\n", "hr/salaries.md": "# confidential\n"})
    (root / "docs/shortcut.md").symlink_to("../hr/salaries.md")
    with Server(root, base / "state", "--writable") as server:
        payroll = server.person("payroll-agent", "--write")
        server.hidden_change = payroll.call("write_file", path="hr/pay.md", content="# confidential\n").change
        server.open_change = server.owner.call("write_file", path="docs/new.md", content="# New\n").change
        yield server


def everything_said(client, *case):
    said = [client.attempt(name, **arguments).everything for name, arguments in tool_cases(*case).items()]
    return said + [client.http.request(method, **request).text for (method, _), request in route_cases(*case).items()]


def test_every_tool_and_route_has_a_case(root, tmp_path):
    service = Service(Settings((str(root),), state_dir=str(tmp_path / "state")))
    routes = [
        route for route in build_app(service).routes if not is_public(route.path) and route.path not in MCP_ROUTES
    ]
    service.close()
    assert {(method, route.path) for route in routes for method in route.methods - {"HEAD"}} == set(route_cases(*"abc"))
    assert set(TOOLS) == set(tool_cases(*"abc"))


@pytest.mark.parametrize("token", [None, "wrong-token-of-the-right-length!"])
def test_a_stranger_gets_401_everywhere(team, token):
    http = team.client(token).http
    requests = [(method, request) for (method, _), request in route_cases("docs", "docs/guide.md", "1").items()]
    requests += [(method, {"url": url}) for method in ("GET", "POST") for url in [*MCP_ROUTES, "/unknown"]]
    for method, request in requests:
        response = http.request(method, **request)
        assert (response.status_code, response.headers["www-authenticate"].split()[0]) == (401, "Bearer")


def test_a_read_only_token_changes_nothing(team):
    before, reader = snapshot(team.root), team.person("reader")
    said = everything_said(reader, "docs", "docs/guide.md", team.open_change)
    assert snapshot(team.root) == before
    assert "# Guide\n" in said
    listed = [tool["name"] for tool in reader.rpc("tools/list")["result"]["tools"]]
    assert listed == [name for name, tool in TOOLS.items() if not tool.writes]
    assert "read-only" in reader.refusal("delete_file", path="docs/guide.md")


def test_a_server_that_is_not_writable_changes_nothing_even_for_its_owner(root, serve):
    before = snapshot(write_tree(root, {"docs/guide.md": "# Guide\n"}))
    said = everything_said(serve().owner, "docs", "docs/guide.md", "1")
    assert snapshot(root) == before
    assert sum("--writable" in text for text in said) == sum(tool.writes for tool in TOOLS.values()) + 6


@pytest.mark.parametrize(("folder", "file"), [("hr", "hr/pay.md"), ("docs/../hr", "docs/shortcut.md")])
def test_a_limited_token_sees_and_changes_nothing_else(team, folder, file):
    before = snapshot(team.root)
    limited = team.person(f"limited{len(file)}", "--write", "--path", "docs/**")
    said = everything_said(limited, folder, file, team.hidden_change)
    said += [limited.call(name).everything for name in ("list_files", "get_outline", "get_history")]
    said += [limited.call("search_text", pattern="e").everything, limited.call("get_file_info", path=".").everything]
    said += [limited.http.get(url).text for url in ("/api/list", "/api/history", "/api/search?q=e")]
    said += [limited.refusal("read_file", path=near) for near in ("h", "hr/salarie.md", "docs/shortcut.m")]
    assert [text for text in said if any(word in text for word in HIDDEN)] == []
    assert "entries: 1\n" in said[-7]
    assert snapshot(team.root) == before
    assert limited.call("list_files").text.split()[0] == "docs/"
    assert limited.refusal("list_files", path="hr").replace("hr", "xy") == limited.refusal("list_files", path="xy")


def test_no_tool_or_route_gives_a_secret_even_to_the_owner(root, serve):
    owner, text = serve("--writable").owner, f"# Guide to pay\nname,value\n{SETTINGS}{PRIVATE_KEY}"
    change = owner.file("PUT", "docs/guide.md", content=text).json()["change"]
    tools, routes = (cases("docs", "docs/guide.md", change) for cases in (tool_cases, route_cases))
    said = []
    for case in [*tools, *routes]:
        write_tree(root, {"docs/guide.md": text})  # The case before may have changed it.
        if case in tools:
            said.append(owner.attempt(case, **tools[case]).everything)
        else:
            said.append(owner.http.request(case[0], **routes[case]).text)
    assert leaked("".join(said)) == []
    assert sum("[secret]" in answer for answer in said) >= 8


def test_the_words_that_must_not_leak_are_there_to_be_seen(team):
    said = team.owner.call("get_history").text + team.owner.call("search_text", pattern="e").text
    assert all(word in said for word in HIDDEN)


def test_a_link_is_good_for_one_path_and_one_method(team):
    link = team.person("linker", "--path", "docs/**").call("get_link", path="docs/guide.md").text
    stranger, query = team.client(None).http, urlsplit(link).query
    assert stranger.get(link).text == "# Guide\n"
    assert stranger.put(link, content=b"x").status_code == 401
    for url in ("/files/hr/pay.md", "/files/docs/new.md", "/files/docs%2Fguide.md%2F..%2Fnew.md", "/api/list", "/mcp"):
        assert stranger.get(f"{url}?{query}").status_code == 401
    assert stranger.get(link.replace("expires=", "expires=1")).status_code == 401
    assert query.rpartition("=")[2] not in team.log
