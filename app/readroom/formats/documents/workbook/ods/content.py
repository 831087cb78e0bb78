"""Paragraphs, and the frames and shapes that stand on a sheet."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from readroom.formats.documents import markup
from readroom.formats.documents.package import Element, Package, attribute, child, children, integer, local_name
from readroom.formats.documents.workbook.cell_text import rich_text
from readroom.formats.documents.workbook.model import Font, RichText, Run
from readroom.formats.documents.workbook.ods.styles import OFFICE, TABLE, TEXT, Styles

PARAGRAPHS = (TEXT + "p", TEXT + "h")
_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_CHART_CLASS = "{urn:oasis:names:tc:opendocument:xmlns:chart:1.0}class"
_FIXED = {"tab": "\t", "line-break": "\n", "page-number": "[page]", "page-count": "[pages]"}
_MOST_SPACES = 200


class ContentReader:
    def __init__(self, package: Package, styles: Styles, unread: Counter[str]) -> None:
        self._package, self._styles, self._unread = package, styles, unread

    def paragraphs(self, paragraphs: list[Element], fields: dict[str, str] | None = None) -> str:
        runs: list[Run] = []
        for paragraph in paragraphs:
            runs += (*self._runs(paragraph, None, "", _FIXED | (fields or {})), Run("\n", None))
        text = RichText.of(runs[:-1])
        return text if any(run.font or run.address for run in runs) else str(text)

    def shown(self, element: Element, fields: dict[str, str] | None = None) -> str:
        """All the paragraphs in an element, with their marks."""
        return rich_text(self.paragraphs(list(element.iter(*PARAGRAPHS)), fields))

    def _runs(self, element: Element, font: Font | None, address: str, fixed: dict[str, str]) -> Iterator[Run]:
        if element.text:
            yield Run(element.text, font, address)
        for item in element:
            name = local_name(item)
            if name == "s":
                yield Run("".ljust(min(integer(item, TEXT + "c", 1), _MOST_SPACES)), font, address)
            elif name in fixed:
                yield Run(fixed[name], font, address)
            else:
                own_font = self._styles.font("text", item.get(TEXT + "style-name", ""))
                yield from self._runs(item, own_font or font, item.get(_ADDRESS, address), fixed)
            if item.tail:
                yield Run(item.tail, font, address)

    def drawing(self, shape: Element) -> str:
        name = local_name(shape)
        if name in ("g", "a"):
            return "\n\n".join(filter(None, map(self.drawing, shape)))
        if name == "control":
            self._unread["form control"] += 1
        if (embedded := child(shape, "object")) is not None or child(shape, "object-ole") is not None:
            return self._object(attribute(embedded, _ADDRESS))
        if child(shape, "image") is not None:
            self._unread["picture"] += 1
            description = shape.findtext("{*}desc") or shape.findtext("{*}title") or ""
            return f"{markup.picture(description)} {self.shown(shape)}"
        return self.shown(shape)

    def _object(self, folder: str) -> str:
        part = posixpath.normpath(posixpath.join(folder, "content.xml"))
        is_there = part != "content.xml" and self._package.has(part)
        chart = child(self._package.xml(part), "body", "chart", "chart") if is_there else None
        if chart is None:
            self._unread["embedded object"] += 1
            return "[embedded object]"
        titles = [markup.one_line(self.shown(item)) for item in chart.iter("{*}title", "{*}subtitle", "{*}footer")]
        kind = chart.get(_CHART_CLASS, "").rpartition(":")[2].replace("circle", "pie") + " chart"
        heading = f"[{kind}: {titles.pop(0)}]" if child(chart, "title") is not None else f"[{kind}]"
        rows = [list(map(self._chart_cell, children(row, "table-cell"))) for row in chart.iter(TABLE + "table-row")]
        return "\n".join([heading, *titles, "", markup.table(rows)])

    def _chart_cell(self, cell: Element) -> str:
        return cell.get(OFFICE + "value", "").replace("NaN", "") or self.paragraphs(children(cell, "p"))
