"""A large, regular CSV file is queried where it lies, since copying it would take many times as long as the query.

Its two ends give the columns. One scan shows that it has no secret and no row to leave out. Each value that a query
uses is checked as it is read, and one that does not fit stops the query, so that all such values can be sought.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from readroom.formats.tables import masking
from readroom.formats.tables.columns import MISSING
from readroom.formats.tables.delimited import Dialect, read_delimited, sniff
from readroom.formats.tables.fields import Field, with_misfits
from readroom.formats.tables.grid import BETWEEN
from readroom.formats.tables.model import TEXT, Column, Options, Table, literal
from readroom.formats.tables.shaping import shape
from readroom.formats.tables.totals import TOTAL_WORDS
from readroom.limits import KB, MB
from readroom.policy.secret_rules import RULES
from readroom.policy.secret_values import REACH, find_secrets
from readroom.processes.pool import usable_cores

_END_BYTES = 16 * KB
_CHUNK = 1 * MB
_SECRET, _SETTING, _ODD_ROW, _GAP, _PADDED, _WIDE = range(6)


def _compiled(patterns: list[tuple[int, bytes]]) -> Any:
    import hyperscan

    database = hyperscan.Database()
    kinds, expressions = map(list, zip(*patterns, strict=True))
    database.compile(expressions, kinds, flags=hyperscan.HS_FLAG_SINGLEMATCH)
    return database


@cache
def _signs(separator: str) -> Any:
    edge = re.escape(separator).encode()
    totals = rb'(?i)(?:%b)[:( \r\n"%b]' % (TOTAL_WORDS.encode(), edge)
    patterns = [(_SECRET, rule.trigger.encode()) for rule in RULES]
    patterns += [(_SETTING, f"(?i){word}".encode()) for word in masking.SETTING_WORDS]
    patterns += [(_ODD_ROW, pattern) for pattern in (totals, rb'\n[ "%b]+\r?\n' % edge, rb'\x00|="')]
    patterns += [(_PADDED, rb'[\n"%b] | [\r\n"%b]' % (edge, edge))]
    return _compiled([*patterns, (_GAP, rb"\n\r?\n[^\r\n]")])


class _Scan:
    def __init__(self, source: int, separator: str, header: bytes, names: list[str], masks: bool) -> None:
        self._source, self._separator, self._masks = source, separator.encode(), masks
        self._of_settings = masking.may_list_settings(names)
        again = b"".join(rb"\x%02x" % byte for byte in header[-200:])
        self._databases = _signs(separator), _compiled([(_ODD_ROW, again)])
        self._start = os.pread(source, _END_BYTES, 0).index(b"\n")

    def signs(self) -> set[int]:
        cores, size = usable_cores(), os.fstat(self._source).st_size
        shares = [range(core * _CHUNK, size, cores * _CHUNK) for core in range(cores)]
        with ThreadPoolExecutor(cores) as threads:
            return set[int]().union(*threads.map(self._signs_in, shares))

    def _signs_in(self, offsets: range) -> set[int]:
        import hyperscan

        scratches = list(map(hyperscan.Scratch, self._databases))
        found, here = set[int](), set[int]()
        for offset in offsets:
            start = max(offset - REACH, self._start)
            data = os.pread(self._source, offset + _CHUNK + REACH - start, start)
            here.clear()
            for database, scratch in zip(self._databases, scratches, strict=True):
                database.scan(data, lambda kind, *_: here.add(kind), scratch=scratch)
            if _ODD_ROW in here or (self._masks and self._has_secret(data, here)):
                return {_ODD_ROW}
            found |= here if data.isascii() else here | {_WIDE}
        return found

    def _has_secret(self, data: bytes, signs: set[int]) -> bool:
        if _SECRET in signs and find_secrets(data):
            return True
        fields = set(data.replace(b"\n", self._separator).split(self._separator)) if _SETTING in signs else ()
        cells = (field.strip(b' "\r').decode(errors="replace") for field in fields)
        return masking.names_any_secret(cells, self._of_settings)


def _field(index: int, column: Column, written: set[str], signs: set[int]) -> Field:
    text = f"nullif(trim(c{index}), '')" if _PADDED in signs else f"c{index}"
    if column.type == TEXT and _WIDE in signs:
        text = f"nfc_normalize({text})"
    return Field(text, column.type, sorted(filter(MISSING.fullmatch, written)))


def read_in_place(source: int, options: Options, masks: bool, seeks_misfits: bool) -> Table | None:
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
    found = _Scan(source, dialect.separator, header, grid.names, masks).signs()
    if _ODD_ROW in found:
        return None
    fields = [_field(index, column, written[index], found) for index, column in enumerate(table.columns)]
    columns = [
        column._replace(
            expression=fields[index].expression(),
            remarks=[re.sub(r"^\d+ values? ", "values ", remark) for remark in column.remarks],
        )
        for index, column in enumerate(table.columns)
    ]
    types = ", ".join(f"c{index}: 'VARCHAR'" for index in range(len(columns)))
    reading = f", auto_detect=false, header=true, delim={literal(dialect.separator)}, quote='\"', escape='\"'"
    table = table._replace(
        columns=columns,
        rows=None,
        extent="header in row 1, every row below it read",
        reader="read_csv",
        reader_options=f"{reading}, columns={{{types}}}",
    )
    if not seeks_misfits:
        return table
    # DuckDB does not count empty lines as rows, and a misfit under a name like `token` may be a secret.
    if _GAP in found or (masks and any(map(masking.names_secret, grid.names))):
        return None
    return with_misfits(source, table, fields, grid, options.date_order)
