"""The TypeScript SDK, the Inspector and mcp-remote."""

import json
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support import node
from tests.support.server import OWNER_TOKEN, environment


@pytest.fixture
def run(tmp_path):
    def run(*command):
        variables = environment(HOME=str(tmp_path), READROOM_TOKEN=OWNER_TOKEN)
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def inspector(run, server):
    node.require_node(22)
    command = [*node.package_command("mcp-inspector"), "--cli", server.url + "/mcp"]
    return lambda *options: run(*command, "--header", f"Authorization: Bearer {OWNER_TOKEN}", *options)


@pytest.mark.parametrize("route", ["/mcp", "/sse"])
def test_the_typescript_sdk_reads_a_file(run, server, greeting, route):
    seen = run(node.require_node(), node.FOLDER / "read_file.js", server.url + route, "notes/hello.txt")
    assert "read_file" in seen["tools"]
    assert seen["result"]["content"][0]["text"] == greeting
    assert seen["errors"] == []


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_reads_a_file(inspector, greeting, era):
    call = ["--method", "tools/call", "--tool-name", "read_file", "--tool-arg", "path=notes/hello.txt"]
    assert inspector("--protocol-era", era, *call)["content"][0]["text"] == greeting


def test_the_inspector_finds_every_schema_portable(inspector):
    assert "edit_file" in [tool["name"] for tool in inspector("--method", "tools/list", "--strict")["tools"]]


def test_mcp_remote_reads_a_file_with_the_printed_configuration(server, greeting, tmp_path):
    node.require_node()
    printed = json.loads(server.cli("connect", "mcp-remote").replace("YOUR_TOKEN", OWNER_TOKEN))["mcpServers"][
        "readroom"
    ]
    assert [printed["command"], *printed["args"][:2]] == ["npx", "-y", "mcp-remote"]
    program, script = node.package_command("mcp-remote")
    parameters = StdioServerParameters(
        command=program, args=[script, *printed["args"][2:]], env=printed["env"] | {"HOME": str(tmp_path)}
    )

    async def read(log):
        with anyio.fail_after(90):
            async with Client(stdio_client(parameters, log), mode="legacy") as client:
                return await client.call_tool("read_file", {"path": "notes/hello.txt"})

    with (tmp_path / "mcp-remote.log").open("w") as log:
        assert anyio.run(read, log).content[0].text == greeting
