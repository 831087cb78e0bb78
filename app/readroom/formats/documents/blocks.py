"""Paragraphs, headings, list items, tables and notes as Markdown, for the formats that word processors write."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from readroom import limits
from readroom.errors import TooLarge
from readroom.formats.documents import markup
from readroom.formats.documents.document import Document
from readroom.units import counted

_LONGEST_REPEAT = 100  # Characters of a merged cell that are repeated in each of its rows.
_DEEPEST_HEADING = 6
_MEANINGFUL_BULLETS = "☐☑☒□❑❒✓✔✗✘✕"
_PASSES_FOR_MARKDOWN = re.compile(r"^ {0,3}(?=#{1,6}(?:\s|$)|```|~~~|<!--)|(?<=\n) {0,3}(?=[=-]+ *$)", re.MULTILINE)


class Block(NamedTuple):
    markdown: str
    plain: str  # For a place that cannot hold headings or tables: a cell, a note or a comment.
    is_item: bool = False


class Cell(NamedTuple):
    blocks: Sequence[Block] = ()
    continues_above: bool = False


def paragraph(text: str) -> Block:
    text = text.strip("\n").rstrip()
    return Block(_PASSES_FOR_MARKDOWN.sub(r"\g<0>\\", text), text)


def verbatim(markdown: str) -> Block:
    return Block(markdown, markdown)


def heading(level: int, text: str) -> Block:
    text = text.strip().replace("\n", " ")
    return Block(f"{'#' * min(level, _DEEPEST_HEADING)} {text}" if text else "", text)


def list_item(level: int, text: str) -> Block:
    """`text` starts with its bullet or number. Levels count from 0."""
    markdown, plain, _ = paragraph(text)
    if plain in ("", "-"):
        return verbatim("")
    indent = "  " * level
    return Block(indent + markdown.replace("\n", f"\n{indent}  "), indent + plain, is_item=True)


def bullet(glyph: str) -> str:
    """A dash, followed by the document's own bullet if that says something, as in a checklist."""
    glyph = glyph.strip()
    if glyph and (glyph in _MEANINGFUL_BULLETS or len(glyph) > 1):
        return f"- {glyph}"
    return "-"


def labelled(label: str, blocks: Iterable[Block]) -> Block:
    """What stands outside the flow of the text, like a header."""
    text = plain_text(blocks)
    return paragraph(f"[{label}: {text}]" if text else "")


def table(rows: Sequence[Sequence[Cell]]) -> list[Block]:
    rows = [row for row in rows if row]
    if len(rows) == 1 and len(rows[0]) == 1:  # A frame around some text, which may be the whole document.
        return list(rows[0][0].blocks)
    check_table_size(len(rows), max(map(len, rows), default=0))
    texts: list[list[str]] = []
    for row in rows:
        above = texts[-1] if texts else []
        texts.append([_cell_text(cell, above[index] if index < len(above) else "") for index, cell in enumerate(row)])
    if not any(map(any, texts)):
        return []
    return [Block(markup.table(texts), "\n".join(" | ".join(row) for row in texts))]


def check_table_size(rows: int, columns: int) -> None:
    if rows * columns > limits.TABLE_CELLS:
        raise TooLarge(f"it has a table of more than {limits.TABLE_CELLS:,} cells")


def _cell_text(cell: Cell, above: str) -> str:
    text = plain_text(cell.blocks)
    if text or not cell.continues_above:
        return text
    # A row must make sense by itself, as a search hit does. A comment must not seem to have been made twice.
    return above if len(above) <= _LONGEST_REPEAT and "{>>" not in above else "[as above]"


def plain_text(blocks: Iterable[Block]) -> str:
    return "\n".join([block.plain for block in blocks if block.plain]).strip()


def joined(blocks: Iterable[Block]) -> str:
    """Without a line end after the last."""
    parts: list[str] = []
    after_item = False
    for block in blocks:
        if block.markdown:
            parts += ("\n" if after_item and block.is_item else "\n\n", block.markdown)
            after_item = block.is_item
    return "".join(parts[1:])


def document(blocks: Iterable[Block], left_out: "LeftOut") -> Document:
    text = joined(blocks)
    left_out["unknown symbol"] += text.count(markup.UNKNOWN_SYMBOL)
    return Document(text + "\n" if text else "", left_out=left_out.phrases())


class Notes:
    """Footnotes and endnotes: a mark like [^1] in place, and the note itself at the end."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._uses: Counter[str] = Counter()

    def add(self, label: str, blocks: Iterable[Block]) -> str:
        label = markup.one_line(label)
        self._uses[label] += 1
        # Numbers may start again in each section, and a mark must still lead to one note.
        mark = f"[^{label}]" if self._uses[label] == 1 else f"[^{label}({self._uses[label]})]"
        text = plain_text(blocks).replace("\n", "\n    ")
        self.blocks.append(verbatim(f"{mark}: {text}".rstrip()))
        return mark


class LeftOut(Counter[str]):
    """How many there are of each thing that the text lacks."""

    def phrases(self) -> list[str]:
        return [counted(number, noun) for noun, number in self.items() if number]
