"""CSV and its relatives, whatever parts and quotes their fields."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from readroom.errors import Unreadable
from readroom.formats.tables.columns import is_typed
from readroom.formats.tables.grid import Grid, Row
from readroom.formats.tables.layout import lay_out
from readroom.formats.tables.masking import masked_source
from readroom.formats.tables.model import rows_text
from readroom.policy.secret_values import MASK

_SEPARATORS = "\t;,|"  # In a tie the first wins, since commas are the likeliest to be part of values.
_NO_SEPARATOR = "\x1f"
_SAMPLE_BYTES = 64 * 1024
_SAMPLE_ROWS = 100
_DECLARED = re.compile(rb'"?sep=([^\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_EXCEL_TEXT = re.compile(r'="(.*)"')


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'
    escape: str | None = None
    is_quoted: bool = True


def _reader(data: bytes, dialect: Dialect) -> Iterator[list[str]]:
    csv.field_size_limit(sys.maxsize)
    return csv.reader(
        io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace", newline=""),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        quoting=csv.QUOTE_MINIMAL if dialect.is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
    )


def _fit(sample: bytes, separator: str) -> tuple[float, int]:
    """How many rows the separator parts into the same number of fields, and how many of those are values."""
    rows = [row for row in islice(_reader(sample, Dialect(separator)), _SAMPLE_ROWS) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or 2 * widths.total() < len(rows) - 10:
        return 0, 0
    # One column of values with commas in them, below its name.
    if separator == "," and len(rows[0]) == 1 and all(is_typed(",".join(row)) for row in rows[1:]):
        return 0, 0
    return (widths.total() + max(widths.values())) / len(rows), sum(is_typed(c.strip()) for r in rows[:20] for c in r)


def sniff(data: bytes) -> Dialect:
    sample = data[:_SAMPLE_BYTES]
    if declared := _DECLARED.match(sample):
        separator = declared[1].decode("latin-1")
    else:
        fits = {separator: _fit(sample, separator) for separator in _SEPARATORS if separator.encode() in sample}
        separator = max(fits, key=fits.__getitem__, default=",")
        if separator in fits and not fits[separator][0]:
            separator = _NO_SEPARATOR
    edge = re.escape(separator.encode()) + rb"\r\n"
    if b'"' not in sample and len(re.findall(rb"(?<![^%b])'[^'\r\n]*'(?![^%b])" % (edge, edge), sample)) > 1:
        return Dialect(separator, "'")
    if re.search(rb'[^\\]\\"[^"%b]' % edge, sample) and not re.search(rb'[^\\%b]""[^%b]' % (edge, edge), sample):
        return Dialect(separator, escape="\\")
    return Dialect(separator)


def _unclosed_quote(data: bytes, dialect: Dialect) -> int | None:
    """Where a quote opens a field and never closes it, which would swallow the rows after it."""
    if dialect != Dialect(dialect.separator) or b'"' not in data:
        return None
    edge = re.escape(dialect.separator.encode()) + rb"\r\n"
    field = rb' *+"(?:[^"]++|"")*+" *+| *+"(?:[^"\r\n]++|"")*+"[^%b]*+|(?! *")[^%b]*+' % (edge, edge)
    sound = re.match(rb"(?:(?:%b)(?:[%b]|\Z))*+" % (field, edge), data)
    assert sound
    return None if sound.end() == len(data) else sound.end()


def _rows(data: bytes, dialect: Dialect, remarks: list[str]) -> Iterator[Row]:
    reader = _reader(data, dialect)
    if (position := _unclosed_quote(data, dialect)) is not None:
        start = max(data.rfind(b"\n", 0, position), data.rfind(b"\r", 0, position)) + 1
        line = len(data[:start].splitlines()) + 1
        remarks.append(f"a quote in line {line} is never closed, so from there on each line is one row")
        reader = _by_line(data, start, dialect)
    if b'="' in data:  # How Excel is made to keep leading zeros.
        reader = ([_EXCEL_TEXT.sub(r"\1", cell) if cell.startswith('="') else cell for cell in row] for row in reader)
    rows = enumerate(reader, 1)
    return islice(rows, 1, None) if _DECLARED.match(data) else rows


def _by_line(data: bytes, start: int, dialect: Dialect) -> Iterator[list[str]]:
    yield from _reader(data[:start], dialect)
    for line in data[start:].splitlines():
        yield next(_reader(line, dialect._replace(is_quoted=line.count(b'"') % 2 == 0)), [])


def _noting_short(rows: Iterator[Row], widths: dict[int, list[int]]) -> Iterator[Row]:
    """Records the rows whose width differs from the one before."""
    previous = 0
    for row in rows:
        if len(row[1]) != previous and row[1]:
            previous = len(row[1])
            widths.setdefault(previous, []).append(row[0])
        yield row


def read_delimited(data: bytes, header_row: int | None, masks: bool) -> Grid:
    if re.match(rb"\s*<(?:[?!]|html|table|meta|head|body|div)", data[:200], re.IGNORECASE):
        raise Unreadable("it is HTML or XML, not a table. read_file reads it")
    data = data.removesuffix(b"\x1a")
    dialect = sniff(data)
    grid = Grid(usual_decimal="," if dialect.separator == ";" else ".")
    if masks:
        field = re.compile(b"[^%b]+" % re.escape((dialect.separator + dialect.quote).encode()))
        data, grid.masks = masked_source(data, lambda data, start, end: field.sub(MASK, data[start:end]))
    widths: dict[int, list[int]] = {}
    lay_out(grid, _noting_short(_rows(data, dialect, grid.remarks), widths), header_row)
    named = sum(map(bool, grid.names))
    short = {number for width, numbers in widths.items() if width < named for number in numbers}
    if short and (kept := short.intersection(grid.numbers)):
        grid.remarks.append(f"short rows, filled with NULL, start at {rows_text(kept)}")
    return grid
