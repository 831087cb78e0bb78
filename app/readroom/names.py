"""How file names are shown and compared."""

import unicodedata

_DIRECTION_MARKS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def shown(text: str) -> str:
    """Escape what would break a line of output or cannot be sent as UTF-8. Paths are accepted back in this form."""
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1]
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or character in _DIRECTION_MARKS
        else character
        for character in text
    )


def composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def unicode_forms(text: str) -> list[str]:
    """As typed, composed and decomposed, each once."""
    return list(dict.fromkeys([text, composed(text), unicodedata.normalize("NFD", text)]))


def spelling(name: str) -> str:
    """Equal for names that a reader cannot tell apart: another Unicode form, or another kind of space."""
    name = composed(shown(name))
    return name if name.isascii() else "".join(" " if unicodedata.category(c) == "Zs" else c for c in name)


def folded(text: str) -> str:
    """Equal for every spelling that some file system takes for the same name."""
    if text.isascii():
        return text.lower()
    visible = "".join(character for character in text if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold())


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def suffix(name: str) -> str:
    dot = name.rfind(".")
    return name[dot:].lower() if dot >= 0 else ""
