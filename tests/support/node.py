"""Node.js, and the packages in tests/node/package.json."""

import functools
import shutil
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "node"
PACKAGES = FOLDER / "node_modules"


class NodeMissing(Exception):
    pass


@functools.cache
def find_node(at_least=20):
    """The path of `node`, if it is new enough and the packages are installed."""
    path = shutil.which("node")
    if not path or int(subprocess.check_output([path, "--version"], text=True)[1:].split(".")[0]) < at_least:
        raise NodeMissing(f"needs Node.js {at_least} or newer")
    if not (PACKAGES / ".bin").is_dir():
        raise NodeMissing("needs the packages in tests/node: run `npm install` there")
    return path


def package_command(name, at_least=20):
    """The command that runs one of the packages' programs, such as mcp-proxy."""
    return [find_node(at_least), str((PACKAGES / ".bin" / name).resolve())]


def require_node(at_least=20):
    """`find_node`, for a test that skips without it."""
    try:
        return find_node(at_least)
    except NodeMissing as missing:
        pytest.skip(str(missing))
