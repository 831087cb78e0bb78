"""Presentation MathML as LaTeX."""

from readroom.formats.documents.equations import latex
from readroom.formats.documents.package import Element, local_name

_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none")


def to_latex(element: Element) -> str:
    name = local_name(element)
    if name in _UNSEEN:
        return ""
    if name in ("mi", "mn", "mo", "mtext", "ms"):
        return _token(name, element.text or "")
    if name == "mtable":
        return latex.matrix(map(to_latex, row) for row in element)
    parts = [to_latex(part) for part in element]
    first, second, third = [*parts, "", "", ""][:3]
    match name:
        case "mfrac":
            return latex.command("frac", first, second)
        case "msqrt":
            return latex.root(latex.sequence(parts))
        case "mroot":
            return latex.root(first, second)
        case "msub" | "msubsup" | "munderover":
            return latex.scripts(first, second, third)
        case "msup":
            return latex.scripts(first, above=second)
        case "mover" | "munder":
            mark = "".join(element[-1].itertext()).strip() if second else ""
            return latex.stacked(first, mark if mark in latex.ACCENTS else second, above=name == "mover")
        case "mmultiscripts":
            return _multiscripts(element, parts)
        case "mfenced":
            return latex.escaped(element.get("open", "(")) + ",".join(parts) + latex.escaped(element.get("close", ")"))
        case "mspace":
            return " "
    return latex.sequence(parts)


def _token(name: str, text: str) -> str:
    if name in ("mtext", "ms"):
        return latex.command("text", latex.escaped(text))
    return latex.function_name(latex.signs(text.strip()))


def _multiscripts(element: Element, parts: list[str]) -> str:
    names = [local_name(part) for part in element]
    split = names.index("mprescripts") if "mprescripts" in names else len(names)
    after, before = parts[1:split], parts[split + 1 :]
    prefix = latex.scripts("", "".join(before[::2]), "".join(before[1::2])) if before else ""
    return prefix + latex.scripts("".join(parts[:1]), "".join(after[::2]), "".join(after[1::2]))
