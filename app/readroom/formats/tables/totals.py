"""Rows of totals, which a sum would count twice. One is left out only if its label and its arithmetic both say so."""

import re
from collections.abc import Sequence

from readroom.formats.tables.columns import is_typed, number_in
from readroom.formats.tables.grid import BETWEEN, Grid, indexes_of
from readroom.formats.tables.model import rows_text

TOTAL_WORDS = (
    "total|totals|totale|totaal|totalt|totaux|sum|summe|suma|somme|gesamt|insgesamt|ergebnis|razem|Итого|Всего"
    "|合计|总计|小计|合計|總計|小計|総計|합계"
)
_LABEL = (
    rf"(?:(?:grand|sub|sous|zwischen|gesamt)[- ]?)?(?:{TOTAL_WORDS})(?:[ :(][^\0]{{0,40}})?"
    r"|[^\0]{1,40} (?:sub-?)?(?:total|ergebnis):?"
)
TOTAL = re.compile(_LABEL, re.IGNORECASE)
_IN_COLUMN = re.compile(rf"(?<![^\0])(?:{_LABEL})(?![^\0])", re.IGNORECASE)
_BARE = re.compile(rf"(?:grand )?(?:{TOTAL_WORDS}):?", re.IGNORECASE)
_ROUNDING = 0.0051


def drop_totals(grid: Grid, marks: Sequence[str]) -> None:
    """`marks` has each column's decimal mark."""
    if len(grid.numbers) < 2:
        return
    labelled: set[int] = set()
    for column in grid.columns:
        lowered = column.lower()
        if any(word in lowered for word in TOTAL_WORDS.lower().split("|")):
            found = set(indexes_of(_IN_COLUMN, column))
            if 2 * len(found) <= len(grid.numbers):  # Or it is just what the column's values are called.
                labelled |= found
    last = len(grid.numbers) - 1
    last_cells = [column[column.rfind(BETWEEN) + 1 :] for column in grid.columns]
    is_unlabelled = last > 1 and not last_cells[0] and all(is_typed(cell) for cell in last_cells if cell)
    candidates = labelled | {last} if is_unlabelled else labelled
    if not candidates:
        return
    proven: set[int] = set()
    for index, mark in enumerate(marks):
        proven |= _sums(grid.cells(index), mark, candidates, labelled)
    # A formula that was never calculated leaves only the label.
    if last in labelled and all(_BARE.fullmatch(cell) for cell in last_cells if cell):
        proven.add(last)
    if doubtful := labelled - proven:
        numbers = rows_text(grid.numbers[index] for index in doubtful)
        grid.remarks.append(
            f"kept {numbers}, labelled like a total but not holding the sum of rows above: filter by _row"
        )
    if proven:
        grid.remarks.append(f"left out {rows_text(grid.numbers[index] for index in proven)} (totals)")
        grid.drop(proven)


def _sums(cells: list[str], mark: str, candidates: set[int], labelled: set[int]) -> set[int]:
    """The candidates that add up the rows since an earlier total, or all other rows."""
    sums = {-1: 0.0}  # At the top, and at each candidate.
    running = 0.0
    for index, cell in enumerate(cells):
        if index in candidates:
            sums[index] = running
        elif cell:
            running += number_in(cell, mark) or 0
    found, earlier = set(), [0.0]
    for index in sorted(candidates):
        stated = number_in(cells[index], mark)
        choices = [sums[index] - before for before in earlier[-50:]] + [sums[index], running]
        # A row such as "Total Care" may by chance repeat the one value above it.
        repeats_one = index > 0 and cells[index] == cells[index - 1] and index - 1 not in labelled
        is_plain_repeat = repeats_one and len(candidates) == 1 and len(cells) > 2
        if stated and not is_plain_repeat and any(abs(stated - c) <= _ROUNDING + abs(c) * 1e-11 for c in choices):
            found.add(index)
        earlier.append(sums[index])
    return found
