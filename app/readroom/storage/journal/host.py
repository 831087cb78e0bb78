"""Recording what was changed on the host. Only the fact is kept, never the content."""

import contextlib
import os
import secrets
import time
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, delete, exists, func, select

from readroom import limits
from readroom.storage.journal import history
from readroom.storage.journal.history import HOST, MADE, OBSERVED, Change, path_and_above
from readroom.storage.journal.journal import Journal, add_change, add_steps
from readroom.storage.journal.paths import GONE, parent_of
from readroom.storage.journal.steps import LENGTH, State, Step, observe
from readroom.storage.journal.syscalls import status_of
from readroom.storage.state.schema import changes, steps
from readroom.storage.tree.walker import FILE, FOLDER, LINK, kind_of

# Of changes to one file that follow each other within this time, the first and the latest are kept.
RUN_SECONDS = 3600
# A file that only keeps growing has its latest change brought up to date this often.
GROWTH_SECONDS = 60
_PATHS_AT_ONCE = 500
_LONGEST_MOVE_SECONDS = 30
_SLOWEST_WRITING = 10 * limits.MB  # Bytes a second.

_Last = tuple[Change, Step]


def record_host_changes(
    journal: Journal, *, created: Iterable[str] = (), changed: Iterable[str] = (), deleted: Iterable[str] = ()
) -> None:
    """Make one entry of those of these files that readroom did not itself leave as they are now."""
    existed = dict.fromkeys(created, False) | dict.fromkeys([*changed, *deleted], True)
    with journal.database.transaction() as connection:
        looked_to = connection.scalar(select(func.max(changes.c.number)).where(changes.c.status.in_(MADE))) or 0
        found = _judge(journal, connection, existed)
    if not found:
        return
    with journal.locked() as connection:
        # What a change that was under way had done so far looked like the host's work.
        later = history.load(connection, changes.c.number > looked_to, changes.c.status.in_(MADE))
        touched = {path for change in later for step in change.steps for path in step.paths}
        doubtful = {path: existed[path] for path in found if not touched.isdisjoint(path_and_above(path))}
        found = {path: pair for path, pair in found.items() if path not in doubtful}
        if found := found | _judge(journal, connection, doubtful):
            _add_entry(connection, [found[path] for path in sorted(found)])


def _add_entry(connection: Connection, found: list[tuple[Step, _Last | None]]) -> None:
    number = add_change(connection, secrets.token_hex(6), HOST, HOST, OBSERVED)
    for position, (step, superseded) in enumerate(found):
        step.position = position
        if superseded:
            that_step = steps.c.number == superseded[0].number, steps.c.path == os.fsencode(step.path)
            connection.execute(delete(steps).where(*that_step))
    add_steps(connection, number, [history.row_of(step) for step, _ in found])
    # An entry that has been emptied stays for a while, because a caller may be paging or waiting from its ID.
    is_old = changes.c.time.between(time.time() - 24 * RUN_SECONDS, time.time() - RUN_SECONDS)
    is_empty = ~exists().where(steps.c.number == changes.c.number)
    connection.execute(delete(changes).where(changes.c.status == OBSERVED, is_old, is_empty))
    connection.commit()


def _judge(
    journal: Journal, connection: Connection, existed: Mapping[str, bool]
) -> dict[str, tuple[Step, _Last | None]]:
    """For each path that the host has changed: the step to record, and the one that it makes needless."""
    found: dict[str, tuple[Step, _Last | None]] = {}
    record = _Record(connection, existed)
    for path in existed:
        with contextlib.suppress(PermissionError):
            now, last = _present(journal, path), record.last(path)
            if last and _explains(journal, last, path, now):
                continue
            if last and now and (earlier := _earlier_in_run(last)):
                is_repeat = last[1].before is not None and last[1].before.mtime_ns is not None
                if not (is_repeat and now.size > earlier.size and time.time() - last[0].time < GROWTH_SECONDS):
                    found[path] = Step(path, earlier, now), last if is_repeat else None
            elif (was_there := existed[path] or (last and _left_at(last[1], path))) or now:
                found[path] = Step(path, State(FILE) if was_there else None, now), None
    return found


def _earlier_in_run(last: _Last) -> State | None:
    change, step = last
    return step.after if change.status == OBSERVED and time.time() - change.time < RUN_SECONDS else None


def _present(journal: Journal, path: str) -> State | None:
    with contextlib.suppress(*GONE), parent_of(journal.root, path) as name:
        if (status := status_of(name)) and kind_of(status) in (FILE, LINK):
            target = os.readlink(name[1], dir_fd=name[0]) if kind_of(status) == LINK else None
            return State(kind_of(status), 0 if target else status.st_size, target=target, mtime_ns=status.st_mtime_ns)
    return None


def _left_at(step: Step, path: str) -> State | None:
    return step.after if step.path == path and step.kind != FOLDER else None


def _is_as_moved(journal: Journal, path: str, moment: float) -> bool:
    """A move records no content. A file's own time shows a write since, unless it was set, as by an unpacker."""
    with contextlib.suppress(*GONE), parent_of(journal.root, path) as name:
        if status := status_of(name):
            was_written = moment < status.st_mtime <= status.st_ctime
            return not was_written and status.st_ctime <= moment + _LONGEST_MOVE_SECONDS
    return False


def _explains(journal: Journal, last: _Last, path: str, now: State | None) -> bool:
    change, step = last
    if step.moved_from is not None:
        return _is_as_moved(journal, path, change.time) if step.path in path_and_above(path) else now is None
    left = _left_at(step, path)
    if left is None or now is None:
        return left is now
    if left.kind == LENGTH or left.size != now.size:
        return left.size == now.size
    if left.kind == LINK or left.mtime_ns == now.mtime_ns:
        return left.target == now.target
    if left.digest and now.size <= limits.HASHED_BYTES:
        with contextlib.suppress(*GONE), parent_of(journal.root, path) as name:
            return (observe(*name)[0] or now).digest == left.digest
    # Too large to hash. One that is overwritten in place is written after its change has been recorded.
    return left.digest is not None and (now.mtime_ns or 0) / 1e9 <= change.time + now.size / _SLOWEST_WRITING


class _Record:
    """The last step on each of some paths, found with a few queries however many they are."""

    def __init__(self, connection: Connection, paths: Iterable[str]) -> None:
        self._connection = connection
        self._numbers: dict[str, int] = {}
        self._changes: dict[int, tuple[Change, dict[str, Step]]] = {}
        names = list({os.fsencode(above) for path in paths for above in path_and_above(path)})
        is_made = exists().where(changes.c.number == steps.c.number, changes.c.status.in_([*MADE, OBSERVED]))
        for start in range(0, len(names), _PATHS_AT_ONCE):
            for column in (steps.c.path, steps.c.moved_from):
                query = select(column, func.max(steps.c.number)).where(
                    column.in_(names[start : start + _PATHS_AT_ONCE])
                )
                for name, number in connection.execute(query.where(is_made).group_by(column)):
                    self._numbers[os.fsdecode(name)] = max(number, self._numbers.get(os.fsdecode(name), 0))

    def last(self, path: str) -> _Last | None:
        line = list(path_and_above(path))
        for number in sorted({self._numbers[above] for above in line if above in self._numbers}, reverse=True):
            change, by_path = self._change(number)
            bearing = [step for above in line if (step := by_path.get(above)) and (above == path or step.is_move)]
            if bearing:
                return change, max(bearing, key=lambda step: step.position)
        return None

    def _change(self, number: int) -> tuple[Change, dict[str, Step]]:
        if number not in self._changes:
            (change,) = history.load(self._connection, changes.c.number == number)
            entries = (step for whole in change.steps for step in whole.for_each_entry() if not step.is_plain_folder)
            self._changes[number] = change, {path: step for step in entries for path in step.paths}
        return self._changes[number]
