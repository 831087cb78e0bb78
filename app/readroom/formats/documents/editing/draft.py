"""A part that is being changed.

Readers simplify the XML that they parse, so changes are made in a second tree, which has all that the part has.
"""

import re

from lxml import etree

from readroom.formats.documents.editing import changes
from readroom.formats.documents.editing.changes import Unsafe
from readroom.formats.documents.package import Element, local_name

_PARSER = etree.XMLParser(resolve_entities=False, collect_ids=False, no_network=True, strip_cdata=False)
_NAMES = ("p", "r", "t", "br", "cr", "tab", "ptab", "noBreakHyphen", "sym", "symEx", "delText", "tr", "tbl")
_BOXES = ("{*}txbxContent", "{*}txBody")
_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?(?:<\?xml[^>]*\?>\s*)?")


class Draft:
    def __init__(self, stored: bytes, as_read: Element) -> None:
        self._stored = stored
        self.root = etree.fromstring(stored, _PARSER)
        tags = ["{*}" + name for name in _NAMES]
        self._own = dict(zip(as_read.iter(*tags), self.root.iter(*tags), strict=True))

    def own(self, element: Element) -> Element:
        return self._own[element]

    def serialized(self) -> bytes:
        tree = self.root.getroottree()
        declaration = _DECLARATION.match(self._stored)
        if declaration and b"\0" not in self._stored[:4] and (tree.docinfo.encoding or "").upper() == "UTF-8":
            return declaration[0] + etree.tostring(tree, encoding="UTF-8", xml_declaration=False)
        return etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=tree.docinfo.standalone)


def _text(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter("{*}t"))


def other_copies(element: Element) -> list[tuple[Element, Element]]:
    """Each text box round an element that is stored again for older programs, with that copy. Innermost first."""
    pairs, box, inner = [], None, element
    for ancestor in element.iterancestors():
        if local_name(ancestor) in ("txbxContent", "txBody"):
            box = ancestor
        elif local_name(ancestor) == "AlternateContent":
            for other in ancestor:
                if other is not inner and _text(other).strip():
                    if box is None:
                        raise Unsafe(changes.TWO_COPIES)
                    pairs.append((box, _counterpart(box, inner, other)))
        inner = ancestor
    return pairs


def _counterpart(box: Element, own: Element, other: Element) -> Element:
    text = _text(box)
    ours, theirs = ([found for found in form.iter(*_BOXES) if _text(found) == text] for form in (own, other))
    if len(ours) != len(theirs):
        raise Unsafe(changes.TWO_COPIES)
    return theirs[ours.index(box)]
