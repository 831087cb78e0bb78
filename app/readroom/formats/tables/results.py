"""A query's rows as CSV, as far as they fit a result."""

import threading
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

CELL_CHARACTERS = 4000
_COUNTING_SECONDS = 3
_BATCH = 500


class Rows(NamedTuple):
    lines: list[str]  # The first names the columns.
    total: int | None  # None if there are too many to count.
    is_clipped: bool  # Whether a value or a line was cut short.


def _as_text(position: int, kind: str, characters: int) -> str:
    value = f"#{position}"
    if kind in ("DOUBLE", "FLOAT"):  # The digits past these are the noise of binary fractions.
        return f"printf('%.{15 if kind == 'DOUBLE' else 7}g', {value})"
    if kind.startswith("DECIMAL") and kind.endswith(")") and not kind.endswith(",0)"):
        return f"rtrim(rtrim({value}::VARCHAR, '0'), '.')"
    return f"left({value}::VARCHAR, {characters + 1})"


def _field(text: str | None, characters: int) -> str:
    if text is None:
        return ""
    if len(text) > characters:
        text = text[:characters] + "…"
    if not text or any(special in text for special in ',"\r\n'):
        return '"' + text.replace('"', '""') + '"'
    return text


def fetch(connection: "DuckDBPyConnection", sql: str, budget: int, characters: int = CELL_CHARACTERS) -> Rows:
    """`query` takes nothing but one SELECT, which is a second guard beside statement.py."""
    columns = connection.execute("DESCRIBE FROM query(?)", [sql]).fetchall()
    values = ", ".join(_as_text(position, column[1], characters) for position, column in enumerate(columns, 1))
    connection.execute(f"SELECT {values} FROM query(?) LIMIT {budget}", [sql])
    lines: list[str] = []
    is_clipped, room = False, budget
    batch = [tuple(column[0] for column in columns)]
    while batch:
        for row in batch:
            data = ",".join(_field(text, characters) for text in row).encode()
            if len(lines) < 2 and len(data) >= budget // 2:  # The names and one row always fit.
                data, is_clipped = data[: budget // 2 - 4] + "…".encode(), True
            if (room := room - len(data) - 1) < 0:
                return Rows(lines, _count(connection, sql), is_clipped)
            is_clipped |= any(text and len(text) > characters for text in row)
            lines.append(data.decode(errors="ignore"))
        batch = connection.fetchmany(_BATCH)
    return Rows(lines, len(lines) - 1, is_clipped)


def _count(connection: "DuckDBPyConnection", sql: str) -> int | None:
    import duckdb

    timer = threading.Timer(_COUNTING_SECONDS, connection.interrupt)
    timer.start()
    try:
        return int(connection.execute("SELECT count(*) FROM query(?)", [sql]).fetchall()[0][0])
    except duckdb.InterruptException:
        return None
    finally:
        timer.cancel()
