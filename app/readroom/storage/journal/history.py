"""Reading the record of changes."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, exists, func, or_, select

from readroom.names import joined
from readroom.storage.journal.paths import is_within
from readroom.storage.journal.steps import State, Step
from readroom.storage.journal.trees import Manifest
from readroom.storage.state.schema import changes, steps, undos

# A stuck change could not be rolled back. An expiring one is losing its content, and an expired one has lost it.
PENDING, STUCK, DONE, EXPIRING, EXPIRED = "pending", "stuck", "done", "expiring", "expired"
MADE = (DONE, EXPIRING, EXPIRED)
OBSERVED = "observed"  # It was made on the host.
HOST, UNDO = "host", "undo"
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
    undoes: list[str]
    status: str
    steps: list[Step]


def _stored(state: State | None) -> dict[str, object] | None:
    return state and {name: value for name, value in state._asdict().items() if value is not None}


def row_of(step: Step) -> dict[str, object]:
    kept, _, kept_below = (step.kept or "").partition("/")
    paths = {"path": step.path, "moved_from": step.moved_from, "staged": step.staged, "parked": step.parked}
    return {
        **{name: path and os.fsencode(path) for name, path in paths.items()},
        "position": step.position,
        "before": _stored(step.before),
        "after": _stored(step.after),
        "before_digest": step.before and step.before.digest,
        "after_digest": step.after and step.after.digest,
        "in_place": step.in_place,
        "manifest": step.manifest and step.manifest.packed,
        "kept": kept or None,
        "kept_below": os.fsencode(kept_below) or None,
    }


def _step_of(row: Sequence[Any]) -> Step:
    _, position, path, moved_from, before, after, _, _, in_place, manifest, kept, kept_below, staged, parked = row
    return Step(
        os.fsdecode(path),
        before and State(**before),
        after and State(**after),
        moved_from and os.fsdecode(moved_from),
        in_place,
        position,
        manifest and Manifest(manifest),
        joined(kept, os.fsdecode(kept_below)) if kept_below else kept,
        staged and os.fsdecode(staged),
        parked and os.fsdecode(parked),
    )


def _steps(connection: Connection, *conditions: ColumnElement[bool]) -> dict[int, list[Step]]:
    by_number = defaultdict(list)
    for row in connection.execute(select(steps).where(*conditions).order_by(steps.c.number, steps.c.position)):
        by_number[row[0]].append(_step_of(row))
    return by_number


def load(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> Iterator[Change]:
    """Newest first. A change with many steps is fetched only when it is reached, which bounds the memory."""
    rows = connection.execute(select(changes).where(*conditions).order_by(changes.c.number.desc()).limit(limit)).all()
    numbers = [row.number for row in rows]
    first_steps = _steps(connection, steps.c.number.in_(numbers), steps.c.position < _FEW_STEPS) if rows else {}
    undone = defaultdict(list)
    if undoing := [row.number for row in rows if row.action == UNDO]:
        for number, change_id in connection.execute(select(undos).where(undos.c.number.in_(undoing))):
            undone[number].append(change_id)
    for row in rows:
        found = first_steps.pop(row.number, [])
        if len(found) == _FEW_STEPS:
            found = _steps(connection, steps.c.number == row.number)[row.number]
        yield Change(row.number, row.id, row.time, row.who, row.action, undone[row.number], row.status, found)


def by_id(connection: Connection, change_id: str) -> Change | None:
    if not change_id.isalnum():
        return None
    found = next(load(connection, changes.c.id == change_id), None)
    return found if found and found.status in (*MADE, OBSERVED) else None


def undone_by(connection: Connection, change_ids: list[str]) -> dict[str, str]:
    """For each of these changes that stands undone, its undo. An undo that stands undone itself does not count."""
    links: list[dict[str, str]] = []
    while change_ids:
        query = select(undos.c.undone, changes.c.id).join(changes, changes.c.number == undos.c.number)
        rows = connection.execute(query.where(undos.c.undone.in_(change_ids)).order_by(undos.c.number))
        links.append({row.undone: row.id for row in rows})
        change_ids = list(set(links[-1].values()))
    undone: dict[str, str] = {}
    for link in reversed(links):
        undone = {change_id: undo_id for change_id, undo_id in link.items() if undo_id not in undone}
    return undone


def _used(connection: Connection, column: Column[str], names: list[str]) -> set[str]:
    needs_content = exists().where(changes.c.number == steps.c.number, changes.c.status.not_in([EXPIRING, EXPIRED]))
    return set(
        connection.scalars(select(column).where(column.is_not(None), column.in_(names), needs_content).distinct())
    )


def unused_digests(connection: Connection, names: list[str]) -> set[str]:
    used = _used(connection, steps.c.before_digest, names) | _used(connection, steps.c.after_digest, names)
    return set(names) - used


def unused_deleted(connection: Connection, names: list[str]) -> set[str]:
    return set(names) - _used(connection, steps.c.kept, names)


def path_and_above(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _touching(path: str) -> ColumnElement[bool]:
    """Steps on this path, on what is below it, or on a folder above it."""
    encoded, above = os.fsencode(path), list(map(os.fsencode, path_and_above(path)))
    tests = [
        test
        for column in (steps.c.path, steps.c.moved_from)
        for test in (column.in_(above), (column >= encoded + b"/") & (column < encoded + b"0"))
    ]
    return or_(*tests)


def touches(step: Step, path: str) -> bool:
    return any(is_within(own, path) or (step.is_move and is_within(path, own)) for own in step.paths)


class Selection(NamedTuple):
    """Which changes are wanted, apart from their paths. `after` and `before` are numbers, the others times."""

    after: int = 0
    before: int | None = None
    since: float = 0
    until: float | None = None
    who: str | None = None
    with_host: bool = True

    def conditions(self) -> list[ColumnElement[bool]]:
        # Written as "not the others", or SQLite would use the index on status and then sort every change.
        unwanted = [PENDING, STUCK] if self.with_host else [PENDING, STUCK, OBSERVED]
        wanted: list[ColumnElement[bool]] = [changes.c.status.not_in(unwanted)]
        if self.after:
            wanted.append(changes.c.number > self.after)
        if self.since:  # Times need not rise with numbers: a clock can be wrong.
            wanted.append(changes.c.time >= self.since)
        if self.until is not None:
            wanted.append(changes.c.time < self.until)
        if self.who is not None:
            wanted.append(changes.c.who == self.who)
        return wanted


def rearrangements(connection: Connection, after: int) -> Iterator[tuple[int, str, Step]]:
    """Newest first, readroom's steps that made, moved or removed something, with their change's number and action."""
    query = select(steps, changes.c.action).join(changes, changes.c.number == steps.c.number)
    wanted = steps.c.number > after, or_(steps.c.before.is_(None), steps.c.after.is_(None))
    query = query.where(*wanted, *Selection(with_host=False).conditions())
    for row in connection.execute(query.order_by(steps.c.number.desc(), steps.c.position.desc())):
        yield row.number, row.action, _step_of(row[:-1])


def newest_first(connection: Connection, paths: Sequence[str], selection: Selection) -> Iterator[Change]:
    """The changes that may touch one of `paths`, or all of them if there are none."""
    before = selection.before or (connection.scalar(select(func.max(changes.c.number))) or 0) + 1
    stretches: list[list[ColumnElement[bool]]] = [[]]
    if paths:
        # The index on paths gives all of a busy path's changes at once, so the latest are looked through first.
        touching, earliest = or_(*map(_touching, paths)), before - _LOOKED_THROUGH
        stretches = [
            [changes.c.number >= earliest, exists().where(steps.c.number == changes.c.number, touching)],
            [changes.c.number < earliest, changes.c.number.in_(select(steps.c.number).where(touching))],
        ]
    wanted = selection.conditions()
    for conditions in stretches:
        count = _BATCH
        while count == _BATCH:
            count = 0
            for change in load(connection, *wanted, changes.c.number < before, *conditions, limit=_BATCH):
                yield change
                before, count = change.number, count + 1
