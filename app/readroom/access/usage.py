"""Who read what, and when each credential was last used. A call only notes it in memory, and a thread stores it."""

import contextlib
import threading
import time
from collections.abc import Iterator
from functools import partial

from readroom import limits
from readroom.access import reads
from readroom.access.callers import Caller
from readroom.access.reads import Key, Tally
from readroom.errors import Unavailable
from readroom.processes.maintainer import perform
from readroom.storage.state.database import Database
from readroom.telemetry.calls import Recorded
from readroom.telemetry.logs import log
from readroom.units import counted

FLUSH_SECONDS = 1.0
_LAST_USE_SECONDS = 60  # A credential in steady use is written this often.
_SHUTDOWN_SECONDS = 5


def _fold(tallies: dict[Key, Tally], key: Key, first: float, last: float, count: int) -> None:
    if len(tallies) >= limits.WAITING_READS and key not in tallies:
        key = reads.lost_in(key[0])
    if tally := tallies.get(key):
        tally.last = max(tally.last, last)
        tally.count += count
    else:
        tallies[key] = Tally(first, last, count)


class Usage:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()  # Never held while the database is waited for.
        self._flushing = threading.Lock()
        self._noted: dict[Key, Tally] = {}
        self._unstored: dict[Key, Tally] = {}  # Those that a flush has taken over.
        self._uses: dict[str, float] = {}
        self._stored_uses: dict[str, float] = {}
        self.is_behind = False  # The database did not take the last batch.

    def call(self, caller: Caller, tool: str, path: object = None, *, by_link: bool = False) -> Recorded:
        """The `Recorded` for a call, which also stores the reads that are noted inside it."""
        now = time.time()
        self._uses[caller.id] = now
        if caller.acts_for:
            self._uses[caller.acts_for] = now
        return Recorded(caller.name, tool, path, partial(self._add, caller, f"{tool} by link" if by_link else tool))

    def _add(self, caller: Caller, tool: str, path: str) -> None:
        now = time.time()
        with self._lock:
            _fold(self._noted, (int(now // reads.FOLDED_SECONDS), caller.name, caller.client, tool, path), now, now, 1)

    def flush(self) -> None:
        """What the database does not take goes on waiting."""
        with self._flushing:
            with self._lock:
                noted, self._noted = self._noted, {}
            if self._unstored:
                for key, tally in noted.items():
                    _fold(self._unstored, key, tally.first, tally.last, tally.count)
            else:
                self._unstored = noted
            uses = {
                caller_id: used
                for caller_id, used in self._uses.copy().items()
                if abs(used - self._stored_uses.get(caller_id, 0)) >= _LAST_USE_SECONDS
            }
            if self._unstored or uses:
                self._store(uses)

    def _store(self, uses: dict[str, float]) -> None:
        try:
            with self._database.transaction() as connection:
                reads.store(connection, self._unstored)
                reads.store_uses(connection, uses)
        except Unavailable as error:
            if self._unstored and not self.is_behind:
                self.is_behind = True
                log(event="warning", message=f"Reads are not being stored, and wait in memory. {error}")
            return
        self.is_behind, self._unstored = False, {}
        self._stored_uses |= uses

    def prune(self, age: float) -> None:
        reads.prune(self._database, time.time() - age)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        stopping = threading.Event()

        def flush_until_stopped() -> None:
            while not stopping.wait(FLUSH_SECONDS):
                perform(self.flush)
            perform(self.flush)

        thread = threading.Thread(target=flush_until_stopped, name="usage", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join(_SHUTDOWN_SECONDS)
            if lost := sum(tally.count for tally in [*self._noted.values(), *self._unstored.values()]):
                log(event="warning", message=f"{counted(lost, 'read')} could not be stored. This log names them.")
