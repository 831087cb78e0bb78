"""The commands in docs/deployment.md, run as written."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.server import environment, snapshot, write_tree

MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"


def commands_under(heading):
    section = MANUAL.read_text().partition(f"\n### {heading}\n")[2].partition("\n#")[0]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_tokens_and_undo_work_after_a_restore(database, request, serve, root, tmp_path):
    back_up, restore = commands_under(f"With {database}")
    postgres = request.getfixturevalue("postgres") if database == "PostgreSQL" else None
    path = os.pathsep.join([str(postgres.programs), os.environ["PATH"]]) if postgres else os.environ["PATH"]
    old, new = ({"READROOM_DATABASE_URL": postgres.new_database()} if postgres else {} for _ in range(2))

    def run(commands, state, variables):
        variables = environment(STATE=str(state), PATH=path, **variables)
        subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env=variables, check=True, timeout=60)

    write_tree(root, {"plan.txt": "precious\n"})
    write_tree(root, {"d/run.sh": "echo\n"})
    (root / "d/link").symlink_to("run.sh")
    (root / "d/run.sh").chmod(0o750)
    os.setxattr(root / "d/run.sh", "user.label", b"kept")
    before = snapshot(root)
    server = serve("--writable", token=None, **old)
    owner_token, editor = server.cli("token", "owner"), server.person("editor", "--write")
    change = editor.call("delete_file", path="plan.txt").change
    folder_change = editor.call("delete_file", path="d", recursive=True).change
    server.stop()

    run(back_up, server.state, old)
    assert (tmp_path / "readroom-state.tar").stat().st_mode & 0o077 == 0
    shutil.rmtree(server.state)
    run(restore, tmp_path / "restored", new)

    server = serve("--writable", token=None, state=tmp_path / "restored", **new)
    assert "editor" in server.client(owner_token).call("get_history").text
    server.client(editor.token).call("undo_change", change=change)
    assert "-echo" in server.client(editor.token).call("get_history", change=folder_change).text
    server.client(editor.token).call("undo_change", change=folder_change)
    assert snapshot(root) == before and os.getxattr(root / "d/run.sh", "user.label") == b"kept"
