"""Background work that one process does for all the workers and replicas that share a state folder."""

import contextlib
import fcntl
import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from readroom.errors import Refusal
from readroom.telemetry.logs import log, log_failure

_ELECTION_SECONDS = 1


class Duty(NamedTuple):
    """Each has a thread, so a slow one delays no other. One that never ends, like a watcher, watches `stopping`."""

    name: str
    work: Callable[[], object]
    pause: float  # Seconds between the end of one run and the next.


def perform(work: Callable[[], object]) -> None:
    try:
        work()
    except Refusal as refusal:
        log(event="warning", message=str(refusal))
    except Exception as error:
        log_failure(error)


class Maintainer:
    """Whoever holds the lock file is elected. The lock ends with its process, however that ends."""

    def __init__(self, lock: Path, duties: Sequence[Duty]) -> None:
        self.stopping = threading.Event()
        self._lock = lock
        self._duties = duties

    def start(self) -> None:
        threading.Thread(target=self._stand, name="maintainer", daemon=True).start()

    def stop(self) -> None:
        """Does not wait: every duty must survive being killed anyway."""
        self.stopping.set()

    def _stand(self) -> None:
        while not self.stopping.is_set():
            with contextlib.suppress(OSError), open(self._lock, "ab", opener=_private) as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                file.truncate(0)
                with contextlib.suppress(OSError):  # A full disk is when pruning is needed most.
                    os.write(file.fileno(), f"{os.uname().nodename} {os.getpid()}\n".encode())
                self._serve()
            self.stopping.wait(_ELECTION_SECONDS)

    def _serve(self) -> None:
        threads = [threading.Thread(target=self._repeat, args=[duty], name=duty.name) for duty in self._duties]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def _repeat(self, duty: Duty) -> None:
        while not self.stopping.is_set():
            perform(duty.work)
            self.stopping.wait(duty.pause)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
