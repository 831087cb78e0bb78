"""The workbook's cell styles, and new ones made from them. Those that are there are never changed."""

import copy

from lxml import etree

from readroom.errors import Refusal
from readroom.formats.documents.number_formats import NumberFormat
from readroom.formats.documents.package import Element, child, children, integer, is_true
from readroom.formats.documents.workbook.editor.spelling import new_element
from readroom.formats.documents.workbook.editor.values import Entry
from readroom.formats.documents.workbook.formulas.entry import Formula
from readroom.formats.documents.workbook.styles import DEFAULT_STYLE
from readroom.formats.documents.workbook.xlsx.strings import read_styles, style_items

MOST_STYLES = 65_490  # Excel's own limit.
PLAIN_STYLES = (
    '<fonts count="2"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
)

_FIRST_CUSTOM_FORMAT = 164
_TEXT_FORMAT = 49


class CellStyles:
    def __init__(self, root: Element, from_1904: bool) -> None:
        self.root, self._from_1904 = root, from_1904
        self.is_changed = False
        self._items = style_items(root, "cellXfs", "xf")
        self._formats = [style.number_format for style in read_styles(root, from_1904)]
        self._variants: dict[tuple[int, str | None, tuple[tuple[str, str], ...], bool], int] = {}

    def _item(self, style: int) -> Element | None:
        return self._items[style] if 0 <= style < len(self._items) else None

    def number_format(self, style: int) -> NumberFormat:
        return self._formats[style] if 0 <= style < len(self._formats) else DEFAULT_STYLE.number_format

    def is_for_text(self, style: int) -> bool:
        return integer(self._item(style), "numFmtId") == _TEXT_FORMAT or self.number_format(style).code == "@"

    def is_locked(self, style: int) -> bool:
        return is_true(child(self._item(style), "protection"), "locked", default=True)

    def suiting(self, entry: Entry, style: int) -> int:
        """The style, or one like it under which the value is what it was given as."""
        if isinstance(entry.value, str):
            # Excel would make a formula of it as soon as someone pressed Enter in the cell.
            return self.variant(style, quotePrefix="1") if entry.value.startswith("=") else style
        current = self.number_format(style)
        if entry.kind == "moment":
            suits = current.has_date if "y" in entry.code else current.has_time
        elif entry.kind == "percentage":
            suits = "%" in current.code
        elif isinstance(entry.value, float | Formula):
            suits = not self.is_for_text(style) and not (entry.code and current.is_general)
        else:
            suits = True
        return style if suits else self.variant(style, entry.code or "General")

    def variant(self, style: int, code: str | None = None, wraps: bool = False, **attributes: str) -> int:
        key = (style, code, tuple(attributes.items()), wraps)
        if key not in self._variants:
            source = self._item(style)
            item = new_element(self.root, "xf") if source is None else copy.deepcopy(source)
            item.attrib.update(attributes)
            if code is not None:
                item.attrib.update({"numFmtId": str(self._format_number(code)), "applyNumberFormat": "1"})
            if wraps:
                item.set("applyAlignment", "1")
                item.insert(0, new_element(item, "alignment"))
                item[0].set("wrapText", "1")
            number_format = self.number_format(style) if code is None else NumberFormat(code, self._from_1904)
            self._variants[key] = self._number_of(item, number_format)
        return self._variants[key]

    def _number_of(self, item: Element, number_format: NumberFormat) -> int:
        content = _content(item)
        for number, other in enumerate(self._items):
            if other.get("numFmtId") == item.get("numFmtId") and _content(other) == content:
                return number
        container = child(self.root, "cellXfs")
        if container is None or not 0 < len(self._items) < MOST_STYLES:
            raise Refusal("the workbook can take no further cell format. Format the cell in Excel first")
        self._add(container, item)
        self._items.append(item)
        self._formats.append(number_format)
        return len(self._items) - 1

    def _format_number(self, code: str) -> int:
        if code == "General":
            return 0
        container = child(self.root, "numFmts")
        if container is None:
            container = new_element(self.root, "numFmts")
            self.root.insert(0, container)
        for item in children(container, "numFmt"):
            if item.get("formatCode") == code:
                return integer(item, "numFmtId")
        # Conditional formats have numbers of the same series.
        number = max([_FIRST_CUSTOM_FORMAT, *(integer(item, "numFmtId") + 1 for item in self.root.iter("{*}numFmt"))])
        item = new_element(container, "numFmt")
        item.attrib.update({"numFmtId": str(number), "formatCode": code})
        self._add(container, item)
        return number

    def _add(self, container: Element, item: Element) -> None:
        container.append(item)
        container.set("count", str(len(container)))
        self.is_changed = True


def _content(item: Element) -> list[tuple[str, dict[str, str]]]:
    return [(etree.QName(part).localname, dict(part.items())) for part in item.iter("{*}*")]
