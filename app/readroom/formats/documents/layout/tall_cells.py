"""Cells of several lines in tables without rules.

Most programs draw a table row by row and finish each cell before the next. That shows which lines make a cell,
wherever the cell stands in its row.
"""

import itertools
import re

from readroom.formats.documents.layout.boxes import Box, bounds
from readroom.formats.documents.layout.lines import FIGURE, LIST_MARK, Phrase, is_list_mark
from readroom.formats.documents.layout.paragraphs import cell_text

Cell = list[Phrase]
Record = list[Cell]

# In ems.
_WIDEST_PITCH = 1.9
_WIDEST_GAP = 3
_WIDE_CELL = 14

_MOST_LINES = 30
_MID_SENTENCE = re.compile(r" [a-z]+\n|\n[a-zß-ÿа-я]")


def folded(phrases: list[Phrase]) -> list[Phrase]:
    """With each cell of such a row as one phrase, as tall as the row. Its `lines` are the phrases it replaces."""
    runs: list[list[Record]] = []
    for record in _records(phrases):
        if runs and _is_next_row(runs[-1][-1], record):
            runs[-1].append(record)
        else:
            runs.append([record])
    result: list[Phrase] = []
    for run in runs:
        # Two columns of a page with a footer under them look like two rows.
        wide = any(all(_box(cell).width > _WIDE_CELL * cell[0].size for cell in record) for record in run)
        is_table = len(run) > (2 if wide else 1)
        for record in run:
            result += _fold(record) if is_table and _has_tall_cells(record) else itertools.chain(*record)
    return result


def unfolded(phrases: list[Phrase]) -> list[Phrase]:
    return [line for phrase in phrases for line in phrase.lines or [phrase]]


def _box(cell: Cell) -> Box:
    return cell[0] if len(cell) == 1 else Box(*bounds(cell))


def _records(phrases: list[Phrase]) -> list[Record]:
    records: list[Record] = []
    for phrase in phrases:
        if not records:
            records.append([[phrase]])
            continue
        record = records[-1]
        last = record[-1][-1]
        pitch = (phrase.baseline - last.baseline) / phrase.size
        if phrase.overlap_across(last) > 0 and 0.5 < pitch < _WIDEST_PITCH and phrase.left > _limit(record):
            record[-1].append(phrase)
        elif phrase.left > last.right and _is_beside(record, phrase):
            records[-1:] = _with_next_cell(record, phrase)
        else:
            records.append([[phrase]])
    return records


def _limit(record: Record) -> float:
    return record[-2][0].right if len(record) > 1 else float("-inf")


def _is_beside(record: Record, phrase: Phrase) -> bool:
    return phrase.top < max(cell[-1].bottom for cell in record) and (
        record[0][0].top - phrase.bottom < _MOST_LINES / 2 * phrase.size
    )


def _with_next_cell(record: Record, phrase: Phrase) -> list[Record]:
    """The lines above a row's first cell may be a caption, or a row with nothing in its other cells."""
    first = record[0]
    if len(record) > 1 or len(first) == 1:
        return [[*record, [phrase]]]
    start = next((index for index, line in enumerate(first) if line.bottom > phrase.y), len(first) - 1)
    start = max(0, start - (len(first) - 1 - start))  # If the cells are centred, as many lines are above as below.
    centred = abs(first[-1].baseline - phrase.baseline) > 0.2 * phrase.size and start == len(first) - 1
    while start and (first[start].text[0].islower() or (centred and start == len(first) - 1)):
        start -= 1
    while start < len(first) - 1 and any(line.right > phrase.left for line in first[start:]):
        start += 1
    row = [first[start:], [phrase]]
    return [[first[:start]], row] if start else [row]


def _is_next_row(upper: Record, lower: Record) -> bool:
    if (
        len(upper) < 2
        or len(lower) < 2
        or any(len(row) == 2 and is_list_mark(row[0][0].text) for row in (upper, lower))
    ):
        return False
    gap = min(cell[0].top for cell in lower) - max(cell[-1].bottom for cell in upper)
    return -0.3 < gap / lower[0][0].size < _WIDEST_GAP


def _has_tall_cells(record: Record) -> bool:
    """Not so if it is a whole table that was drawn column by column."""
    tall = [cell for cell in record if len(cell) > 1]
    if not tall or max(map(len, tall)) > _MOST_LINES:
        return False
    if any(sum(bool(FIGURE.fullmatch(line.text)) for line in cell) > max(1, len(cell) / 2) for cell in tall):
        return False
    later = [line.text for cell in tall for line in cell[1:]]
    return len(tall) < len(record) or any(not text[0].isupper() and not LIST_MARK.match(text) for text in later)


def _fold(record: Record) -> list[Phrase]:
    _, top, _, bottom = bounds(itertools.chain(*record))
    baseline = min(cell[0].baseline for cell in record)
    phrases = []
    for cell in record:
        box = _box(cell)
        # Its widest line is only known to be full if the text shows that it wraps. An address does not.
        wraps = any(_MID_SENTENCE.search(f"{above.text}\n{line.text}") for above, line in itertools.pairwise(cell))
        text = cell_text(cell, box.left, box.width if wraps else max(box.width, _WIDE_CELL * cell[0].size))
        first, last = cell[0], cell[-1]
        words, code = first.words, all(line.monospaced for line in cell)
        phrases.append(
            Phrase(
                box.left, top, box.right, bottom, words, text, baseline, first.size, first.first, last.last, code, cell
            )
        )
    return phrases
