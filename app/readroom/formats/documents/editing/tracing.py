"""Following paragraphs through a reader, to learn where each ends up in the text.

One character of each paragraph is swapped for a code that Unicode has not assigned. The layout stays as it would have
been, and the code says which paragraph stands there.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

from readroom.errors import TooLarge
from readroom.formats.documents import markup
from readroom.formats.documents.package import Element
from readroom.formats.documents.spans import Look, Span, render

_FIRST_CODE, MOST_PARAGRAPHS = 0x40000, 600_000
_CODE = re.compile(f"[{chr(_FIRST_CODE)}-{chr(_FIRST_CODE + MOST_PARAGRAPHS)}]")
_LETTER, _SIGN = re.compile(r"\w"), re.compile("[^\\s#`~|\ufdd0]")
_INK, _SPACE = "\0", "\x1c"  # XML can hold neither, and Python takes the second for white space.


class Stored(str):
    """A span's text that is written in the file, unlike a number or a mark that the reader made."""

    element: Element
    in_field: bool
    capitals: bool
    symbols: bool

    @classmethod
    def of(cls, text: str, element: Element, *, in_field: bool, capitals: bool = False, symbols: bool = False) -> Self:
        stored = cls(text)
        stored.element, stored.in_field, stored.capitals, stored.symbols = element, in_field, capitals, symbols
        return stored


class Character(NamedTuple):
    span: str
    offset: int
    look: Look


@dataclass(eq=False)
class Passage:
    """A paragraph as it was read."""

    part: str
    element: Element
    label: str  # Its bullet or number.
    spans: list[Span]
    text: str  # With its label and its marks.
    coded: int  # Which character was swapped.
    in_field: bool  # Whether a field runs into it or out of it.
    twins: list["Passage"] = field(default_factory=list)  # Others that are shown as this one.

    @cached_property
    def characters(self) -> list[Character | None]:
        """The origin of each character of the text. A label, and the marks round spans, have none."""
        spans = [span for span in self.spans if span[0]]
        probe = self.label + render([(_probe(text), look) for text, look in _without_unseen_marks(spans)])
        if len(probe) != len(self.text):
            return [None] * len(self.text)
        origins = (Character(text, offset, look) for text, look in spans for offset in range(len(text)))
        return [next(origins) if sign in (_INK, _SPACE) else None for sign in probe]


def _probe(text: str) -> str:
    return "".join(_SPACE if character.isspace() else _INK for character in text)


def _without_unseen_marks(spans: list[Span]) -> list[Span]:
    """Whether raised text or a link gets marks depends on its characters, which a probe does not have."""
    result: list[Span] = []
    for outer, group in groupby(spans, lambda span: span[1]._replace(struck=False, shift=0)):
        members = list(group)
        inner = render([(text, Look(struck=look.struck, shift=look.shift)) for text, look in members])
        link = "" if markup.link(inner, outer.link) == inner else outer.link
        for look, alike in groupby(members, lambda span: span[1]):
            text = "".join(text for text, _ in alike)
            is_marked = len(render([(text, Look(shift=look.shift))])) > len(text)
            result.append((text, look._replace(link=link, shift=look.shift if is_marked else 0)))
    return result


class Trace:
    def __init__(self) -> None:
        self._passages: dict[str, Passage] = {}

    def follow(self, part: str, element: Element, label: str, spans: list[Span], *, in_field: bool = False) -> str:
        """The paragraph's text, with its code in it."""
        text = label + render(spans)
        found = _LETTER.search(text) or _SIGN.search(text, len(label))
        if not found:
            return text
        if len(self._passages) == MOST_PARAGRAPHS:
            raise TooLarge(f"it has more than {MOST_PARAGRAPHS:,} paragraphs, which is too many to edit")
        code = chr(_FIRST_CODE + len(self._passages))
        self._passages[code] = Passage(part, element, label, spans, text, found.start(), in_field)
        return text[: found.start()] + code + text[found.end() :]

    def places(self, text: str) -> list[tuple[int, Passage]]:
        return [(code.start(), self._passages[code[0]]) for code in _CODE.finditer(text) if code[0] in self._passages]

    def restored(self, text: str) -> str:
        return _CODE.sub(self._character, text)

    def _character(self, code: re.Match[str]) -> str:
        passage = self._passages.get(code[0])
        return passage.text[passage.coded] if passage else code[0]

    def pair(self, shown: str, unshown: str) -> None:
        """Two texts read the same, so only one is shown, and a change of it is a change of both."""
        others = dict(self.places(unshown))
        for position, passage in self.places(shown):
            if (twin := others.get(position)) and twin.text == passage.text:
                passage.twins.append(twin)
