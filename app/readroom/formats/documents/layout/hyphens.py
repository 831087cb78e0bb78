"""Whether a hyphen at the end of a line belongs to the word, or was put there by the typesetter.

The document's own words are the first evidence, and an English word list the second. What is still in doubt goes by
whether the document is hyphenated elsewhere.
"""

import functools
import itertools
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellchecker import SpellChecker

LINE_END = "\ufffe"  # A noncharacter, which stands after such a hyphen until the whole document has been seen.
SOFT_HYPHEN = "\xad"
HYPHENS = "-\u2010" + SOFT_HYPHEN

_BREAK = re.compile(f"([{HYPHENS}]){LINE_END}")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_NOT_PROSE = re.compile(r"[\d@_=\\]|://|\w\.\w")
_PREFIXES = {"non", "self", "well", "half", "cross"}  # Word lists have them closed up too, and few writers do.
_ENDINGS = re.compile(
    r"\w{0,3}(?:[ts]ions?|[ts]ional|ments?|ity|ities|tives?|ously)|ings?|ly|ness|[ai]bles?|bles?|[ae]nces?|tures?|ers?"
)
_CONJUNCTIONS = {"and", "or", "und", "oder"}
_CONTEXT = 60
_ENOUGH_WORDS = 300  # With more words than this, a document that is hyphenated automatically shows it.


def resolved(pages: list[str]) -> list[str]:
    if not any(LINE_END in page for page in pages):
        return pages
    vocabulary: set[str] = set()
    for page in pages:
        for token in set(page.lower().split()):
            if LINE_END not in token:
                vocabulary.update(_WORD.findall(token))
    verdicts = [_verdict(found, vocabulary) for page in pages for found in _BREAK.finditer(page)]
    hyphenates = "" in verdicts or sum(page.count(" ") for page in pages) < _ENOUGH_WORDS
    doubtful = "" if hyphenates else "-"
    remaining = (doubtful if verdict is None else verdict for verdict in verdicts)
    return [_BREAK.sub(lambda _: next(remaining), page) for page in pages]


def _verdict(found: re.Match[str], vocabulary: set[str]) -> str | None:
    """What stands in the place of the hyphen, or None if nothing tells."""
    hyphen, text = found[1], found.string
    before = re.split(r"\s", text[max(0, found.start() - _CONTEXT) : found.start()])[-1]
    after = re.split(r"\s", text[found.end() : found.end() + _CONTEXT])[0]
    head, tail = _letters(before[::-1])[::-1], _letters(after)
    if hyphen == SOFT_HYPHEN and head and tail:
        return ""
    kept = "-" if hyphen == SOFT_HYPHEN else hyphen
    if not head or not tail or (tail[0].isupper() and not (head + tail).isupper()):
        return kept
    head, tail = head.lower(), tail.lower()
    if f"{head}-{tail}" in vocabulary or "@" in before + after or "://" in before or before[0] == "-":
        return kept
    if head + tail in vocabulary:
        return ""
    if tail in _CONJUNCTIONS and after == tail:  # As in "pre- and post-war".
        return kept + " "
    if _NOT_PROSE.search(before + after):
        return kept
    english = _english()
    both_are_words = all(part in english or (len(part) > 3 and part in vocabulary) for part in (head, tail))
    is_compound = head in _PREFIXES or head + tail not in english or "-" in before  # The last as in "day-to-day".
    if both_are_words and is_compound and not _ENDINGS.fullmatch(tail):
        return kept
    if _ENDINGS.fullmatch(tail) or (head + tail in english and not both_are_words):
        return ""
    if before.isupper() and head + tail not in english:
        return kept
    return "" if hyphen == "\u2010" else None  # A keyboard has no U+2010, and browsers hyphenate with it.


@functools.cache
def _english() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker(language="en")


def _letters(text: str) -> str:
    return "".join(itertools.takewhile(str.isalpha, text))
