"""The one way in which the workspace changes.

Under the lock: record the steps as pending, store what they replace, carry them out, mark them done. A change
that is not marked done, for whatever reason, is rolled back by the next holder of the lock.
"""

import contextlib
import os
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, exists, insert, select, union, update

from readroom import limits
from readroom.errors import Refusal, explain
from readroom.storage import streams
from readroom.storage.journal import history
from readroom.storage.journal.disk import Disk, content_at
from readroom.storage.journal.history import DONE, DROPPED, PENDING
from readroom.storage.journal.steps import LENGTH, State, Step
from readroom.storage.journal.versions import Versions
from readroom.storage.state import schema
from readroom.storage.state.database import Database
from readroom.storage.state.schema import changes
from readroom.storage.tree.root import Root
from readroom.telemetry.logs import log

# Built once: building a statement costs more than running it.
_UNSETTLED = select(changes.c.number).where(changes.c.status.in_([PENDING, DROPPED])).limit(1)
_NEWEST = select(changes).order_by(changes.c.number.desc()).limit(1)
_OLDEST = select(changes).order_by(changes.c.number).limit(1)
_ADD_CHANGE, _ADD_STEP = insert(changes), insert(schema.steps)
_MARK_DONE = update(changes).where(changes.c.number == bindparam("this")).values(status=DONE)
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Retention:
    seconds: float
    size: int


class Journal:
    def __init__(self, root: Root, database: Database, versions: Versions, retention: Retention) -> None:
        self.database = database
        self.versions = versions
        self._root = root
        self._retention = retention

    @contextlib.contextmanager
    def locked(self) -> Iterator[Connection]:
        """Plan steps and `commit` them inside this."""
        try:
            with self.database.exclusive() as connection:
                self._settle(connection)
                yield connection
        except BaseException:
            # With the lock taken afresh, because the failure may have been its loss.
            with contextlib.suppress(Refusal):
                self.recover()
            raise

    def recover(self) -> None:
        """Finish what a crashed process left, and drop what has grown too old."""
        with self.database.transaction() as connection:
            due = connection.execute(_UNSETTLED).first() or self._prunable(connection)
        if due:
            with self.database.exclusive() as connection:
                self._settle(connection)
                self._prune(connection)

    def commit(
        self, connection: Connection, who: str, action: str, steps: list[Step], undoes: str | None = None
    ) -> str:
        kept = [item for step in steps for item in self._to_keep(step, action)]
        newest = connection.execute(_NEWEST).first()
        number, stored = (newest.number + 1, newest.stored_after) if newest else (1, 0)
        change_id = secrets.token_hex(6)
        # Times only go forward, even if one replica's clock is behind: history is searched and pruned by them.
        now = max(time.time(), newest.time + 1e-6 if newest else 0)
        change = {"id": change_id, "time": now, "who": who, "action": action, "undoes": undoes}
        totals = {"stored_before": stored, "stored_after": stored + sum(size for _, size, _ in kept)}
        connection.execute(_ADD_CHANGE, {"number": number, "status": PENDING, **change, **totals})
        for position, step in enumerate(steps):
            step.position = position
        for start in range(0, len(steps), _ROWS_AT_ONCE):
            connection.execute(_ADD_STEP, [_row(number, step) for step in steps[start : start + _ROWS_AT_ONCE]])
        connection.commit()

        self.versions.store((digest, content) for digest, _, content in kept)
        self._disk(connection, number, change_id).apply(steps)

        connection.execute(_MARK_DONE, {"this": number})
        connection.commit()
        with contextlib.suppress(Exception):  # The change stands. Pruning is tried again later.
            self._prune(connection)
        return change_id

    def _to_keep(self, step: Step, action: str) -> Iterator[tuple[str, int, streams.Content]]:
        before, after = step.before, step.after
        # An append is kept as the bytes it adds.
        start = min(before.size, after.size) if before and after and step.kind == LENGTH else 0
        if before and before.digest:
            yield before.digest, before.size - start, content_at(self._root, step.path, start)
        # New content is needed only to show a diff.
        wanted = after and (
            step.kind == LENGTH or (after.size <= limits.DIFFED_BYTES and action not in ("copy", "move"))
        )
        if wanted and after and after.digest and step.content:
            yield after.digest, after.size - start, step.content

    def _disk(self, connection: Connection, number: int, change_id: str) -> Disk:
        def before_overwriting(step: Step) -> None:
            this_step = (schema.steps.c.number == number) & (schema.steps.c.position == step.position)
            connection.execute(update(schema.steps).where(this_step).values(in_place=True))
            connection.commit()

        return Disk(self._root, self.versions, change_id, before_overwriting)

    def _settle(self, connection: Connection) -> None:
        if connection.execute(_UNSETTLED).first():
            for change in history.load(connection, changes.c.status == PENDING):
                try:
                    self._disk(connection, change.number, change.id).roll_back(change.steps)
                except OSError as error:
                    paths = [step.path for step in change.steps[:10]]  # Not for the caller, who may not see them.
                    log(event="warning", message=f"Cannot roll back a change: {error.strerror}.", paths=paths)
                    raise explain(error, "roll back an interrupted change") from None
            self._remove_unfinished(connection)

    def _remove_unfinished(self, connection: Connection) -> None:
        """Content goes before the rows that name it, so that a crash in between leaves no file behind for good."""
        steps, other = schema.steps, schema.steps.alias()
        numbers = select(changes.c.number).where(changes.c.status.in_([PENDING, DROPPED]))
        columns = (steps.c.before_digest, steps.c.after_digest)
        named = union(
            *(select(column.label("digest")).where(steps.c.number.in_(numbers)) for column in columns)
        ).subquery()
        unused = select(named.c.digest).where(
            named.c.digest.is_not(None),
            *(
                ~exists().where(column == named.c.digest, other.c.number.not_in(numbers))
                for column in (other.c.before_digest, other.c.after_digest)
            ),
        )
        self.versions.remove(connection.execute(unused).scalars())
        connection.execute(delete(steps).where(steps.c.number.in_(numbers)))
        connection.execute(delete(changes).where(changes.c.status.in_([PENDING, DROPPED])))
        connection.commit()

    def _prunable(self, connection: Connection) -> int | None:
        """The number of the oldest change to keep, if any is older. The newest is always kept."""
        oldest, newest = connection.execute(_OLDEST).first(), connection.execute(_NEWEST).first()
        if oldest is None or newest is None or oldest.number == newest.number:
            return None
        young, fits = time.time() - self._retention.seconds, newest.stored_after - self._retention.size
        if oldest.time >= young and oldest.stored_before >= fits:
            return None
        keepable = select(changes.c.number).where(changes.c.time >= young, changes.c.stored_before >= fits)
        return int(connection.scalar(keepable.order_by(changes.c.number).limit(1)) or newest.number)

    def _prune(self, connection: Connection) -> None:
        if first_kept := self._prunable(connection):
            connection.execute(update(changes).where(changes.c.number < first_kept).values(status=DROPPED))
            connection.commit()
            self._remove_unfinished(connection)


def _stored(state: State | None) -> dict[str, object] | None:
    return state and {name: value for name, value in state._asdict().items() if value is not None}


def _row(number: int, step: Step) -> dict[str, object]:
    return {
        "number": number,
        "position": step.position,
        "path": os.fsencode(step.path),
        "moved_from": step.moved_from and os.fsencode(step.moved_from),
        "before": _stored(step.before),
        "after": _stored(step.after),
        "before_digest": step.before and step.before.digest,
        "after_digest": step.after and step.after.digest,
        "in_place": False,
    }
