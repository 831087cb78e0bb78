"""From the glyphs of a PDF to the characters that a person would type."""

import re
import unicodedata
from collections import Counter

from readroom.formats.documents import markup

# Accents that TeX draws as glyphs of their own, and their combining forms.
ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
UNKNOWN = "\ufffd"

# Ligatures, the shapes of Arabic letters, and radicals, which some fonts give for the Chinese characters like them.
_SHAPES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]")
_CONTROLS = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_SURROGATES = re.compile("[\ud800-\udfff]")
_SYMBOLS = re.compile("[\uf020-\uf0ff]")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\ufeff]|\xad(?=.)")
_LAM_ALEF = re.compile("ل[اأإآ]|ا?لله")
# What the layout may drop or turn into something else.
_MUTABLE = re.compile(f"[-\u2010\xad–−()\\[\\]{{}}«»ı\\s{''.join(ACCENTS)}\uf020-\uf0ff]")


def typed(text: str, symbol_font: str = "") -> str:
    if text.isascii() and text.isprintable():
        return text
    if _SURROGATES.search(text):
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = _SYMBOLS.sub(lambda symbol: markup.symbol_text(symbol_font, symbol[0]), text)
    text = _SHAPES.sub(lambda shape: unicodedata.normalize("NFKC", shape[0]), text)
    return unicodedata.normalize("NFC", _CONTROLS.sub(UNKNOWN, _INVISIBLE.sub("", text)))


def accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent])


def ligature(characters: str) -> str:
    """pdfium reverses a right-to-left run, and with it the letters that one glyph stands for."""
    return characters if _LAM_ALEF.fullmatch(characters) else characters[::-1]


def loses_characters(original: str, text: str) -> bool:
    wanted = Counter(unicodedata.normalize("NFKD", _MUTABLE.sub("", typed(_MUTABLE.sub(" ", original)))))
    del wanted[" "]
    return bool(wanted - Counter(unicodedata.normalize("NFKD", text)))
