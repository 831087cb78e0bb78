"""The passages of texts that are read directly. They are counted and scored just as the index would."""

import heapq
from bisect import bisect_right
from itertools import accumulate

from readroom.index.passages.cutting import Readable, ranked_text
from readroom.index.passages.scoring import Candidate, Counts, Rarities, level_scores
from readroom.index.passages.shortlist import Crowded
from readroom.index.passages.sources import Source
from readroom.index.passages.weights import LEVELS, Record, weighed_passages


class Unindexed:
    def __init__(self, terms: list[str]) -> None:
        self.counts = Counts()
        self.gaps: list[tuple[str, str]] = []
        self._terms = frozenset(terms)
        self._matching: list[tuple[Record, float, dict[str, int]]] = []

    def add(self, source: Source, content: Readable) -> None:
        data, gaps = ranked_text(content)
        self.gaps += [(gap, source.path) for gap in gaps]
        for record, frequencies, weight in weighed_passages(source, content, data):
            self.counts.passages += 1
            if held := [term for term in self._terms if term in frequencies]:
                self.counts.holding.update(held)
                self._matching.append((record, weight, {term: bisect_right(LEVELS, frequencies[term]) for term in held}))

    def best(self, rarities: Rarities, count: int, crowded: Crowded) -> list[Candidate]:
        by_level = {term: [0, *accumulate(level_scores(rarity))] for term, rarity in rarities.items()}
        candidates = (
            Candidate(weight * sum(by_level[term][level] for term, level in levels.items()), record)
            for record, weight, levels in self._matching
            if record.source.file not in crowded.files and record.profile not in crowded.profiles
        )
        return heapq.nlargest(count, candidates)
