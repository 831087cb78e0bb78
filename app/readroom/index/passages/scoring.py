"""Scores: a rough one from the index, to make a shortlist, and a fine one from the text of those on it."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from readroom.index.passages.question import Question
from readroom.index.passages.terms import terms_in
from readroom.index.passages.weights import HEADING_WEIGHT, LEVELS, B, Record, path_terms, saturated

# The sequential dependence model's usual parameters: single terms, pairs in order, and pairs within a window.
_SINGLE, _ORDERED, _NEAR = 0.85, 0.10, 0.05
_WINDOW = 8
_GRAIN = 256  # Multiples of 1/256 add up exactly, in whatever order the index takes them.

Rarities = Mapping[str, float]


class Candidate(NamedTuple):
    score: float
    record: Record


@dataclass
class Counts:
    """How many passages there are, and how many of them hold each term."""

    passages: int = 0
    holding: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.passages + other.passages, self.holding + other.holding)

    def rarities(self) -> Rarities:
        """BM25's inverse document frequency, for each term that occurs at all."""
        return {term: math.log(1 + (self.passages - n + 0.5) / (n + 0.5)) for term, n in self.holding.items() if n}


def level_scores(rarity: float) -> list[float]:
    """What a term adds to the rough score with each level of frequency that it reaches."""
    gains = (saturated(level) - saturated(below) for below, level in zip((0, *LEVELS), LEVELS, strict=False))
    return [math.ceil(rarity * gain * _GRAIN) / _GRAIN for gain in gains]


def fine_score(question: Question, rarities: Rarities, record: Record, terms: list[str], usual_length: float) -> float:
    """BM25F over text, heading and path, with more for terms that stand together as they do in the query."""
    positions: dict[str, list[int]] = {term: [] for term in question.terms if term in rarities}
    for position, term in enumerate(terms):
        if term in positions:
            positions[term].append(position)
    length = 1 - B + B * len(terms) / usual_length
    heading, path = set(terms_in(record.heading.encode())), path_terms(record.source.path)
    score = _SINGLE * sum(
        rarities[term] * saturated(len(found) / length + HEADING_WEIGHT * (term in heading) + (term in path))
        for term, found in positions.items()
    )
    for first, second, distance in question.pairs:
        if (firsts := positions.get(first)) and (seconds := positions.get(second)):
            rarity = max(rarities[first], rarities[second])  # A pair is at least as rare as either of its terms.
            score += _ORDERED * rarity * saturated(_followed(firsts, seconds, 1, distance) / length)
            score += _NEAR * rarity * saturated(_followed(firsts, seconds, 1 - _WINDOW, _WINDOW - 1) / length)
    return score


def _followed(firsts: list[int], seconds: list[int], least: int, most: int) -> int:
    """How many of the first positions have one of the second at a distance in this range."""
    return sum(bisect_left(seconds, at + least) < bisect_right(seconds, at + most) for at in firsts)
