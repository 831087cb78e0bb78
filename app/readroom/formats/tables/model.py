"""What is known about a prepared table. A prepared file is each table's rows as plain CSV, then a list of these."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from readroom.units import clipped

TEXT = "VARCHAR"
ROW, HIDDEN, FILE = "_row", "_hidden", "filename"
IRREGULAR = "an irregular value"  # The error that stops a query on a file that is read in place.
_LENGTH_BYTES = 8
_NAMED_RANGES = 5


class Options(NamedTuple):
    """What a caller may settle."""

    encoding: str | None = None
    header_row: int | None = None  # 0 if there is none.
    decimal: str | None = None
    date_order: str | None = None


class Column(NamedTuple):
    name: str
    type: str = TEXT
    remarks: Sequence[str] = ()  # For a query that uses the column.
    expression: str = ""  # Its value, in a table that is read from the original file.
    is_empty: bool = False


class Table(NamedTuple):
    name: str  # Empty if the file can hold only one.
    columns: list[Column]
    rows: int | None  # None if they were not counted.
    extent: str = ""  # Where its header and rows are.
    remarks: Sequence[str] = ()
    masks: int = 0
    is_hidden: bool = False
    decimal: str | None = None  # What its own values prove.
    date_order: str | None = None
    is_ambiguous: bool = False
    start: int = 0  # Of its rows, in the prepared file.
    size: int = 0
    reader: str = ""  # If it is read from the original file instead: the table function, and then its options.
    reader_options: str = ""


def write_tables(target: int, tables: list[Table]) -> None:
    listed = json.dumps(tables).encode()
    with open(target, "ab", closefd=False) as file:
        file.write(listed + len(listed).to_bytes(_LENGTH_BYTES))


def read_tables(prepared: int) -> list[Table]:
    end = os.fstat(prepared).st_size - _LENGTH_BYTES
    length = int.from_bytes(os.pread(prepared, _LENGTH_BYTES, end))
    tables = map(Table._make, json.loads(os.pread(prepared, length, end - length)))
    return [table._replace(columns=list(map(Column._make, table.columns))) for table in tables]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def example(cell: str) -> str:
    return repr(clipped(cell, 30))


def unused_name(name: str, taken: set[str]) -> str:
    """Adds it to `taken`. SQL ignores letter case in names."""
    chosen, number = name, 1
    while chosen.lower() in taken:
        number += 1
        chosen = f"{name}_{number}"
    taken.add(chosen.lower())
    return chosen


def rows_text(numbers: Iterable[int]) -> str:
    """Like `rows 3-5, 9`."""
    ranges: list[list[int]] = []
    count = 0
    for number in sorted(numbers):
        count += 1
        if ranges and ranges[-1][1] + 1 >= number:
            ranges[-1][1] = number
        else:
            ranges.append([number, number])
    named = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges[:_NAMED_RANGES])
    if len(ranges) > _NAMED_RANGES:
        return f"{count} rows ({named}, …)"
    return f"row {named}" if count == 1 else f"rows {named}"
