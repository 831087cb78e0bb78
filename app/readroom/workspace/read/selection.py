"""Which part of a file a caller wants, and one page of that part."""

from typing import NamedTuple

from readroom import limits
from readroom.errors import Refusal
from readroom.formats.documents import cells
from readroom.formats.documents.cells import CellRange
from readroom.formats.text.blocks import BRIEF, Text
from readroom.formats.text.paging import Page, read_page, read_tail
from readroom.workspace import places
from readroom.workspace.content import Content, Form
from readroom.workspace.places import Lines


class Selection(NamedTuple):
    offset: int | None = None
    limit: int | None = None
    tail: int | None = None
    column: int | None = None
    pages: str | None = None
    sheet: str | None = None
    cells: str | None = None
    symbol: str | None = None
    line_numbers: bool = False
    encoding: str | None = None
    raw: bool = False
    rendered: bool = False
    formulas: bool = False
    max_bytes: int = limits.RESULT_BYTES
    seen: str | None = None
    version: str | None = None

    @property
    def form(self) -> Form:
        return Form(self.encoding, self.raw, self.rendered, self.formulas)

    @property
    def sheet_and_range(self) -> tuple[str | None, CellRange | None]:
        """A range may name its sheet, as a search hit does: Budget!D6."""
        sheet, _, corners = (self.cells or "").rpartition("!")
        return sheet or self.sheet, CellRange.parse(corners) if self.cells else None


def page_of(content: Content, selection: Selection, within: Lines) -> Page:
    if not content.summary.places:
        return _page_of_lines(content.text, selection, *within)
    wanted = selection.sheet_and_range[1]
    if wanted:
        return _page_of_cells(content, selection, wanted, *within)
    return _with_column_letters(content, selection, within)


def _page_of_lines(text: Text, selection: Selection, first: int, last: int | None) -> Page:
    """An offset wins over a tail, so that `next` can be added to any call."""
    if selection.offset:
        if last and selection.offset > last:
            raise Refusal(f"offset {selection.offset} is past the part you asked for, which ends at line {last}.")
        first = max(selection.offset, first)
    elif selection.tail:
        uncounted = text.size > BRIEF and text.known_lines() is None
        plain = not (selection.line_numbers or selection.limit or selection.column or last or first > 1)
        if uncounted and plain and (page := read_tail(text, selection.tail, selection.max_bytes)):
            return page
        first = max((last or text.count_lines()) - selection.tail + 1, first)
    counts = [count for count in (selection.limit, last and last - first + 1) if count]
    page = read_page(
        text,
        first,
        selection.column or 1,
        min(counts, default=None),
        selection.max_bytes,
        numbered=selection.line_numbers,
    )
    return page._replace(following=None) if last and page.following and page.following[0] > last else page


def _with_column_letters(content: Content, selection: Selection, within: Lines) -> Page:
    """A page that starts among a sheet's rows is given the sheet's heading and the table's letters again."""
    text = content.text
    text.count_lines()  # So that even a tail has line numbers, which places go by.
    page = _page_of_lines(text, selection, *within)
    first = page.first_line or 1
    grid = cells.grid_at(content.summary.grids, first)
    if grid is None or first < grid.header_line + 2 or (selection.column or 1) > 1:
        return page
    heading = next(text.lines(content.summary.places[places.index_at(content, first)].line))
    opening = "\n".join([heading, "", *cells.header_of(text, grid), ""])
    room = selection.max_bytes - len(opening.encode())
    if room < selection.max_bytes // 2:
        return page
    page = _page_of_lines(text, selection._replace(max_bytes=room), *within)
    return page._replace(text=opening + page.text)


def _page_of_cells(content: Content, selection: Selection, wanted: CellRange, first: int, last: int | None) -> Page:
    if selection.tail or selection.line_numbers:
        raise Refusal("cells cannot be used with tail or line_numbers. Name the rows in cells, like B90:D100.")
    text = content.text
    grids = [grid for grid in content.summary.grids if first < grid.header_line <= (last or grid.header_line)]
    start = selection.offset or first
    parts = [next(text.lines(first)) + "\n\n"]
    room, following = selection.max_bytes - len(parts[0].encode()), None
    rows: list[int] = []
    for number, line in cells.selected_lines(text, grids, wanted, start):
        if number not in rows[-1:]:
            if rows and len(rows) == selection.limit:
                following = number
                break
            rows.append(number)
            row_start = len(parts)
        parts.append(line + "\n")
        if (room := room - len(parts[-1].encode())) < 0:
            del parts[row_start:]
            following = rows.pop()
            break
    if following and not rows:
        raise Refusal("One row of these cells is larger than the result. Choose fewer columns, or raise max_bytes.")
    if not rows:
        return Page("", start, start, None)
    return Page("".join(parts), rows[0], rows[-1], (following, 1) if following else None)
