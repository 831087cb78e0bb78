"""Word's older format, RTF and EPUB, from anydoc's document model."""

import importlib
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from readroom.errors import TooLarge
from readroom.formats.documents import blocks, markup
from readroom.formats.documents.blocks import Block, Cell, LeftOut, Notes
from readroom.formats.documents.document import Document, damaged, encrypted
from readroom.formats.documents.legacy_losses import losses
from readroom.formats.documents.numerals import numeral
from readroom.formats.documents.package import is_encrypted
from readroom.formats.documents.spans import PLAIN, Look, Span, render

if TYPE_CHECKING:
    import anydoc

_OTHER_CONVERTERS = {
    "docx": "word", "odt": "open_text", "pptx": "slides", "ppt": "slides", "odp": "slides", "xlsx": "workbook",
    "ods": "workbook",
}  # fmt: skip
_NUMERALS = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_SYMBOL_FONT_CODE = re.compile("[\uf020-\uf0ff]")  # The model does not say of which font.


def convert(data: bytes, format_name: str = "RTF or EPUB", tried: str = "") -> Document:
    """A renamed file goes to the converter for its bytes, unless that is the one that `tried` it and sent it here."""
    import anydoc

    if is_encrypted(data):
        raise encrypted()
    found = anydoc.format_from_bytes(data)
    if found in _OTHER_CONVERTERS and _OTHER_CONVERTERS[found] != tried:
        document: Document = importlib.import_module(f"{__package__}.{_OTHER_CONVERTERS[found]}").convert(data)
        return document
    if found not in ("doc", "rtf", "epub"):
        raise damaged(format_name)
    try:
        model = anydoc.to_document(data, found)
    except anydoc.EncryptedError:
        raise encrypted() from None
    except anydoc.ResourceLimitError:
        raise TooLarge("it expands to far more than its size") from None
    except anydoc.ConvertError:
        raise damaged(format_name) from None
    document = _Writer(model).document()
    document.left_out += losses(data, found, pictures_are_marked="[picture" in document.text)
    return document


class _Writer:
    def __init__(self, model: "anydoc.Document") -> None:
        self._model = model
        self._left_out, self._notes = LeftOut(), Notes()
        self._labels: dict[str | None, str] = {note.id: str(number) for number, note in enumerate(model.notes, 1)}

    def document(self) -> Document:
        found = list(self._blocks(self._model.blocks))
        for note in self._model.notes:
            self._notes.add(self._labels[note.id], self._blocks(note.blocks))
        return blocks.document([*found, *self._notes.blocks], self._left_out)

    def _blocks(self, content: Iterable["anydoc.Block"], depth: int = 0) -> Iterator[Block]:
        for block in content:
            kind = block.kind
            if kind == "paragraph":
                yield blocks.paragraph(self._text(block))
            elif kind == "heading":
                yield blocks.heading(block.level or 1, self._text(block))
            elif (items := block.list) is not None:
                yield from self._list(items, depth)
            elif (table := block.table) is not None:
                yield from blocks.table(
                    [[self._cell(slot, column) for column, slot in enumerate(row)] for row in table.grid]
                )
            elif kind == "code_block":
                code = (block.text or "").rstrip("\n")
                fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
                yield Block(f"{fence}{block.lang or ''}\n{code}\n{fence}", code)
            elif kind == "math":
                yield blocks.verbatim(f"$${block.text}$$")
            else:
                yield from self._blocks(block.blocks or (), depth)

    def _cell(self, slot: "anydoc.CellSlot", column: int) -> Cell:
        if (cell := slot.cell) is None:
            return Cell(continues_above=slot.origin_col == column)
        return Cell(list(self._blocks(cell.blocks)))

    def _list(self, items: "anydoc.List", depth: int) -> Iterator[Block]:
        for number, item in enumerate(items.items, items.start):
            if items.marker == "bullet":
                label = "-"
            else:
                label = item.marker_label or numeral(number, _NUMERALS.get(items.marker, "1"), self._left_out) + "."
            content = item.blocks
            if content and content[0].kind == "heading":
                yield blocks.heading(content[0].level or 1, f"{label} {self._text(content.pop(0))}")
            else:
                text = self._text(content.pop(0)) if content and content[0].kind == "paragraph" else ""
                yield blocks.list_item(depth, f"{label} {text}")
            yield from self._blocks(content, depth + 1)

    def _text(self, block: "anydoc.Block") -> str:
        return render(list(self._spans(block.content or (), PLAIN)))

    def _spans(self, content: Iterable["anydoc.Inline"], look: Look) -> Iterator[Span]:
        for inline in content:
            match inline.kind:
                case "text":
                    text = _SYMBOL_FONT_CODE.sub(markup.UNKNOWN_SYMBOL, markup.as_seen(inline.text or ""))
                    yield text, look._replace(struck=True) if inline.style and inline.style.strike else look
                case "link":
                    address = inline.target.value if inline.target and inline.target.kind != "anchor" else ""
                    yield from self._spans(inline.content or (), look._replace(link=address))
                case "image":
                    self._left_out["picture"] += 1
                    yield markup.picture(inline.alt or ""), look
                case "note_ref":
                    yield f"[^{self._labels.get(inline.note_id, '?')}]", look
                case "line_break":
                    yield "\n", look
                case "math":
                    yield f"${inline.text}$", look
                case "checkbox":
                    yield markup.checkbox(bool(inline.checked)), look
