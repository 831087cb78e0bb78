"""A SQLite database's tables. It is read in memory, so nothing is locked, recovered or written beside it."""

import contextlib
import sqlite3
import struct
from collections.abc import Iterator

from readroom.errors import Unreadable
from readroom.formats.tables.grid import Grid, stored_number
from readroom.formats.tables.masking import masked_cell
from readroom.formats.tables.model import quoted

_LOG_HEADER, _FRAME_HEADER = 32, 24
_LOG_ORDERS = {b"\x37\x7f\x06\x82": "<", b"\x37\x7f\x06\x83": ">"}


def _checksum(data: bytes, order: str, sums: tuple[int, ...]) -> tuple[int, int]:
    first, second = sums
    for one, other in struct.iter_unpack(order + "II", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return first, second


def _frames(log: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each sound frame of a write-ahead log: its page's number, the database's pages if it commits, and the page."""
    if len(log) < _LOG_HEADER or not (order := _LOG_ORDERS.get(log[:4])):
        return
    size = _FRAME_HEADER + int.from_bytes(log[8:12])
    sums = _checksum(log[:24], order, (0, 0))
    for start in range(_LOG_HEADER, len(log) - size + 1, size) if size % 8 == 0 else ():
        header, page = log[start : start + _FRAME_HEADER], log[start + _FRAME_HEADER : start + size]
        sums = _checksum(header[:8] + page, order, sums)
        if header[8:16] != log[16:24] or sums != struct.unpack(">II", header[16:]):
            return
        yield int.from_bytes(header[:4]), int.from_bytes(header[4:8]), page


def _with_log(data: bytes, log: bytes) -> bytearray:
    image, pending = bytearray(data), {}
    for number, pages, page in _frames(log):
        pending[number] = page
        if pages:
            size = len(page)
            del image[pages * size :]
            image.extend(bytes(pages * size - len(image)))
            for changed in filter(range(1, pages + 1).__contains__, pending):
                image[(changed - 1) * size : changed * size] = pending[changed]
            pending.clear()
    image[18:20] = b"\1\1"  # A database in memory cannot be in WAL mode.
    return image


def _text(value: object) -> str:
    if isinstance(value, float):
        return stored_number(value)
    if isinstance(value, bytes):
        return blob_text(value)
    return "" if value is None else str(value)


def blob_text(value: bytes) -> str:
    with contextlib.suppress(UnicodeDecodeError):
        if b"\0" not in value:
            return value.decode()
    return value.hex() if len(value) == 16 else f"[{len(value)} bytes]"  # Sixteen bytes are most often a UUID.


def read_database(data: bytes, log: bytes) -> tuple[list[Grid], list[str]]:
    """Views are left out, since one can give a secret column another name."""
    grids, left_out = [], []
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.text_factory = lambda text: text.decode(errors="replace")
        try:
            database.deserialize(_with_log(data, log))
            database.execute("PRAGMA trusted_schema = OFF")
            listed = database.execute(
                "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            ).fetchall()
        except sqlite3.Error:
            raise Unreadable("it is a damaged SQLite database") from None
        for name, kind in listed:
            if kind == "view":
                left_out.append(f"the view {masked_cell(name)}")
                continue
            try:
                grids.append(_grid(database, name))
            except sqlite3.Error:
                left_out.append(f"the table {masked_cell(name)}, which is damaged or needs an extension")
    return grids, left_out


def _grid(database: sqlite3.Connection, name: str) -> Grid:
    rows = database.execute(f"SELECT * FROM {quoted(name)}")
    grid = Grid(name, [column[0] for column in rows.description], labels=[set() for _ in rows.description])
    grid.fill(enumerate((list(map(_text, row)) for row in rows), 1), len(grid.names))
    return grid
