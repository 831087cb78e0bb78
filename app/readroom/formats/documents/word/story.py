"""Paragraphs and tables: those of the body, or of a note, a comment, a header or a text box."""

from collections.abc import Iterable
from operator import itemgetter
from typing import TYPE_CHECKING

from readroom.formats.documents import blocks, drawing
from readroom.formats.documents.blocks import Block, Cell
from readroom.formats.documents.equations.omml import MATH
from readroom.formats.documents.package import Element, attribute
from readroom.formats.documents.spans import PLAIN, Look, Span, render
from readroom.formats.documents.word import elements
from readroom.formats.documents.word.elements import ALTERNATIVES, CHANGES, W, first, is_on, number, value
from readroom.formats.documents.word.fields import Fields
from readroom.formats.documents.word.runs import Paragraph, controlled
from readroom.formats.documents.word.styles import heading_level

if TYPE_CHECKING:
    from readroom.formats.documents.word.reader import Reader

MOST_COLUMNS = 64  # Word's own limit.
_INLINE = (W + "r", W + "hyperlink", W + "fldSimple", W + "subDoc", MATH + "oMath", MATH + "oMathPara")
_UNSEEN = (W + "tcPr", W + "sectPr", W + "sdtPr", W + "sdtEndPr")


class Story:
    def __init__(self, reader: "Reader", part_name: str, *, is_editable: bool = True) -> None:
        self.reader, self.part_name = reader, part_name
        self.trace = reader.trace if is_editable else None
        self.fields = Fields(reader.left_out)

    def apart(self) -> "Story":
        return Story(self.reader, self.part_name, is_editable=self.trace is not None)

    def omitted(self, noun: str, description: str = "") -> str:
        return drawing.omitted(self.reader.left_out, noun, description)

    def blocks(self, container: Iterable[Element], look: Look = PLAIN) -> list[Block]:
        found: list[Block] = []
        initial: list[Span] = []
        for element in container:
            tag = element.tag
            if tag == W + "p":
                initial = self._paragraph(element, look, initial, found)
            elif tag == W + "tbl":
                found += self._table(element, look)
            elif tag == W + "sdt":
                found += self.blocks(element, controlled(look, element))
            elif tag == W + "altChunk":
                found += self.reader.imported_blocks(self, element)
            elif tag in CHANGES:
                found += self.blocks(element, elements.changed(look, element))
            elif tag in _INLINE:
                paragraph = Paragraph(self, "")
                paragraph.add(element, look)
                found += (blocks.paragraph(render(paragraph.spans)), *_floating(paragraph))
            elif tag not in _UNSEEN:
                found += self.blocks(elements.chosen(element) if tag == ALTERNATIVES else element, look)
        if initial:
            found.append(blocks.paragraph(render(initial)))
        return found

    def _paragraph(self, element: Element, look: Look, initial: list[Span], found: list[Block]) -> list[Span]:
        """Add its blocks to `found`. A dropped capital is stored as a paragraph, and is returned to start the next."""
        properties = first(element, "pPr")
        settings = {} if properties is None else {setting.tag: setting for setting in properties}
        style = attribute(settings.get(W + "pStyle"), elements.VAL)
        paragraph = Paragraph(self, style)
        starts_in_field = bool(self.fields.open)
        paragraph.read(element, look)
        self.fields.end_paragraph()
        spans = initial + paragraph.spans
        if attribute(settings.get(W + "framePr"), W + "dropCap") in ("drop", "margin"):
            found += _floating(paragraph)
            return [(text, own._replace(shift=0)) for text, own in spans]

        end = settings.get(W + "rPr")
        change = elements.changed_by_marks(look, end).change
        is_hidden = self.reader.styles.run(style, end).look.hidden and all(own.hidden for _, own in spans)
        is_only_break = W + "sectPr" in settings and not spans
        label = None
        if not (is_hidden or is_only_break):
            label = self.reader.numbering.next_label(style, settings.get(W + "numPr"), change)
        prefix = label.text if label else ""
        if change and any(text and own.change is None for text, own in spans):
            spans.append(("¶", Look(change)))  # The change splits a paragraph, or joins two.
        elif change and prefix and not prefix.startswith("- "):
            spans, prefix = [(prefix, Look(change)), *spans], ""
        if self.trace:
            in_field = starts_in_field or bool(self.fields.open)
            text = self.trace.follow(self.part_name, element, prefix, spans, in_field=in_field)
        else:
            text = prefix + render(spans)

        level = self.reader.styles.paragraph(style).heading_level
        if W + "outlineLvl" in settings:
            level = heading_level(properties, level)
        if level:
            found.append(blocks.heading(level, text))
        else:
            found.append(blocks.list_item(label.level, text) if label and label.text else blocks.paragraph(text))
        found += _floating(paragraph)
        return []

    def _table(self, table: Element, look: Look) -> list[Block]:
        return blocks.table([self._row(row, look) for row in elements.unwrapped(table, "tr")])

    def _row(self, row: Element, look: Look) -> list[Cell]:
        properties = first(row, "trPr")
        look = elements.changed_by_marks(look, properties)
        if is_on(properties, "hidden"):
            look = look._replace(hidden=True)
        cells = [Cell()] * min(number(properties, "gridBefore"), MOST_COLUMNS)
        for cell in elements.unwrapped(row, "tc"):
            properties = first(cell, "tcPr")
            continues = first(properties, "vMerge") is not None and value(properties, "vMerge") != "restart"
            own = elements.changed_by_marks(look, properties)
            for control in cell.iterancestors(W + "sdt") if cell.getparent() is not row else ():
                own = controlled(own, control)
            cells.append(Cell(self.blocks(cell, own), continues))
            cells += [Cell()] * (min(number(properties, "gridSpan", 1), MOST_COLUMNS) - 1)
        return cells


def _floating(paragraph: Paragraph) -> list[Block]:
    return [block for _, group in sorted(paragraph.floating, key=itemgetter(0)) for block in group]
