"""The numbers and bullets of Word's lists and headings, which a file does not store."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.numerals import numeral
from readroom.formats.documents.package import Element, integer
from readroom.formats.documents.spans import DELETED, INSERTED, Change
from readroom.formats.documents.word.elements import ALTERNATIVES, VAL, W, chosen, first, is_on, number, value
from readroom.formats.documents.word.styles import Styles, symbol_font

_LEVELS = range(9)
_LEVEL_NUMBER = re.compile(r"%([1-9])")


class Level(NamedTuple):
    start: int
    format_name: str
    pattern: str
    restarts_below: int  # The count starts again after an item of a level below this one.
    is_legal: bool
    separator: str
    style: str


class Definition(NamedTuple):
    counter: str  # Lists with the same abstract definition count together.
    levels: dict[int, Level]
    restarts: frozenset[int]


class Label(NamedTuple):
    level: int
    text: str  # With the space after it.


class Count:
    def __init__(self) -> None:
        self._numbers: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[str, int]] = set()

    def advance(self, list_id: str, definition: Definition, index: int) -> dict[int, int]:
        numbers, levels = self._numbers[definition.counter], definition.levels
        if index in definition.restarts and (list_id, index) not in self._restarted:
            self._restarted.add((list_id, index))
            numbers.pop(index, None)
        numbers[index] = numbers[index] + 1 if index in numbers else levels[index].start
        for other, level in levels.items():
            if other < index:
                numbers.setdefault(other, level.start)
            elif other > index and index < level.restarts_below:
                numbers.pop(other, None)
        return numbers


class Numbering:
    def __init__(self, root: Element | None, styles: Styles, left_out: Counter[str]) -> None:
        self._styles, self._left_out = styles, left_out
        self._lists = _by_id(root, "num", "numId")
        self._abstract = _by_id(root, "abstractNum", "abstractNumId")
        self._definitions: dict[str, Definition] = {}
        self._proposed, self._original = Count(), Count()

    def next_label(self, style_name: str, direct: Element | None, change: Change | None) -> Label | None:
        """A deleted item keeps the number that it had. The others have theirs with all changes accepted."""
        style = self._styles.paragraph(style_name)
        list_id = style.list_id if direct is None else value(direct, "numId", style.list_id)
        if list_id not in self._lists or list_id == "0":
            return None
        if list_id not in self._definitions:
            self._definitions[list_id] = self._definition(self._lists[list_id])
        definition = self._definitions[list_id]
        levels = definition.levels
        linked = (index for index, level in levels.items() if level.style and level.style == style_name)
        index = number(direct, "ilvl", next(linked, style.list_level or 0))
        if index not in levels:
            return None
        sign = change.sign if change else None
        if sign != INSERTED:
            numbers = self._original.advance(list_id, definition, index)
        if sign != DELETED:
            numbers = self._proposed.advance(list_id, definition, index)
        return Label(index, self._label(levels, index, numbers))

    def _label(self, levels: dict[int, Level], index: int, numbers: dict[int, int]) -> str:
        own = levels[index]
        if own.format_name == "bullet":
            return blocks.bullet(own.pattern) + " "

        def written(match: re.Match[str]) -> str:
            other = int(match[1]) - 1
            if other not in numbers or other not in levels or levels[other].format_name == "bullet":
                return ""
            name = levels[other].format_name
            is_decimal = own.is_legal and name not in ("decimalZero", "none")
            return numeral(numbers[other], "decimal" if is_decimal else name, self._left_out)

        label = _LEVEL_NUMBER.sub(written, own.pattern)
        return label + own.separator if label.strip() else ""

    def _definition(self, instance: Element) -> Definition:
        counter = value(instance, "abstractNumId")
        if link := value(self._abstract.get(counter), "numStyleLink"):
            counter = value(self._lists.get(self._styles.paragraph(link).list_id), "abstractNumId", counter)
        elements = _by_id(self._abstract.get(counter), "lvl", "ilvl")
        overrides = _by_id(instance, "lvlOverride", "ilvl")
        levels, restarts = {}, set()
        for index in _LEVELS:
            override = overrides.get(str(index))
            replacement = first(override, "lvl")
            element = elements.get(str(index)) if replacement is None else replacement
            if element is None:
                continue
            levels[index] = level = _level(element, index)
            if first(override, "startOverride") is not None:
                levels[index] = level._replace(start=number(override, "startOverride"))
                restarts.add(index)
        return Definition(counter, levels, frozenset(restarts))


def _by_id(parent: Element | None, name: str, key: str) -> dict[str, Element]:
    return {} if parent is None else {item.get(W + key, ""): item for item in parent.iterchildren(W + name)}


def _level(element: Element, index: int) -> Level:
    alternatives = element.find(ALTERNATIVES)
    setting = first(element if alternatives is None else chosen(alternatives), "numFmt")
    format_name = "decimal" if setting is None else setting.get(W + "format") or setting.get(VAL, "decimal")
    properties, pattern = first(element, "rPr"), value(element, "lvlText")
    if format_name == "bullet":
        pattern = markup.symbol_text(symbol_font(first(properties, "rFonts")), pattern)
    return Level(
        start=integer(first(element, "start"), VAL),
        format_name=format_name,
        pattern="" if is_on(properties, "vanish") else pattern,
        restarts_below=number(element, "lvlRestart", index),
        is_legal=is_on(element, "isLgl"),
        separator="" if value(element, "suff") == "nothing" else " ",
        style=value(element, "pStyle"),
    )
