"""Reading a picture that may be turned any way, or may hold no text at all.

Tesseract's own detection of orientation needs a page full of text and a data file that is often missing. So a small
part is read each way round instead, which also shows the size and the language of the text.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from PIL import Image

from readroom.formats.documents.layout import Layout, hyphens
from readroom.formats.documents.layout.boxes import Box
from readroom.formats.documents.ocr import cleaning, tesseract
from readroom.formats.documents.ocr.frames import MOST_PIXELS
from readroom.formats.documents.ocr.readings import Line, Reading, placed, read

# The height of a line, in pixels.
_BEST_SIZE, _SMALLEST_SIZE, _LARGEST_SIZE = 36, 24, 90
_CLEAR_RULE = 90  # No letter has a thin stroke this long.
_LAYOUT_SIZE = 10  # The layout's distances are in points.
_SMALL_PICTURE = 1200
_LONGEST_EDGE = 30_000  # Tesseract's coordinates have 16 bits.
_FEWEST_CHARACTERS = 3
_MOST_CELLS = 1000


class _Trial(NamedTuple):
    quarters: int
    languages: tuple[str, ...]
    reading: Reading

    @property
    def score(self) -> float:
        return self.reading.sure * self.reading.sure_share

    @property
    def is_clear(self) -> bool:
        return self.reading.sure >= 12 and self.reading.sure_share > 0.7


def text_of(grey: Image.Image) -> str:
    image = cleaning.dark_on_white(grey)
    if not cleaning.has_ink(image):
        return ""
    image = _scaled(cleaning.trimmed(image), 2 if max(image.size) < _SMALL_PICTURE else 1)
    angle = cleaning.slant(image)
    image = cleaning.trimmed(cleaning.turned(image, angle))
    trial = _best_trial(cleaning.without(image, cleaning.rules(image, _CLEAR_RULE), 1), round(angle / 90))
    if not trial or not _is_text(trial.reading):
        return ""
    image = cleaning.turned(image, 90 * trial.quarters)
    size = trial.reading.size
    if not _SMALLEST_SIZE <= size <= _LARGEST_SIZE:
        image, size = _scaled(image, _BEST_SIZE / size), _BEST_SIZE
    rules = cleaning.rules(image, round(2.5 * size))
    image = cleaning.without(image, rules, 1)
    reading = _best_reading(image, trial.languages)
    lines = [line for line in reading.lines if not line.is_noise]
    lines += _overlooked(cleaning.without(image, reading.words, 0.3 * size), trial.languages, size)
    return _arranged(Reading(lines), image.width, rules) if _is_text(Reading(lines)) else ""


def _scaled(image: Image.Image, scale: float) -> Image.Image:
    scale = min(scale, (MOST_PIXELS / (image.width * image.height)) ** 0.5, _LONGEST_EDGE / max(image.size))
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, Image.Resampling.LANCZOS)


def _is_text(reading: Reading) -> bool:
    return reading.sure >= _FEWEST_CHARACTERS and reading.sure_share > (0.25 if reading.sure > 20 else 0.6)


def _best_trial(image: Image.Image, quarters_turned: int) -> _Trial | None:
    trials: list[_Trial] = []
    for trial in _trials(image):
        trials.append(trial)
        if trial.is_clear:
            break
    # A few figures read as well upside down, so the way that the picture came has the benefit of the doubt.
    return max(trials, key=lambda trial: trial.score * (1.5 if trial.quarters == -quarters_turned else 1), default=None)


def _trials(image: Image.Image) -> Iterator[_Trial]:
    """The likeliest first."""
    languages = tesseract.languages()
    # Tesseract leans to its first language, and reads some words of the others as English.
    english_last = (*languages[1:], languages[0])
    for axis in (0, -1):
        sample = cleaning.sample(cleaning.turned(image, 90 * axis))
        if cleaning.is_texture(sample):
            continue
        for quarters, picture in ((axis, sample), (axis + 2, cleaning.turned(sample, 180))):
            trial = _Trial(quarters, languages, read(picture, languages, tesseract.LINES))
            text = "".join(word.text for word in trial.reading.words)
            foreign = sum(character.isalpha() and not character.isascii() for character in text) > 0.2 * len(text)
            if len(languages) > 1 and (foreign or (0 < len(text) < 20 and not axis and not trial.reading.sure)):
                other = _Trial(quarters, english_last, read(picture, english_last, tesseract.LINES))
                trial = max(other, trial, key=lambda trial: trial.score)
            yield trial


def _best_reading(image: Image.Image, languages: tuple[str, ...]) -> Reading:
    """Reading across keeps the rows of tables and their lone figures, but garbles columns of text and pictures."""
    across = read(image, languages, tesseract.LINES)
    in_columns = sum(map(_spans_columns, across.lines)) > 1
    if across.sure_share > 0.9 and not in_columns:
        return across
    by_column = read(image, languages, tesseract.COLUMNS)
    if _digits(by_column) < 0.95 * _digits(across) - 2:
        return across
    return _with_whole_rows(by_column) if by_column.sure > across.sure * (0.97 if in_columns else 1.05) else across


def _with_whole_rows(reading: Reading) -> Reading:
    """Tesseract takes the columns of a table for those of a page. Put the cells of each row together again."""
    cells = [line for line in reading.lines if len(line.words) < 5 and not line.words[0].text[0].islower()]
    cells = cells[:_MOST_CELLS]
    position = {line: index for index, line in enumerate(reading.lines)}
    for line in cells:
        first = line.words[0]
        row = [other for other in cells if abs(other.words[0].baseline - first.baseline) < 0.3 * first.size]
        position[line] = max(position[other] for other in row)
    return Reading(sorted(reading.lines, key=lambda line: (position[line], line.words[0].left)))


def _overlooked(rest: Image.Image, languages: tuple[str, ...], size: float) -> list[Line]:
    """Tesseract skips lines that are much larger or smaller than the others, such as a title."""
    if not cleaning.has_ink(rest, 0.5 * size**2) or cleaning.is_texture(cleaning.sample(rest)):
        return []
    lines = read(rest, languages, tesseract.SCATTERED).lines
    return [line for line in lines if line.sure > 2 and Reading([line]).sure_share > 0.7]


def _digits(reading: Reading) -> int:
    return sum(
        character.isdigit() for line in reading.lines if line.sure for word in line.words for character in word.text
    )


def _spans_columns(line: Line) -> bool:
    """Whether it has a wide gap with running text on both sides."""
    gaps = [index for index, (a, b) in enumerate(pairwise(line.words), 1) if b.left - a.right > 0.9 * a.size]
    return 0 < len(gaps) < 3 and all(end - start > 3 for start, end in pairwise([0, *gaps, len(line.words)]))


def _arranged(reading: Reading, width: int, rules: list[Box]) -> str:
    size = reading.size
    scale = _LAYOUT_SIZE / size
    words = [word for line in reading.lines for word in placed(line, size, scale)]
    rules = [Box(rule.left * scale, rule.top * scale, rule.right * scale, rule.bottom * scale) for rule in rules]
    # The margins were trimmed, and the layout judges by the page's width whether a line is full.
    return hyphens.resolved([Layout().page(words, max(width * scale, 60 * _LAYOUT_SIZE), rules)])[0]
