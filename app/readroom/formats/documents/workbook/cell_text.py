"""A stored value as the text of a table's cell."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import Any

from readroom.formats.documents import markup
from readroom.formats.documents.number_formats import moment_text, plain_number
from readroom.formats.documents.workbook.model import PLAIN, CellError, Font, RichText, Style, Value

_NEEDS_ESCAPE = re.compile(r"[|\n\r\v\f\x85\u2028\u2029]")


def escaped(text: str) -> str:
    return markup.table_row([text])[2:-2] if _NEEDS_ESCAPE.search(text) else text.strip()


def cell_texts(values: Sequence[Value], styles: Sequence[Style]) -> list[str]:
    """The same as `cell_text` of each, but quicker for cells that are all of a kind, as most of a long column is."""
    style, kind = styles[0], type(values[0])
    if style.font == PLAIN and len(set(styles)) == 1 and len(set(map(type, values))) == 1:
        alike: Sequence[Any] = values
        if kind is float:
            texts = list(map(plain_number if style.number_format.is_general else style.number_format.show, alike))
            return list(map(escaped, texts)) if _NEEDS_ESCAPE.search(style.number_format.code) else texts
        if kind is date:
            return list(map(date.isoformat, alike))
        if kind is str and not style.number_format.alters_text and not _NEEDS_ESCAPE.search("".join(alike)):
            return list(map(str.strip, alike))
    return list(map(cell_text, values, styles))


def cell_text(value: Value, style: Style) -> str:
    if isinstance(value, RichText):
        return escaped(style.number_format.show_text(rich_text(value, style.font)))
    if isinstance(value, CellError):
        text: str = value
    elif isinstance(value, str):
        text = style.number_format.show_text(value)
    elif isinstance(value, bool):
        text = "TRUE" if value else "FALSE"
    elif isinstance(value, float):
        text = style.number_format.show(value)
    else:
        text = moment_text(value)
    if style.font != PLAIN:
        # A number in a font of pictures is still that number.
        text = _in_font(text, style.font if isinstance(value, str) else style.font._replace(symbols=""))
    return escaped(text)


def rich_text(value: str, cell_font: Font = PLAIN) -> str:
    if not isinstance(value, RichText):
        return value
    pieces = []
    for (font, address), runs in groupby(value.runs, lambda run: (run.font or cell_font, run.address)):
        pieces.append(markup.link(_in_font("".join(run.text for run in runs), font), address))
    return "".join(pieces)


def _in_font(text: str, font: Font) -> str:
    text = markup.symbol_text(font.symbols, text)
    if font.raised:
        text = markup.raised(text)
    elif font.lowered:
        text = markup.lowered(text)
    return markup.struck(text) if font.struck else text
