"""From text to terms: folded, stemmed, with identifiers in their parts and unspaced scripts as characters and pairs."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tantivy import TextAnalyzer

_LONGEST_TERM = 64  # A SHA-256 in hex. Anything longer is encoded data.
_REMEMBERED_WORDS = 300_000
_REMEMBERED_BYTES = 48

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Korean has spaces, but its particles cling to their words.
UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005-\u3007\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs are marks, which \w leaves out.
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WORD = re.compile(rf"[{UNSPACED}]+|(?:[^\W{UNSPACED}]|[{_INDIC}])+")
# Accents, the vowel points of Hebrew and Arabic, and what is invisible inside a word.
_IGNORED_MARKS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u200c\u200d\u2060]")
_WITHOUT_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# The parts of parseHTTPHeaders, user_IDs and sha256.
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\dA-Z_])|[A-Z]?[^\dA-Z_]+|\d+")
_HASH = re.compile(r"(?:\d+\D+){3}")
_LANGUAGES = (("\u0370", "english"), ("\u0400", "greek"), ("\u0530", "russian"), ("\u0700", "arabic"))
_SPACE_FOR_PUNCTUATION = bytes(
    byte if byte >= 0x80 or chr(byte).isalnum() or byte == 0x5F else 0x20 for byte in range(256)
)


@cache
def _stemmer(language: str) -> "TextAnalyzer":
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(language)).build()


def _stem(word: str) -> str:
    """The script chooses the language, since one word is too little to tell it by."""
    for script_end, language in _LANGUAGES if word.isalpha() else ():
        if word[0] < script_end:
            return _stemmer(language).analyze(word)[0] or word
    return word


def words_in(text: str) -> list[str]:
    """Without accents, but still in their own letter case."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _IGNORED_MARKS.sub("", unicodedata.normalize("NFKD", text)))
    return _WORD.findall(text)


@lru_cache(maxsize=_REMEMBERED_WORDS)
def _term(word: str) -> str:
    """Interned, since terms are then counted without comparing their letters."""
    return sys.intern(_stem(word.lower() if word.isascii() else word.casefold().translate(_WITHOUT_STROKES)))


def terms_of_word(word: str) -> list[str]:
    """An identifier gives its parts and then itself, which is the same term in camelCase and in snake_case."""
    if not word.isascii() and _UNSPACED_RUN.match(word):
        return [word[start:end] for start in range(len(word)) for end in (start + 1, start + 2) if end <= len(word)]
    if len(word) > _LONGEST_TERM:
        return []
    parts = [word] if "_" not in word and _HASH.search(word) else _PART.findall(word)
    return list(map(_term, [*parts, "".join(parts)] if len(parts) > 1 else parts))


class _Terms(dict[bytes, tuple[str, ...]]):
    """Most words have been met before, so that a text is analysed without running a line of Python for each."""

    def __missing__(self, word: bytes) -> tuple[str, ...]:
        text = word.decode(errors="replace")
        terms = tuple(terms_of_word(text) if word.isascii() else chain(*map(terms_of_word, words_in(text))))
        if len(word) <= _REMEMBERED_BYTES:
            if len(self) >= _REMEMBERED_WORDS:
                self.clear()
            self[word] = terms
        return terms


_TERMS = _Terms()


def terms_in(text: bytes) -> Iterator[str]:
    """In order, from UTF-8."""
    return chain.from_iterable(map(_TERMS.__getitem__, text.translate(_SPACE_FOR_PUNCTUATION).split()))
