"""The few marks that every converter writes the same way: plain Markdown, for a model and for literal search."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from readroom.formats.documents.symbol_fonts import FIRST_CODE, GLYPHS

UNKNOWN_SYMBOL = "\ufffd"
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
    if text.strip() in ("st", "nd", "rd", "th"):  # Office raises these as one types, and people search for "21st".
        return text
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


def placeholder(text: str) -> str:
    """The prompt that an unfilled control shows, which must not pass for its value."""
    return _enclosed(text, "[placeholder: ", "]")


def checkbox(checked: bool) -> str:
    return "☒" if checked else "☐"


def _enclosed(text: str, opening: str, closing: str) -> str:
    """Spaces at either end stay outside the marks."""
    core = text.strip()
    if not core:
        return text
    start = len(text) - len(text.lstrip())
    return f"{text[:start]}{opening}{core}{closing}{text[start + len(core) :]}"


def as_seen(text: str) -> str:
    """A soft hyphen is not seen, and one that does not break looks like any other."""
    return text.replace("\u00ad", "").replace("\u2011", "-")


def capitals(text: str) -> str:
    """Word processors leave these two as they are, and 5 µg must not become 5 MG."""
    return "".join(letter if letter in "µß" else letter.upper() for letter in text)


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


def commenter(author: str, *, is_reply: bool, is_resolved: bool) -> str:
    """Replies follow the comment that they answer, and it alone says that the thread is resolved."""
    if is_reply:
        return f"{author} (reply)"
    return f"{author} (resolved)" if is_resolved else author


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


def coded_symbol(font: str, hexadecimal: str) -> str:
    """A character that is stored as its code in a font. One that only the font itself knows is U+FFFD."""
    if not re.fullmatch("[0-9A-Fa-f]{1,5}", hexadecimal):
        return UNKNOWN_SYMBOL
    character = symbol_text(font, chr(int(hexadecimal, 16)))
    return UNKNOWN_SYMBOL if unicodedata.category(character) in ("Co", "Cs", "Cc") else character
