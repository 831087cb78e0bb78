"""The slides of a .ppt file: their shapes, tables, notes and comments."""

import io
import struct
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from readroom.formats.documents import markup
from readroom.formats.documents.document import damaged
from readroom.formats.documents.drawing import omitted
from readroom.formats.documents.slides.binary.records import Kind, Record, live_records, utf16
from readroom.formats.documents.slides.binary.text import TITLE_TYPES, Resources, shape_text, text_type
from readroom.formats.documents.slides.deck import (
    SLIDE_NUMBER,
    TODAY,
    Comment,
    Deck,
    Role,
    Shape,
    Slide,
    notes_text,
    template_shapes,
)
from readroom.formats.documents.slides.geometry import IDENTITY, Box, Transform, fitted

_SLIDES, _MASTERS, _NOTES = 0, 1, 2  # The instances of a slide list.
_WORD_ART, _PICTURE, _DESCRIPTION, _TABLE, _VISIBILITY = 0x00C0, 0x0104, 0x0381, 0x039F, 0x03BF
_HIDDEN_SHAPE, _HIDDEN_SLIDE, _SHOWS_MASTER = 0x20002, 0x4, 0x1
_FOOTER_PLACEHOLDERS = range(7, 11)
_SLIDE_FOOTERS = 3
_SMALLEST_SLIDE = 576  # One inch.
_SHOWS_DATE, _SHOWS_FOOTER = 0x5, 0x20
_TAGGED = Kind.TAGS, Kind.BINARY_TAG, Kind.TAG_DATA


class _Page(NamedTuple):
    record: Record
    texts: list[list[Record]]  # Those of its placeholders, which older versions keep in the slide list.


def read(data: bytes) -> Deck:
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as storage:
            streams = [storage.openstream(name).read() for name in ("PowerPoint Document", "Current User")]
        return _Presentation(*live_records(*streams)).deck()
    except (OSError, ValueError, LookupError, ArithmeticError, struct.error, RecursionError):
        raise damaged("PowerPoint") from None


class _Presentation:
    def __init__(self, document: Record, records: dict[int, Record]) -> None:
        self._document, self._records = document, records
        self._left_out: Counter[str] = Counter()
        self._masters, self._notes = dict(self._pages(_MASTERS)), dict(self._pages(_NOTES))
        self._master_shapes: dict[int, list[Shape]] = {}
        fonts = document.all(Kind.ENVIRONMENT, Kind.FONT_LIST, Kind.FONT)
        links = {
            facts.numbers("I")[0]: link.strings().get(1, "")
            for link in document.all(Kind.OBJECT_LIST, Kind.LINK)
            for facts in link.all(Kind.LINK_FACTS)
        }
        self._resources = Resources({font.instance: utf16(font.body[:64]) for font in fonts}, links, {}, self._left_out)
        self._footers = [item for item in document.all(Kind.FOOTERS) if item.instance == _SLIDE_FOOTERS]

    def deck(self) -> Deck:
        width, height, first_number = self._document.all(Kind.DOCUMENT_FACTS)[0].numbers("ii24xH")
        slides = [self._slide(page) for _, page in self._pages(_SLIDES)]
        return Deck(
            Box(0, 0, width, height) if min(width, height) >= _SMALLEST_SLIDE else None,
            slides,
            first_number,
            self._left_out,
        )

    def _pages(self, instance: int) -> list[tuple[int, _Page]]:
        pages: list[tuple[int, _Page]] = []
        for listing in self._document.all(Kind.SLIDE_LIST):
            for record in listing.children() if listing.instance == instance else ():
                if record.kind == Kind.SLIDE_ENTRY:
                    reference, identifier = record.numbers("I8xI")
                    pages.append((identifier, _Page(self._records[reference], [])))
                elif record.kind == Kind.TEXT_HEADER:
                    pages[-1][1].texts.append([record])
                elif pages and pages[-1][1].texts:
                    pages[-1][1].texts[-1].append(record)
        return pages

    def _slide(self, page: _Page) -> Slide:
        master, notes, flags = page.record.all(Kind.SLIDE_FACTS)[0].numbers("12xIIH")
        footers = self._set_fields(page.record)
        slide = Slide(self._shapes(page))
        shown = {shape.text for shape in slide.shapes}
        slide.shapes += (Shape(text, None, Role.FOOTER) for text in footers if text and text not in shown)
        if flags & _SHOWS_MASTER and master in self._masters:
            if master not in self._master_shapes:
                self._master_shapes[master] = template_shapes(self._shapes(self._masters[master], is_master=True))
            slide.shapes += self._master_shapes[master]
        if notes in self._notes:
            slide.notes = notes_text(self._shapes(self._notes[notes]))
        if settings := page.record.first(Kind.SHOW_SETTINGS):
            slide.hidden = bool(settings.numbers("10xH")[0] & _HIDDEN_SLIDE)
        for strings in map(Record.strings, page.record.all(*_TAGGED, Kind.COMMENT)):
            slide.comments.append(Comment(markup.comment(strings.get(0, ""), strings.get(1, ""))))
        return slide

    def _set_fields(self, slide: Record) -> list[str]:
        """Give the fields this slide's values, and return the footers that it shows."""
        strings, flags = {}, 0
        for footers in (slide.all(Kind.FOOTERS) or self._footers)[:1]:
            strings, (flags,) = footers.strings(), footers.all(Kind.FOOTER_FACTS)[0].numbers("2xH")
        date = strings.get(0, "") if flags & _SHOWS_DATE == _SHOWS_DATE else ""
        footer = strings.get(2, "") if flags & _SHOWS_FOOTER else ""
        self._resources.fields.update(
            {
                Kind.NUMBER_FIELD: SLIDE_NUMBER,
                Kind.TODAY_FIELD: TODAY,
                Kind.DATE_FIELD: date,
                Kind.FOOTER_FIELD: footer,
            }
        )
        return [date, footer]

    def _shapes(self, page: _Page, is_master: bool = False) -> list[Shape]:
        groups = page.record.all(Kind.DRAWING, Kind.SHAPE_TREE, Kind.GROUP)
        return [shape for group in groups for shape in self._group(group, page, is_master, IDENTITY)]

    def _group(self, group: Record, page: _Page, is_master: bool, transform: Transform) -> Iterator[Shape]:
        own, *members = group.children()
        place, space, options = _box(own), own.first(Kind.GROUP_SPACE), _options(own)
        if place and space:
            transform = fitted(Box(*space.numbers("4i")), place).then(transform)
        shapes: list[Shape] = []
        for member in members:
            if member.kind == Kind.GROUP:
                shapes += self._group(member, page, is_master, transform)
            elif member.kind == Kind.SHAPE and not (is_master and _is_prompt(member)):
                shapes.append(self._shape(member, page, transform))
        cells = [(shape.box, shape.text) for shape in shapes if shape.box and shape.box.width and shape.box.height]
        if cells and options.get(_TABLE, _NO_OPTION).value & 1:
            boxes = list(zip(*(box for box, _ in cells), strict=True))
            shapes = [Shape(_table(cells), Box(min(boxes[0]), min(boxes[1]), max(boxes[2]), max(boxes[3])))]
        for shape in shapes:
            shape.hidden |= _is_hidden(options)
            if shape.text:
                yield shape

    def _shape(self, record: Record, page: _Page, transform: Transform) -> Shape:
        options, box = _options(record), _box(record)
        contents = [item for text_box in record.all(Kind.TEXT_BOX) for item in text_box.children()]
        if reference := record.first(Kind.TEXT_BOX, Kind.TEXT_REFERENCE):
            contents = page.texts[reference.numbers("I")[0]]
        text = shape_text(
            contents, record.first(Kind.SHAPE_DATA, *_TAGGED, Kind.LIST_NUMBERING), self._resources
        ) or utf16(options.get(_WORD_ART, _NO_OPTION).data)
        description = utf16(options.get(_DESCRIPTION, _NO_OPTION).data)
        if record.first(Kind.SHAPE_DATA, Kind.OBJECT_REFERENCE):
            text = f"{omitted(self._left_out, 'embedded object', description)} {text}".strip()
        elif _PICTURE in options:
            text = f"{omitted(self._left_out, 'picture', description)} {text}".strip()
        role = Role.TITLE if text_type(contents) in TITLE_TYPES else Role.CONTENT
        if (mark := record.first(Kind.SHAPE_DATA, Kind.PLACEHOLDER)) and mark.numbers("4xB")[0] in _FOOTER_PLACEHOLDERS:
            role = Role.FOOTER
        return Shape(text, box and transform.bounds(box), role, _is_hidden(options))


class _Option(NamedTuple):
    value: int
    data: memoryview


_NO_OPTION = _Option(0, memoryview(b""))


def _options(shape: Record) -> dict[int, _Option]:
    """An option with its top bit set gives the size of its data, which follows the list."""
    options: dict[int, _Option] = {}
    for table in shape.all(Kind.OPTIONS) + shape.all(Kind.MORE_OPTIONS):
        offset = 6 * table.instance
        for key, value in struct.iter_unpack("<HI", table.body[:offset]):
            size = value if key & 0x8000 else 0
            options.setdefault(key & 0x3FFF, _Option(value, table.body[offset : offset + size]))
            offset += size
    return options


def _is_hidden(options: dict[int, _Option]) -> bool:
    return options.get(_VISIBILITY, _NO_OPTION).value & _HIDDEN_SHAPE == _HIDDEN_SHAPE


def _is_prompt(shape: Record) -> bool:
    return shape.first(Kind.SHAPE_DATA, Kind.PLACEHOLDER) is not None


def _box(shape: Record) -> Box | None:
    if place := shape.first(Kind.PLACE_IN_GROUP):
        left, top, right, bottom = place.numbers("4i")
    elif place := shape.first(Kind.PLACE_ON_SLIDE):
        top, left, right, bottom = place.numbers("4h" if len(place.body) == 8 else "4i")
    else:
        return None
    return Box(min(left, right), min(top, bottom), max(left, right), max(top, bottom))


def _table(cells: list[tuple[Box, str]]) -> str:
    """A table is a group of rectangles. One that spans rows is repeated in each."""
    lefts, tops = sorted({box.left for box, _ in cells}), sorted({box.top for box, _ in cells})
    rows = [[""] * len(lefts) for _ in tops]
    for box, text in cells:
        first = bisect_left(tops, box.top)
        for row in rows[first : max(first + 1, bisect_left(tops, box.bottom - box.height / 20))]:
            row[bisect_left(lefts, box.left)] = text
    return markup.table(rows)
