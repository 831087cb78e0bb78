"""Which formulas a change of some cells reaches, directly or through others."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from readroom.formats.documents.workbook.formulas.precedents import Precedent
from readroom.formats.documents.workbook.references import LAST_ROW, Area

_FEW_CELLS, _FEW_COLUMNS = 24, 32
_MOST_STEPS = 3_000_000  # Past this, every formula counts as reached, so that no workbook takes quadratic time.


@dataclass(eq=False, slots=True)
class Fill:
    """A formula and the copies of it further down its column, which are looked at as one."""

    sheet: int
    column: int
    precedents: list[Precedent] | None  # Those of its first row. None stands for any cell.
    rows: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)  # Of each cell in its sheet's XML.
    reached: bytearray = field(default_factory=bytearray)  # 1 for each row that is.
    output: Area | None = None  # Where the results of an array formula can be.

    def covered(self, precedent: Precedent) -> Area:
        first, last = precedent.moved(0), precedent.moved(self.rows[-1] - self.rows[0])
        return first._replace(bottom=last.bottom)

    def drawing_on(self, precedent: Precedent, top: int, bottom: int) -> tuple[int, int]:
        """The slice of its rows in which the precedent takes in a row from `top` to `bottom`."""
        lowest, highest = LAST_ROW, -1
        for end, moves in ((precedent.area.top, precedent.top_moves), (precedent.area.bottom, precedent.bottom_moves)):
            if moves:
                lowest, highest = min(lowest, top - end), max(highest, bottom - end)
                continue
            if end >= top:
                lowest = 0
            if end <= bottom:
                highest = LAST_ROW
        return bisect_left(self.rows, self.rows[0] + lowest), bisect_right(self.rows, self.rows[0] + highest)


Watcher = tuple[Fill, Precedent]


class Dependents:
    def __init__(self, fills: list[Fill]) -> None:
        self._fills = fills
        # By sheet, column and row. A 0 stands for all the rows, or all the columns.
        self._watchers: defaultdict[tuple[int, int, int], list[Watcher]] = defaultdict(list)
        self._by_sheet: defaultdict[int, list[Watcher]] = defaultdict(list)
        self._pending: list[tuple[int, Area]] = []
        for fill in fills:
            fill.reached = bytearray(len(fill.rows))
            for precedent in fill.precedents or ():
                self._by_sheet[precedent.sheet].append((fill, precedent))
                for column, row in _keys(fill.covered(precedent)):
                    self._watchers[precedent.sheet, column, row].append((fill, precedent))

    def reach(self, sheet: int, changed: Iterable[Area]) -> None:
        self._pending = [(sheet, area) for area in changed]
        for fill in self._fills:
            if fill.precedents is None:
                self._mark(fill, 0, len(fill.rows))
        steps = 0
        while self._pending and steps < _MOST_STEPS:
            sheet, area = self._pending.pop()
            for watchers in self._watching(sheet, area):
                steps += len(watchers)
                for fill, precedent in watchers:
                    if precedent.area.left <= area.right and area.left <= precedent.area.right:
                        self._mark(fill, *fill.drawing_on(precedent, area.top, area.bottom))
        if self._pending:
            for fill in self._fills:
                fill.reached = bytearray(b"\1") * len(fill.rows)

    def _watching(self, sheet: int, area: Area) -> list[list[Watcher]]:
        if area.size > 1:
            return [self._by_sheet[sheet]]
        keys = ((sheet, area.left, area.top), (sheet, area.left, 0), (sheet, 0, 0))
        return [self._watchers[key] for key in keys if key in self._watchers]

    def _mark(self, fill: Fill, start: int, end: int) -> None:
        while (start := fill.reached.find(0, start, end)) >= 0:
            stop = fill.reached.find(1, start, end)
            if stop < 0:
                stop = end
            fill.reached[start:stop] = b"\1" * (stop - start)
            rows = fill.rows[start:stop]
            if fill.output:
                self._pending.append((fill.sheet, fill.output))
            elif len(rows) > _FEW_CELLS and rows[-1] - rows[0] < len(rows):
                self._pending.append((fill.sheet, Area(rows[0], fill.column, rows[-1], fill.column)))
            else:
                self._pending += [(fill.sheet, Area(row, fill.column, row, fill.column)) for row in rows]
            start = stop


def _keys(area: Area) -> Iterator[tuple[int, int]]:
    if area.right - area.left >= _FEW_COLUMNS:
        yield 0, 0
        return
    for column in range(area.left, area.right + 1):
        for row in range(area.top, area.bottom + 1) if area.size <= _FEW_CELLS else [0]:
            yield column, row
