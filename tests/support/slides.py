"""Presentations for tests. python-pptx writes the package, and what it cannot write is given as XML."""

import io
import zipfile

from lxml import etree
from PIL import Image
from pptx import Presentation
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.util import Cm

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_MICROSOFT = "http://schemas.microsoft.com/office"
NAMESPACES = (
    f'xmlns:a="{_DRAWING}/main" xmlns:c="{_DRAWING}/chart" xmlns:dgm="{_DRAWING}/diagram" '
    f'xmlns:r="{OFFICE}/relationships" xmlns:m="{OFFICE}/math" '
    'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    f'xmlns:a14="{_MICROSOFT}/drawing/2010/main" xmlns:cx="{_MICROSOFT}/drawing/2014/chartex" '
    f'xmlns:p14="{_MICROSOFT}/powerpoint/2010/main" xmlns:p15="{_MICROSOFT}/powerpoint/2012/main" '
    f'xmlns:p188="{_MICROSOFT}/powerpoint/2018/8/main" xmlns:c15="{_MICROSOFT}/drawing/2012/chart" '
    f'xmlns:ac="{_MICROSOFT}/drawing/2013/main/command"'
)
TITLE_AND_BODY, COMPARISON, TITLE_ONLY, BLANK = 1, 4, 5, 6


def element(xml):
    return parse_xml(f"<root {NAMESPACES}>{xml}</root>")[0]


def new_slide(deck, layout=BLANK, title=None):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    if title:
        slide.shapes.title.text = title
    return slide


def one_slide(layout=BLANK, title=None):
    deck = Presentation()
    return deck, new_slide(deck, layout, title)


def text_box(owner, text, left=1, top=1, width=8, height=1):
    box = owner.shapes.add_textbox(Cm(left), Cm(top), Cm(width), Cm(height))
    box.text_frame.text = text
    return box


def run(text, attributes="", inner=""):
    return f"<a:r><a:rPr {attributes}>{inner}</a:rPr><a:t>{text}</a:t></a:r>"


def paragraph(content, bullet="", level=0):
    return f'<a:p><a:pPr lvl="{level}">{bullet}</a:pPr>{content if "<" in content else run(content)}</a:p>'


def shape_xml(paragraphs, top=1, identifier=90):
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{identifier}" name=""/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr><p:spPr>'
        f'<a:xfrm><a:off x="{Cm(1)}" y="{Cm(top)}"/><a:ext cx="{Cm(22)}" cy="{Cm(1)}"/></a:xfrm>'
        f'<a:prstGeom prst="rect"/></p:spPr><p:txBody><a:bodyPr/>{paragraphs}</p:txBody></p:sp>'
    )


def add_xml(owner, xml):
    owner.shapes._spTree.append(element(xml))


def add_frame(slide, content):
    add_xml(slide, f"<p:graphicFrame><a:graphic><a:graphicData>{content}</a:graphicData></a:graphic></p:graphicFrame>")


def add_part(owner, name, kind, xml, content_type="application/xml"):
    """Return the ID of the relationship from the part `owner`."""
    part = Part(PackURI(f"/ppt/{name}.xml"), content_type, owner.package, etree.tostring(element(xml)))
    return owner.relate_to(part, f"{OFFICE}/relationships/{kind}")


def add_picture(slide, description, left=1, top=1):
    image = io.BytesIO()
    Image.new("RGB", (8, 8), "teal").save(image, "PNG")
    picture = slide.shapes.add_picture(image, Cm(left), Cm(top), Cm(1), Cm(1))
    picture._element[0][0].set("descr", description)
    return picture


def add_table(slide, rows):
    table = slide.shapes.add_table(len(rows), len(rows[0]), Cm(1), Cm(5), Cm(22), Cm(len(rows))).table
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts):
            table.cell(row, column).text = text
    return table


def add_chart(slide, kind, data):
    return slide.shapes.add_chart(kind, Cm(1), Cm(5), Cm(22), Cm(12), data).chart


def saved(deck):
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()


def with_parts_changed(data, change):
    """`change` takes a part's name and bytes, and gives new bytes, or None to drop the part."""
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(output, "w") as target:
        for name in source.namelist():
            if (content := change(name, source.read(name))) is not None:
                target.writestr(name, content)
    return output.getvalue()
