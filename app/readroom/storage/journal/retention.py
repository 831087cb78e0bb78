"""Letting go of old content, and much later of the record itself.

Ages are not read off the date, which can be wrong. They are measured on a clock of the state's own, which moves only
by time that the date and the machine's uptime agree has passed.
"""

import contextlib
import fcntl
import json
import os
import secrets
import time
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from readroom import limits
from readroom.storage.journal.history import DONE, EXPIRED, EXPIRING, OBSERVED
from readroom.storage.journal.journal import Journal
from readroom.storage.journal.trees import Manifest, size_of
from readroom.storage.state.folder import StateFolder, using_state
from readroom.storage.state.schema import changes, facts, steps, undos

_PRUNE_EVERY_SECONDS = 600
_CHANGES_AT_ONCE = 500
_THIS_PROCESS = secrets.token_hex(8)


class Limits(NamedTuple):
    seconds: float
    size: int


def _uptime() -> tuple[str, float]:
    """What it is counted from, and the seconds since."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return boot, float(Path("/proc/uptime").read_text().split()[0])
    except OSError:
        return _THIS_PROCESS, time.monotonic()


def _fact(connection: Connection, name: str) -> Any:
    return json.loads(connection.scalar(select(facts.c.value).where(facts.c.name == name)) or "null")


def _set_fact(connection: Connection, name: str, value: object) -> None:
    connection.execute(delete(facts).where(facts.c.name == name))
    connection.execute(insert(facts).values(name=name, value=json.dumps(value)))


def _advance_clock(connection: Connection) -> float:
    last = _fact(connection, "clock") or {"seconds": 0, "boot": None}
    (boot, uptime), date, seconds = _uptime(), time.time(), float(last["seconds"])
    if boot == last["boot"]:
        seconds += max(0, min(uptime - last["uptime"], date - last["date"]))
    _set_fact(connection, "clock", {"seconds": seconds, "boot": boot, "uptime": uptime, "date": date})
    return seconds


class Retention:
    def __init__(self, journal: Journal, state: StateFolder, own: Limits | None) -> None:
        """A process that cannot write has no limits of its own."""
        self._journal = journal
        self._servers = state.servers
        self._own = own
        self.pause = max(min(_PRUNE_EVERY_SECONDS, own.seconds / 10), 0.2) if own else _PRUNE_EVERY_SECONDS

    def declare(self) -> None:
        """Make these limits the state's. Only a server does, and they count for as long as its process lives."""
        if self._own:
            with self._journal.database.exclusive() as connection, using_state("record the history's limits"):
                descriptor = os.open(self._servers / _THIS_PROCESS, os.O_WRONLY | os.O_CREAT, 0o600)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                os.write(descriptor, json.dumps(self._own).encode())
                self._limits(connection)
                connection.commit()

    def _limits(self, connection: Connection) -> Limits | None:
        """The most generous of the running servers', or else of the last ones that ran."""
        running = []
        for path in self._servers.iterdir():
            with open(path, "r+b") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    running.append(Limits(*json.load(file)))
                else:
                    path.unlink()
        if running:
            _set_fact(connection, "retention", [max(values) for values in zip(*running, strict=True)])
        recorded = _fact(connection, "retention")
        return Limits(*recorded) if recorded else self._own

    def prune(self) -> None:
        with self._journal.database.exclusive() as connection, using_state("read the history's limits"):
            kept, now = self._limits(connection), _advance_clock(connection)
            connection.execute(update(changes).where(changes.c.kept_since.is_(None)).values(kept_since=now))
            connection.commit()
        if kept is None:
            return
        with self._journal.database.transaction() as connection:
            newest = connection.scalar(select(func.max(changes.c.number)).where(changes.c.status == DONE)) or 0
            last = _last_kept_before(connection, now - kept.seconds)
            if unprotected := _last_kept_before(connection, now - limits.PROTECTED_SECONDS):
                last = max(last, min(unprotected, self._first_that_does_not_fit(connection, kept.size)))
        self._expire(min(last, newest - 1))
        forgotten = changes.c.kept_since < now - max(limits.RECORD_SECONDS, kept.seconds)
        while numbers := self._some(changes.c.status.in_([EXPIRED, OBSERVED]), forgotten):
            with self._journal.database.exclusive() as connection:
                for table in (steps, undos, changes):
                    connection.execute(delete(table).where(table.c.number.in_(numbers)))
                connection.commit()

    def _first_that_does_not_fit(self, connection: Connection, room: int) -> int:
        """Going back from the newest change, and counting what is really on the disk, once."""
        versions = self._journal.versions
        with using_state("measure the history"), os.scandir(versions.folder) as entries:
            deleted = set(os.listdir(versions.deleted))
            sizes = {}
            for entry in entries:
                with contextlib.suppress(FileNotFoundError):
                    sizes[entry.name] = entry.stat().st_size
        columns = steps.c.number, steps.c.before_digest, steps.c.after_digest, steps.c.kept, steps.c.kept_below
        query = select(*columns, steps.c.manifest).join(changes, changes.c.number == steps.c.number)
        rows = connection.execute(query.where(changes.c.status == DONE).order_by(steps.c.number.desc()))
        with contextlib.closing(rows):
            for row in rows:
                room -= sizes.pop(row.before_digest, 0) + sizes.pop(row.after_digest, 0)
                if row.kept in deleted:
                    deleted.remove(row.kept)
                    if not row.kept_below:  # Otherwise its parts were taken back.
                        room -= size_of(Manifest(row.manifest).items)
                if room < 0:
                    return int(row.number)
        return 0

    def _some(self, *conditions: ColumnElement[bool]) -> list[int]:
        with self._journal.database.transaction() as connection:
            return list(connection.scalars(select(changes.c.number).where(*conditions).limit(_CHANGES_AT_ONCE)))

    def _mark(self, status: str, *conditions: ColumnElement[bool]) -> None:
        with self._journal.database.exclusive() as connection:
            connection.execute(update(changes).where(*conditions).values(status=status))
            connection.commit()

    def _expire(self, last: int) -> None:
        """In two stages, so that a crash in between leaves no content behind for good."""
        if last > 0:
            self._mark(EXPIRING, changes.c.status == DONE, changes.c.number <= last)
        while numbers := self._some(changes.c.status == EXPIRING):
            with self._journal.database.transaction() as connection:
                named = select(steps.c.before_digest, steps.c.after_digest, steps.c.kept)
                rows = connection.execute(named.where(steps.c.number.in_(numbers))).all()
            digests = {digest for row in rows for digest in row[:2] if digest}
            self._journal.release(digests, {row.kept for row in rows if row.kept})
            self._mark(EXPIRED, changes.c.number.in_(numbers))


def _last_kept_before(connection: Connection, moment: float) -> int:
    query = select(func.max(changes.c.number)).where(changes.c.status == DONE, changes.c.kept_since < moment)
    return connection.scalar(query) or 0
