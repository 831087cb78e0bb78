"""An HTML table as Markdown: a pipe table if it holds data, or its cells' text if it only lays out a page."""

from dataclasses import dataclass, field
from typing import NamedTuple

from readroom.formats.documents import markup

_LONGEST_REPEATED = 100
_LONGEST_DATUM = 1000
_MOST_PLACES_PER_CELL = 50


class Cell(NamedTuple):
    text: str
    columns: int
    rows: int


@dataclass
class Table:
    for_layout: bool = False  # It says so, or holds other tables or headings.
    has_header: bool = False
    rows: list[list[Cell]] = field(default_factory=list)

    def markdown(self) -> str:
        grid = self._grid() if self._may_hold_data() else []
        if grid and len(grid[0]) > 1 and (self.has_header or len(grid) > 1):
            return markup.table(grid)
        return "\n\n".join(filter(None, map(_laid_out, self.rows)))

    def _may_hold_data(self) -> bool:
        if self.has_header:
            return True
        return not self.for_layout and all(len(cell.text) <= _LONGEST_DATUM for row in self.rows for cell in row)

    def _grid(self) -> list[list[str]]:
        """Without empty rows and columns. A short cell is repeated in each row that it spans."""
        most = _MOST_PLACES_PER_CELL * sum(map(len, self.rows))
        grid: list[dict[int, str]] = [{} for _ in self.rows]
        room = most
        for number, row in enumerate(self.rows):
            column = 0
            for cell in row:
                while column in grid[number]:
                    column += 1
                text = cell.text.replace("\n\n", "\n")
                grid[number][column] = text
                for below in grid[number + 1 : number + (cell.rows or len(grid))]:
                    if (room := room - cell.columns) < 0:
                        return []
                    below.update(dict.fromkeys(range(column, column + cell.columns), ""))
                    below[column] = text if len(text) <= _LONGEST_REPEATED else ""
                column += cell.columns
        columns = sorted({column for places in grid for column, text in places.items() if text})
        if len(columns) * len(grid) > most:
            return []
        return [[places.get(column, "") for column in columns] for places in grid if any(places.values())]


def _laid_out(row: list[Cell]) -> str:
    """Short cells stay side by side, like an item and its price."""
    texts = [cell.text for cell in row if cell.text]
    if any("\n" in text or text.startswith("#") for text in texts):
        return "\n\n".join(texts)
    return " | ".join(texts)
