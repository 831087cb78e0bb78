"""The terms that a query asks for, without the words that only make it a question."""

import re
from collections.abc import Set as AbstractSet
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from readroom.index.passages.terms import terms_in, terms_of_word, words_in

_ENGLISH = """
    a about after again against all also am an and another any anybody anyone anything are as at be because been before
    being between both but by can cannot could d did do does doing done during each either else for from further had
    has have having he her here hers him his how however i if in into is it its itself just ll m may me might more most
    much must my no nor not of on once only onto or other our ours own please re s same shall she should so some
    someone something such t tell than that the their theirs them themselves then there these they this those through
    thus to too until upon us ve very via was we were what whatever when where whether which while who whom whose why
    will with within without would you your yours
"""
_FILLERS = frozenset(_ENGLISH.split())
_OTHER_LANGUAGES = ("german", "french", "spanish", "portuguese", "italian", "dutch", "swedish", "russian")
_FEWEST_FOREIGN_FILLERS = 2  # One may be an English word: die, war, son.
_UNSPACED_FILLERS = re.compile(
    "请问|請問|[为為是]?什[么麼]|怎[么麼][样樣]?|如何|哪[些里裡个個]|是否|多少|[吗嗎呢](?!\\w)"
    "|[でま]すか|とは|について|どのよう[にな]|どうやって|何(?=ですか)|ください"
    "|무엇\\w*|어떻게|어디\\w*|언제\\w*|(?:입니까|인가요|하나요|합니까)(?!\\w)"
)


class Pair(NamedTuple):
    """Two terms that follow one another in the query, and how many terms apart they stand there."""

    first: str
    second: str
    distance: int


class Question(NamedTuple):
    terms: list[str]
    pairs: list[Pair]
    words: list[str]

    def words_without(self, found: AbstractSet[str]) -> list[str]:
        """Those of which no term at all was found."""
        return [word for word in self.words if found.isdisjoint(terms_of_word(word))]


def parse(query: str) -> Question:
    """A query of nothing but filler words is taken as it is."""
    words = words_in(_UNSPACED_FILLERS.sub(" ", query)) or words_in(query)
    fillers = _fillers_among(words, query)
    terms = [(term, word in fillers) for word in words for term in terms_of_word(word)]
    placed = [(position, term) for position, (term, is_filler) in enumerate(terms) if not is_filler]
    placed = placed or [(position, term) for position, (term, _) in enumerate(terms)]
    pairs = (Pair(first, second, later - at) for (at, first), (later, second) in pairwise(placed))
    return Question(
        list(dict.fromkeys(term for _, term in placed)),
        list(dict.fromkeys(pair for pair in pairs if pair.first != pair.second)),
        list(dict.fromkeys(word for word in words if word not in fillers)),
    )


@cache
def filler_terms() -> frozenset[str]:
    return frozenset(terms_in(_ENGLISH.encode()))


def _fillers_among(words: list[str], query: str) -> set[str]:
    """Those of the language that has the most of them here. IT and WHO are none, unless all is in capitals."""
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    words = [word for word in words if len(word) == 1 or not word.isupper() or query.isupper()]
    most = {word for word in words if word.lower() in _FILLERS}
    for language in _OTHER_LANGUAGES:
        analyzer = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stopword(language)).build()
        fillers = {word for word in words if not analyzer.analyze(word.lower())}
        if len(fillers) > len(most) and len(fillers) >= _FEWEST_FOREIGN_FILLERS:
            most = fillers
    return most
