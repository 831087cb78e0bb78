"""SmartArt as a nested list."""

from collections import Counter, defaultdict

from readroom.formats.documents import markup
from readroom.formats.documents.package import Element, Package, child, children, integer
from readroom.formats.documents.text_bodies import TextReader

_DEEPEST_INDENT = 20


def diagram_text(package: Package, part_name: str, left_out: Counter[str]) -> str:
    model = package.xml(part_name)
    reader = TextReader(package, part_name, left_out)
    points = {point.get("modelId", ""): point for point in children(child(model, "ptLst"), "pt")}
    texts = {name: markup.one_line(reader.text(child(point, "t"))) for name, point in points.items()}
    below = _hierarchy(model)
    has_parent = {name for names in below.values() for name in names}
    # Points that no root leads to come last, so that a broken hierarchy loses no text.
    waiting = [(name, 0) for name in sorted(points, key=has_parent.__contains__)[::-1]]
    lines = ["[diagram]"]
    while waiting:
        name, depth = waiting.pop()
        text = texts.pop(name, None)
        if text is None:
            continue
        # An empty box still holds its place in an organisation chart.
        if text or (below[name] and points[name].get("type", "node") in ("node", "asst")):
            lines.append("  " * min(depth, _DEEPEST_INDENT) + "- " + (text or "[empty]"))
        inner_depth = depth if points[name].get("type") == "doc" else depth + 1
        waiting.extend((inner, inner_depth) for inner in reversed(below[name]))
    return "\n".join(lines)


def _hierarchy(model: Element) -> defaultdict[str, list[str]]:
    """The points under each point. The labels of the lines to and from a box stand on either side of it."""
    below: defaultdict[str, list[str]] = defaultdict(list)
    for link in sorted(children(child(model, "cxnLst"), "cxn"), key=lambda link: integer(link, "srcOrd")):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId", "")] += [link.get(role, "") for role in ("parTransId", "destId", "sibTransId")]
    return below
