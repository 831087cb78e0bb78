"""The official Python client, over each transport and protocol revision."""

import base64
import contextlib
import json
import os
import sys

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.oauth import BearerAuth
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client

from tests.support.server import OWNER_TOKEN, environment


@pytest.fixture(
    params=["http auto", "http 2026-07-28", "http legacy", "sse legacy", "sse auto", "stdio auto", "stdio legacy"]
)
def connection(request, server, tmp_path):
    """Call it with an async function of a connected client."""
    transport, mode = request.param.split()

    async def run(use):
        with contextlib.ExitStack() as stack:
            if transport == "http":
                client = Client(server.url + "/mcp", mode=mode, auth=BearerAuth(OWNER_TOKEN))
            elif transport == "sse":
                client = Client(sse_client(server.url + "/sse", auth=BearerAuth(OWNER_TOKEN)), mode=mode)
            else:
                arguments = [
                    "-m",
                    "readroom",
                    "stdio",
                    str(server.root),
                    "--writable",
                    "--state-dir",
                    f"{tmp_path}/state",
                ]
                parameters = StdioServerParameters(command=sys.executable, args=arguments, env=environment())
                client = Client(stdio_client(parameters, stack.enter_context(log.open("w"))), mode=mode)
            with anyio.fail_after(90):
                async with client:
                    assert client.protocol_version == ("2025-11-25" if mode == "legacy" else "2026-07-28")
                    await use(client, transport)

    log = tmp_path / "stdio.log"
    log.touch()
    yield lambda use: anyio.run(run, use)
    assert all(json.loads(line).get("event") != "failure" for line in log.read_text().splitlines())


def test_a_whole_visit(connection, server, greeting):
    picture = os.urandom(700_000)
    (server.root / "noise.bin").write_bytes(picture)

    async def visit(client, transport):
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert {"read_file", "search_text", "edit_file"} <= names
        assert ("get_link" in names) == (transport != "stdio")

        read = await client.call_tool("read_file", {"path": "notes/hello.txt"})
        assert (read.is_error, read.content[0].text, read.structured_content) == (False, greeting, None)
        found = await client.call_tool("search_text", {"pattern": "second"})
        assert "notes/hello.txt:2:second line" in found.content[0].text
        blob = await client.call_tool("read_binary_file", {"path": "noise.bin"})
        assert base64.b64decode(blob.content[0].resource.blob) == picture

        refused = await client.call_tool("read_file", {"path": "../outside.txt"})
        assert refused.is_error and "outside the workspace" in refused.content[0].text

        assert "file:///notes/hello.txt" in [str(item.uri) for item in (await client.list_resources()).resources]
        assert (await client.read_resource("file:///notes/hello.txt")).contents[0].text == greeting
        with pytest.raises(MCPError, match=r"absent\.txt"):
            await client.read_resource("file:///absent.txt")

        await client.call_tool("write_file", {"path": "reply.txt", "content": "hello back"})
        assert (server.root / "reply.txt").read_text() == "hello back"

    connection(visit)
