"""One presentation with many features, saved by LibreOffice in each format, and compared with what it prints."""

import contextlib
import random
import re
import subprocess
from collections import Counter

import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_CONNECTOR
from pptx.util import Cm

from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents.package import OLE_SIGNATURE
from readroom.formats.documents.slides import convert
from tests.support import slides
from tests.support.documents import saved_by_libreoffice
from tests.support.programs import program
from tests.support.server import write_tree
from tests.support.slides import add_xml, new_slide, paragraph, run, shape_xml, text_box, with_parts_changed

ENDINGS = ["pptx", "odp", "ppt"]


def many_features():
    deck = Presentation()
    add_xml(deck.slide_master, shape_xml(paragraph("Confidential"), top=17))
    slide = new_slide(deck, slides.COMPARISON, "Opening café")
    for index, text in ((1, "For"), (2, "Cheap\nSafe 𐐀 东京"), (3, "Against"), (4, "Slow")):
        slide.placeholders[index].text = text
    slide.notes_slide.notes_text_frame.text = "Pause here."
    authors = '<p:cmAuthorLst><p:cmAuthor id="0" name="Pat" initials="P" lastIdx="1" clrIdx="0"/></p:cmAuthorLst>'
    slides.add_part(deck.part, "commentAuthors", "commentAuthors", authors)
    comment = '<p:cm authorId="0" dt="2025-01-02T03:04:05" idx="1"><p:pos x="1" y="1"/><p:text>Why?</p:text></p:cm>'
    slides.add_part(slide.part, "comments/comment1", "comments", f"<p:cmLst>{comment}</p:cmLst>")

    slide = new_slide(deck)
    number = '<a:buAutoNum type="romanUcPeriod"/>'
    marks = run("Was ") + run("80", 'strike="sngStrike"') + run(" per m") + run("2", 'baseline="30000"')
    field = run("Page ") + '<a:fld id="{C1FF6DA9-008F-8B48-92A6-B652298478BF}" type="slidenum"><a:t>9</a:t></a:fld>'
    add_xml(
        slide, shape_xml(paragraph("Mix", number) + paragraph("Bake", number) + paragraph(marks) + paragraph(field))
    )
    table = slides.add_table(slide, [["Team", "Name"], ["North", "Al"], ["", "Bo"]])
    table.cell(1, 0).merge(table.cell(2, 0))
    text_box(slide, "Terms", top=11).text_frame.paragraphs[0].runs[0].hyperlink.address = "https://example.com/terms"
    slides.add_picture(slide, "Our shop", top=13)
    text_box(slide, "Spare", left=-20)

    slide = new_slide(deck)
    group = slide.shapes.add_group_shape()
    text_box(group, "Lower", top=44, width=22)
    text_box(group, "Upper", top=40, width=22).rotation = 2
    group.top = Cm(1)
    line = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 1, 1)
    line.begin_connect(text_box(slide, "Order", top=9), 2)
    line.end_connect(text_box(slide, "Ship", top=12), 0)
    line._element.spPr.append(slides.element('<a:ln><a:tailEnd type="triangle"/></a:ln>'))
    text_box(slide, "Unseen", top=14)._element[0][0].set("hidden", "1")

    slide = new_slide(deck)
    text_box(slide, "Old price")
    slide._element.set("show", "0")
    return slides.saved(deck)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = write_tree(tmp_path_factory.mktemp("slides"), {"deck.pptx": many_features()})
    converted = {ending: saved_by_libreoffice(folder / "deck.pptx", ending, folder) for ending in ("odp", "ppt", "pdf")}
    return {"pptx": folder / "deck.pptx", **converted}


EXPECTED = """\
## Slide 1

### Opening café

For

- Cheap
- Safe 𐐀 东京

Against

- Slow

Confidential

Speaker notes:
Pause here.

{>>Pat: Why?<<}

## Slide 2

I. Mix
II. Bake
Was ~~80~~ per m²
Page 2

| Team | Name |
| --- | --- |
| North | Al |
| North | Bo |

[Terms](https://example.com/terms)

[picture: Our shop]

Confidential

[off the slide: Spare]

## Slide 3

Upper

Lower

Order

Ship

[connector: Order → Ship]

Confidential

[hidden: Unseen]

## Slide 4 (hidden)

Old price

Confidential
"""


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_format_reads_the_same_whatever_its_name(server, owner, files, ending):
    write_tree(server.root, {"a.pptx": files[ending].read_bytes(), f"b.{ending}": files[ending].read_bytes()})
    expected = EXPECTED
    if ending == "ppt":  # LibreOffice does not write these into that format.
        expected = expected.replace("### ", "").replace("~~", "").replace(": Our shop", "")
    assert owner.call("read_file", path="a.pptx").text == expected
    assert owner.call("read_file", path=f"b.{ending}").text == expected


@pytest.mark.parametrize("ending", ENDINGS)
def test_each_slide_has_every_word_that_libreoffice_prints_on_it(files, ending):
    printed = subprocess.run(
        [program("pdftotext"), files["pdf"], "-"], check=True, capture_output=True, text=True
    ).stdout
    ours = re.split("(?m)^## Slide .*", convert(files[ending].read_bytes()).text.replace("²", "2"))[1:]
    pages = printed.split("\f")[:-1]
    assert len(pages) == 3
    for page, text in zip(pages, ours, strict=False):
        words = Counter(re.findall(r"\w+", page))
        assert len(words) >= 5
        assert not words - Counter(re.findall(r"\w+", text))


def test_footers_and_fields_of_an_opendocument_master(files):
    def with_footers(name, xml):
        if name != "content.xml":
            return xml
        xml = re.sub(rb'(presentation:display-(?:footer|page-number|date-time))="false"', rb'\1="true"', xml)
        uses = b'<draw:page presentation:use-footer-name="f" presentation:use-date-time-name="d" '
        declarations = (
            b'<office:presentation><presentation:footer-decl presentation:name="f">Acme</presentation:footer-decl>'
            b'<presentation:date-time-decl presentation:name="d" presentation:source="current-date"/>'
        )
        return xml.replace(b"<draw:page ", uses).replace(b"<office:presentation>", declarations)

    last = convert(with_parts_changed(files["odp"].read_bytes(), with_footers)).text.partition("(hidden)")[2]
    assert sorted(filter(None, last.split("\n"))) == ["4", "Acme", "Confidential", "Old price", "[today's date]"]


@pytest.mark.parametrize(
    "place",
    [
        'svg:width="9cm" svg:height="1cm" draw:transform="translate (0cm 4.5in)"',
        'svg:width="9cm" svg:height="1cm" svg:y="2cm" draw:transform="scale (1 6)"',
        'svg:width="9cm" svg:height="1cm" draw:transform="matrix (1 0 0 1 0cm 120mm)"',
        'svg:width="1cm" svg:height="1cm" svg:x="12cm" draw:transform="rotate (-1.57) translate (5cm)"',
        'svg:x1="9cm" svg:y1="12cm" svg:x2="0cm" svg:y2="11cm"',
    ],
)
def test_the_ways_to_place_an_opendocument_shape(files, place):
    shapes = (
        f"<draw:rect {place}><text:p>below</text:p></draw:rect>"
        '<draw:rect svg:width="9cm" svg:height="1cm" svg:y="5cm"><text:p>above</text:p></draw:rect>'
    )
    body = f"<office:presentation><draw:page>{shapes}</draw:page></office:presentation>"
    data = with_parts_changed(
        files["odp"].read_bytes(),
        lambda _, xml: re.sub(rb"(?s)<office:presentation>.*</office:presentation>", body.encode(), xml),
    )
    assert convert(data).text == "## Slide 1\n\nabove\n\nbelow\n"


def test_encrypted_files_say_so(files):
    sealed = with_parts_changed(
        files["odp"].read_bytes(), lambda _, xml: xml.replace(b"file-entry", b"encryption-data")
    )
    older = files["ppt"].read_bytes().replace(bytes.fromhex("5fc091e3"), bytes.fromhex("dfc4d1f3"))
    for data in (sealed, older, OLE_SIGNATURE + "EncryptedPackage".encode("utf-16-le")):
        with pytest.raises(Unreadable, match="encrypted"):
            convert(data)


def damaged_copies(data, chance, count):
    def in_xml(name, xml):
        if not name.endswith((".xml", ".rels")):
            return xml
        if chance.random() < 0.01:
            return None
        odd = [b'=""', b'="-1"', b'="0"', b'="1"', b'="x"', b'="99999999999999999999"', b'="1e999"']
        head, _, rest = xml.partition(b"?>")
        rest = re.sub(
            rb'(?<!xmlns)="(?!http:|urn:)[^"]*"',
            lambda old: chance.choice(odd) if chance.random() < 0.02 else old[0],
            rest,
        )
        return head + b"?>" + re.sub(rb"<[\w:-]+[^<>]*/>", lambda old: b"" if chance.random() < 0.02 else old[0], rest)

    used = [index for index, byte in enumerate(data) if byte not in (0, 255)]
    for number in range(count):
        if data.startswith(b"PK") and number % 3:
            yield with_parts_changed(data, in_xml)
        else:
            copy = bytearray(data)
            for index in chance.sample(used, chance.choice([1, 10, len(used) // 200])):
                copy[index] = chance.randrange(256)
            yield bytes(copy)


@pytest.mark.parametrize("ending", ENDINGS)
def test_damage_gives_text_or_a_refusal(files, ending):
    read = 0
    for data in damaged_copies(files[ending].read_bytes(), random.Random(1), 30):
        with contextlib.suppress(Unreadable, TooLarge):
            read += "## Slide 1" in convert(data).text
    assert read
