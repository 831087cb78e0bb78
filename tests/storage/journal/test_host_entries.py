"""The record of the host's changes. The test hands over the changed paths itself, as another process on the state."""

import hashlib
import re
import time

import pytest

from readroom.storage.journal import host
from readroom.storage.journal.host import record_host_changes
from readroom.storage.journal.journal import Journal
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder
from readroom.storage.tree.root import Root
from tests.support.server import Server, snapshot, wait_for, write_tree


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    base = tmp_path_factory.mktemp("host")
    (base / "data").mkdir()
    with Server(base / "data", base / "state", "--writable", READROOM_NO_INDEX="1") as server:
        state = StateFolder(server.state)
        server.journal = Journal(Root((str(server.root),)), Database(state, None), state)
        yield server
        server.journal.database.close()


@pytest.fixture
def name(tmp_path):
    return tmp_path.name


def entries(client, **arguments):
    return [line.split(" ", 2)[2] for line in client.call("get_history", **arguments).text.splitlines()]


def test_a_burst_is_one_entry_of_which_each_sees_their_part(site, name):
    paths = [f"{name}/src/{number}.py" for number in range(600)] + [f"{name}/docs/a.md", f"{name}/.env"]
    write_tree(site.root, dict.fromkeys(paths, "x"))
    for _ in range(2):
        record_host_changes(site.journal, created=paths, deleted=[f"{name}/docs/old.md"])
    (entry,) = entries(site.owner, path=name, who="host")
    assert entry.startswith("host: ") and entry.endswith(" and 599 more") and ".env" not in entry
    limited = site.person(name, "--path", f"{name}/docs/**")
    assert entries(limited) == [f"host: created {name}/docs/a.md, deleted {name}/docs/old.md"]


def test_what_readroom_did_is_not_taken_for_the_hosts(site, name):
    owner = site.owner
    write_tree(site.root, {f"{name}/{path}": "old\n" for path in ("a.txt", "log.txt", "d/b.txt", "e/c.txt", "f/g.txt")})
    seen = set(snapshot(site.root / name))
    owner.call("write_file", path=f"{name}/new/n.txt", content="new")
    owner.call("replace_text", path=f"{name}/a.txt", pattern="old", replacement="new")
    owner.call("write_file", path=f"{name}/log.txt", content="more\n", append=True)
    owner.call("copy_file", source=f"{name}/d", destination=f"{name}/copy")
    owner.call("move_file", source=f"{name}/d", destination=f"{name}/moved")
    owner.call("delete_file", path=f"{name}/e", recursive=True)
    owner.call("undo_change", change=owner.call("delete_file", path=f"{name}/f", recursive=True).change)
    files = [f"{name}/{path}" for path in seen | set(snapshot(site.root / name)) if path.endswith(".txt")]
    record_host_changes(site.journal, changed=files)
    assert entries(owner, path=name, who="host") == []

    write_tree(site.root, {f"{name}/a.txt": "NEW\n", f"{name}/moved/b.txt": "OLD\n", f"{name}/e/c.txt": "again"})
    (site.root / name / "copy/b.txt").unlink()
    record_host_changes(site.journal, changed=files)
    change = re.match(r"change=(\w+)", owner.call("get_history", path=name).text)[1]
    assert re.findall(rf"--- (\w+) {name}/(.*)", owner.call("get_history", change=change).text) == [
        ("changed", "a.txt"),
        ("deleted", "copy/b.txt"),
        ("changed", "e/c.txt"),
        ("changed", "moved/b.txt"),
    ]


@pytest.mark.parametrize("growth_seconds", [0, 60])
def test_a_growing_log_does_not_flood_the_history(site, name, monkeypatch, growth_seconds):
    monkeypatch.setattr(host, "GROWTH_SECONDS", growth_seconds)
    marks = []
    for size in range(1, 30):
        write_tree(site.root, {name: "line\n" * size})
        record_host_changes(site.journal, **{"changed" if size > 1 else "created": [name]})
        marks.append(re.match(r"change=(\w+)", site.owner.call("get_history", path=name).text)[1])
    assert entries(site.owner, path=name) == [f"host: changed {name}", f"host: created {name}"]
    assert len(entries(site.owner, path=name, since=marks[5])) == (0 if growth_seconds else 1)


def test_the_hosts_change_cannot_be_undone_but_a_kept_version_can_be_restored(site, name):
    owner = site.owner
    owner.call("write_file", path=name, content="good\n")
    write_tree(site.root, {name: "overwritten\n"})
    record_host_changes(site.journal, changed=[name])
    text = owner.call("get_history", path=name).text
    change, version = re.match(r"change=(\w+)", text)[1], hashlib.sha256(b"good\n").hexdigest()[:16]
    assert re.findall(r"version=(\w+)", text) == [version] and "too old" not in text
    assert "not kept" in owner.call("get_history", change=change).text
    assert re.search("cannot be undone.*restore_file", owner.refusal("undo_change", change=change))
    assert "on the host" in owner.refusal("write_file", path=name, content="", version=version)
    owner.call("restore_file", path=name, version=version)
    assert (site.root / name).read_text() == "good\n"


@pytest.mark.slow
def test_the_maintainer_reports_the_host_and_not_the_workers(serve, root):
    write_tree(root, {"a.txt": "a\n", "d/b.txt": "b\n", "old.txt": "old\n"})
    owner = serve("--writable", "--workers", "2").owner

    def from_host():
        return entries(owner, who="host")

    def is_watched():
        write_tree(root, {f"probe-{time.monotonic_ns()}": ""})
        time.sleep(1.5)
        return from_host()

    wait_for(is_watched, 60)
    since = owner.call("write_file", path="new/n.txt", content="n").change
    owner.call("write_file", path="a.txt", content="more\n", append=True)
    owner.call("move_file", source="d", destination="e")
    owner.call("delete_file", path="old.txt")
    write_tree(root, {"host.txt": "h"})
    wait_for(lambda: entries(owner, path="host.txt"), 60)
    lines = owner.call("get_history", who="host", since=since, diff=True).text.splitlines()
    assert [line for line in lines if "probe" not in line and line[0] not in "-("] == ["created host.txt"]
