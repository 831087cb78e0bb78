"""The servers that are compared, each a real process on loopback."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.benchmarks.wire import MODERN, Connection
from tests.support.node import package_command
from tests.support.server import OWNER_TOKEN, READROOM, environment, free_port, peak_memory

_INDEXED = re.compile(rb"^readroom_index_remaining_files 0\b", re.M)
_INDEXING_SECONDS = 600


class Running:
    def __init__(self, command, port, log, *, is_baseline=False):
        self.port, self.is_baseline = port, is_baseline
        self.started = time.perf_counter()
        with log.open("ab") as output:
            variables = environment(READROOM_TOKEN=OWNER_TOKEN)
            self.process = psutil.Popen(
                list(map(str, command)), stdout=output, stderr=output, env=variables, process_group=0
            )
        while not self._accepts():
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.002)

    def _accepts(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, signal.SIGTERM)
        with contextlib.suppress(psutil.TimeoutExpired):
            self.process.wait(15)

    def connect(self, revision=MODERN, token=OWNER_TOKEN):
        return Connection(self.port, token, revision, handshake=self.is_baseline)

    def wait_for_index(self):
        """What follows is then not timed beside the build."""
        deadline = time.monotonic() + _INDEXING_SECONDS
        with self.connect() as connection:
            connection.call("find_passages", query="index", glob="none")  # A small tree is indexed once it is wanted.
            while not _INDEXED.search(connection.exchange(connection.http("GET", "/metrics"))):
                assert time.monotonic() < deadline, "the index was not built"
                time.sleep(0.5)

    def _family(self):
        return [self.process, *self.process.children(recursive=True)]

    def cpu_seconds(self):
        """Of all its processes, those that have ended too."""
        return sum(sum(process.cpu_times()[:4]) for process in self._family())

    def peak_memory(self, *, with_children):
        return sum(peak_memory(process.pid) for process in (self._family() if with_children else [self.process]))


def readroom(root, *options):
    port = free_port()
    command = [*READROOM, "serve", root, "--port", port, "--state-dir", state_of(root), *options]
    return Running(command, port, root.with_suffix(".log"))


def state_of(root):
    return root.with_suffix(".state")


def filesystem_server(root):
    return [*package_command("mcp-server-filesystem"), str(root)]


def baseline(root):
    port = free_port()
    command = [*package_command("mcp-proxy"), "--host", "127.0.0.1", "--port", port, "--", *filesystem_server(root)]
    return Running(command, port, root.with_suffix(".log"), is_baseline=True)


def bare_sdk(root):
    port = free_port()
    return Running(
        [sys.executable, Path(__file__).with_name("bare_sdk.py"), root, port], port, root.with_suffix(".log")
    )


def output_of(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, check=False, **options).stdout
