"""Binary workbooks: the parts of an .xlsx, with records in place of XML."""

import struct
from collections.abc import Iterator

from readroom.formats.documents.package import Package
from readroom.formats.documents.workbook.binary.fields import Fields, error_value, font_of, packed_number, with_runs
from readroom.formats.documents.workbook.binary.formulas import Names, SheetFormulas, Source, Tokens
from readroom.formats.documents.workbook.cell_text import rich_text
from readroom.formats.documents.workbook.margins import add_margins
from readroom.formats.documents.workbook.model import Comment, Font, Sheet, Value, Workbook
from readroom.formats.documents.workbook.references import LAST_COLUMN, Area
from readroom.formats.documents.workbook.styles import DEFAULT_STYLE, cell_styles
from readroom.formats.documents.workbook.xlsx.attachments import link_address, read_drawings, read_people, read_threads

_ROW, _BLANK, _PACKED, _ERROR, _BOOLEAN, _REAL, _TEXT, _SHARED_TEXT = range(8)
_FORMULA_RESULTS = {8: _TEXT, 9: _REAL, 10: _BOOLEAN, 11: _ERROR}
_SHORT_OFFSET, _LAST_SHORT = 11, 18  # The same kinds of cell, in the column after the one before.
_STRING_ITEM, _NAME, _FONT, _FORMAT, _STYLE, _COLUMNS, _RICH_TEXT = 19, 39, 43, 44, 47, 60, 62
_END_OF_CELLS, _PROPERTIES, _SHEET, _MERGE = 146, 153, 156, 176
_OTHER_BOOK, _THIS_BOOK, _THIS_SHEET, _SHEET_NAMES, _ADD_IN_NAME, _SHEET_SPANS = 355, 357, 358, 359, 361, 362
_ARRAY, _SHARED_FORMULA, _MARGINS, _LINK, _OTHER_NAME = 426, 427, 479, 494, 577
_BEGIN_CELLS, _BEGIN_CELL_STYLES, _AUTHOR, _COMMENT, _COMMENT_TEXT = 145, 617, 632, 635, 637
_CONDITIONAL_STYLE, _ADD_IN, _SPARKLINE = 507, 667, 1043
_STRIKE_PROPERTY = b"\x1d\x00\x05\x00\x01"
_HIDDEN_ROW = 0x10
_TWO_NUMBERS, _NUMBER, _SIGNED, _DOUBLE = (struct.Struct(layout) for layout in ("<II", "<I", "<i", "<d"))


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """A record's type and size are written in groups of seven bits."""
    position, end = 0, len(data)
    while position < end:
        kind = data[position]
        if kind & 0x80:
            position += 1
            kind = kind & 0x7F | data[position] << 7
        size = byte = data[position + 1]
        position += 2
        if byte & 0x80:
            size &= 0x7F
            for shift in (7, 14, 21):
                byte = data[position]
                position += 1
                size |= (byte & 0x7F) << shift
                if not byte & 0x80:
                    break
        yield kind, data[position : position + size]
        position += size


def _area(fields: Fields) -> Area:
    top, bottom, left, right = fields.unpack("4I")
    return Area.from_zero(top, left, bottom, right)


def _tokens(fields: Fields) -> Tokens:
    return Tokens(fields.take(fields.number(4)), fields.take(fields.number(4)))


def read_xlsb(package: Package, main: str, with_formulas: bool) -> Workbook:
    return _Reader(package, main, with_formulas).read()


class _Reader:
    def __init__(self, package: Package, main: str, with_formulas: bool) -> None:
        self._package, self._main, self._with_formulas = package, main, with_formulas
        self._workbook, self._names = Workbook(), Names(is_xlsb=True)
        self._dates_from_1904 = False
        self._sheet_identifiers: list[str] = []
        self._fonts: list[Font] = []
        for kind, record in _records(package.read(main)):
            self._read_book_record(kind, Fields(record))
        self._read_styles()
        strings = self._related_records(main, "sharedStrings")
        self._strings = [self._rich_text(Fields(record)) for kind, record in strings if kind == _STRING_ITEM]

    def read(self) -> Workbook:
        package, workbook = self._package, self._workbook
        if not workbook.sheets:
            raise ValueError("not a workbook")
        people = read_people(package, self._main)
        for sheet, identifier in zip(workbook.sheets, self._sheet_identifiers, strict=True):
            if part := package.target(self._main, identifier):
                self._read_sheet(part, sheet)
                self._read_notes(part, sheet)
                read_threads(package, part, sheet, people)
                read_drawings(package, part, sheet, workbook)
            elif identifier:
                workbook.note_missing(sheet)
        return workbook

    def _related_records(self, part: str, kind: str) -> Iterator[tuple[int, bytes]]:
        for name in self._package.related(part, kind):
            yield from _records(self._package.read(name))

    def _read_book_record(self, kind: int, fields: Fields) -> None:
        names = self._names
        if kind == _PROPERTIES:
            self._dates_from_1904 = bool(fields.number(1) & 1)
        elif kind == _SHEET:
            state, _ = fields.unpack("II")
            self._sheet_identifiers.append(fields.wide_text())
            names.own.sheets.append(fields.wide_text())
            self._workbook.sheets.append(Sheet(names.own.sheets[-1], hidden=state != 0))
        elif kind == _NAME:
            names.own.names.append(Fields(fields.data, 9).wide_text())
        elif kind in (_THIS_BOOK, _THIS_SHEET):
            names.sources.append(names.own)
        elif kind == _ADD_IN:
            names.sources.append(Source("", [], []))
        elif kind == _ADD_IN_NAME:
            names.sources[-1].names.append(fields.wide_text())
        elif kind == _OTHER_BOOK:
            names.sources.append(self._other_book(fields.wide_text()))
        elif kind == _SHEET_SPANS:
            names.sheet_spans = [fields.unpack("Iii") for _ in range(fields.number(4))]

    def _other_book(self, identifier: str) -> Source:
        source = self._names.other_book([])
        part = self._package.target(self._main, identifier)
        for kind, record in _records(self._package.read(part) if part and self._with_formulas else b""):
            fields = Fields(record)
            if kind == _SHEET_NAMES:
                source.sheets.extend(fields.wide_text() for _ in range(fields.number(4)))
            elif kind == _OTHER_NAME:
                source.names.append(fields.wide_text())
        return source

    def _read_styles(self) -> None:
        codes: dict[int, str] = {}
        uses: list[tuple[int, int]] = []
        for kind, record in self._related_records(self._main, "styles"):
            if kind == _FORMAT:
                codes[Fields(record).number(2)] = Fields(record, 2).wide_text()
            elif kind == _FONT:
                self._fonts.append(font_of(record, 6, Fields(record, 21).wide_text()))
            elif kind == _BEGIN_CELL_STYLES:
                uses.clear()  # Those before it belong to named styles.
            elif kind == _CONDITIONAL_STYLE and _STRIKE_PROPERTY in record:
                self._workbook.note_conditional_strike()
            elif kind == _STYLE:
                uses.append(Fields(record, 2).unpack("HH"))
        self._styles = cell_styles(uses, codes, self._fonts, self._dates_from_1904)

    def _rich_text(self, fields: Fields) -> str:
        has_runs, text = fields.number(1) & 1, fields.wide_text()
        return with_runs(text, fields.take(4 * fields.number(4)), self._fonts) if has_runs else text

    def _read_sheet(self, part: str, sheet: Sheet) -> None:
        records = _records(self._package.read(part))
        for kind, record in records:
            fields = Fields(record)
            if kind == _BEGIN_CELLS:
                self._read_cells(records, sheet)
            elif kind == _COLUMNS:
                first, last, width, _, flags = fields.unpack("4IH")
                if flags & 1 or not width:
                    sheet.hidden_columns.add(first + 1, min(last + 1, LAST_COLUMN))
            elif kind == _MERGE:
                sheet.merged.append(_area(fields))
            elif kind == _LINK:
                area = _area(fields)
                sheet.links.append((area, link_address(self._package, part, fields.wide_text(), fields.wide_text())))
            elif kind == _MARGINS:
                flags = fields.number(2)
                add_margins(sheet, [fields.wide_text() for _ in range(6)], bool(flags & 1), bool(flags & 2))
            elif kind == _SPARKLINE:
                self._workbook.unread["sparkline"] += 1

    def _read_cells(self, records: Iterator[tuple[int, bytes]], sheet: Sheet) -> None:
        formulas, styles = SheetFormulas(self._names, self._with_formulas), dict(enumerate(self._styles))
        row = column = 0
        for kind, record in records:
            if kind == _ROW:
                row, column = _NUMBER.unpack_from(record)[0] + 1, 0
                if record[11] & _HIDDEN_ROW:
                    sheet.hidden_rows.add(row, row)
            elif kind <= _LAST_SHORT or kind == _RICH_TEXT:
                if _SHORT_OFFSET < kind <= _LAST_SHORT:
                    kind, record = kind - _SHORT_OFFSET, _NUMBER.pack(column) + record
                column, style = _TWO_NUMBERS.unpack_from(record)
                column += 1
                value, end = self._value(_FORMULA_RESULTS.get(kind, kind), record)
                sheet.add_stored(row, column, value, styles.get(style & 0xFFFFFF, DEFAULT_STYLE))
                if kind in _FORMULA_RESULTS:
                    formulas.add(row, column, _tokens(Fields(record, end + 2)))
            elif kind == _SHARED_FORMULA:
                formulas.shared[row, column] = _tokens(Fields(record, 16))
            elif kind == _ARRAY:
                formulas.arrays[row, column] = (_area(Fields(record)), _tokens(Fields(record, 17)))
            elif kind == _END_OF_CELLS:
                return formulas.write_to(sheet, self._workbook.unread)
        raise ValueError("a sheet ends too soon")

    def _value(self, kind: int, record: bytes) -> tuple[Value, int]:
        """A cell's value, and where it ends in the record."""
        if kind == _PACKED:
            return packed_number(_SIGNED.unpack_from(record, 8)[0]), 12
        if kind == _SHARED_TEXT:
            return self._strings[_NUMBER.unpack_from(record, 8)[0]], 12
        if kind == _REAL:
            return _DOUBLE.unpack_from(record, 8)[0], 16
        if kind == _BLANK:
            return "", 8
        if kind in (_BOOLEAN, _ERROR):
            return bool(record[8]) if kind == _BOOLEAN else error_value(record[8]), 9
        fields = Fields(record, 8)
        return fields.wide_text() if kind == _TEXT else self._rich_text(fields), fields.position

    def _read_notes(self, part: str, sheet: Sheet) -> None:
        authors: list[str] = []
        author, area = "", Area(1, 1, 1, 1)
        for kind, record in self._related_records(part, "comments"):
            fields = Fields(record)
            if kind == _AUTHOR:
                authors.append(fields.wide_text())
            elif kind == _COMMENT:
                author, area = authors[fields.number(4)], _area(fields)
            elif kind == _COMMENT_TEXT:
                sheet.comments.append(Comment(area.top, area.left, author, rich_text(self._rich_text(fields))))
