"""Following a file through the moves of itself and of its folders."""

import os
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict

from sqlalchemy import Connection, select

from readroom.storage.journal.history import MADE, path_and_above
from readroom.storage.journal.paths import is_within
from readroom.storage.state.schema import changes, steps

Moment = tuple[int, int]  # The number of a change, and the position of one of its steps.
_Move = tuple[Moment, str, str]

_STATUS = select(changes.c.status).where(changes.c.number == steps.c.number).scalar_subquery()
# A comparison uses the index, where "is not null" would read every step.
_MOVES = select(steps.c.number, steps.c.position, steps.c.moved_from, steps.c.path, _STATUS).where(
    steps.c.moved_from.between(b"", b"\xff" * 300)
)


class Lineage:
    def __init__(self, connection: Connection) -> None:
        self._moves: list[_Move] = sorted(
            ((number, position), os.fsdecode(source), os.fsdecode(destination))
            for number, position, source, destination, status in connection.execute(_MOVES)
            if status in MADE
        )
        self._from: dict[str, list[_Move]] = defaultdict(list)
        self._to: dict[str, list[_Move]] = defaultdict(list)
        for move in self._moves:
            self._to[move[2]].append(move)
            self._from[move[1]].append(move)

    def now(self, path: str, moment: Moment) -> str:
        """Where what was at `path` after a step is now, or was when it was deleted."""
        while self._moves and moment < self._moves[-1][0]:
            later = [
                moves[at]
                for above in path_and_above(path)
                if (moves := self._from.get(above))
                and (at := bisect_right(moves, moment, key=lambda move: move[0])) < len(moves)
            ]
            if not later:
                break
            moment, source, destination = min(later)
            path = destination + path[len(source) :]
        return path

    def then(self, path: str, moment: Moment) -> str:
        """Where what is at `path` now was after a step."""
        before = sys.maxsize, 0
        while True:
            earlier = [
                moves[at - 1]
                for above in path_and_above(path)
                if (moves := self._to.get(above)) and (at := bisect_left(moves, before, key=lambda move: move[0]))
            ]
            if not earlier or max(earlier)[0] <= moment:
                return path
            before, source, destination = max(earlier)
            path = source + path[len(destination) :]

    def earlier_paths(self, path: str, most: int) -> list[str] | None:
        """`path`, and the paths that what is at or below it may have had. None if they are more than `most`."""
        paths = {path}
        for _, source, destination in reversed(self._moves):
            for known in list(paths):
                if is_within(known, destination):
                    paths.add(source + known[len(destination) :])
                elif is_within(destination, known) and not is_within(source, known):
                    paths.add(source)
            if len(paths) > most:
                return None
        return sorted(paths)
