"""The shapes that are drawn on a slide, a master or a notes page of a .ppt file."""

import struct
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.drawing import omitted
from readroom.formats.documents.slides.binary.records import TAGGED, Kind, Record, utf16
from readroom.formats.documents.slides.binary.text import OTHER_TYPE, TITLE_TYPES, Resources, shape_text, text_type
from readroom.formats.documents.slides.deck import Connector, Role, Shape, background_picture
from readroom.formats.documents.slides.geometry import IDENTITY, Box, Transform, fitted

# The IDs of a shape's options.
_WORD_ART, _PICTURE, _FILL_TYPE, _ARROW_AT_START, _ARROW_AT_END = 0x00C0, 0x0104, 0x0180, 0x01D0, 0x01D1
_DESCRIPTION, _TABLE, _VISIBILITY = 0x0381, 0x039F, 0x03BF
_PICTURE_FILL, _HIDDEN = 3, 0x20002
_FOOTER_PLACEHOLDERS = range(7, 11)


class Page(NamedTuple):
    record: Record
    texts: list[list[Record]]  # Those of its placeholders, which PowerPoint may keep in the list of slides.


class Drawing:
    def __init__(self, page: Page, resources: Resources, is_master: bool = False) -> None:
        self._page, self._resources, self._is_master = page, resources, is_master
        self._arrows: dict[str, tuple[bool, bool]] = {}
        self.shapes = [shape for group in self._all(Kind.GROUP) for shape in self._group(group, IDENTITY)]
        if not is_master and any(_is_filled_with_picture(_options(back)) for back in self._all(Kind.SHAPE)):
            self.shapes.append(background_picture(resources.left_out))

    def connectors(self) -> list[Connector]:
        rules = (map(str, rule.numbers("4xIII")) for rule in self._all(Kind.RULES, Kind.CONNECTOR_RULE))
        return [Connector(start, end, *self._arrows.get(line, (False, False))) for start, end, line in rules]

    def _all(self, *path: Kind) -> list[Record]:
        return self._page.record.all(Kind.DRAWING, Kind.SHAPE_TREE, *path)

    def _group(self, group: Record, transform: Transform) -> Iterator[Shape]:
        own, *members = group.children()
        place, space, options = _box(own), own.first(Kind.GROUP_SPACE), _options(own)
        if place and space:
            transform = fitted(Box(*space.numbers("4i")), place).then(transform)
        shapes: list[Shape] = []
        for member in members:
            if member.kind == Kind.GROUP:
                shapes += self._group(member, transform)
            elif member.kind == Kind.SHAPE and not (self._is_master and _is_prompt(member)):
                shapes.append(self._shape(member, transform))
        if options.get(_TABLE, _NO_OPTION).value & 1:
            cells = [(shape.box, shape.text) for shape in shapes if shape.box and shape.box.width and shape.box.height]
            shapes = [_table(cells)] if cells else shapes
        for shape in shapes:
            shape.hidden |= _is_hidden(options)
            if shape.text:
                yield shape

    def _shape(self, record: Record, transform: Transform) -> Shape:
        options, box, left_out = _options(record), _box(record), self._resources.left_out
        identifier = str(record.all(Kind.SHAPE_FACTS)[0].numbers("I")[0])
        start, end = (bool(options.get(key, _NO_OPTION).value) for key in (_ARROW_AT_START, _ARROW_AT_END))
        self._arrows[identifier] = start, end
        contents = _contents(record)
        if reference := record.first(Kind.TEXT_BOX, Kind.TEXT_REFERENCE):
            contents = self._page.texts[reference.numbers("I")[0]]
        later_styles = record.first(Kind.SHAPE_DATA, *TAGGED, Kind.LIST_NUMBERING)
        text = shape_text(contents, later_styles, self._resources) or utf16(options.get(_WORD_ART, _NO_OPTION).data)
        description = utf16(options.get(_DESCRIPTION, _NO_OPTION).data)
        if record.first(Kind.SHAPE_DATA, Kind.OBJECT_REFERENCE):
            text = f"{omitted(left_out, 'embedded object', description)} {text}".strip()
        elif _PICTURE in options or _is_filled_with_picture(options):
            text = f"{omitted(left_out, 'picture', description)} {text}".strip()
        role = Role.TITLE if text_type(contents) in TITLE_TYPES else Role.CONTENT
        return Shape(
            text,
            box and transform.bounds(box),
            Role.FOOTER if _is_footer(record) else role,
            _is_hidden(options),
            identifier,
        )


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
    return options.get(_VISIBILITY, _NO_OPTION).value & _HIDDEN == _HIDDEN


def _is_filled_with_picture(options: dict[int, _Option]) -> bool:
    return options.get(_FILL_TYPE, _NO_OPTION).value == _PICTURE_FILL


def _contents(shape: Record) -> list[Record]:
    return [item for text_box in shape.all(Kind.TEXT_BOX) for item in text_box.children()]


def _is_footer(shape: Record) -> bool:
    if mark := shape.first(Kind.SHAPE_DATA, Kind.PLACEHOLDER):
        return mark.numbers("4xB")[0] in _FOOTER_PLACEHOLDERS
    return bool(shape.first(Kind.SHAPE_DATA, Kind.NEWER_FOOTER))


def _is_prompt(shape: Record) -> bool:
    is_placeholder = shape.first(Kind.SHAPE_DATA, Kind.PLACEHOLDER) or text_type(_contents(shape)) != OTHER_TYPE
    return bool(is_placeholder) or _is_footer(shape)


def _box(shape: Record) -> Box | None:
    if place := shape.first(Kind.PLACE_IN_GROUP):
        left, top, right, bottom = place.numbers("4i")
    elif place := shape.first(Kind.PLACE_ON_SLIDE):
        top, left, right, bottom = place.numbers("4h" if len(place.body) == 8 else "4i")
    else:
        return None
    return Box(min(left, right), min(top, bottom), max(left, right), max(top, bottom))


def _table(cells: list[tuple[Box, str]]) -> Shape:
    """A table is a group of rectangles. One that spans rows is repeated in each."""
    lefts, tops = sorted({box.left for box, _ in cells}), sorted({box.top for box, _ in cells})
    blocks.check_table_size(len(tops), len(lefts))
    rows = [[""] * len(lefts) for _ in tops]
    for box, text in cells:
        first = bisect_left(tops, box.top)
        for row in rows[first : max(first + 1, bisect_left(tops, box.bottom - box.height / 20))]:
            row[bisect_left(lefts, box.left)] = text
    right, bottom = max(box.right for box, _ in cells), max(box.bottom for box, _ in cells)
    return Shape(markup.table(rows), Box(lefts[0], tops[0], right, bottom))
