"""The manual agrees with the product, and its commands run as written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from readroom.cli.options import OPTIONS, flag
from readroom.policy.secret_names import is_key_name, is_secret
from tests.support import tool_reference
from tests.support.programs import program
from tests.support.server import OWNER_TOKEN, environment, write_tree

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]


def block(page, holding):
    (found,) = (text for text in re.findall(r"```\w*\n(.*?)```", (TOP / page).read_text(), re.S) if holding in text)
    return found


def run(server, commands, folder):
    program("curl")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = environment(READROOM_TOKEN=OWNER_TOKEN, READROOM_STATE_DIR=str(server.state), PATH=path)
    command = ["sh", "-ec", commands.replace("http://127.0.0.1:8000", server.url)]
    return subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True, text=True).stdout


def test_the_readmes_first_read(server, tmp_path):
    write_tree(server.root, {"README.md": "# Hello\n"})
    answer = json.loads(run(server, block("README.md", "read_file"), tmp_path))
    assert answer["result"]["content"][0]["text"] == "# Hello\n"


def test_the_commands_that_move_files(server, tmp_path):
    write_tree(tmp_path, {"report.csv": "a,b\n"})
    run(server, block("docs/http.md", "If-Match"), tmp_path)
    for copy in (tmp_path / "copy.csv", server.root / "inbox/report.csv", server.root / "archive/report.csv"):
        assert copy.read_text() == "a,b\n"


def test_the_token_commands(serve, tmp_path):
    server = serve()
    run(server, block("docs/people.md", "token add reader"), tmp_path)
    assert [line.split()[:3] for line in server.cli("token", "list").splitlines()[1:]] == [
        ["docs-agent", "write", "docs/**"]
    ]


def test_the_example_log_line_has_the_fields_of_a_real_one(server, owner):
    owner.call("list_files")
    assert list(json.loads(block("docs/http.md", '"who"'))) == list(server.events[-1])


def test_the_tool_reference_is_current():
    assert tool_reference.PAGE.read_text() == tool_reference.current_page(), "run `make docs`"


def test_each_setting_has_a_row():
    rows = re.findall(r"^\| `(--[\w-]+)` \|", (TOP / "docs/settings.md").read_text(), re.M)
    assert sorted(rows) == sorted(map(flag, OPTIONS))


def test_the_examples_of_denied_names():
    table = (TOP / "docs/security.md").read_text().partition("| Kind | Examples |")[2].partition("\n\n")[0]
    allowed = re.search("but not (.*)", table)[1]
    names = re.findall("`(.+?)`", table)
    assert len(names) > 20
    assert {name for name in names if not is_secret(name) and not is_key_name(name)} == set(
        re.findall("`(.+?)`", allowed)
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    text = page.read_text()
    for path in re.findall(r"`((?:tests|app|\.ci)/[\w/.]+)`", text):
        assert (TOP / path).exists(), path
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        headings = re.findall("^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
