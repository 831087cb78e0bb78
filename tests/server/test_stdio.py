"""A stdio server's life, as the client that started it sees it."""

import json
import signal
import subprocess

import pytest

from tests.support.server import READROOM, environment, write_tree

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}


@pytest.fixture
def process(root, tmp_path):
    write_tree(root, {"a.txt": "text\n", ".env": "SECRET=1\n"})
    command = [*READROOM, "stdio", root, "--state-dir", tmp_path / "state"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, env=environment(), **pipes) as process:
        try:
            assert ask(process, "initialize", **HELLO)["serverInfo"]["name"] == "readroom"
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=process.stdin)
            yield process
        finally:
            process.kill()


def ask(process, method, **params):
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())["result"]


def test_the_policy_holds_and_the_log_stays_off_stdout(process):
    assert not ask(process, "tools/call", name="read_file", arguments={"path": "a.txt"})["isError"]
    assert ask(process, "tools/call", name="read_file", arguments={"path": ".env"})["isError"]
    assert ask(process, "tools/call", name="delete_file", arguments={"path": "a.txt"})["isError"]
    rest, log = process.communicate(timeout=30)
    assert (process.returncode, rest) == (0, "")
    assert [json.loads(line)["outcome"] for line in log.splitlines()] == ["ok", "denied", "denied"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_while_stdin_is_open(process, number):
    ask(process, "ping")
    process.send_signal(number)
    assert process.wait(10) == -number
    assert process.stderr.read() == ""


def test_calls_in_flight_are_answered_when_the_input_ends(process):
    search = {"method": "tools/call", "params": {"name": "search_text", "arguments": {"pattern": "text"}}}
    messages = [
        *({"id": number, **search} for number in (2, 3, "four", "cancelled")),
        {"id": 5, "method": "no/such/method"},
        {"method": "notifications/cancelled", "params": {"requestId": "cancelled"}},
    ]
    lines = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    output, _ = process.communicate("\n".join(["not JSON", *lines]), timeout=60)
    answers = {answer["id"]: answer for answer in map(json.loads, output.splitlines())}
    assert [answers[number]["result"]["content"][0]["text"] for number in (2, 3, "four")] == ["a.txt:1:text"] * 3
    assert (process.returncode, "error" in answers[5]) == (0, True)
