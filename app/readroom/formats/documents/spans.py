"""The stretches of text that make up a paragraph, and the marks that say how each of them looks."""

from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from readroom.formats.documents import markup

INSERTED, DELETED = "++", "--"


class Change(NamedTuple):
    """A tracked change that nobody has accepted or rejected yet."""

    sign: str
    author: str


class Look(NamedTuple):
    change: Change | None = None
    hidden: bool = False
    placeholder: bool = False
    link: str = ""
    struck: bool = False
    shift: int = 0  # Above the line if positive, below it if negative.


PLAIN = Look()
Span = tuple[str, Look]

# From the outermost mark to the innermost.
_MARKS: tuple[tuple[Callable[[Look], object], Callable[[str, Look], str]], ...] = (
    (attrgetter("hidden"), lambda text, _: markup.hidden(text)),
    (attrgetter("placeholder"), lambda text, _: markup.placeholder(text)),
    (attrgetter("link"), lambda text, look: markup.link(text, look.link)),
    (attrgetter("struck"), lambda text, _: markup.struck(text)),
    (attrgetter("shift"), lambda text, look: markup.raised(text) if look.shift > 0 else markup.lowered(text)),
)


def render(spans: Sequence[Span]) -> str:
    """Neighbours that look alike share their marks, however the program that saved them split the text."""
    if all(look == PLAIN for _, look in spans):
        return "".join([text for text, _ in spans])
    parts = []
    shown = (span for span in spans if span[0])
    for author, by_author in groupby(shown, lambda span: span[1].change and span[1].change.author):
        for change, group in groupby(by_author, lambda span: span[1].change):
            text = _marked(list(group), 0)
            parts.append(f"{{{change.sign}{text}{change.sign}}}" if change else text)
        if author:
            parts.append(markup.comment("", author))
    return "".join(parts)


def _marked(spans: list[Span], depth: int) -> str:
    if depth == len(_MARKS):
        return "".join([text for text, _ in spans])
    value_of, mark = _MARKS[depth]
    parts = []
    for value, group in groupby(spans, lambda span: value_of(span[1])):
        members = list(group)
        text = _marked(members, depth + 1)
        parts.append(mark(text, members[0][1]) if value else text)
    return "".join(parts)


def unshifted(look: Look) -> Look:
    """For what has marks of its own, like a note's number or a picture."""
    return look._replace(shift=0) if look.shift else look
