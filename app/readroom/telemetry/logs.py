"""JSON lines on stderr. No line ever holds a token, a signature or a file's content."""

import contextlib
import json
import logging
import os
import time
from functools import lru_cache

from readroom.errors import ChildFailure, trace_of

_encode = json.JSONEncoder(separators=(",", ":")).encode


@lru_cache(maxsize=1)
def _second_text(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))


def log(**fields: object) -> None:
    second, millisecond = divmod(time.time_ns() // 1_000_000, 1000)
    stamp = f"{_second_text(second)}.{millisecond:03d}Z"
    with contextlib.suppress(OSError):  # A closed or full log must not fail a call that has already taken effect.
        os.write(2, _encode({"time": stamp, **fields}).encode() + b"\n")


def log_failure(error: BaseException, **fields: object) -> None:
    log(event="failure", at=error.trace if isinstance(error, ChildFailure) else trace_of(error), **fields)


class _LibraryHandler(logging.Handler):
    """Libraries quote requests in their messages, so only uvicorn's own fixed wording is kept."""

    def emit(self, record: logging.LogRecord) -> None:
        source = f"{record.name}:{record.lineno}"
        if record.exc_info and isinstance(record.exc_info[1], Exception):  # Not a call cancelled at shutdown.
            log_failure(record.exc_info[1], source=source)
        else:
            wording = {"message": str(record.msg)[:200]} if record.name.startswith("uvicorn") else {}
            log(event=record.levelname.lower(), source=source, **wording)


def capture_library_logs() -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[_LibraryHandler()], force=True)
