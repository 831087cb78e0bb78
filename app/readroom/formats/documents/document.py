"""What a converter makes of a document: its text, and a map from lines to places. Lines count from 1."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from readroom.errors import Refusal, Unreadable
from readroom.units import counted

PAGE, SLIDE, SHEET, MESSAGE = "page", "slide", "sheet", "message"


class Place(NamedTuple):
    """A page, slide, sheet or message. It runs from its heading to the line before the next place."""

    line: int
    kind: str
    name: str  # Its number, or a sheet's name.


class Grid(NamedTuple):
    """A table of a sheet's cells: a line of column letters, a rule, and then a line for each row, in order."""

    header_line: int
    last_line: int


class Bookmark(NamedTuple):
    level: int
    title: str
    page: int


@dataclass
class Document:
    text: str
    places: list[Place] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    bookmarks: list[Bookmark] = field(default_factory=list)
    scanned_pages: list[int] = field(default_factory=list)  # Those that show a picture and hold no text.
    left_out: list[str] = field(default_factory=list)  # What a person sees and the text lacks, like "3 pictures".


def encrypted() -> Unreadable:
    return Unreadable("it is encrypted. Ask for a copy without a password")


def damaged(format_name: str) -> Unreadable:
    return Unreadable(f"it is damaged, or is not really in {format_name} format")


def page_range(pages: str, page_count: int, noun: str = PAGE) -> tuple[int, int]:
    """The first and last page of "3", "3-5" or "3-"."""
    match = re.fullmatch(r" *([0-9]{1,9}) *(?:([-–]) *([0-9]{1,9})? *)?", pages)
    if not match:
        raise Refusal(f'pages must be one {noun} or one range, like "3" or "3-5".')
    first = int(match[1])
    last = int(match[3] or max(first, page_count)) if match[2] else first
    if not 1 <= first <= min(last, page_count):
        raise Refusal(f"pages {pages.strip()} is out of range: the document has {counted(page_count, noun)}.")
    return first, min(last, page_count)
