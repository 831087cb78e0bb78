"""What an .xls holds beside its cells: notes, text boxes, pictures, controls and links."""

import re
import struct
from collections import Counter
from collections.abc import Sequence

from readroom.formats.documents import markup
from readroom.formats.documents.workbook.binary.fields import Fields, with_runs
from readroom.formats.documents.workbook.binary.xls_records import Continued
from readroom.formats.documents.workbook.cell_text import rich_text
from readroom.formats.documents.workbook.model import Comment, Drawing, Font, Position, Sheet

_NOTE, _OBJECT, _SHAPE, _OBJECT_TEXT = 0x1C, 0x5D, 0xEC, 0x1B6
_PICTURE, _CHECK_BOX, _OPTION_BUTTON, _LIST, _NOTE_BOX = 8, 11, 12, 18, 25
_CHECKED = re.compile(rb"\x12\x00\x08\x00\x01\x00")
_CONTAINER, _PROPERTIES, _ANCHOR = 0x0F, 0xF00B, 0xF010
_HAS_DATA, _DESCRIPTION, _WORD_ART = 0x8000, 0x381, 0xC0
_HAS_TARGET, _HAS_LOCATION, _HAS_LABEL, _HAS_FRAME, _TARGET_IS_TEXT = 0x01, 0x08, 0x10, 0x80, 0x100
_URL_CLASS, _FILE_CLASS = b"\xe0\xc9\xea\x79", b"\x03\x03\x00\x00"


class ObjectReader:
    """An object is a shape, then a record with its kind, and then its text or its chart."""

    def __init__(self, sheet: Sheet, fonts: Sequence[Font], unread: Counter[str]) -> None:
        self._sheet, self._fonts, self._unread = sheet, fonts, unread
        self._anchor: Position | None = None
        self._description = self._word_art = self._mark = ""
        self._kind = self._identifier = 0
        self._notes: dict[int, str] = {}

    def add(self, text: str) -> None:
        self._sheet.drawings.append(Drawing(self._anchor, text))

    def read(self, kind: int, record: bytes, more: Sequence[bytes]) -> None:
        if kind == _SHAPE:
            self._read_shape(record + b"".join(more))
        elif kind == _OBJECT:
            self._read_object(record)
            self._read_shape(b"".join(more))  # In a long drawing, the next shape comes as a continuation.
        elif kind == _OBJECT_TEXT:
            self._read_text(record, more)
        elif kind == _NOTE:
            fields = Fields(record)
            row, column, _, identifier = fields.unpack("4H")
            self._sheet.comments.append(Comment(row + 1, column + 1, fields.text(), self._notes.get(identifier, "")))

    def _read_shape(self, data: bytes) -> None:
        position = 0
        while position + 8 <= len(data):
            options, kind, size = struct.unpack_from("<HHI", data, position)
            position += 8
            if options & _CONTAINER == _CONTAINER:
                continue
            body = data[position : position + size]
            position += size
            if kind == _ANCHOR and len(body) >= 8:
                column, row = struct.unpack_from("<2xH2xH", body)
                self._anchor = (row + 1, column + 1)
            elif kind == _PROPERTIES:
                texts = _text_properties(body, options >> 4)
                self._description = texts.get(_DESCRIPTION, "")
                self._word_art = texts.get(_WORD_ART, "")

    def _read_object(self, record: bytes) -> None:
        self._kind, self._identifier = Fields(record, 4).unpack("HH")
        self._mark = ""
        if self._kind == _PICTURE:
            self._unread["picture"] += 1
            self.add(markup.picture(self._description))
        elif self._word_art:
            self.add(self._word_art)
        elif self._kind == _LIST:
            self._unread["list control"] += 1
        elif self._kind in (_CHECK_BOX, _OPTION_BUTTON):
            self._mark = "☒ " if _CHECKED.search(record) else "☐ "

    def _read_text(self, record: bytes, more: Sequence[bytes]) -> None:
        length, runs_size = Fields(record, 10).unpack("HH")
        fields = Continued([record, *more], len(record))
        text = fields.characters(length)
        rest = fields.rest()
        runs_size = runs_size if length else 0
        runs = b"".join(rest[start : start + 4] for start in range(0, runs_size, 8))
        text = rich_text(with_runs(text, runs, self._fonts))
        if self._kind == _NOTE_BOX:
            self._notes[self._identifier] = text
        else:
            self.add(self._mark + text)
        self._read_shape(rest[runs_size:])


def _text_properties(body: bytes, count: int) -> dict[int, str]:
    """The data of a shape's long properties follows the list of them, in its order."""
    texts, position = {}, 6 * count
    for identifier, size in struct.iter_unpack("<HI", body[: min(position, len(body) // 6 * 6)]):
        if identifier & _HAS_DATA:
            texts[identifier & 0x3FFF] = _terminated(body[position : position + size])
            position += size
    return texts


def _terminated(data: bytes) -> str:
    return data.decode("utf-16-le", "replace").partition("\0")[0]


def link_of(fields: Fields) -> str:
    """The address of a Hyperlink Object of [MS-OSHARED]."""
    (flags,) = fields.unpack("20xI")
    for flag in (_HAS_LABEL, _HAS_FRAME):
        if flags & flag:
            fields.wide_text()
    address = ""
    if flags & _HAS_TARGET:
        address = fields.wide_text().rstrip("\0") if flags & _TARGET_IS_TEXT else _target(fields)
    return f"{address}#{fields.wide_text().rstrip(chr(0))}" if flags & _HAS_LOCATION and fields else address


def _target(fields: Fields) -> str:
    kind = fields.take(16)[:4]
    if kind == _URL_CLASS:
        return _terminated(fields.take(fields.number(4)))
    if kind != _FILE_CLASS:
        fields.position = len(fields.data)
        return ""
    parents = fields.number(2)
    path = fields.take(fields.number(4)).rstrip(b"\0").decode("cp1252", "replace")
    fields.take(24)
    if size := fields.number(4):
        path = _terminated(fields.take(size)[6:])
    return "".join(["../"] * parents) + path
