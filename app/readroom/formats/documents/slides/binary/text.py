"""The text of a shape in a .ppt file. Styles, fields and links are stored apart, by their positions in it."""

import contextlib
import io
import struct
from collections import Counter
from itertools import groupby, pairwise
from typing import NamedTuple

from readroom.formats.documents import markup
from readroom.formats.documents.slides.binary.records import Kind, Record
from readroom.formats.documents.spans import Look, Span, render
from readroom.formats.documents.text_bodies import Bullet, Numbering, list_item, private_symbols

TITLE_TYPES, OTHER_TYPE = (0, 6), 4
_BULLETED_TYPES = (1, 7, 8)
_DEEPEST_LEVEL = 8
# The bits of a style's mask that say a field is present, and the field's layout, in the order of storage.
_BULLET, _TABS = 0xF, 0x100000
_PARAGRAPH_FIELDS = (
    {_BULLET: "H", 0x80: "H", 0x10: "H", 0x40: "H", 0x20: "I"}
    | dict.fromkeys((0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000), "H")
    | {_TABS: "H", 0x10000: "H", 0xE0000: "H", 0x200000: "H"}
)
_STYLE, _FONT, _SYMBOL_FONT, _SHIFT = 0xFFFF, 0x10000, 0x800000, 0x80000
_RUN_FIELDS = {
    _STYLE: "H",
    _FONT: "H",
    0x200000: "H",
    0x400000: "H",
    _SYMBOL_FONT: "H",
    0x20000: "H",
    0x40000: "I",
    _SHIFT: "h",
}
_MASK = 0
_IS_NUMBERED, _SCHEME = 0x2000000, 0x1000000
_LATER_FIELDS = ({0x800000: "H", _IS_NUMBERED: "H", _SCHEME: "I"}, {0x100000: "I"}, {0x40: "H", 0x20: "I"})
_SCHEMES = (
    "alphaLcPeriod", "alphaUcPeriod", "arabicParenR", "arabicPeriod", "romanLcParenBoth", "romanLcParenR",
    "romanLcPeriod", "romanUcPeriod", "alphaLcParenBoth", "alphaLcParenR", "alphaUcParenBoth", "alphaUcParenR",
    "arabicParenBoth", "arabicPlain", "romanUcParenBoth", "romanUcParenR", "ea1ChsPlain", "ea1ChsPeriod",
    "circleNumDbPlain", "circleNumWdWhitePlain", "circleNumWdBlackPlain", "ea1ChtPlain", "ea1ChtPeriod",
)  # fmt: skip


class Resources(NamedTuple):
    fonts: dict[int, str]
    links: dict[int, str]
    fields: dict[int, str]  # By the kind of their record.
    left_out: Counter[str]


class _Style(NamedTuple):
    level: int
    mask: int
    fields: dict[int, int]


_PLAIN = _Style(0, 0, {})


def text_type(records: list[Record]) -> int:
    return next((record.numbers("I")[0] for record in records if record.kind == Kind.TEXT_HEADER), OTHER_TYPE)


def shape_text(records: list[Record], later_styles: Record | None, resources: Resources) -> str:
    units = _code_units(records)
    paragraph_styles, run_styles = _styles(records, len(units))
    addresses = _addresses(records, resources, len(units))
    fields = {
        record.numbers("I")[0]: resources.fields[record.kind] for record in records if record.kind in resources.fields
    }
    bulleted = text_type(records) in _BULLETED_TYPES
    numbering, schemes = Numbering(resources.left_out), _number_schemes(later_styles)
    lines, start = [], 0
    for paragraph in units.split("\r"):
        runs = []
        for (style, address), group in groupby(
            range(start, start + len(paragraph)), lambda at: (run_styles[at], addresses[at])
        ):
            text = "".join(fields.get(at, units[at]) for at in group)
            runs.append(
                _run(
                    text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace"), style, address, resources
                )
            )
        if text := render(runs).strip():
            style = paragraph_styles[start]
            has_bullet = style.fields[_BULLET] & 1 if style.mask & 1 else bulleted
            # Four spare bits of a run's style say which of the later styles is its own.
            bullet = schemes.get(run_styles[start].fields.get(_STYLE, 0) >> 10 & 0xF, Bullet("- "))
            level = min(style.level, _DEEPEST_LEVEL)
            lines.append(list_item(level, numbering.marker(level, bullet if has_bullet else Bullet()), text))
        start += len(paragraph) + 1
    return "\n".join(lines)


def _code_units(records: list[Record]) -> str:
    """Positions count UTF-16 code units, so surrogates stay apart for now."""
    for record in records:
        if record.kind == Kind.TEXT_LATIN1:
            return str(record.body, "latin-1")
        if record.kind == Kind.TEXT_UTF16:
            return "".join(map(chr, record.numbers(f"{len(record.body) // 2}H")))
    return ""


def _run(text: str, style: _Style, address: str, resources: Resources) -> Span:
    text = private_symbols(text.replace("\v", "\n"), resources.fonts.get(style.fields.get(_SYMBOL_FONT, -1), ""))
    text = markup.symbol_text(resources.fonts.get(style.fields.get(_FONT, -1), ""), text)
    return text, Look(link=address, shift=style.fields.get(_SHIFT, 0))


def _styles(records: list[Record], length: int) -> tuple[list[_Style], list[_Style]]:
    """The style of the paragraph and of the run at each position."""
    for record in records:
        if record.kind == Kind.TEXT_STYLES:
            stream = io.BytesIO(record.body)
            with contextlib.suppress(struct.error):
                return _read_styles(stream, length, _PARAGRAPH_FIELDS), _read_styles(stream, length, _RUN_FIELDS)
    return [_PLAIN] * length, [_PLAIN] * length


def _read_styles(stream: io.BytesIO, length: int, layouts: dict[int, str]) -> list[_Style]:
    of_paragraphs = layouts is _PARAGRAPH_FIELDS
    styles: list[_Style] = []
    while len(styles) <= length:  # They also cover a last paragraph mark that is not stored.
        count, level = _take(stream, "I"), _take(stream, "H") if of_paragraphs else 0
        fields = _masked_fields(stream, layouts)
        styles += [_Style(level, fields.pop(_MASK), fields)] * min(count, length + 1)
    return styles


def _number_schemes(later_styles: Record | None) -> dict[int, Bullet]:
    """Automatic numbers came with PowerPoint 2000, and are kept apart from the other styles."""
    schemes = {}
    stream = io.BytesIO(later_styles.body if later_styles else b"")
    with contextlib.suppress(struct.error):
        for index in range(16):
            paragraph, _, _ = (_masked_fields(stream, layouts) for layouts in _LATER_FIELDS)
            if paragraph.get(_IS_NUMBERED):
                start, scheme = divmod(paragraph.get(_SCHEME, 0x10003), 0x10000)
                schemes[index] = Bullet(scheme=_SCHEMES[scheme] if scheme < len(_SCHEMES) else "other", start=start)
    return schemes


def _masked_fields(stream: io.BytesIO, layouts: dict[int, str]) -> dict[int, int]:
    mask = _take(stream, "I")
    fields = {_MASK: mask}
    for bits, layout in layouts.items():
        if mask & bits:
            fields[bits] = _take(stream, layout)
            if bits == _TABS and layouts is _PARAGRAPH_FIELDS:
                stream.read(4 * fields[bits])
    return fields


def _take(stream: io.BytesIO, layout: str) -> int:
    return int(struct.unpack("<" + layout, stream.read(struct.calcsize("<" + layout)))[0])


def _addresses(records: list[Record], resources: Resources, length: int) -> list[str]:
    addresses = [""] * length
    for action, extent in pairwise(records):
        if extent.kind == Kind.ACTION_RANGE and (facts := action.first(Kind.ACTION_FACTS)):
            start, end = extent.numbers("II")
            addresses[start:end] = [resources.links.get(facts.numbers("4xI")[0], "")] * len(addresses[start:end])
    return addresses
