"""Every call runs inside a `Recorded`: one log line, one count, and failures made safe to show."""

import contextlib
import re
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from types import TracebackType
from typing import Self

from readroom.errors import Refusal, explain
from readroom.telemetry import metrics
from readroom.telemetry.logs import log, log_failure

_LISTED_CHARACTERS = 2000  # Of paths in one line. The lines of several workers can mix if they are long.

_noting: ContextVar[Callable[[str], None] | None] = ContextVar("noting", default=None)


def note_read(path: str) -> None:
    """Say that the running call gives its caller content from this real path. It does nothing in a child process."""
    if note := _noting.get():
        note(path)


@contextlib.contextmanager
def holding_reads() -> Iterator[list[str]]:
    """Gather the reads that are noted instead of recording them, for content that may not be sent after all."""
    held: list[str] = []
    token = _noting.set(held.append)
    try:
        yield held
    finally:
        _noting.reset(token)


def _in_lines(paths: list[str]) -> Iterator[list[str]]:
    start, size = 0, 0
    for index, path in enumerate(paths):
        size += len(path) + 3
        if size > _LISTED_CHARACTERS and index > start:
            yield paths[start:index]
            start, size = index, len(path)
    yield paths[start:]


class InternalError(Refusal):
    status = 500


class Recorded:
    def __init__(self, who: str, tool: str, path: object = None, on_read: Callable[[str], None] | None = None) -> None:
        """`on_read` is told, once, each path that the call gives content from."""
        self.path = path
        self.bytes = 0
        self._who = who
        self._tool = tool
        self._on_read = on_read
        self._reads: dict[str, None] = {}
        self._started = time.perf_counter()

    def __enter__(self) -> Self:
        self._token = _noting.set(self._note)
        return self

    def _note(self, path: str) -> None:
        if path not in self._reads:
            self._reads[path] = None
            if self._on_read:
                self._on_read(path)

    def fail(self, refusal: Refusal) -> None:
        self._end(refusal)

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: TracebackType | None) -> None:
        _noting.reset(self._token)
        self._end(error)

    def _end(self, error: BaseException | None) -> None:
        refusal = None
        if isinstance(error, Refusal):
            refusal = error
        elif isinstance(error, OSError):
            refusal = explain(error, "finish the call")
        elif isinstance(error, Exception):
            log_failure(error, tool=self._tool)
            refusal = InternalError("The server failed unexpectedly. Its log says where.")
        outcome = "ok" if error is None else "abandoned"
        if refusal:
            outcome = re.sub("(?<=.)(?=[A-Z])", "_", type(refusal).__name__).strip("_").lower()
        seconds = time.perf_counter() - self._started
        path = self.path[:300] if isinstance(self.path, str) else None
        read = list(self._reads)
        if len(read) > 1:
            *earlier, read = _in_lines(read)
            for paths in earlier:
                log(event="read", who=self._who, tool=self._tool, read=paths)
        milliseconds = round(seconds * 1000, 2)
        log(who=self._who, tool=self._tool, path=path, read=read, outcome=outcome, bytes=self.bytes, ms=milliseconds)
        metrics.record(self._tool, outcome, seconds)
        if refusal and refusal is not error:
            raise refusal from None
