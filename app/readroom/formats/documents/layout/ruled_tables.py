"""Tables whose cells have lines drawn between them."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from readroom.formats.documents.layout.aligned_tables import Cells, table_text, unwrapped
from readroom.formats.documents.layout.boxes import Block, Box, Word
from readroom.formats.documents.layout.lines import FIGURE, LIST_MARK, Phrase, joined, phrases_of, rows_of
from readroom.formats.documents.layout.paragraphs import cell_text

Position = tuple[int, int]  # Row and column.

_SNAP = 3.0  # In points. Rules that are nearer than this meet, or are one.
_MOST_RULES = 400  # More in one direction make a drawing.
_LONGEST_LABEL = 60


def take_ruled_tables(
    words: list[Word], rules: Sequence[Box], floats: Sequence[Block]
) -> tuple[list[Block], list[Word], list[Block]]:
    """The tables, and the words and floats that are in none. A rule is a box without width or without height."""
    tables: list[Block] = []
    loose = list(floats)
    for grid in sorted(_grids(rules), key=lambda grid: grid.box.width * grid.box.height):
        inside = [word for word in words if grid.box.holds(word)]
        held = [block for block in (*loose, *tables) if grid.fits_a_cell(block)]
        if inside and (text := grid.text(inside, held)):
            box, taken = grid.box, {*inside, *held}
            words = [word for word in words if word not in taken]
            loose = [block for block in loose if block not in taken]
            tables = [block for block in tables if block not in taken]
            tables.append(Block(box.left, box.top, box.right, box.bottom, text, inside[0].order))
    return tables, words, loose


def _grids(rules: Sequence[Box]) -> Iterator["_Grid"]:
    down = _merged((rule.x, rule.top, rule.bottom) for rule in rules if rule.height > rule.width)
    across = _merged((rule.y, rule.left, rule.right) for rule in rules if rule.height < rule.width)
    if max(len(down), len(across)) > _MOST_RULES:
        return
    groups: list[tuple[set[int], list[Box]]] = []  # Rules that cross: those across by index, and those down.
    for x, top, bottom in down:
        crossed = {
            index
            for index, (y, left, right) in enumerate(across)
            if top - _SNAP <= y <= bottom + _SNAP and left - _SNAP <= x <= right + _SNAP
        }
        uprights = [Box(x, top, x, bottom)]
        for group in [group for group in groups if group[0] & crossed]:
            groups.remove(group)
            crossed |= group[0]
            uprights += group[1]
        groups.append((crossed, uprights))
    for crossed, uprights in groups:
        if crossed:
            grid = _Grid([Box(left, y, right, y) for y, left, right in map(across.__getitem__, crossed)], uprights)
            if len(grid.xs) > 2 and len(grid.ys) > 1:
                yield grid


def _merged(strokes: Iterable[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    """Join the strokes (position, start, end) that make one line."""
    by_position: dict[float, list[tuple[float, float]]] = defaultdict(list)
    current = float("-inf")
    for position, start, end in sorted(strokes):
        if position - current > _SNAP:
            current = position
        by_position[current].append((start, end))
    lines: list[tuple[float, float, float]] = []
    for position, spans in by_position.items():
        for start, end in sorted(spans):
            if lines and lines[-1][0] == position and start <= lines[-1][2] + _SNAP:
                lines[-1] = (position, lines[-1][1], max(end, lines[-1][2]))
            else:
                lines.append((position, start, end))
    return lines


def _edges(positions: set[float], start: float, end: float) -> list[float]:
    """A table may have no outer border, and then ends where its rules do."""
    edges = sorted(positions)
    if start < edges[0] - _SNAP:
        edges.insert(0, start)
    if end > edges[-1] + _SNAP:
        edges.append(end)
    return edges


def _index(edges: list[float], position: float) -> int:
    return bisect.bisect(edges, position, 1, len(edges) - 1) - 1


class _Grid:
    def __init__(self, across: list[Box], down: list[Box]) -> None:
        self.xs = _edges({rule.left for rule in down}, min(r.left for r in across), max(r.right for r in across))
        self.ys = _edges({rule.top for rule in across}, min(r.top for r in down), max(r.bottom for r in down))
        self.box = Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])
        self._across, self._down = across, down

    def fits_a_cell(self, block: Block) -> bool:
        column = _index(self.xs, block.x)
        narrow = self.xs[column] - _SNAP < block.left and block.right < self.xs[column + 1] + _SNAP
        return narrow and self.box.holds(block) and not block.text.startswith("|")

    def _origins(self) -> dict[Position, Position]:
        """For each position, the top left position of the cell that covers it."""
        walls = {
            (row, self.xs.index(rule.left))
            for rule in self._down
            for row in range(_index(self.ys, rule.top + _SNAP), _index(self.ys, rule.bottom - _SNAP) + 1)
        }
        ceilings = {
            (self.ys.index(rule.top), column)
            for rule in self._across
            for column in range(_index(self.xs, rule.left + _SNAP), _index(self.xs, rule.right - _SNAP) + 1)
        }
        origins: dict[Position, Position] = {}
        for position in itertools.product(range(len(self.ys) - 1), range(len(self.xs) - 1)):
            row, column = position
            if column and position not in walls:
                origins[position] = origins[row, column - 1]
            elif row and position not in ceilings:
                origins[position] = origins[row - 1, column]
            else:
                origins[position] = position
        return origins

    def text(self, words: list[Word], floats: list[Block]) -> str:
        """The table, or "" if the rules turn out to be a frame or a drawing, or to part only some of the columns."""
        origins = self._origins()
        contents: dict[Position, list[Word]] = defaultdict(list)
        for word in words:
            contents[origins[_index(self.ys, word.y), _index(self.xs, word.x)]].append(word)
        rows_in = {origin: rows_of(phrases_of(held)) for origin, held in contents.items()}
        if len({column for _, column in contents}) < 2 or len(contents) < 3:
            return ""
        every_row = [row for rows in rows_in.values() for row in rows]
        divided = sum(any(b.left - a.right > 1.5 * a.size for a, b in itertools.pairwise(row)) for row in every_row)
        if divided > 0.25 * len(every_row) or self._frames_columns(rows_in):
            return ""

        grid: list[Cells] = [[[] for _ in self.xs[1:]] for _ in self.ys[1:]]
        for origin, rows in rows_in.items():
            self._fill(grid, origin, rows)
        extents = [Box(left + _SNAP, 0, right - _SNAP, 0) for left, right in itertools.pairwise(self.xs)]
        texts = [
            [
                [cell_text(cell, extent.left, extent.width) for cell, extent in zip(record, extents, strict=True)]
                for record in _records(row, extents)
            ]
            for row in grid
        ]
        for block in floats:
            row, column = origins[_index(self.ys, block.y), _index(self.xs, block.x)]
            texts[row][0][column] += " " + block.text
        for (row, column), (top, left) in origins.items():
            # A label that spans rows is true of each. A figure is not repeated, since it would be added up twice.
            label = texts[top][0][left]
            spans = row > top and column == left and not texts[row][0][column] and any(grid[row])
            if spans and len(label) < _LONGEST_LABEL and not FIGURE.fullmatch(label):
                texts[row][0][column] = label
        records = [record for records in texts for record in records]
        # An empty column counts, so that the pages of one table agree. The gap in a double rule does not.
        kept = [i for i, extent in enumerate(extents) if extent.width > _SNAP or any(record[i] for record in records)]
        return table_text([[record[index] for index in kept] for record in records])

    def _frames_columns(self, rows_in: dict[Position, list[list[Phrase]]]) -> bool:
        return len(rows_in) < 6 and max(map(len, rows_in.values())) > 20

    def _fill(self, grid: list[Cells], origin: Position, rows: list[list[Phrase]]) -> None:
        """Rules are often left out between cells that are not merged, so text that stands apart keeps its place."""
        columns = {_index(self.xs, phrase.x) for row in rows for phrase in row}
        beside = any(len({_index(self.xs, phrase.x) for phrase in row}) > 1 for row in rows)
        apart = any(b[0].baseline - a[0].baseline > 1.6 * a[0].size for a, b in itertools.pairwise(rows))
        figures = all(FIGURE.fullmatch(row[0].text) for row in rows)
        for row in rows:
            line = origin[0]
            if len(rows) > 1 and (apart or figures):
                line = _index(self.ys, row[0].y)
            if beside or (figures and len(columns) == 1):
                for column, phrases in itertools.groupby(row, key=lambda phrase: _index(self.xs, phrase.x)):
                    grid[line][column].append(joined(list(phrases)))
            else:
                grid[line][origin[1]].append(joined(row))


def _records(row: Cells, extents: list[Box]) -> list[Cells]:
    """A statement often has no rules between its entries. Then figures stand under each other in one cell."""
    tall = [cell for cell in row if len(cell) > 1]
    has_figures = any(all(FIGURE.fullmatch(line.text) for line in cell) for cell in tall)
    same_lines = len(tall) == sum(map(bool, row)) and len({len(cell) for cell in tall}) == 1 and len(tall[0]) > 3
    is_list = any(LIST_MARK.match(cell[-1].text) for cell in tall)
    if len(tall) < 2 or not (has_figures or (same_lines and not is_list)):
        return [row]
    records: list[Cells] = []
    baseline = float("-inf")
    column_of = {line: column for column, cell in enumerate(row) for line in cell}
    for line in sorted(column_of, key=attrgetter("baseline")):
        if line.baseline - baseline > 0.45 * line.size:
            baseline = line.baseline
            records.append([[] for _ in row])
        records[-1][column_of[line]].append(line)
    return unwrapped(records, extents)
