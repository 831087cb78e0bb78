"""Changing the text of a .pptx file: its slides and their speaker notes."""

from lxml import etree

from readroom.errors import Refusal
from readroom.formats.documents.editing import changes, procedure
from readroom.formats.documents.editing.changes import Change, Format, NewRow, Removal, Unsafe, Words
from readroom.formats.documents.editing.dialect import Dialect
from readroom.formats.documents.editing.layout import Layout
from readroom.formats.documents.editing.tracing import Trace
from readroom.formats.documents.editing.writer import Writer, copied, detach, ensured, made, name_like
from readroom.formats.documents.package import Element, Package, child, children, integer, is_true, local_name
from readroom.formats.documents.slides import powerpoint
from readroom.formats.documents.slides.templates import master_type, placeholder
from readroom.formats.text.rewriting import Edits, Replacement

_FORMAT = "PowerPoint"
_DEEPEST_LEVEL, _LEVEL_INDENT = 8, 457_200  # Half an inch.


def change(
    data: bytes, rewrite: Edits | Replacement, *, track: str | None, masks: bool, author: str = ""
) -> tuple[bytes, int]:
    """The new file, and the number of places changed. Slides record no `author`."""
    if track is not None:
        raise Refusal("Nothing was changed: PowerPoint has no tracked changes. Leave out track.")
    package = procedure.opened(data, _FORMAT, ".pptx")
    if child(package.xml(package.main_part()), "modifyVerifier") is not None:
        raise Refusal("Nothing was changed: the presentation is protected by a password against editing.")
    return procedure.change(data, rewrite, _Slides(), _SlideWriter, masks=masks)


def _check_unmerged(row: Element) -> None:
    if any(is_true(cell, "vMerge") or integer(cell, "rowSpan", 1) > 1 for cell in children(row, "tc")):
        raise Unsafe(changes.MERGED)


def _is_covered(cell: Element) -> bool:
    return is_true(cell, "vMerge") or is_true(cell, "hMerge")


class _Slides(Dialect):
    format_name = _FORMAT

    def read(self, data: bytes) -> Layout:
        trace = Trace()
        return Layout(powerpoint.read(Package(data, _FORMAT), trace).document().text, trace)

    def check(self, change: Change) -> None:
        element = changes.touched(change)[0]
        if local_name(element.getroottree().getroot()) not in ("sld", "notes"):
            raise Unsafe("the text belongs to a layout or master that slides share. Change it in PowerPoint")
        for shape in element.iterancestors("{*}sp"):
            if is_true(child(shape, "nvSpPr", "cNvSpPr", "spLocks"), "noTextEdit"):
                raise Unsafe("the shape's text is locked. Change it in PowerPoint")
        if isinstance(change, NewRow):
            _check_unmerged(change.like)
            _check_unmerged(change.beside)
        elif isinstance(change, Removal):
            _check_unmerged(element)

    def rows(self, table: Element) -> list[Element]:
        return [row for row in children(table, "tr") if self.columns(row)]

    def columns(self, row: Element) -> list[Element | None]:
        return [None if _is_covered(cell) else cell for cell in children(row, "tc")]

    def takes_neighbours(self, element: Element) -> bool:
        marks = map(placeholder, element.iterancestors("{*}sp"))
        return local_name(element) == "p" and all(mark is None or master_type(mark) == "body" for mark in marks)

    def is_aside(self, paragraph: Element) -> bool:
        return False

    def style_for(self, opening: str) -> str:
        return ""

    def may_model(self, paragraph: Element, beside: Element) -> bool:
        return paragraph.getparent() is beside.getparent()


class _SlideWriter(Writer):
    def runs(self, paragraph: Element, words: Words) -> list[Element]:
        properties = child(paragraph, "endParaRPr") if words.like is None else child(words.like, "rPr")
        runs = []
        for number, line in enumerate(words.text.split("\n")):
            if number:
                runs.append(_with_properties(made(paragraph, "br"), properties))
            if line:
                runs.append(_with_properties(made(paragraph, "r"), properties))
                etree.SubElement(runs[-1], name_like(paragraph, "t")).text = line
        return runs

    def empty_paragraph(self, beside: Element, wanted: Format) -> Element:
        paragraph = made(beside, "p")
        if wanted.like is None:  # Its neighbours all have bullets, which it would inherit.
            properties = etree.SubElement(paragraph, name_like(beside, "pPr"), marL="0", indent="0")
            properties.append(made(beside, "buNone"))
        else:
            paragraph.extend(map(copied, wanted.like.iterchildren("{*}pPr", "{*}endParaRPr")))
        if wanted.level is not None:
            properties = ensured(paragraph, "pPr", 0)
            if "marL" in properties.attrib:
                steps = wanted.level - integer(properties, "lvl")
                properties.set("marL", str(max(integer(properties, "marL") + steps * _LEVEL_INDENT, 0)))
            properties.set("lvl", str(min(wanted.level, _DEEPEST_LEVEL)))
        return paragraph

    def empty_row(self, like: Element) -> tuple[Element, list[Element]]:
        row, paragraphs = copied(like), []
        for owner in (row, *children(row, "tc")):  # These hold IDs, which must not be repeated.
            owner.attrib.pop("id", None)
            for extensions in children(owner, "extLst"):
                detach(extensions)
        for cell in children(row, "tc"):
            body = child(cell, "txBody")
            if body is None:
                cell.insert(0, body := made(cell, "txBody"))
                body.append(made(cell, "bodyPr"))
            old = children(body, "p")
            body.append(self.empty_paragraph(cell, Format(next(iter(old), None))))
            for paragraph in old:
                detach(paragraph)
            if not _is_covered(cell):
                paragraphs.append(body[-1])
        return row, paragraphs

    def remove(self, element: Element) -> None:
        if len(children(element.getparent(), local_name(element))) > 1:
            detach(element)
        elif local_name(element) == "tr":
            raise Unsafe("a table on a slide must keep one row. Remove the table in PowerPoint")
        else:  # A text body must have a paragraph.
            element[:] = element.iterchildren("{*}pPr", "{*}endParaRPr")


def _with_properties(run: Element, properties: Element | None) -> Element:
    if properties is not None:
        run.append(copied(properties))
        run[0].tag = name_like(run, "rPr")
    return run
