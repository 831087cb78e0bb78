"""`readroom connect`: each snippet parses, and what a client would take from it opens the server."""

import json
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import httpx2
import pytest

from readroom import limits
from readroom.cli.clients import snippets
from readroom.tools.catalog import TOOLS
from tests.support.programs import program
from tests.support.server import OWNER_TOKEN, environment, run_cli, write_tree


def claude_code(text):
    entry = json.loads(text)["mcpServers"]["readroom"]
    assert entry["type"] == "http"
    return entry["url"], entry["headers"]["Authorization"].replace("${READROOM_TOKEN}", OWNER_TOKEN)


def cursor(text):
    entry = json.loads(text)["mcpServers"]["readroom"]
    return entry["url"], entry["headers"]["Authorization"].replace("${env:READROOM_TOKEN}", OWNER_TOKEN)


def vscode(text):
    settings = json.loads(text)
    (prompt,), entry = settings["inputs"], settings["servers"]["readroom"]
    assert (prompt["type"], prompt["password"], entry["type"]) == ("promptString", True, "http")
    return entry["url"], entry["headers"]["Authorization"].replace("${input:" + prompt["id"] + "}", OWNER_TOKEN)


def codex(text):
    entry = tomllib.loads(text)["mcp_servers"]["readroom"]
    return entry["url"], "Bearer " + {"READROOM_TOKEN": OWNER_TOKEN}[entry["bearer_token_env_var"]]


def gemini(text):
    entry = json.loads(text)["mcpServers"]["readroom"]
    return entry["httpUrl"], entry["headers"]["Authorization"].replace("${READROOM_TOKEN}", OWNER_TOKEN)


def mcp_remote(text):
    entry = json.loads(text)["mcpServers"]["readroom"]
    _, _, url, _, header, *options = entry["args"]
    assert options == ["--allow-http"] * url.startswith("http:")
    variable = re.fullmatch(r"Authorization:\$\{(\w+)\}", header)[1]
    return url, entry["env"][variable].replace("YOUR_TOKEN", OWNER_TOKEN)


def curl(text):
    _, url, _, header, *_ = shlex.split(text)
    return url, header.removeprefix("Authorization: ").replace("$READROOM_TOKEN", OWNER_TOKEN)


PARSERS = {
    "claude-code": claude_code,
    "cursor": cursor,
    "vscode": vscode,
    "codex": codex,
    "gemini": gemini,
    "mcp-remote": mcp_remote,
    "curl": curl,
}


@pytest.mark.parametrize("client", snippets(""))
def test_a_snippet_opens_the_server_and_holds_no_token(server, client):
    printed = server.cli("connect", client)
    assert OWNER_TOKEN not in printed
    url, authorization = PARSERS[client](printed)
    assert url == f"{server.url}/mcp"
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    response = httpx2.post(url, json=request, headers={"Authorization": authorization}, trust_env=False)
    assert "read_file" in {tool["name"] for tool in response.json()["result"]["tools"]}


def test_the_curl_snippet_runs_in_a_shell(server):
    program("curl")
    write_tree(server.root, {"guide.md": ""})
    variables = environment(READROOM_TOKEN=OWNER_TOKEN, no_proxy="*")
    done = subprocess.run(server.cli("connect", "curl"), shell=True, env=variables, capture_output=True, timeout=60)
    assert "guide.md" in json.loads(done.stdout)["result"]["content"][0]["text"]


@pytest.mark.parametrize(
    ("options", "url"),
    [
        (["--public-url", "https://files.example.com/team/"], "https://files.example.com/team/mcp"),
        (["--host", "::", "--port", "9000"], "http://[::1]:9000/mcp"),
        ([], "http://127.0.0.1:8000/mcp"),
    ],
)
def test_with_no_client_named_all_are_printed(tmp_path, options, url):
    done = run_cli("connect", "--state-dir", tmp_path / "unused", *options)
    sections = dict(re.findall(r"^# ([\w-]+): [^\n]+\n(.*?)\n\n", done.stdout, re.MULTILINE | re.DOTALL))
    assert {client: PARSERS[client](text)[0] for client, text in sections.items()} == dict.fromkeys(PARSERS, url)
    assert ("No server has used" in done.stderr) == (not options)


def test_an_unknown_client_is_refused_with_the_known_ones():
    done = run_cli("connect", "unknown")
    assert done.returncode != 0 and done.stdout == ""
    assert all(client in done.stderr for client in PARSERS)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_clients_token_left_in_the_shell_does_not_become_the_owners(root, tmp_path, workers):
    state = ["--state-dir", tmp_path / "state"]
    token = run_cli("token", "add", "reader", *state).stdout.strip()
    done = run_cli("serve", root, "--port", 0, "--workers", workers, *state, READROOM_TOKEN=token)
    assert done.returncode != 0
    assert done.stderr == "readroom: READROOM_TOKEN holds the token of reader, who would become the owner. Unset it.\n"


def test_the_manual_shows_what_the_command_prints():
    manual = (Path(__file__).parents[2] / "docs/clients.md").read_text()
    assert [name for name, snippet in snippets("http://127.0.0.1:8000").items() if snippet.text not in manual] == []


def test_codex_is_allowed_the_largest_result_even_below_other_settings():
    settings = tomllib.loads('model = "a"\n[mcp_servers.other]\nurl = "b"\n' + snippets("")["codex"].text)
    allowed = settings["mcp_servers"]["readroom"]["tools"]
    assert all(tool["output_token_limit"] * 4 > limits.MAX_RESULT_BYTES for tool in allowed.values())
    assert {"read_file", "read_multiple_files", "list_files", "search_text"} <= set(allowed) & set(TOOLS)


@pytest.mark.parametrize(("size", "is_taken"), [("3999", False), ("4000", True), ("150000", True), ("1MB", False)])
def test_the_result_size_has_bounds(tmp_path, size, is_taken):
    done = run_cli("serve", tmp_path / "absent", "--state-dir", tmp_path / "state", "--result-size", size)
    assert ("absent" if is_taken else "from 4000 to 150000") in done.stderr
