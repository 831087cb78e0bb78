"""A real readroom process, and a plain HTTP client for it."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx2
import psutil

READROOM = [sys.executable, "-m", "readroom"]
OWNER_TOKEN = "owner-token-for-tests-0123456789"


def environment(**variables):
    """This process's environment, without any readroom settings that its user has."""
    return {name: value for name, value in os.environ.items() if not name.startswith("READROOM_")} | variables


def run_cli(*arguments, cwd=None, **variables):
    command = [*READROOM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, cwd=cwd, env=environment(**variables))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=20):
    """Return the first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value


def peak_memory(pid):
    """The most that a process has held, in bytes. Off Linux, what it holds now."""
    status = Path(f"/proc/{pid}/status")
    if not status.exists():
        return psutil.Process(pid).memory_info().rss
    return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024


def write_tree(root, files):
    """`files` maps paths to text or bytes."""
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def snapshot(root):
    """Every path below `root` with its mode and its bytes or link target."""
    return {
        str(path.relative_to(root)): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None,
        )
        for path in root.rglob("*")
    }


@dataclass
class Result:
    blocks: list
    is_error: bool

    @property
    def everything(self):
        return "\n".join(block.get("text", "") for block in self.blocks)

    @property
    def note(self):
        last = self.blocks[-1].get("text", "")
        return last if not self.is_error and re.fullmatch(r"\[[^\n]*\]", last) else ""

    @property
    def text(self):
        return "".join(block.get("text", "") for block in (self.blocks[:-1] if self.note else self.blocks))

    @property
    def next(self):
        found = re.search(r"next=(\{.*\})\]$", self.note)
        return json.loads(found[1]) if found else None

    @property
    def position(self):
        """`next`, without the fingerprint of the file."""
        return self.next and {name: value for name, value in self.next.items() if name != "seen"}

    @property
    def follow(self):
        return json.loads(re.search(r"follow=(\{.*?\})", self.note)[1])

    @property
    def version(self):
        return re.search(r"version=([0-9a-f]{16})", self.note)[1]

    @property
    def change(self):
        return re.search(r"change=([0-9a-f]+)", self.note)[1]


class Client:
    def __init__(self, url, token, **options):
        self.token = token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False, **options)

    def rpc(self, method, **params):
        response = self.http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        assert response.status_code == 200, response.text
        return response.json()

    def attempt(self, tool, /, **arguments):
        result = self.rpc("tools/call", name=tool, arguments=arguments)["result"]
        return Result(result["content"], result["isError"])

    def call(self, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert not result.is_error, result.everything
        return result

    def refusal(self, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert result.is_error, result.everything
        assert "unexpectedly" not in result.everything
        return result.everything

    def pages(self, tool, /, **arguments):
        """Follow `next` to the end."""
        results = [self.call(tool, **arguments)]
        while following := results[-1].next:
            arguments |= following
            results.append(self.call(tool, **arguments))
        return results

    def file(self, method, path, **options):
        return self.http.request(method, "/files/" + quote(path, safe=""), **options)


class Server:
    """Serves `root`, or a list of folders. `wrapper` is a command to run it under."""

    def __init__(self, root, state, *options, port=0, wrapper=(), token=OWNER_TOKEN, logs=None, **variables):
        self.root, self.state = root, Path(state)
        self._log = (logs or self.state.parent) / f"{self.state.name}-{time.monotonic_ns()}.log"
        folders = root if isinstance(root, list) else [root]
        arguments = ["serve", *folders, "--state-dir", state, "--port", port, *options]
        self._command = [*wrapper, *READROOM, *map(str, arguments)]
        self._variables = variables | ({"READROOM_TOKEN": token} if token else {})
        self._token = token
        self._clients = []
        self.start()

    def start(self):
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                self._command, stdout=log, stderr=log, cwd="/", env=environment(**self._variables), process_group=0
            )
        wait_for(lambda: '"listening"' in self.log or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.log
        self.url = re.search(r'"listening":"([^"]+)"', self.log)[1]
        self.port = int(self.url.rpartition(":")[2])
        self.owner = self.client(self._token)
        self.owner.http.get("/healthz")

    @property
    def log(self):
        return self._log.read_text()

    @property
    def events(self):
        return [json.loads(line) for line in self.log.splitlines()]

    def client(self, token):
        self._clients.append(Client(self.url, token))
        return self._clients[-1]

    def cli(self, *arguments):
        done = run_cli(*arguments, "--state-dir", self.state, **self._variables)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def person(self, name, *options):
        return self.client(self.cli("token", "add", name, *options))

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def peak_memory(self):
        return peak_memory(self.process.pid)

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def stop(self):
        while self._clients:
            self._clients.pop().http.close()
        if self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(30)
            except subprocess.TimeoutExpired:
                self.kill()
                raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        # Whatever a test does to the server, nothing may reach its log as an unexpected failure.
        assert '"event":"failure"' not in self.log and "Traceback" not in self.log, self.log[-3000:]
