"""The tree of records that a .ppt file is."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from readroom.formats.documents.document import encrypted

_HEADER = struct.Struct("<HHI")
_ENCRYPTED_TOKEN = 0xF3D1C4DF


class Kind(IntEnum):
    DOCUMENT_FACTS = 0x03E9
    SLIDE_FACTS = 0x03EF
    ENVIRONMENT = 0x03F2
    SLIDE_ENTRY = 0x03F3
    SHOW_SETTINGS = 0x03F9
    NEWER_FOOTER = 0x0420
    OBJECT_LIST = 0x0409
    DRAWING = 0x040C
    FONT_LIST = 0x07D5
    OBJECT_REFERENCE = 0x0BC1
    PLACEHOLDER = 0x0BC3
    TEXT_REFERENCE = 0x0F9E
    TEXT_HEADER = 0x0F9F
    TEXT_UTF16 = 0x0FA0
    TEXT_STYLES = 0x0FA1
    TEXT_LATIN1 = 0x0FA8
    LIST_NUMBERING = 0x0FAC
    FONT = 0x0FB7
    STRING = 0x0FBA
    LINK_FACTS = 0x0FD3
    LINK = 0x0FD7
    NUMBER_FIELD = 0x0FD8
    FOOTERS = 0x0FD9
    FOOTER_FACTS = 0x0FDA
    ACTION_RANGE = 0x0FDF
    SLIDE_LIST = 0x0FF0
    ACTION = 0x0FF2
    ACTION_FACTS = 0x0FF3
    TODAY_FIELD = 0x0FF7
    DATE_FIELD = 0x0FF8
    FOOTER_FIELD = 0x0FFA
    TAGS = 0x1388
    BINARY_TAG = 0x138A
    TAG_DATA = 0x138B
    COMMENT = 0x2EE0
    SHAPE_TREE = 0xF002
    GROUP = 0xF003
    SHAPE = 0xF004
    RULES = 0xF005
    GROUP_SPACE = 0xF009
    SHAPE_FACTS = 0xF00A
    OPTIONS = 0xF00B
    TEXT_BOX = 0xF00D
    PLACE_IN_GROUP = 0xF00F
    PLACE_ON_SLIDE = 0xF010
    SHAPE_DATA = 0xF011
    CONNECTOR_RULE = 0xF012
    MORE_OPTIONS = 0xF122


TAGGED = Kind.TAGS, Kind.BINARY_TAG, Kind.TAG_DATA  # The path to what later versions added.


class Record(NamedTuple):
    kind: int
    instance: int
    body: memoryview

    def children(self) -> Iterator["Record"]:
        offset = 0
        while offset + _HEADER.size <= len(self.body):
            record = record_at(self.body, offset)
            offset += _HEADER.size + len(record.body)
            yield record

    def all(self, *path: Kind) -> list["Record"]:
        found = [self]
        for kind in path:
            found = [record for parent in found for record in parent.children() if record.kind == kind]
        return found

    def first(self, *path: Kind) -> "Record | None":
        return next(iter(self.all(*path)), None)

    def numbers(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack_from("<" + layout, self.body)

    def text(self) -> str:
        return utf16(self.body)

    def strings(self) -> dict[int, str]:
        return {record.instance: record.text() for record in self.all(Kind.STRING)}


def utf16(data: memoryview) -> str:
    return str(data, "utf-16-le", "replace").partition("\0")[0]


def record_at(stream: memoryview, offset: int) -> Record:
    version, kind, size = _HEADER.unpack_from(stream, offset)
    return Record(kind, version >> 4, stream[offset + _HEADER.size : offset + _HEADER.size + size])


def live_records(stream: bytes, current_user: bytes) -> tuple[Record, dict[int, Record]]:
    """The document, and all that it refers to by ID. A quick save appends, so the file also holds deleted slides."""
    token, offset = struct.unpack_from("<II", current_user, 12)
    if token == _ENCRYPTED_TOKEN:
        raise encrypted()
    view = memoryview(stream)
    (document_id,) = record_at(view, offset).numbers("16xI")
    records: dict[int, Record] = {}
    while offset:
        earlier, directory = record_at(view, offset).numbers("8xII")
        words = (word for (word,) in struct.iter_unpack("<I", record_at(view, directory).body))
        for word in words:
            first, count = word & 0xFFFFF, word >> 20
            for identifier, position in zip(range(first, first + count), words, strict=False):
                if identifier not in records and position + _HEADER.size <= len(view):
                    records[identifier] = record_at(view, position)
        offset = earlier if earlier < offset else 0
    return records[document_id], records
