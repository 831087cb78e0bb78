"""Changing the text of a .docx file, outright or as tracked changes."""

import re
from functools import cached_property, partial
from itertools import count

from readroom.errors import Refusal
from readroom.formats.documents.document import damaged
from readroom.formats.documents.editing import changes, procedure
from readroom.formats.documents.editing.changes import Change, NewRow, Removal, Unsafe
from readroom.formats.documents.editing.dialect import Dialect
from readroom.formats.documents.editing.layout import Layout
from readroom.formats.documents.editing.tracing import Trace
from readroom.formats.documents.package import Element, Package, check_storable, child, local_name
from readroom.formats.documents.word.elements import CHANGES, OFF, W, first, is_on, number, unwrapped, value
from readroom.formats.documents.word.reader import Reader
from readroom.formats.documents.word.story import MOST_COLUMNS
from readroom.formats.documents.word.writer import TrackingWriter, WordWriter
from readroom.formats.text.rewriting import Edits, Replacement

UNNAMED_AUTHOR = "readroom"
_FORMAT = "Word"
_IDENTIFIER = re.compile(rb""":id=["']([0-9]{1,9})["']""")
_STORIES = ("header", "footer", "footnotes", "endnotes", "comments")
_CHOOSERS = ("dropDownList", "date", "checkbox", "picture", "citation", "bibliography", "equation")
_PENDING = (*CHANGES, *(W + name + "PrChange" for name in ("r", "p", "tr", "tc")))
_OBJECTS = [
    "{*}" + name
    for name in (
        "drawing", "pict", "object", "oMath", "footnoteReference", "endnoteReference", "commentReference",
        "commentRangeStart", "commentRangeEnd", "footnoteRef", "endnoteRef",
    )
]  # fmt: skip


def change(
    data: bytes, rewrite: Edits | Replacement, *, track: str | None, masks: bool, author: str = UNNAMED_AUTHOR
) -> tuple[bytes, int]:
    """The new file, and the number of places changed. `author` signs changes that only the document wants tracked."""
    package = procedure.opened(data, _FORMAT, ".docx")
    main = package.main_part()
    settings = next(map(package.xml, package.related(main, "settings")), None)
    must_track = _check_protection(settings) or is_on(settings, "trackRevisions")
    tracking_writer = None
    if track is not None or must_track:
        check_storable(track or author)
        identifiers = count(_highest_identifier(package, main) + 1)
        tracking_writer = partial(TrackingWriter, author=track or author, identifiers=identifiers)
    return procedure.change(data, rewrite, _Word(package), WordWriter, tracking_writer=tracking_writer, masks=masks)


def _check_protection(settings: Element | None) -> bool:
    """Refuse a protected document, unless all that it demands is tracking. Return whether it demands that."""
    protection, lock = first(settings, "documentProtection"), first(settings, "writeProtection")
    allowed = "none"
    if protection is not None and protection.get(W + "enforcement", "0") not in OFF:
        allowed = protection.get(W + "edit", "none")
    has_password = lock is not None and bool(lock.get(W + "hash") or lock.get(W + "hashValue"))
    if has_password or allowed not in ("none", "trackedChanges"):
        raise Refusal(
            "Nothing was changed: the document is protected against editing. Its owner can lift that in Word."
        )
    return allowed == "trackedChanges"


def _highest_identifier(package: Package, main: str) -> int:
    """Bookmarks, comments and tracked changes share one series of numbers."""
    names = [main, *(name for kind in _STORIES for name in package.related(main, kind))]
    return max((int(found) for name in names for found in _IDENTIFIER.findall(package.read(name))), default=0)


def _check_control(control: Element, *, removing: bool = False) -> None:
    properties = first(control, "sdtPr")
    lock = value(properties, "lock", "unlocked")
    if lock in ("contentLocked", "sdtContentLocked") or (removing and lock != "unlocked"):
        raise Unsafe("the text is in a locked control. It must be unlocked in Word first")
    if child(properties, "dataBinding") is not None:
        raise Unsafe("the text is in a control that is bound to data, from which Word would fill it again")
    if any(child(properties, name) is not None for name in _CHOOSERS):
        raise Unsafe("the text is in a control whose value is chosen, like a date or a list. Choose it in Word")


def _continues_merge(row: Element | None) -> bool:
    cells = () if row is None else unwrapped(row, "tc")
    return any(_is_continuation(first(cell, "tcPr")) for cell in cells)


def _is_continuation(properties: Element | None) -> bool:
    return first(properties, "vMerge") is not None and value(properties, "vMerge") != "restart"


def _check_unmerged(row: Element) -> None:
    if _continues_merge(row) or _continues_merge(next(row.itersiblings(W + "tr"), None)):
        raise Unsafe(changes.MERGED)


def _check_removable(element: Element) -> None:
    if next(element.iter(*_PENDING), None) is not None:
        raise Unsafe(changes.PENDING)
    if next(element.iter(*_OBJECTS), None) is not None:
        raise Unsafe(changes.OBJECT)
    for control in element.iter(W + "sdt"):
        _check_control(control, removing=True)
    if local_name(element) == "tr":
        _check_unmerged(element)


def _frame(element: Element) -> Element | None:
    return next(element.iterancestors(W + "tc", W + "txbxContent", W + "footnote", W + "endnote"), None)


class _Word(Dialect):
    format_name = _FORMAT

    def __init__(self, package: Package) -> None:
        self._package = package

    @cached_property
    def _styles(self) -> dict[str, str]:
        roots = map(self._package.xml, self._package.related(self._package.main_part(), "styles"))
        return {value(style, "name").lower(): style.get(W + "styleId", "") for root in roots for style in root}

    def style_for(self, opening: str) -> str:
        marker = opening.strip()
        if marker.startswith("#"):
            return self._styles.get(f"heading {len(marker)}", "")
        name, level = "list bullet" if len(marker) == 1 else "list number", opening.index(marker) // 2 + 1
        return self._styles.get(name if level == 1 else f"{name} {level}", "")

    def read(self, data: bytes) -> Layout:
        package, trace = Package(data, _FORMAT), Trace()
        name = package.main_part()
        if (root := package.xml(name)).tag != W + "document":
            raise damaged(_FORMAT)
        try:
            return Layout(Reader(package, name, root, trace).document().text, trace)
        except RecursionError:
            raise damaged(_FORMAT) from None

    def check(self, change: Change) -> None:
        for element in changes.touched(change):
            for control in element.iterancestors(W + "sdt"):
                _check_control(control)
            for row in element.iterancestors(W + "tr"):
                if any(first(first(row, "trPr"), name) is not None for name in ("ins", "del")):
                    raise Unsafe(changes.PENDING)
            if element.tag == W + "br" and element.get(W + "type") in ("page", "column"):
                raise Unsafe("the change would remove a page break. Keep the line break where it is")
        if isinstance(change, Removal):
            _check_removable(change.element)
        elif isinstance(change, NewRow):
            _check_unmerged(change.like)
            _check_unmerged(change.beside)

    def rows(self, table: Element) -> list[Element]:
        return [row for row in unwrapped(table, "tr") if self.columns(row)]

    def columns(self, row: Element) -> list[Element | None]:
        found: list[Element | None] = [None] * min(number(first(row, "trPr"), "gridBefore"), MOST_COLUMNS)
        for cell in unwrapped(row, "tc"):
            properties = first(cell, "tcPr")
            found.append(None if _is_continuation(properties) else cell)
            found += [None] * (min(number(properties, "gridSpan", 1), MOST_COLUMNS) - 1)
        return found

    def takes_neighbours(self, element: Element) -> bool:
        control = next(element.iterancestors(W + "sdt"), None)
        return first(first(control, "sdtPr"), "text") is None

    def is_aside(self, paragraph: Element) -> bool:
        return _frame(paragraph) is not None

    def may_model(self, paragraph: Element, beside: Element) -> bool:
        return _frame(paragraph) is _frame(beside)
