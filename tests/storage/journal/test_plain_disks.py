"""A file system that lacks what Linux's own have, and that can be made to fail."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.faults import Trigger
from tests.support.server import snapshot, wait_for, write_tree

pytestmark = pytest.mark.skipif(
    not os.path.exists("/dev/fuse") or os.getuid() != 0, reason="mounting needs FUSE and root on Linux"
)


@pytest.fixture
def disk(mounts, root, tmp_path):
    """The folder behind the served one."""
    (tmp_path / "disk").mkdir()
    program = Path(__file__).parents[2] / "support/plain_disk.py"
    with subprocess.Popen([*mounts.wrapper, sys.executable, program, tmp_path / "disk", root]) as process:
        try:
            wait_for(lambda: mounts.inside(root).stat().st_dev != root.stat().st_dev)
            yield tmp_path / "disk"
        finally:
            process.kill()


@pytest.fixture
def start(disk, serve, mounts):
    return lambda **variables: serve("--writable", wrapper=mounts.wrapper, **variables)


@pytest.mark.parametrize("careless", [False, True])
def test_each_change_works_and_a_name_that_is_too_long_fails_no_other(disk, start, careless):
    if careless:
        disk.with_name("careless").touch()
    server = start()
    owner, before = server.owner, snapshot(write_tree(disk, {"a.txt": "old", "d/b.txt": "b"}))
    assert "too long" in owner.refusal("write_file", path="new/" + "n" * 150, content="x")
    assert "too long" in owner.refusal("move_file", source="a.txt", destination="new/" + "n" * 150)
    assert snapshot(disk) == before
    changes = [
        owner.call("edit_file", path="a.txt", edits=[{"old_text": "old", "new_text": "new"}]).change,
        owner.call("move_file", source="a.txt", destination="d/a.txt").change,
        owner.call("delete_file", path="d", recursive=True).change,
    ]
    assert snapshot(disk) == {} and owner.http.get("/healthz").text == "ok\n"
    for change in reversed(changes):
        owner.call("undo_change", change=change)
    assert snapshot(disk) == before


def test_a_name_can_change_its_case(disk, start, tmp_path):
    trigger = Trigger(tmp_path, "UPDATE changes SET status")
    server = start(**trigger.variables)
    before = snapshot(write_tree(disk, {"a.md": "a", "docs/b.md": "b"}))
    for old, new in (("a.md", "A.md"), ("docs", "Docs")):
        assert "already exists" in server.owner.refusal("copy_file", source=old, destination=new)
        change = server.owner.call("move_file", source=old, destination=new).change
        assert new in os.listdir(disk) and old not in os.listdir(disk)
        server.owner.call("undo_change", change=change)
        assert snapshot(disk) == before
    assert "already exists" in server.owner.refusal("move_file", source="a.md", destination="docs/B.md")
    trigger.kill(server, lambda: server.owner.call("move_file", source="a.md", destination="A.md"))
    server.start()
    assert snapshot(disk) == before


@pytest.mark.slow
def test_a_change_that_cannot_be_rolled_back_blocks_only_its_own_paths(disk, start, tmp_path):
    trigger = Trigger(tmp_path, "UPDATE changes SET status")
    server = start(**trigger.variables)
    write_tree(disk, {"d/a.txt": "a"})
    trigger.kill(server, lambda: server.owner.call("move_file", source="d/a.txt", destination="d/b.txt"))
    (tmp_path / "faults").write_text("a.txt")
    server.start()
    owner = server.owner
    health = owner.http.get("/healthz")
    assert (health.status_code, health.text[:43]) == (200, "degraded: 1 change could not be rolled back")
    (warning,) = (event for event in server.events if event.get("event") == "warning")
    assert "Input/output error" in warning["message"] and warning["paths"] == ["d/b.txt", "d/a.txt"]
    assert "blocked" in owner.refusal("write_file", path="d/b.txt", content="more", append=True)
    assert "blocked" in owner.refusal("delete_file", path="d", recursive=True)
    owner.call("write_file", path="d/other.txt", content="works")

    (tmp_path / "faults").unlink()
    owner.call("write_file", path="d/a.txt", content=" more", append=True)
    assert sorted(os.listdir(disk / "d")) == ["a.txt", "other.txt"] and (disk / "d/a.txt").read_text() == "a more"
    assert owner.http.get("/healthz").text == "ok\n"
