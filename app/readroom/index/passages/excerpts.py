"""The part of a passage that shows best why it was found."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from readroom.index.passages.scoring import Rarities
from readroom.index.passages.terms import UNSPACED, terms_in

_UNIT = re.compile(rf"(?=([{UNSPACED}]{{1,2}})).|[^\s{UNSPACED}]{{1,40}}")
_RULE = re.compile(r"([-=*_#~/.])\1{4,}")
_SENTENCE_END = re.compile(r"[.!?] |[。！？]".encode())
_ELLIPSIS = "…"


class _Match(NamedTuple):
    start: int  # In bytes.
    end: int
    terms: set[str]


def excerpt(passage: bytes, rarities: Rarities, size: int) -> str:
    """One line, of at most `size` bytes."""
    text = " ".join(_RULE.sub(r"\1\1\1", passage.decode(errors="replace")).split())
    data = text.encode()
    if len(data) <= size:
        return text
    size -= 2 * len(_ELLIPSIS.encode())
    first, last = _densest(list(_matches(text, rarities)), rarities, size * 3 // 4)
    start = _start(data, max(min(first - (size - (last - first)) // 2, len(data) - size), 0), first)
    end = start + size
    if end < len(data) and (space := data.rfind(b" ", max(last, end - 30), end + 1)) >= 0:
        end = space
    before, after = _ELLIPSIS if start else "", _ELLIPSIS if end < len(data) else ""
    return before + data[start:end].decode(errors="ignore") + after


def _matches(text: str, rarities: Rarities) -> Iterator[_Match]:
    offset, counted_to = 0, 0
    for unit in _UNIT.finditer(text):
        word = (unit[1] or unit[0]).encode()
        if terms := rarities.keys() & terms_in(word):
            offset, counted_to = offset + len(text[counted_to : unit.start()].encode()), unit.start()
            yield _Match(offset, offset + len(word), terms)


def _densest(matches: list[_Match], rarities: Rarities, size: int) -> tuple[int, int]:
    """The first stretch that holds the most of the query's terms, by their rarity."""
    best, best_score, first = (0, 0), 0.0, 0
    inside: Counter[str] = Counter()
    for match in matches:
        inside.update(match.terms)
        while matches[first] is not match and match.end - matches[first].start > size:
            inside.subtract(matches[first].terms)
            first += 1
        score = sum(rarity for term, rarity in rarities.items() if inside[term])
        if score > best_score:
            best, best_score = (matches[first].start, match.end), score
    return best


def _start(data: bytes, earliest: int, latest: int) -> int:
    """That of a sentence if there is one, or else of a word."""
    if not earliest:
        return 0
    if sentence := _SENTENCE_END.search(data, earliest, latest):
        return sentence.end()
    return data.find(b" ", earliest, min(earliest + 30, latest)) + 1 or earliest
