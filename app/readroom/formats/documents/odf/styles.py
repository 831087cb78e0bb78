"""What OpenDocument's styles say about text, as far as it changes what a person reads."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from readroom.formats.documents.odf.names import FO, OFFICE, STYLE, SVG, TEXT
from readroom.formats.documents.package import Element, child
from readroom.formats.documents.spans import PLAIN, Look

_DEEPEST_INHERITANCE = 50
_LIST_STYLES = (TEXT + "list-style", TEXT + "outline-style")
_PERCENTAGE = re.compile(r"[-+]?[0-9]*\.?[0-9]+")


class Format(NamedTuple):
    look: Look = PLAIN
    font: str = ""
    transform: str = ""  # "uppercase", "lowercase" or "capitalize".

    def with_look(self, look: Look) -> "Format":
        return Format(look, self.font, self.transform)


class Styles:
    def __init__(self, shared: Element | None, part: Element | None) -> None:
        """`shared` is the root of styles.xml, and `part` the root of the part whose text will be read."""
        self._styles: dict[tuple[str, str], Element] = {}
        self._fonts: dict[str, str] = {}
        self._formats: dict[tuple[str, str, Format], Format] = {}
        self.outline = child(shared, "styles", "outline-style")
        for root, section in ((shared, "styles"), (part, "automatic-styles")):
            if root is None:
                continue
            for style in root.iterfind(f"{OFFICE}{section}/*"):
                family = "list" if style.tag in _LIST_STYLES else style.get(STYLE + "family", "")
                self._styles[family, style.get(STYLE + "name", "")] = style
            for face in root.iterfind(f"{OFFICE}font-face-decls/*"):
                self._fonts[face.get(STYLE + "name", "")] = face.get(SVG + "font-family", "")

    def list_style(self, name: str) -> Element | None:
        return self._styles.get(("list", name))

    def lineage(self, family: str, name: str) -> Iterator[Element]:
        """A style, and then those that it inherits from."""
        for _ in range(_DEEPEST_INHERITANCE):
            if not name or (style := self._styles.get((family, name))) is None:
                return
            yield style
            name = style.get(STYLE + "parent-style-name", "")

    def paragraph_setting(self, name: str, setting: str) -> str | None:
        values = (style.get(STYLE + setting) for style in self.lineage("paragraph", name))
        return next((value for value in values if value is not None), None)

    def is_title(self, name: str) -> bool:
        return name == "Title" or self.paragraph_setting(name, "parent-style-name") == "Title"

    def applied(self, family: str, name: str, outer: Format) -> Format:
        key = (family, name, outer)
        if key not in self._formats:
            for style in reversed(list(self.lineage(family, name))):
                for properties in style.iterchildren(STYLE + "text-properties"):
                    outer = self._changed(outer, properties)
            self._formats[key] = outer
        return self._formats[key]

    def _changed(self, outer: Format, properties: Element) -> Format:
        look, font, transform = outer
        if position := properties.get(STYLE + "text-position"):
            look = look._replace(shift=_shift(position))
        if line := properties.get(STYLE + "text-line-through-style"):
            look = look._replace(struck=line != "none")
        if display := properties.get(TEXT + "display"):
            look = look._replace(hidden=display == "none")
        name = properties.get(STYLE + "font-name", "")
        font = properties.get(FO + "font-family") or self._fonts.get(name) or name or font
        return Format(look, font.strip("'\""), properties.get(FO + "text-transform", transform))


def _shift(position: str) -> int:
    if percentage := _PERCENTAGE.match(position):
        height = float(percentage[0])
        return 0 if abs(height) < 5 else 1 if height > 0 else -1
    return 1 if position.startswith("super") else -1 if position.startswith("sub") else 0
