"""The text of DrawingML shapes, wherever they stand: on a slide, in a Word file or on a sheet."""

from collections import Counter
from collections.abc import Iterable, Sequence

from lxml import etree

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.charts import chart_text
from readroom.formats.documents.diagrams import diagram_text
from readroom.formats.documents.editing.tracing import Trace
from readroom.formats.documents.package import (
    RELATIONSHIP,
    Element,
    Package,
    attribute,
    child,
    children,
    is_true,
    local_name,
)
from readroom.formats.documents.text_bodies import TextReader

_SHAPES = frozenset(("sp", "wsp", "pic", "cxnSp", "grpSp", "wgp", "graphicFrame"))
_WITHOUT_TEXT = frozenset(("spPr", "grpSpPr", "style", "xfrm", "nvSpPr", "nvGrpSpPr", "nvGraphicFramePr", "extLst"))
_MEDIA = {"videoFile": "video", "quickTimeFile": "video", "audioFile": "sound", "wavAudioFile": "sound"}


def drawing_text(package: Package, part_name: str, element: Element, left_out: Counter[str] | None = None) -> str:
    """Blocks with an empty line between them. What has no text is counted in `left_out`, under a singular noun."""
    return Drawing(package, part_name, Counter() if left_out is None else left_out).text(element)


def identity(shape: Element) -> Element | None:
    """The element with a shape's name, its alternative text, and whether it is hidden."""
    if not len(shape):
        return None
    return shape[0] if local_name(shape[0]) == "cNvPr" else child(shape[0], "cNvPr")


def marked_block(label: str, text: str) -> str:
    """Marks around several lines stand on lines of their own, so that a table or a list stays one."""
    return f"[{label}:\n{text}\n]" if "\n" in text else f"[{label}: {text}]"


def omitted(left_out: Counter[str], noun: str, description: str = "") -> str:
    """Count something that has no text, and return the mark that stands in its place."""
    left_out[noun] += 1
    description = markup.one_line(description)
    return f"[{noun}: {description}]" if description else f"[{noun}]"


class Drawing:
    def __init__(
        self,
        package: Package,
        part_name: str,
        left_out: Counter[str],
        fields: dict[str, str] | None = None,
        trace: Trace | None = None,
    ) -> None:
        self._package, self._part_name, self._left_out = package, part_name, left_out
        self._reader = TextReader(package, part_name, left_out, fields, trace)
        self._trace = trace

    def text(self, element: Element, list_styles: Sequence[Element] = ()) -> str:
        name = local_name(element)
        if name in _SHAPES:
            text = self.shape(element, list_styles)
            return marked_block("hidden", text) if text and is_true(identity(element), "hidden") else text
        if name == "txBody":
            return self._reader.text(element, list_styles)
        if name == "tbl":
            return self._table(element)
        if name == "chart":
            return self._chart(element)
        if name == "relIds":
            data = self._package.target(self._part_name, element.get(RELATIONSHIP + "dm", ""))
            return diagram_text(self._package, data, self._left_out) if data else omitted(self._left_out, "diagram")
        if name in ("oleObj", "control"):
            return omitted(self._left_out, "embedded object", element.get("name") or element.get("progId", ""))
        if name == "contentPart":
            return omitted(self._left_out, "ink drawing")
        if name == "AlternateContent":
            return next(filter(None, (self.text(alternative, list_styles) for alternative in element)), "")
        if name == "t":
            return element.text or ""
        return "" if name in _WITHOUT_TEXT else self._contents(element, list_styles)

    def shape(self, shape: Element, list_styles: Sequence[Element] = ()) -> str:
        """What a shape would show, hidden or not."""
        if local_name(shape) not in _SHAPES:
            return self.text(shape, list_styles)
        properties = identity(shape)
        description = attribute(properties, "descr") or attribute(properties, "title")
        if local_name(shape) == "pic":
            media = (_MEDIA[name] for item in shape.iter("{*}nvPr") for name in map(local_name, item) if name in _MEDIA)
            text = omitted(self._left_out, next(media, "picture"), description)
        else:
            text = self._contents(shape, list_styles)
            if child(shape, "spPr", "blipFill") is not None:
                text = _joined((omitted(self._left_out, "picture", description), text))
        address = self._reader.address(properties)
        seen = self._trace.restored(text) if self._trace else text
        if markup.link(seen, address) == seen:
            return text
        return f"{text}\n<{address}>" if "\n" in text or "](" in text else markup.link(text, address)

    def _contents(self, element: Element, list_styles: Sequence[Element]) -> str:
        return _joined(self.text(item, list_styles) for item in element)

    def _chart(self, reference: Element) -> str:
        part_name = self._package.target(self._part_name, reference.get(RELATIONSHIP + "id", ""))
        if not part_name:
            return omitted(self._left_out, "chart")
        parts = [chart_text(self._package, part_name, self._left_out)]
        for shapes in self._package.related(part_name, "chartUserShapes"):
            root = self._package.xml(shapes)
            etree.strip_elements(root, "{*}chart")  # A chart cannot hold another, and so not itself either.
            parts.append(drawing_text(self._package, shapes, root, self._left_out))
        return _joined(parts)

    def _table(self, table: Element) -> str:
        return blocks.joined(
            blocks.table([list(map(self._cell, children(row, "tc"))) for row in children(table, "tr")])
        )

    def _cell(self, cell: Element) -> blocks.Cell:
        """A cell that a merge covers may still hold its old text, which nobody sees."""
        if is_true(cell, "vMerge") or is_true(cell, "hMerge"):
            return blocks.Cell(continues_above=is_true(cell, "vMerge"))
        text = self._reader.text(child(cell, "txBody"))
        if child(cell, "tcPr", "blipFill") is not None:
            text = f"{omitted(self._left_out, 'picture')} {text}"
        return blocks.Cell([blocks.verbatim(text)])


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
