"""A change whose steps build on each other, and a kill when all of them have been carried out."""

from functools import partial

import pytest

from tests.support.faults import Trigger
from tests.support.server import snapshot, wait_for, write_tree


@pytest.mark.slow
def test_an_undo_in_stages_is_whole_or_absent_after_a_kill(serve, root, state, tmp_path):
    first = snapshot(write_tree(root, {"a": "a\n", "b": "b\n", "d/c": "c\n"}))
    (tmp_path / "again").mkdir()
    last, in_rollback = Trigger(tmp_path, "INSERT INTO undos"), Trigger(tmp_path / "again", "DELETE FROM steps")
    server = serve("--writable", state=state, **last.variables)
    other = serve("--writable", state=state, **in_rollback.variables)
    owner = server.owner
    owner.call("replace_text", pattern="c", replacement="C")
    owner.call("write_file", path="a", content="more\n", append=True)
    for source, destination in [("a", "t"), ("b", "a"), ("t", "b"), ("d", "e")]:
        owner.call("move_file", source=source, destination=destination)
    owner.call("delete_file", path="e", recursive=True)
    owner.call("write_file", path="e/c", content="another\n")
    before, undo = snapshot(root), {"who": "owner", "since": "1h"}
    in_rollback.arm()
    last.kill(server, partial(owner.call, "undo_change", **undo))
    wait_for(in_rollback.reached.exists)  # The other has taken back the last stage, and dies too.
    other.kill()
    assert snapshot(root) not in (before, first)

    server = serve("--writable", state=state)
    assert snapshot(root) == before
    server.owner.call("undo_change", **undo)
    assert snapshot(root) == first
