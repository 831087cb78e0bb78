"""What an edit comes to, in terms of the elements that were read, and why some edits come to nothing."""

from dataclasses import dataclass, field
from typing import NamedTuple

from readroom.formats.documents.package import Element

MARKS = (
    "the change is not in the document's own words. It is in a mark that reading adds (such as a heading's #, a "
    "table's border or a link's address), or in a chart, a diagram or an inserted file. Change only the words"
)
NUMBERS = "the change is in a bullet or number that Office generates. Add or remove an item, and the numbers follow"
OTHER_NUMBER = "the new line starts like the numbered ones round it, but not with the number that it would get there"
FIELD = (
    "the text is the result of a field (such as a date, a cross-reference or a table of contents), which Office "
    "would overwrite. Change the text that it comes from, quoting enough to match only that"
)
PENDING = (
    "the text is part of a tracked change that is still pending. It must be accepted or rejected in Word first, "
    "or if it is your own, taken back with undo_change"
)
EQUATION = "the change is in an equation, which only Office can change"
COMMENT = "the change would alter or remove a comment. Keep the comment in new_text as it is"
OBJECT = "the change would alter or remove a picture, a note's mark, a field or another object. Keep it as it is"
NEW_MARKS = (
    "the new text has a mark (of a link, a note, a comment, a picture or a tracked change), which would be stored as "
    "plain characters. Write plain words"
)
NO_PLACE = "a paragraph cannot be added or removed here. Change the words of one that is there"
NO_MODEL = (
    "the new line is a heading or list item of a kind or level that the text round it does not have, so there is no "
    "format to give it. Write it like one that is there, or as a plain paragraph"
)
COLUMNS = "a row must keep its table's columns, and tables and columns cannot be added. Write | in a cell as \\|"
MERGED = "the change concerns merged cells, whose layout only Office can change"
TWO_COPIES = "the text is stored in two forms that cannot be kept alike. Change it in Office"


class Unsafe(Exception):
    """Its argument is the cause. Whoever catches it knows the line."""


class Words(NamedTuple):
    text: str
    like: Element | None  # The run whose format they take.


class Cut(NamedTuple):
    """Some characters of a text element, or all of one that is a character, like a tab."""

    element: Element
    start: int
    end: int


class Splice(NamedTuple):
    """The words go after the last cut, which may be empty. Without cuts they go at an end of the paragraph."""

    paragraph: Element
    cuts: list[Cut]
    words: list[Words]
    at_start: bool = False


class Format(NamedTuple):
    """That of another paragraph, perhaps at another level of its list, or else a style."""

    like: Element | None = None
    level: int | None = None
    style: str = ""


class NewParagraph(NamedTuple):
    beside: Element
    before: bool
    format: Format
    words: list[Words]


class NewRow(NamedTuple):
    beside: Element
    before: bool
    like: Element
    cells: list[list[Words]]


class Removal(NamedTuple):
    element: Element  # A paragraph or a row.


Change = Splice | NewParagraph | NewRow | Removal


def touched(change: Change) -> list[Element]:
    """The elements that it changes, or adds something beside."""
    if isinstance(change, Splice):
        return [cut.element for cut in change.cuts] or [change.paragraph]
    return [change.element if isinstance(change, Removal) else change.beside]


@dataclass
class Plan:
    changes: list[tuple[str, Change]] = field(default_factory=list)  # Each with its part, in the order of the text.
    renumbers: bool = False
    capitalizes: bool = False
    exact: set[str] = field(default_factory=set)  # New lines whose number may be a word, as in "1.5 million".
    echoes: set[str] = field(default_factory=set)  # Lines that repeat a changed paragraph, and so change with it.
