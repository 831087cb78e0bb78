"""The characters of a page as words with their places."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from operator import attrgetter, sub

from readroom.formats.documents.layout.boxes import ASCENT, DESCENT, WIDEST_SPACE, Block, Box, Word, bounds
from readroom.formats.documents.layout.lines import UNSPACED
from readroom.formats.documents.layout.right_to_left import RIGHT_TO_LEFT
from readroom.formats.documents.pdf.characters import Characters
from readroom.formats.documents.pdf.spelling import ACCENTS, UNKNOWN, accented, ligature, typed

_LINE = re.compile(r"[^\r\n]+")
_TOKEN = re.compile(r"[\S\x1c-\x1f\x85]+")
_SPACED_LETTERS = re.compile(r"(?<!\S)(?:[^\W\d] ){3,}\S(?!\S)")
_ACCENT = re.compile(f"[{''.join(ACCENTS)}]")

# In ems.
_NARROWEST_GUTTER = 0.22
_MONOSPACED_SPACE = 1.1


class WordReader:
    """After `read`, `words` holds the level text and `turned` the text that runs another way."""

    def __init__(self, characters: Characters, turns: int) -> None:
        self._characters, self._text, self._turns = characters, characters.text, turns
        self._lefts, self._tops, self._rights, self._bottoms = characters.edges(turns)
        # Where the file has spaces of its own, a gap without one is a gutter, or spacing between letters.
        spaces = [found.start() for found in re.finditer(" ", self._text)]
        self._has_spaces = sum(map(self._is_drawn, spaces)) > 0.4 * len(spaces)
        if self._has_spaces:
            self._text = _SPACED_LETTERS.sub(self._closed_up, self._text)
        self._turned: list[tuple[int, int]] = []
        self.words: list[Word] = []
        self.turned: list[Block] = []

    def read(self) -> "WordReader":
        for line in _LINE.finditer(self._text):
            if RIGHT_TO_LEFT.search(line[0]):
                self._read_glyphs(*line.span())
                continue
            for token in _TOKEN.finditer(self._text, *line.span()):
                for start, end in self._runs(*token.span()):
                    if word := self._word(start, end, self._spelled(start, end)):
                        self._add(word)
        for start, end in self._turned:
            drawn = [self._box(index, index + 1) for index in range(start, end) if not self._text[index].isspace()]
            if text := " ".join(typed(self._text[start:end]).split()):
                self.turned.append(Block(*bounds(drawn), text, len(self.words)))
        self._take_vertical_text()
        return self

    def _is_drawn(self, index: int) -> bool:
        """A space that pdfium only supposed has no height."""
        return self._tops[index] != self._bottoms[index]

    def _closed_up(self, letters: re.Match[str]) -> str:
        """The text must keep its length, so a space without width takes the place of each supposed one."""
        return "".join(
            "\u200b" if character == " " and self._is_narrow_gap(index) else character
            for index, character in enumerate(letters[0], letters.start())
        )

    def _is_narrow_gap(self, index: int) -> bool:
        gap, height = self._lefts[index + 1] - self._rights[index - 1], self._bottoms[index - 1] - self._tops[index - 1]
        return not self._is_drawn(index) and 0 < gap < 0.5 * height

    def _runs(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Cut a token where its size or baseline changes, or where it has a gap."""
        tops, bottoms, lefts, rights = self._tops, self._bottoms, self._lefts, self._rights
        height, count = bottoms[start] - tops[start], end - start
        level = tops[start:end].count(tops[start]) == count == bottoms[start:end].count(bottoms[start])
        if count == 1 or (level and max(map(sub, lefts[start + 1 : end], rights[start : end - 1])) < 0.6 * height):
            yield start, end
            return
        characters, first = self._characters, start
        for index in range(start + 1, end):
            cut = lefts[index] - rights[index - 1] > 0.6 * height
            if not cut and (tops[index] != tops[index - 1] or bottoms[index] != bottoms[index - 1]):
                rise = characters.baseline(index, self._turns) - characters.baseline(index - 1, self._turns)
                cut = abs(rise) > 0.04 * height and not _ACCENT.search(self._text, index - 1, index + 1)
            if cut:
                yield first, index
                first = index
        yield first, end

    def _spelled(self, start: int, end: int) -> str:
        text = self._text[start:end]
        if not _ACCENT.search(text):
            return text
        letters = list(text)
        for found in _ACCENT.finditer(text):
            index = start + found.start()
            centre = (self._lefts[index] + self._rights[index]) / 2
            for other in (index + 1, index - 1):
                under = start <= other < end and self._lefts[other] < centre < self._rights[other]
                if under and self._text[other].isalpha() and self._text[other] not in ACCENTS:
                    letters[other - start], letters[index - start] = accented(letters[other - start], found[0]), ""
                    break
        return "".join(letters)

    def _box(self, start: int, end: int) -> Box:
        return Box(min(self._lefts[start:end]), self._tops[start], max(self._rights[start:end]), self._bottoms[start])

    def _word(self, start: int, end: int, text: str) -> Word | None:
        style = self._characters.style(end - 1)
        if style.turns != self._turns:
            if self._turned and not self._text[self._turned[-1][1] : start].strip() and self._goes_on(start):
                start = self._turned.pop()[0]
            self._turned.append((start, end))
            return None
        text = typed(text, style.symbol_font)
        if not text.strip():
            return None
        # A font that is drawn by procedures has a scale of its own, so its size means nothing.
        size, height = style.size, self._bottoms[end - 1] - self._tops[end - 1]
        if not 0.25 * height < size < 8 * height:
            size = height if height > 0.1 else 1.0
        baseline = self._characters.baseline(end - 1, self._turns)
        spaced = self._text[end : end + 1] not in "\r\n" and self._text[end].isspace()
        if style.monospaced:
            widest_space = _MONOSPACED_SPACE
        elif self._has_spaces and not (spaced and self._is_drawn(end)) and not UNSPACED.match(text[-1]):
            widest_space = _NARROWEST_GUTTER
        else:
            widest_space = WIDEST_SPACE
        left, right = min(self._lefts[start], self._lefts[end - 1]), max(self._rights[start], self._rights[end - 1])
        top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
        traits = (style.monospaced, style.invisible, style.font)
        return Word(left, top, right, bottom, text, baseline, size, 0, spaced, widest_space, *traits)

    def _goes_on(self, start: int) -> bool:
        """Whether turned text goes on from the turned text before it."""
        end = self._turned[-1][1]
        before, after = self._box(end - 1, end), self._box(start, start + 1)
        reach = 0.8 * max(after.width, after.height)
        beside = "\n" in self._text[end:start] and before.overlap_across(after) <= 0
        return not beside and min(before.overlap_across(after), before.overlap_down(after)) > -reach

    def _add(self, word: Word) -> None:
        if self.words and len(self.words[-1].text) == 1:
            capital = self.words[-1]
            dropped = capital.size > 2 * word.size and capital.baseline > word.baseline + word.size > capital.top
            if dropped and capital.text.isupper() and abs(word.left - capital.right) < word.size:
                word.text, word.left = self.words.pop().text + word.text, capital.left
        if self.words and not word.text.strip(UNKNOWN):
            # Mostly a formula's tall bracket, which hangs from far above the baseline.
            before = self.words[-1]
            if abs(word.baseline - before.baseline) < 2 * before.size and abs(word.left - before.right) < before.size:
                word.baseline, word.top, word.bottom = before.baseline, before.top, before.bottom
        self.words.append(word)

    def _read_glyphs(self, start: int, end: int) -> None:
        """pdfium's order is unreliable in a line with right-to-left text, so each glyph is taken by its place."""
        glyphs: list[Word] = []
        marks: list[tuple[float, str]] = []
        spaces: list[float] = []
        for (left, right), group in itertools.groupby(range(start, end), lambda i: (self._lefts[i], self._rights[i])):
            indexes = list(group)
            text = "".join(self._text[indexes[0] : indexes[-1] + 1].split())
            if not text:
                if right > left:
                    spaces.append((left + right) / 2)
            elif all(map(unicodedata.combining, text)):
                marks.append(((left + right) / 2, text))
            elif glyph := self._word(
                indexes[0], indexes[-1] + 1, ligature(text) if RIGHT_TO_LEFT.search(text) else text
            ):
                glyph.spaced, glyph.widest_space, glyph.monospaced = False, WIDEST_SPACE, False
                glyphs.append(glyph)
        if glyphs:
            for x, mark in marks:
                min(glyphs, key=lambda glyph: abs(glyph.x - x)).text += mark
        for row in _split_by_baseline(glyphs):
            row.sort(key=attrgetter("x"))
            for glyph, following in itertools.pairwise(row):
                glyph.spaced = any(glyph.x < x < following.x for x in spaces)
            self.words += row

    def _take_vertical_text(self) -> None:
        """Chinese and Japanese may be written downwards, with each character upright."""
        if not UNSPACED.search(self._text):
            return
        runs: list[list[Word]] = []
        for word in self.words:
            above = runs[-1][-1] if runs else None
            single = above and len(above.text) == len(word.text) == 1 and UNSPACED.match(word.text)
            if (
                above
                and single
                and abs(word.x - above.x) < 0.7 * word.size
                and 0.3 < (word.y - above.y) / word.size < 1.6
            ):
                runs[-1].append(word)
            else:
                runs.append([word])
        self.words = [word for run in runs if len(run) < 3 for word in run]
        columns = [Block(*bounds(run), "".join(word.text for word in run)) for run in runs if len(run) >= 3]
        for before, column in zip([None, *columns], columns, strict=False):
            if before and 0 < before.left - column.right < 1.5 * column.width and before.overlap_down(column) > 0:
                wraps = before.bottom > column.bottom - column.width and before.text[-1] not in "。！？"
                last = self.turned.pop()
                column = Block(*bounds([last, column]), ("" if wraps else "\n").join([last.text, column.text]))
            self.turned.append(column)


def _split_by_baseline(glyphs: list[Word]) -> list[list[Word]]:
    rows: list[list[Word]] = []
    for glyph in glyphs:
        if rows and abs(glyph.baseline - rows[-1][0].baseline) < 0.6 * max(glyph.size, rows[-1][0].size):
            rows[-1].append(glyph)
        else:
            rows.append([glyph])
    return rows
