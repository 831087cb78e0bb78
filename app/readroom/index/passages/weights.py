"""A passage's terms by how often they occur: all that the first, rough ranking goes by.

Tantivy's own scores use the statistics of the whole index, so hidden files would bear on them. These depend on the
passage alone, and a query weighs them by how rare each term is in what its caller may see.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from readroom.index.passages.cutting import Readable, Span, cut
from readroom.index.passages.sources import Source
from readroom.index.passages.terms import terms_in

K1, B = 1.2, 0.75  # BM25's usual parameters.
HEADING_WEIGHT = 2  # Occurrences that a term of a heading counts as. One of the path counts as one.
LEVELS = (1, 2, 4, 8)  # A term is filed under each of these frequencies that it reaches.

_USUAL_TERMS = 200
_LONGEST = 8  # Times the usual length.
_SCALE = 10  # Tantivy takes no weight below 1.
_PROFILE_TERMS = 8
_TIE_BREAK = 0.01 / 2**32


class Record(NamedTuple):
    """What is kept of a passage. Its text is read from the file again."""

    source: Source
    span: Span
    checksum: int
    profile: int  # Near-copies mostly have the same one.
    heading: str


class Weighed(NamedTuple):
    record: Record
    frequencies: Counter[str]
    repeated: list[str]  # The terms with a frequency above 1.
    weight: float  # More for a short passage. No two are quite the same, so that no order depends on the index's.


def saturated(frequency: float) -> float:
    return frequency * (K1 + 1) / (frequency + K1)


def path_terms(path: str) -> list[str]:
    return list(dict.fromkeys(terms_in(path.encode(errors="replace"))))


def weighed_passages(source: Source, content: Readable, data: bytes) -> Iterator[Weighed]:
    of_path = [(term, 1) for term in path_terms(source.path)]
    path_checksum = zlib.crc32(source.path.encode(errors="replace"))
    for span, text, heading in cut(source.path, content, data):
        frequencies = Counter(terms_in(text))
        repeated = [term for term, frequency in frequencies.items() if frequency > 1]
        profile = _profile(repeated if len(repeated) >= _PROFILE_TERMS else frequencies)
        record = Record(source, span, zlib.crc32(text), profile, heading.decode(errors="replace"))
        # What BM25 does for length to a term that occurs twice.
        weight = _SCALE / (2 + K1 * (1 - B + B * min(frequencies.total() / _USUAL_TERMS, _LONGEST)))
        weight += zlib.crc32(b"%d %d %d" % span, path_checksum) * _TIE_BREAK
        for term, added in (*of_path, *((term, HEADING_WEIGHT) for term in set(terms_in(heading)))):
            before = frequencies.get(term, 0)
            frequencies[term] = before + added
            if before <= 1 < before + added:
                repeated.append(term)
        yield Weighed(record, frequencies, repeated, weight)


def _profile(terms: Iterable[str]) -> int:
    """A checksum of the words that are repeated is one that a small edit seldom changes."""
    return zlib.crc32(" ".join(filter(str.isalpha, terms)).encode())
