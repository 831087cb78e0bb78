"""Choosing the paragraph whose format a new one takes."""

from collections.abc import Iterator
from heapq import merge
from itertools import islice
from typing import NamedTuple

from readroom.formats.documents.editing import changes, labels
from readroom.formats.documents.editing.changes import Format, Unsafe
from readroom.formats.documents.editing.dialect import Dialect
from readroom.formats.documents.editing.layout import Layout
from readroom.formats.documents.editing.tracing import Passage
from readroom.formats.documents.package import Element

_NEARBY = 30  # Paragraphs within which an unusual number, like "Article 4", is looked for.


class Spot(NamedTuple):
    """Where a new paragraph goes."""

    position: int
    part: str
    beside: Element
    in_cell: bool


class Model(NamedTuple):
    format: Format
    passage: Passage | None = None
    opening: int = 0  # How much of the new line only says what kind it is.


def find_model(layout: Layout, dialect: Dialect, spot: Spot, line: str) -> Model:
    """The nearest paragraph of a new line's kind."""
    typed = labels.usual_opening(line)
    if not typed:
        for passage, marks in islice(_candidates(layout, dialect, spot), _NEARBY):
            if passage.label and (length := labels.length_like(marks + passage.label, line)):
                return Model(Format(passage.element), passage, length)
    for passage, marks in _candidates(layout, dialect, spot):
        is_heading = marks.startswith("#")
        if passage.label or is_heading:
            length = labels.length_like(marks + passage.label, line)
            if not length and is_heading:
                length = labels.length_like(marks, line)
            if length and typed:
                return Model(Format(passage.element), passage, length)
        elif own := labels.usual_opening(passage.text):  # Someone typed its bullet or number.
            if not typed.startswith("#") and labels.length_like(own, line):
                return Model(Format(passage.element), passage)
        elif not typed:
            return Model(Format(passage.element), passage)
    return _first_of_its_kind(layout, dialect, spot, typed) if typed else Model(Format())


def _first_of_its_kind(layout: Layout, dialect: Dialect, spot: Spot, typed: str) -> Model:
    marker = typed.lstrip()
    if not marker.startswith("#"):
        level = (len(typed) - len(marker)) // 2
        for passage, marks in _candidates(layout, dialect, spot):
            if passage.label and not marks.startswith("#") and labels.length_like(passage.label, marker):
                return Model(Format(passage.element, level), passage, len(typed))
    if style := dialect.style_for(typed):
        return Model(Format(style=style), None, len(typed))
    raise Unsafe(changes.NO_MODEL)


def _candidates(layout: Layout, dialect: Dialect, spot: Spot) -> Iterator[tuple[Passage, str]]:
    """Nearest first, each with its indent or its heading's marks."""
    own = layout.number_at(spot.position)
    for number in merge(range(own, len(layout.places)), range(own - 1, -1, -1), key=lambda other: abs(other - own)):
        position, passage = layout.places[number]
        if passage.part == spot.part and not passage.in_field and dialect.may_model(passage.element, spot.beside):
            yield passage, "" if spot.in_cell else layout.opening(layout.line_at(position))[0]
