"""On a real tree, Python's own library, search finds the lines that ripgrep finds.

READROOM_TEST_TREE names another tree to compare on.
"""

import os
import subprocess
import sysconfig

import pytest

from tests.support.programs import program
from tests.support.server import Server

TREE = os.environ.get("READROOM_TEST_TREE") or sysconfig.get_path("stdlib")
GLOB = "*.{py,pyi,h,c,rst,md}"


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with Server(TREE, tmp_path_factory.mktemp("tree") / "state") as server:
        yield server.owner


@pytest.mark.parametrize(
    ("pattern", "regex", "ignore_case"),
    [
        ("class ThreadPoolExecutor", False, False),
        ("deprecationwarning, stacklevel", False, True),
        ("[:-1] +", False, False),
        ("—", False, False),
        ("no such text anywhere 93f1", False, False),
        (r"^class \w+\(.*Error\):$", True, False),
        (r"def (get|set)_\w{18,}\(", True, False),
        (r"\b\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}:\d+\b", True, False),
        (r"\b(fixme|hack)\b", True, True),
        (r"[^\s\w]{3}\s+[A-Z]{12}", True, False),
        (r"\p{Greek}{4}", True, False),
    ],
)
def test_same_lines(reader, pattern, regex, ignore_case):
    options = ["--fixed-strings"] * (not regex) + ["--ignore-case"] * ignore_case
    command = [program("rg"), "--no-config", "--no-ignore", "--hidden", "--crlf", "--line-number", "--iglob", GLOB]
    output = subprocess.run([*command, *options, "-e", pattern, "."], cwd=TREE, capture_output=True).stdout
    expected = {tuple(line.decode(errors="replace")[2:].split(":")[:2]) for line in output.split(b"\n") if line}
    pages = reader.pages(
        "search_text", pattern=pattern, regex=regex, ignore_case=ignore_case, glob=GLOB, include_ignored=True
    )
    found = [tuple(line.split(":")[:2]) for page in pages for line in page.text.split("\n") if line]
    assert sorted(found) == sorted(expected)
