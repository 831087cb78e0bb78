"""The content of one OpenDocument paragraph, as spans."""

import re
from typing import TYPE_CHECKING

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.blocks import Block
from readroom.formats.documents.drawing import omitted
from readroom.formats.documents.odf import objects
from readroom.formats.documents.odf.names import DRAW, FIELD, LIBREOFFICE, OFFICE, TEXT, XLINK
from readroom.formats.documents.odf.styles import Format
from readroom.formats.documents.package import Element, child, children, integer, local_name
from readroom.formats.documents.spans import PLAIN, Look, Span, render, unshifted

if TYPE_CHECKING:
    from readroom.formats.documents.odf.text import TextReader

_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_WORD_START = re.compile(r"(?<!\S)\w")
_MOST_SPACES = 1000
_CHARACTERS = {TEXT + "tab": "\t", TEXT + "line-break": "\n"}
_UNSEEN = {TEXT + "number", TEXT + "script", OFFICE + "event-listeners", OFFICE + "binary-data"}


class Paragraph:
    def __init__(self, reader: "TextReader") -> None:
        self._reader = reader
        self._after_space = True
        self.spans: list[Span] = []
        self.floating: list[Block] = []  # Text boxes and charts, which would break the sentence that anchors them.
        self.is_hidden = False

    def read(self, element: Element, form: Format) -> None:
        if element.text:
            self._text(element.text, form)
        for part in element:
            self.add(part, form)
            if part.tail:
                self._text(part.tail, form)

    def _text(self, text: str, form: Format) -> None:
        if "  " in text or not text.isprintable():
            text = _WHITE_SPACE.sub(" ", text)
        if self._after_space:
            text = text.removeprefix(" ")
        if not text:
            return
        text = markup.as_seen(markup.symbol_text(form.font, text))
        if form.transform == "uppercase":
            text = markup.capitals(text)
        elif form.transform == "lowercase":
            text = text.lower()
        elif form.transform == "capitalize":
            text = _WORD_START.sub(lambda letter: letter[0].upper(), text)
        self._append(text, form.look)
        self._after_space = text.endswith(" ")

    def _append(self, text: str, look: Look) -> None:
        self.spans.append((text, self._reader.review.applied(look)))
        self._after_space = False

    def add(self, element: Element, form: Format) -> None:
        tag, reader, look = element.tag, self._reader, form.look
        if tag == TEXT + "span":
            self.read(element, reader.styles.applied("text", element.get(TEXT + "style-name", ""), form))
        elif tag == TEXT + "s":
            self._append(" " * min(integer(element, TEXT + "c", 1), _MOST_SPACES), look)
        elif not isinstance(tag, str) or tag in _UNSEEN or element.get(TEXT + "display") == "none":
            pass
        elif tag in _CHARACTERS:
            self._append(_CHARACTERS[tag], look)
        elif tag in (TEXT + "a", DRAW + "a"):
            address = element.get(XLINK + "href", "")
            self.read(element, form if address.startswith("#") else form.with_look(look._replace(link=address)))
        elif tag.startswith(DRAW):
            self._shape(element, form)
        else:
            self._mark_or_field(element, form)

    def _mark_or_field(self, element: Element, form: Format) -> None:
        reader, look = self._reader, form.look
        match local_name(element):
            case "note":
                label = "".join(text for mark in children(element, "note-citation") for text in mark.itertext())
                with reader.review.apart():
                    body = reader.blocks(child(element, "note-body"))
                self._append(reader.notes.add(label, body), unshifted(look))
            case "annotation" | "annotation-end":
                self.spans.append((reader.review.comment(element), PLAIN))
            case "change" | "change-start" | "change-end":
                self.spans += reader.review.passed(element)
            case "ruby-text":
                self._append("(", look)
                self.read(element, form)
                self._append(")", look)
            case "hidden-text" if element.get(TEXT + "is-hidden") == "true":
                self._append(element.get(TEXT + "string-value", ""), look._replace(hidden=True))
            case "hidden-paragraph":
                self.is_hidden = element.get(TEXT + "is-hidden") == "true"
            case "fieldmark" | "fieldmark-start":
                self._append(_form_field_text(element), look)
            case name if name == "placeholder" or element.get(LIBREOFFICE + "showing-place-holder") == "true":
                self.read(element, form.with_look(look._replace(placeholder=True)))
            case _:  # Fields hold the text that they show.
                self.read(element, form)

    def _shape(self, shape: Element, form: Format) -> None:
        reader, look = self._reader, unshifted(form.look)
        if shape.tag == DRAW + "g":
            for member in shape.iterchildren(DRAW + "*"):
                self.add(member, form)
        elif shape.tag == DRAW + "control":
            self._append(objects.control_text(reader.control(shape.get(DRAW + "control", ""))), look)
        elif shape.tag == DRAW + "frame":
            self._frame(shape, look)
        elif any(len(paragraph) or paragraph.text for paragraph in shape.iter(TEXT + "p", TEXT + "h")):
            self._text_box(shape, look)
        else:
            description = _description(shape)
            mark = omitted(reader.left_out, "drawn shape", description)
            if description:  # A mark for each line and arrow would only be noise.
                self._append(mark, look)

    def _text_box(self, box: Element, look: Look) -> None:
        look = self._reader.review.applied(look)
        with self._reader.review.apart():
            self.floating += self._reader.blocks(box, Format(Look(look.change, look.hidden)))

    def _frame(self, frame: Element, look: Look) -> None:
        """A frame's children are one thing in several forms, and the first is the best."""
        reader = self._reader
        content = next((part for part in frame if local_name(part) not in ("title", "desc")), None)
        if content is None:
            return
        description = _description(frame)
        match local_name(content):
            case "text-box":
                self._text_box(content, look)
            case "table":
                self.floating += reader.table(content, Format(look))
            case "image":
                self._append(omitted(reader.left_out, "picture", description), look)
                self._text_box(content, look)
            case name:
                root = objects.object_root(reader.package, content) if name == "object" else None
                if (equation := objects.equation_text(root)) is not None:
                    self._append(equation, look)
                elif chart := objects.chart_text(root):
                    self.floating.append(blocks.verbatim(render([(chart, reader.review.applied(look))])))
                else:
                    self._append(omitted(reader.left_out, "embedded object", description), look)


def _description(shape: Element) -> str:
    return " ".join(part.text or "" for name in ("title", "desc") for part in children(shape, name))


def _form_field_text(mark: Element) -> str:
    """The check boxes and drop-downs of Word's forms, as LibreOffice keeps them."""
    settings = [(setting.get(FIELD + "name"), setting.get(FIELD + "value", "")) for setting in mark]
    kind = mark.get(FIELD + "type", "")
    if kind.endswith("FORMCHECKBOX"):
        return markup.checkbox(("Checkbox_Checked", "true") in settings)
    entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
    chosen = dict(settings).get("Dropdown_Selected", "0")
    return next((entry for index, entry in enumerate(entries) if str(index) == chosen), "")
