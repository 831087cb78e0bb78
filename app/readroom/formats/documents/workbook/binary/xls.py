"""Workbooks of Excel 97 to 2003."""

import io
import struct
from collections.abc import Iterator, Sequence
from itertools import takewhile

import olefile

from readroom.formats.documents.workbook.binary.fields import Fields, error_value, font_of, packed_number, with_runs
from readroom.formats.documents.workbook.binary.formulas import Names, SheetFormulas, Source, Tokens
from readroom.formats.documents.workbook.binary.xls_charts import chart_text
from readroom.formats.documents.workbook.binary.xls_objects import ObjectReader, link_of
from readroom.formats.documents.workbook.binary.xls_records import BEGIN, END, Continued, Record, records
from readroom.formats.documents.workbook.margins import add_margins
from readroom.formats.documents.workbook.model import Drawing, Font, Sheet, Value, Workbook
from readroom.formats.documents.workbook.references import Area
from readroom.formats.documents.workbook.styles import DEFAULT_STYLE, cell_styles

_SHEET_SPANS, _NAME, _DATES_FROM_1904, _OTHER_NAME, _PASSWORD, _FONT = 0x17, 0x18, 0x22, 0x23, 0x2F, 0x31
_SHEET, _STYLE, _STRINGS, _SOURCE, _FORMAT = 0x85, 0xE0, 0xFC, 0x1AE, 0x41E
_FORMULA, _PACKED_RUN, _RICH_TEXT, _SHARED_TEXT, _REAL, _TEXT = 0x06, 0xBD, 0xD6, 0xFD, 0x203, 0x204
_BOOLEAN_OR_ERROR, _FORMULA_TEXT, _ROW, _ARRAY, _PACKED, _SHARED_FORMULA = 0x205, 0x207, 0x208, 0x221, 0x27E, 0x4BC
_HEADER, _FOOTER, _COLUMNS, _MERGES, _LINK, _MORE_MARGINS = 0x14, 0x15, 0x7D, 0xE5, 0x1B8, 0x89C
_CELLS = frozenset((_FORMULA, _RICH_TEXT, _SHARED_TEXT, _REAL, _TEXT, _BOOLEAN_OR_ERROR, _PACKED))
_VERSION_8 = b"\x00\x06"
_THIS_BOOK, _ADD_IN = 0x0401, 0x3A01
_CHART_SHEET, _MODULE = 2, 6
_HIDDEN_ROW = 0x20
_CONDITION, _HAS_NUMBER_FORMAT, _HAS_FONT, _STRUCK = 0x1B1, 1 << 25, 1 << 26, 0x80
_CELL, _SIGNED, _DOUBLE = struct.Struct("<HHH"), struct.Struct("<i"), struct.Struct("<d")


def workbook_stream(data: bytes) -> bytes:
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        name = "Workbook" if container.exists("Workbook") else "Book"
        if container.get_size(name) > len(data):
            raise ValueError("a stream is larger than its file")  # Its chain of sectors may be a loop.
        return container.openstream(name).read()


def is_excel_97(stream: bytes) -> bool:
    return stream[:2] == BEGIN.to_bytes(2, "little") and stream[4:6] == _VERSION_8


def has_password(stream: bytes) -> bool:
    return any(kind == _PASSWORD for kind, _, _ in takewhile(lambda record: record[0] != END, records(stream, 0)))


def read_xls(stream: bytes, with_formulas: bool) -> Workbook:
    book = _Book(stream, with_formulas)
    end = 0
    for start, kind, sheet in sorted(book.sections, key=lambda section: section[0]):
        if start <= end:
            raise ValueError("two sheets start at one place")
        end = start
        section = records(stream, start)
        if next(section)[0] != BEGIN:
            raise ValueError("a sheet does not start where it should")
        if kind == _CHART_SHEET:
            sheet.drawings.append(Drawing(None, chart_text(section, book.names)))
        else:
            _SheetReader(book, sheet).read(section)
    return book.workbook


class _Book:
    """The first section, with what the sheets share."""

    def __init__(self, stream: bytes, with_formulas: bool) -> None:
        self.with_formulas = with_formulas
        self.workbook, self.names = Workbook(), Names(is_xlsb=False)
        self.sections: list[tuple[int, int, Sheet]] = []
        self.fonts: list[Font] = []
        self.strings: list[str] = []
        self._codes: dict[int, str] = {}
        self._uses: list[tuple[int, int]] = []
        self._dates_from_1904 = False
        for kind, record, more in records(stream, 0):
            if kind == END:
                break
            self._read_style(kind, record)
            self._read_names(kind, Fields(record + b"".join(more)))
            if kind == _STRINGS:
                strings, count = Continued([record, *more], 8), Fields(record, 4).number(4)
                while strings and len(self.strings) < count:
                    self.strings.append(strings.string(self.fonts))
        self.styles = dict(enumerate(cell_styles(self._uses, self._codes, self.fonts, self._dates_from_1904)))

    def _read_style(self, kind: int, record: bytes) -> None:
        if kind == _DATES_FROM_1904:
            self._dates_from_1904 = bool(record[0])
        elif kind == _FONT:
            self.fonts.append(font_of(record, 8, Fields(record, 14).text(1)))
            if len(self.fonts) == 4:
                self.fonts.append(Font())  # No font has the number 4.
        elif kind == _FORMAT:
            self._codes[Fields(record).number(2)] = Fields(record, 2).text()
        elif kind == _STYLE:
            font, number_format = Fields(record).unpack("HH")
            self._uses.append((number_format, font))

    def _read_names(self, kind: int, fields: Fields) -> None:
        names = self.names
        if kind == _SHEET:
            start, state, sheet_kind = fields.unpack("IBB")
            names.own.sheets.append(fields.text(1))
            if sheet_kind != _MODULE:
                self.workbook.sheets.append(Sheet(names.own.sheets[-1], hidden=state & 3 != 0))
                self.sections.append((start, sheet_kind, self.workbook.sheets[-1]))
        elif kind == _NAME:
            names.own.names.append(Fields(fields.data, 14).characters(fields.data[3]))
        elif kind == _SOURCE:
            count, length = fields.unpack("HH")
            if length in (_THIS_BOOK, _ADD_IN):
                names.sources.append(names.own if length == _THIS_BOOK else Source("", [], []))
            else:
                fields.characters(length)
                names.sources.append(names.other_book([fields.text() for _ in range(count)]))
        elif kind == _OTHER_NAME and names.sources:
            names.sources[-1].names.append(Fields(fields.data, 6).text(1))
        elif kind == _SHEET_SPANS:
            names.sheet_spans = [fields.unpack("Hhh") for _ in range(fields.number(2))]


def _area(fields: Fields, layout: str = "4H") -> Area:
    top, bottom, left, right = fields.unpack(layout)
    return Area.from_zero(top, left, bottom, right)


def _tokens(record: bytes, start: int) -> Tokens:
    fields = Fields(record, start)
    return Tokens(fields.take(fields.number(2)), record[fields.position :])


def _strikes_through(condition: Fields) -> bool:
    parts, has_own_code = condition.unpack("6xIH")
    if parts & _HAS_NUMBER_FORMAT:
        size = condition.number(2)
        condition.take(max(0, size - 2) if has_own_code & 1 else 0)
    if not parts & _HAS_FONT:
        return False
    effects, unchanged = condition.unpack("68xI16xI")
    return bool(effects & ~unchanged & _STRUCK)


class _SheetReader:
    def __init__(self, book: _Book, sheet: Sheet) -> None:
        self._book, self._sheet = book, sheet
        self._formulas = SheetFormulas(book.names, book.with_formulas)
        self._objects = ObjectReader(sheet, book.fonts, book.workbook.unread)
        self._margins = [""] * 6
        self._margin_flags = 0

    def read(self, section: Iterator[Record]) -> None:
        book, sheet = self._book, self._sheet
        row, column, style = 1, 1, DEFAULT_STYLE
        for kind, record, more in section:
            if kind in _CELLS:
                row, column, number = _CELL.unpack_from(record)
                row, column, style = row + 1, column + 1, book.styles.get(number, DEFAULT_STYLE)
                sheet.add_stored(row, column, self._value(kind, record, more), style)
                if kind == _FORMULA:
                    self._formulas.add(row, column, _tokens(record, 20))
            elif kind == _PACKED_RUN:
                row, first, _ = _CELL.unpack_from(record)
                for column, (number, packed) in enumerate(struct.iter_unpack("<Hi", record[4:-2]), first + 1):
                    sheet.add_stored(row + 1, column, packed_number(packed), book.styles.get(number, DEFAULT_STYLE))
            elif kind == _FORMULA_TEXT:
                sheet.add_stored(row, column, Continued([record, *more]).string(), style)
            elif kind == _SHARED_FORMULA:
                self._formulas.shared[row, column] = _tokens(record, 8)
            elif kind == _ARRAY:
                self._formulas.arrays[row, column] = (_area(Fields(record), "HHBB"), _tokens(record, 12))
            elif kind == BEGIN:
                self._objects.add(chart_text(section, book.names))
            elif kind == END:
                break
            elif not self._read_layout(kind, record):
                self._objects.read(kind, record, more)
        self._formulas.write_to(sheet, book.workbook.unread)
        add_margins(sheet, self._margins, bool(self._margin_flags & 1), bool(self._margin_flags & 2))

    def _value(self, kind: int, record: bytes, more: Sequence[bytes]) -> Value:
        if kind == _SHARED_TEXT:
            return self._book.strings[int.from_bytes(record[6:10], "little")]
        if kind == _PACKED:
            return packed_number(_SIGNED.unpack_from(record, 6)[0])
        if kind == _BOOLEAN_OR_ERROR:
            return error_value(record[6]) if record[7] else bool(record[6])
        if kind in (_TEXT, _RICH_TEXT):
            fields = Continued([record, *more], 6)
            return with_runs(fields.string(), fields.rest()[2:], self._book.fonts)
        if kind == _FORMULA and record[12:14] == b"\xff\xff":
            # Text comes in a record of its own.
            results: dict[int, Value] = {1: bool(record[8]), 2: error_value(record[8])}
            return results.get(record[6], "")
        number: float = _DOUBLE.unpack_from(record, 6)[0]
        return number

    def _read_layout(self, kind: int, record: bytes) -> bool:
        sheet, fields = self._sheet, Fields(record)
        if kind == _ROW:
            if record[12] & _HIDDEN_ROW:
                row = fields.number(2) + 1
                sheet.hidden_rows.add(row, row)
        elif kind == _COLUMNS:
            first, last, width, _, flags = fields.unpack("4HB")
            if flags & 1 or not width:
                sheet.hidden_columns.add(first + 1, last + 1)
        elif kind == _MERGES:
            sheet.merged += [_area(fields) for _ in range(fields.number(2))]
        elif kind == _LINK:
            sheet.links.append((_area(fields), link_of(fields)))
        elif kind in (_HEADER, _FOOTER):
            self._margins[kind - _HEADER] = fields.text() if len(record) > 2 else ""
        elif kind == _CONDITION:
            if _strikes_through(fields):
                self._book.workbook.note_conditional_strike()
        elif kind == _MORE_MARGINS:
            self._margin_flags, *lengths = fields.unpack("28x5H")
            self._margins[2:] = [fields.text() if length else "" for length in lengths]
        else:
            return False
        return True
