"""Choosing passages so that neither one file nor copies of one text crowd out the rest."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from itertools import islice
from typing import NamedTuple, Protocol

from readroom.index.passages.scoring import Candidate, Rarities
from readroom.index.passages.weights import Record

_FROM_ONE_FILE = 4
_COPIES = 2
_ROUNDS = 4
_DEPTH = 10  # Candidates that a round may go through, for each place on the shortlist.

# What a score is multiplied by, for each better result that is from the same text, and for a near-copy of one.
_SAME_TEXT, _NEAR_COPY = 0.75, 0.25
_SHARED_BY_NEAR_COPIES = 0.8  # Of the terms in either.


class Crowded(NamedTuple):
    """What a shortlist has enough of."""

    files: AbstractSet[str] = frozenset()
    profiles: AbstractSet[int] = frozenset()


class Collection(Protocol):
    def best(self, rarities: Rarities, count: int, crowded: Crowded) -> Iterable[Candidate]: ...


class Scored(NamedTuple):
    score: float
    record: Record
    terms: AbstractSet[str]


def shortlist(collections: Sequence[Collection], rarities: Rarities, size: int) -> list[Record]:
    """The best by their rough scores. What would crowd it is taken only where there is nothing else."""
    taken: list[Record] = []
    seen: dict[Record, None] = {}
    files: Counter[str] = Counter()
    profiles: Counter[int] = Counter()
    depth = size * _DEPTH
    for _ in range(_ROUNDS):
        crowded = Crowded(
            {file for file, count in files.items() if count == _FROM_ONE_FILE},
            {profile for profile, count in profiles.items() if count == _COPIES},
        )
        best_first = heapq.merge(*(each.best(rarities, depth, crowded) for each in collections), reverse=True)
        met = 0
        for _, record in islice(best_first, depth):
            met += 1
            if record not in seen and files[record.source.file] < _FROM_ONE_FILE and profiles[record.profile] < _COPIES:
                taken.append(record)
                files[record.source.file] += 1
                profiles[record.profile] += 1
            seen[record] = None
            if len(taken) == size:
                return taken
        if met < depth:
            break
    return list(dict.fromkeys([*taken, *seen]))[:size]


def varied(passages: list[Scored], count: int) -> list[Scored]:
    """The best, each judged beside those that were chosen before it."""
    chosen: list[Scored] = []
    while passages and len(chosen) < count:
        best = max(passages, key=lambda passage: passage.score)
        chosen.append(best)
        passages = [_after(best, passage) for passage in passages if passage is not best]
    return chosen


def _after(chosen: Scored, passage: Scored) -> Scored:
    shared = len(chosen.terms & passage.terms)
    if shared >= _SHARED_BY_NEAR_COPIES * (len(chosen.terms) + len(passage.terms) - shared):
        return passage._replace(score=passage.score * _NEAR_COPY)
    if passage.record.source == chosen.record.source:
        return passage._replace(score=passage.score * _SAME_TEXT)
    return passage
