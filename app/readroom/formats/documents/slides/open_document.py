"""An OpenDocument presentation (.odp)."""

import copy
import re
from collections.abc import Iterator

from readroom.formats.documents import blocks
from readroom.formats.documents.document import damaged
from readroom.formats.documents.drawing import omitted
from readroom.formats.documents.odf.names import DRAW, FO, STYLE, SVG, TEXT, XML
from readroom.formats.documents.odf.styles import Format
from readroom.formats.documents.odf.text import TextReader
from readroom.formats.documents.package import Element, Package, attribute, child, children, local_name
from readroom.formats.documents.slides.deck import (
    SLIDE_NUMBER,
    TODAY,
    Comment,
    Connector,
    Deck,
    Role,
    Shape,
    Slide,
    background_picture,
    notes_text,
    template_shapes,
)
from readroom.formats.documents.slides.geometry import IDENTITY, Box, Transform, rotation

PRESENTATION = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}"
_LENGTH = re.compile(r"([-+]?(?:[0-9]{1,12}\.?[0-9]*|\.[0-9]+)(?:[eE]-[0-9]+)?)([a-z]*)")
_OPERATION = re.compile(r"(rotate|translate|scale|matrix) *\(([^()]*)\)")
_CENTIMETERS = {"mm": 0.1, "in": 2.54, "pt": 2.54 / 72, "pc": 2.54 / 6, "px": 2.54 / 96}
_DECLARED_FIELDS = ("header", "footer", "date-time")
_FOOTERS = (*_DECLARED_FIELDS, "page-number")
_NOT_ON_SCREEN = ("none", "printer")


def read(package: Package) -> Deck:
    return _Presentation(package).deck()


class _Presentation:
    def __init__(self, package: Package) -> None:
        content = package.xml("content.xml")
        self._styles = package.xml("styles.xml") if package.has("styles.xml") else None
        self._body = child(content, "body", "presentation")
        if self._body is None:
            raise damaged("OpenDocument presentation")
        masters = child(self._styles, "master-styles")
        self._masters = {master.get(STYLE + "name"): master for master in children(masters, "master-page")}
        layers = children(child(masters, "layer-set"), "layer")
        hidden = {layer.get(DRAW + "name") for layer in layers if layer.get(DRAW + "display") in _NOT_ON_SCREEN}
        self._of_slides = _Shapes(TextReader(package, content, self._styles), hidden)
        self._of_masters = _Shapes(TextReader(package, self._styles, self._styles), hidden)
        self._declared = {
            (kind, item.get(PRESENTATION + "name")): _declared_text(item)
            for kind in _DECLARED_FIELDS
            for item in children(self._body, f"{kind}-decl")
        }
        self._master_shapes: dict[Element, list[Shape]] = {}

    def deck(self) -> Deck:
        pages = children(self._body, "page")
        slides = [self._slide(page, len(pages)) for page in pages]
        left_out = self._of_slides.reader.left_out
        left_out.update(self._of_masters.reader.left_out)
        return Deck(self._page_box(), slides, left_out=left_out)

    def _page_box(self) -> Box | None:
        used = attribute(next(iter(self._masters.values()), None), STYLE + "page-layout-name")
        layouts = children(child(self._styles, "automatic-styles"), "page-layout")
        layout = next((layout for layout in layouts if layout.get(STYLE + "name") == used), None)
        size = child(layout, "page-layout-properties")
        width, height = _length(size, FO + "page-width"), _length(size, FO + "page-height")
        return Box(0, 0, width, height) if min(width, height) >= _CENTIMETERS["in"] else None

    def _slide(self, page: Element, page_count: int) -> Slide:
        reader, style = self._of_slides.reader, page.get(DRAW + "style-name", "")
        settings = _settings(reader, "drawing-page", style)
        fields = {
            kind: self._declared.get((kind, page.get(f"{PRESENTATION}use-{kind}-name"))) for kind in _DECLARED_FIELDS
        }
        fields |= {"page-number": SLIDE_NUMBER, "page-count": str(page_count), "page-name": page.get(DRAW + "name")}
        _fill(page, fields)
        slide = Slide(list(self._of_slides.within(page)), hidden=settings.get(PRESENTATION + "visibility") == "hidden")
        if settings.get(DRAW + "fill") == "bitmap":
            slide.shapes.append(background_picture(reader.left_out))
        master = self._masters.get(page.get(DRAW + "master-page-name"))
        if master is not None and settings.get(PRESENTATION + "background-objects-visible") != "false":
            slide.shapes += self._drawn_by(master)
            for footer in master:
                kind = footer.get(PRESENTATION + "class")
                if kind in _FOOTERS and settings.get(f"{PRESENTATION}display-{kind}") == "true":
                    slide.shapes += self._of_masters.of(_fill(copy.deepcopy(footer), fields))
        for notes in children(page, "notes"):
            slide.notes = notes_text(self._of_slides.within(notes))
        slide.comments = [Comment(reader.review.comment(comment)) for comment in children(page, "annotation")]
        slide.connectors = [self._of_slides.connector(line) for line in page.iter(DRAW + "connector")]
        return slide

    def _drawn_by(self, master: Element) -> list[Shape]:
        if master not in self._master_shapes:
            own = (item for item in master if not item.get(PRESENTATION + "class"))
            filled = (_fill(item, {"page-number": SLIDE_NUMBER}) for item in own)
            self._master_shapes[master] = template_shapes(
                [shape for item in filled for shape in self._of_masters.of(item)]
            )
        return self._master_shapes[master]


class _Shapes:
    """Reads the shapes of one part."""

    def __init__(self, reader: TextReader, hidden_layers: set[str | None]) -> None:
        self.reader, self._hidden_layers = reader, hidden_layers

    def within(self, group: Element, hidden: bool = False) -> Iterator[Shape]:
        for element in group:
            yield from self.of(element, hidden)

    def of(self, element: Element, hidden: bool = False) -> Iterator[Shape]:
        if not str(element.tag).startswith(DRAW) or element.get(PRESENTATION + "placeholder") == "true":
            return
        hidden = hidden or element.get(DRAW + "layer") in self._hidden_layers
        hidden = hidden or any(name.endswith("}display") and value in _NOT_ON_SCREEN for name, value in element.items())
        if local_name(element) in ("g", "a"):
            yield from self.within(element, hidden)
        elif text := self._text(element):
            kind = element.get(PRESENTATION + "class")
            role = Role.TITLE if kind == "title" else Role.FOOTER if kind in _FOOTERS else Role.CONTENT
            yield Shape(text, _box(element), role, hidden, element.get(DRAW + "id") or element.get(XML + "id", ""))

    def _text(self, shape: Element) -> str:
        container = child(shape, "text-box") if local_name(shape) in ("frame", "control") else shape
        if container is None:
            return self.reader.markdown(shape)
        form = self.reader.styles.applied("graphic", shape.get(DRAW + "style-name", ""), Format())
        form = self.reader.styles.applied("presentation", shape.get(PRESENTATION + "style-name", ""), form)
        text = blocks.plain_text(self.reader.blocks(container, form))
        if _settings(self.reader, "graphic", shape.get(DRAW + "style-name", "")).get(DRAW + "fill") == "bitmap":
            return f"{omitted(self.reader.left_out, 'picture', shape.findtext(SVG + 'desc', ''))} {text}".strip()
        return text

    def connector(self, line: Element) -> Connector:
        settings = _settings(self.reader, "graphic", line.get(DRAW + "style-name", ""))
        return Connector(
            start=line.get(DRAW + "start-shape", ""),
            end=line.get(DRAW + "end-shape", ""),
            arrow_at_start=bool(settings.get(DRAW + "marker-start")),
            arrow_at_end=bool(settings.get(DRAW + "marker-end")),
        )


def _settings(reader: TextReader, family: str, name: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    for style in reader.styles.lineage(family, name):
        for properties in children(style, f"{family}-properties"):
            settings = dict(properties.items()) | settings
    return settings


def _declared_text(declaration: Element) -> str:
    return TODAY if declaration.get(PRESENTATION + "source") == "current-date" else declaration.text or ""


def _fill(element: Element, fields: dict[str, str | None]) -> Element:
    """These fields are stored without their values, or with a word like "<number>"."""
    for field in element.iter(*(space + name for name in fields for space in (PRESENTATION, TEXT))):
        field.text = fields[local_name(field)]
    return element


def _numbers(text: str) -> list[float]:
    return [float(number) * _CENTIMETERS.get(unit, 1) for number, unit in _LENGTH.findall(text)]


def _length(element: Element | None, name: str) -> float:
    return next(iter(_numbers(attribute(element, name))), 0)


def _box(shape: Element) -> Box | None:
    if shape.get(SVG + "x1"):
        x1, y1, x2, y2 = (_length(shape, SVG + name) for name in ("x1", "y1", "x2", "y2"))
        return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
    if not shape.get(SVG + "width"):
        return None
    left, top, width, height = (_length(shape, SVG + name) for name in ("x", "y", "width", "height"))
    transform = IDENTITY
    for operation, arguments in _OPERATION.findall(shape.get(DRAW + "transform", "")):
        transform = transform.then(_operation(operation, _numbers(arguments)))
    return transform.bounds(Box(left, top, left + abs(width), top + abs(height)))


def _operation(name: str, numbers: list[float]) -> Transform:
    match name, numbers:
        case "rotate", [angle]:
            return rotation(-angle)
        case "translate", [x, *rest]:
            return Transform(e=x, f=rest[0] if rest else 0)
        case "scale", [across, *_]:
            return Transform(a=across, d=numbers[-1])
        case "matrix", [_, _, _, _, _, _]:
            return Transform(*numbers)
    return IDENTITY
