"""Which reader a file needs, going by its bytes before its name."""

import os

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats.tables import delimited, in_place, parquet, records, sheets, sqlite
from readroom.formats.tables.grid import Grid
from readroom.formats.tables.model import Table
from readroom.formats.tables.preparing import IN_PLACE_BYTES, SQLITE_SIGNATURE, Effort, Request
from readroom.formats.tables.shaping import shape, write_rows
from readroom.formats.text.blocks import Binary, Layout, Text
from readroom.units import size_text

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read(source: int, target: int, request: Request) -> tuple[list[Table], list[str]]:
    """Writes the rows to `target`. Returns the tables, and what was left out."""
    size, head = os.fstat(source).st_size, os.pread(source, 16, 0)
    left_out: list[str] = []
    found: list[Table | Grid] = []
    if head.startswith(b"PAR1"):
        found.append(parquet.read_parquet(source, request.masks, request.effort < Effort.COPY))
    elif head == SQLITE_SIGNATURE:
        _check_size(size, limits.PREPARED_BYTES)
        grids, left_out = sqlite.read_database(os.pread(source, size, 0), request.log.data)
        found += grids
    elif request.is_workbook or head.startswith(_WORKBOOK_SIGNATURES):
        _check_size(size, limits.DOCUMENT_BYTES)
        grids, left_out = sheets.read_sheets(os.pread(source, size, 0), request.options.header_row)
        found += grids
    else:
        found += _read_text(source, size, request)
    tables = [item for item in found if isinstance(item, Table)]
    with open(target, "wb", closefd=False) as file:
        for grid in found:
            if isinstance(grid, Grid) and grid.names:
                table, start = shape(grid, request.options, request.masks), file.tell()
                write_rows(grid, file)
                tables.append(table._replace(start=start, size=file.tell() - start))
    if not tables:
        raise Unreadable("it is empty" if not size else "it holds no table")
    return tables, left_out


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise TooLarge(f"it is larger than {size_text(most)}, which only a regular CSV or Parquet file may be")


def _text(source: int, size: int, request: Request) -> Text:
    def read_at(offset: int, length: int) -> bytes:
        return os.pread(source, length, offset)

    named = request.options.encoding
    try:
        own = Layout(read_at, size)
    except Binary:
        if not named and b"\0\0" not in (head := read_at(0, 4096)) and 0 < 50 * head.count(0) < len(head):
            return Text(read_at, size, Layout(read_at, size, "utf-8"))  # Exports pad some fields with NUL.
        raise Unreadable("it is not CSV, a workbook, JSON, Parquet or SQLite") from None
    layout = Layout(read_at, size, named) if named else own
    # Read as wide text, a narrow file's secrets have no known shape, and the reverse. They can still be worked out.
    encodings = own.encoding, layout.encoding
    is_alike = encodings[0].codec == encodings[1].codec or all(encoding.extends_ascii for encoding in encodings)
    if request.masks and not is_alike:
        raise Unreadable(f"it is in {own.encoding.codec}, not {layout.encoding.codec}")
    return Text(read_at, size, layout)


def _read_text(source: int, size: int, request: Request) -> list[Table] | list[Grid]:
    text, options = _text(source, size, request), request.options
    is_json = records.is_json(request.ending, text.block(text.start)[0])
    may_stay = (
        request.effort < Effort.COPY and size > IN_PLACE_BYTES and not is_json and text.layout.encoding.codec == "utf-8"
    )
    if may_stay and (
        table := in_place.read_in_place(source, options, request.masks, request.effort is Effort.WITH_MISFITS)
    ):
        return [table]
    _check_size(size, limits.PREPARED_BYTES)
    data = text.whole()
    if is_json:
        grids = records.read_records(data, options.header_row, request.masks, request.ending)
    else:
        grids = [delimited.read_delimited(data, options.header_row, request.masks)]
    encoding = text.layout.encoding
    for grid in grids:
        if encoding.is_guess:
            grid.remarks.append(f"encoding={encoding.codec} is a guess: if letters look wrong, pass encoding")
        elif any("\ufffd" in column for column in grid.columns):
            grid.remarks.append(f"some bytes are not {encoding.codec}, and read as \ufffd: pass encoding")
    return grids
