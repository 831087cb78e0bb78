"""What each format's reader makes of a presentation, and how that is written out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.document import SLIDE, Document, Place
from readroom.formats.documents.drawing import marked_block, omitted
from readroom.formats.documents.slides.geometry import Box
from readroom.formats.documents.slides.reading_order import Block, in_reading_order
from readroom.units import clipped, counted

# Stands for the slide's number in text that many slides share. Unicode keeps this code for such a use.
SLIDE_NUMBER = "\ufdd0"
TODAY = "[today's date]"
_FOOT_OF_SLIDE = 0.85
_NAME_CHARACTERS = 80


class Role(Enum):
    TITLE = auto()
    CONTENT = auto()
    FOOTER = auto()
    TEMPLATE = auto()  # Drawn by the layout or the master.


@dataclass
class Shape:
    text: str
    box: Box | None
    role: Role = Role.CONTENT
    hidden: bool = False
    identifier: str = ""


@dataclass
class Connector:
    start: str  # The identifiers of the shapes that it joins.
    end: str
    arrow_at_start: bool
    arrow_at_end: bool


@dataclass
class Comment:
    text: str  # With its replies, and in its marks.
    shape: str = ""


@dataclass
class Slide:
    shapes: list[Shape] = field(default_factory=list)
    connectors: list[Connector] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    notes: str = ""
    hidden: bool = False
    section: str = ""  # That which starts with this slide.


@dataclass
class Deck:
    page: Box | None  # Some programs store no size.
    slides: list[Slide] = field(default_factory=list)
    first_number: int = 1  # What the first slide's number field shows.
    left_out: Counter[str] = field(default_factory=Counter)

    def document(self) -> Document:
        texts, places, line = [], [], 1
        for number, slide in enumerate(self.slides, 1):
            heading = f"## Slide {number} (hidden)" if slide.hidden else f"## Slide {number}"
            text = "\n\n".join([heading, *self._blocks(slide)]) + "\n"
            texts.append(text.replace(SLIDE_NUMBER, str(self.first_number + number - 1)))
            places.append(Place(line, SLIDE, str(number)))
            line += text.count("\n") + 1
        left_out = [counted(count, noun) for noun, count in self.left_out.items() if count]
        return Document("\n".join(texts), places, left_out=left_out)

    def _blocks(self, slide: Slide) -> Iterator[str]:
        comments: dict[str, list[str]] = {}
        for comment in slide.comments:
            comments.setdefault(comment.shape, []).append(comment.text)
        titles, body, footers, unplaced, unseen = [], [], [], [], []
        for shape in slide.shapes:
            remarks = comments.pop(shape.identifier, []) if shape.identifier else []
            text = "\n\n".join([_plain(shape.text), *remarks])
            if shape.hidden:
                unseen.append(marked_block("hidden", text))
            elif shape.box and self.page and not shape.box.touches(self.page):
                if shape.role is Role.TEMPLATE:
                    continue
                unseen.append(marked_block("off the slide", text))
            elif shape.role is Role.TITLE:
                titles += ["### " + markup.one_line(shape.text), *remarks]
            elif not shape.box:
                unplaced.append(text)
            elif self._is_footer(shape.role, shape.box):
                footers.append(Block(shape.box, text))
            else:
                body.append(Block(shape.box, text))
        if slide.section:
            yield f"[section: {markup.one_line(slide.section)}]"
        yield from titles + in_reading_order(body) + unplaced
        if connections := "\n".join(_connections(slide)):
            yield connections
        yield from in_reading_order(footers) + unseen
        if slide.notes:
            yield _plain("Speaker notes:\n" + slide.notes)
        for remarks in comments.values():
            yield from remarks

    def _is_footer(self, role: Role, box: Box) -> bool:
        if role is Role.TEMPLATE and self.page:
            return box.top > self.page.bottom * _FOOT_OF_SLIDE
        return role is Role.FOOTER


def template_shapes(shapes: list[Shape]) -> list[Shape]:
    """What a layout or master adds to a slide. A logo is counted as left out, but not marked on every slide."""
    shown = (shape for shape in shapes if not shape.hidden and shape.text != markup.picture())
    return [Shape(shape.text, shape.box, Role.TEMPLATE) for shape in shown]


def notes_text(shapes: Iterable[Shape]) -> str:
    """A notes page also has headers, footers and a number, which are for printing."""
    return "\n\n".join(shape.text for shape in shapes if shape.role is not Role.FOOTER and shape.text != SLIDE_NUMBER)


def background_picture(left_out: Counter[str]) -> Shape:
    return Shape(omitted(left_out, "picture", "the slide's background"), None)


def _plain(text: str) -> str:
    return blocks.paragraph(text).markdown


def _connections(slide: Slide) -> Iterator[str]:
    """The lines of a flow chart, which the order of its boxes cannot show."""
    texts = {shape.identifier: shape.text for shape in slide.shapes if shape.identifier}
    for connector in slide.connectors:
        if connector.start not in texts or connector.end not in texts:
            continue
        start, end = (
            clipped(markup.one_line(texts[name]), _NAME_CHARACTERS) for name in (connector.start, connector.end)
        )
        if connector.arrow_at_start and connector.arrow_at_end:
            line = f"{start} ↔ {end}"
        elif connector.arrow_at_start:
            line = f"{end} → {start}"
        else:
            line = f"{start} → {end}" if connector.arrow_at_end else f"{start} — {end}"
        yield f"[connector: {line}]"
