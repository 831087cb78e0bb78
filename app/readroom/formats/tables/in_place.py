"""A large, regular CSV file is queried where it lies, since copying it would take many times as long as the query.

Its two ends give the columns. One scan shows that it has no secret and no row to leave out. Each value that a query
uses is checked as it is read, and one that does not fit stops the query, so that the file can be prepared in full.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

from readroom.formats.tables import masking
from readroom.formats.tables.columns import MISSING
from readroom.formats.tables.delimited import Dialect, read_delimited, sniff
from readroom.formats.tables.grid import BETWEEN
from readroom.formats.tables.model import TEXT, Column, Options, Table, literal
from readroom.formats.tables.shaping import shape
from readroom.formats.tables.totals import TOTAL_WORDS
from readroom.limits import KB, MB
from readroom.policy.secret_rules import RULES
from readroom.policy.secret_values import REACH, find_secrets
from readroom.processes.pool import usable_cores

IRREGULAR = "an irregular value"
_END_BYTES = 16 * KB
_CHUNK = 1 * MB
_SECRET, _SETTING, _ODD_ROW, _PADDED, _WIDE = range(5)


@cache
def _database(separator: str) -> Any:
    import hyperscan

    edge = re.escape(separator).encode()
    totals = rb"(?i)(?:%b)(?:[:(\r\n\"%b]| )" % (TOTAL_WORDS.encode(), edge)
    patterns = [(_SECRET, rule.trigger.encode()) for rule in RULES]
    patterns += [(_ODD_ROW, pattern) for pattern in (totals, rb'\n[ "%b]+\r?\n' % edge, rb'\x00|="')]
    patterns += [(_SETTING, f"(?i){word}".encode()) for word in masking.SETTING_WORDS]
    patterns += [(_PADDED, rb'[\n"%b] | [\r\n"%b]' % (edge, edge))]
    database = hyperscan.Database()
    database.compile(
        [pattern for _, pattern in patterns], [kind for kind, _ in patterns], flags=hyperscan.HS_FLAG_SINGLEMATCH
    )
    return database


def _scan(source: int, separator: str, header: bytes, masks: bool, offsets: range) -> set[int]:
    import hyperscan

    database, found, here = _database(separator), set[int](), set[int]()
    scratch = hyperscan.Scratch(database)
    for offset in offsets:
        start = max(offset - REACH, 0)
        data = os.pread(source, offset + _CHUNK + REACH - start, start)
        here.clear()
        database.scan(data, lambda kind, *_: here.add(kind), scratch=scratch)
        if _ODD_ROW in here or data.find(header, 0 if start else len(header)) >= 0:
            return {_ODD_ROW}
        if masks and _SECRET in here and find_secrets(data):
            return {_ODD_ROW}
        if masks and _SETTING in here and _names_secret(data if start else data.partition(b"\n")[2], separator):
            return {_ODD_ROW}
        found |= here
        if not data.isascii():
            found.add(_WIDE)
    return found


def _names_secret(data: bytes, separator: str) -> bool:
    fields = set(data.replace(b"\n", separator.encode()).split(separator.encode()))
    return masking.names_any_secret(field.strip(b' "\r').decode(errors="replace") for field in fields)


def _expression(field: str, column: Column, written: set[str], found: set[int]) -> str:
    if _PADDED in found:
        field = f"nullif(trim({field}), '')"
    if column.type == TEXT:
        return f"nfc_normalize({field})" if _WIDE in found else field
    value = f"TRY_CAST({field} AS {column.type})"
    # A cast alone would round 1.5 to an integer, drop the zeros of 007, and ignore a time zone.
    if column.type == "BIGINT":
        tests = [f"{value}::VARCHAR = {field}"]
    elif column.type.startswith("DECIMAL"):
        places = int(column.type[:-1].partition(",")[2])
        tests = [f"{field} LIKE '%.{'_' * count}'" for count in range(places, 0, -1)]
        tests.append(rf"regexp_full_match({field}, '-?\d+(\.\d{{0,{places}}}0*)?')")
    elif column.type == "TIMESTAMP":
        tests = [rf"regexp_full_match({field}, '\d{{4}}-\d\d-\d\d([T ][\d:.]+Z?)?')"]
    else:
        tests = [f"{field} LIKE '____-__-__'" if column.type == "DATE" else f"{field} IS NOT NULL"]
    missing = " OR ".join(
        [f"{field} IS NULL", *(f"{field} = {literal(cell)}" for cell in filter(MISSING.fullmatch, written))]
    )
    stop = f"error('{IRREGULAR}')"
    return f"CASE WHEN {' OR '.join(tests)} THEN coalesce({value}, {stop}) WHEN {missing} THEN NULL ELSE {stop} END"


def read_in_place(source: int, options: Options, masks: bool) -> Table | None:
    """None if the file has to be prepared."""
    size = os.fstat(source).st_size
    head = os.pread(source, _END_BYTES, 0).removeprefix(b"\xef\xbb\xbf").rpartition(b"\n")[0]
    sample = head + b"\n" + os.pread(source, _END_BYTES, size - _END_BYTES).partition(b"\n")[2]
    dialect = sniff(sample)
    if not head or dialect != Dialect(dialect.separator) or dialect.separator not in ",;|\t":
        return None
    grid = read_delimited(sample, options.header_row, masks)
    written = [set(column.split(BETWEEN)) for column in grid.columns]
    table = shape(grid, options, masks)
    header = head.partition(b"\n")[0].rstrip(b"\r")
    if table.masks or table.remarks or table.is_ambiguous or grid.extent != "header in row 1":
        return None
    if not len(table.columns) == len(written) == header.count(dialect.separator.encode()) + 1:
        return None
    if masks and any(masking.may_mask_column(column.name, column.type == TEXT) for column in table.columns):
        return None
    if grid.columns[0].endswith(BETWEEN):  # The last row may be totals without a label.
        return None
    for cells, plain in zip(written, grid.columns, strict=True):
        changed = cells - set(plain.split(BETWEEN))
        if not any(cells) or not all(MISSING.fullmatch(cell) or re.fullmatch(r"-?\d+\.\d*0", cell) for cell in changed):
            return None
    _database(dialect.separator)
    cores = usable_cores()
    with ThreadPoolExecutor(cores) as threads:
        shares = [range(core * _CHUNK, size, cores * _CHUNK) for core in range(cores)]
        found = set[int]().union(*threads.map(partial(_scan, source, dialect.separator, header, masks), shares))
    if _ODD_ROW in found:
        return None
    columns = [
        column._replace(
            expression=_expression(f"c{index}", column, written[index], found),
            remarks=[re.sub(r"^\d+ values? ", "values ", remark) for remark in column.remarks],
        )
        for index, column in enumerate(table.columns)
    ]
    fields = ", ".join(f"c{index}: 'VARCHAR'" for index in range(len(columns)))
    reading = f", auto_detect=false, header=true, delim={literal(dialect.separator)}, quote='\"', escape='\"'"
    return table._replace(
        columns=columns,
        rows=None,
        extent="header in row 1, every row below it read",
        reader="read_csv",
        reader_options=f"{reading}, columns={{{fields}}}",
    )
