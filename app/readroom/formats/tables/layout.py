"""Finding the table in rows that a person laid out: its header, and what stands above, among and below its rows."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from readroom.errors import Refusal
from readroom.formats.tables.columns import MISSING, is_typed
from readroom.formats.tables.dates import parse_moment
from readroom.formats.tables.grid import BETWEEN, STORED, Grid, Row
from readroom.formats.tables.model import rows_text
from readroom.formats.tables.totals import TOTAL

_HEAD_ROWS = 60
_FOOT_ROWS = 20
_MOST_GAPS = 100
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_UNIT = re.compile(r"[(\[].{0,20}[)\]]")
_LONGEST_UNIT = 12


def lay_out(grid: Grid, rows: Iterable[Row], header_row: int | None) -> Grid:
    filled = (row for row in rows if "".join(row[1]).strip())
    head: list[Row] = [(number, _trimmed(cells)) for number, cells in islice(filled, _HEAD_ROWS)]
    if not head:
        return grid
    left_out: dict[str, list[int]] = defaultdict(list)
    start = _first_row(head)
    labels = [cells for _, cells in head[: start + 1] if 2 * _count(cells) > _count(head[start][1])]
    has_header = _is_header(head[start][1], head[start + 1 :])
    if header_row is not None:
        grid.is_named_by_values = header_row > head[start][0] or (header_row > 0 and not has_header)
        while head[-1][0] < header_row and (row := next(filled, None)):
            head.append((row[0], _trimmed(row[1])))
        numbers = [number for number, _ in head]
        if header_row and header_row not in numbers:
            raise Refusal(f"header_row is {header_row}, but that row is empty. Pass 0 for a table with no header.")
        start, has_header = numbers.index(header_row) if header_row else 0, header_row > 0
    left_out["above the table"] = [number for number, _ in head[:start]]
    header, body = (head[start][1], head[start + 1 :]) if has_header else ([], head[start:])
    if has_header and header_row is None and body and _is_units(body[0][1], body[1:]):
        left_out["units"].append(body.pop(0)[0])
    width = len(header) or max(len(cells) for _, cells in body)
    names = list(header)
    if start and has_header and not grid.is_named_by_values and head[start - 1][0] + 1 == head[start][0]:
        names = _with_groups(names, head[start - 1][1])
    long: list[int] = []
    grid.fill(
        _without_foot(_body(chain(body, filled), header, long, left_out), _count(header) or width, left_out), width
    )
    _name_columns(grid, names, [*labels, header])
    grid.is_laid_out = True
    grid.extent = f"header in row {head[start][0]}" if has_header else "no header (header_row names one)"
    grid.remarks += [f"left out {rows_text(numbers)} ({why})" for why, numbers in left_out.items() if numbers]
    if gaps := _gaps(grid.numbers, left_out):
        grid.remarks.append(f"nothing in {rows_text(gaps)}: if another table starts there, filter by _row")
    if long:
        grid.remarks.append(f"more cells than the header names in {rows_text(long)}, which may be shifted")
    return grid


def _gaps(numbers: Sequence[int], left_out: dict[str, list[int]]) -> set[int]:
    """Empty rows among the table's. Many are only its spacing."""
    if not numbers or not 0 < numbers[-1] - numbers[0] + 1 - len(numbers) <= _MOST_GAPS:
        return set()
    gaps = (range(above + 1, below) for above, below in pairwise(numbers) if below > above + 1)
    return set(chain.from_iterable(gaps)).difference(*left_out.values())


def _trimmed(cells: Sequence[str]) -> list[str]:
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _count(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _is_words(cells: Sequence[str]) -> bool:
    return not any(map(is_typed, cells))


def _first_row(head: list[Row]) -> int:
    """The index of the header, or else of the first row of values."""
    counts = [_count(cells) for _, cells in head]
    widest = sorted(counts)[-1 - len(counts) // 10]
    usual = sorted(counts)[len(counts) // 2]
    leftmost = min(next(index for index, cell in enumerate(cells) if cell) for _, cells in head)
    for index, (_, cells) in enumerate(head):
        count = counts[index]
        lacks_only_corner = count == widest - 1 and not cells[leftmost]
        is_wide = 2 * count > widest or (count >= max(usual, 2) and _is_words(cells))
        if cells[0].startswith("# ") and count != usual:
            continue
        if count >= widest or ((is_wide or lacks_only_corner) and not _has_header_below(head, counts, index)):
            return index
    return 0


def _has_header_below(head: list[Row], counts: list[int], index: int) -> bool:
    for later in range(index + 1, len(head) - 1):
        if counts[later] > counts[index]:
            has_gap = head[later][0] - head[index][0] > later - index
            is_over_values = not _is_words(head[later + 1][1])
            is_lone = later == index + 1 or counts[index] <= 2
            return _is_header(head[later][1], []) and is_lone and (has_gap or is_over_values)
    return False


def _typed_below(column: int, body: list[Row]) -> list[str]:
    """The column's cells, if most are numbers or dates."""
    cells = [row[column] for _, row in body if column < len(row) and not MISSING.fullmatch(row[column])]
    return cells if 2 * sum(map(is_typed, cells)) > len(cells) else []


def _is_header(cells: Sequence[str], body: list[Row]) -> bool:
    typed = {column: cell for column, cell in enumerate(cells) if is_typed(cell)}
    if not typed:
        return True
    years = [int(cell) for cell in typed.values() if _YEAR.fullmatch(cell)]
    if len(years) == len(typed) > 1 and len(set(years)) == len(years) > (max(years) - min(years)) // 10:
        return True
    for column, cell in enumerate(cells):
        below = _typed_below(column, body)
        differs = column not in typed or (parse_moment(cell) and not any(map(parse_moment, below)))
        if below and differs and not MISSING.fullmatch(cell):
            return True
    return False


def _is_units(cells: Sequence[str], body: list[Row]) -> bool:
    filled = {column: cell for column, cell in enumerate(cells) if not MISSING.fullmatch(cell)}
    over_values = [column for column in filled if _typed_below(column, body)]
    if not over_values or not _is_words(cells):
        return False
    if all(map(_UNIT.fullmatch, filled.values())):
        return True
    return len(over_values) == len(filled) and all(len(cell) <= _LONGEST_UNIT for cell in filled.values())


def _with_groups(names: list[str], above: Sequence[str]) -> list[str]:
    """A name that is missing or repeated takes in the one that spans it in the row above."""
    if _count(above) < 2:
        return names
    grouped, group = [], ""
    for column, name in enumerate(names):
        own = above[column] if column < len(above) else ""
        group = own or group
        if not name:
            grouped.append(own)
        else:
            grouped.append(f"{group} {name}".strip() if names.count(name) > 1 else name)
    return grouped


def _body(rows: Iterable[Row], header: Sequence[str], long: list[int], left_out: dict[str, list[int]]) -> Iterator[Row]:
    width = len(header)
    if not width:
        yield from rows
        return
    last = header[-1]
    for row in rows:
        cells = row[1]
        ends_alike = len(cells) >= width and last in cells[width - 1]
        if ends_alike and _trimmed([cell.lstrip("\ufeff") for cell in cells]) == header:
            left_out["the header again"].append(row[0])
            continue
        if len(cells) > width and "".join(cells[width:]).strip():
            long.append(row[0])
        yield row


def _without_foot(rows: Iterator[Row], width: int, left_out: dict[str, list[int]]) -> Iterator[Row]:
    last = deque(islice(rows, _FOOT_ROWS))
    for row in rows:
        yield last.popleft()
        last.append(row)
    end = list(last)
    start = len(end)
    while start > 1 and _count(end[start - 1][1]) <= min(width // 2, 2):
        start -= 1
    while start < len(end) and not _starts_notes(end[start], end[:start], width):
        start += 1
    left_out["notes below the table"] = [number for number, _ in end[start:]]
    yield from end[:start]


def _starts_notes(row: Row, above: list[Row], width: int) -> bool:
    """A row of few cells may still be a row of the table, so something else must set it apart."""
    column, text = next((column, cell.strip()) for column, cell in enumerate(row[1]) if cell.strip())
    if is_typed(text) or (TOTAL.fullmatch(text) and _count(row[1]) > 1):
        return False
    if row[0] > above[-1][0] + 1 or any(TOTAL.fullmatch(cell.strip()) for cell in above[-1][1]):
        return True
    is_marked = re.match(r"```|[#*] |\(\d+ rows?|(?i:notes?|sources?|generated|exported)\b.*[: ]", text)
    return _count(row[1]) == 1 and bool(is_marked or (width > 2 and " " in text and _typed_below(column, above)))


def _name_columns(grid: Grid, names: list[str], labels: list[Sequence[str]]) -> None:
    """A column with neither a name nor a value is a margin."""
    names = names + [""] * (len(grid.columns) - len(names))
    kept = [index for index, column in enumerate(grid.columns) if names[index] or column.strip(BETWEEN)]
    grid.columns = [grid.columns[index] for index in kept]
    grid.names = [names[index].replace(STORED, "") for index in kept]
    grid.labels = [{cells[index] for cells in labels if index < len(cells)} for index in kept]
