"""From a grid of text to a table: masked, without its totals, typed, and with a name for each column."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from readroom.formats.tables import columns, masking
from readroom.formats.tables.grid import BETWEEN, STORED, Grid, slices
from readroom.formats.tables.model import HIDDEN, ROW, TEXT, Column, Options, Table, unused_name
from readroom.formats.tables.totals import drop_totals
from readroom.units import counted

_LONGEST_NAME = 200
_BATCH_ROWS = 10_000


def _only(choices: set[str]) -> str | None:
    return next(iter(choices)) if len(choices) == 1 else None


def _name(written: str, index: int) -> str:
    name = re.sub(r"[\s\0-\x1f\ufeff]+", " ", unicodedata.normalize("NFC", written)).strip()
    return name.encode(errors="replace").decode()[:_LONGEST_NAME] or f"column{index + 1}"


def shape(grid: Grid, options: Options, masks: bool) -> Table:
    """Leaves the grid's columns in the plain form of their types. What a column's own values prove comes first."""
    if masks:
        masking.mask(grid)
    own_marks = list(map(columns.proven_marks, grid.columns))
    own_orders = list(map(columns.proven_orders, grid.columns))
    mark, order = _only(set().union(*own_marks)), _only(set().union(*own_orders))
    marks = [_only(own) or options.decimal or mark for own in own_marks]
    if grid.is_laid_out:
        drop_totals(grid, [known or grid.usual_decimal for known in marks])
    taken = {ROW, HIDDEN}
    names = [unused_name(_name(written, index), taken) for index, written in enumerate(grid.names)]
    described, originals, is_ambiguous = [], [], False
    for index, name in enumerate(names):
        if index in grid.types:
            described.append(Column(name, grid.types[index]))
            continue
        cells = grid.columns[index]
        own_order = _only(own_orders[index]) or options.date_order or (None if own_orders[index] else order)
        typed = columns.Typing(name, cells, grid.numbers, marks[index], own_order).typed(grid.usual_decimal)
        if typed.has_strays:
            originals.append(Column(unused_name(f"{name}_text", taken), TEXT))
            typed.remarks.append(f"{originals[-1].name} has it as written")
            grid.columns.append(cells.replace(STORED, ""))
        grid.columns[index] = typed.cells
        described.append(Column(name, typed.type, typed.remarks, is_empty=not cells.strip(BETWEEN)))
        is_ambiguous |= typed.is_ambiguous
    read = counted(len(grid.numbers), "row") + " read"
    if grid.is_laid_out and grid.numbers:
        read += f" ({grid.numbers[0]}-{grid.numbers[-1]})"
    return Table(
        _name(grid.name, 0) if grid.name else "",
        described + originals,
        len(grid.numbers),
        f"{grid.extent}, {read}" if grid.extent else read,
        grid.remarks,
        grid.masks,
        grid.is_hidden,
        mark,
        order,
        is_ambiguous,
    )


def _fields(column: str) -> Iterator[str]:
    if any(special in column for special in ',"\r\n'):
        column = '"' + column.replace('"', '""').replace(BETWEEN, f'"{BETWEEN}"') + '"'
    return chain.from_iterable(slices(column))


def write_rows(grid: Grid, file: BinaryIO) -> None:
    """Each row starts with its number in the file, and whether it is hidden."""
    starts = (f"{number},1" if number in grid.hidden_rows else f"{number},0" for number in grid.numbers)
    lines = map(",".join, zip(starts, *map(_fields, grid.columns), strict=False))
    while batch := list(islice(lines, _BATCH_ROWS)):
        file.write("\n".join([*batch, ""]).encode(errors="replace"))
