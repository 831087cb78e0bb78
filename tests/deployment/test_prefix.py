"""A path prefix, whether the proxy strips it or not."""

import pytest

from tests.support.server import write_tree


@pytest.mark.parametrize("prefix", ["/team", "/a/b", "/files", "/mcp"])
def test_routes_answer_with_and_without_the_prefix(serve, root, prefix):
    write_tree(root, {"a.txt": "text"})
    http = serve("--public-url", "https://files.example.com" + prefix).owner.http
    for start in (prefix, ""):
        assert http.get(start + "/healthz").text == "ok\n"
        assert http.get(start + "/files/a.txt").text == "text"
        assert "text/html" in http.get(start + "/").headers["content-type"]
        assert http.post(start + "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "ping"}).json()["result"] == {}
        with http.stream("GET", start + "/sse") as stream:
            address = next(line for line in stream.iter_lines() if line.startswith("data: "))
        assert address.startswith(f"data: {prefix}/messages/?")


def test_the_bare_prefix_leads_to_the_page_and_opens_nothing_else(serve):
    http = serve("--public-url", "https://files.example.com/team").client(None).http
    assert http.get("/team").headers["location"] == "/team/"
    for path in ("/team/files/a.txt", "/team/metrics", "/teamhealthz", "/team/team/healthz"):
        assert http.get(path).status_code == 401
