"""The pieces of LaTeX that both notations need. A sign that has no common command stays as it is."""

import re
from collections.abc import Iterable

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "{}%&#$_"}
    | {"\\": r"\backslash ", "^": r"\^{}", "~": r"\sim "}
    | dict.fromkeys("\u2061\u2062\u2063\u200b", "")
)
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|log|ln|lg|exp|lim|min|max|det|gcd")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_GREEK = (
    "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho σsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi "
    "ΩOmega"
)
_SIGNS = (
    "∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ∯oiint ∰oiiint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge ×times ÷div ⋅cdot "
    "±pm ∓mp ≤leq ≥geq ≠neq ≈approx ≡equiv ∝propto ∞infty ∂partial ∇nabla ∈in ∉notin ⊂subset ⊆subseteq ∩cap ∪cup "
    "∅emptyset ∀forall ∃exists ¬neg ∧wedge ∨vee →rightarrow ←leftarrow ⇒Rightarrow ⇔Leftrightarrow …ldots ⋯cdots"
)
_COMMANDS = {entry[0]: "\\" + entry[1:] for entry in f"{_GREEK} {_SIGNS}".split()} | {"−": "-", "–": "-"}
ACCENTS = {
    sign: name
    for marks, name in {
        "\u0302^ˆ": "hat", "\u0303~˜": "tilde", "\u0304\u0305¯‾": "bar", "\u0307˙": "dot", "\u0308¨": "ddot",
        "\u20db": "dddot", "\u0301´": "acute", "\u0300`": "grave", "\u0306˘": "breve", "\u030cˇ": "check",
        "\u20d7": "vec", "\u20d6": "overleftarrow", "\u20e1": "overleftrightarrow", "⏞": "overbrace", "⏟": "underbrace",
    }.items()
    for sign in marks
}  # fmt: skip


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def signs(text: str) -> str:
    return sequence(_COMMANDS.get(sign) or escaped(sign) for sign in text)


def command(name: str, *arguments: str) -> str:
    return "\\" + name + "".join(f"{{{argument}}}" for argument in arguments)


def function_name(name: str) -> str:
    return "\\" + name if _FUNCTION.fullmatch(name) else name


def sequence(parts: Iterable[str]) -> str:
    """A letter that follows a command must not become part of its name."""
    result: list[str] = []
    for part in filter(None, parts):
        if result and part[0].isalpha() and _ENDS_IN_COMMAND.search(result[-1]):
            result.append(" ")
        result.append(part)
    return "".join(result)


def scripts(base: str, below: str = "", above: str = "") -> str:
    if len(base) != 1 and not _ENDS_IN_COMMAND.match(base):
        base = f"{{{base}}}"
    return base + (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")


def stacked(base: str, mark: str, *, above: bool) -> str:
    """An accent, a brace or a limit, right above or below its base."""
    if mark in ACCENTS:
        return command(ACCENTS[mark], base)
    if _ENDS_IN_COMMAND.match(base):
        return scripts(base, above=mark) if above else scripts(base, below=mark)
    return command("overset" if above else "underset", mark, base)


def root(base: str, degree: str = "") -> str:
    return command(f"sqrt[{degree}]" if degree else "sqrt", base)


def matrix(rows: Iterable[Iterable[str]]) -> str:
    return r"\begin{matrix}" + r" \\ ".join(" & ".join(row) for row in rows) + r"\end{matrix}"
