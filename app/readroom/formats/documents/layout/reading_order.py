"""The order in which a page is read. That is mostly the order of drawing, which only clear evidence overrules."""

import heapq
import itertools
from collections.abc import Sequence
from operator import attrgetter

from readroom.formats.documents.layout.boxes import Block, Box, bounds
from readroom.formats.documents.layout.lines import FIGURE, Phrase

# In ems.
_NARROWEST_COLUMN = 10
_TALLEST_CELL = 14
_MOST_BLOCKS = 200  # Comparing each with each other takes too long for more, as on a map.


def flows_of(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Cut the phrases where the drawing goes on in another column of the page, so that no row spans two."""
    flows, start = [], 0
    for index in range(1, len(phrases)):
        climbs = phrases[index - 1].baseline - phrases[index].baseline > phrases[index].size
        if climbs and _starts_column(phrases, start, index):
            flows.append(phrases[start:index])
            start = index
    return [*flows, phrases[start:]]


def _starts_column(phrases: list[Phrase], start: int, index: int) -> bool:
    """A table is drawn upwards too, from the end of a tall cell to the top of the next."""
    last, first = phrases[index - 1], phrases[index]
    if first.overlap_across(last) > 0:
        return False
    before = []
    for position in range(index - 1, start - 1, -1):
        phrase = phrases[position]
        if phrase.bottom < first.top - first.size or phrase.overlap_across(first) > 0:
            break
        before.append(phrase)
    after = [first]
    for position in range(index + 1, len(phrases)):
        phrase = phrases[position]
        if not first.top - first.size < phrase.top < last.bottom or phrase.overlap_across(last) > 0:
            break
        after.append(phrase)
    if not before:
        return False
    if min(len(before), len(after)) > 2 and _out_of_step(before, after):
        return True
    if last.baseline - first.baseline > _TALLEST_CELL * first.size:
        return not any(map(_are_figures, (before, after)))  # Such a table was drawn column by column.
    narrower, wider = sorted(max(phrase.width for phrase in side) / first.size for side in (before, after))
    in_a_row = any(a.overlap_across(b) < -2 * a.size and a.width > 2 * a.size for a, b in itertools.pairwise(before))
    return narrower > max(_NARROWEST_COLUMN, 0.6 * wider) and not in_a_row


def _are_figures(phrases: list[Phrase]) -> bool:
    return sum(bool(FIGURE.fullmatch(phrase.text)) for phrase in phrases) > 0.6 * len(phrases)


def reads_as_prose(lines: Sequence[Phrase]) -> bool:
    """Whether many of the lines are long and start in mid-sentence."""
    running = sum(
        line.width > _NARROWEST_COLUMN * line.size and line.text[0].isalpha() and not line.text[0].isupper()
        for line in lines
    )
    return running >= max(2, 0.25 * len(lines))


def _out_of_step(one: list[Phrase], other: list[Phrase]) -> bool:
    """Whether the two have few baselines in common, unlike the columns of a table."""
    fewer, more = sorted(({round(phrase.baseline) for phrase in side} for side in (one, other)), key=len)
    return len(fewer & more) < 0.7 * len(fewer)


def in_reading_order(blocks: list[Block], floats: Sequence[Block], *, mirrored: bool) -> list[Block]:
    if len(blocks) + len(floats) > _MOST_BLOCKS:
        return sorted([*blocks, *floats], key=attrgetter("order"))
    ordered = [block for band in _bands(blocks) for block in _sorted_band(band, mirrored)]
    for block in sorted(floats, key=attrgetter("top", "left")):
        ordered.insert(_place_of(block, ordered), block)
    return ordered


def _place_of(block: Block, ordered: list[Block]) -> int:
    """After the nearest block above it in its column, or else after all that are above it."""
    above = [index for index, other in enumerate(ordered) if other.top <= block.top]
    in_column = [index for index in above if ordered[index].overlap_across(block) > 0]
    index = max(in_column or above, default=-1) + 1
    while index < len(ordered) and (ordered[index].bottom <= block.top or (index and ordered[index - 1].unfinished)):
        index += 1
    return index


def _bands(blocks: list[Block]) -> list[list[Block]]:
    """Strips of the page, from top to bottom. White space across the page parts them, unless columns run through."""
    strips: list[list[Block]] = []
    bottom = float("-inf")
    for block in sorted(blocks, key=attrgetter("top")):
        if block.top >= bottom:
            strips.append([])
        strips[-1].append(block)
        bottom = max(bottom, block.bottom)
    bands: list[list[Block]] = []
    for strip in strips:
        start = next((index for index, band in enumerate(bands) if _is_drawn_within(strip, band)), len(bands))
        if bands and _has_columns(bands[-1]) and _has_columns(strip):
            start = min(start, len(bands) - 1)
        bands[start:] = [[*itertools.chain(*bands[start:]), *strip]]
    return bands


def _is_drawn_within(strip: list[Block], band: list[Block]) -> bool:
    orders = [block.order for block in band]
    first, last = min(orders), max(orders)
    return any(first < block.order < last for block in strip)


def _has_columns(blocks: list[Block]) -> bool:
    prose = [block for block in blocks if block.prose]
    return bool(prose) and Box(*bounds(prose)).width > 1.8 * max(block.width for block in prose)


def _sorted_band(band: list[Block], mirrored: bool) -> list[Block]:
    """The order of drawing, except that a block waits for those that must be read before it."""
    band = sorted(band, key=attrgetter("order"))
    spanning = sorted(band, key=attrgetter("width"))[-3:]
    followers = [
        [index for index, other in enumerate(band) if _precedes(block, other, spanning, mirrored)] for block in band
    ]
    waiting = [0] * len(band)
    for index in itertools.chain.from_iterable(followers):
        waiting[index] += 1
    ready = [index for index, count in enumerate(waiting) if not count]
    ordered = []
    while ready:
        index = heapq.heappop(ready)
        ordered.append(band[index])
        for follower in followers[index]:
            waiting[follower] -= 1
            if not waiting[follower]:
                heapq.heappush(ready, follower)
    return ordered if len(ordered) == len(band) else band


def _precedes(block: Block, other: Block, spanning: list[Block], mirrored: bool) -> bool:
    if block.overlap_across(other) > 0:
        return block.bottom <= other.top and block is not other
    if not (block.prose and other.prose) or (block.left < other.left) == mirrored:
        return False
    if block.size < 0.95 * other.size:  # A footnote may wait.
        return False
    # It is in an earlier column, which counts unless something between the two spans both columns.
    return not any(
        other.y < wide.y < block.y and wide.overlap_across(block) > 0 and wide.overlap_across(other) > 0
        for wide in spanning
    )
