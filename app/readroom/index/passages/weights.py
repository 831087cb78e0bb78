"""A passage's terms by how often they occur: all that the first, rough ranking goes by.

Tantivy's own scores use the statistics of the whole index, so hidden files would bear on them. These depend on the
passage alone, and a query weighs them by how rare each term is in what its caller may see.
"""

import zlib
from collections import Counter
from typing import NamedTuple

from readroom.index.passages.cutting import Passage
from readroom.index.passages.terms import terms_in

K1, B = 1.2, 0.75  # BM25's usual parameters.
HEADING_WEIGHT = 2  # Occurrences that a term of a heading counts as. One of the path counts as one.
LEVELS = (1, 2, 4, 8)  # A term is filed under each of these frequencies that it reaches.

_USUAL_TERMS = 200
_TIE_BREAK = 0.01 / 2**32


class Weighed(NamedTuple):
    frequencies: Counter[str]
    weight: float  # More for a short passage. No two are quite the same, so that no order depends on the index's.


def saturated(frequency: float) -> float:
    return frequency * (K1 + 1) / (frequency + K1)


def path_terms(path: str) -> list[str]:
    return list(dict.fromkeys(terms_in(path.encode(errors="replace"))))


def weigh(path: str, of_path: list[str], passage: Passage) -> Weighed:
    frequencies = Counter(terms_in(passage.text))
    length = frequencies.total() / _USUAL_TERMS
    frequencies.update([*of_path, *list(set(terms_in(passage.heading))) * HEADING_WEIGHT])
    # What BM25 does for length to a term that occurs twice.
    weight = (2 + K1) / (2 + K1 * (1 - B + B * length))
    return Weighed(frequencies, weight + zlib.crc32(ascii((path, passage.span)).encode()) * _TIE_BREAK)
