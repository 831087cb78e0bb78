"""XML as it is written back, and the one spelling of a sheet's rows that the editor works on."""

import re
from typing import Any

from lxml import etree

from readroom.errors import Refusal
from readroom.formats.documents.package import Element, child, children, integer
from readroom.formats.documents.workbook.references import cell_name, parse_area

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
_UNUSUAL = re.compile(r'<(?:c(?! r="[A-Z])[\s>/]|row(?! r=")[\s>/]|[!?])')
_OTHER_ENCODING = re.compile(rb"\xff\xfe|\xfe\xff|<\?xml[^>]*encoding=[\"'](?!(?i:utf-8))")
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def parsed(data: bytes) -> Element:
    """With the file's own namespaces, which differ in a strict one."""
    root = etree.fromstring(data, _PARSER)
    if root.getroottree().docinfo.doctype:
        raise ValueError("Office files have no document type")
    return root


def serialized(root: Element) -> str:
    return DECLARATION + etree.tostring(root, encoding="unicode")


def new_element(relative: Element, name: str) -> Element:
    return relative.makeelement(etree.QName(etree.QName(relative).namespace, name).text)


def coded(text: str) -> str:
    """With the characters that XML forbids written as Excel writes them, like _x000B_."""
    if _SURROGATE.search(text):
        raise Refusal("the text holds half of a surrogate pair, which is no character. Remove it")
    return _NEEDS_CODE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def escaped(text: str) -> str:
    return coded(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def usual_sheet(data: bytes) -> tuple[Element, str] | None:
    """The sheet without its rows, and the rows, if these are spelled as Excel spells them."""
    start, end = data.find(b"<sheetData>"), data.rfind(b"</sheetData>")
    if _OTHER_ENCODING.match(data) or not 0 <= start < end or b"<!" in data[:start]:
        return None
    start += len("<sheetData>")
    rows = str(memoryview(data)[start:end], "utf-8")
    root = parsed(data[:start] + data[end:])
    has_alias = any(prefix and name == root.nsmap.get(None) for prefix, name in root.nsmap.items())
    return None if has_alias or _UNUSUAL.search(rows) else (root, rows)


def respelled_sheet(data: bytes) -> tuple[Element, str]:
    """The same for any other: the rows come in order and without prefixes, and each row and cell says its place."""
    source = parsed(data)
    namespace = etree.QName(source).namespace
    prefixes = {prefix: name for prefix, name in source.nsmap.items() if prefix and name != namespace}
    namespaces: dict[Any, Any] = {None: namespace, **prefixes}
    root = etree.Element(source.tag, dict(source.attrib), namespaces)
    root.extend(source)
    rows = child(root, "sheetData")
    if rows is None:
        raise ValueError("not a worksheet")
    number = 0
    for row in children(rows, "row"):
        number, column = integer(row, "r", number + 1), 0
        _put_first(row, str(number))
        for cell in children(row, "c"):
            place = parse_area(cell.get("r") or cell_name(number, column + 1))
            if place.top != number:
                raise ValueError("a cell is outside its row")
            column = place.left
            _put_first(cell, cell_name(number, column))
    rows[:] = sorted(children(rows, "row"), key=lambda row: integer(row, "r"))
    text = etree.tostring(rows, encoding="unicode", with_tail=False).partition(">")[2].removesuffix("</sheetData>")
    rows.clear()
    return root, text


def _put_first(element: Element, place: str) -> None:
    others = [(name, value) for name, value in element.items() if name != "r"]
    element.attrib.clear()
    for name, value in [("r", place), *others]:
        element.set(name, value)
