"""The conversion of a file into typed, masked tables. The serving process imports this, but none of the readers."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from readroom import limits
from readroom.formats.conversion import Summary
from readroom.formats.tables.model import Options, write_tables

VERSION = 1
IN_PLACE_BYTES = 4 * limits.MB
SQLITE_SIGNATURE = b"SQLite format 3\0"


@dataclass(frozen=True)
class Log:
    """A database's write-ahead log. Its identity stands for it in the key of the cache."""

    identity: str = ""
    data: bytes = field(default=b"", repr=False)


class Effort(IntEnum):
    """A query asks for more only if less proves too little. Any may end in a full copy."""

    IN_PLACE = 1  # The original file is read, if that is safe and right.
    WITH_MISFITS = 2  # The same, once every value that does not fit its column has been found.
    COPY = 3


class Request(NamedTuple):
    ending: str
    is_workbook: bool
    options: Options
    masks: bool
    effort: Effort = Effort.COPY
    log: Log = Log()


def prepare(source: int, target: int, request: Request) -> Summary:
    from readroom.formats.tables import columns, reading

    try:
        tables, left_out = reading.read(source, target, request)
    finally:
        columns.forget()
    write_tables(target, tables)
    return Summary(left_out=left_out)
