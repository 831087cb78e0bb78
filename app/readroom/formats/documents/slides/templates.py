"""What a PowerPoint placeholder takes from its layout and master: its place, and the style of its lists."""

from typing import NamedTuple

from readroom.formats.documents.package import Element, child

# A master has one placeholder of each of these types. Every other type follows its body.
_MASTER_TYPES = {"title": "title", "ctrTitle": "title", "dt": "dt", "ftr": "ftr", "sldNum": "sldNum", "hdr": "hdr"}


class Inherited(NamedTuple):
    frame: Element | None
    list_styles: list[Element]


def placeholder(shape: Element) -> Element | None:
    return child(shape[0], "nvPr", "ph") if len(shape) else None


def master_type(mark: Element) -> str:
    return _MASTER_TYPES.get(mark.get("type", ""), "body")


def frame(shape: Element) -> Element | None:
    """The element with a shape's position, size and rotation."""
    for owner in shape.iterchildren("{*}spPr", "{*}grpSpPr"):
        return child(owner, "xfrm")
    return child(shape, "xfrm")


class Template:
    """A layout with its master, or a master alone."""

    def __init__(self, root: Element, master: "Template | None") -> None:
        self.root, self._master = root, master
        self._by_type: dict[str, Element] = {}
        self._by_index: dict[tuple[str, str], Element] = {}
        for shape in root.iter("{*}sp", "{*}pic", "{*}graphicFrame"):
            if (mark := placeholder(shape)) is not None:
                self._by_type.setdefault(master_type(mark), shape)
                self._by_index.setdefault((master_type(mark), mark.get("idx", "0")), shape)

    def inherited(self, mark: Element) -> Inherited:
        kind = master_type(mark)
        if self._master:
            further = self._master.inherited(mark)
        else:
            style = child(self.root, "txStyles", f"{kind}Style" if kind in ("title", "body") else "otherStyle")
            further = Inherited(None, [] if style is None else [style])
        shape = self._by_index.get((kind, mark.get("idx", "0")), self._by_type.get(kind))
        if shape is None:
            return further
        own_frame, style = frame(shape), child(shape, "txBody", "lstStyle")
        styles = [style, *further.list_styles] if style is not None and len(style) else further.list_styles
        return Inherited(further.frame if own_frame is None else own_frame, styles)
