"""Styles of cells, text and sheets. A data style is spelled as the number format that Excel would have for it."""

from collections.abc import Iterator

from readroom.formats.documents.number_formats import NumberFormat
from readroom.formats.documents.package import Element, attribute, child, children, integer, is_true, local_name
from readroom.formats.documents.workbook.model import PLAIN, Font, Style

OFFICE, TABLE, TEXT, STYLE, NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "datastyle")
)
_FONT_FAMILY = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}font-family"
_DECLARED_FAMILY = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}font-family"
_LINE = STYLE + "text-line-through-"
_TIME_PARTS = {"day": "d", "month": "m", "year": "y", "hours": "h", "minutes": "h", "seconds": "s"}
_GENERATIONS = 20  # Styles may name each other as parents.
_MOST_DIGITS = 30


class Styles:
    def __init__(self) -> None:
        self._elements: dict[tuple[str, str], Element] = {}
        self._names: dict[str, str] = {}
        self._cell_styles: dict[tuple[str, str], Style] = {}

    def learn(self, container: Element) -> None:
        for item in container:
            family = "data" if str(item.tag).startswith(NUMBER) else item.get(STYLE + "family", local_name(item))
            self._elements[family, item.get(STYLE + "name", "")] = item
            if display_name := item.get(STYLE + "display-name"):
                self._names[display_name] = item.get(STYLE + "name", "")

    def cell_style(self, name: str, fallback_code: str) -> Style:
        if (name, fallback_code) not in self._cell_styles:
            names = (style.get(STYLE + "data-style-name") for style in self._lineage("table-cell", name))
            code = self._code(self._elements.get(("data", next(filter(None, names), ""))))
            number_format = NumberFormat(fallback_code if code in ("", "General") else code)
            self._cell_styles[name, fallback_code] = Style(number_format, self.font("table-cell", name) or PLAIN)
        return self._cell_styles[name, fallback_code]

    def font(self, family: str, name: str) -> Font | None:
        """None if the style says nothing that changes how text reads."""
        face = position = line = ""
        for style in self._lineage(family, name):
            own = child(style, "text-properties")
            declared = self._elements.get(("font-face", attribute(own, STYLE + "font-name")))
            face = face or attribute(declared, _DECLARED_FAMILY) or attribute(own, _FONT_FAMILY)
            position = position or attribute(own, STYLE + "text-position")
            line = line or attribute(own, _LINE + "style") or attribute(own, _LINE + "type")
        if not face and not line and not position:
            return None
        is_lowered = position.startswith(("sub", "-"))
        is_raised = not is_lowered and position.partition(" ")[0] not in ("", "0", "0%")
        return Font.named(face.strip("'"), line not in ("", "none"), is_raised, is_lowered)

    def is_struck(self, display_name: str) -> bool:
        return (self.font("table-cell", self._names.get(display_name, display_name)) or PLAIN).struck

    def is_hidden_sheet(self, name: str) -> bool:
        return not is_true(child(self._elements.get(("table", name)), "table-properties"), TABLE + "display", True)

    def master_page(self, name: str) -> Element | None:
        page = attribute(self._elements.get(("table", name)), STYLE + "master-page-name")
        return self._elements.get(("master-page", page))

    def _lineage(self, family: str, name: str) -> Iterator[Element]:
        for _ in range(_GENERATIONS):
            if (style := self._elements.get((family, name))) is None:
                return
            yield style
            name = style.get(STYLE + "parent-style-name", "")

    def _code(self, style: Element | None) -> str:
        if style is None:
            return ""
        conditions, sections = [], []
        for item in children(style, "map"):
            mapped = self._elements.get(("data", item.get(STYLE + "apply-style-name", "")))
            if mapped is not None:
                conditions.append(item.get(STYLE + "condition", "").replace("value()", "").replace("!=", "<>"))
                sections.append(_section(mapped))
        if conditions not in ([">=0"], [">0", "<0"], [">0", "<0", "=0"]) and local_name(style) != "text-style":
            sections = [f"[{condition}]{section}" for condition, section in zip(conditions, sections, strict=True)]
        return ";".join([*sections, _section(style)])


def _section(style: Element) -> str:
    pieces = []
    for item in style:
        name = local_name(item)
        if name == "number":
            pieces.append(_digits(item))
        elif name in ("scientific-number", "fraction"):
            pieces.append("General")
        elif name == "text-content":
            pieces.append("@")
        elif name in _TIME_PARTS:
            is_elapsed = not is_true(style, NUMBER + "truncate-on-overflow", True)
            pieces.append("[h]" if is_elapsed else _TIME_PARTS[name])
        elif name in ("text", "currency-symbol"):
            is_percent = local_name(style) == "percentage-style"
            pieces += ("%" if is_percent and sign == "%" else "\\" + sign for sign in item.text or "")
    return "".join(pieces)


def _digits(number: Element) -> str:
    width = min(integer(number, NUMBER + "min-integer-digits"), _MOST_DIGITS)
    places = integer(number, NUMBER + "min-decimal-places", integer(number, NUMBER + "decimal-places"))
    whole = list("".zfill(width) or "#")
    inserted = {integer(item, NUMBER + "position"): item.text or "" for item in children(number, "embedded-text")}
    for position, text in sorted(inserted.items()):
        if 0 < position <= _MOST_DIGITS:
            whole[:0] = ["#"] * (position + 1 - len(whole))
            whole[-position - 1] += "".join("\\" + character for character in text)
    code = ("#," if is_true(number, NUMBER + "grouping") else "") + "".join(whole)
    if places > 0:
        code += "." + "".zfill(min(places, _MOST_DIGITS))
    return code.ljust(len(code) + number.get(NUMBER + "display-factor", "").count("000"), ",")
