"""What the words of a workbook's formulas can stand for. Excel ignores letter case in all of them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from readroom.formats.documents.workbook.formulas.tokens import TableReference
from readroom.formats.documents.workbook.references import Area


@dataclass
class TableLayout:
    name: str
    sheet: int
    area: Area
    columns: list[str]
    has_header: bool
    has_totals: bool

    @property
    def body(self) -> Area:
        return self.area._replace(top=self.area.top + self.has_header, bottom=self.area.bottom - self.has_totals)

    def column_number(self, name: str) -> int | None:
        wanted = name.strip().casefold()
        numbered = enumerate(self.columns, self.area.left)
        return next((number for number, column in numbered if column.strip().casefold() == wanted), None)

    def area_of(self, reference: TableReference) -> Area:
        """For "this row", all the rows that it could be."""
        whole, body = self.area, self.body
        rows = {"#all": (whole.top, whole.bottom), "#headers": (whole.top,), "#totals": (whole.bottom,)}
        ends = [row for part in reference.parts or [""] for row in rows.get(part, (body.top, body.bottom))]
        columns = list(filter(None, map(self.column_number, reference.columns)))
        if not columns or len(columns) < len(reference.columns):
            columns = [whole.left, whole.right]
        return Area(min(ends), min(columns), max(ends), max(columns))


class Place(NamedTuple):
    sheet: int  # Sheets count from 0.
    row: int
    column: int


@dataclass
class Scope:
    sheets: list[str]
    names: dict[tuple[int | None, str], str] = field(default_factory=dict)  # By their sheet, if any, and folded name.
    tables: dict[str, TableLayout] = field(default_factory=dict)  # By folded name.
    has_macros: bool = False

    def __post_init__(self) -> None:
        self._numbers = {name.casefold(): number for number, name in enumerate(self.sheets)}

    def sheets_named(self, text: str) -> range:
        """One sheet, a run of them like "Jan:Dec", or none."""
        first, _, last = text.casefold().partition(":")
        if first not in self._numbers or (last or first) not in self._numbers:
            return range(0)
        start, end = sorted((self._numbers[first], self._numbers[last or first]))
        return range(start, end + 1)

    def definition(self, name: str, sheet: int) -> str | None:
        return self.names.get((sheet, name.casefold()), self.names.get((None, name.casefold())))

    def table(self, name: str, place: Place) -> TableLayout | None:
        if name:
            return self.tables.get(name.casefold())
        here = (table for table in self.tables.values() if table.sheet == place.sheet)
        return next((table for table in here if table.area.holds(place.row, place.column)), None)
