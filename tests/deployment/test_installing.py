"""Installs with their dependencies, into empty environments outside the checkout. These reach the package index."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import server as harness
from tests.support.programs import program

TOP = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


def wheel(folder):
    run(sys.executable, "-m", "build", "--outdir", folder, TOP)  # By way of the source archive.
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the files as they are now, committed or not."""
    git = [program("git"), "-c", "user.name=tests", "-c", "user.email=tests@example.com", "-c", "commit.gpgsign=false"]
    shutil.copytree(TOP / "app", folder / "app")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(TOP / name, folder)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy the package"]):
        run(*git, *arguments, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_serves(source, serve, root, tmp_path, monkeypatch):
    installed = tmp_path / "venv"
    run(sys.executable, "-m", "venv", installed)
    package = source(tmp_path / "source")
    run(installed / "bin/pip", "install", "--no-compile", "--constraint", TOP / "constraints.txt", package, cwd=root)
    monkeypatch.setattr(harness, "READROOM", [installed / "bin/readroom"])
    harness.write_tree(root, {"a.py": "def greet():\n    pass\n", "b.rtf": r"{\rtf1 Minutes of the meeting}"})

    with serve() as server:
        assert server.owner.call("read_file", path="a.py").text == "def greet():\n    pass\n"
        assert "a.py:1:" in server.owner.call("search_text", pattern="def g.*t", regex=True).text
        assert "greet" in server.owner.call("get_outline", path="a.py").text
        assert server.owner.call("read_file", path="b.rtf").text.strip() == "Minutes of the meeting"
        for file in (TOP / "app/readroom/web/page/static").iterdir():
            route = "/" if file.name == "index.html" else f"/static/{file.name}"
            assert server.owner.http.get(route).content == file.read_bytes()

    without_the_extra = harness.run_cli("token", "list", "--database-url", "postgresql://127.0.0.1/readroom")
    assert "needs the postgres extra" in without_the_extra.stderr
    shutil.rmtree(installed)
