r"""Search patterns, matched in linear time.

RE2 decides what matches. The prefilters only rule out data that cannot match, whether or not its secrets are masked.
RE2's \w, \d, \s and \b know ASCII alone, so text with other characters gets a Unicode form of the pattern.
"""

import unicodedata
from array import array
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from readroom import limits
from readroom.errors import Refusal
from readroom.formats.text import regex_forms as forms
from readroom.formats.text.engines import Prefilter, compiled
from readroom.names import unicode_forms
from readroom.policy.secret_values import MASK

Spans = list[tuple[int, int]]

_LONGEST_STRETCHED = 200  # A longer pattern could take Hyperscan seconds to compile in that form.


class Reach(Enum):
    LINE = auto()
    MARKED_LINE = auto()  # For a literal, which the marks of pending changes and comments may interrupt.
    LINES = auto()
    PRINTED_LINES = auto()  # For a literal, which a line end may interrupt.


_LITERAL_FORMS = {Reach.PRINTED_LINES: forms.wrapped_form, Reach.MARKED_LINE: forms.marked_form}


class _Padding(dict[int, str]):
    """A table for `str.translate`, that gives the text which `padded_form` matches."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        self[code] = ("0{}1" if category[0] in "LM" or category in ("Nd", "Pc") else "<{}>").format(chr(code))
        return self[code]


_PADDING = _Padding({ord("\n"): "\n\n\n"})


def _all_matches(
    regex: Any, data: bytes, position: int, may_start_at: Callable[[int], bool] | None = None
) -> Iterator[Spans]:
    groups = range(regex.groups + 1)
    while position <= len(data) and (match := regex.search(data, position)):
        spans = [match.span(group) for group in groups]
        position = spans[0][0] + 1
        if may_start_at is None or may_start_at(spans[0][0]):
            yield spans
            position = max(position, spans[0][1])
        while position < len(data) and data[position] & 0xC0 == 0x80:
            position += 1


def _padded_matches(regex: Any, data: bytes, position: int) -> Iterator[Spans]:
    text = data.decode(errors="surrogateescape")
    offsets = array("Q", accumulate((len(c.encode(errors="surrogateescape")) for c in text), initial=0))

    def unpadded(at: int) -> int | None:
        """None for a place inside the padding."""
        index = bisect_left(range(len(offsets)), at, key=lambda index: offsets[index] + 2 * index)
        return offsets[index] if offsets[index] + 2 * index == at else None

    padded = text.translate(_PADDING).encode(errors="surrogateescape")
    position += 2 * bisect_left(offsets, position)
    for spans in _all_matches(regex, padded, position, lambda at: unpadded(at) is not None):
        yield [(unpadded(start) or 0, unpadded(end) or 0) for start, end in spans]


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _takes_any(token: str, characters: bytes) -> bool:
    """In any letter case."""
    if len(token) == 1 and token.isascii():
        return token == "." or token.lower().encode() in characters
    return any(compiled(token, ignore_case, across_lines=False).search(characters) for ignore_case in (False, True))


class Pattern:
    def __init__(self, text: str, regex: bool, ignore_case: bool, reach: Reach = Reach.LINE) -> None:
        if not 0 < len(text) <= limits.PATTERN_CHARACTERS:
            raise Refusal(f"A pattern must have 1 to {limits.PATTERN_CHARACTERS} characters.")
        self.spans_lines = reach in (Reach.LINES, Reach.PRINTED_LINES)
        self._is_marked = reach is Reach.MARKED_LINE
        if not self.spans_lines and ("\n" in text or (regex and r"\n" in forms.tokens(text))):
            raise Refusal(
                "A pattern matches within one line. To search across lines, set multiline. "
                "To replace several lines, leave regex off."
            )
        spellings = unicode_forms(text.replace("\r\n", "\n"))
        form = _LITERAL_FORMS.get(reach, forms.escaped)
        self._source = forms.by_line(text) if regex else "|".join(map(form, spellings))
        self._ignore_case = ignore_case
        self._plain = self._compiled(self._source)
        self._anchored = regex and ("$" in self._source or "^" in self._source)
        self._by_literal = self._literal_filter()
        self._by_word = self._word_filter(spellings) if reach is Reach.PRINTED_LINES else None
        self.group_names: dict[bytes, int] = dict(self._plain.groupindex)
        self.group_count: int = self._plain.groups

    def _compiled(self, source: str) -> Any:
        return compiled(source, self._ignore_case, across_lines=self.spans_lines)

    def _literal_filter(self) -> Prefilter | None:
        ignore_case = self._ignore_case or forms.may_ignore_case(self._source)
        literal = forms.required_literal(self._source, ignore_case)
        return Prefilter(literal, ignore_case) if literal else None

    def _word_filter(self, spellings: list[str]) -> Prefilter | None:
        words = [word for word in map(forms.required_word, spellings) if word]
        if len(words) < len(spellings):
            return None
        return Prefilter("|".join(map(forms.wrapped_form, words)), self._ignore_case, with_hyperscan=False)

    @cached_property
    def _by_shape(self) -> Prefilter | None:
        if self.spans_lines or self._is_marked:
            return None
        source = self._source
        # To overlap a mask, a match must take one of its brackets or lie between them.
        brackets = self._tokens_that_take(MASK[:1] + MASK[-1:])
        if brackets or self._unicode.search(MASK):
            if self._by_literal or len(source) > _LONGEST_STRETCHED:
                return None
            source = forms.stretched_form(source, brackets, self._tokens_that_take(MASK))
        if loose := forms.loose_form(source, self._ignore_case):
            return Prefilter(loose, self._ignore_case, utf8=True)
        return Prefilter(forms.unicode_form(source), self._ignore_case, with_hyperscan=False)

    def _tokens_that_take(self, characters: bytes) -> set[str]:
        return {token for token in forms.character_tokens(self._source) if _takes_any(token, characters)}

    @cached_property
    def _unicode(self) -> Any:
        source = forms.unicode_form(self._source)
        return self._plain if source == self._source else self._compiled(source)

    @cached_property
    def _padded(self) -> Any:
        return self._compiled(forms.padded_form(self._source)) if forms.has_boundary(self._source) else None

    def may_be_in(self, stored: bytes) -> bool:
        """False only if nothing in a file's bytes matches, whatever their encoding and whatever is masked in them."""
        if b"\0" in stored:
            return True
        if self._by_literal:
            return self._by_literal.passes(stored)
        if self._anchored and (b"\r" in stored or stored.startswith(BOM_UTF8)):
            return True
        return not (stored.isascii() or _is_utf8(stored)) or self.may_match(stored)

    def lacks_literal(self, data: bytes) -> bool:
        """Whether data in any encoding that extends ASCII lacks a run of it that every match has."""
        return self._by_literal is not None and not self._by_literal.passes(data)

    def may_match(self, unmasked: bytes, *, whole_lines: bool = True) -> bool:
        """Like `may_be_in`, for UTF-8 with LF line ends. Part of a line may start in a secret, moving an anchor."""
        if self.lacks_literal(unmasked) or (self._by_word and not self._by_word.passes(unmasked)):
            return False
        by_shape = self._by_shape
        return by_shape is None or (self._anchored and not whole_lines) or by_shape.passes(unmasked)

    def lines(self, data: bytes, position: int = 0) -> Iterator[tuple[int, int, int]]:
        """For each line where a match starts: its index in `data`, and the match's span from the start of the line."""
        index = counted_to = 0
        for start, end in self._spans_across(data, position) if self.spans_lines else self._spans(data, position):
            line_start = data.rfind(b"\n", 0, start) + 1
            index += data.count(b"\n", counted_to, line_start)
            counted_to = line_start
            yield index, start - line_start, end - line_start

    def _spans(self, data: bytes, position: int) -> Iterator[tuple[int, int]]:
        regex = self._plain if data.isascii() else self._unicode
        while position <= len(data) and (match := regex.search(data, position)):
            span = match.span()
            end = data.find(b"\n", span[1])
            end = len(data) if end < 0 else end
            if regex is not self._plain and self._padded:
                start = data.rfind(b"\n", 0, span[0]) + 1
                groups = next(self.matches(data[start:end], max(position - start, 0)), None)
                span = groups and (start + groups[0][0], start + groups[0][1])
            if span:
                yield span
            position = end + 1

    def _spans_across(self, data: bytes, position: int) -> Iterator[tuple[int, int]]:
        """Matches that start in the same line are one."""
        if self._padded and not self._unicode.search(data, position):
            return
        held: tuple[int, int] | None = None
        line_end = -1
        for (start, end), *_ in self.matches(data, position):
            if held and start <= line_end:
                held = (held[0], end) if end > line_end + 1 else held
                continue
            if held:
                yield held
            held, line_end = (start, end), data.find(b"\n", start)
            line_end = len(data) if line_end < 0 else line_end
        if held:
            yield held

    def matches(self, data: bytes, position: int = 0) -> Iterator[Spans]:
        """The spans of the groups of each match."""
        if data.isascii():
            return _all_matches(self._plain, data, position)
        if self._padded:
            return _padded_matches(self._padded, data, position)
        return _all_matches(self._unicode, data, position)


@lru_cache(maxsize=8)
def cached_pattern(text: str, regex: bool, ignore_case: bool, reach: Reach = Reach.LINE) -> Pattern:
    """For child processes, which have one thread: a Hyperscan database cannot be shared between threads."""
    return Pattern(text, regex, ignore_case, reach)
