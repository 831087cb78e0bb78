"""What an OpenDocument file holds besides text: charts, equations and form controls."""

import posixpath

from readroom.formats.documents import markup
from readroom.formats.documents.equations import mathml
from readroom.formats.documents.odf.names import CHART, FORM, TEXT, XLINK
from readroom.formats.documents.package import Element, Package, attribute, child, children, local_name


def object_root(package: Package, embedded: Element) -> Element | None:
    """The XML of a draw:object, which is either inside it or a part of its own."""
    name = posixpath.normpath(posixpath.join(embedded.get(XLINK + "href", "missing"), "content.xml"))
    return package.xml(name) if package.has(name) else next(iter(embedded), None)


def equation_text(root: Element | None) -> str | None:
    if root is None or local_name(root) != "math":
        return None
    equation = mathml.to_latex(root).strip()
    return f"${equation}$" if equation else ""


def chart_text(root: Element | None) -> str | None:
    chart = child(root, "body", "chart", "chart")
    if chart is None:
        return None
    kind = chart.get(CHART + "class", "").rpartition(":")[2].replace("circle", "pie").replace("ring", "doughnut")
    titles = [_text(title) for title in chart.iter(CHART + "title", CHART + "subtitle", CHART + "footer")]
    caption = f"{kind} chart".strip() + (": " + "; ".join(titles) if titles else "")
    rows = [[_text(cell) for cell in children(row, "table-cell")] for row in chart.iter("{*}table-row")]
    return f"[{caption}]\n\n{markup.table(rows)}".strip()


def _text(element: Element) -> str:
    return markup.one_line(" ".join("".join(paragraph.itertext()) for paragraph in element.iter(TEXT + "p")))


def control_text(control: Element | None) -> str:
    label = attribute(control, FORM + "label")
    match "" if control is None else local_name(control):
        case "checkbox":
            state = attribute(control, FORM + "current-state") or attribute(control, FORM + "state")
            return f"{markup.checkbox(state == 'checked')} {label}".strip()
        case "radio":
            return f"{markup.checkbox(attribute(control, FORM + 'current-selected') == 'true')} {label}".strip()
        case "listbox":
            chosen = (item for item in children(control, "option") if item.get(FORM + "current-selected") == "true")
            return ", ".join(item.get(FORM + "label", "") for item in chosen)
        case "password" | "hidden":
            return ""
    return attribute(control, FORM + "current-value") or label or attribute(control, FORM + "value")
