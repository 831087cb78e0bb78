"""The content of one Word paragraph, as spans. This is the one place where a run becomes text."""

from typing import TYPE_CHECKING

from readroom.formats.documents import markup
from readroom.formats.documents.blocks import Block
from readroom.formats.documents.editing.tracing import Stored
from readroom.formats.documents.equations.omml import MATH, equation_text
from readroom.formats.documents.package import RELATIONSHIP, Element, attribute, child, local_name
from readroom.formats.documents.spans import PLAIN, Look, Span, unshifted
from readroom.formats.documents.word import shapes
from readroom.formats.documents.word.elements import ALTERNATIVES, CHANGES, OFF, W, changed, chosen, first, is_on
from readroom.formats.documents.word.fields import with_anchor
from readroom.formats.documents.word.styles import RunFormat

if TYPE_CHECKING:
    from readroom.formats.documents.word.story import Story

_RUN, _RUN_PROPERTIES = W + "r", W + "rPr"
_TEXTS = (W + "t", W + "delText")
_CHARACTERS = {
    W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-", W + "softHyphen": "",
}  # fmt: skip
_UNSEEN = frozenset(
    W + name
    for name in (
        "pPr", "rPr", "sdtPr", "sdtEndPr", "fldData", "proofErr", "bookmarkStart", "bookmarkEnd",
        "lastRenderedPageBreak",
    )
)  # fmt: skip
_EQUATIONS = (MATH + "oMath", MATH + "oMathPara")


def stored_text(element: Element, form: RunFormat) -> str | None:
    """What one child of a run shows. None if it is not made of characters, like a picture or a field's mark."""
    tag = element.tag
    if tag in _TEXTS:
        text = element.text or ""
        if form.symbol_font:
            return markup.symbol_text(form.symbol_font, text)
        text = markup.as_seen(text).replace("\n", " ").replace("\r", " ")
        return markup.capitals(text) if form.capitals else text
    if tag in _CHARACTERS:
        return _CHARACTERS[tag]
    if local_name(element) in ("sym", "symEx"):
        namespace = str(tag).rpartition("}")[0] + "}"
        return markup.coded_symbol(element.get(namespace + "font", ""), element.get(namespace + "char", ""))
    return None


def controlled(look: Look, control: Element) -> Look:
    return look._replace(placeholder=True) if is_on(first(control, "sdtPr"), "showingPlcHdr") else look


class Paragraph:
    def __init__(self, story: "Story", style: str) -> None:
        self.story = story
        self._style = style
        self._fields = story.fields
        self.spans: list[Span] = []
        # Text boxes and charts, which would break the sentence that anchors them, and where each stands.
        self.floating: list[tuple[shapes.Position, list[Block]]] = []

    def read(self, container: Element, look: Look) -> None:
        for element in container:
            tag = element.tag
            if tag == _RUN:
                self._run(element, look)
            elif tag not in _UNSEEN:
                self.add(element, look)

    def append(self, text: str, look: Look) -> None:
        if self._fields.open:
            if not self._fields.shows(text):
                return
            if address := self._fields.address():
                look = look._replace(link=address)
        self.spans.append((text, look))

    def add(self, element: Element, look: Look) -> None:
        """Anything that may stand beside runs, or around them."""
        tag = element.tag
        if tag == _RUN:
            self._run(element, look)
        elif tag in CHANGES:
            self.read(element, changed(look, element))
        elif tag in _EQUATIONS:
            self.append(equation_text(element), unshifted(look))
        elif tag == ALTERNATIVES:
            self.read(chosen(element), look)
        elif tag == W + "hyperlink":
            self.read(element, look._replace(link=self._address(element)))
        elif tag == W + "fldSimple":
            self._fields.begin(code=element.get(W + "instr", ""))
            if len(element):
                self._fields.separate()
            self.read(element, look)
            self._end_field(look)
        elif tag == W + "sdt":
            self._control(element, look)
        elif tag in (W + "commentRangeEnd", W + "commentReference"):
            self.spans.append((self.story.reader.comments.thread(element.get(W + "id", "")), PLAIN))
        elif tag == W + "subDoc":
            self.append(self.story.omitted("linked document"), look)
        elif local_name(element) == "t":
            self.append(element.text or "", look)
        else:
            self.read(element, look)

    def _address(self, link: Element) -> str:
        relationships = self.story.reader.package.relationships(self.story.part_name)
        target = relationships.get(link.get(RELATIONSHIP + "id", ""))
        return with_anchor(target.target if target else "", link.get(W + "anchor", ""))

    def _control(self, control: Element, look: Look) -> None:
        start = len(self.spans)
        self.read(control, controlled(look, control))
        box = child(first(control, "sdtPr"), "checkbox")
        if box is not None and not any(text.strip() for text, _ in self.spans[start:]):
            state = child(box, "checked")
            self.append(markup.checkbox(state is not None and not set(state.values()) & set(OFF)), look)

    def _run(self, run: Element, outer: Look) -> None:
        elements = list(run)
        properties = elements.pop(0) if elements and elements[0].tag == _RUN_PROPERTIES else None
        form = self.story.reader.styles.run(self._style, properties)
        look = form.look
        if outer != PLAIN:
            look = outer._replace(hidden=outer.hidden or look.hidden, struck=look.struck, shift=look.shift)
        self._run_content(elements, form, look)

    def _run_content(self, elements: list[Element], form: RunFormat, look: Look) -> None:
        for index, element in enumerate(elements):
            text = stored_text(element, form)
            if text is not None:
                if self.story.trace:
                    in_field, symbols = self._fields.calculates(), bool(form.symbol_font)
                    text = Stored.of(text, element, in_field=in_field, capitals=form.capitals, symbols=symbols)
                self.append(text, look)
            elif element.get(W + "customMarkFollows", "0") not in OFF:
                mark = "".join(stored_text(rest, form) or "" for rest in elements[index + 1 :])
                self.append(self.story.reader.notes.mark(element, mark or "*"), unshifted(look))
                return
            elif element.tag not in _UNSEEN:
                self._special(element, form, look)

    def _special(self, element: Element, form: RunFormat, look: Look) -> None:
        match local_name(element):
            case "instrText" | "delInstrText":
                self._fields.add_code(element.text or "")
            case "fldChar":
                self._field_mark(element, look)
            case "footnoteReference" | "endnoteReference":
                self.append(self.story.reader.notes.mark(element), unshifted(look))
            case "drawing" | "pict" | "object" | "contentPart":
                shapes.read(self, element, unshifted(look))
            case "AlternateContent":
                self._run_content(list(chosen(element)), form, look)
            case "ruby":
                self._ruby(element, look)
            case "pgNum" | "dayShort" | "dayLong" | "monthShort" | "monthLong" | "yearShort" | "yearLong" as name:
                self._fields.begin(code=name)
                self._end_field(look)
            case _:
                self.add(element, look)

    def _ruby(self, ruby: Element, look: Look) -> None:
        for base in ruby.iterchildren(W + "rubyBase"):
            self.read(base, look)
        for guide in ruby.iterchildren(W + "rt"):
            self.append("(", look)
            self.read(guide, look)
            self.append(")", look)

    def _field_mark(self, mark: Element, look: Look) -> None:
        kind = attribute(mark, W + "fldCharType")
        if kind == "begin":
            self._fields.begin(first(mark, "ffData"))
        elif kind == "separate":
            self._fields.separate()
        else:
            self._end_field(look)

    def _end_field(self, look: Look) -> None:
        if text := self._fields.end():
            self.append(text, look)
