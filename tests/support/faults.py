"""Things that go wrong around a real server: its clock, a kill at a chosen moment, and a host program that writes."""

import contextlib
import itertools
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.support.server import wait_for


def _run_at_start(folder, source):
    """The variables with which a Python process runs `source` first."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(source)
    return {"PYTHONPATH": os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])}


class Clock:
    """The date as a process with these `variables` reads it."""

    def __init__(self, folder, seconds_ahead=0):
        self._file = folder / "clock/ahead"
        source = f"""
import pathlib, time
time.time = lambda real=time.time: real() + float(pathlib.Path({str(self._file)!r}).read_text())
"""
        self.variables = _run_at_start(self._file.parent, source)
        self.set(seconds_ahead)

    def set(self, seconds_ahead):
        self._file.with_suffix(".new").write_text(str(seconds_ahead))
        self._file.with_suffix(".new").rename(self._file)


class Trigger:
    """Once armed, holds a process with these `variables` just before it runs an SQL statement that starts so."""

    def __init__(self, folder, statement):
        self._armed, self.reached = folder / "trigger/armed", folder / "trigger/reached"
        source = f"""
import os, time
from sqlalchemy import Engine, event

@event.listens_for(Engine, "before_cursor_execute")
def hold(connection, cursor, statement, *rest):
    if statement.lstrip().startswith({statement!r}) and os.path.exists({str(self._armed)!r}):
        os.rename({str(self._armed)!r}, {str(self.reached)!r})
        while os.path.exists({str(self.reached)!r}):
            time.sleep(0.005)
"""
        self.variables = _run_at_start(self._armed.parent, source)

    def arm(self):
        self._armed.touch()

    @contextlib.contextmanager
    def holding(self, call):
        """Gives the call's future."""
        self.arm()
        with ThreadPoolExecutor(1) as thread:
            reply = thread.submit(call)
            wait_for(self.reached.exists)
            try:
                yield reply
            finally:
                self.reached.unlink()

    def kill(self, server, call):
        with self.holding(call) as reply:
            server.kill()
        with pytest.raises(httpx2.TransportError):
            reply.result()


@contextlib.contextmanager
def appending_to(path, pause=0.05):
    """A program that opens the file for each line. Gives the lines that it has written."""
    lines, stop = [], threading.Event()

    def append():
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            with open(path, "a") as file:
                file.write(f"host line {number}\n")
            lines.append(f"host line {number}")
            time.sleep(pause)

    with ThreadPoolExecutor(1) as thread:
        writer = thread.submit(append)
        try:
            yield lines
        finally:
            stop.set()
            writer.result()
