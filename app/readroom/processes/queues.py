"""Bounded queues of threads, so that no caller and no kind of work can crowd out the rest."""

import asyncio
import contextvars
import itertools
import threading
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from typing import TypeVar

from readroom import limits
from readroom.errors import Busy, Refusal
from readroom.processes.event_loop import NeedsThread, attempt_on_loop

T = TypeVar("T")
HangUp = Callable[[], Awaitable[object]]
Progress = Callable[[int], Awaitable[None]]  # Is told how many seconds a call has taken so far.

_abandoned: contextvars.ContextVar[threading.Event | None] = contextvars.ContextVar("abandoned", default=None)


class Abandoned(Refusal):
    status = 499


def check_wanted() -> None:
    """Raise if the client of the running call has hung up."""
    abandoned = _abandoned.get()
    if abandoned is not None and abandoned.is_set():
        raise Abandoned("The client hung up.")


class Queue(Enum):
    BRIEF_READ = auto()  # Starts on the event loop, and moves to READ unless its file proves small and plain.
    READ = auto()
    WALK = auto()
    CHANGE = auto()


# Threads in all, threads for one caller, and calls that one caller may have waiting.
_SIZES = {
    Queue.READ: (24, 8, limits.QUEUED_CALLS),
    Queue.WALK: (4, 2, limits.QUEUED_WALKS),
    Queue.CHANGE: (16, 6, limits.QUEUED_CALLS),
}


class _Threads:
    def __init__(self, queue: Queue) -> None:
        threads, self._per_caller, self._most_waiting = _SIZES[queue]
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix=queue.name.lower())
        self._calls: Counter[str] = Counter()
        self._turns: dict[str, asyncio.Semaphore] = {}

    async def run(self, who: str, call: Callable[[], T]) -> T:
        if self._calls[who] >= self._per_caller + self._most_waiting or self._calls.total() >= 4 * self._most_waiting:
            raise Busy("The server is busy: too many calls of this kind are waiting. Try again in a few seconds.")

        def wanted_call() -> T:
            check_wanted()
            return call()

        self._calls[who] += 1
        try:
            async with self._turns.setdefault(who, asyncio.Semaphore(self._per_caller)):
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._executor, contextvars.copy_context().run, wanted_call)
        finally:
            self._calls[who] -= 1
            if not self._calls[who]:
                del self._calls[who], self._turns[who]


async def _tick(progress: Progress) -> None:
    for seconds in itertools.count(1):
        await asyncio.sleep(1)
        await progress(seconds)


class Queues:
    def __init__(self) -> None:
        self._queues = {queue: _Threads(queue) for queue in _SIZES}

    async def run(
        self,
        queue: Queue,
        who: str,
        call: Callable[[], T],
        hang_up: HangUp | None = None,
        progress: Progress | None = None,
    ) -> T:
        """Run `call`. When `hang_up` returns or the task is cancelled, `check_wanted` stops it."""
        if queue is Queue.BRIEF_READ:
            try:
                return attempt_on_loop(call)
            except NeedsThread:
                queue = Queue.READ
        abandoned = threading.Event()
        token = _abandoned.set(abandoned)
        watcher = asyncio.ensure_future(hang_up()) if hang_up else None
        if watcher:
            watcher.add_done_callback(lambda _: abandoned.set())
        ticker = asyncio.ensure_future(_tick(progress)) if progress else None
        try:
            return await self._queues[queue].run(who, call)
        finally:
            abandoned.set()
            _abandoned.reset(token)
            if watcher:
                watcher.cancel()
            if ticker:
                ticker.cancel()
