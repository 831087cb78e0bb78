"""The few marks that every converter writes the same way: plain Markdown, for a model and for literal search."""

import re
from collections.abc import Iterable, Sequence

from readroom.formats.documents.symbol_fonts import FIRST_CODE, GLYPHS

_RAISED = dict(zip("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True)) | {sign: sign for sign in " ®™℠©°*†‡′″"}
_LOWERED = dict(zip("0123456789+-−–=()aehijklmnoprstuvx ", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ ", strict=True))
_RAISED |= dict(zip("abcdefghjklmoprstuvwxyz", "ᵃᵇᶜᵈᵉᶠᵍʰʲᵏˡᵐᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True))
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_PRIVATE_USE = 0xF000  # Office stores a symbol font's code either as it is, or added to this.
_SYMBOLS = {
    font: {base + code: glyph for code, glyph in enumerate(glyphs, FIRST_CODE) for base in (0, _PRIVATE_USE)}
    for font, glyphs in GLYPHS.items()
}


def raised(text: str) -> str:
    return _shifted(text, _RAISED, "^(")


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_(")


def _shifted(text: str, forms: dict[str, str], opening: str) -> str:
    if all(character in forms for character in text):
        return "".join(forms[character] for character in text)
    return _enclosed(text, opening, ")")


def struck(text: str) -> str:
    return _enclosed(text, "~~", "~~")


def hidden(text: str) -> str:
    return _enclosed(text, "[hidden: ", "]")


def _enclosed(text: str, opening: str, closing: str) -> str:
    """Spaces at either end stay outside the marks."""
    core = text.strip()
    if not core:
        return text
    start = len(text) - len(text.lstrip())
    return f"{text[:start]}{opening}{core}{closing}{text[start + len(core) :]}"


def one_line(text: str) -> str:
    return " ".join(text.split())


def picture(description: str = "") -> str:
    description = one_line(description)
    return f"[picture: {description}]" if description else "[picture]"


def link(text: str, address: str) -> str:
    """The address is not repeated if the text shows it."""
    if not address or text.strip().rstrip("/") in (address.rstrip("/"), address.removeprefix("mailto:")):
        return text
    return _enclosed(text, "[", f"]({address})")


def comment(author: str, text: str) -> str:
    author, text = one_line(author), one_line(text)
    return f"{{>>{author}: {text}<<}}" if author else f"{{>>{text}<<}}"


def table_row(cells: Iterable[str]) -> str:
    """One line, without its line end."""
    return "| " + " | ".join(_LINE_BREAK.sub("<br>", cell.strip()).replace("|", "\\|") for cell in cells) + " |"


def table(rows: Sequence[Sequence[str]]) -> str:
    """A pipe table with the first row as its header, and no line end after the last. Short rows are filled."""
    width = max(map(len, rows), default=0)
    if not width:
        return ""
    lines = [table_row([*row, *[""] * (width - len(row))]) for row in rows]
    lines.insert(1, table_row(["---"] * width))
    return "\n".join(lines)


def is_symbol_font(font: str) -> bool:
    return font.lower() in _SYMBOLS


def symbol_text(font: str, text: str) -> str:
    """What `text` looks like in this font. In an ordinary font, that is the text itself."""
    symbols = _SYMBOLS.get(font.lower())
    return text.translate(symbols) if symbols else text
