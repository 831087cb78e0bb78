"""One page of a PDF as text, and whether it is a scan."""

import contextlib
import itertools
import math
from typing import Any, NamedTuple

from readroom.formats.documents import markup
from readroom.formats.documents.layout import Layout
from readroom.formats.documents.layout.boxes import Block, Box, Word
from readroom.formats.documents.pdf.annotations import annotate, strike
from readroom.formats.documents.pdf.characters import Characters
from readroom.formats.documents.pdf.graphics import Graphics
from readroom.formats.documents.pdf.pdfium import upright
from readroom.formats.documents.pdf.spelling import loses_characters, typed
from readroom.formats.documents.pdf.words import WordReader

_LONGEST_STAMP = 300  # Characters that a scan may bear as text: a stamp, a header, a page number.
_SCAN_SHARE = 0.4  # Of the page's area.
_OUTLINE_CURVES = 2000  # About a hundred letters.
_MOST_BULLETS = 100
_SMALLEST_PICTURE = 20  # In points. Smaller ones are bullets and ornaments.


class PageText(NamedTuple):
    text: str
    scanned: bool
    pictures: int
    arranged: bool  # If not, its lines are as pdfium gives them.


def read(document: Any, page: Any, layout: Layout, *, hurried: bool) -> PageText:
    with contextlib.closing(page.get_textpage()) as text_page:
        characters = Characters(text_page)
        turns = characters.usual_turns()
        graphics, sheet = Graphics(page, turns), upright(turns, *page.get_bbox())
        meaningless = characters.are_meaningless()
        original = "" if meaningless else characters.text
        words: list[Word] = []
        floats: list[Block] = []
        if original and not hurried:
            reader = WordReader(characters, turns).read()
            words, floats = reader.words, reader.turned

    has_text_layer = _reveal_text_layer(words, graphics)
    scanned = meaningless or (not has_text_layer and _is_scan(original, graphics, sheet))
    pictures = [] if scanned or has_text_layer else [box for box in graphics.pictures if _is_picture(box)]
    if all(math.isfinite(word.left + word.right + word.top) for word in words) and not hurried:
        strike(words, graphics.rules)
        floats += [Block(box.left, box.top, box.right, box.bottom, markup.picture()) for box in pictures]
        floats += annotate(document, page, words, turns)
        _add_bullets(words, graphics.dots)
        for word in words:
            word.hidden = (
                word.hidden or word.right < sheet.left or word.left > sheet.right or sheet.overlap_down(word) < 0
            )
        text = layout.page(words, sheet.width, graphics.rules, floats)
        if not loses_characters(original, text):
            return PageText(text, scanned, len(pictures), arranged=True)
    lines = [
        typed(original.replace("\r\n", "\n")).strip(),
        *(note.text for note in annotate(document, page, [], turns)),
    ]
    return PageText("\n".join(filter(None, lines)), scanned, len(pictures), arranged=False)


def _add_bullets(words: list[Word], dots: list[Box]) -> None:
    if not 0 < len(dots) <= _MOST_BULLETS:
        return
    for before, word in itertools.pairwise([None, *words]):
        starts_line = word and (not before or before.overlap_down(word) <= 0 or word.left - before.right > word.size)
        if (
            word
            and starts_line
            and any(0 < word.left - dot.right < word.size and word.top < dot.y < word.baseline for dot in dots)
        ):
            word.text = f"• {word.text}"


def _reveal_text_layer(words: list[Word], graphics: Graphics) -> bool:
    """Invisible text on a picture or on outlines is what a scanner's OCR read there, and is not hidden from anyone."""
    layer = [
        word
        for word in words
        if word.hidden and (graphics.curves > _OUTLINE_CURVES or any(box.holds(word) for box in graphics.pictures))
    ]
    for word in layer:
        word.hidden = word.monospaced = False
    return bool(layer)


def _is_scan(text: str, graphics: Graphics, sheet: Box) -> bool:
    if not text.strip():
        return graphics.has_ink
    if len(text) > _LONGEST_STAMP:
        return False
    covered = sum(box.width * box.height for box in graphics.pictures)
    return covered > _SCAN_SHARE * sheet.width * sheet.height or graphics.curves > _OUTLINE_CURVES


def _is_picture(box: Box) -> bool:
    return min(box.width, box.height) >= _SMALLEST_PICTURE
