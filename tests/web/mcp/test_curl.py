"""One plain curl, and tests/smoke.sh."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import program
from tests.support.server import OWNER_TOKEN, environment, write_tree

SMOKE = Path(__file__).parents[2] / "smoke.sh"


@pytest.fixture(autouse=True)
def _curl():
    program("curl")


def run(*command, token=OWNER_TOKEN):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment(READROOM_TOKEN=token))


def failed_checks(done):
    assert done.returncode == 1
    return [line[6:].partition(":")[0] for line in done.stdout.splitlines() if line.startswith("FAIL")]


def test_one_curl_reads_a_file_without_a_handshake(server, greeting):
    call = {"name": "read_file", "arguments": {"path": "notes/hello.txt"}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    headers = ["-H", f"Authorization: Bearer {OWNER_TOKEN}", "-H", "Content-Type: application/json"]
    done = run("curl", server.url + "/mcp", *headers, "-d", body)
    assert json.loads(done.stdout)["result"]["content"][0]["text"] == greeting


def test_the_printed_curl_command_runs(server, greeting):
    done = run("sh", "-c", server.cli("connect", "curl"))
    assert "notes/hello.txt" in json.loads(done.stdout)["result"]["content"][0]["text"]


@pytest.mark.parametrize("arguments", [[], ['a "naïve" name.txt']])
def test_smoke_passes(server, arguments):
    write_tree(server.root, {'a "naïve" name.txt': "text\n", "z.txt": "more\n"})
    done = run(SMOKE, server.url + "/mcp", *arguments)
    assert (done.returncode, done.stdout.count("ok    ")) == (0, 6), done.stdout


def test_smoke_fails_with_a_wrong_token(server, greeting):
    done = run(SMOKE, server.url, token="not-the-owners-token")
    assert failed_checks(done) == ["tools are listed", "a file is read", "a path outside is refused"]


def test_smoke_fails_when_there_is_nothing_to_read(server):
    assert failed_checks(run(SMOKE, server.url)) == ["a file is read"]


def test_smoke_fails_when_the_workspace_or_the_server_is_gone(serve, root):
    server = serve()
    root.rmdir()
    assert "healthy" in failed_checks(run(SMOKE, server.url))
    server.stop()
    assert len(failed_checks(run(SMOKE, server.url))) == 6


def test_smoke_asks_for_a_token(server):
    done = run(SMOKE, server.url, token="")
    assert done.returncode == 2 and "READROOM_TOKEN" in done.stderr


@pytest.mark.parametrize("size", [8, 3_000_000])
def test_an_offer_of_http2_is_declined_and_the_body_arrives(server, tmp_path, size):
    (tmp_path / "sent").write_bytes(b"x" * size)
    curl = [program("curl"), "-sf", "--http2", "-H", f"Authorization: Bearer {OWNER_TOKEN}"]
    ways = {
        "a": ["-X", "PUT", "--data-binary", "@sent"],
        "b": ["-T", "sent"],
        "c": ["-T", "sent", "-H", "Transfer-Encoding: chunked"],
    }
    for name, way in ways.items():
        url = f"{server.url}/files/{name}"
        subprocess.run([*curl, *way, url], cwd=tmp_path, check=True, capture_output=True)
        assert subprocess.check_output([*curl, url, url]) == b"x" * size * 2
