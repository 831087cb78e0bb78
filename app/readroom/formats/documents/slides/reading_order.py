"""The order in which a person reads a slide's shapes. A file keeps them in the order in which they are stacked.

Shapes are cut into bands wherever a horizontal line fits between them. Bands that share their columns are joined
again, so that a column stays under its heading. Each piece is then read in the same way.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from readroom.formats.documents.slides.geometry import Box

# Boxes are larger than their text and often overlap, so their edges are trimmed: by more, if that gives no cut.
_TRIMS = (0.04, 0.2, 0.45)
_DEEPEST_CUT = 20
_LONGEST_LABEL = 60
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_FIGURE = re.compile(r"\W*\d[\d\W]*[^\W\d]{0,3}\W*")

Span = tuple[float, float]


class Block(NamedTuple):
    box: Box
    text: str


def in_reading_order(blocks: Sequence[Block]) -> list[str]:
    everything = "".join(block.text for block in blocks)
    if _RIGHT_TO_LEFT.search(everything) and 2 * len(_RIGHT_TO_LEFT.findall(everything)) > sum(
        map(str.isalpha, everything)
    ):
        blocks = [Block(Box(-box.right, box.top, -box.left, box.bottom), text) for box, text in blocks]
    return [block.text for block in _ordered(list(blocks), 0)]


def _ordered(blocks: list[Block], depth: int) -> list[Block]:
    if len(blocks) > 1 and depth < _DEEPEST_CUT:
        for trim in _TRIMS:
            pieces = _pieces(blocks, trim)
            if len(pieces) == 1:
                pieces = _backdrop_first(blocks)
            if len(pieces) > 1:
                return [block for piece in pieces for block in _ordered(piece, depth + 1)]
    return sorted(blocks, key=lambda block: (block.box.top, block.box.left))


def _pieces(blocks: list[Block], trim: float) -> list[list[Block]]:
    bands = _cut(blocks, [_trimmed(block.box.top, block.box.bottom, trim) for block in blocks])
    sections: list[tuple[list[Block], list[Span]]] = []
    for band in bands:
        section, spans = list(band), _merged(_across(band, trim))
        while sections and _share_columns(sections[-1][1], spans):
            above, spans_above = sections.pop()
            above += section
            section, spans = above, _merged(spans_above + spans)
        sections.append((section, spans))
    if len(sections) > 1:
        return [section for section, _ in sections]
    columns = _cut(blocks, _across(blocks, trim))
    return bands if _reads_across(bands, columns) else columns


def _share_columns(above: list[Span], below: list[Span]) -> bool:
    return len(_merged(above + below)) == max(len(above), len(below)) > 1


def _reads_across(bands: list[list[Block]], columns: list[list[Block]]) -> bool:
    """Whether a grid is rows, like labels with their values or a set of cards, rather than columns."""
    if len(bands) < 2 or len(columns) < 2 or len(columns[0]) != len(bands):
        return False
    if sum(len(band) > 1 for band in bands) < max(2, len(bands) - 1):
        return False
    cells = [block for column in columns for block in column]
    if all("\n" in cell.text for cell in cells):
        heights = [cell.box.height for cell in cells]
        return max(heights) <= 1.1 * min(heights) and not any("\n- " in cell.text for cell in columns[0][1:])
    labels = [block.text for block in columns[0]]
    if all(label.startswith("[picture") for label in labels):
        return True
    if any("\n" in label or len(label) > _LONGEST_LABEL for label in labels):
        return False
    if sum(label.endswith((":", "：")) for label in labels) > len(labels) / 2:
        return True
    if _holds_figures(columns[0]) != any(map(_holds_figures, columns[1:])):
        return True
    narrow, wide = sorted(columns[:2], key=_width)
    says_more = _length(wide) > 1.5 * _length(narrow)
    return _width(wide) > _width(narrow) * (1.5 if says_more and len(bands) > 2 else 2.5)


def _width(column: list[Block]) -> float:
    return max(block.box.width for block in column)


def _length(column: list[Block]) -> int:
    return sum(len(block.text) for block in column)


def _holds_figures(column: list[Block]) -> bool:
    figures = sum(len(block.text) < 20 and bool(_FIGURE.fullmatch(block.text)) for block in column)
    return figures >= max(2, len(column) - 1)


def _backdrop_first(blocks: list[Block]) -> list[list[Block]]:
    """A panel or picture on which other shapes stand would block every cut between them."""
    largest = max(blocks, key=lambda block: block.box.width * block.box.height)
    rest = [block for block in blocks if block is not largest]
    left, top, right, bottom = largest.box
    if any(left <= box.left and box.right <= right and top <= box.top and box.bottom <= bottom for box, _ in rest):
        above = [block for block in rest if block.box.center[1] < top]
        others = [block for block in rest if not block.box.center[1] < top]
        return [piece for piece in (above, [largest], others) if piece]
    return [blocks]


def _trimmed(start: float, end: float, trim: float) -> Span:
    margin = (end - start) * trim
    return start + margin, end - margin


def _across(blocks: list[Block], trim: float) -> list[Span]:
    return [_trimmed(block.box.left, block.box.right, trim) for block in blocks]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _cut(blocks: list[Block], spans: list[Span]) -> list[list[Block]]:
    starts = [start for start, _ in _merged(spans)]
    pieces: list[list[Block]] = [[] for _ in starts]
    for block, (start, _) in zip(blocks, spans, strict=True):
        pieces[bisect_right(starts, start) - 1].append(block)
    return pieces
