"""A whole Word document: its sections, each between its headers and footers, and then its notes."""

from collections.abc import Iterator

from readroom.formats.documents import blocks
from readroom.formats.documents.blocks import Block, LeftOut
from readroom.formats.documents.document import Document
from readroom.formats.documents.editing.tracing import Trace
from readroom.formats.documents.package import RELATIONSHIP, Element, Package
from readroom.formats.documents.word import imported
from readroom.formats.documents.word.annotations import Comments, Notes
from readroom.formats.documents.word.bindings import Bindings
from readroom.formats.documents.word.elements import W, is_on
from readroom.formats.documents.word.numbering import Numbering
from readroom.formats.documents.word.story import Story
from readroom.formats.documents.word.styles import Styles

_FORMATTING_CHANGES = [W + name + "PrChange" for name in ("r", "p", "sect", "tbl", "tr", "tc")]


class Reader:
    def __init__(self, package: Package, part_name: str, root: Element, trace: Trace | None = None) -> None:
        self.package, self._part_name, self.trace = package, part_name, trace
        self._bindings = Bindings(package, part_name)
        self._root = self._bindings.fill(root)
        self.left_out = LeftOut()
        self._left_out_of_imports: list[str] = []
        self.settings = self.part("settings")[1]
        self.styles = Styles(self.part("styles")[1])
        self.numbering = Numbering(self.part("numbering")[1], self.styles, self.left_out)
        self.comments = Comments(self)
        self.notes = Notes(self)
        self._margins: dict[tuple[str, str], str | None] = {}  # A section keeps those of the one before it.
        self._margins_read: set[str] = set()
        self._margins_shown: dict[str, Block] = {}

    def part(self, kind: str) -> tuple[str, Element | None]:
        for name in self.package.related(self._part_name, kind):
            return name, self.package.xml(name)
        return "", None

    def document(self) -> Document:
        story = Story(self, self._part_name)
        found: list[Block] = []
        for content, section in _sections(self._root):
            self.notes.enter(section)
            found += self._margin_blocks(section, "header")
            found += story.blocks(content)
            found += self._margin_blocks(section, "footer")
        found += map(blocks.verbatim, self.comments.unplaced())
        found += self.notes.written.blocks
        self.left_out["tracked formatting change"] += sum(1 for _ in self._root.iter(*_FORMATTING_CHANGES))
        document = blocks.document(found, self.left_out)
        document.left_out += self._left_out_of_imports
        return document

    def imported_blocks(self, story: Story, chunk: Element) -> list[Block]:
        name = self.package.target(story.part_name, chunk.get(RELATIONSHIP + "id", ""))
        document = imported.read(name, self.package.read(name)) if name else None
        if document is None:
            return [blocks.verbatim(story.omitted("inserted file"))]
        self._left_out_of_imports += document.left_out
        return [blocks.verbatim(document.text.strip("\n"))]

    def _margin_blocks(self, section: Element | None, kind: str) -> Iterator[Block]:
        """The headers or footers that a section shows, unless an earlier one has shown the same."""
        for reference in () if section is None else section.iterchildren(f"{W}{kind}Reference"):
            part_name = self.package.target(self._part_name, reference.get(RELATIONSHIP + "id", ""))
            self._margins[kind, reference.get(W + "type", "default")] = part_name
        for pages, label, is_shown in (
            ("first", f"first-page {kind}", is_on(section, "titlePg")),
            ("default", kind, True),
            ("even", f"even-page {kind}", is_on(self.settings, "evenAndOddHeaders")),
        ):
            part_name = self._margins.get((kind, pages))
            if is_shown and part_name and part_name not in self._margins_read:
                self._margins_read.add(part_name)
                root = self._bindings.fill(self.package.xml(part_name))
                block = blocks.labelled(label, Story(self, part_name).blocks(root))
                text = self.trace.restored(block.plain) if self.trace else block.plain
                if text not in self._margins_shown:
                    self._margins_shown[text] = block
                    yield block
                elif self.trace:
                    self.trace.pair(self._margins_shown[text].plain, block.plain)


def _sections(root: Element) -> Iterator[tuple[list[Element], Element | None]]:
    """A section's properties stand at its end."""
    for body in root.iterchildren(W + "body"):
        content: list[Element] = []
        for element in body:
            content.append(element)
            for section in element.iter(W + "sectPr"):
                if next(section.iterancestors(W + "sectPrChange"), None) is None:
                    yield content, section
                    content = []
        if content:
            yield content, None
