"""The text and the styles that cells refer to by number."""

import re

from readroom.formats.documents.number_formats import NumberFormat
from readroom.formats.documents.package import (
    Element,
    Package,
    attribute,
    child,
    children,
    integer,
    is_true,
    local_name,
)
from readroom.formats.documents.workbook.model import Font, RichText, Run, Style
from readroom.formats.documents.workbook.styles import cell_styles
from readroom.formats.documents.workbook.xlsx.streaming import stream, unescaped, xml_text

_USUAL_STRING = re.compile(r'<si><t(?: xml:space="preserve")?>([^<]*)</t></si>')


def string_of(item: Element | None) -> str:
    """The text of a shared string, an inline string or a comment. Phonetic guides are not part of it."""
    runs = []
    for part in item if item is not None else ():
        name = local_name(part)
        if name == "t":
            runs.append(Run(unescaped(part.text or ""), None))
        elif name == "r":
            properties = child(part, "rPr")
            font = None if properties is None else _font(properties)
            runs.append(Run(unescaped(part.findtext("{*}t") or ""), font))
    return RichText.of(runs) if any(run.font for run in runs) else "".join(run.text for run in runs)


def read_shared_strings(package: Package, part: str) -> list[str]:
    strings: list[str] = []

    def read_usual(piece: str) -> bool:
        found = _USUAL_STRING.findall(piece)
        if len(found) != piece.count("<si"):
            return False
        if "&" in piece or "_x" in piece or "\r" in piece:
            found = [unescaped(xml_text(text)) for text in found]
        strings.extend(found)
        return True

    stream(package, part, ("sst", "si"), read_usual, lambda item: strings.append(string_of(item)))
    return strings


def read_styles(root: Element, dates_from_1904: bool) -> list[Style]:
    codes = {
        integer(item, "numFmtId"): item.get("formatCode", "") for item in children(child(root, "numFmts"), "numFmt")
    }
    uses = ((integer(item, "numFmtId"), integer(item, "fontId")) for item in style_items(root, "cellXfs", "xf"))
    return cell_styles(uses, codes, list(map(_font, style_items(root, "fonts", "font"))), dates_from_1904)


def strikes_on_condition(root: Element) -> bool:
    return any(_font(font).struck for item in style_items(root, "dxfs", "dxf") for font in children(item, "font"))


def conditional_units(root: Element) -> set[int]:
    """The conditional styles whose number format adds a unit or words, or makes a date. Others only round or pad."""
    codes = (attribute(child(item, "numFmt"), "formatCode", "General") for item in style_items(root, "dxfs", "dxf"))
    formats = enumerate(map(NumberFormat, codes))
    return {number for number, item in formats if item.is_temporal or item.show(1.0).strip("0,.") != "1"}


def style_items(root: Element, container: str, name: str) -> list[Element]:
    """Some programs wrap an item in alternatives, of which the first stands for it."""
    items = child(root, container)
    found = (next(item.iter("{*}" + name), None) for item in (items if items is not None else ()))
    return [item for item in found if item is not None]


def _font(properties: Element) -> Font:
    strike, shift = child(properties, "strike"), attribute(child(properties, "vertAlign"), "val")
    name = attribute(child(properties, "rFont"), "val") or attribute(child(properties, "name"), "val")
    struck = strike is not None and is_true(strike, "val", default=True)
    return Font.named(name, struck, shift == "superscript", shift == "subscript")
