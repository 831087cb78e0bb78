"""How rare terms are, and the rough score by which a shortlist is made."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from readroom.index.passages.weights import LEVELS, Record, saturated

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
