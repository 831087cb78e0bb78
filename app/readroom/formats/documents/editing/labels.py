"""Telling a heading's marks, a bullet or a number from the words after it, in a line that the caller wrote."""

import re
from functools import lru_cache

_COUNTS = (r"\d+", r"\b(?:[ivxlc]+|[a-z])\b", r"\b(?:[IVXLC]+|[A-Z])\b", "[〇一二三四五六七八九十百]+", "[①-⑳]")
_COUNT = re.compile("|".join(f"({count})" for count in _COUNTS))
_USUAL = re.compile(r" *(?:#{1,6}|[-*•]|\(?(?:\d{1,3}|[a-z]|[ivx]+)[.)]) ")
_BULLETS = "[-*•]"


@lru_cache(maxsize=1024)
def _pattern(opening: str) -> re.Pattern[str]:
    parts, position = [], 0
    for count in _COUNT.finditer(opening):
        parts += [re.escape(opening[position : count.start()]), _COUNTS[(count.lastindex or 1) - 1]]
        position = count.end()
    pattern = "".join([*parts, re.escape(opening[position:])])
    if opening.lstrip().startswith("- "):
        pattern = pattern.replace(r"\-", _BULLETS, 1)
    if opening.endswith(" "):
        pattern = pattern.removesuffix("\\ ") + "(?: |$)"
    return re.compile(pattern)


def length_like(opening: str, line: str) -> int | None:
    """The length of the line's own opening, if it is like this one but for its number."""
    found = _pattern(opening).match(line)
    return found.end() if found else None


def usual_opening(line: str) -> str:
    """What Markdown would take for the start of a heading or a list item."""
    found = _USUAL.match(line)
    return found[0] if found else ""
