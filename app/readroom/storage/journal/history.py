"""Reading the record of changes."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, exists, func, or_, select

from readroom.storage.journal.steps import State, Step
from readroom.storage.state.schema import changes, steps

PENDING, DONE, DROPPED = "pending", "done", "dropped"
_BATCH = 64
_FEW_STEPS = 50
_LOOKED_THROUGH = 500


@dataclass(frozen=True)
class Change:
    number: int
    id: str
    time: float
    who: str
    action: str
    undoes: str | None
    steps: list[Step]


def _steps(connection: Connection, *conditions: ColumnElement[bool]) -> dict[int, list[Step]]:
    by_number = defaultdict(list)
    query = select(steps).where(*conditions).order_by(steps.c.number, steps.c.position)
    for number, position, path, moved_from, before, after, _, _, in_place in connection.execute(query):
        states = before and State(**before), after and State(**after)
        by_number[number].append(
            Step(os.fsdecode(path), *states, moved_from and os.fsdecode(moved_from), in_place, position)
        )
    return by_number


def load(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> Iterator[Change]:
    """Newest first. A change with many steps is fetched only when it is reached, which bounds the memory."""
    rows = connection.execute(select(changes).where(*conditions).order_by(changes.c.number.desc()).limit(limit)).all()
    numbers = [row.number for row in rows]
    first_steps = _steps(connection, steps.c.number.in_(numbers), steps.c.position < _FEW_STEPS) if rows else {}
    for row in rows:
        found = first_steps.get(row.number, [])
        if len(found) == _FEW_STEPS:
            found = _steps(connection, steps.c.number == row.number)[row.number]
        yield Change(row.number, row.id, row.time, row.who, row.action, row.undoes, found)


def by_id(connection: Connection, change_id: str) -> Change | None:
    if not change_id.isalnum():
        return None
    return next(load(connection, changes.c.id == change_id, changes.c.status == DONE), None)


def undone_by(connection: Connection, change_ids: list[str]) -> dict[str, str]:
    """For each of these changes that stands undone, its undo. An undo that stands undone itself does not count."""
    links: list[dict[str, str]] = []
    while change_ids:
        query = select(changes.c.undoes, changes.c.id, changes.c.status).where(changes.c.undoes.in_(change_ids))
        rows = connection.execute(query.order_by(changes.c.number))
        links.append({row.undoes: row.id for row in rows if row.status == DONE})
        change_ids = list(links[-1].values())
    undone: dict[str, str] = {}
    for link in reversed(links):
        undone = {change_id: undo_id for change_id, undo_id in link.items() if undo_id not in undone}
    return undone


def _touching(path: str) -> ColumnElement[bool]:
    """Steps on this path, on what is below it, or on a folder above it."""
    encoded = os.fsencode(path)
    above = [encoded[:at] for at, byte in enumerate(encoded) if byte == ord("/")]
    tests = [
        test
        for column in (steps.c.path, steps.c.moved_from)
        for test in (column.in_([encoded, *above]), (column >= encoded + b"/") & (column < encoded + b"0"))
    ]
    return or_(*tests)


def touches(step: Step, path: str) -> bool:
    return not path or any(
        (own + "/").startswith(path + "/") or (step.moved_from is not None and path.startswith(own + "/"))
        for own in (step.path, step.moved_from)
        if own
    )


def newest_first(
    connection: Connection, paths: Sequence[str], *, before: int | None = None, since: float = 0
) -> Iterator[Change]:
    """The changes that may touch one of `paths`, or all of them if there are none."""
    before = before or (connection.scalar(select(func.max(changes.c.number))) or 0) + 1
    stretches: list[list[ColumnElement[bool]]] = [[]]
    if paths:
        # The index on paths gives all of a busy path's changes at once, so the latest are looked through first.
        touching, earliest = or_(*map(_touching, paths)), before - _LOOKED_THROUGH
        stretches = [
            [changes.c.number >= earliest, exists().where(steps.c.number == changes.c.number, touching)],
            [changes.c.number < earliest, changes.c.number.in_(select(steps.c.number).where(touching))],
        ]
    # Written as "not the others", or SQLite would use the index on status and then sort every change.
    done = changes.c.status.not_in([PENDING, DROPPED])
    for conditions in stretches:
        count = _BATCH
        while count == _BATCH:
            count = 0
            for change in load(connection, done, changes.c.number < before, *conditions, limit=_BATCH):
                if change.time < since:
                    return
                yield change
                before, count = change.number, count + 1
