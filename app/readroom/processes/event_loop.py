"""Try a call on the event loop, and move it to a thread as soon as it proves not to be brief.

A hop to a thread costs more than reading a small file does, so most reads never make it.
"""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_SLOW_SECONDS = 0.025
_WARY_SECONDS = 2.0


class NeedsThread(BaseException):
    """Not an Exception, so that nothing on the way out mistakes it for a failure."""


class _Thread(threading.local):
    on_loop = False
    wary_until = 0.0


_thread = _Thread()


def leave_loop() -> None:
    """Call before slow work. On the loop this abandons the call, which then starts over in a thread."""
    if _thread.on_loop:
        raise NeedsThread


def attempt_on_loop(call: Callable[[], T]) -> T:
    """Run a call that changes nothing, or raise NeedsThread."""
    started = time.monotonic()
    if started < _thread.wary_until:
        raise NeedsThread
    _thread.on_loop = True
    try:
        return call()
    finally:
        _thread.on_loop = False
        if (now := time.monotonic()) - started > _SLOW_SECONDS:
            # The disk is slow or remote just now, so nothing is brief.
            _thread.wary_until = now + _WARY_SECONDS
