"""SQL for a CSV file that is read in place: which values fit their column, and what the few others are."""

from collections import defaultdict
from typing import NamedTuple

from readroom.formats.tables.columns import Typing
from readroom.formats.tables.connection import connect, path_of
from readroom.formats.tables.grid import BETWEEN, Grid
from readroom.formats.tables.model import IRREGULAR, TEXT, Column, Table, literal, unused_name

_STOP = f"error('{IRREGULAR}')"
_MOST_MISFITS = 1000


class Field(NamedTuple):
    text: str  # SQL for it as it is written.
    type: str
    missing: list[str]  # How the file is known to write NULL.

    @property
    def _value(self) -> str:
        return f"TRY_CAST({self.text} AS {self.type})"

    @property
    def _is_plain(self) -> str:
        """A cast alone would round 1.5 to an integer, drop the zeros of 007, and ignore a time zone."""
        text = self.text
        if self.type == "BIGINT":
            return f"{self._value}::VARCHAR = {text}"
        if self.type.startswith("DECIMAL"):
            places = int(self.type[:-1].partition(",")[2])
            quick = [f"{text} LIKE '%.{'_' * count}'" for count in range(places, 0, -1)]
            return " OR ".join([*quick, rf"regexp_full_match({text}, '-?\d+(\.\d{{0,{places}}}0*)?')"])
        if self.type == "TIMESTAMP":
            return rf"regexp_full_match({text}, '\d{{4}}-\d\d-\d\d([T ][\d:.]+Z?)?')"
        return f"{text} LIKE '____-__-__'" if self.type == "DATE" else f"{text} IS NOT NULL"

    @property
    def _is_missing(self) -> str:
        return " OR ".join([f"{self.text} IS NULL", *(f"{self.text} = {literal(cell)}" for cell in self.missing)])

    @property
    def misfit(self) -> str:
        """The text if it does not fit, and otherwise NULL."""
        fits = f"(({self._is_plain}) AND {self._value} IS NOT NULL) OR {self._is_missing}"
        return "NULL" if self.type == TEXT else f"CASE WHEN {fits} THEN NULL ELSE {self.text} END"

    def expression(self, kind: str | None = None, otherwise: str = _STOP) -> str:
        if self.type == TEXT:
            return self.text
        value = f"coalesce({self._value}::{kind or self.type}, {otherwise})"
        return f"CASE WHEN {self._is_plain} THEN {value} WHEN {self._is_missing} THEN NULL ELSE {otherwise} END"


def _misfits(source: int, table: Table, fields: list[Field]) -> dict[int, dict[int, str]] | None:
    """By column and row. None if there are many, or if a row is not as wide as the header."""
    import duckdb

    values = ", ".join(f"{field.misfit} AS m{index}" for index, field in enumerate(fields))
    rows = f"SELECT row_number() OVER () + 1, {values} FROM read_csv({path_of(source)}{table.reader_options})"
    any_misfit = " OR ".join(f"m{index} IS NOT NULL" for index in range(len(fields)))
    try:
        with connect() as connection:
            odd = connection.execute(f"FROM ({rows}) WHERE {any_misfit} LIMIT {_MOST_MISFITS + 1}").fetchall()
    except duckdb.Error:
        return None
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for number, *cells in odd:
        for index, cell in enumerate(cells):
            if cell is not None:
                found[index][number] = cell
    return found if len(odd) <= _MOST_MISFITS else None


def with_misfits(source: int, table: Table, fields: list[Field], sample: Grid, order: str | None) -> Table | None:
    """The table with a reading for each value that does not fit. None if they change what a column is."""
    misfits = _misfits(source, table, fields)
    if misfits is None:
        return None
    columns, taken = list(table.columns), {column.name.lower() for column in table.columns}
    for index, odd in sorted(misfits.items()):
        column, field, plain = columns[index], fields[index], sample.cells(index)
        cells = BETWEEN.join([*odd.values(), *plain])
        typed = Typing(column.name, cells, [*odd, *sample.numbers], table.decimal, order).typed(".")
        if typed.type in (TEXT, "DOUBLE") or typed.is_ambiguous:
            return None
        readings = dict(zip(odd.values(), typed.cells.split(BETWEEN), strict=False))
        cases = " ".join(f"WHEN {literal(cell)} THEN {literal(value)}" for cell, value in readings.items())
        otherwise = f"nullif(CASE {field.text} {cases} END, '')::{typed.type}"
        if typed.has_strays:
            columns.append(Column(unused_name(f"{column.name}_text", taken), expression=field.text))
            typed.remarks.append(f"{columns[-1].name} has it as written")
        remarks = [*column.remarks, *typed.remarks]
        columns[index] = Column(column.name, typed.type, remarks, field.expression(typed.type, otherwise))
    return table._replace(columns=columns)
