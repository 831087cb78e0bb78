"""What PowerPoint writes into a .ppt file and LibreOffice does not."""

import struct

from readroom.formats.documents.slides.binary.presentation import Presentation
from readroom.formats.documents.slides.binary.records import Kind, live_records

TITLE, BODY, OTHER = 0, 1, 4


def record(kind, *parts, instance=0):
    body = b"".join(parts)
    return struct.pack("<HHI", instance << 4, kind, len(body)) + body


def numbers(kind, layout, *values):
    return record(kind, struct.pack("<" + layout, *values))


def text(text_type, words):
    return numbers(Kind.TEXT_HEADER, "I", text_type) + record(Kind.TEXT_LATIN1, words.encode("latin-1"))


def shape(top, *parts):
    place = numbers(Kind.PLACE_ON_SLIDE, "4h", top, 0, 4000, top + 100)
    return record(Kind.SHAPE, numbers(Kind.SHAPE_FACTS, "II", top, 0), place, *parts)


def slide(*shapes, background=b""):
    tree = record(Kind.SHAPE_TREE, record(Kind.GROUP, record(Kind.SHAPE), *shapes), background)
    return record(0x03EE, numbers(Kind.SLIDE_FACTS, "12xIIH", 0, 0, 0), record(Kind.DRAWING, tree))


def document(texts=b"", more=b""):
    slides = record(Kind.SLIDE_LIST, numbers(Kind.SLIDE_ENTRY, "I8xI4x", 2, 256), texts)
    return record(0x03E8, numbers(Kind.DOCUMENT_FACTS, "ii24xH", 5760, 4320, 1), slides, more)


def read(*saves):
    """Each save has records by their IDs, and is appended to those before it."""
    stream, last_save = b"", 0
    for records in saves:
        directory = b""
        for identifier, content in records.items():
            directory += struct.pack("<II", identifier | 1 << 20, len(stream))
            stream += content
        position = len(stream)
        stream += record(0x1772, directory)
        stream, last_save = stream + numbers(0x0FF5, "8xIII", last_save, position, 1), len(stream)
    return Presentation(*live_records(stream, struct.pack("<16xI", last_save))).deck().document()


def test_placeholders_whose_text_is_in_the_list_of_slides():
    shapes = (shape(200 * index, record(Kind.TEXT_BOX, numbers(Kind.TEXT_REFERENCE, "I", index))) for index in (1, 0))
    tabs = numbers(Kind.TEXT_STYLES, "IHIH4x IHI II", 4, 0, 0x100000, 1, 4, 1, 0, 8, 0)
    found = read({1: document(text(TITLE, "Café") + text(BODY, "One\rTwo") + tabs), 2: slide(*shapes)})
    assert found.text == "## Slide 1\n\n### Café\n\n- One\n  - Two\n"


def test_a_quick_save_replaces_a_slide_that_is_still_in_the_file():
    old, new = (slide(shape(0, record(Kind.TEXT_BOX, text(OTHER, price)))) for price in ("80", "95"))
    assert read({1: document(), 2: old}, {2: new}).text == "## Slide 1\n\n95\n"


def test_footers_word_art_charts_and_backgrounds():
    footer = record(Kind.STRING, "Acme".encode("utf-16-le"), instance=2)
    footers = record(Kind.FOOTERS, numbers(Kind.FOOTER_FACTS, "HH", 0, 0x20), footer, instance=3)
    art = shape(0, record(Kind.OPTIONS, struct.pack("<HI", 0x80C0, 8), "Sale".encode("utf-16-le"), instance=1))
    chart = shape(200, record(Kind.SHAPE_DATA, numbers(Kind.OBJECT_REFERENCE, "I", 1)))
    background = record(Kind.SHAPE, record(Kind.OPTIONS, struct.pack("<HI", 0x0180, 3), instance=1))
    found = read({1: document(more=footers), 2: slide(art, chart, background=background)})
    assert found.text.split("\n\n")[1:] == ["Sale", "[embedded object]", "[picture: the slide's background]", "Acme\n"]
    assert found.left_out == ["1 embedded object", "1 picture"]
