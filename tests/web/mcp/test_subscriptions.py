"""Subscribing to resources, on each transport and revision."""

import contextlib
import json
import mmap
import os
import subprocess
import sys
import time
import zipfile

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.oauth import BearerAuth
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client

from readroom import limits
from tests.support import node
from tests.support import server as support
from tests.support.nginx import Nginx
from tests.support.server import OWNER_TOKEN, READROOM, environment, free_port, wait_for, write_tree

REVISION = "2026-07-28"
LISTEN = "subscriptions/listen"
HEADERS = {"MCP-Protocol-Version": REVISION, "Mcp-Method": LISTEN, "Accept": "application/json, text/event-stream"}
META = {"io.modelcontextprotocol/protocolVersion": REVISION, "io.modelcontextprotocol/clientCapabilities": {}}
MARKER = "open/marker.txt"


def request(paths, **kinds):
    wanted = {"resourceSubscriptions": ["file:///" + path for path in paths], **kinds}
    return {"jsonrpc": "2.0", "id": 7, "method": LISTEN, "params": {"_meta": META, "notifications": wanted}}


class Listener:
    """A stream that also subscribes to a marker, which is looked at last."""

    def __init__(self, response, root):
        self._root = root
        lines = response.iter_lines()
        self.messages = (json.loads(line[5:]) for line in lines if line.startswith("data:"))
        self.acknowledgement = next(self.messages)

    def heard(self):
        """The paths told of since the last call. The second round covers a look that was under way."""
        paths = []
        for _ in range(2):
            write_tree(self._root, {"open/next": str(time.time())})
            (self._root / "open/next").rename(self._root / MARKER)
            while (path := next(self.messages)["params"]["uri"].removeprefix("file:///")) != MARKER:
                paths.append(path)
        return paths


@contextlib.contextmanager
def listening(client, root, *paths, **kinds):
    with client.http.stream("POST", "/mcp", json=request([*paths, MARKER], **kinds), headers=HEADERS) as response:
        assert response.headers["content-type"] == "text/event-stream", response.read()
        listener = Listener(response, root)  # Once collected, it would close the stream.
        yield listener


def refusal(client, *paths):
    """None if the subscription is taken."""
    with client.http.stream("POST", "/mcp", json=request(paths), headers=HEADERS) as response:
        return json.loads(response.read())["error"] if "json" in response.headers["content-type"] else None


def pack(path, members):
    with zipfile.ZipFile(path.with_suffix(".new"), "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    path.with_suffix(".new").rename(path)


def relink(link, target):
    link.with_suffix(".new").symlink_to(target)
    link.with_suffix(".new").rename(link)


def test_each_kind_of_change_is_told(server, owner):
    root = server.root
    files = ["same size", "replaced", "deleted", "moved", "tool", "above/below", "target", "grown/a", "still/a", "idle"]
    write_tree(root, dict.fromkeys(files, "one"))
    (root / "link").symlink_to("target")
    (root / "linked").mkdir()
    (root / "linked/a").symlink_to("../target")
    changing = {"same%20size", "replaced", "deleted", "moved", "arrived", "tool", "above/below", "link", "linked"}
    changing |= {"new/deep/file", "new", "grown/", ""}
    with listening(owner, root, *changing, "idle", "still", "never", toolsListChanged=True) as listener:
        assert list(listener.acknowledgement["params"]["notifications"]) == ["resourceSubscriptions"]
        before = (root / "same size").stat()
        write_tree(root, {"same size": "two", "spare": "one", "target": "two", "new/deep/file": "", "grown/a": "more"})
        os.utime(root / "same size", ns=(before.st_atime_ns, before.st_mtime_ns))
        for old, new in [("spare", "replaced"), ("moved", "arrived"), ("above", "elsewhere")]:
            (root / old).rename(root / new)
        (root / "deleted").unlink()
        owner.call("edit_file", path="tool", edits=[{"old_text": "one", "new_text": "two"}])
        assert set(listener.heard()) == changing
        assert listener.heard() == []


def test_a_write_that_moves_no_time_is_told(server, owner):
    """Only the first write to a mapped page moves the file's times, as only the first write in a tick does."""
    write_tree(server.root, {"mapped": "one"})
    with (server.root / "mapped").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[:] = b"two"
        with listening(owner, server.root, "mapped") as listener:
            mapped[:] = b"six"
            assert listener.heard() == ["mapped"]


def test_a_new_file_too_large_to_hash_is_told_of_once_its_times_can_be_trusted(server, owner):
    with (server.root / "large").open("wb") as file:
        file.truncate(limits.HASHED_BYTES + 1)
    with listening(owner, server.root, "large") as listener:
        assert listener.heard() + listener.heard() == ["large"]


def test_a_burst_gives_few_notifications(server, owner):
    with listening(owner, server.root, "log") as listener:
        started = time.monotonic()
        for number in range(200):
            write_tree(server.root, {"log": str(number)})
            time.sleep(0.002)
        seconds = time.monotonic() - started
        assert 1 <= len(listener.heard()) <= seconds + 2


def test_a_member_is_told_of_only_when_it_changes(server, owner):
    secret = "AWS_SECRET_ACCESS_KEY=" + "wJa1rXUt9FEMI/K7MDENG/bPxRfiCYzq8Lm2Vn4T"
    members = {"a": "one", "b": "one", "gone": "", "in/x": "", "quiet/x": "", "quiet/.env": "A=1", "masked": secret}
    pack(server.root / "p.zip", members)
    paths = [f"p.zip/{name}" for name in ("a", "b", "gone", "new", "in", "quiet", "masked")]
    with listening(owner, server.root, *paths) as listener:
        assert listener.heard() + listener.heard() == []  # By now the container's times are trusted.
        del members["gone"]
        pack(server.root / "p.zip", members | {"a": "two", "new": "", "in/deep/y": "", "quiet/.env": "A=22"})
        assert set(listener.heard()) == set(paths) - {"p.zip/b", "p.zip/quiet"}


def test_nothing_is_told_of_what_is_hidden(server):
    root = write_tree(server.root, {"open/a": "", "open/sub/a": "", "open/.env": "A=1", "closed/a": ""})
    (root / "open/links").mkdir()
    (root / "open/links/link").symlink_to("../a")
    (root / "open/dir").mkdir()
    (root / "open/dir/sub").mkdir()
    person = server.person("subscriber-limited", "--path", "open")
    with listening(person, root, "", "open/dir", "open/links", "open/links/link") as listener:
        relink(root / "open/links/link", "../.env")
        assert set(listener.heard()) == {"open/links", "open/links/link"}
        write_tree(root, dict.fromkeys(["open/.env", "open/dir/.env", "open/dir/sub/.env", "closed/b", "top"], "A=2"))
        assert listener.heard() == []
        (root / "open/.env").unlink()
        relink(root / "open/links/link", "../../closed/a")
        assert listener.heard() == []


def test_a_hidden_path_is_refused_alike_whether_or_not_it_exists(server):
    person = server.person("subscriber-refused", "--path", "open")
    paths = ["open/.env", "closed/a", "closed", "open/tls.key", "open/p.zip/.env", "../outside"]
    write_tree(server.root, {"open/a": ""})
    absent = [refusal(person, "open/a", path) for path in paths]
    write_tree(server.root, {"open/.env": "", "closed/a": "", "open/tls.key": "-----BEGIN PRIVATE KEY-----\nAAAA\n"})
    pack(server.root / "open/p.zip", {".env": ""})
    assert [refusal(person, "open/a", path) for path in paths] == absent
    assert {error["code"] for error in absent} == {-32602}


def test_a_folder_that_is_away_for_a_while_is_no_change(server, owner):
    write_tree(server.root, {"a": "", MARKER: ""})
    with listening(owner, server.root, "a") as listener:
        away = server.root.rename(server.root.with_name("away"))
        time.sleep(1.5)
        away.rename(server.root)
        assert listener.heard() == []


def test_a_token_has_limits_and_gets_back_what_it_closes(server, owner):
    person = server.person("subscriber-greedy")
    with listening(person, server.root, *map(str, range(limits.SUBSCRIPTIONS - 1))):
        assert f"{limits.SUBSCRIPTIONS} subscriptions" in refusal(person, "more")["message"]
        assert refusal(owner, "more") is None
    wait_for(lambda: refusal(person, "more") is None)
    busy = server.person("subscriber-busy")
    with contextlib.ExitStack() as streams:
        listeners = [streams.enter_context(listening(busy, server.root)) for _ in range(limits.SUBSCRIPTION_STREAMS)]
        assert f"{len(listeners)} streams" in refusal(busy)["message"]
        busy.call("list_files")
    wait_for(lambda: refusal(busy) is None)


def test_a_stream_ends_with_its_token(server):
    with listening(server.person("subscriber-revoked"), server.root) as listener:
        server.cli("token", "revoke", "subscriber-revoked")
        (last,) = listener.messages
        assert "revoked" in last["error"]["message"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_stream_is_closed_in_good_order_when_the_server_stops(serve, root, workers):
    server = serve("--workers", workers)
    with listening(server.owner, root, "a") as listener:
        write_tree(root, {"a": ""})
        assert listener.heard() == ["a"]
        server.process.terminate()
        (last,) = listener.messages
    assert last["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"] == 7
    server.process.wait(30)
    assert "graceful shutdown exceeded" not in server.log


def test_stdio_ends_with_its_input_although_a_stream_is_open(root, tmp_path):
    command = [*READROOM, "stdio", root, "--state-dir", tmp_path / "state"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment()
    ) as child:
        try:
            print(json.dumps(request(["a"])), file=child.stdin, flush=True)
            assert "acknowledged" in child.stdout.readline()
            child.communicate(timeout=30)
            assert child.returncode == 0
        finally:
            child.kill()


@pytest.mark.slow
def test_a_quiet_stream_outlasts_the_stall_timer_behind_nginx_and_hears_another_replica(serve, root, tmp_path):
    port = free_port()
    url = f"https://127.0.0.1:{port}/team"
    replicas = [serve("--writable", "--public-url", url) for _ in range(2)]
    with Nginx(tmp_path / "nginx", port, [replica.port for replica in replicas]) as nginx:
        client = support.Client(url, OWNER_TOKEN, verify=nginx.tls)
        with contextlib.closing(client.http), listening(client, root, "0", "1") as listener:
            time.sleep(2 * limits.STALL_SECONDS + 2)
            for number, replica in enumerate(replicas):
                replica.owner.call("write_file", path=str(number), content="text")
            assert set(listener.heard()) == {"0", "1"}


def python_client(server, tmp_path, transport, mode, **options):
    if transport == "http":
        return Client(server.url + "/mcp", mode=mode, auth=BearerAuth(OWNER_TOKEN), **options)
    if transport == "sse":
        return Client(sse_client(server.url + "/sse", auth=BearerAuth(OWNER_TOKEN)), mode=mode, **options)
    arguments = ["-m", "readroom", "stdio", str(server.root), "--state-dir", str(tmp_path / "state")]
    parameters = StdioServerParameters(command=sys.executable, args=arguments, env=environment())
    return Client(stdio_client(parameters, subprocess.DEVNULL), mode=mode, **options)


@pytest.mark.parametrize("transport", ["http", "sse", "stdio"])
def test_the_python_client_listens(server, tmp_path, transport):
    async def visit():
        with anyio.fail_after(60):
            async with python_client(server, tmp_path, transport, "auto") as client:
                offered = client.server_capabilities
                assert offered.resources.subscribe
                assert not (offered.resources.list_changed or offered.tools.list_changed)
                async with client.listen(resource_subscriptions=["file:///a"]) as changes:
                    write_tree(server.root, {"a": "text"})
                    assert (await anext(changes)).uri == "file:///a"
                    assert (await client.read_resource("file:///a")).contents[0].text == "text"
                with pytest.raises(MCPError, match="file:/// followed by"):
                    await client.listen(resource_subscriptions=["notes.txt"]).__aenter__()

    anyio.run(visit)


@pytest.mark.filterwarnings("ignore:resources/.*subscribe")
@pytest.mark.parametrize("transport", ["sse", "stdio"])
def test_the_python_client_subscribes_on_an_older_revision(server, tmp_path, transport):
    async def visit():
        send, messages = anyio.create_memory_object_stream(100)
        with anyio.fail_after(60), send, messages:
            async with python_client(server, tmp_path, transport, "legacy", message_handler=send.send) as client:
                assert client.server_capabilities.resources.subscribe
                await client.unsubscribe_resource("file:///never")
                with pytest.raises(MCPError, match="denied"):
                    await client.subscribe_resource("file:///.env")
                for name in "aab":
                    await client.subscribe_resource("file:///" + name)
                write_tree(server.root, {"a": "one"})
                assert (await messages.receive()).params.uri == "file:///a"
                await client.unsubscribe_resource("file:///a")
                write_tree(server.root, {"a": "two", "b": "two"})
                assert (await messages.receive()).params.uri == "file:///b"

    anyio.run(visit)


def test_an_older_revision_is_offered_no_subscriptions_on_the_stateless_route(owner):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
    assert owner.rpc("initialize", **hello)["result"]["capabilities"]["resources"]["subscribe"] is False
    for method in ("resources/subscribe", "resources/unsubscribe"):
        error = owner.rpc(method, uri="file:///a")["error"]
        assert error["code"] == -32601 and "/sse" in error["message"]


@pytest.mark.parametrize("route", ["/mcp", "/sse"])
def test_the_typescript_clients_hear_of_a_change(server, route):
    command = [node.require_node(), node.FOLDER / "subscribe.js", server.url + route, "file:///a"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=environment(READROOM_TOKEN=OWNER_TOKEN)
    ) as run:
        try:
            assert run.stdout.readline() == "ready\n"
            write_tree(server.root, {"a": ""})
            assert run.communicate(timeout=30)[0] == "file:///a\n"
        finally:
            run.kill()
