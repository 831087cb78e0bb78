"""The slides of a .ppt file, with their footers, notes and comments."""

import io
import struct
from collections import Counter

from readroom.formats.documents import markup
from readroom.formats.documents.document import damaged
from readroom.formats.documents.slides.binary.records import TAGGED, Kind, Record, live_records, utf16
from readroom.formats.documents.slides.binary.shapes import Drawing, Page
from readroom.formats.documents.slides.binary.text import Resources
from readroom.formats.documents.slides.deck import (
    SLIDE_NUMBER,
    TODAY,
    Comment,
    Deck,
    Role,
    Shape,
    Slide,
    notes_text,
    template_shapes,
)
from readroom.formats.documents.slides.geometry import Box

_SLIDES, _MASTERS, _NOTES = 0, 1, 2  # The instances of a slide list.
_HIDDEN_SLIDE, _SHOWS_MASTER = 0x4, 0x1
_SLIDE_FOOTERS = 3
_SMALLEST_SLIDE = 576  # One inch.
_SHOWS_DATE, _SHOWS_FOOTER = 0x5, 0x20


def read(data: bytes) -> Deck:
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as storage:
            streams = [storage.openstream(name).read() for name in ("PowerPoint Document", "Current User")]
        return Presentation(*live_records(*streams)).deck()
    except (OSError, ValueError, LookupError, ArithmeticError, struct.error, RecursionError):
        raise damaged("PowerPoint") from None


class Presentation:
    def __init__(self, document: Record, records: dict[int, Record]) -> None:
        self._document, self._records = document, records
        self._left_out: Counter[str] = Counter()
        self._masters, self._notes = dict(self._pages(_MASTERS)), dict(self._pages(_NOTES))
        self._master_shapes: dict[int, list[Shape]] = {}
        fonts = document.all(Kind.ENVIRONMENT, Kind.FONT_LIST, Kind.FONT)
        links = {
            facts.numbers("I")[0]: link.strings().get(1, "")
            for link in document.all(Kind.OBJECT_LIST, Kind.LINK)
            for facts in link.all(Kind.LINK_FACTS)
        }
        self._resources = Resources({font.instance: utf16(font.body[:64]) for font in fonts}, links, {}, self._left_out)
        self._footers = [item for item in document.all(Kind.FOOTERS) if item.instance == _SLIDE_FOOTERS]

    def deck(self) -> Deck:
        width, height, first_number = self._document.all(Kind.DOCUMENT_FACTS)[0].numbers("ii24xH")
        slides = [self._slide(page) for _, page in self._pages(_SLIDES)]
        page = Box(0, 0, width, height) if min(width, height) >= _SMALLEST_SLIDE else None
        return Deck(page, slides, first_number, self._left_out)

    def _pages(self, instance: int) -> list[tuple[int, Page]]:
        pages: list[tuple[int, Page]] = []
        for listing in self._document.all(Kind.SLIDE_LIST):
            for record in listing.children() if listing.instance == instance else ():
                if record.kind == Kind.SLIDE_ENTRY:
                    reference, identifier = record.numbers("I8xI")
                    pages.append((identifier, Page(self._records[reference], [])))
                elif record.kind == Kind.TEXT_HEADER:
                    pages[-1][1].texts.append([record])
                elif pages and pages[-1][1].texts:
                    pages[-1][1].texts[-1].append(record)
        return pages

    def _slide(self, page: Page) -> Slide:
        master, notes, flags = page.record.all(Kind.SLIDE_FACTS)[0].numbers("12xIIH")
        footers = self._set_fields(page.record)
        drawing = Drawing(page, self._resources)
        slide = Slide(drawing.shapes, drawing.connectors())
        shown = {shape.text for shape in slide.shapes}
        slide.shapes += (Shape(text, None, Role.FOOTER) for text in footers if text and text not in shown)
        if flags & _SHOWS_MASTER and master in self._masters:
            if master not in self._master_shapes:
                drawn = Drawing(self._masters[master], self._resources, is_master=True)
                self._master_shapes[master] = template_shapes(drawn.shapes)
            slide.shapes += self._master_shapes[master]
        if notes in self._notes:
            slide.notes = notes_text(Drawing(self._notes[notes], self._resources).shapes)
        if settings := page.record.first(Kind.SHOW_SETTINGS):
            slide.hidden = bool(settings.numbers("10xH")[0] & _HIDDEN_SLIDE)
        for strings in map(Record.strings, page.record.all(*TAGGED, Kind.COMMENT)):
            slide.comments.append(Comment(markup.comment(strings.get(0, ""), strings.get(1, ""))))
        return slide

    def _set_fields(self, slide: Record) -> list[str]:
        """Give the fields this slide's values, and return the footers that it shows."""
        strings, flags = {}, 0
        for footers in (slide.all(Kind.FOOTERS) or self._footers)[:1]:
            strings, (flags,) = footers.strings(), footers.all(Kind.FOOTER_FACTS)[0].numbers("2xH")
        date = strings.get(0, "") if flags & _SHOWS_DATE == _SHOWS_DATE else ""
        footer = strings.get(2, "") if flags & _SHOWS_FOOTER else ""
        self._resources.fields.update(
            {
                Kind.NUMBER_FIELD: SLIDE_NUMBER,
                Kind.TODAY_FIELD: TODAY,
                Kind.DATE_FIELD: date,
                Kind.FOOTER_FIELD: footer,
            }
        )
        return [date, footer]
