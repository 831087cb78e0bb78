"""HTML as plain Markdown. It is written from the parser's events: libxml2 drops what nests too deep for a tree."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from lxml import etree

from readroom.formats.documents import markup
from readroom.formats.documents.document import Document
from readroom.formats.documents.html_tables import Cell, Table
from readroom.formats.text.charsets import decode_labelled
from readroom.limits import KB
from readroom.units import counted

_UNSEEN = {"script", "style", "template", "xml", "iframe", "noembed", "noframes", "datalist", "rp"}
_PARAGRAPHS = {"p", "dl", "figure", "section", "article", "header", "footer", "nav", "aside", "main", "form", "details"}
_LINES = {"div", "dt", "dd", "figcaption", "address", "center", "summary", "fieldset", "legend", "option", "caption"}
_WORDS = {"button", "label", "textarea", "text", "desc", "mi", "mn", "mo", "annotation"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BOXES = {*_HEADINGS, "blockquote", "pre", "xmp", "ul", "ol", "menu", "li", "table", "td", "th", "title"}
_MARKS: dict[str, Callable[[str], str]] = {
    "sup": markup.raised,
    "sub": markup.lowered,
    "rt": "({})".format,
    "q": "“{}”".format,
    **dict.fromkeys(("s", "del", "strike"), markup.struck),
}
_DEEPEST = 100
_DECLARED = re.compile(rb"""<(?:meta\b[^<>]*?charset|\?xml\b[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE)
_HIDING = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
# Hints for breaking lines, and the runs of joiners that pad a mail's preview.
_INVISIBLE = re.compile("[\xad\u200b\ufeff\u034f\u2060]|(?<![^\\s\u034f])[\u200c\u200d]+")

Attributes = Mapping[str, str]


def convert(data: bytes) -> Document:
    writer = _written(decode_page(data))
    left_out = [counted(count, noun) for noun, count in writer.left_out.items() if count]
    text = writer.markdown()
    return Document(text + "\n" if text else "", left_out=left_out)


def to_markdown(html: str) -> str:
    return _written(html).markdown()


def decode_page(data: bytes, declared: str | None = None) -> str:
    if not declared and (match := _DECLARED.search(data, 0, 64 * KB)):
        # What could be read as ASCII is not in UTF-16, whatever it says.
        declared = match[1].decode().lower().replace("utf-16", "utf-8")
    return decode_labelled(data, declared)


def _written(html: str) -> "_Writer":
    writer = _Writer()
    parser = etree.HTMLParser(target=writer, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    etree.fromstring(html.replace("\0", "").encode(errors="replace") + b"\n", parser)
    return writer


@dataclass
class _Box:
    """An element whose lines are reshaped once they are all known."""

    tag: str
    attributes: Attributes
    lines: list[str] = field(default_factory=list)
    number: int = 1  # Of a list's next item.

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")


@dataclass
class _Mark:
    start: int
    apply: Callable[[str], str]


class _Writer:
    def __init__(self) -> None:
        self.left_out = {"picture": 0, "embedded page": 0}
        self._title = ""
        self._boxes = [_Box("body", {})]
        self._tables: list[Table] = []
        self._pieces: list[str] = []  # Of the current line.
        self._marks: dict[str, _Mark] = {}
        self._endings: list[list[Callable[[], None]]] = []  # What to do at the end of each open element.
        self._unseen = False
        self._verbatim: _Box | None = None

    def markdown(self) -> str:
        text = self._boxes[0].text()
        return text if self._title in text else f"Title: {self._title}\n\n{text}".rstrip()

    def data(self, text: str) -> None:
        if not self._unseen:
            self._pieces.append(text)

    def start(self, tag: str, attributes: Attributes) -> None:
        self._endings.append(endings := [])
        if self._unseen:
            return
        if tag in ("iframe", "frame"):
            self.left_out["embedded page"] += 1
        if tag in _UNSEEN or (tag == "math" and "alttext" in attributes):
            self.data(attributes.get("alttext", ""))
            self._unseen = True
            endings.append(self._see_again)
        elif self._verbatim:
            self._start_in_code(self._verbatim, tag, attributes)
        else:
            if ending := self._start_element(tag, attributes):
                endings.append(ending)
            if mark := _mark_of(tag, attributes):
                endings.append(self._start_mark(tag, mark))
            if attributes and ("hidden" in attributes or _HIDING.search(attributes.get("style", ""))):
                endings.append(self._start_mark("hidden", markup.hidden))

    def end(self, tag: str) -> None:
        for ending in reversed(self._endings.pop()):
            ending()

    def close(self) -> None:
        while self._endings:
            self.end("")
        self._end_line()

    def _see_again(self) -> None:
        self._unseen = False

    def _start_in_code(self, box: _Box, tag: str, attributes: Attributes) -> None:
        if tag == "code":
            box.attributes = {**box.attributes, **attributes}
        elif tag == "br" or (tag in ("div", "p") and self._pieces and not self._pieces[-1].endswith("\n")):
            self.data("\n")

    def _start_element(self, tag: str, attributes: Attributes) -> Callable[[], None] | None:
        if tag in _BOXES and len(self._boxes) < _DEEPEST:
            self._start_box(tag, attributes)
            return self._end_box
        if tag in _LINES or tag in _BOXES:
            self._end_line()
            return self._end_line
        if tag in _PARAGRAPHS or tag == "hr":
            self._end_paragraph()
            return self._end_paragraph
        if tag in _WORDS:
            self.data(" ")
            return partial(self.data, " ")
        if tag == "br":
            if "".join(self._pieces).strip():
                self._end_line()
            else:
                self._end_paragraph()
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])
        elif tag == "img" and min(_number(attributes, "width", 2), _number(attributes, "height", 2)) > 1:
            self._picture(attributes.get("alt"))
        elif tag == "input":
            self.data(_field(attributes))
        return None

    def _picture(self, description: str | None) -> None:
        if description != "":  # That marks an ornament.
            self.left_out["picture"] += 1
            self.data(markup.picture(description or ""))

    def _start_mark(self, name: str, apply: Callable[[str], str]) -> Callable[[], None]:
        if name in self._marks:
            return lambda: None
        self._marks[name] = _Mark(len(self._pieces), apply)
        return lambda: self._apply(self._marks.pop(name))

    def _apply(self, mark: _Mark) -> None:
        text = _INVISIBLE.sub("", "".join(self._pieces[mark.start :]))
        if text.strip() and not self._verbatim:
            self._pieces[mark.start :] = [mark.apply(text)]

    def _end_line(self) -> None:
        if not self._pieces:
            return
        for mark in reversed(self._marks.values()):
            self._apply(mark)
            mark.start = 0
        text = "".join(self._pieces)
        self._pieces = []
        if self._verbatim:
            self._verbatim.lines.append(text.replace("\xa0", " ").rstrip())
        elif line := markup.one_line(text if text.isascii() else _INVISIBLE.sub("", text)):
            self._boxes[-1].lines.append(line)

    def _end_paragraph(self) -> None:
        self._end_line()
        self._boxes[-1].gap()

    def _start_box(self, tag: str, attributes: Attributes) -> None:
        self._end_line()
        self._boxes.append(box := _Box(tag, attributes, number=_number(attributes, "start", 1)))
        if self._tables and (tag == "table" or tag in _HEADINGS):
            self._tables[-1].for_layout = True
        if tag == "table":
            self._tables.append(Table(for_layout=attributes.get("role") in ("presentation", "none")))
        elif tag in ("pre", "xmp"):
            self._verbatim = box

    def _end_box(self) -> None:
        self._end_line()
        self._verbatim = None
        box, parent = self._boxes.pop(), self._boxes[-1]
        text = box.text()
        if box.tag == "title" and not (self._title or parent.lines):
            self._title = text
        elif box.tag in ("td", "th") and self._tables:
            self._add_cell(box, text)
        elif box.tag == "li":
            parent.lines += _item(box, parent)
        elif box.tag in ("ul", "ol", "menu") and parent.tag in ("li", "ul", "ol"):
            parent.lines += [_indented(text, "" if parent.tag == "li" else "  ")] if text else []
        else:
            if box.tag == "table":
                text = f"{text}\n\n{self._tables.pop().markdown()}".strip("\n")
            if text:
                parent.gap()
                parent.lines += [_block(box, text), ""]

    def _add_cell(self, box: _Box, text: str) -> None:
        table = self._tables[-1]
        if not table.rows:
            table.rows.append([])
        # Mail frameworks lay out columns with th, in tables of one row or with a role.
        if box.tag == "th" and text and not table.for_layout:
            table.has_header = True
        columns = min(_number(box.attributes, "colspan", 1), 1000) or 1
        table.rows[-1].append(Cell(text, columns, _number(box.attributes, "rowspan", 1)))


def _number(attributes: Attributes, name: str, default: int) -> int:
    match = re.match(r"\s*([0-9]{1,9})", attributes[name]) if name in attributes else None
    return int(match[1]) if match else default


def _mark_of(tag: str, attributes: Attributes) -> Callable[[str], str] | None:
    if tag != "a":
        return _MARKS.get(tag)
    address = markup.one_line(attributes.get("href", ""))
    if address.lower().startswith(("#", "javascript:", "data:")):
        return None
    return partial(markup.link, address=address)


def _field(attributes: Attributes) -> str:
    kind = attributes.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return "[x] " if "checked" in attributes else "[ ] "
    return "" if kind in ("hidden", "password") else f" {attributes.get('value', '')} "


def _indented(text: str, indent: str) -> str:
    return "\n".join(indent + line if line else line for line in text.split("\n"))


def _item(box: _Box, parent: _Box) -> list[str]:
    number = _number(box.attributes, "value", parent.number)
    parent.number = number + 1
    marker = f"{number}. " if parent.tag == "ol" else "- "
    text = box.text()
    return [marker + _indented(text, " " * len(marker)).lstrip()] if text else []


def _block(box: _Box, text: str) -> str:
    if box.tag in _HEADINGS:
        return f"{'#' * _HEADINGS[box.tag]} {markup.one_line(text)}"
    if box.tag == "blockquote":
        return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))
    if box.tag in ("pre", "xmp"):
        fence = max(["``", *re.findall("`+", text)], key=len) + "`"
        language = re.search(r"\blang(?:uage)?-([\w+#-]+)", box.attributes.get("class", ""))
        return f"{fence}{language[1] if language else ''}\n{text}\n{fence}"
    return text
