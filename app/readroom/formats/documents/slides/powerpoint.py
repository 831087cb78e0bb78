"""A .pptx file and its kin, read from the document model."""

from collections import Counter
from collections.abc import Iterator

from readroom.errors import Unreadable
from readroom.formats.documents.document import damaged
from readroom.formats.documents.drawing import Drawing, identity
from readroom.formats.documents.editing.tracing import Trace
from readroom.formats.documents.package import (
    RELATIONSHIP,
    Element,
    Package,
    attribute,
    child,
    children,
    integer,
    is_true,
    local_name,
)
from readroom.formats.documents.slides.comments import Comments
from readroom.formats.documents.slides.deck import (
    SLIDE_NUMBER,
    Connector,
    Deck,
    Role,
    Shape,
    Slide,
    background_picture,
    notes_text,
    template_shapes,
)
from readroom.formats.documents.slides.geometry import IDENTITY, Box, Transform, fitted, turned
from readroom.formats.documents.slides.templates import Inherited, Template, frame, master_type, placeholder

_ROLES = {"title": Role.TITLE, "body": Role.CONTENT}
_UNITS_IN_A_DEGREE = 60_000
_NOT_SHAPES = ("nvGrpSpPr", "grpSpPr", "extLst")


def read(package: Package, trace: Trace | None = None) -> Deck:
    return _Presentation(package, trace).deck()


class _Presentation:
    def __init__(self, package: Package, trace: Trace | None) -> None:
        self._package, self._name, self._trace = package, package.main_part(), trace
        self._left_out: Counter[str] = Counter()
        self._comments = Comments(package, self._name, self._left_out)
        self._templates: dict[str, Template] = {}
        self._template_shapes: dict[str, list[Shape]] = {}

    def deck(self) -> Deck:
        root = self._package.xml(self._name)
        if local_name(root) != "presentation":
            raise damaged("PowerPoint")
        size = child(root, "sldSz")
        page = None if size is None else Box(0, 0, integer(size, "cx"), integer(size, "cy"))
        deck = Deck(page, first_number=integer(root, "firstSlideNum", 1), left_out=self._left_out)
        sections = {
            attribute(child(section, "sldIdLst", "sldId"), "id"): section.get("name", "")
            for section in root.iterfind(".//{*}sectionLst/{*}section")
        }
        for entry in children(child(root, "sldIdLst"), "sldId"):
            try:
                slide = self._slide(self._package.target(self._name, entry.get(RELATIONSHIP + "id", "")) or "")
            except Unreadable:
                slide = Slide([Shape("[damaged slide]", None)])
                self._left_out["damaged slide"] += 1
            slide.section = sections.get(entry.get("id", "?"), "")
            deck.slides.append(slide)
        if deck.slides and self._left_out["damaged slide"] == len(deck.slides):
            raise damaged("PowerPoint")
        return deck

    def _slide(self, name: str) -> Slide:
        root = self._package.xml(name)
        layout = self._related(name, "slideLayout")
        tree = self._tree(name, self._template(layout))
        shapes = list(tree.shapes(child(root, "cSld", "spTree")))
        shapes += tree.shapes(child(root, "cSld", "controls"))
        if child(root, "cSld", "bg", "bgPr", "blipFill") is not None:
            shapes.append(background_picture(self._left_out))
        if is_true(root, "showMasterSp", default=True):
            shapes += self._drawn_by(layout)
        hidden = not is_true(root, "show", default=True)
        return Slide(shapes, tree.connectors, list(self._comments.of_slide(name)), self._notes(name), hidden)

    def _related(self, name: str, kind: str) -> str:
        return next(iter(self._package.related(name, kind)), "")

    def _tree(self, name: str, template: Template | None, with_placeholders: bool = True) -> "_ShapeTree":
        drawing = Drawing(self._package, name, self._left_out, {"slidenum": SLIDE_NUMBER}, self._trace)
        return _ShapeTree(drawing, template, with_placeholders)

    def _template(self, name: str) -> Template | None:
        if name and name not in self._templates:
            root = self._package.xml(name)
            master = self._related(name, "slideMaster")
            # Entered before its master is read, so that a circle of references ends.
            self._templates[name] = Template(root, None)
            if master:
                self._templates[name] = Template(root, self._template(master))
        return self._templates.get(name)

    def _drawn_by(self, name: str) -> list[Shape]:
        """A template's placeholders hold prompts, which no slide shows. Its other shapes are on every slide."""
        template = self._template(name)
        if template and name not in self._template_shapes:
            tree = self._tree(name, None, with_placeholders=False)
            self._template_shapes[name] = template_shapes(list(tree.shapes(child(template.root, "cSld", "spTree"))))
            if is_true(template.root, "showMasterSp", default=True):
                self._template_shapes[name] += self._drawn_by(self._related(name, "slideMaster"))
        return self._template_shapes.get(name, [])

    def _notes(self, slide: str) -> str:
        name = self._related(slide, "notesSlide")
        if not name:
            return ""
        return notes_text(self._tree(name, None).shapes(child(self._package.xml(name), "cSld", "spTree")))


class _ShapeTree:
    """Groups are dissolved: a person sees where the shapes are, and not how they are grouped."""

    def __init__(self, drawing: Drawing, template: Template | None, with_placeholders: bool) -> None:
        self._drawing, self._template, self._with_placeholders = drawing, template, with_placeholders
        self.connectors: list[Connector] = []

    def shapes(self, group: Element | None, transform: Transform = IDENTITY, hidden: bool = False) -> Iterator[Shape]:
        for element in () if group is None else group:
            name = local_name(element)
            if name in _NOT_SHAPES:
                continue
            if name == "AlternateContent":
                alternatives = (list(self.shapes(alternative, transform, hidden)) for alternative in element)
                yield from next(filter(None, alternatives), ())
                continue
            is_hidden = hidden or is_true(identity(element), "hidden")
            if name == "grpSp":
                yield from self.shapes(element, _group_transform(frame(element)).then(transform), is_hidden)
                continue
            if name == "cxnSp" and not is_hidden:
                self.connectors.append(_connector(element))
            if shape := self._shape(element, transform, is_hidden):
                yield shape

    def _shape(self, element: Element, transform: Transform, hidden: bool) -> Shape | None:
        role, inherited = Role.CONTENT, Inherited(None, [])
        if (mark := placeholder(element)) is not None:
            if not self._with_placeholders:
                return None
            role = _ROLES.get(master_type(mark), Role.FOOTER)
            if self._template:
                inherited = self._template.inherited(mark)
        text = self._drawing.shape(element, inherited.list_styles)
        if not text:
            return None
        own_frame = frame(element)
        place = inherited.frame if child(own_frame, "off") is None else own_frame
        box = None
        if place is not None:
            upright = _box(place, "off", "ext")
            box = _turn(place, upright).then(transform).bounds(upright)
        return Shape(text, box, role, hidden, attribute(identity(element), "id"))


def _box(place: Element, corner_name: str, size_name: str) -> Box:
    corner, size = child(place, corner_name), child(place, size_name)
    left, top = integer(corner, "x"), integer(corner, "y")
    return Box(left, top, left + max(integer(size, "cx"), 0), top + max(integer(size, "cy"), 0))


def _turn(place: Element, box: Box) -> Transform:
    return turned(box, integer(place, "rot") / _UNITS_IN_A_DEGREE, is_true(place, "flipH"), is_true(place, "flipV"))


def _group_transform(place: Element | None) -> Transform:
    if place is None or child(place, "chOff") is None:
        return IDENTITY
    outer = _box(place, "off", "ext")
    return fitted(_box(place, "chOff", "chExt"), outer).then(_turn(place, outer))


def _connector(element: Element) -> Connector:
    ends, line = child(element, "nvCxnSpPr", "cNvCxnSpPr"), child(element, "spPr", "ln")
    return Connector(
        start=attribute(child(ends, "stCxn"), "id"),
        end=attribute(child(ends, "endCxn"), "id"),
        arrow_at_start=attribute(child(line, "headEnd"), "type") in ("arrow", "triangle", "stealth"),
        arrow_at_end=attribute(child(line, "tailEnd"), "type") in ("arrow", "triangle", "stealth"),
    )
