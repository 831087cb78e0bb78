"""From a change of some words in the text to a change of one paragraph's runs."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from lxml import etree
from rapidfuzz.distance import Postfix, Prefix

from readroom.formats.documents import markup
from readroom.formats.documents.editing import changes
from readroom.formats.documents.editing.changes import Cut, Splice, Unsafe, Words
from readroom.formats.documents.editing.tracing import Character, Passage, Stored
from readroom.formats.documents.package import Element, child, local_name
from readroom.formats.documents.spans import PLAIN

_MARK = re.compile(
    r"\{(?:\+\+|--|>>)|(?:\+\+|--|<<)\}|\[\^\w+\]|\]\((?:\w+:|#|/)|\[(?:picture|hidden|placeholder|field)[:\]]"
)
_ESCAPE = re.compile(r"\\(?=\|)|^ {0,3}\\(?=#|```|~~~|<!--)")
_SOFT_HYPHEN = "\u00ad"


def plain(text: str) -> str:
    """New text as it is to be stored."""
    if _MARK.search(text):
        raise Unsafe(changes.NEW_MARKS)
    return _ESCAPE.sub("", text).replace("<br>", "\n")


def run_of(stored: Stored) -> Element:
    parent = stored.element.getparent()
    return parent if parent is not None and local_name(parent) == "r" else stored.element


def _format(character: Character | None) -> object:
    if not character or not isinstance(character.span, Stored):
        return None
    properties = child(run_of(character.span), "rPr")
    return character.look, b"" if properties is None else etree.tostring(properties)


def is_uniform(passage: Passage, indexes: range) -> bool:
    """Whether these characters are all stored ones, with one format."""
    firsts = {id(found and found.span): found for found in passage.characters[indexes.start : indexes.stop]}
    formats = set(map(_format, firsts.values()))
    return len(formats) <= 1 and None not in formats


def obstacle(character: Character) -> str:
    """Why a character cannot be changed, if it cannot."""
    span = character.span
    if character.look.change:
        return changes.PENDING
    if isinstance(span, Stored):
        return changes.FIELD if span.in_field else ""
    if span.startswith("{>>"):
        return changes.COMMENT
    return changes.EQUATION if span.lstrip().startswith("$") else changes.OBJECT


def _cut(stored: Stored, start: int, end: int) -> Cut:
    if local_name(stored.element) != "t":
        return Cut(stored.element, start, end)
    text = stored.element.text or ""
    if len(text) == len(stored):
        return Cut(stored.element, start, end)
    offsets = [offset for offset, character in enumerate(text) if character != _SOFT_HYPHEN]
    if len(offsets) != len(stored):
        raise Unsafe("the text is stored in a form that cannot be changed letter by letter. Change it in Office")
    last = offsets[end - 1] + 1 if end else 0
    return Cut(stored.element, offsets[start] if start < end else last, last)


def _changeable(characters: Iterable[Character | None]) -> list[tuple[Stored, Character]]:
    return [(c.span, c) for c in characters if c and isinstance(c.span, Stored) and not obstacle(c)]


def usual_run(passage: Passage, near: int | None = None) -> Element | None:
    """A run of ordinary text: the nearest to a character, or else the longest."""
    runs = [
        (-len(stored) if near is None else abs(index - near), index, stored)
        for index, found in enumerate(passage.characters)
        for stored, character in _changeable([found])
        if character.look == PLAIN and not stored.symbols and local_name(stored.element) == "t"
    ]
    return run_of(min(runs)[2]) if runs else None


def _fitted(passage: Passage, index: int, text: str) -> Words | None:
    """The words in the format of a character, unless they would then read as something else."""
    if not 0 <= index < len(passage.characters):
        return None
    for stored, character in _changeable([passage.characters[index]]):
        if stored.symbols or local_name(stored.element) in ("sym", "symEx"):
            return None
        shift = markup.raised if character.look.shift > 0 else markup.lowered
        if not character.look.shift or _is_in_brackets(passage, index):
            return Words(text, run_of(stored))
        level = unicodedata.normalize("NFKC", text).replace("−", "-")
        if shift(level) == text and text.strip():
            return Words(level, run_of(stored))
    return None


def _is_in_brackets(passage: Passage, index: int) -> bool:
    """Raised text that has no raised letters is shown as ^(text)."""
    while index > 0 and (found := passage.characters[index]) and found.look.shift:
        index -= 1
    return passage.characters[index] is None and passage.text.endswith(("^(", "_("), 0, index + 1)


def splices(passage: Passage, indexes: range, text: str) -> list[Splice]:
    """Words that replace a link or struck text, marks and all, go after it and not into it."""
    characters = passage.characters[indexes.start : indexes.stop]
    fills_control = any(character.look.placeholder for character in characters if character)
    if text and any(characters) and characters[0] is None and characters[-1] is None and not fills_control:
        return [_splice(passage, indexes, ""), _insertion(passage, indexes.stop, plain(text), follows=False)]
    return [_splice(passage, indexes, text)]


def _splice(passage: Passage, indexes: range, text: str) -> Splice:
    start, end = indexes.start, indexes.stop
    follows = start > 0
    if not is_uniform(passage, indexes):  # Letters that stay keep their own formats, as in H₂O.
        old = passage.text[start:end]
        lead = Prefix.similarity(old, text)
        tail = Postfix.similarity(old[lead:], text[lead:])
        start, end, text, follows = start + lead, end - tail, text[lead : len(text) - tail], lead > 0
    if start < len(passage.label):
        raise Unsafe(changes.NUMBERS)
    if start == end:
        return _insertion(passage, start, plain(text), follows)
    characters = passage.characters[start:end]
    for cause in filter(None, map(obstacle, filter(None, characters))):
        raise Unsafe(cause)
    cuts = []
    for _, group in groupby(_changeable(characters), lambda item: id(item[0])):
        members = list(group)
        cuts.append(_cut(members[0][0], members[0][1].offset, members[-1][1].offset + 1))
    if not cuts:
        raise Unsafe(changes.MARKS)
    if not (text := plain(text)):
        return Splice(passage.element, cuts, [])
    seen = (index for index in range(start, end) if passage.characters[index] and not passage.text[index].isspace())
    first = next(seen, start)
    return Splice(passage.element, cuts, [_fitted(passage, first, text) or Words(text, usual_run(passage, first))])


def _insertion(passage: Passage, index: int, text: str, follows: bool) -> Splice:
    sides = [side for side in ((index - 1, index) if follows else (index, index - 1)) if 0 <= side < len(passage.text)]
    neighbours = [(side, *found) for side in sides for found in _changeable([passage.characters[side]])]
    at_an_end = index in (len(passage.label), len(passage.text.rstrip()))
    choices = []
    for side, stored, character in neighbours:
        offset = character.offset + 1 if side < index else character.offset
        # Words beside a link or a control that shows no marks do not belong in it.
        is_enclosed = bool(character.look.link) or run_of(stored).getparent() is not passage.element
        if not (is_enclosed and at_an_end and text.strip() != text):
            words = _fitted(passage, side, text)
            choices.append((words is None, is_enclosed, words, _cut(stored, offset, offset)))
    if choices:
        _, _, words, cut = min(choices, key=lambda choice: choice[:2])
        return Splice(passage.element, [cut], [words or Words(text, usual_run(passage, index))])
    if passage.in_field:
        raise Unsafe(changes.FIELD)
    if not at_an_end:
        causes = map(obstacle, filter(None, (passage.characters[side] for side in sides)))
        raise Unsafe(next(causes, changes.MARKS))
    return Splice(passage.element, [], [Words(text, usual_run(passage, index))], index == len(passage.label))


def carried(passage: Passage, indexes: range) -> list[Words] | None:
    """These characters with their formats, for text that moves. None unless all are plainly stored."""
    found = _changeable(passage.characters[indexes.start : indexes.stop])
    if len(found) < len(indexes) or any(stored.symbols or character.look.link for stored, character in found):
        return None
    groups = (list(group) for _, group in groupby(found, lambda item: id(item[0])))
    return [Words("".join(stored[c.offset] for stored, c in group), run_of(group[0][0])) for group in groups]
