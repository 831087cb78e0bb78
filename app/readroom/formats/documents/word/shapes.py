"""Pictures, text boxes, charts and embedded objects in Word, as DrawingML and as the older VML."""

from typing import TYPE_CHECKING

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.blocks import Block
from readroom.formats.documents.drawing import drawing_text
from readroom.formats.documents.package import RELATIONSHIP, Element, attribute, child, integer, is_true, local_name
from readroom.formats.documents.spans import Look, render
from readroom.formats.documents.word.elements import chosen

if TYPE_CHECKING:
    from readroom.formats.documents.word.runs import Paragraph

Position = tuple[int, int]  # Down, and then across.

_SHAPES = ("wsp", "shape", "rect", "roundrect", "oval", "line", "polyline", "curve", "arc")
_GRAPHICS = ("chart", "relIds", "txBody", "tbl")


def read(paragraph: "Paragraph", drawing: Element, look: Look) -> None:
    anchor = child(drawing, "anchor")
    position = (_offset(anchor, "positionV"), _offset(anchor, "positionH"))
    if found := _Shapes(paragraph).read(drawing, look, ""):
        paragraph.floating.append((position, found))


def _offset(anchor: Element | None, axis: str) -> int:
    offset = child(anchor, axis, "posOffset")
    try:
        return int("" if offset is None else offset.text or "")
    except ValueError:
        return 0


def _position_in_group(shape: Element) -> Position:
    offset = child(shape, "spPr", "xfrm", "off")
    if offset is None:
        offset = child(shape, "grpSpPr", "xfrm", "off")
    return integer(offset, "y"), integer(offset, "x")


class _Shapes:
    """What is one character wide goes into the paragraph. The rest is returned."""

    def __init__(self, paragraph: "Paragraph") -> None:
        self._paragraph, self._story = paragraph, paragraph.story

    def read(self, element: Element, look: Look, description: str) -> list[Block]:
        story, name = self._story, local_name(element)
        if name == "txbxContent":
            return story.apart().blocks(element, Look(look.change, look.hidden))
        if name in _GRAPHICS:
            text = drawing_text(story.reader.package, story.part_name, element, story.reader.left_out)
            return [blocks.verbatim(render([(text, look._replace(link=""))]))]
        if (mark := self._mark(element, name, description)) is not None:
            self._paragraph.append(mark, look)
            return []
        if name == "AlternateContent":
            element = chosen(element)
        for properties in (child(element, "docPr"), child(element, "cNvPr"), child(element, "nvPicPr", "cNvPr")):
            if properties is not None:
                description = properties.get("descr") or properties.get("title") or description
                look = self._with_properties(look, properties)
        if "visibility:hidden" in element.get("style", ""):
            look = look._replace(hidden=True)
        members = sorted(element, key=_position_in_group) if name in ("wgp", "grpSp", "wpc") else element
        description = element.get("alt") or description
        marks = len(self._paragraph.spans)
        found = [block for member in members for block in self.read(member, look, description)]
        if name in _SHAPES and not found and len(self._paragraph.spans) == marks:
            mark = story.omitted("drawn shape", description)
            if description:  # A mark for each line and arrow would only be noise.
                self._paragraph.append(mark, look)
        return found

    def _with_properties(self, look: Look, properties: Element) -> Look:
        relationships = self._story.reader.package.relationships(self._story.part_name)
        link = relationships.get(attribute(child(properties, "hlinkClick"), RELATIONSHIP + "id"))
        return look._replace(
            hidden=look.hidden or is_true(properties, "hidden"),
            link=link.target if link and link.external else look.link,
        )

    def _mark(self, element: Element, name: str, description: str) -> str | None:
        story = self._story
        if name == "blip" or (name == "imagedata" and any(element.values())):
            return story.omitted("picture", description)
        if name == "contentPart":
            return story.omitted("ink drawing", description)
        if name == "textpath" and (text := markup.one_line(element.get("string", ""))):
            is_watermark = "watermark" in attribute(element.getparent(), "id").lower()
            return f"[watermark: {text}]" if is_watermark else f"[WordArt: {text}]"
        if name in ("object", "pict"):  # Its picture is only a preview.
            for embedded in element.iterchildren("{*}OLEObject", "{*}objectEmbed", "{*}objectLink", "{*}control"):
                values = {key.rpartition("}")[2].lower(): value for key, value in embedded.items()}
                return story.omitted("embedded object", values.get("progid") or values.get("name", ""))
        return None
