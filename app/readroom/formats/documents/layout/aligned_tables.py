"""Tables without rules, which show only in the white space between their columns."""

import bisect
import itertools
import statistics
from operator import attrgetter

from readroom.formats.documents import markup
from readroom.formats.documents.layout.boxes import Block, Box, bounds
from readroom.formats.documents.layout.lines import FIGURE, LIST_MARK, Phrase, is_list_mark, joined, rows_of
from readroom.formats.documents.layout.paragraphs import cell_text, is_full
from readroom.formats.documents.layout.reading_order import reads_as_prose
from readroom.formats.documents.layout.right_to_left import reads_right_to_left
from readroom.formats.documents.layout.tall_cells import unfolded
from readroom.formats.documents.layout.tight_cells import parted

Row = list[Phrase]
Cells = list[list[Phrase]]  # The lines of each cell of one row.

# In ems.
_CLOSE_ROWS, _DISTANT_ROWS = 1.3, 4
_WORD_SPACE, _CLEAR_GUTTER = 0.6, 2
_FIRST_ROWS = 6  # A table that goes on from the page before starts within these, after any running header.


class _Columns:
    """The stretches of x that the cells take, from left to right."""

    def __init__(self, rows: list[Row]) -> None:
        self.lefts: list[float] = []
        self.rights: list[float] = []
        for row in sorted(rows, key=len, reverse=True):
            self.add(row)

    def under(self, phrase: Phrase) -> range:
        return range(bisect.bisect_right(self.rights, phrase.left), bisect.bisect_left(self.lefts, phrase.right))

    def add(self, row: Row) -> None:
        for phrase in row:
            under = self.under(phrase)
            if not under:
                self.lefts.insert(under.start, phrase.left)
                self.rights.insert(under.start, phrase.right)
            elif len(under) == 1:
                self.lefts[under.start] = min(self.lefts[under.start], phrase.left)
                self.rights[under.start] = max(self.rights[under.start], phrase.right)

    def misfits(self, row: Row) -> int:
        """How many phrases span columns or share one."""
        spans = [under for phrase in row if (under := self.under(phrase))]
        return sum(len(under) > 1 for under in spans) + len(spans) - len({under.start for under in spans})

    def go_on_in(self, rows: list[Row]) -> bool:
        """Whether each phrase of these rows is flush with one of the columns, or centred in it."""
        if len(self.lefts) < 3 or sum(len(row) for row in rows if len(row) > 1) < 3 or any(map(self.misfits, rows)):
            return False
        return not _is_code(rows[0]) and all(self._is_flush(phrase) for row in rows for phrase in row)

    def _is_flush(self, phrase: Phrase) -> bool:
        offsets = [(phrase.left - self.lefts[index], phrase.right - self.rights[index]) for index in self.under(phrase)]
        return any(min(abs(left), abs(right), abs(left + right)) < 0.5 * phrase.size for left, right in offsets)

    def merge(self, index: int) -> None:
        """Make one column of this and the next."""
        del self.rights[index], self.lefts[index + 1]

    def cells(self, row: Row) -> Cells:
        cells: Cells = [[] for _ in self.lefts]
        for phrase in row:
            cells[min(self.under(phrase).start, len(cells) - 1)].append(phrase)
        return [[joined(cell)] if cell else [] for cell in cells]


class TableFinder:
    """Remembers the columns of the last table, which the next page may go on with and fill only in part."""

    def __init__(self) -> None:
        self._last: _Columns | None = None
        self._carried: _Columns | None = None

    def turn_page(self) -> None:
        self._carried, self._last = self._last, None

    def split(self, phrases: list[Phrase]) -> tuple[list[Block], list[Phrase]]:
        """The tables among the phrases, and the lines that are left."""
        rows = parted(rows_of(phrases))
        tables: list[Block] = []
        lines: list[Phrase] = []
        start = 0
        while start < len(rows):
            end = _table_end(rows, start)
            candidate = rows[start:end]
            carried = self._carried if start < _FIRST_ROWS and not self._last else None
            columns = carried if carried and carried.go_on_in(candidate) else _columns_of(candidate)
            start = end
            if not columns:
                lines += [line for row in candidate for line in _lines_of(row)]
                continue
            grid = [columns.cells(row) for row in candidate]
            if _is_text_in_columns(grid):
                lines += unfolded([line for row in grid for cell in row for line in cell])
                continue
            if columns is not carried:
                for index in reversed(_split_columns(grid)):
                    columns.merge(index)
            tables.append(_table([columns.cells(row) for row in candidate], candidate))
            self._last = columns
        return tables, lines


def _table_end(rows: list[Row], start: int) -> int:
    """The row after the last of those that may make a table with the row at `start`."""
    end = start + 1
    if len(rows[start]) < 2 or _is_code(rows[start]):
        return end
    columns = _Columns([rows[start]])
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        gap = _gap(above, row)
        misfits = columns.misfits(row)
        if gap > _DISTANT_ROWS or (misfits and (gap > _CLOSE_ROWS or len(row) == 1)):
            break
        if len(row) == 1:
            if index - end > 8 or not 0.8 < row[0].size / max(phrase.size for phrase in above) < 1.12:
                break
            if index == end and _ends_table(row[0], above, columns, gap):
                end = index + 1
            continue
        added = sum(not columns.under(phrase) for phrase in row)
        if gap > _CLOSE_ROWS and added and (index > end or len(row) > len(columns.lefts) + 1):
            break
        end = index + 1
        if misfits and len(row) > len(columns.lefts):
            columns = _Columns([row])
        else:
            columns.add(row)
    return end


def _gap(above: Row, row: Row) -> float:
    return (row[0].top - above[0].bottom) / row[0].size


def _is_code(row: Row) -> bool:
    """Monospaced lines keep their spaces, and so their columns, without a table."""
    return all(phrase.monospaced for phrase in row)


def _ends_table(phrase: Phrase, above: Row, columns: _Columns, gap: float) -> bool:
    """Whether a lone phrase under the last full row still belongs to the table."""
    under = columns.under(phrase)
    if not under or gap > _CLOSE_ROWS:
        return False
    return under.start > 0 or any(phrase.follows(other) for other in above[:-1])


def _columns_of(rows: list[Row]) -> _Columns | None:
    """None if the rows are no table."""
    if sum(len(row) > 1 for row in rows) < 2:
        return None
    columns = _Columns(rows)
    return columns if _is_table(rows, columns) else None


def _is_table(rows: list[Row], columns: _Columns) -> bool:
    """Justified text has wide gaps too, but they are not very wide and do not line up."""
    divided = [row for row in rows if len(row) > 1]
    gaps = [(after.left - before.right) / after.size for row in divided for before, after in itertools.pairwise(row)]
    misfits = sum(map(columns.misfits, divided)) / sum(map(len, divided))
    if len(columns.lefts) < 2 or min(gaps) < -1 or _is_justified_text(rows):
        return False
    if statistics.median(gaps) > _CLEAR_GUTTER:
        return misfits < 0.35
    if len(rows) == 2 and _gap(*rows) > _CLOSE_ROWS and min(gaps) < _WORD_SPACE:
        return False  # The end of a paragraph, and a numbered heading.
    has_figures = any(FIGURE.fullmatch(phrase.text) for row in divided for phrase in row[1:])
    return misfits < 0.15 and (has_figures or len(divided) >= max(3, len(rows) / 3))


def _is_justified_text(rows: list[Row]) -> bool:
    """Two lines of which one starts in mid-sentence, and whose gaps are nowhere in line."""
    if len(rows) != 2 or len(rows[0]) == len(rows[1]) or any(FIGURE.fullmatch(cell.text) for cell in rows[1]):
        return False
    edges = [abs(a.left - b.left) for a in rows[0][1:] for b in rows[1][1:]]
    return min(edges) > 0.1 * rows[0][0].size and any(row[0].text[0].islower() for row in rows)


def _is_text_in_columns(grid: list[Cells]) -> bool:
    """Paragraphs or lists that stand side by side."""
    columns = [[line for cell in column for line in cell if not line.lines] for column in zip(*grid, strict=True)]
    listed = [line for column in columns[1:] for line in column if LIST_MARK.match(line.text) and " " in line.text]
    return all(map(reads_as_prose, columns)) or len(listed) > max(1, 0.5 * sum(map(len, columns[1:])))


def _lines_of(row: Row) -> list[Phrase]:
    """The phrases of a row are one line, unless they are far apart and were drawn apart."""
    if any(phrase.lines for phrase in row):
        return [line for part in rows_of(unfolded(row)) for line in _lines_of(part)]
    groups = [[row[0]]]
    for before, phrase in itertools.pairwise(row):
        gap = (phrase.left - before.right) / phrase.size
        together = phrase.follows(before) or before.follows(phrase) or _is_code([before, phrase])
        if gap > -1 and (together or gap < 1 or before.text.endswith(":") or is_list_mark(before.text)):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return [joined(group) for group in groups]


def _table(grid: list[Cells], rows: list[Row]) -> Block:
    extents = [
        Box(*bounds(lines)) if (lines := [line for cell in column for line in cell]) else Box(0, 0, 0, 0)
        for column in zip(*grid, strict=True)
    ]
    texts = [
        [cell_text(cell, extent.left, extent.width) for cell, extent in zip(row, extents, strict=True)]
        for row in unwrapped(grid, extents)
    ]
    phrases = [phrase for row in rows for phrase in row]
    return Block(*bounds(phrases), table_text(texts), min(phrase.first for phrase in phrases))


def table_text(rows: list[list[str]]) -> str:
    rows = [row for row in rows if any(row)]
    if reads_right_to_left("".join(itertools.chain.from_iterable(rows))):
        rows = [row[::-1] for row in rows]
    return markup.table(rows)


def _split_columns(grid: list[Cells]) -> list[int]:
    """A heading on the left of its column and figures on the right need not overlap, and then seem two columns.

    Returns the first of each such pair.
    """
    header, body = grid[0], grid[1:]
    filled = [[line for row in body for line in row[index]] for index in range(len(header))]
    pairs: list[int] = []
    for index, heading in enumerate(header):
        beside = [other for other in (index + 1, index - 1) if 0 < other < len(header) and other - 1 not in pairs]
        headless = [other for other in beside if filled[other] and not header[other]]
        if heading and headless and not filled[index]:
            other = headless[0] if FIGURE.fullmatch(filled[headless[0]][0].text) else headless[-1]
            pairs.append(min(index, other))
    return pairs


def unwrapped(grid: list[Cells], extents: list[Box]) -> list[Cells]:
    """Join the rows of lines over which the text of one cell wraps."""
    continues = [False, *itertools.starmap(_interlock, itertools.pairwise(grid))]
    firsts = [row[0][0] for row in grid if row[0]]
    by_column = len(firsts) > 2 and all(line.follows(above) for above, line in itertools.pairwise(firsts))
    for column, extent in enumerate(extents):
        filled = [index for index, row in enumerate(grid) if row[column]]
        for upper, lower in itertools.pairwise(filled):
            above, line = grid[upper][column][0], grid[lower][column][0]
            same_cell = (line.follows(above) and not by_column) or (line.text[0].islower() and " " in above.text)
            if same_cell and _wraps(above, line, extent) and not _are_two_records(grid[upper], grid[lower], by_column):
                continues[upper + 1 : lower + 1] = [True] * (lower - upper)
    rows: list[Cells] = []
    for row, goes_on in zip(grid, continues, strict=True):
        if goes_on and not any(
            _is_figure(upper) and _is_figure(lower) for upper, lower in zip(rows[-1], row, strict=True)
        ):
            rows[-1] = [upper + lower for upper, lower in zip(rows[-1], row, strict=True)]
        else:
            rows.append(row)
    return [[sorted(cell, key=attrgetter("baseline")) for cell in row] for row in rows]


def _interlock(upper: Cells, lower: Cells) -> bool:
    """Whether the lower line is the middle of a row whose other cells have two lines."""
    above, line = (next(cell[0] for cell in row if cell) for row in (upper, lower))
    return above.overlap_down(line) > 0.2 * line.size and not any(a and b for a, b in zip(upper, lower, strict=True))


def _wraps(above: Phrase, line: Phrase, extent: Box) -> bool:
    if above.lines or line.lines or line.baseline - above.baseline > 1.6 * line.size or FIGURE.fullmatch(above.text):
        return False
    return is_full(above, line, extent.width, extent.left)


def _are_two_records(upper: Cells, lower: Cells, by_column: bool) -> bool:
    """Rows that both have their first cell, unless that is itself what wraps."""
    if not (upper[0] and lower[0]):
        return False
    return by_column or not lower[0][0].follows(upper[0][0]) or all(map(bool, upper + lower))


def _is_figure(cell: list[Phrase]) -> bool:
    return bool(cell) and all(FIGURE.fullmatch(line.text) for line in cell)
