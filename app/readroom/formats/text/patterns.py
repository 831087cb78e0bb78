r"""Search patterns, matched line by line in linear time.

RE2 decides what matches. Hyperscan, which is many times faster, only rules out data that cannot match.
RE2's \w, \d, \s and \b know ASCII alone, so text with other characters gets a Unicode form of the pattern.
"""

import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

import re2

from readroom import limits
from readroom.errors import Refusal
from readroom.formats.text.regex_forms import (
    by_line,
    escaped,
    has_boundary,
    loose_form,
    padded_form,
    required_literal,
    tokens,
    unicode_form,
)
from readroom.names import unicode_forms
from readroom.units import clipped

Spans = list[tuple[int, int]]

_SCANNED_BEFORE_COMPILING = 512 * limits.KB


def _compile(pattern: str, ignore_case: bool) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_nl = True
    options.case_sensitive = not ignore_case
    options.max_mem = 64 * limits.MB
    try:
        return re2.compile(b"(?m)" + pattern.encode(), options)
    except re2.error as error:
        cause = clipped(error.args[0].decode(errors="replace").replace("(?m)", ""), 200)
        raise Refusal(
            f"The regex is not valid: {cause}. The syntax is RE2's, which has no look-around or back-references. "
            "For plain text, leave regex off."
        ) from None


class _Padding(dict[int, str]):
    """A table for `str.translate`, that gives the text which `padded_form` matches."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        self[code] = ("0{}1" if category[0] in "LM" or category in ("Nd", "Pc") else "<{}>").format(chr(code))
        return self[code]


_PADDING = _Padding()


def _all_matches(regex: Any, line: bytes, position: int) -> Iterator[Spans]:
    while position <= len(line) and (match := regex.search(line, position)):
        yield [match.span(group) for group in range(regex.groups + 1)]
        position = max(match.end(), match.start() + 1)
        while position < len(line) and line[position] & 0xC0 == 0x80:
            position += 1


def _padded_matches(regex: Any, line: bytes, position: int) -> Iterator[Spans]:
    text = line.decode(errors="surrogateescape")
    offsets = array("Q", accumulate((len(c.encode(errors="surrogateescape")) for c in text), initial=0))

    def unpadded(at: int) -> int | None:
        """None for a place inside the padding, where only an empty match can be."""
        index = bisect_left(range(len(offsets)), at, key=lambda index: offsets[index] + 2 * index)
        return offsets[index] if offsets[index] + 2 * index == at else None

    padded = text.translate(_PADDING).encode(errors="surrogateescape")
    for spans in _all_matches(regex, padded, position):
        if unpadded(spans[0][0]) is not None:
            yield [(unpadded(start) or 0, unpadded(end) or 0) for start, end in spans]


class _Prefilter:
    """Passes all that its pattern may match. Compiling takes milliseconds, so at first it passes everything."""

    def __init__(self, source: str | None, ignore_case: bool, *, utf8: bool) -> None:
        self._source = source
        self._ignore_case = ignore_case
        self._utf8 = utf8
        self._scanned = 0
        self._matched = False

    @cached_property
    def _database(self) -> Any:
        import hyperscan

        flags = hyperscan.HS_FLAG_SINGLEMATCH | hyperscan.HS_FLAG_MULTILINE
        flags |= hyperscan.HS_FLAG_UTF8 * self._utf8 | hyperscan.HS_FLAG_CASELESS * self._ignore_case
        database = hyperscan.Database()
        try:
            database.compile([(self._source or "").encode()], flags=[flags])
        except hyperscan.error:
            return None
        return database

    def _on_match(self, *_: object) -> None:
        self._matched = True

    def passes(self, data: bytes) -> bool:
        self._scanned += len(data)
        if self._source is None or self._scanned < _SCANNED_BEFORE_COMPILING or self._database is None:
            return True
        self._matched = False
        self._database.scan(data, self._on_match)
        return self._matched


class Pattern:
    def __init__(self, text: str, regex: bool, ignore_case: bool) -> None:
        if not 0 < len(text) <= limits.PATTERN_CHARACTERS:
            raise Refusal(f"A pattern must have 1 to {limits.PATTERN_CHARACTERS} characters.")
        if "\n" in text or (regex and r"\n" in tokens(text)):
            raise Refusal(
                "A pattern matches within one line. To search, give one of the lines, with context. "
                "To replace several lines, leave regex off."
            )
        if regex:
            self._source = by_line(text)
        else:
            self._source = "|".join(map(escaped, unicode_forms(text)))
        self._ignore_case = ignore_case
        self._plain = _compile(self._source, ignore_case)
        self._anchored = regex and ("$" in self._source or "^" in self._source)
        literal = required_literal(self._source, ignore_case)
        self._by_literal = _Prefilter(literal, ignore_case, utf8=False) if literal else None
        self._by_shape = _Prefilter(loose_form(self._source, ignore_case), ignore_case, utf8=True)
        self.group_names: dict[bytes, int] = dict(self._plain.groupindex)
        self.group_count: int = self._plain.groups

    @cached_property
    def _unicode(self) -> Any:
        source = unicode_form(self._source)
        return self._plain if source == self._source else _compile(source, self._ignore_case)

    @cached_property
    def _padded(self) -> Any:
        return _compile(padded_form(self._source), self._ignore_case) if has_boundary(self._source) else None

    def may_be_in(self, stored: bytes) -> bool:
        """False only if no line of a file's bytes matches, whatever their encoding."""
        if b"\0" in stored:
            return True
        if self._by_literal:
            return self._by_literal.passes(stored)
        return not stored.isascii() or (self._anchored and b"\r" in stored) or self._by_shape.passes(stored)

    def lines(self, data: bytes, position: int = 0) -> Iterator[tuple[int, int, int]]:
        """For each line that matches: its index in `data`, and where its first match starts and ends in the line."""
        if (self._by_literal and not self._by_literal.passes(data)) or not self._by_shape.passes(data):
            return
        regex = self._plain if data.isascii() else self._unicode
        index = counted_to = 0
        while position <= len(data) and (match := regex.search(data, position)):
            span = match.span()
            start = data.rfind(b"\n", 0, span[0]) + 1
            end = data.find(b"\n", span[1])
            end = len(data) if end < 0 else end
            if regex is not self._plain and self._padded:
                groups = next(self.matches(data[start:end], max(position - start, 0)), None)
                span = groups and (start + groups[0][0], start + groups[0][1])
            if span:
                index += data.count(b"\n", counted_to, start)
                counted_to = start
                yield index, span[0] - start, span[1] - start
            position = end + 1

    def matches(self, line: bytes, position: int = 0) -> Iterator[Spans]:
        """The spans of the groups of each match in one line."""
        if line.isascii():
            return _all_matches(self._plain, line, position)
        if self._padded:
            return _padded_matches(self._padded, line, position)
        return _all_matches(self._unicode, line, position)


@lru_cache(maxsize=8)
def cached_pattern(text: str, regex: bool, ignore_case: bool) -> Pattern:
    """For child processes, which have one thread: a Hyperscan database cannot be shared between threads."""
    return Pattern(text, regex, ignore_case)
