"""The fine ranking of a shortlist, from the text of its passages."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from readroom.index.passages.question import Question, filler_terms
from readroom.index.passages.scoring import Counts, Rarities
from readroom.index.passages.shortlist import Scored, varied
from readroom.index.passages.terms import terms_in
from readroom.index.passages.weights import HEADING_WEIGHT, B, Record, path_terms, saturated

# The sequential dependence model's usual parameters: single terms, pairs in order, and pairs within a window.
_SINGLE, _ORDERED, _NEAR = 0.85, 0.10, 0.05
_WINDOW = 8
# RM3's usual parameters.
_FEEDBACK_PASSAGES = _FEEDBACK_TERMS = 10
_TOO_COMMON = 0.1  # Of all passages.
_KEYWORDS = 5  # A query of so few terms names a thing, and is left as it is. A longer one describes a topic.


class _Analyzed:
    def __init__(self, record: Record, terms: list[str], usual_length: float) -> None:
        self.terms = terms
        self.frequencies = Counter(terms)
        self._length = 1 - B + B * len(terms) / usual_length
        self._heading = set(terms_in(record.heading.encode()))
        self._path = set(path_terms(record.source.path))

    def score(self, weights: Mapping[str, float]) -> float:
        """BM25F over text, heading and path."""
        return sum(
            weight * saturated(self.frequencies[term] / self._length + self._outside_text(term))
            for term, weight in weights.items()
        )

    def share_lacking(self, rarities: Rarities) -> float:
        lacking = (term for term in rarities if not (self.frequencies[term] or self._outside_text(term)))
        return sum(map(rarities.__getitem__, lacking)) / sum(rarities.values())

    def _outside_text(self, term: str) -> int:
        return HEADING_WEIGHT * (term in self._heading) + (term in self._path)

    def nearness(self, question: Question, rarities: Rarities) -> float:
        """For terms that stand together as they do in the query."""
        positions: dict[str, list[int]] = defaultdict(list)
        for position, term in enumerate(self.terms):
            if term in rarities:
                positions[term].append(position)
        score = 0.0
        for first, second, distance in question.pairs:
            if (firsts := positions.get(first)) and (seconds := positions.get(second)):
                rarity = max(rarities[first], rarities[second])  # A pair is at least as rare as either of its terms.
                ordered = _followed(firsts, seconds, 1, distance) / self._length
                near = _followed(firsts, seconds, 1 - _WINDOW, _WINDOW - 1) / self._length
                score += rarity * (_ORDERED * saturated(ordered) + _NEAR * saturated(near))
        return score


def _followed(firsts: list[int], seconds: list[int], least: int, most: int) -> int:
    """How many of the first positions have one of the second at a distance in this range."""
    return sum(bisect_left(seconds, at + least) < bisect_right(seconds, at + most) for at in firsts)


def ranked(
    texts: Mapping[Record, bytes],
    question: Question,
    rarities: Rarities,
    count_terms: Callable[[list[str]], Counts],
    limit: int,
) -> list[Record]:
    terms = {record: list(terms_in(text)) for record, text in texts.items()}
    usual_length = max(sum(map(len, terms.values())), 1) / max(len(terms), 1)
    passages = {record: _Analyzed(record, own, usual_length) for record, own in terms.items()}
    scored = [
        Scored(_SINGLE * each.score(rarities) + each.nearness(question, rarities), record, set(each.frequencies))
        for record, each in passages.items()
    ]
    # Other words for the topic help as far as the query's own fail. Beyond that they only lead away from it.
    lacking = min((passage.share_lacking(rarities) for passage in passages.values()), default=0)
    if lacking and len(rarities) > _KEYWORDS and len(scored) > _FEEDBACK_PASSAGES:
        related = _related_terms(varied(scored, _FEEDBACK_PASSAGES), passages, count_terms)
        weight = lacking * len(rarities)
        scored = [each._replace(score=each.score + weight * passages[each.record].score(related)) for each in scored]
    return [each.record for each in varied(scored, limit)]


def _related_terms(
    best: list[Scored], passages: Mapping[Record, _Analyzed], count_terms: Callable[[list[str]], Counts]
) -> dict[str, float]:
    """What the best passages are about, with a weight for each term. One file alone does not set the topic."""
    shares: dict[str, float] = defaultdict(float)
    files: dict[str, set[str]] = defaultdict(set)
    for score, record, _ in best:
        passage = passages[record]
        for term, frequency in passage.frequencies.items():
            shares[term] += score * frequency / len(passage.terms)
            files[term].add(record.source.file)
    usable = (term for term in shares.keys() - filler_terms() if len(files[term]) > 1 and len(term) > 1)
    likely = sorted(filter(str.isalpha, usable), key=lambda term: (-shares[term], term))[: 2 * _FEEDBACK_TERMS]
    counts = count_terms(likely)
    kept = [term for term in likely if 0 < counts.holding[term] <= _TOO_COMMON * counts.passages][:_FEEDBACK_TERMS]
    total, rarities = sum(shares[term] for term in kept), counts.rarities()
    return {term: rarities[term] * shares[term] / total for term in kept}
