"""Reading the record of changes."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, or_, select

from readroom.storage.schema import changes, steps
from readroom.storage.steps import State, Step

PENDING, DONE, DROPPED = "pending", "done", "dropped"
_BATCH = 200


@dataclass(frozen=True)
class Change:
    number: int
    id: str
    time: float
    who: str
    action: str
    undoes: str | None
    steps: list[Step]


def load(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Change]:
    """Newest first."""
    rows = connection.execute(select(changes).where(*conditions).order_by(changes.c.number.desc()).limit(limit)).all()
    if not rows:
        return []
    by_number = defaultdict(list)
    query = (
        select(steps).where(steps.c.number.in_([row.number for row in rows])).order_by(steps.c.number, steps.c.position)
    )
    for number, position, path, moved_from, before, after, _, _, in_place in connection.execute(query):
        by_number[number].append(
            Step(
                os.fsdecode(path),
                before and State(**before),
                after and State(**after),
                moved_from and os.fsdecode(moved_from),
                in_place,
                position,
            )
        )
    return [Change(r.number, r.id, r.time, r.who, r.action, r.undoes, by_number[r.number]) for r in rows]


def by_id(connection: Connection, change_id: str) -> Change | None:
    if not change_id.isalnum():
        return None
    return next(iter(load(connection, changes.c.id == change_id, changes.c.status == DONE)), None)


def undone_by(connection: Connection, change_ids: list[str]) -> dict[str, str]:
    query = select(changes.c.undoes, changes.c.id, changes.c.status).where(changes.c.undoes.in_(change_ids))
    return {row.undoes: row.id for row in connection.execute(query.order_by(changes.c.number)) if row.status == DONE}


def _touching(path: str) -> ColumnElement[bool]:
    """Changes to this path, to what is below it, or that moved a folder above it."""
    encoded = os.fsencode(path)
    above = [encoded[:at] for at, byte in enumerate(encoded) if byte == ord("/")]
    tests = [
        test
        for column in (steps.c.path, steps.c.moved_from)
        for test in (column.in_([encoded, *above]), (column >= encoded + b"/") & (column < encoded + b"0"))
    ]
    return changes.c.number.in_(select(steps.c.number).where(or_(*tests)))


def touches(step: Step, path: str) -> bool:
    return not path or any(
        (own + "/").startswith(path + "/") or (step.moved_from is not None and path.startswith(own + "/"))
        for own in (step.path, step.moved_from)
        if own
    )


def newest_first(connection: Connection, path: str, *, before: int | None = None, since: float = 0) -> Iterator[Change]:
    # Written as "not the others", or SQLite would use the index on status and then sort every change.
    conditions = [changes.c.status.not_in([PENDING, DROPPED]), *([_touching(path)] if path else [])]
    batch_size = 8
    while True:
        older = [] if before is None else [changes.c.number < before]
        batch = load(connection, *conditions, *older, limit=batch_size)
        for change in batch:
            if change.time < since:
                return
            if any(touches(step, path) for step in change.steps):
                yield change
        if len(batch) < batch_size:
            return
        before, batch_size = batch[-1].number, _BATCH
