"""Claude Code, Codex and Gemini CLI, each configured with exactly what `readroom connect` prints."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agents import AGENTS
from tests.support.node import require_node
from tests.support.server import write_tree


def loopback_only():
    """The command that gives a program a network of its own, where the system allows that."""
    unshare = ["unshare", "--map-root-user", "--net"]
    allowed = shutil.which("unshare") and subprocess.run([*unshare, "true"], capture_output=True).returncode == 0
    return unshare if allowed else []


@pytest.mark.slow
@pytest.mark.parametrize("client", AGENTS)
def test_a_full_page_and_its_note_reach_the_model(server, owner, tmp_path, client):
    require_node(22)
    files = {"long.txt": "".join(f"Line {number} of a file that takes several pages.\n" for number in range(3000))}
    write_tree(server.root, files)
    write_tree(tmp_path / "data", files)
    expected = owner.call("read_file", path="long.txt")
    assert len(expected.text) > 30_000

    command = [*loopback_only(), sys.executable, "-m", "tests.support.agents", client, tmp_path, '{"path":"long.txt"}']
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen, done.stderr
    assert seen.count(expected.text.strip()) == 1, seen[:300] + " ... " + seen[-300:]
    assert f'next={{"offset":{expected.next["offset"]},' in seen
