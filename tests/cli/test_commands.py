import os
import pty
import re
import select
import socket
import stat
import subprocess

import psutil
import pytest

from tests.support.server import READROOM, Client, environment, free_port, run_cli, wait_for, write_tree


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        (["missing"], {}, "missing does not exist."),
        (["a/file"], {}, "a/file is not a folder."),
        (["a", "b/a"], {}, "Two served folders are named a."),
        (["b", "b/a"], {}, "overlaps another served folder"),
        (["a", "--state-dir", "."], {}, "is the state folder or lies inside it"),
        (["b", "--state-dir", "a/file/state"], {}, "lacks write access to the state folder"),
        (["--port", "http"], {}, "--port: 'http' is not a whole number"),
        (["--writeable"], {}, "unrecognized arguments: --writeable"),
        (["--max-file-size", "big"], {}, "is not a size"),
        (["--public-url", "files.example.com"], {}, "is not a URL"),
        (["--database-url", "mysql://host/db"], {}, "Give a PostgreSQL URL"),
        (["--oauth"], {}, "--oauth needs --public-url"),
        (["--host", "192.0.2.1"], {}, "Cannot listen on 192.0.2.1"),
        ([], {"READROOM_WRITABLE": "maybe"}, "READROOM_WRITABLE: 'maybe' is neither true nor false."),
        ([], {"READROOM_TOKEN": "short"}, "16 characters or more"),
    ],
)
def test_a_wrong_setting_is_one_line(tmp_path, arguments, variables, message):
    write_tree(tmp_path, {"a/file": "", "b/a/file": ""})
    done = run_cli("serve", *arguments, cwd=tmp_path, XDG_STATE_HOME=str(tmp_path / "states"), **variables)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert message in done.stderr


@pytest.mark.parametrize("workers", [1, 2])
def test_a_taken_port_is_one_line(root, serve, workers):
    first = serve("--workers", workers)
    done = run_cli("serve", root, "--state-dir", first.state, "--port", first.port, "--workers", workers)
    assert (done.returncode, done.stderr) == (
        1,
        f"readroom: Port {first.port} is already in use. Choose another with --port.\n",
    )


def test_variables_are_options_and_options_win(root, serve):
    write_tree(root, {"a.md": "a", "b.md": "b"})
    owner = serve("--deny", "a.md", READROOM_DENY="b.md", READROOM_WRITABLE="yes", READROOM_EXTENSIONS="").owner
    assert owner.call("list_files").text == "b.md\t1 B"
    assert owner.call("create_directory", path="new").change


def test_the_first_start_makes_a_token_that_stays_out_of_the_log(serve):
    server = serve(token=None)
    command = re.search(r"run: ([^\"]+)", server.log)[1]
    token = subprocess.check_output(command, shell=True, text=True, env=environment()).strip()
    assert token not in server.log
    assert stat.S_IMODE((server.state / "owner-token.readroom").stat().st_mode) == 0o600
    server.stop()
    server.start()
    assert server.client(token).call("list_files").note == "[empty folder]"


def test_a_terminal_shows_the_token_and_each_workspace_has_its_own_state(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path / "states")}
    write_tree(tmp_path, {"one/a.txt": "a", "two/a.txt": "b"})
    ours, theirs = pty.openpty()
    command = [*READROOM, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path / "one", stderr=theirs, env=environment(**home)) as process:
        try:
            shown = ""
            while not re.search(r"Token +\S+\s", shown):
                assert select.select([ours], [], [], 60)[0]
                shown += os.read(ours, 4096).decode()
            url, token = re.search(r"Page +(\S+)/\s+Token +(\S+)", shown).groups()
            added = run_cli("token", "add", "reader", "--root", "one", cwd=tmp_path, **home).stdout.strip()
            for secret in (token, added):
                client = Client(url, secret)
                assert client.call("read_file", path="a.txt").text == "a"
                client.http.close()
            assert run_cli("health", cwd=tmp_path / "one", **home).stdout == "ok\n"
            for action in (["add", "reader"], ["list"], ["owner"]):
                assert "No server has used . yet" in run_cli("token", *action, cwd=tmp_path / "two", **home).stderr
        finally:
            process.terminate()
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0


def test_a_token_can_be_made_before_the_first_start(serve, tmp_path):
    made = run_cli("token", "add", "early", "--state-dir", tmp_path / "state")
    assert "No server has used" in made.stderr
    assert serve().client(made.stdout.strip()).call("list_files").note == "[empty folder]"


def test_an_empty_token_file_opens_nothing(root, tmp_path):
    write_tree(tmp_path, {"state/owner-token.readroom": "\n"})
    assert "is empty" in run_cli("serve", root, "--state-dir", tmp_path / "state", "--port", 0).stderr


def test_health_fails_when_nothing_answers():
    done = run_cli("health", "--port", free_port())
    assert (done.returncode, "No server answers" in done.stderr) == (1, True)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_process_outlives_the_server(serve, workers, ending):
    server = serve("--workers", workers)
    server.owner.call("search_text", pattern="a")
    children = psutil.Process(server.process.pid).children(recursive=True)
    assert children
    getattr(server.process, ending)()
    assert server.process.wait(30) == (0 if ending == "terminate" else -9)
    try:
        wait_for(lambda: not any(map(is_running, children)))
    finally:
        for child in filter(is_running, children):
            child.kill()
    socket.create_server(("127.0.0.1", server.port)).close()
