"""What Word's styles and direct formatting say about text, as far as it changes what a person reads."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from readroom.formats.documents import markup
from readroom.formats.documents.package import Element
from readroom.formats.documents.spans import Look
from readroom.formats.documents.word.elements import OFF, VAL, W, first, number, value

_DEEPEST_INHERITANCE = 50
_BODY_TEXT = 9  # The outline level of what is not a heading.
_LEAST_SHIFT = 4  # Half-points. Less than this only evens out a line.
_HEADING = re.compile(r"heading ?([1-9])")
_DISTANCE = re.compile(r"(-?[0-9]{1,6}(?:\.[0-9]+)?)(pt)?")
_TOGGLES = {W + name: name for name in ("caps", "strike", "dstrike", "vanish")}
_VALUES = {W + name: name for name in ("rStyle", "vertAlign", "position")}
_FONTS = W + "rFonts"

Settings = dict[str, str | bool]


class RunFormat(NamedTuple):
    look: Look
    capitals: bool
    symbol_font: str


class ParagraphStyle(NamedTuple):
    heading_level: int  # 0 for body text.
    list_id: str
    list_level: int | None
    list_style: str  # The style in its lineage that names the list.


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall(W + "style")
        self._styles = {style.get(W + "styleId", ""): style for style in styles}
        defaults = (style for style in styles if style.get(W + "default", "0") not in OFF)
        self._default = {style.get(W + "type"): style.get(W + "styleId", "") for style in defaults}.get("paragraph", "")
        self._base = _settings(first(first(first(root, "docDefaults"), "rPrDefault"), "rPr"))
        self._paragraphs: dict[str, ParagraphStyle] = {}
        self._runs: dict[tuple[object, ...], RunFormat] = {}

    def _lineage(self, name: str) -> Iterator[Element]:
        for _ in range(_DEEPEST_INHERITANCE):
            if not name or (style := self._styles.get(name)) is None:
                return
            yield style
            name = value(style, "basedOn")

    def paragraph(self, name: str) -> ParagraphStyle:
        if name not in self._paragraphs:
            self._paragraphs[name] = self._read_paragraph(name or self._default)
        return self._paragraphs[name]

    def _read_paragraph(self, name: str) -> ParagraphStyle:
        heading, list_id, list_level, list_style = _level_by_name(name) or 0, "", None, ""
        for style in reversed(list(self._lineage(name))):
            properties = first(style, "pPr")
            heading = _level_by_name(value(style, "name")) or heading_level(properties, heading)
            numbering = first(properties, "numPr")
            if first(numbering, "numId") is not None:
                list_id, list_style = value(numbering, "numId"), style.get(W + "styleId", "")
            if first(numbering, "ilvl") is not None:
                list_level = number(numbering, "ilvl")
        return ParagraphStyle(heading, list_id, list_level, list_style)

    def run(self, paragraph_style: str, properties: Element | None) -> RunFormat:
        direct = _settings(properties)
        key = (paragraph_style, *direct.items())
        if key not in self._runs:
            self._runs[key] = self._read_run(paragraph_style or self._default, direct)
        return self._runs[key]

    def _read_run(self, paragraph_style: str, direct: Settings) -> RunFormat:
        of_paragraph, of_run = self._inherited(paragraph_style), self._inherited(str(direct.get("rStyle", "")))
        settings = self._base | of_paragraph | of_run
        for toggle in _TOGGLES.values():  # Two styles that both switch one of these on cancel each other.
            if toggle in of_paragraph and toggle in of_run:
                settings[toggle] = of_paragraph[toggle] != of_run[toggle]
        settings |= direct
        shift = {"superscript": 1, "subscript": -1}.get(str(settings.get("vertAlign")), 0)
        # A paragraph's style moves the whole line, so nothing in it stands out.
        shift = shift or _shift(str((of_run | direct).get("position", "")))
        is_struck = bool(settings.get("strike") or settings.get("dstrike"))
        look = Look(hidden=bool(settings.get("vanish")), struck=is_struck, shift=shift)
        return RunFormat(look, bool(settings.get("caps")), str(settings.get("font", "")))

    def _inherited(self, name: str) -> Settings:
        settings: Settings = {}
        for style in self._lineage(name):
            settings = _settings(first(style, "rPr")) | settings
        return settings


def heading_level(properties: Element | None, inherited: int) -> int:
    level = number(properties, "outlineLvl", -1)
    if level < 0:
        return inherited
    return level + 1 if level < _BODY_TEXT else 0


def _level_by_name(name: str) -> int:
    name = name.lower()
    if match := _HEADING.fullmatch(name):
        return int(match[1])
    return 1 if name == "title" else 0


def symbol_font(fonts: Element | None) -> str:
    if fonts is None or fonts.get(W + "asciiTheme"):
        return ""
    font = fonts.get(W + "ascii") or fonts.get(W + "hAnsi", "")
    return font if markup.is_symbol_font(font) else ""


def _settings(properties: Element | None) -> Settings:
    settings: Settings = {}
    for setting in () if properties is None else properties:
        tag = setting.tag
        if tag in _TOGGLES:
            settings[_TOGGLES[tag]] = setting.get(VAL) not in OFF
        elif tag in _VALUES:
            settings[_VALUES[tag]] = setting.get(VAL, "")
        elif tag == _FONTS and (setting.get(W + "ascii") or setting.get(W + "asciiTheme") or symbol_font(setting)):
            settings["font"] = symbol_font(setting)
    return settings


def _shift(position: str) -> int:
    distance = _DISTANCE.fullmatch(position)
    half_points = float(distance[1]) * (2 if distance[2] else 1) if distance else 0
    if abs(half_points) < _LEAST_SHIFT:
        return 0
    return 1 if half_points > 0 else -1
