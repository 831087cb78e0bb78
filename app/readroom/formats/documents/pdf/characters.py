"""The characters that pdfium finds on a page, with their boxes and fonts."""

import array
import ctypes
import itertools
import math
import re
from collections import Counter
from typing import Any, NamedTuple

from pypdfium2 import raw

from readroom.formats.documents.pdf.pdfium import unchecked

_unicode = unchecked(raw.FPDFText_GetUnicode)
_loose_box = unchecked(raw.FPDFText_GetLooseCharBox)
_origin = unchecked(raw.FPDFText_GetCharOrigin)
_text_object = unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_matrix = unchecked(raw.FPDFText_GetMatrix)
_font_size = unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
_is_unmapped = unchecked(raw.FPDFText_HasUnicodeMapError)
_font = unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
_render_mode = unchecked(raw.FPDFTextObj_GetTextRenderMode)

_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code|(?:cm|sf|ec)\w?tt|nimbusmon", re.I)
_SYMBOL_FONT = re.compile(r"wingdings(?: ?[23])?|webdings|symbol", re.I)
_NO_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
# pdfium reverses the halves of an emoji along with the right-to-left text around it.
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]|[\udc00-\udfff][\ud800-\udbff]")
_LINE_END_HYPHEN = "\x02"
_MOST_SKEW = 0.06  # Of a quarter turn. The text layer of a scan follows its slant.
_SAMPLES = 24


class Style(NamedTuple):
    size: float
    turns: int | None  # Quarter turns anticlockwise, or None for a slant.
    monospaced: bool
    symbol_font: str
    invisible: bool
    font: int


class Characters:
    def __init__(self, text_page: Any) -> None:
        self._text_page = text_page
        self._handle = ctypes.byref(text_page.raw.contents)
        self._count = max(0, text_page.count_chars())
        codes = map(_unicode, itertools.repeat(self._handle), range(self._count))
        try:
            text = "".join(map(chr, codes))
        except ValueError:
            codes = map(_unicode, itertools.repeat(self._handle), range(self._count))
            text = "".join(chr(code) if 0 <= code < 0x110000 else "\ufffd" for code in codes)
        text = _SURROGATE_PAIR.sub(lambda pair: "".join(sorted(pair[0])), text)
        self.text = re.sub(_LINE_END_HYPHEN, self._hyphen, text)
        self._styles: dict[int | None, Style] = {}
        self._fonts: dict[int | None, tuple[bool, str]] = {}
        self._point = (ctypes.c_double * 2)()
        self._x, self._y = ctypes.byref(self._point), ctypes.byref(self._point, 8)

    def _hyphen(self, found: re.Match[str]) -> str:
        return "-" if raw.FPDFText_IsHyphen(self._text_page, found.start()) else found[0]

    def edges(self, turns: int) -> tuple[list[float], list[float], list[float], list[float]]:
        """The left, top, right and bottom of each character, as `pdfium.upright` would give them."""
        values = array.array("f", bytes(16 * self._count))
        buffer = (ctypes.c_char * (16 * self._count)).from_buffer(values)
        handle, reference = self._handle, ctypes.byref
        for index in range(self._count):
            _loose_box(handle, index, reference(buffer, 16 * index))
        left, top, right, bottom = (values[offset::4].tolist() for offset in range(4))
        if turns == 0:
            return left, _negated(top), right, _negated(bottom)
        if turns == 1:
            return bottom, left, top, right
        if turns == 2:
            return _negated(right), bottom, _negated(left), top
        return _negated(top), _negated(right), _negated(bottom), _negated(left)

    def baseline(self, index: int, turns: int) -> float:
        _origin(self._handle, index, self._x, self._y)
        position: float = self._point[1 - turns % 2]
        return position if turns in (1, 2) else -position

    def style(self, index: int) -> Style:
        address = _text_object(self._handle, index)
        return self._styles.get(address) or self._styles.setdefault(address, self._read_style(index, address))

    def _read_style(self, index: int, address: int | None) -> Style:
        matrix = (ctypes.c_float * 6)()
        _matrix(self._handle, index, matrix)
        a, b, c, d = matrix[:4]
        nominal = _font_size(self._handle, index)
        size = abs(nominal * (a * d - b * c)) / (math.hypot(a, b) or 1)
        quarters = math.atan2(b * nominal, a * nominal) / (math.pi / 2)
        level = math.isfinite(quarters) and abs(quarters - round(quarters)) < _MOST_SKEW
        text_object = ctypes.c_void_p(address)
        font = _font(text_object)
        if font not in self._fonts:
            self._fonts[font] = _font_traits(font)
        invisible = _render_mode(text_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        return Style(size, round(quarters) % 4 if level else None, *self._fonts[font], invisible, font or 0)

    def erase(self) -> None:
        """Make them invisible in this copy of the page."""
        for address in {_text_object(self._handle, index) for index in range(self._count)} - {None}:
            raw.FPDFTextObj_SetTextRenderMode(
                ctypes.cast(address, raw.FPDF_PAGEOBJECT), raw.FPDF_TEXTRENDERMODE_INVISIBLE
            )

    def _sample(self) -> list[int]:
        step = max(1, self._count // _SAMPLES)
        return [index for index in range(0, self._count, step) if not self.text[index].isspace()]

    def usual_turns(self) -> int:
        turns = Counter(self.style(index).turns for index in self._sample())
        del turns[None]
        return max(turns, key=turns.__getitem__, default=0) or 0

    def are_meaningless(self) -> bool:
        """Whether the fonts do not say which characters their glyphs are. pdfium then gives the glyphs' codes."""
        visible = "".join(self.text.split())
        if len(_NO_CHARACTER.findall(visible)) > 0.5 * len(visible):
            return True
        sample = self._sample()
        if sum(_is_unmapped(self._handle, index) == 1 for index in sample) <= len(sample) / 2:
            return False
        # In the bitmap fonts of old TeX files those codes are ASCII, and then the text has its share of vowels.
        return len(re.findall("[aeiou]", visible)) < 0.2 * len(visible)


def _negated(values: list[float]) -> list[float]:
    return [-value for value in values]


def _font_traits(address: int | None) -> tuple[bool, str]:
    """By the name, since the flag for a fixed pitch is set in Chinese fonts and missing from many others."""
    buffer = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(ctypes.cast(address or 0, raw.FPDF_FONT), buffer, len(buffer))
    name = buffer.value.decode("latin-1")
    symbols = _SYMBOL_FONT.search(name)
    monospaced = bool(_MONOSPACED.search(name)) and "unicode" not in name.lower()
    return monospaced, re.sub(r" ?(\d)", r" \1", symbols[0]) if symbols else ""
