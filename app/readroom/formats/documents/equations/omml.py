"""Office Math, the equations of Word and PowerPoint, as LaTeX."""

from readroom.formats.documents import markup, spans
from readroom.formats.documents.equations import latex
from readroom.formats.documents.package import Element, child, children, local_name

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_CHANGES = {"ins": spans.INSERTED, "moveTo": spans.INSERTED, "del": spans.DELETED, "moveFrom": spans.DELETED}
_OFF = ("0", "off", "false")


def equation_text(element: Element) -> str:
    """An oMath element between single dollar signs, or each equation of an oMathPara between double ones."""
    if local_name(element) == "oMathPara":
        equations = (_latex(part).strip() for part in element)
        return "\n".join(f"$${equation}$$" for equation in equations if equation)
    equation = _latex(element).strip()
    return f"${equation}$" if equation else ""


def _setting(element: Element, name: str, default: str | None = None) -> str | None:
    """A property of a structure. One that is there without a value is switched on."""
    for properties in element.iterchildren(f"{MATH}{local_name(element)}Pr"):
        for setting in properties.iterchildren(MATH + name):
            return setting.get(MATH + "val", "on")
    return default


def _is_on(element: Element, name: str) -> bool:
    return _setting(element, name, "off") not in _OFF


def _part(element: Element, name: str) -> str:
    part = child(element, name)
    return "" if part is None or _is_on(element, name + "Hide") else _content(part)


def _content(element: Element) -> str:
    return latex.sequence([_latex(part) for part in element])


def _latex(element: Element) -> str:
    name = local_name(element)
    if name.endswith("Pr"):
        return ""
    if name in _CHANGES:
        author = next((value for key, value in element.items() if key.endswith("}author")), "")
        return spans.render([(_content(element), spans.Look(spans.Change(_CHANGES[name], author)))])
    match name:
        case "t" | "delText":
            run = element.getparent()
            is_prose = run is not None and _is_on(run, "nor")
            return (latex.escaped if is_prose else latex.signs)(element.text or "")
        case "sym":
            values = {key.rpartition("}")[2]: value for key, value in element.items()}
            return latex.signs(markup.coded_symbol(values.get("font", ""), values.get("char", "")))
        case "r":
            return _run(element)
        case "f":
            return _fraction(element)
        case "d":
            return _delimited(element)
        case "m":
            return latex.matrix(map(_content, children(row, "e")) for row in children(element, "mr"))
        case "eqArr":  # Its ampersands are points of alignment, and are not shown.
            return latex.matrix([_content(row).replace(r"\&", "")] for row in children(element, "e"))
    return _around_base(element, name)


def _around_base(element: Element, name: str) -> str:
    if child(element, "e") is None:
        return _content(element)
    base = _part(element, "e")
    match name:
        case "sSub" | "sSup" | "sSubSup":
            return latex.scripts(base, _part(element, "sub"), _part(element, "sup"))
        case "sPre":
            return latex.scripts("", _part(element, "sub"), _part(element, "sup")) + base
        case "rad":
            return latex.root(base, _part(element, "deg"))
        case "nary":
            sign = _setting(element, "chr") or "∫"
            operator = latex.scripts(latex.signs(sign), _part(element, "sub"), _part(element, "sup"))
            return f"{operator} {base}"
        case "func":
            return f"{_part(element, 'fName')} {base}"
        case "limLow" | "limUpp":
            return latex.stacked(base, _part(element, "lim"), above=name == "limUpp")
        case "acc":
            return latex.stacked(base, _setting(element, "chr") or "\u0302", above=True)
        case "groupChr":
            return latex.stacked(base, _setting(element, "chr") or "⏟", above=_setting(element, "pos") == "top")
        case "bar":
            return latex.command("overline" if _setting(element, "pos") == "top" else "underline", base)
        case "borderBox":
            is_struck = any(_is_on(element, "strike" + line) for line in ("H", "V", "BLTR", "TLBR"))
            return latex.command("cancel" if is_struck else "boxed", base)
        case "phant" if _setting(element, "show") in _OFF:
            return latex.command("phantom", base)
    return latex.sequence([base if local_name(part) == "e" else _latex(part) for part in element])


def _run(run: Element) -> str:
    text = _content(run)
    if _is_on(run, "nor"):
        return latex.command("text", text)
    if alphabet := _ALPHABETS.get(_setting(run, "scr") or ""):
        return latex.command(alphabet, text)
    return latex.function_name(text)


def _fraction(fraction: Element) -> str:
    above, below = _part(fraction, "num"), _part(fraction, "den")
    kind = _setting(fraction, "type")
    if kind == "noBar":
        return f"{{{above} \\atop {below}}}"
    return f"{{{above}}}/{{{below}}}" if kind in ("lin", "skw") else latex.command("frac", above, below)


def _delimited(element: Element) -> str:
    opening, separator, closing = (
        latex.escaped(_setting(element, name, default) or "")
        for name, default in (("begChr", "("), ("sepChr", "|"), ("endChr", ")"))
    )
    return opening + separator.join(map(_content, children(element, "e"))) + closing
