"""From the lines of a document's text to its pages, slides, sheets and cells, and back."""

from bisect import bisect_right

from readroom.errors import NotFound, Refusal
from readroom.formats.documents import cells
from readroom.formats.documents.document import SHEET, Place, page_range
from readroom.names import folded
from readroom.units import clipped
from readroom.workspace.content import Content

_SHEETS_NAMED = 30

Lines = tuple[int, int | None]  # The first and the last. None is the end of the text.


def index_at(content: Content, line: int) -> int:
    """Which of the places a line is in. -1 before the first."""
    return bisect_right(content.summary.places, line, key=lambda place: place.line) - 1


def name_of(content: Content, place: Place) -> str:
    """A sheet's name is taken from the text, where it is masked like the rest."""
    if place.kind != SHEET:
        return f"{place.kind} {place.name}"
    heading = next(content.text.lines(place.line))
    return place.name if place.name in heading else heading.partition(": ")[2]


def describe(content: Content, line: int, position: int | None = None) -> str | None:
    """Like "page 7" or "Budget". Given the position of a character in the line, like "Budget!D6"."""
    index = index_at(content, line)
    if index < 0:
        return None
    name = name_of(content, content.summary.places[index])
    grid = cells.grid_at(content.summary.grids, line)
    if grid is None or position is None:
        return name
    cell = cells.cell_at(cells.header_of(content.text, grid)[0], next(content.text.lines(line)), position)
    return f"{name}!{cell}" if cell else name


def _lines_of(content: Content, first: int, last: int) -> Lines:
    places = content.summary.places
    return places[first].line, places[last + 1].line - 1 if last + 1 < len(places) else None


def lines_of_pages(content: Content, pages: str) -> Lines:
    places, label = content.summary.places, content.file.label
    if places and places[0].kind == SHEET:
        raise Refusal(f"{label} is a workbook, which has no pages. Use sheet and cells.")
    if not places:
        raise Refusal(f"pages is for PDF files and slides, and {label} has none. Use offset and limit, or symbol.")
    first, last = page_range(pages, len(places), places[0].kind)
    return _lines_of(content, first - 1, last - 1)


def sheet_names(content: Content) -> list[str]:
    return [name_of(content, place) for place in content.summary.places if place.kind == SHEET]


def lines_of_sheet(content: Content, sheet: str | None) -> Lines:
    """Without a name, those of the only sheet."""
    names, label = sheet_names(content), content.file.label
    if not names:
        raise Refusal(f"sheet and cells are for workbooks, and {label} has no sheets. Use offset and limit.")
    if sheet is None and len(names) == 1:
        return _lines_of(content, 0, 0)
    for compared in (str, lambda name: folded(name).strip(" '")):
        for index, name in enumerate(names):
            if sheet is not None and compared(name) == compared(sheet):
                return _lines_of(content, index, index)
    listed = ", ".join(names[:_SHEETS_NAMED]) + (", …" if len(names) > _SHEETS_NAMED else "")
    if sheet is None:
        raise Refusal(f"{label} has several sheets, so give sheet too: {listed}.")
    raise NotFound(f"{label} has no sheet named {clipped(sheet, 60)}. Its sheets are: {listed}.")


def extent_of_sheet(content: Content, first_line: int, end_line: int) -> str:
    """Like ": A1:D40, with Item, Q1, Q2". Empty for a sheet without cells."""
    grids = [grid for grid in content.summary.grids if first_line < grid.header_line < end_line]
    if not grids:
        return ""
    titles = cells.column_titles(content.text, grids[0], grids[0].last_line + 1, None)
    return f": {cells.extent(content.text, grids)}, with {', '.join(clipped(title, 30) for _, title in titles)}"
