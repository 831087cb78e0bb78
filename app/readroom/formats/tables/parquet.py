"""A Parquet file. One with no secret is queried where it lies, and any other is copied with its masks."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from readroom.errors import Unreadable
from readroom.formats.tables import masking
from readroom.formats.tables.connection import connect, path_of
from readroom.formats.tables.grid import Grid, check_width
from readroom.formats.tables.model import TEXT, Column, Table, quoted
from readroom.formats.tables.sqlite import blob_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BATCH = 20_000
_NO_TEXT = re.compile(
    r"U?(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER)?|FLOAT|DOUBLE|BOOLEAN|DATE|TIME[A-Z_ ]*|DECIMAL\(\d+,\d+\)"
)


def _batches(connection: "DuckDBPyConnection", sql: str) -> Iterator[list[Any]]:
    connection.execute(sql)
    while batch := connection.fetchmany(_BATCH):
        yield batch


def _as_text(column: Column) -> str:
    """Nested values become JSON, in which a secret stands beside its name."""
    name = quoted(column.name)
    if column.type == "BLOB":
        return name
    return (
        f"to_json({name})::VARCHAR"
        if column.type.endswith((")", "]")) and not _is_plain(column)
        else f"{name}::VARCHAR"
    )


def _is_plain(column: Column) -> bool:
    return bool(_NO_TEXT.fullmatch(column.type))


def _text(value: str | bytes | None) -> str:
    return blob_text(value) if isinstance(value, bytes) else value or ""


def _may_need_masks(connection: "DuckDBPyConnection", source: str, column: Column, of_settings: bool) -> bool:
    # Bytes that are no text cannot be looked through.
    if "BLOB" in column.type or masking.masked_cell(column.name) != column.name:
        return True
    if masking.may_mask_column(column.name, not _is_plain(column)):
        return True
    if _is_plain(column):
        return False
    batches = _batches(connection, f"SELECT DISTINCT {_as_text(column)} FROM {source}")
    return any(masking.may_need_masks([_text(value) for (value,) in batch], of_settings) for batch in batches)


def read_parquet(descriptor: int, masks: bool, in_place: bool) -> Table | Grid:
    import duckdb

    source = f"read_parquet({path_of(descriptor)})"
    try:
        with connect() as connection:
            columns = [Column(*row[:2]) for row in connection.execute(f"DESCRIBE FROM {source}").fetchall()]
            check_width(len(columns))
            of_settings = masking.may_list_settings([column.name for column in columns])
            doubts = (_may_need_masks(connection, source, column, of_settings) for column in columns)
            if in_place and not (masks and any(doubts)):
                ((rows,),) = connection.execute(f"SELECT count(*) FROM {source}").fetchall()
                columns = [column._replace(expression=quoted(column.name)) for column in columns]
                return Table("", columns, rows, reader="read_parquet")
            grid = Grid("", [column.name for column in columns], labels=[set() for _ in columns])
            grid.types = {index: column.type if _is_plain(column) else TEXT for index, column in enumerate(columns)}
            batches = _batches(connection, f"SELECT {', '.join(map(_as_text, columns))} FROM {source}")
            grid.fill(enumerate((list(map(_text, row)) for batch in batches for row in batch), 1), len(columns))
            return grid
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except duckdb.Error:
        raise Unreadable("it is a damaged or encrypted Parquet file") from None
