"""OpenDocument's paragraphs, headings, lists and tables as Markdown."""

from collections.abc import Iterator
from functools import cached_property

from readroom.formats.documents import blocks
from readroom.formats.documents.blocks import Block, Cell, LeftOut, Notes
from readroom.formats.documents.document import encrypted
from readroom.formats.documents.odf.inline import Paragraph
from readroom.formats.documents.odf.lists import LEVELS, Numbering
from readroom.formats.documents.odf.names import DRAW, FORM, OFFICE, TABLE, TEXT, XML
from readroom.formats.documents.odf.review import Review
from readroom.formats.documents.odf.styles import Format, Styles
from readroom.formats.documents.package import Element, Package, integer, local_name
from readroom.formats.documents.spans import PLAIN, render

_PLAIN = Format()
_PARAGRAPHS = (TEXT + "p", TEXT + "h")
_MARKS = (TEXT + "change", TEXT + "change-start", TEXT + "change-end", OFFICE + "annotation")
_UNSEEN = (TEXT + "tracked-changes", OFFICE + "forms", OFFICE + "change-info", DRAW + "enhanced-geometry")
_MANIFEST = "META-INF/manifest.xml"


def open_package(data: bytes, format_name: str) -> Package:
    package = Package(data, format_name)
    if package.has(_MANIFEST) and b"encryption-data" in package.read(_MANIFEST):
        raise encrypted()
    return package


class TextReader:
    """Reads the elements of one part. `root` is that part's root, and `shared` the root of styles.xml."""

    def __init__(self, package: Package, root: Element | None, shared: Element | None = None) -> None:
        self.package = package
        self.styles = Styles(shared, root)
        self.left_out = LeftOut()
        self.notes = Notes()
        self.review = Review(self, root)
        self._root = root
        self._outline = Numbering(self.left_out)
        self._lists_by_id: dict[str, Numbering] = {}
        self._lists_by_style: dict[str, Numbering] = {}

    def text(self, container: Element) -> str:
        """The content of a cell, a text box or a comment, with a line for each paragraph."""
        return blocks.plain_text(self.blocks(container))

    def markdown(self, element: Element) -> str:
        """One element itself: a frame, a shape, a table, a list or a paragraph."""
        return blocks.joined(self._element(element, _PLAIN))

    def blocks(self, container: Element | None, form: Format = _PLAIN, keep_spaces: bool = False) -> list[Block]:
        found: list[Block] = []
        for element in () if container is None else container:
            if keep_spaces and element.tag in _PARAGRAPHS:
                text, floating = self._paragraph_text(element, form)
                found += (blocks.verbatim(text), *floating)
            else:
                found += self._element(element, form)
        return found

    def control(self, name: str) -> Element | None:
        return self._controls.get(name)

    @cached_property
    def _controls(self) -> dict[str | None, Element]:
        controls = () if self._root is None else self._root.iter(FORM + "*")
        return {control.get(XML + "id") or control.get(FORM + "id"): control for control in controls}

    def _element(self, element: Element, form: Format) -> list[Block]:
        tag = element.tag
        if tag in _PARAGRAPHS:
            return self._paragraph(element, form)
        if tag == TEXT + "list":
            return self._list(element, form, self._numbering(element), "", 1)
        if tag == TEXT + "numbered-paragraph":
            numbering = self._lists_by_id.setdefault(element.get(TEXT + "list-id", ""), Numbering(self.left_out))
            level = max(1, min(integer(element, TEXT + "level", 1), LEVELS))
            return self._item(element, form, numbering, element.get(TEXT + "style-name", ""), level)
        if tag == TABLE + "table":
            return self.table(element, form)
        if not isinstance(tag, str) or tag in _UNSEEN or tag.endswith("-source"):
            return []
        if tag in _MARKS or tag.startswith(DRAW):
            paragraph = Paragraph(self)
            paragraph.add(element, form)
            return [blocks.paragraph(render(paragraph.spans)), *paragraph.floating]
        if element.get(TEXT + "display") == "none" or element.get(TEXT + "is-hidden") == "true":
            form = form.with_look(form.look._replace(hidden=True))
        return self.blocks(element, form)

    def _paragraph_text(self, element: Element, form: Format, label: str = "") -> tuple[str, list[Block]]:
        own = self.styles.applied("paragraph", element.get(TEXT + "style-name", ""), form)
        paragraph = Paragraph(self)
        paragraph.read(element, own.with_look(own.look._replace(hidden=True)) if form.look.hidden else own)
        spans = paragraph.spans
        if paragraph.is_hidden:
            spans = [(text, look._replace(hidden=True)) for text, look in spans]
        if (end := self.review.applied(PLAIN)).change and any(text and not look.change for text, look in spans):
            spans.append(("¶", end))
        text = render(spans)
        return f"{label} {text}" if label else text, paragraph.floating

    def _paragraph(self, element: Element, form: Format, label: str | None = None, depth: int = 0) -> list[Block]:
        """`label` is None outside a list."""
        is_heading = element.tag == TEXT + "h"
        level = max(1, integer(element, TEXT + "outline-level", 1))
        style = element.get(TEXT + "style-name", "")
        if is_heading and label is None and element.get(TEXT + "is-list-header") != "true":
            is_numbered = self.styles.paragraph_setting(style, "list-style-name") != ""
            label = self._outline.next_label(self.styles.outline, level, element) if is_numbered else ""
        text, floating = self._paragraph_text(element, form, label or "")
        if is_heading or self.styles.is_title(style):
            return [blocks.heading(level, text), *floating]
        return [blocks.paragraph(text) if label is None else blocks.list_item(depth, text), *floating]

    def _numbering(self, element: Element) -> Numbering:
        style = element.get(TEXT + "style-name", "")
        if style and self.styles.outline is not None and self.styles.list_style(style) is self.styles.outline:
            return self._outline
        numbering = self._lists_by_id.get(element.get(TEXT + "continue-list", ""))
        if numbering is None and element.get(TEXT + "continue-numbering") == "true":
            numbering = self._lists_by_style.get(style)
        numbering = self._lists_by_style[style] = numbering or Numbering(self.left_out)
        if name := element.get(XML + "id"):
            self._lists_by_id[name] = numbering
        return numbering

    def _list(self, element: Element, form: Format, numbering: Numbering, style: str, level: int) -> list[Block]:
        style = element.get(TEXT + "style-name", style)
        return [block for item in element for block in self._item(item, form, numbering, style, level)]

    def _item(self, item: Element, form: Format, numbering: Numbering, style: str, level: int) -> list[Block]:
        found: list[Block] = []
        needs_label = item.tag != TEXT + "list-header"
        for element in item:
            if element.tag == TEXT + "list":
                found += self._list(element, form, numbering, style, level + 1)
                needs_label = False
            elif element.tag not in _PARAGRAPHS:
                found += self._element(element, form)
            elif needs_label:
                inherited = self.styles.paragraph_setting(element.get(TEXT + "style-name", ""), "list-style-name")
                list_style = self.styles.list_style(item.get(TEXT + "style-override") or style or inherited or "")
                found += self._paragraph(element, form, numbering.next_label(list_style, level, item), level - 1)
                needs_label = False
            else:
                found += self._paragraph(element, form, "", level)
        return found

    def table(self, table: Element, form: Format = _PLAIN) -> list[Block]:
        rows: list[list[Cell]] = []
        merged_until: dict[int, int] = {}  # For each column, the row after a merged cell that starts in it.
        for row in _rows(table):
            cells: list[Cell] = []
            for cell in row.iterchildren(TABLE + "table-cell", TABLE + "covered-table-cell"):
                continues = local_name(cell) != "table-cell" and merged_until.get(len(cells), 0) > len(rows)
                if not continues:
                    merged_until[len(cells)] = len(rows) + integer(cell, TABLE + "number-rows-spanned", 1)
                repeats = max(1, integer(cell, TABLE + "number-columns-repeated", 1))
                blocks.check_table_size(len(rows) + 1, len(cells) + repeats)
                content = self.blocks(cell, form)
                cells += [Cell(content, continues), *[Cell(content)] * (repeats - 1)]
            repeats = max(1, integer(row, TABLE + "number-rows-repeated", 1))
            blocks.check_table_size(len(rows) + repeats, len(cells) or 1)
            rows += [cells] * repeats
        return blocks.table(rows)


def _rows(group: Element) -> Iterator[Element]:
    for element in group:
        if element.tag == TABLE + "table-row":
            yield element
        else:
            yield from _rows(element)
