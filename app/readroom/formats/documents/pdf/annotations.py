"""Form fields, comments and strokes through words, none of which are part of a page's text."""

import bisect
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from pypdfium2 import raw

from readroom.formats.documents import markup
from readroom.formats.documents.layout.boxes import Block, Box, Word
from readroom.formats.documents.pdf.pdfium import upright, wide_text

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WITHOUT_TEXT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_FARTHEST_LABEL = 20  # In ems.


def annotate(document: Any, page: Any, words: list[Word], turns: int) -> list[Block]:
    """Attach each annotation to the word that it is about. Return those that are about none."""
    floats = []
    for note in _annotations(page):
        subtype, rectangle = raw.FPDFAnnot_GetSubtype(note), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(note, rectangle)
        (left, right), (bottom, top) = (
            sorted((rectangle.left, rectangle.right)),
            sorted((rectangle.bottom, rectangle.top)),
        )
        box = upright(turns, left, bottom, right, top)
        if subtype == raw.FPDF_ANNOT_WIDGET:
            text = _field(document, note)
            if text and _put_in_line(text, box, words):
                continue
            anchor = None
        else:
            marked = [word for area in _marked_areas(note, turns) for word in words if area.holds(word)]
            if subtype == raw.FPDF_ANNOT_STRIKEOUT:
                for word in marked:
                    word.struck = True
            text = _comment(note)
            anchor = marked[-1] if marked else None
        if text and anchor:
            anchor.remark += text
        elif text:
            floats.append(Block(box.left, box.top, box.right, box.bottom, text))
    return floats


def _annotations(page: Any) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(note) not in _WITHOUT_TEXT:
            yield note
        raw.FPDFPage_CloseAnnot(note)


def _field(document: Any, note: Any) -> str:
    form = document.formenv
    if not form:  # Programs that merge or split files keep the widgets and drop the form.
        name, value = (wide_text(raw.FPDFAnnot_GetStringValue, note, key) for key in (b"T", b"V"))
    else:
        name = wide_text(raw.FPDFAnnot_GetFormFieldName, form, note)
        value = wide_text(raw.FPDFAnnot_GetFormFieldValue, form, note)
        if raw.FPDFAnnot_GetFormFieldType(form, note) in _TICKED:
            value = f"☒ {value}" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
    return f"[field {name}: {value}]" if value else ""


def _put_in_line(text: str, box: Box, words: list[Word]) -> bool:
    """Make a field a word of the line that it is on, if it is on one."""
    beside = [word for word in words if box.top < word.y < box.bottom and box.height < 3 * word.size]
    nearest = max(beside, key=box.overlap_across, default=None)
    if not nearest or -box.overlap_across(nearest) > _FARTHEST_LABEL * nearest.size:
        return False
    field = Word(box.left, nearest.top, box.right, nearest.bottom, text, nearest.baseline, nearest.size, nearest.order)
    field.spaced = True
    if nearest.x < box.x:
        nearest.spaced = True
        words.insert(words.index(nearest) + 1, field)
    else:
        words.insert(words.index(nearest), field)
    return True


def _comment(note: Any) -> str:
    author, text = (wide_text(raw.FPDFAnnot_GetStringValue, note, key) for key in (b"T", b"Contents"))
    return markup.comment(author, text) if text else ""


def _marked_areas(note: Any, turns: int) -> Iterator[Box]:
    corners = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
        raw.FPDFAnnot_GetAttachmentPoints(note, index, corners)
        xs, ys = (corners.x1, corners.x2, corners.x3, corners.x4), (corners.y1, corners.y2, corners.y3, corners.y4)
        yield upright(turns, min(xs), min(ys), max(xs), max(ys))


def strike(words: list[Word], rules: list[Box]) -> None:
    """Mark the words that a rule runs through. One that runs on beyond them is part of a drawing."""
    level = [rule for rule in rules if not rule.height]
    by_height = sorted(words, key=attrgetter("baseline")) if level else []
    baselines = [word.baseline for word in by_height]
    largest = max((word.size for word in by_height), default=0)
    for rule in level:
        near = by_height[bisect.bisect(baselines, rule.top) : bisect.bisect(baselines, rule.top + 0.45 * largest)]
        crossed = [
            word
            for word in near
            if 0.15 < (word.baseline - rule.top) / word.size < 0.45 and rule.overlap_across(word) > 0.6 * word.width
        ]
        if crossed:
            left, right = min(word.left for word in crossed), max(word.right for word in crossed)
            if max(left - rule.left, rule.right - right) < crossed[0].size:
                for word in crossed:
                    word.struck = True
