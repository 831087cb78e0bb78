"""The official Python client signs in with OAuth, and the person fills in the form in a browser."""

import queue
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth
from playwright.sync_api import expect

from tests.support.server import free_port, write_tree

CLIENT_NAME = "<img src=x onerror=alert(1)>"


async def use_the_server(url, opened):
    async def open_url(address):
        opened.put(address)

    with anyio.fail_after(60):
        async with Client(url, auth=BrowserAuth(CLIENT_NAME, open_url=open_url)) as client:
            read = await client.call_tool("read_file", {"path": "guide.md"})
            return read.content[0].text, {tool.name for tool in (await client.list_tools()).tools}


@pytest.mark.parametrize(("prefix", "read_only"), [("", False), ("/team", True)])
def test_from_the_bare_url_to_a_read(page, serve, root, prefix, read_only):
    write_tree(root, {"guide.md": "# Guide\n"})
    port = free_port()
    base = f"http://127.0.0.1:{port}{prefix}"
    token = serve("--writable", "--oauth", "--public-url", base, port=port).cli("token", "add", "writer", "--write")
    opened = queue.Queue()

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(anyio.run, use_the_server, f"{base}/mcp", opened)
        page.goto(opened.get(timeout=60))
        expect(page.get_by_role("heading")).to_contain_text(CLIENT_NAME)
        expect(page.locator(".destination strong")).to_have_text("127.0.0.1")
        page.get_by_label("Let it read only").set_checked(read_only)
        page.get_by_label("Your readroom token").fill("not-the-token")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("wrong, expired or revoked")
        page.get_by_label("Your readroom token").fill(token)
        page.get_by_role("button", name="Allow").click()
        text, tools = outcome.result()

    assert text == "# Guide\n"
    assert ("write_file" in tools) is not read_only
