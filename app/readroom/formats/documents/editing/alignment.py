"""Which old lines and words become which new ones."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, zip_longest

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Levenshtein

from readroom.formats.documents.editing.layout import Piece
from readroom.names import composed

Pair = tuple[Piece | None, Piece | None]

_FEW_LINES, _MOST_COMPARISONS = 20, 250_000
_MOST_WORD_PAIRS = 10**8  # Beyond this the better method needs too much memory.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    r"\{>>.{0,2000}?<<\}|\]\([^\s()]{0,2000}\)|\[\^[^\]\s]{1,20}\]|\[(?:hidden|placeholder): |<br>|\\\||\s+"
    rf"|(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963]|(?<=\d)[.,](?=\d))+|."
)


def _numbered(*sequences: Sequence[str]) -> list[list[int]]:
    numbers: dict[str, int] = {}
    return [[numbers.setdefault(composed(item), len(numbers)) for item in sequence] for sequence in sequences]


def _differences(old: Sequence[str], new: Sequence[str], *, keeps_most: bool) -> Iterator[tuple[slice, slice]]:
    before, after = _numbered(old, new)
    steps = Indel.opcodes(before, after) if keeps_most else Levenshtein.opcodes(before, after, score_hint=64)
    old_start = new_start = 0
    for block in steps.as_matching_blocks():
        if (block.a, block.b) != (old_start, new_start):
            yield slice(old_start, block.a), slice(new_start, block.b)
        old_start, new_start = block.a + block.size, block.b + block.size


def paired_lines(old: list[Piece], new: list[Piece], may_become: Callable[[Piece, Piece], bool]) -> list[Pair]:
    """Every line, in order. One that is removed or added has None beside it."""
    pairs: list[Pair] = []
    old_done = new_done = 0
    texts = [line.text for line in old], [line.text for line in new]
    for gone, come in _differences(*texts, keeps_most=len(old) * len(new) <= _MOST_WORD_PAIRS):
        pairs += zip(old[old_done : gone.start], new[new_done : come.start], strict=True)
        pairs += _most_alike(old[gone], new[come], may_become)
        old_done, new_done = gone.stop, come.stop
    return [*pairs, *zip(old[old_done:], new[new_done:], strict=True)]


def _go_together(old: list[Piece], new: list[Piece], may_become: Callable[[Piece, Piece], bool]) -> bool:
    """As after replacing a word in each of many lines, where comparing each with every other would be slow."""
    return _FEW_LINES < len(old) == len(new) and all(
        may_become(line, other) and _likeness(line, other) > 50 for line, other in zip(old, new, strict=True)
    )


def _likeness(old: Piece, new: Piece) -> float:
    return fuzz.ratio(old.text[:1000], new.text[:1000])


def _most_alike(old: list[Piece], new: list[Piece], may_become: Callable[[Piece, Piece], bool]) -> list[Pair]:
    if len(old) * len(new) > _MOST_COMPARISONS or _go_together(old, new, may_become):
        return list(zip_longest(old, new))
    # best[i][j] is the likeness of the best pairing of old[i:] with new[j:].
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1])
            if may_become(old[i], new[j]):
                likeness = 1 + _likeness(old[i], new[j]) ** 2
                best[i][j] = max(best[i][j], best[i + 1][j + 1] + likeness)
    pairs: list[Pair] = []
    i = j = 0
    while i < len(old) or j < len(new):
        if i < len(old) and best[i][j] == best[i + 1][j]:
            pairs.append((old[i], None))
            i += 1
        elif j < len(new) and best[i][j] == best[i][j + 1]:
            pairs.append((None, new[j]))
            j += 1
        else:
            pairs.append((old[i], new[j]))
            i, j = i + 1, j + 1
    return pairs


def changed_words(old: Piece, new: str) -> Iterator[tuple[Piece, str]]:
    """Each stretch of whole words that differs, with what it becomes."""
    before, after = _TOKEN.findall(old.text), _TOKEN.findall(new)
    offsets = [0, *accumulate(map(len, before))]
    for gone, come in _differences(before, after, keeps_most=len(before) * len(after) <= _MOST_WORD_PAIRS):
        yield Piece(old.start + offsets[gone.start], "".join(before[gone])), "".join(after[come])
