"""Cells that stand no further apart than words do. Only the rows around them show that they are two."""

import itertools

from readroom.formats.documents.layout.boxes import Word
from readroom.formats.documents.layout.lines import Phrase, phrase_of

_ROWS_AROUND = 3
_MOST_WORDS = 8
# In ems.
_FARTHEST_ROW = 6
_FLUSH = 0.15


def parted(rows: list[list[Phrase]]) -> list[list[Phrase]]:
    result = []
    for index, row in enumerate(rows):
        around = [
            phrase
            for other in rows[max(0, index - _ROWS_AROUND) : index + _ROWS_AROUND + 1]
            if len(other) > 1 and other is not row
            if abs(other[0].baseline - row[0].baseline) < _FARTHEST_ROW * row[0].size
            for phrase in other
        ]
        result.append([part for phrase in row for part in _parts(phrase, around)] if around else row)
    return result


def _parts(phrase: Phrase, around: list[Phrase]) -> list[Phrase]:
    if not 1 < len(phrase.words) <= _MOST_WORDS or phrase.lines or phrase.monospaced:
        return [phrase]
    in_line = [other for other in around if other.overlap_across(phrase) > 0 and 0.8 < other.size / phrase.size < 1.25]
    groups = [[phrase.words[0]]]
    for before, word in itertools.pairwise(phrase.words):
        if _is_gutter(before, word, in_line):
            groups.append([])
        groups[-1].append(word)
    return list(map(phrase_of, groups)) if len(groups) > 1 else [phrase]


def _is_gutter(before: Word, after: Word, in_line: list[Phrase]) -> bool:
    """Whether other rows have cells on both sides of this space, one of them flush with it, and no word across it."""
    tolerance = _FLUSH * after.size
    if after.left - before.right < tolerance:
        return False
    return any(_parts_rows(x, before, after, in_line) for x in (after.left - tolerance, before.right + tolerance))


def _parts_rows(x: float, before: Word, after: Word, in_line: list[Phrase]) -> bool:
    if any(word.left < x < word.right for other in in_line for word in other.words):
        return False
    offsets = (
        [abs(other.right - before.right) for other in in_line if other.right <= x],
        [abs(other.left - after.left) for other in in_line if other.left >= x],
    )
    return all(offsets) and min(map(min, offsets)) < _FLUSH * after.size
