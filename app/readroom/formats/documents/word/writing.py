"""A new Word document from Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote
from xml.sax.saxutils import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.tree import SyntaxTreeNode as Node

from readroom.errors import Refusal
from readroom.formats.documents import markup
from readroom.formats.documents.package import check_storable
from readroom.formats.documents.word import blank
from readroom.formats.documents.word.blank import INDENT, LIST_LEVELS, TEXT_WIDTH, List

MOST_COLUMNS = 63  # Word calls a file with more damaged.
_DEEPEST_NESTING = 60
_TASK = re.compile(r"\[([ xX])\] +")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_CHARACTERS = {"\t": "<w:tab/>", "\n": "<w:br/>"}
_EMPHASES = {"strong": "<w:b/><w:bCs/>", "em": "<w:i/><w:iCs/>", "s": "<w:strike/>"}  # In the order that Word demands.
_WIDEST_COLUMN, _CELL_PADDING = 40, 4  # In characters.


def from_markdown(text: str) -> bytes:
    """A line end within a paragraph is kept, as in an address. HTML stays text, but for <br>."""
    check_storable(text)
    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST_NESTING}).enable(
        ["table", "strikethrough"]
    )
    tokens = parser.parse(text)
    try:
        if any(token.level >= _DEEPEST_NESTING - 1 for token in tokens):  # The parser drops what is deeper.
            raise RecursionError
        return _Writer(Node(tokens), text.split("\n")).document()
    except RecursionError:
        raise Refusal("The Markdown is nested too deeply for a Word document. Nothing was written.") from None


class _Setting(NamedTuple):
    """Where a block stands."""

    lists: int = 0
    quotes: int = 0

    @property
    def indent(self) -> int:
        return INDENT * (self.lists + self.quotes)


def _plain_text(node: Node) -> str:
    return "".join(part.content for part in node.walk() if part.type in ("text", "code_inline"))


def _run(text: str, marks: frozenset[str] = frozenset(), style: str = "") -> str:
    properties = "".join(xml for name, xml in _EMPHASES.items() if name in marks)
    if style:
        properties = f'<w:rStyle w:val="{style}"/>{properties}'
    pieces = filter(None, re.split("([\t\n])", text))
    content = "".join(_CHARACTERS.get(piece) or f'<w:t xml:space="preserve">{escape(piece)}</w:t>' for piece in pieces)
    return f"<w:r><w:rPr>{properties}</w:rPr>{content}</w:r>" if content else ""


def _paragraph(style: str, content: str, properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{content}</w:p>'


def _widths(rows: list[list[Node]], total: int) -> list[int]:
    """Each column has room for its longest word if it can, and the rest is shared by the length of their text."""
    least, most = [], []
    for column in zip(*rows, strict=True):
        texts = [_plain_text(cell) for cell in column]
        words = [len(word) for text in texts for word in text.split()]
        least.append(min(max(words, default=0), _WIDEST_COLUMN // 2) + _CELL_PADDING)
        most.append(min(max(map(len, texts)), _WIDEST_COLUMN) + _CELL_PADDING)
    spare = max(_WIDEST_COLUMN * 2 - sum(least), 0) / max(sum(most) - sum(least), 1)
    shares = [low + (high - low) * min(spare, 1) for low, high in zip(least, most, strict=True)]
    return [int(total * share / sum(shares)) for share in shares]


class _Writer:
    def __init__(self, root: Node, lines: list[str]) -> None:
        self._root, self._lines = root, lines
        self._lists: list[List] = list(blank.STYLE_LISTS)
        self._bullet_lists: dict[str, int] = {}
        self._links: dict[str, str] = {}
        self._headings = {node: number for number, node in enumerate(root.walk()) if node.type == "heading"}
        self._anchors = {
            re.sub(r"[^\w -]", "", _plain_text(node).lower()).replace(" ", "-"): number
            for node, number in reversed(self._headings.items())
        }
        self._after_table = False

    def document(self) -> bytes:
        body = "".join(self._blocks(self._root.children, _Setting()))
        if not body.endswith("</w:p>"):
            body += "<w:p/>"
        check_storable(body)  # A character may have been written as an entity.
        return blank.document(body, self._lists, self._links)

    def _blocks(self, nodes: list[Node], setting: _Setting) -> Iterator[str]:
        for node in nodes:
            match node.type:
                case "heading":
                    number = self._headings[node]
                    mark = (
                        f'<w:bookmarkStart w:id="{number}" w:name="_Heading{number}"/><w:bookmarkEnd w:id="{number}"/>'
                    )
                    self._after_table = False
                    yield self._placed(f"Heading{node.tag[1]}", mark + self._inline(node), setting)
                case "bullet_list" | "ordered_list":
                    yield from self._list(node, setting)
                case "blockquote":
                    yield from self._blocks(node.children, setting._replace(quotes=setting.quotes + 1))
                case "fence" | "code_block":
                    yield self._placed("SourceCode", _run(node.content.removesuffix("\n")), setting)
                case "hr":
                    yield self._placed("Rule", "", setting)
                case "table":
                    yield self._table(node, setting)
                case _:
                    yield self._placed("Quote" if setting.quotes else "Normal", self._inline(node), setting)

    def _placed(self, style: str, content: str, setting: _Setting, numbering: str = "") -> str:
        properties = numbering
        if self._after_table:  # A table has no space of its own below it.
            properties += '<w:spacing w:before="200"/>'
        self._after_table = False
        if setting.indent and (setting.quotes or not numbering):
            properties += f'<w:ind w:left="{setting.indent}"/>'
        return _paragraph(style, content, properties)

    def _list(self, node: Node, outer: _Setting) -> Iterator[str]:
        if outer.lists == LIST_LEVELS:
            raise Refusal(f"A list in Word has at most {LIST_LEVELS} levels. Nothing was written.")
        setting, numbered = outer._replace(lists=outer.lists + 1), 0
        if node.type == "ordered_list":
            self._lists.append(List(outer.lists, int(node.attrs.get("start", 1))))
            numbered = len(self._lists)
        for item in node.children:
            blocks, content, box = item.children, "", ""
            if blocks and blocks[0].type == "paragraph":
                box = _taken_box(blocks[0])
                content, blocks = self._inline(blocks[0]), blocks[1:]
            if numbered and box:
                content = _run(box + " ") + content
            identifier = numbered or self._bullet_list(box)
            numbering = f'<w:numPr><w:ilvl w:val="{outer.lists}"/><w:numId w:val="{identifier}"/></w:numPr>'
            yield self._placed("Quote" if setting.quotes else "ListParagraph", content, setting, numbering)
            yield from self._blocks(blocks, setting)

    def _bullet_list(self, bullet: str) -> int:
        if bullet not in self._bullet_lists:
            self._lists.append(List(0, None, bullet))
            self._bullet_lists[bullet] = len(self._lists)
        return self._bullet_lists[bullet]

    def _table(self, node: Node, setting: _Setting) -> str:
        rows = [row for group in node.children for row in group.children]
        if len(rows[0].children) > MOST_COLUMNS:
            raise Refusal(f"A table in Word has at most {MOST_COLUMNS} columns. Nothing was written.")
        for row in rows[1:]:
            self._check_row(row)
        width = max(TEXT_WIDTH - setting.indent, TEXT_WIDTH // 2)
        widths = _widths([row.children for row in rows], width)
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        gap = "<w:p/>" if self._after_table else ""  # Word joins tables that touch.
        self._after_table = True
        return (
            f'{gap}<w:tbl><w:tblPr><w:tblStyle w:val="Table"/><w:tblW w:w="{width}" w:type="dxa"/>'
            f'<w:tblInd w:w="{TEXT_WIDTH - width}" w:type="dxa"/><w:tblLook w:val="0420" w:firstRow="1"/></w:tblPr>'
            f"<w:tblGrid>{grid}</w:tblGrid>{''.join(self._row(row, widths, row is rows[0]) for row in rows)}</w:tbl>"
        )

    def _check_row(self, row: Node) -> None:
        """The parser drops the cells that a row has beyond those of the header."""
        number = row.map[0] if row.map else 0
        cells = escapedSplit(self._lines[number].lstrip("> \t").removeprefix("|"))
        if "".join(cells[len(row.children) :]).strip():
            raise Refusal(
                f"The table row at line {number + 1} has more cells than its header. Nothing was written. "
                "Add a column, or write | in a cell as \\|."
            )

    def _row(self, row: Node, widths: list[int], is_header: bool) -> str:
        cells = []
        for cell, width in zip(row.children, widths, strict=True):
            properties = "<w:keepNext/>" if is_header else ""
            if side := str(cell.attrs.get("style", "")).removeprefix("text-align:"):
                properties += f'<w:jc w:val="{side}"/>'
            paragraph = _paragraph("TableText", self._inline(cell), properties)
            cells.append(f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{paragraph}</w:tc>')
        return f"<w:tr>{'<w:trPr><w:tblHeader/></w:trPr>' if is_header else ''}{''.join(cells)}</w:tr>"

    def _inline(self, parent: Node, marks: frozenset[str] = frozenset(), style: str = "") -> str:
        parts = []
        for node in parent.children:
            match node.type:
                case "text":
                    parts.append(_run(_BREAK.sub("\n", node.content), marks, style))
                case "softbreak" | "hardbreak":
                    parts.append(_run("\n"))
                case "code_inline":
                    parts.append(_run(node.content, marks, style or "VerbatimChar"))
                case "link" if not style:
                    address = str(node.attrs["href"])
                    parts.append(self._link(address, self._inline(node, marks, "Hyperlink") or _run(address, marks)))
                case "image":
                    parts.append(self._picture(node, marks, style))
                case _:
                    parts.append(self._inline(node, marks | {node.type}, style))
        return "".join(parts)

    def _picture(self, node: Node, marks: frozenset[str], style: str) -> str:
        """It is never fetched. Its description stands in its place, and links to it."""
        address, text = str(node.attrs["src"]), markup.picture(_plain_text(node))
        if style or address.lower().startswith("data:"):
            return _run(text, marks, style)
        return self._link(address, _run(text, marks, "Hyperlink"))

    def _link(self, address: str, content: str) -> str:
        if not address:
            return content
        if address.startswith("#"):
            number = self._anchors.get(unquote(address[1:]).lower())
            anchor = "_top" if number is None else f"_Heading{number}"
            return f'<w:hyperlink w:anchor="{anchor}">{content}</w:hyperlink>'
        identifier = self._links.setdefault(address, f"link{len(self._links) + 1}")
        return f'<w:hyperlink r:id="{identifier}">{content}</w:hyperlink>'


def _taken_box(paragraph: Node) -> str:
    """Take the [ ] or [x] off the start of a task, and return the box that it stands for."""
    for node in paragraph.children[0].children[:1]:
        if node.token and node.type == "text" and (task := _TASK.match(node.content)):
            node.token.content = node.content[task.end() :]
            return markup.checkbox(task[1] != " ")
    return ""
