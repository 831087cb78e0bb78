"""What is known about a converted document besides its text."""

import re
from dataclasses import dataclass, field

from readroom.errors import Refusal
from readroom.units import counted


@dataclass
class Summary:
    failure: str | None = None
    page_lines: list[int] = field(default_factory=list)  # The line on which each page of a PDF starts.
    blank_pages: list[int] = field(default_factory=list)
    bookmarks: list[tuple[int, str, int]] = field(default_factory=list)  # Level, title, page.


def page_range(pages: str, page_count: int) -> tuple[int, int]:
    """The first and last page of "3", "3-5" or "3-"."""
    match = re.fullmatch(r" *([0-9]{1,9}) *(?:([-–]) *([0-9]{1,9})? *)?", pages)
    if not match:
        raise Refusal('pages must be one page or one range, like "3" or "3-5".')
    first = int(match[1])
    last = int(match[3] or max(first, page_count)) if match[2] else first
    if not 1 <= first <= min(last, page_count):
        raise Refusal(f"pages {pages.strip()} is out of range: the document has {counted(page_count, 'page')}.")
    return first, min(last, page_count)
