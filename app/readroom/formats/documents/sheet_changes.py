"""What to change in a workbook, and what came of it."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class CellChange:
    """One of the four values, or none to clear the cell."""

    cell: str
    text: str | None = None
    number: float | None = None
    date: str | datetime.date | None = None  # As text, in ISO 8601: a day, a day with a time, or a time.
    formula: str | None = None


@dataclass(frozen=True)
class SheetChange:
    sheet: str | None = None
    cells: Sequence[CellChange] = ()
    append: str | None = None  # Rows as CSV. They are added before the cells are set.


@dataclass
class Changed:
    """The lists can be as long as the change is."""

    data: bytes
    sheet: str
    ranges: list[str] = field(default_factory=list)  # Those written, like "B2" or "A9:D12".
    tables_grown: dict[str, str] = field(default_factory=dict)  # Each table's name, and its new range.
    outdated_formulas: int = 0  # They have no result until a spreadsheet program opens the file. New ones count too.
    outdated_charts: int = 0  # They draw on changed cells, and hold the old numbers until the file is opened.
    outdated_pivot_tables: int = 0  # The same, until someone refreshes them.
    kept_as_text: list[str] = field(default_factory=list)  # Appended cells that are text under numbers or dates.
    # Ranges in formulas, names, charts and pivot tables that end just above the new rows, like "Sales!B2:B8".
    ranges_not_extended: list[str] = field(default_factory=list)
