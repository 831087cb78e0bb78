"""Child processes that run one job at a time, and are killed when it runs too long or is no longer wanted."""

import contextlib
import contextvars
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any, TypeVar

from readroom.errors import Refusal, TooLarge, Unavailable
from readroom.processes.channels import Channel, Job
from readroom.processes.event_loop import leave_loop
from readroom.processes.queues import Abandoned, check_wanted

T = TypeVar("T")

_IDLE_SECONDS = 600
_POLL_SECONDS = 0.05


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 8)


class _Child:
    def __init__(self, module: str, memory: int) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            # -P keeps the working folder, which callers may be able to write to, off the import path.
            command = [
                sys.executable,
                "-P",
                "-m",
                "readroom.processes.child",
                str(theirs.fileno()),
                str(memory),
                module,
            ]
            self.process = subprocess.Popen(
                command,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # Parsers quote the file in their warnings.
                env={name: value for name, value in os.environ.items() if not name.startswith(("READROOM_", "PG"))},
                process_group=0,
            )
        self._channel = Channel(ours)
        self.idle_since = time.monotonic()

    def run(self, job: Job, descriptors: Sequence[int]) -> Any:
        """The job's result, or its exception. The time spent on what the child asks for is not counted against it."""
        self._send(job, descriptors)
        seconds_left = job.seconds
        while True:
            started = time.monotonic()
            message, received = self._receive(started + seconds_left, job.seconds)
            if not isinstance(message, Job):
                return message
            seconds_left -= time.monotonic() - started
            self._send(_answer(message, received))

    def _send(self, message: object, descriptors: Sequence[int] = ()) -> None:
        with contextlib.suppress(ConnectionError):  # `_receive` reports a child that has died.
            self._channel.send(message, descriptors)

    def _receive(self, deadline: float, seconds: float) -> tuple[Any, list[int]]:
        readable = select.poll()
        readable.register(self._channel.socket, select.POLLIN)
        while not readable.poll(_POLL_SECONDS * 1000):
            check_wanted()
            if time.monotonic() > deadline:
                raise TooLarge(f"The work was stopped after {seconds:.0f} seconds. Try a smaller file or folder.")
        try:
            return self._channel.receive()
        except (EOFError, OSError):
            if self.process.wait() == -signal.SIGABRT:  # How native code reports that an allocation failed.
                raise TooLarge("The file needs more memory than one call may use.") from None
            raise Unavailable("The process doing this work was killed or crashed. Try again.") from None

    def stop(self, grace: float = 0) -> None:
        self._channel.close()
        try:
            self.process.wait(grace)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def _answer(request: Job, descriptors: list[int]) -> object:
    try:
        return request.function(*descriptors, *request.arguments)
    except Abandoned:
        raise
    except Refusal as refusal:
        return refusal
    finally:
        for descriptor in descriptors:
            os.close(descriptor)


class Pool:
    def __init__(self, module: str, memory: int, calls_at_once: int) -> None:
        """Each child imports `module` as it starts, and may allocate `memory` bytes."""
        self._module = module
        self._memory = memory
        self._turns = threading.Semaphore(calls_at_once)
        self._waiters = ThreadPoolExecutor(calls_at_once * usable_cores(), thread_name_prefix="waiter")
        self._lock = threading.Lock()
        self._idle: list[_Child] = []

    def call(self, job: Callable[..., T], *arguments: object, seconds: float, descriptors: Sequence[int] = ()) -> T:
        """Run `job(*descriptors, *arguments)` in a child."""
        return self.spread(job, [arguments], seconds=seconds, descriptors=descriptors)[0]

    def spread(
        self,
        job: Callable[..., T],
        shards: Sequence[Sequence[object]],
        *,
        seconds: float,
        descriptors: Sequence[int] = (),
    ) -> list[T]:
        """Run `job` once for each list of arguments, all at the same time."""
        leave_loop()
        while not self._turns.acquire(timeout=_POLL_SECONDS):
            check_wanted()
        children: list[_Child] = []
        try:
            children.extend(self._take() for _ in shards)
            runs: list[Callable[[], T]] = [
                partial(child.run, Job(job, arguments, seconds), descriptors)
                for child, arguments in zip(children, shards, strict=True)
            ]
            results = self._run_together(runs)
        except BaseException:
            for child in children:
                child.stop()
            raise
        else:
            self._keep(children)
        finally:
            self._turns.release()
        for result in results:
            if isinstance(result, Exception):
                raise result
        return results

    def _run_together(self, runs: list[Callable[[], T]]) -> list[T]:
        """Each child has a thread that waits for it, since each may ask for something slow."""
        others = [self._waiters.submit(contextvars.copy_context().run, run) for run in runs[1:]]
        try:
            return [run() for run in runs[:1]] + [other.result() for other in others]
        finally:
            wait(others)

    def _take(self) -> _Child:
        with self._lock:
            while self._idle:
                child = self._idle.pop()
                if child.process.poll() is None:
                    return child
                child.stop()
        return _Child(self._module, self._memory)

    def _keep(self, children: list[_Child]) -> None:
        with self._lock:
            for child in reversed(children):  # The same child gets the same shard next time, with its caches warm.
                child.idle_since = time.monotonic()
                self._idle.append(child)

    def warm(self, count: int) -> None:
        self._keep([self._take() for _ in range(count)])

    def retire(self, idle_seconds: float = _IDLE_SECONDS) -> None:
        cutoff = time.monotonic() - idle_seconds
        with self._lock:
            retired = [child for child in self._idle if child.idle_since <= cutoff]
            self._idle = [child for child in self._idle if child.idle_since > cutoff]
        for child in retired:
            child.stop(grace=2)
