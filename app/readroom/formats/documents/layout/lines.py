"""Words into phrases, which no wide gap divides, and phrases into rows."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter

from readroom.formats.documents import markup
from readroom.formats.documents.layout.boxes import ASCENT, DESCENT, Box, Word
from readroom.formats.documents.layout.right_to_left import RIGHT_TO_LEFT, in_logical_order

# Scripts that are written without spaces: Thai, Chinese and Japanese, with their punctuation.
UNSPACED = re.compile("[\u0e00-\u0e7f\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
BULLETS = "•◦▪▫■□●○‣⁃∙·➢➤►▶✓✔❖◆◇☐☑☒"
LIST_MARK = re.compile(
    rf"[{BULLETS}]|(?:[-–*o\ufffd\ue000-\uf8ff]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{1,5}})[.)]|\[\d{{1,3}}\])(?: |$)"
    r"|[①-⑳]|[\d一二三四五六七八九十]{1,3}、|（[\d一二三四五六七八九十]{1,3}）"
)
FIGURE = re.compile(r"[^\w]*\d[\d\W]*(?:[A-Za-z]{1,3}\W*\d*)?")  # An amount or a date.

_NARROWEST_SPACE = 0.2  # In ems, like the distances below.
_RAISED, _LOWERED = 0.15, 0.07
_TOLERANCE = 0.25
_LONGEST_SCRIPT = 12
_MOST_SPACES = 200


@dataclass(slots=True, eq=False)
class Phrase(Box):
    words: list[Word]  # From left to right.
    text: str
    baseline: float
    size: float
    first: int  # The order of drawing of its first and last words.
    last: int
    monospaced: bool
    lines: "list[Phrase] | None" = None  # Those of a table's cell, if it stands for one.

    def follows(self, other: "Phrase") -> bool:
        return self.first == other.last + 1


def phrase_of(words: list[Word]) -> Phrase:
    main = words[0]
    if any(word.baseline != main.baseline or word.size != main.size for word in words):
        plain = words[1:] if len(main.text) == 1 and not main.text.isalnum() else words  # A bullet may be large.
        largest = max(word.size for word in plain)
        main = max((word for word in plain if word.size > 0.85 * largest), key=attrgetter("width"))
    orders = [word.order for word in words]
    monospaced = all(word.monospaced for word in words)
    return Phrase(
        words[0].left,
        main.baseline - ASCENT * main.size,
        max([word.right for word in words]),
        main.baseline + DESCENT * main.size,
        words,
        _spelled(words, main, monospaced),
        main.baseline,
        main.size,
        min(orders),
        max(orders),
        monospaced,
    )


def is_list_mark(text: str) -> bool:
    return bool(LIST_MARK.fullmatch(text))


def joined(phrases: list[Phrase]) -> Phrase:
    if len(phrases) == 1:
        return phrases[0]
    if any(phrase.lines for phrase in phrases):
        lines = [line for phrase in phrases for line in phrase.lines or [phrase]]
        text = " ".join(phrase.text for phrase in phrases)
        return replace(phrases[0], right=phrases[-1].right, text=text, last=phrases[-1].last, lines=lines)
    return phrase_of([word for phrase in phrases for word in phrase.words])


def phrases_of(words: Iterable[Word]) -> list[Phrase]:
    """In the order of drawing."""
    groups: list[list[Word]] = []
    anchor = previous = None  # The anchor is the last word that is not raised or lowered.
    for word in words:
        if anchor and previous and _continues(anchor, previous, word):
            groups[-1].append(word)
            if word.size > 0.85 * anchor.size:
                anchor = word
        else:
            groups.append([word])
            anchor = word
        previous = word
    return _with_stretched_lines_joined([phrase_of(group) for group in groups])


def _with_stretched_lines_joined(phrases: list[Phrase]) -> list[Phrase]:
    """In a narrow justified column, the spaces of a line can be as wide as those of a table."""
    lines: list[list[Phrase]] = []
    for phrase in phrases:
        if lines and phrase.baseline == lines[-1][-1].baseline and phrase.left > lines[-1][-1].right:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    for index, line in enumerate(lines):
        if len(line) > 1 and all(len(phrase.words) == 1 for phrase in line):
            neighbours = lines[max(0, index - 1) : index] + lines[index + 1 : index + 2]
            flush = any(len(other) == 1 and _is_flush(line, other[0]) for other in neighbours)
            lowercase = sum(phrase.text[0].islower() for phrase in line)
            if lowercase >= (1 if flush else max(4, len(line) / 2)) and _is_evenly_spaced(line):
                lines[index] = [joined(line)]
    return list(itertools.chain.from_iterable(lines))


def _is_evenly_spaced(line: list[Phrase]) -> bool:
    gaps = [after.left - before.right for before, after in itertools.pairwise(line)]
    return max(gaps) - min(gaps) < _TOLERANCE * line[0].size


def _is_flush(line: list[Phrase], neighbour: Phrase) -> bool:
    offset = max(abs(line[0].left - neighbour.left), abs(line[-1].right - neighbour.right))
    return offset < _TOLERANCE * neighbour.size and abs(line[0].baseline - neighbour.baseline) < 2.5 * neighbour.size


def _continues(anchor: Word, previous: Word, word: Word) -> bool:
    size = word.size if word.size > anchor.size else anchor.size
    if not -0.6 * size < word.baseline - anchor.baseline < 0.6 * size:
        return False
    if word.baseline != anchor.baseline and min(word.size, anchor.size) < 0.4 * size:
        return False
    return previous.left - 0.3 * size <= word.left <= previous.right + previous.widest_space * size


def rows_of(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """Phrases that share a baseline, from top to bottom and left to right. Those that touch become one."""
    rows: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=attrgetter("baseline")):
        if rows and phrase.baseline - rows[-1][0].baseline < 0.45 * min(phrase.size, rows[-1][0].size):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [row if len(row) == 1 else _touching_joined(row) for row in rows]


def _touching_joined(row: list[Phrase]) -> list[Phrase]:
    row.sort(key=attrgetter("left"))
    groups = [[row[0]]]
    for before, phrase in itertools.pairwise(row):
        gap = (phrase.left - before.right) / phrase.size
        if -0.3 < gap < _NARROWEST_SPACE or (before.text in BULLETS and 0 < gap < 4):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    if len(groups) == 2 and is_list_mark(row[0].text) and 0 < row[1].left - row[0].right < 3 * row[1].size:
        return [joined(row)]
    if len(groups) == 2 and groups[0][-1].text.replace(" ", "").endswith("....."):  # A line of a table of contents.
        return [joined(row)]
    return [joined(group) for group in groups]


def _spelled(words: list[Word], main: Word, monospaced: bool) -> str:
    units: list[str] = []
    styles: list[tuple[int, bool, bool]] = []
    previous = None
    for word in words:
        shift = 0 if word.baseline == main.baseline else _shift(word, main)
        style = (shift, word.struck, word.hidden)
        if previous:
            gap = word.left - previous.right
            if (
                previous.spaced
                or previous.text in BULLETS
                or (gap > _NARROWEST_SPACE * main.size and _is_space(previous, word, gap))
            ):
                units.append(" " * max(1, columns_in(gap, word)) if monospaced else " ")
                styles.append(style if style == styles[-1] else (0, False, False))
        units.append(word.text + word.remark)
        styles.append(style)
        previous = word
    text = "".join(units)
    mixed = not text.isascii() and RIGHT_TO_LEFT.search(text)
    if styles.count((0, False, False)) < len(styles):
        runs = [
            (style, [unit for _, unit in run])
            for style, run in itertools.groupby(zip(styles, units, strict=True), key=lambda pair: pair[0])
        ]
        units = []
        for style, run in runs:
            units += [_styled(in_logical_order(run) if mixed else "".join(run), *style)] if any(style) else run
        text = "".join(units)
    return in_logical_order(units) if mixed else text


def _is_space(before: Word, after: Word, gap: float) -> bool:
    """Justified Chinese has gaps between its characters, and they are not spaces."""
    return gap > 0.7 * after.size or not (UNSPACED.match(before.text[-1]) and UNSPACED.match(after.text))


def columns_in(distance: float, word: Word) -> int:
    """How many characters of a monospaced word's font fill the distance."""
    return min(round(distance / max(word.width / len(word.text), 0.3 * word.size)), _MOST_SPACES)


def _shift(word: Word, main: Word) -> int:
    """1 if the word is raised, and -1 if it is lowered."""
    rise = (main.baseline - word.baseline) / main.size
    if word.size > 0.9 * main.size or word.width > _LONGEST_SCRIPT * main.size or word.text in BULLETS:
        return 0
    if rise > _RAISED:
        return 1
    return -1 if rise < -_LOWERED else 0


def _styled(text: str, shift: int, struck: bool, hidden: bool) -> str:
    if shift:
        text = markup.raised(text) if shift > 0 else markup.lowered(text)
    if struck:
        text = markup.struck(text)
    return markup.hidden(text) if hidden else text
