"""Running one query in a child process, on a DuckDB that lives only as long as the query does.

Tables are loaded first, and then files and settings are locked away. Only a large file that was found to hold no
secret stays readable, by its descriptor, and statement.py lets no query name a file or write to one.
"""

import os
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from readroom import limits
from readroom.errors import Refusal, TooLarge
from readroom.formats.tables import results, statement
from readroom.formats.tables.connection import connect, path_of
from readroom.formats.tables.model import FILE, HIDDEN, IRREGULAR, ROW, Table, literal, quoted, unused_name
from readroom.formats.tables.preparing import IN_PLACE_BYTES
from readroom.formats.tables.results import Rows
from readroom.formats.tables.statement import Uses
from readroom.limits import MB
from readroom.units import clipped, size_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SAMPLE_ROWS = 3
DESCRIBED_TABLES = 40
_SAMPLE_BYTES = 1500
_SAMPLE_CHARACTERS = 60
_EVERYTHING = Uses(set(), set(), set(), True)
# Elsewhere, all who open /dev/fd/N share one position in the file.
_CAN_STREAM = sys.platform == "linux"


class Part(NamedTuple):
    """One file's table. Its `start` is in the file of all prepared rows."""

    path: str
    table: Table
    original: int = 0  # If it is read in place, the index of its file.


class Relation(NamedTuple):
    """What a query can name: one table, or those of a glob united."""

    names: list[str]  # The first is the one to show.
    parts: list[Part]
    is_glob: bool


class Described(NamedTuple):
    columns: list[tuple[str, str]]
    rows: int
    sample: Rows


class Asked(NamedTuple):
    relations: list[Relation]
    sql: str
    budget: int


class Answer(NamedTuple):
    uses: Uses = _EVERYTHING
    rows: Rows | None = None
    described: Sequence[Described] = ()
    error: str = ""
    is_irregular: bool = False  # A file that was read in place needs a closer look.


class _Loader:
    def __init__(self, connection: "DuckDBPyConnection", prepared: int, scratch: int, originals: Sequence[int]) -> None:
        self._connection, self._prepared, self._scratch, self._originals = connection, prepared, scratch, originals
        self._selects: dict[tuple[str, str], str] = {}
        self._streamed: set[str] = set()

    def add(self, relation: Relation, names: Sequence[str], uses: Uses) -> None:
        taken = {column.name.lower() for part in relation.parts for column in part.table.columns}
        file_column = quoted(unused_name(FILE, taken))
        filled = {c.name.lower() for part in relation.parts for c in part.table.columns if not c.is_empty}
        selects = []
        for part in relation.parts:
            key = part.path, part.table.name
            if key not in self._selects:
                self._selects[key] = self._load(part, uses)
            added = f", {literal(part.path)} AS {file_column}" if relation.is_glob else ""
            # A column with no value is text, but must not turn another file's numbers into text.
            empty = [quoted(c.name) for c in part.table.columns if c.is_empty and c.name.lower() in filled]
            nulls = f" REPLACE ({', '.join(f'NULL AS {name}' for name in empty)})" if empty else ""
            selects.append(f"SELECT *{nulls}{added} FROM {self._selects[key]}")
        for name in names:
            self._connection.execute(f"CREATE VIEW {quoted(name)} AS {_united(selects)}")

    def _load(self, part: Part, uses: Uses) -> str:
        table = part.table
        if table.reader:
            descriptor = self._originals[part.original]
            values = ", ".join(f"{column.expression} AS {quoted(column.name)}" for column in table.columns)
            select = f"SELECT {values} FROM {table.reader}({path_of(descriptor)}{table.reader_options})"
            if _CAN_STREAM and os.fstat(descriptor).st_size > IN_PLACE_BYTES:
                self._streamed.add(path_of(descriptor))
                return f"({select})"
            os.lseek(descriptor, 0, os.SEEK_SET)
        else:
            select = self._select_prepared(table, uses)
        name = f'"part/{len(self._selects)}"'
        self._connection.execute(f"CREATE TABLE {name} AS {select}")
        return name

    def _select_prepared(self, table: Table, uses: Uses) -> str:
        os.ftruncate(self._scratch, 0)
        for offset in range(0, table.size, MB):
            data = os.pread(self._prepared, min(MB, table.size - offset), table.start + offset)
            os.pwrite(self._scratch, data, offset)
        os.lseek(self._scratch, 0, os.SEEK_SET)
        types = {ROW: "BIGINT", HIDDEN: "BOOLEAN"} | {column.name: column.type for column in table.columns}
        fields = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in types.items())
        values = [quoted(column.name) for column in table.columns]
        values += [name for name in (ROW, HIDDEN) if name in uses.columns]
        longest = max(min(table.size, 32 * MB), 2 * MB)
        return (
            f"SELECT {', '.join(values)} FROM read_csv({path_of(self._scratch)}, auto_detect=false, header=false, "
            f"delim=',', quote='\"', escape='\"', new_line='\\n', max_line_size={longest}, buffer_size={longest + MB}, "
            f"columns={{{fields}}})"
        )

    def lock(self) -> None:
        self._connection.execute(
            f"SET allowed_paths = [{', '.join(self._streamed)}]; "
            "SET enable_external_access = false; SET lock_configuration = true"
        )


def _united(selects: Sequence[str]) -> str:
    """In halves, since a long chain is deeper than the parser allows."""
    if len(selects) == 1:
        return selects[0]
    half = len(selects) // 2
    return f"({_united(selects[:half])}) UNION ALL BY NAME ({_united(selects[half:])})"


def _describe(connection: "DuckDBPyConnection", relation: Relation) -> Described:
    name = quoted(relation.names[0])
    columns = [(row[0], row[1]) for row in connection.execute(f"DESCRIBE {name}").fetchall()]
    # Counting each column checks each value of a file that is read in place.
    count = connection.execute(f"SELECT count(*), count(COLUMNS(*)) FROM {name}").fetchall()[0][0]
    sample = results.fetch(connection, f"FROM {name} LIMIT {SAMPLE_ROWS}", _SAMPLE_BYTES, _SAMPLE_CHARACTERS)
    return Described(columns, count, sample)


def _run(connection: "DuckDBPyConnection", loader: _Loader, asked: Asked, uses: Uses) -> Answer:
    relations, sql, budget = asked
    if not sql:
        for relation in relations[:DESCRIBED_TABLES]:
            loader.add(relation, relation.names[:1], uses)
        loader.lock()
        return Answer(described=[_describe(connection, relation) for relation in relations[:DESCRIBED_TABLES]])
    known = {name.lower() for relation in relations for name in relation.names}
    if unknown := uses.tables - uses.own_tables - known:
        return Answer(error=f"There is no table {clipped(min(unknown), 80)}. other_paths adds files.")
    for relation in relations:
        if names := [name for name in relation.names if name.lower() in uses.tables]:
            if uses.columns & {ROW, HIDDEN} and any(part.table.reader for part in relation.parts):
                return Answer(is_irregular=True)
            loader.add(relation, names, uses)
    loader.lock()
    return Answer(uses, results.fetch(connection, sql, budget))


def answer(*given: object) -> Answer:
    """Takes the descriptors of the prepared rows, a scratch file and each original, then what is asked."""
    import duckdb

    prepared, scratch, *originals = (item for item in given if isinstance(item, int))
    asked = given[-1]
    assert isinstance(asked, Asked)
    sql = asked.sql
    uses = _EVERYTHING
    with connect() as connection:
        try:
            if sql:
                uses = statement.check(connection, sql)
            return _run(connection, _Loader(connection, prepared, scratch, originals), asked, uses)
        except TooLarge:
            raise
        except Refusal as refusal:
            return Answer(error=str(refusal))
        except duckdb.OutOfMemoryException:
            raise TooLarge(
                f"The query needs more than {size_text(limits.QUERY_MEMORY)} of memory. Filter, group or join on a key."
            ) from None
        except duckdb.Error as error:
            if originals and re.search(f"CSV|{IRREGULAR}|/dev/fd", str(error)):
                return Answer(is_irregular=True)
            return Answer(uses, error=_cause(str(error)))


def _cause(message: str) -> str:
    """DuckDB's words, without its advice on settings and extensions, which may name host paths."""
    if re.search(r"(?i)extension|^(?:IO|Permission|INTERNAL|FATAL) Error|/dev/fd", message):
        return "The query needs a file, a setting or an extension, and none is available."
    return clipped(re.split(r"\n+(?:LINE \d+:|\s*Candidate functions)", message)[0].strip(), 600)
