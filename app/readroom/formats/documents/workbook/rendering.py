"""Sheets as Markdown tables, with column letters and row numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import repeat

from readroom import limits
from readroom.errors import TooLarge
from readroom.formats.documents import markup
from readroom.formats.documents.document import SHEET, Document, Grid, Place
from readroom.formats.documents.workbook.cell_text import cell_texts
from readroom.formats.documents.workbook.model import Sheet, Spans, Workbook
from readroom.formats.documents.workbook.references import cell_name, column_letters
from readroom.formats.documents.workbook.remarks import Remarks, within
from readroom.units import counted, size_text

# A grid is divided when it has more places than this for each cell that is filled, plus the allowance.
_PLACES_PER_CELL, _ALLOWANCE = 32, 1000
_BATCH_CELLS = 20_000

Occupied = dict[int, Sequence[int]]  # For each column, the rows in which it has something to show, both ascending.


class _Text:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.lines = 0
        self._size = 0

    def write(self, text: str) -> None:
        self._size += len(text) + 1
        if self._size > limits.CONVERTED_BYTES:
            raise TooLarge(f"it holds more than {size_text(limits.CONVERTED_BYTES)} of text")
        self.pieces += (text, "\n")
        self.lines += text.count("\n") + 1

    def start_block(self, text: str) -> int:
        """Write after an empty line, and return the line on which the text starts."""
        if self.lines:
            self.write("")
        first = self.lines + 1
        self.write(text)
        return first


def render(workbook: Workbook) -> Document:
    text, document, has_content = _Text(), Document(""), False
    for sheet in workbook.sheets:
        name = " ".join(sheet.name.splitlines())
        heading = text.start_block(f"## Sheet: {name} (hidden)" if sheet.hidden else f"## Sheet: {name}")
        document.places.append(Place(heading, SHEET, name))
        document.grids += _write_grids(sheet, text)
        _write_drawings(sheet, text)
        has_content = has_content or text.lines > heading
    left_out = [counted(number, noun) for noun, number in workbook.unread.items() if number] + workbook.left_out
    if not has_content:
        return Document("", left_out=left_out)
    document.text, document.left_out = "".join(text.pieces), left_out
    return document


def _write_drawings(sheet: Sheet, text: _Text) -> None:
    for anchor, content in sorted(sheet.drawings, key=lambda drawing: drawing.anchor or (0, 0)):
        if content := content.strip():
            separator = "\n" if "\n" in content else " "
            text.start_block(f"At {cell_name(*anchor)}:{separator}{content}" if anchor else content)
    for label, content in sheet.margins:
        content = markup.one_line(content)
        # LibreOffice gives these to every sheet, and an empty one is never printed.
        if content and (sheet.columns or content not in (sheet.name, "Page [page]")):
            text.start_block(f"{label}: {content}")


def _write_grids(sheet: Sheet, text: _Text) -> Iterator[Grid]:
    remarks = Remarks(sheet).by_column
    occupied: Occupied = {number: column.rows for number, column in sheet.columns.items()}
    for number, remarked in remarks.items():
        occupied[number] = sorted(remarked.keys() | occupied.get(number, ()))
    occupied = dict(sorted(occupied.items()))
    for rows, columns in _grids(sorted(set().union(*occupied.values())), occupied):
        letters = _labels(columns, list(map(column_letters, columns)), sheet.hidden_columns)
        header = text.start_block(f"| | {' | '.join(letters)} |\n|{'---|' * (len(columns) + 1)}")
        step = max(16, _BATCH_CELLS // len(columns))
        for start in range(0, len(rows), step):
            batch = rows[start : start + step]
            cells = [_column_texts(sheet, number, batch, remarks.get(number)) for number in columns]
            labels = _labels(batch, list(map(str, batch)), sheet.hidden_rows)
            lines = " |\n| ".join(map(" | ".join, zip(labels, *cells, strict=True)))
            # A pipe in a cell has a backslash before it, so these are empty cells. Neighbours take a second pass.
            text.write(f"| {lines} |".replace(" |  |", " | |").replace(" |  |", " | |"))
        yield Grid(header, text.lines)


def _labels(numbers: Sequence[int], names: list[str], hidden: Spans) -> list[str]:
    if not hidden:
        return names
    return [f"{name} (hidden)" if number in hidden else name for number, name in zip(numbers, names, strict=True)]


def _grids(rows: list[int], occupied: Occupied) -> list[tuple[list[int], list[int]]]:
    """The rows and columns of each table. A sparse one is halved until its halves are dense or small."""
    if not rows:
        return []
    if len(rows) * len(occupied) <= _PLACES_PER_CELL * sum(map(len, occupied.values())) + _ALLOWANCE:
        return [(rows, list(occupied))]
    grids: list[tuple[list[int], list[int]]] = []
    for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
        parts = {number: part for number, all_rows in occupied.items() if (part := within(all_rows, half[0], half[-1]))}
        for grid_rows, columns in _grids(half, parts):
            if grids and grids[-1][1] == columns:
                grids[-1][0].extend(grid_rows)
            else:
                grids.append((grid_rows, columns))
    return grids


def _column_texts(sheet: Sheet, number: int, rows: list[int], remarks: dict[int, str] | None) -> list[str]:
    texts = [""] * len(rows)
    if column := sheet.columns.get(number):
        start, end = bisect_left(column.rows, rows[0]), bisect_right(column.rows, rows[-1])
        if start < end:
            texts = cell_texts(column.values[start:end], column.styles[start:end])
        if len(texts) < len(rows):
            texts = list(map(dict(zip(column.rows[start:end], texts, strict=True)).get, rows, repeat("")))
    if remarks:
        return [
            f"{text} {remarks[row]}".lstrip() if row in remarks else text for row, text in zip(rows, texts, strict=True)
        ]
    return texts
