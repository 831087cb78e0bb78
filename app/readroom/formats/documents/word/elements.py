"""WordprocessingML's namespace, and the ways in which it spells settings."""

from collections.abc import Iterator

from readroom.formats.documents.package import Element, integer
from readroom.formats.documents.spans import DELETED, INSERTED, Change, Look

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VAL = W + "val"
OFF = ("0", "false", "off")
ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
CHANGES = {
    W + "ins": INSERTED, W + "moveTo": INSERTED, W + "cellIns": INSERTED,
    W + "del": DELETED, W + "moveFrom": DELETED, W + "cellDel": DELETED,
}  # fmt: skip
_MOVES = (W + "moveFrom", W + "moveTo")
_KNOWN_NAMESPACES = ("http://schemas.microsoft.com/office/", "http://schemas.openxmlformats.org/")


def first(element: Element | None, name: str) -> Element | None:
    return None if element is None else next(element.iterchildren(W + name), None)


def value(element: Element | None, name: str, default: str = "") -> str:
    setting = first(element, name)
    return default if setting is None else setting.get(VAL, default)


def number(element: Element | None, name: str, default: int = 0) -> int:
    return integer(first(element, name), VAL, default)


def is_on(element: Element | None, name: str) -> bool:
    setting = first(element, name)
    return setting is not None and setting.get(VAL) not in OFF


def chosen(alternatives: Element) -> Element:
    """The one of several forms of the same content that Word would show."""
    for choice in alternatives:
        required = (choice.nsmap.get(prefix, "") for prefix in choice.get("Requires", "").split())
        if all(namespace.startswith(_KNOWN_NAMESPACES) for namespace in required):
            return choice
    return alternatives


def unwrapped(container: Element, name: str) -> Iterator[Element]:
    """A table's rows or a row's cells, which controls and custom XML may enclose."""
    for element in container:
        if element.tag == W + name:
            yield element
        elif len(element):
            yield from unwrapped(chosen(element) if element.tag == ALTERNATIVES else element, name)


def changed(look: Look, mark: Element) -> Look:
    """What is deleted stays so, even if it had been inserted first."""
    sign = CHANGES[str(mark.tag)]
    if look.change and look.change.sign == DELETED:
        return look
    author = mark.get(W + "author", "")
    return look._replace(change=Change(sign, f"{author} (moved)" if mark.tag in _MOVES else author))


def changed_by_marks(look: Look, properties: Element | None) -> Look:
    """The ends of paragraphs, rows and cells record their changes among their properties."""
    for mark in () if properties is None else properties:
        if mark.tag in CHANGES:
            look = changed(look, mark)
    return look
