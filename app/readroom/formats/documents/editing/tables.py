"""Finding the rows and cells that a table's lines show, empty ones too."""

from typing import NamedTuple

from readroom.formats.documents.editing import changes, labels, splicing
from readroom.formats.documents.editing.changes import Change, NewRow, Removal, Splice, Unsafe, Words
from readroom.formats.documents.editing.dialect import Dialect
from readroom.formats.documents.editing.layout import Layout, Piece
from readroom.formats.documents.editing.tracing import Passage
from readroom.formats.documents.package import Element, child


class _Row(NamedTuple):
    part: str
    table: Element
    element: Element
    is_first: bool


def check_removable(passage: Passage) -> None:
    for cause in filter(None, map(splicing.obstacle, filter(None, passage.characters))):
        raise Unsafe(cause)
    if passage.in_field:
        raise Unsafe(changes.FIELD)


class Tables:
    def __init__(self, layout: Layout, dialect: Dialect) -> None:
        self._layout, self._dialect = layout, dialect
        self._rows: dict[int, _Row] = {}  # By where their lines start.

    def _row(self, line: Piece) -> _Row:
        if line.start not in self._rows:
            self._find_table(line)
        if line.start not in self._rows:
            raise Unsafe(changes.MARKS)
        return self._rows[line.start]

    def _find_table(self, line: Piece) -> None:
        layout = self._layout
        while line.start and (above := layout.line_at(line.start - 1)).is_row:
            line = above
        found = [line]
        while (below := layout.line_at(found[-1].end + 1)).is_row:
            found.append(below)
        del found[1:2]  # The rule.
        for _, passage in layout.places[layout.number_at(line.start) : layout.number_at(found[-1].end)][:1]:
            for table in reversed(list(passage.element.iterancestors("{*}tbl"))):
                rows = self._dialect.rows(table)
                is_frame = len(rows) == 1 and len(self._dialect.columns(rows[0])) == 1
                if len(rows) == len(found) and not is_frame:
                    for shown, row in zip(found, rows, strict=True):
                        self._rows[shown.start] = _Row(passage.part, table, row, row is rows[0])
                    return

    def _passages(self, piece: Piece) -> list[Passage]:
        layout = self._layout
        return [passage for _, passage in layout.places[layout.number_at(piece.start) : layout.number_at(piece.end)]]

    def filling(self, line: Piece, column: int, text: str) -> tuple[str, Change]:
        row = self._row(line)
        cell = dict(enumerate(self._dialect.columns(row.element))).get(column)
        if cell is None:
            raise Unsafe(changes.MERGED)
        paragraph = next(cell.iter("{*}p"), None)
        if paragraph is None:
            raise Unsafe(changes.NO_PLACE)
        return row.part, Splice(paragraph, [], [Words(splicing.plain(text), child(paragraph, "r"))])

    def removal(self, line: Piece) -> tuple[str, Change]:
        row = self._row(line)
        for passage in self._passages(line):
            check_removable(passage)
        return row.part, Removal(row.element)

    def ending_at(self, line: Piece) -> tuple[str, Element]:
        row = self._row(line)
        if row.element is not self._dialect.rows(row.table)[-1] or not self._dialect.takes_neighbours(row.table):
            raise Unsafe(changes.NO_PLACE)
        return row.part, row.table

    def new_row(
        self, previous: Piece | None, following: Piece | None, line: Piece, set_off: bool
    ) -> tuple[str, Change]:
        shown = [near for near in (previous, following) if near and near.is_row]
        if not shown:
            raise Unsafe(changes.COLUMNS)
        beside = shown[-1] if set_off else shown[0]
        row = self._row(beside)
        same_table = (near for near in shown if self._row(near).table is row.table)
        model = min(same_table, key=lambda near: self._row(near).is_first)  # A header has its own look.
        like = self._row(model).element
        if len(line.cells()) != len(model.cells()):
            raise Unsafe(changes.COLUMNS)
        columns = dict(enumerate(self._dialect.columns(like)))
        cells = []
        for column, (old, new) in enumerate(zip(model.cells(), line.cells(), strict=True)):
            if columns.get(column) is not None:
                cells.append(self._words(old, new.text))
            elif new.text:
                raise Unsafe(changes.MERGED)
        return row.part, NewRow(row.element, beside is following, like, cells)

    def _words(self, model: Piece, text: str) -> list[Words]:
        like = None
        for passage in self._passages(model)[:1]:
            like, text = splicing.usual_run(passage), text[labels.length_like(passage.label, text) or 0 :]
        return [Words(splicing.plain(text), like)] if text else []
