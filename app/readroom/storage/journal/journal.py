"""The one way in which the workspace changes.

A change is prepared, then under the lock recorded as pending, carried out, and marked done. A change that is not
marked done, for whatever reason, is rolled back by the next holder of the lock.
"""

import contextlib
import errno
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from readroom.errors import Outdated, Refusal, Unavailable, explain
from readroom.limits import KB, MB
from readroom.processes.queues import check_wanted
from readroom.storage.journal import history
from readroom.storage.journal.disk import Disk
from readroom.storage.journal.history import DONE, PENDING, STUCK, Change
from readroom.storage.journal.locks import WorkspaceLock
from readroom.storage.journal.overwriting import JustWritten
from readroom.storage.journal.preparation import Preparation
from readroom.storage.journal.rollback import Rollback
from readroom.storage.journal.stages import independent_runs
from readroom.storage.journal.staging import Staging
from readroom.storage.journal.steps import Signature, Step
from readroom.storage.journal.versions import Versions
from readroom.storage.state import schema
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder, using_state
from readroom.storage.state.schema import changes
from readroom.storage.tree.root import Root
from readroom.telemetry.logs import log

T = TypeVar("T")

# Work is weighed in bytes. A small change is planned under the lock, where no other change can outdate it.
ENTRY_WEIGHT = 32 * KB
SMALL = 2 * MB
# A larger one is planned outside. If it keeps being outdated and is no more than this, it gets the lock after all.
_MODERATE = 128 * MB
_ATTEMPTS, _ATTEMPTS_OUTSIDE = 6, 2

# Built once: building a statement costs more than running it.
_UNSETTLED = select(changes.c.id, changes.c.status).where(changes.c.status.in_([PENDING, STUCK]))
_LAST_NUMBER = select(func.max(changes.c.number))
_ADD_CHANGE, _ADD_STEP = insert(changes), insert(schema.steps)
_MARK_DONE = update(changes).where(changes.c.number == bindparam("this")).values(status=DONE)
_ROWS_AT_ONCE = 1000


class _TooHeavy(Exception):
    pass


def add_change(connection: Connection, change_id: str, who: str, action: str, status: str) -> int:
    """For the holder of the lock. Returns its number."""
    number = (connection.scalar(_LAST_NUMBER) or 0) + 1
    facts = {"id": change_id, "time": time.time(), "who": who, "action": action, "status": status}
    connection.execute(_ADD_CHANGE, {"number": number, **facts})
    return number


def add_steps(connection: Connection, number: int, rows: list[dict[str, object]]) -> None:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        connection.execute(_ADD_STEP, [row | {"number": number} for row in rows[start : start + _ROWS_AT_ONCE]])


class Attempt:
    """One try at planning and making a change."""

    def __init__(self, journal: "Journal", budget: float) -> None:
        self.connection: Connection | None = None  # The lock's, if the whole attempt holds it.
        self.staging = Staging(journal.root, journal.markers)
        self.preparation = Preparation(journal.root, journal.versions, self.staging, self.weigh)
        self.disk = Disk(journal.root, journal.versions, journal.markers, self.staging.id)
        self._journal = journal
        self._budget = budget

    def weigh(self, size: int) -> None:
        """Call this before the work. It starts the change afresh outside the lock if that is too much to do in it."""
        self._budget -= size
        if self._budget < 0:
            raise _TooHeavy

    def commit(
        self, who: str, action: str, steps: list[Step], later: Iterable[list[Step]] = (), undoes: Sequence[str] = ()
    ) -> str:
        """Each of the `later` stages is asked for only when the one before it has been carried out."""
        rows = self._prepare(steps)
        check_wanted()
        with contextlib.nullcontext(self.connection) if self.connection else self._journal.locked() as connection:
            self._verify(connection, steps)
            number = add_change(connection, self.staging.id, who, action, PENDING)
            self._carry_out(connection, number, steps, rows)
            self._budget = math.inf
            for stage in later:
                rows = self._prepare(stage)
                self._verify(connection, stage)
                self._carry_out(connection, number, stage, rows)
            if undoes:
                connection.execute(insert(schema.undos), [{"number": number, "undone": one} for one in undoes])
            connection.execute(_MARK_DONE, {"this": number})
            connection.commit()
        return self.staging.id

    def _prepare(self, steps: list[Step]) -> list[dict[str, object]]:
        self.preparation.prepare(steps)
        return [history.row_of(step) for step in steps]

    def _verify(self, connection: Connection, steps: list[Step]) -> None:
        self._journal.require_unblocked(connection, steps)
        self.disk.verify(steps)
        if not all(map(self._journal.versions.has, self.preparation.digests)):
            raise Outdated("Old history was being cleared during the call. Nothing was changed. Try again.")

    def _carry_out(self, connection: Connection, number: int, steps: list[Step], rows: list[dict[str, object]]) -> None:
        add_steps(connection, number, rows)
        connection.commit()
        self.disk.apply(steps)


class Journal:
    def __init__(self, root: Root, database: Database, state: StateFolder) -> None:
        self.root = root
        self.database = database
        self.versions = Versions(state)
        self.markers = state.uploads
        self._lock = WorkspaceLock(root)
        self._blocked: list[str] = []  # The changes that the last holder of the lock found stuck.
        self._left_quiet: Signature | None = None  # Our own overwrite of a quiet file is no sign of a busy host.

    @contextlib.contextmanager
    def locked(self) -> Iterator[Connection]:
        with self.database.exclusive() as connection, self._lock.held():
            unsettled = connection.execute(_UNSETTLED).all()
            self._blocked = [row.id for row in unsettled if row.status == STUCK]
            if len(self._blocked) < len(unsettled):
                for change in history.load(connection, changes.c.status == PENDING):
                    self._roll_back(connection, change)
            yield connection

    def dry_run(self) -> Attempt:
        return Attempt(self, math.inf)

    def run(self, change: Callable[[Attempt], T]) -> T:
        """`change` plans steps and commits them. It is called again if its plan turns out too heavy, or outdated."""
        budget: float = SMALL
        failures: list[Exception] = []
        by_copying = False
        while len(failures) < _ATTEMPTS:
            try:
                return self._attempt(change, budget, by_copying)
            except _TooHeavy:
                if budget == _MODERATE:
                    break
                budget = math.inf
                continue
            except JustWritten as failure:
                failure.wait(self.root)
                failures.append(failure)
            except Outdated as failure:
                self._remove_abandoned()  # What a dead process left may be what is in the way.
                failures.append(failure)
            except OSError as error:
                if error.errno == errno.EXDEV and not by_copying:
                    by_copying = True
                    continue
                if not isinstance(explain(error, ""), Outdated):
                    raise
                failures.append(error)
            if budget == math.inf and len(failures) >= _ATTEMPTS_OUTSIDE:
                budget = _MODERATE
            time.sleep(0.005 * (len(failures) - 1))
        raise failures[-1]

    def _attempt(self, change: Callable[[Attempt], T], budget: float, by_copying: bool) -> T:
        attempt = Attempt(self, budget)
        attempt.preparation.by_copying, attempt.preparation.known_quiet = by_copying, self._left_quiet
        with contextlib.closing(attempt.staging) as staging:
            try:
                with contextlib.nullcontext() if budget == math.inf else self.locked() as attempt.connection:
                    result = change(attempt)
            except BaseException:
                # With the lock taken afresh, because the failure may have been its loss.
                with contextlib.suppress(Refusal):
                    self._settle()
                    attempt.disk.rescue_late_writes()
                    self._discard(staging)
                raise
            attempt.disk.rescue_late_writes()
            staging.remove()
        if attempt.disk.overwritten and attempt.preparation.was_quiet:
            self._left_quiet = attempt.disk.overwritten
        return result

    def _unsettled(self) -> dict[str, str]:
        with self.database.transaction() as connection:
            return {row.id: row.status for row in connection.execute(_UNSETTLED)}

    def _settle(self) -> None:
        if PENDING in self._unsettled().values():
            with self.locked():
                pass

    def _discard(self, staging: Staging) -> None:
        if staging.id in self._unsettled():
            return  # Its temporary files may be all that there is of the originals.
        if staging.contents:
            self.release(staging.contents, [])
        staging.remove()

    def stuck_changes(self) -> int:
        return list(self._unsettled().values()).count(STUCK)

    def recover(self) -> None:
        """Clear up after any process that died, and try again what could not be rolled back."""
        if self._unsettled():
            with self.locked() as connection:
                for change in history.load(connection, changes.c.status == STUCK):
                    self._roll_back(connection, change)
        self._remove_abandoned()

    def _remove_abandoned(self) -> None:
        for staging in Staging.abandoned(self.root, self.markers):
            self._discard(staging)

    def _roll_back(self, connection: Connection, change: Change) -> bool:
        this_change = changes.c.number == change.number
        try:
            self._take_back(connection, change)
        except (OSError, Refusal) as error:
            if change.status != STUCK:
                cause = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
                message = f"Cannot roll back a change: {cause}. Its paths are blocked until that succeeds."
                paths = [path for step in change.steps[:10] for path in step.paths]
                log(event="warning", message=message, change=change.id, paths=paths)
                connection.execute(update(changes).where(this_change).values(status=STUCK))
                connection.commit()
                self._blocked.append(change.id)
            return False
        connection.execute(delete(schema.steps).where(schema.steps.c.number == change.number))
        connection.execute(delete(changes).where(this_change))
        connection.commit()
        if change.status == STUCK:
            log(event="info", message="Rolled back a change whose paths were blocked.", change=change.id)
        return True

    def _take_back(self, connection: Connection, change: Change) -> None:
        rollback = Rollback(self.root, self.versions, self.markers, change.id)
        first, *later = independent_runs(change.steps)
        for run in reversed(later):
            rollback.run(run)
            # Forgotten before the steps that it built on are touched, in case this is interrupted too.
            rows = schema.steps.c.number == change.number, schema.steps.c.position >= run[0].position
            connection.execute(delete(schema.steps).where(*rows))
            connection.commit()
        rollback.run(first)

    def require_unblocked(self, connection: Connection, steps: list[Step]) -> None:
        if not self._blocked:
            return
        for change in history.load(connection, changes.c.status == STUCK):
            if _overlap(steps, change.steps):
                if self._roll_back(connection, change):
                    raise Outdated("An interrupted change was rolled back during the call. Try again.")
                raise Unavailable(
                    "An interrupted change to this path could not be rolled back, so it is blocked. Nothing was "
                    "changed. Other paths work. The server's log tells its owner what to repair."
                )

    def release(self, digests: Iterable[str], kept: Iterable[str]) -> None:
        """Remove those of these contents and deleted things that no change needs. The lock is held only briefly."""
        places = [(self.versions.folder, history.unused_digests, list(digests))]
        places.append((self.versions.deleted, history.unused_deleted, list(kept)))
        for folder, unused, names in places:
            for start in range(0, len(names), _ROWS_AT_ONCE):
                with contextlib.closing(Staging(self.root, self.markers)) as rubbish:
                    with self.locked() as connection, using_state("remove old content"):
                        for name in unused(connection, names[start : start + _ROWS_AT_ONCE]):
                            with contextlib.suppress(FileNotFoundError):
                                os.rename(folder / name, rubbish.scratch(name)[1])
                    rubbish.remove()


def _overlap(first: list[Step], second: list[Step]) -> bool:
    ours, theirs = ({path for step in steps for path in step.paths} for steps in (first, second))
    return any(
        above in others
        for paths, others in ((ours, theirs), (theirs, ours))
        for path in paths
        for above in history.path_and_above(path)
    )
