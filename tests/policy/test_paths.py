"""One table of paths that must be refused, run against every way in."""

import contextlib
import os
import threading
import time
from urllib.parse import quote

import pytest

from tests.support.server import Server, snapshot, write_tree

SECRET = "TOP-SECRET"
REFUSED = [
    "../data-old/x.py",
    "{base}/data-old/x.py",
    "{base}/data/../data-old/x.py",
    "docs/../../data-old/x.py",
    "../data-old",
    "/etc/passwd",
    "file-out.py",
    "folder-out",
    "folder-out/x.py",
    "relative-out/x.py",
    "docs/chain.py",
    "to-env.py",
    "to-git/config",
    ".env",
    ".ENV",
    ".env.production",
    ".env.bak",
    "．ｅｎｖ",
    ".e\u200cnv",
    "new\nline/.env",
    "docs/id_rsa",
    "docs/server.PEM",
    ".git",
    ".git/config",
    ".ssh/config",
    ".aws/credentials",
    ".docker/config.json",
    "terraform.tfstate.backup",
    "private/notes.py",
    "PRIVATE/notes.py",
    "to-private/notes.py",
    "state/database.readroom",
    "state",
]


def through_tool(name, key="path", **more):
    def ask(client, path):
        result = client.attempt(name, **{key: path}, **more)
        return result.is_error, result.everything

    return ask


def through_http(method, route=None, end="", **options):
    def ask(client, path):
        if route:
            response = client.http.request(method, route, params={"path": path, "pattern": "T"})
        else:
            response = client.file(method, path + end, **options)
        return response.status_code in (400, 403, 404), response.text

    return ask


def through_batch(client, path):
    text = client.call("read_multiple_files", paths=[path]).everything
    return "[error: " in text, text


def through_resource(client, path):
    answer = client.rpc("resources/read", uri="file:///" + quote(path, safe=""))
    return "error" in answer, str(answer)


def through_completion(client, path):
    reference, argument = {"type": "ref/resource", "uri": "file:///{+path}"}, {"name": "path", "value": path + "/"}
    values = client.rpc("completion/complete", ref=reference, argument=argument)["result"]["completion"]["values"]
    return not values, str(values)


def through_history(client, path):
    result = client.attempt("get_history", path=path)
    return result.is_error or result.note == "[no changes]", result.everything


WAYS_IN = {
    **{
        name: through_tool(name)
        for name in ("read_file", "read_binary_file", "get_file_info", "list_files", "get_outline", "get_link")
    },
    "read_multiple_files": through_batch,
    "search_text": through_tool("search_text", pattern="T", include_ignored=True),
    "upload link": through_tool("get_link", direction="upload"),
    "get_history": through_history,
    "write_file": through_tool("write_file", content="x", append=True),
    "edit_file": through_tool("edit_file", edits=[{"old_text": "TOP", "new_text": "x"}]),
    "replace_text": through_tool("replace_text", pattern="TOP", replacement="x"),
    "create_directory": through_tool("create_directory"),
    "delete_file": through_tool("delete_file", recursive=True),
    "move from": through_tool("move_file", "source", destination="taken.py"),
    "move to": through_tool("move_file", "destination", source="docs/a.py"),
    "copy from": through_tool("copy_file", "source", destination="taken.py"),
    "copy to": through_tool("copy_file", "destination", source="docs/a.py"),
    "resource": through_resource,
    "completion": through_completion,
    "GET": through_http("GET"),
    "PUT": through_http("PUT", content=b"x", headers={"If-Match": "*"}),
    "POST": through_http("POST", end="/", files={"file": ("new.py", b"x")}),
    **{route: through_http("GET", route) for route in ("/api/list", "/api/search", "/api/preview", "/api/link")},
}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    base = tmp_path_factory.mktemp("guarded")
    secrets = [path for path in REFUSED[13:30] if path not in (".git", "PRIVATE/notes.py")]
    write_tree(base, {"data-old/x.py": SECRET, "data/docs/a.py": "open"})
    root = write_tree(base / "data", dict.fromkeys(secrets, SECRET))
    links = {
        "file-out.py": base / "data-old/x.py",
        "folder-out": base / "data-old",
        "relative-out": "../data-old",
        "docs/chain.py": "../file-out.py",
        "to-env.py": ".env",
        "to-git": ".git",
        "to-private": "private",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    (root / "state").mkdir()
    with Server(root, root / "state", "--writable", "--deny", "private/**", logs=base) as server:
        yield server


def contents(server):
    tree = snapshot(server.root.parent)
    return {path: item for path, item in tree.items() if not path.startswith(("data/state/", "state-"))}


@pytest.mark.parametrize("way", WAYS_IN)
def test_every_way_in_refuses_every_path(guarded, way):
    before, base = contents(guarded), guarded.root.parent
    for path in REFUSED:
        refused, said = WAYS_IN[way](guarded.owner, path.format(base=base))
        assert refused, (path, said)
        assert SECRET not in said and "unexpectedly" not in said
        assert str(base) not in said or "{base}" in path
    assert contents(guarded) == before
    assert SECRET not in guarded.log


def test_nothing_denied_is_named_anywhere(guarded):
    owner = guarded.owner
    for arguments in ({}, {"glob": "**"}, {"sort": "size", "depth": 9}):
        listed = owner.call("list_files", include_ignored=True, **arguments).everything
        assert {line.split("\t")[0] for line in listed.splitlines()} == {
            ".docker/",
            "docs/",
            "docs/a.py",
            "new\\nline/",
        }
    assert owner.call("search_text", pattern="T", include_ignored=True).everything == "[no matches]"
    assert owner.call("get_outline").everything == "docs/a.py"
    assert [item["name"] for item in owner.rpc("resources/list")["result"]["resources"]] == ["docs/a.py"]
    assert through_completion(owner, "docs")[1] == "['docs/a.py']"
    for near in ("env", "docs/id_rs", "privat", "file-out.p", "stat"):
        assert "Did you mean" not in owner.refusal("read_file", path=near)


@pytest.mark.parametrize(
    ("there", "absent"),
    [
        ("../data-old/x.py", "../data-new/y.py"),
        ("folder-out/x.py", "folder-out/y.py"),
        (".git/config", ".git/nothing"),
        ("docs/id_rsa", "none/id_rsa"),
        ("private/notes.py", "private/other.py"),
    ],
)
def test_a_refusal_does_not_tell_what_exists(guarded, there, absent):
    first, second = (guarded.owner.refusal("read_file", path=path).replace(path, "") for path in (there, absent))
    assert first == second


def test_links_that_stay_inside_work(server, owner):
    write_tree(server.root, {"real/a.txt": "a"})
    for name, target in {"absolute": server.root / "real", "up": "../data/real/a.txt", "circle": "circle"}.items():
        (server.root / name).symlink_to(target)
    os.link(server.root / "real/a.txt", server.root / "hard")
    assert [owner.call("read_file", path=path).text for path in ("absolute/a.txt", "up", "hard")] == ["a"] * 3
    assert "round in a circle" in owner.refusal("read_file", path="circle")


def test_a_folder_swapped_for_an_outside_link_never_leads_outside(root, serve, tmp_path):
    write_tree(tmp_path, {"outside/a.py": f"class {SECRET}: pass", f"outside/{SECRET}.py": "", "data/d/a.py": "inside"})
    (tmp_path / "link").symlink_to(tmp_path / "outside")
    owner, done = serve().owner, threading.Event()

    def swap():
        while not done.is_set():
            for parked in ("real", "link"):
                other = "link" if parked == "real" else "real"
                (root / "d").rename(tmp_path / parked)
                (tmp_path / other).rename(root / "d")
                time.sleep(0)

    calls = [
        lambda: owner.attempt("read_file", path="d/a.py").everything,
        lambda: owner.file("GET", "d/a.py").text,
        lambda: owner.attempt("search_text", pattern="i|S", regex=True).everything,
        lambda: owner.attempt("list_files").everything,
        lambda: owner.attempt("get_outline").everything,
    ]
    with contextlib.ExitStack() as stack:
        swapper = threading.Thread(target=swap)
        swapper.start()
        stack.callback(swapper.join)
        stack.callback(done.set)
        answers = [call() for _ in range(300) for call in calls]
    assert not [answer for answer in answers if "TOP" in answer]
    assert "inside" in answers and any("leads outside" in answer for answer in answers)


def test_a_link_that_climbs_out_of_another_link_leads_where_it_does_on_the_host(server, owner, tmp_path):
    write_tree(server.root, {"f.txt": "top", "other/f.txt": "other", "other/deep/a": ""})
    write_tree(tmp_path, {"f.txt": "outside", "deep/a": ""})
    for name, folder in (("in", "other/deep"), ("out", tmp_path / "deep")):
        (server.root / name).symlink_to(folder)
        (server.root / f"via-{name}").symlink_to(f"{name}/../f.txt")
    assert owner.call("read_file", path="via-in").text == "other"
    assert "outside the workspace" in owner.refusal("read_file", path="via-out")
