"""OpenDocument's tracked changes and comments."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.odf.names import LIBREOFFICE, OFFICE, TEXT, XML
from readroom.formats.documents.package import Element, child, children, local_name
from readroom.formats.documents.spans import DELETED, INSERTED, Change, Look, Span

if TYPE_CHECKING:
    from readroom.formats.documents.odf.text import TextReader

_SIGNS = {"insertion": INSERTED, "deletion": DELETED}


class Review:
    def __init__(self, reader: "TextReader", root: Element | None) -> None:
        self._reader = reader
        regions = () if root is None else root.iter(TEXT + "changed-region")
        self._regions = {region.get(TEXT + "id") or region.get(XML + "id"): region for region in regions}
        ends = () if root is None else root.iter(OFFICE + "annotation-end")
        self._ranges = {end.get(OFFICE + "name") for end in ends}
        self._waiting: dict[str | None, str] = {}  # Comments whose range has not ended yet.
        self._open: dict[str | None, Change] = {}

    def applied(self, look: Look) -> Look:
        return look._replace(change=next(reversed(self._open.values()))) if self._open else look

    @contextmanager
    def apart(self) -> Iterator[None]:
        """For text outside the flow, like a note, to which the changes that are open do not reach."""
        outer, self._open = self._open, {}
        yield
        self._open = outer

    def passed(self, mark: Element) -> list[Span]:
        """Take note of a change's mark. Deleted text is kept apart from it, and is returned."""
        name = mark.get(TEXT + "change-id")
        if mark.tag == TEXT + "change-end":
            self._open.pop(name, None)
            return []
        found = []
        for record in reversed(self._regions.pop(name, ())):
            if (sign := _SIGNS.get(local_name(record))) is None:
                self._reader.left_out["tracked formatting change"] += 1
                continue
            change = Change(sign, _author(child(record, "change-info")))
            if mark.tag == TEXT + "change-start":
                self._open[name] = change
            elif sign == DELETED:
                with self.apart():
                    text = "¶".join(block.plain for block in self._reader.blocks(record, keep_spaces=True))
                found.append((text, Look(change)))
        return found

    def comment(self, mark: Element) -> str:
        """A comment on a range is given at the range's end, and its replies after it."""
        name = mark.get(OFFICE + "name")
        if mark.tag == OFFICE + "annotation-end":
            return self._waiting.pop(name, "")
        parent = mark.get(LIBREOFFICE + "parent-name")
        with self.apart():
            text = blocks.plain_text(self._reader.blocks(mark))
        is_resolved = mark.get(LIBREOFFICE + "resolved") == "true"
        comment = markup.comment(markup.commenter(_author(mark), is_reply=bool(parent), is_resolved=is_resolved), text)
        if parent and parent in self._waiting:
            self._waiting[parent] += comment
        elif name in self._ranges and name not in self._waiting:
            self._waiting[name] = comment
        else:
            return comment
        return ""

    def unplaced_comments(self) -> list[str]:
        return list(self._waiting.values())


def _author(element: Element | None) -> str:
    return "".join(creator.text or "" for creator in children(element, "creator"))
