"""The numbers and bullets of OpenDocument's lists and headings, which a file need not store."""

import re
from collections import Counter

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.numerals import numeral
from readroom.formats.documents.odf.names import FO, LIBREOFFICE, STYLE, TEXT
from readroom.formats.documents.package import Element, attribute, child, integer

LEVELS = 10
_LEVEL_NUMBER = re.compile(r"%([1-9]|10)%")


class Numbering:
    """The count of one list, with the lists inside it and those that continue it. Levels count from 1."""

    def __init__(self, left_out: Counter[str]) -> None:
        self._counts: dict[int, int] = {}
        self._left_out = left_out

    def next_label(self, style: Element | None, level: int, item: Element) -> str:
        level = max(1, min(level, LEVELS))
        levels = {integer(entry, TEXT + "level"): entry for entry in (() if style is None else style)}
        for upper in range(1, level):
            self._counts.setdefault(upper, integer(levels.get(upper), TEXT + "start-value", 1))
        own = levels.get(level)
        following = self._counts[level] + 1 if level in self._counts else integer(own, TEXT + "start-value", 1)
        self._counts = {upper: count for upper, count in self._counts.items() if upper < level}
        self._counts[level] = integer(item, TEXT + "start-value", following)
        if own is None and style is not None and style.tag == TEXT + "outline-style":
            return ""
        if own is None or own.tag in (TEXT + "list-level-style-bullet", TEXT + "list-level-style-image"):
            properties = child(own, "text-properties")
            font = attribute(properties, FO + "font-family") or attribute(properties, STYLE + "font-name")
            return blocks.bullet(markup.symbol_text(font.strip("'"), attribute(own, TEXT + "bullet-char")))
        is_legal = own.get(LIBREOFFICE + "is-legal") == "true"
        numbers = {upper: self._number(levels.get(upper), count, is_legal) for upper, count in self._counts.items()}
        if pattern := own.get(LIBREOFFICE + "num-list-format") or own.get(STYLE + "num-list-format"):
            return _LEVEL_NUMBER.sub(lambda match: numbers.get(int(match[1]), ""), pattern).strip()
        first = level - integer(own, TEXT + "display-levels", 1) + 1
        shown = ".".join(number for upper, number in sorted(numbers.items()) if upper >= first and number)
        return (own.get(STYLE + "num-prefix", "") + shown + own.get(STYLE + "num-suffix", "")).strip()

    def _number(self, level: Element | None, count: int, is_legal: bool) -> str:
        name = "1" if is_legal else attribute(level, STYLE + "num-format")
        if attribute(level, STYLE + "num-letter-sync") != "true":
            name = {"a": "lowerAlphabetic", "A": "upperAlphabetic"}.get(name, name)
        return numeral(count, name, self._left_out)
