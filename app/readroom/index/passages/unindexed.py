"""The passages of texts that are read directly. They are counted and scored just as the index would."""

import heapq
from bisect import bisect_right
from collections import Counter
from itertools import accumulate

from readroom.index.passages.cutting import Readable, ranked_text
from readroom.index.passages.scoring import Candidate, Counts, Rarities, level_scores
from readroom.index.passages.shortlist import Crowded
from readroom.index.passages.sources import Source
from readroom.index.passages.weights import LEVELS, Record, weighed_passages


class Unindexed:
    def __init__(self, terms: list[str]) -> None:
        self.gaps: list[tuple[str, str]] = []
        self._terms = terms
        self._counts = Counts()
        self._matching: list[tuple[Record, float, dict[str, int]]] = []  # With the level that each term reaches.

    def add(self, source: Source, content: Readable) -> None:
        data, gaps = ranked_text(content)
        self.gaps += [(gap, source.path) for gap in gaps]
        for record, frequencies, _, weight in weighed_passages(source, content, data):
            self._counts.passages += 1
            self._counts.holding.update(frequencies.keys())
            if levels := {term: bisect_right(LEVELS, frequencies[term]) for term in self._terms if term in frequencies}:
                self._matching.append((record, weight, levels))

    def forget(self, files: set[str]) -> None:
        """For files that changed while they were searched. Their terms stay counted, which hardly bears on a score."""
        self._matching = [passage for passage in self._matching if passage[0].source.file not in files]

    def counts(self, terms: list[str]) -> Counts:
        return Counts(self._counts.passages, Counter({term: self._counts.holding[term] for term in terms}))

    def best(self, rarities: Rarities, count: int, crowded: Crowded) -> list[Candidate]:
        by_level = {term: [0, *accumulate(level_scores(rarity))] for term, rarity in rarities.items()}
        candidates = (
            Candidate(weight * sum(by_level[term][level] for term, level in levels.items()), record)
            for record, weight, levels in self._matching
            if record.source.file not in crowded.files and record.profile not in crowded.profiles
        )
        return heapq.nlargest(count, candidates)
