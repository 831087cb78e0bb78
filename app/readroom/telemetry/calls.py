"""Every call runs inside a `Recorded`: one log line, one count, and failures made safe to show."""

import re
import time
from types import TracebackType
from typing import Self

from readroom.errors import Refusal, explain
from readroom.telemetry import metrics
from readroom.telemetry.logs import log, log_failure


class InternalError(Refusal):
    status = 500


class Recorded:
    def __init__(self, who: str, tool: str, path: object = None) -> None:
        self.path = path
        self.bytes = 0
        self._who = who
        self._tool = tool
        self._started = time.perf_counter()

    def __enter__(self) -> Self:
        return self

    def fail(self, refusal: Refusal) -> None:
        self.__exit__(None, refusal, None)

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: TracebackType | None) -> None:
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
        log(who=self._who, tool=self._tool, path=path, outcome=outcome, bytes=self.bytes, ms=round(seconds * 1000, 2))
        metrics.record(self._tool, outcome, seconds)
        if refusal and refusal is not error:
            raise refusal from None
