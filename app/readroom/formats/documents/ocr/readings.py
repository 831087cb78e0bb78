"""What Tesseract read in a picture, and how sure it was."""

import io
import statistics
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from lxml import etree
from PIL import Image

from readroom.formats.documents.layout.boxes import ASCENT, DESCENT, Word
from readroom.formats.documents.layout.lines import UNSPACED
from readroom.formats.documents.layout.right_to_left import RIGHT_TO_LEFT
from readroom.formats.documents.ocr import tesseract

_SURE = 75  # Of 100.
_NOISE = 40
_MISREAD_BULLETS = set("¢。«°©®")


@dataclass(eq=False)
class Line:
    words: list[Word]
    confidences: list[float]

    @property
    def sure(self) -> int:
        """How many characters are in words that Tesseract is sure of. It is sure of stray single letters too."""
        return sum(
            _weight(word.text)
            for word, confidence in zip(self.words, self.confidences, strict=True)
            if confidence >= _SURE and _weight(word.text) > 1
        )

    @property
    def is_noise(self) -> bool:
        return not self.sure and statistics.mean(self.confidences) < (_NOISE if len(self.words) > 2 else _SURE - 15)


@dataclass
class Reading:
    lines: list[Line]

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]

    @property
    def sure(self) -> int:
        return sum(line.sure for line in self.lines)

    @property
    def sure_share(self) -> float:
        return self.sure / max(1, sum(_weight(word.text) for word in self.words))

    @property
    def size(self) -> float:
        """The usual height of a line, in pixels."""
        return statistics.median([word.size for word in self.words] or [0])


def _weight(text: str) -> int:
    """A Chinese character says as much as two letters."""
    return sum(map(str.isalnum, text)) + sum(map(str.isalnum, UNSPACED.findall(text)))


def read(image: Image.Image, languages: tuple[str, ...], segmentation: str) -> Reading:
    picture = io.BytesIO()
    image.save(picture, "PPM")
    parser = etree.XMLParser(resolve_entities=False, recover=True)
    page = etree.fromstring(tesseract.hocr(picture.getvalue(), languages, segmentation), parser)
    lines = (_line(element) for element in page.iterfind(".//{*}p/{*}span"))
    return Reading([line for line in lines if line.words])


def _properties(element: etree._Element) -> dict[str, list[float]]:
    """From a title like "bbox 1 2 30 40; x_wconf 96"."""
    parts = (part.split() for part in element.get("title", "").split(";"))
    return {name: list(map(float, values)) for name, *values in parts}


def _line(element: etree._Element) -> Line:
    properties = _properties(element)
    line = Line([], [])
    if "textangle" in properties:  # It turned this line by itself, so its boxes run another way.
        return line
    start, line_top, _, line_bottom = properties["bbox"]
    slope, offset = properties.get("baseline", (0, 0))
    size = max(1.0, properties.get("x_size", [line_bottom - line_top])[0])
    for child in element:
        if text := "".join(map(str, child.itertext())).strip():
            word = _properties(child)
            left, ink_top, right, ink_bottom = word["bbox"]
            if not line.words and len(element) > 1 and text in _MISREAD_BULLETS and ink_bottom - ink_top < 0.5 * size:
                text = "•"
            baseline = line_bottom + offset + slope * (properties["bbox"][2] - start) / 2
            line.words.append(Word(left, line_top, right, line_bottom, text, baseline, size, 0, spaced=True))
            line.confidences.append(word["x_wconf"][0])
    return line


def placed(line: Line, usual_size: float, scale: float) -> list[Word]:
    """The words as the layout takes them. Tesseract's sizes waver, and its boxes around Chinese overlap."""
    words = list(line.words)
    if any(RIGHT_TO_LEFT.search(word.text) for word in words):
        words.sort(key=attrgetter("left"))
    for word in words:
        word.size = (usual_size if 0.7 < word.size / usual_size < 1.35 else word.size) * scale
        word.left, word.right, word.baseline = word.left * scale, word.right * scale, word.baseline * scale
        word.top, word.bottom = word.baseline - ASCENT * word.size, word.baseline + DESCENT * word.size
        word.widest_space = 1.1
    for before, word in pairwise(words):
        word.left = max(word.left, before.left)
        word.right = max(word.right, word.left + 1)
        unspaced = UNSPACED.match(before.text[-1]), UNSPACED.match(word.text)
        gap = (word.left - before.right) / word.size
        if (all(unspaced) and gap < 1.4) or (any(unspaced) and gap < 0.3):
            before.spaced, before.right = False, max(word.left, before.left + 1)
        else:
            before.right = max(min(before.right, word.left), before.left + 1)
    words[-1].spaced = False
    return words
