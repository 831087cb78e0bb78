r"""Search patterns, matched line by line in linear time.

RE2 decides what matches. Hyperscan, which is many times faster, only rules out data that cannot match.
RE2's \w, \d, \s and \b know ASCII alone, so text with other characters gets a Unicode form of the pattern.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any

import re2

from readroom import limits
from readroom.errors import Refusal
from readroom.units import clipped

_TOKEN = re.compile(r"\\Q.*?(?:\\E|\Z)|\\[pPx]\{[^}]*\}|\\.|\[:\^?\w+:\]|.", re.DOTALL)
_CLASSES = {"w": r"\pL\pM\p{Nd}\p{Pc}", "d": r"\p{Nd}", "s": r"\s\v\pZ\x{85}"}
_NON_ASCII_WORD = re.compile(r"[^\W\x00-\x7f]|[\u0300-\u036f]")
_SCANNED_BEFORE_COMPILING = 512 * limits.KB
_BOUNDARY = "readroom_boundary"


def _tokens(pattern: str) -> Iterator[tuple[str, str]]:
    """Each token, with the opening of the character class that it is in: "", "[" or "[^"."""
    opening, members = "", 0
    for token in _TOKEN.findall(pattern):
        yield token, opening
        if not opening:
            opening, members = "[" if token == "[" else "", 0
        elif token == "^" and opening == "[" and not members:
            opening = "[^"
        elif token == "]" and members:
            opening = ""
        else:
            members += 1


def _by_line(pattern: str) -> str:
    anchors = {r"\A": "^", r"\z": "$", r"\Z": "$"}
    return "".join(token if opening else anchors.get(token, token) for token, opening in _tokens(pattern))


def _unicode_form(pattern: str) -> str:
    """With Unicode classes, and with an empty group in place of each word boundary, to be checked afterwards."""
    parts: list[str] = []
    for token, opening in _tokens(pattern):
        letter = token[1:] if token.startswith("\\") else ""
        if letter in _CLASSES:
            token = _CLASSES[letter] if opening else f"[{_CLASSES[letter]}]"
        elif letter.lower() in _CLASSES and not opening:
            token = f"[^{_CLASSES[letter.lower()]}]"
        elif letter in ("b", "B") and not opening:
            token = f"(?P<{_BOUNDARY}{len(parts)}{letter}>)"
        parts.append(token)
    return "".join(parts)


def _loose_form(pattern: str) -> str | None:
    """A pattern for Hyperscan that matches wherever the Unicode form does, or None if there is no sure one."""
    parts = []
    for token, opening in _tokens(pattern):
        letter = token[1:2] if token.startswith("\\") else ""
        if letter in ("p", "P", "v", "Q", "C") or (opening == "[^" and letter in ("W", "D", "S")):
            return None
        if letter in _CLASSES and opening != "[^":
            token += r"\x{80}-\x{10ffff}"
            token = token if opening else f"[{token}]"
        elif letter in ("b", "B") and not opening:
            token = "(?:)"
        elif token == "." and not opening:
            token = r"[^\n]"
        parts.append(token)
    return "".join(parts)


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


def _is_word(characters: str) -> bool:
    return bool(characters) and (
        characters.isalnum() or characters == "_" or unicodedata.category(characters)[0] == "M"
    )


def _on_boundary(line: bytes, at: int) -> bool:
    before = line[max(at - 4, 0) : at].decode(errors="ignore")[-1:]
    return _is_word(before) != _is_word(line[at : at + 4].decode(errors="ignore")[:1])


class Pattern:
    def __init__(self, text: str, regex: bool, ignore_case: bool) -> None:
        if not 0 < len(text) <= limits.PATTERN_CHARACTERS:
            raise Refusal(f"A pattern must have 1 to {limits.PATTERN_CHARACTERS} characters.")
        if "\n" in text or (regex and any(token == r"\n" and not within for token, within in _tokens(text))):
            raise Refusal("A pattern matches within one line. Search for one of the lines, with context.")
        if regex:
            self._source = _by_line(text)
        else:
            forms = dict.fromkeys([text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)])
            self._source = "|".join(re.sub(r"[!-/:-@\[-^`{-~]", r"\\\g<0>", form) for form in forms)
        self._ignore_case = ignore_case
        self._plain = _compile(self._source, ignore_case)
        self._scanned = 0
        self.anchored = regex and ("$" in self._source or "^" in self._source)
        self.group_names: dict[bytes, int] = dict(self._plain.groupindex)
        self.group_count: int = self._plain.groups

    @cached_property
    def _unicode(self) -> Any:
        source = _unicode_form(self._source)
        return self._plain if source == self._source else _compile(source, self._ignore_case)

    @cached_property
    def _boundaries(self) -> dict[int, bool]:
        """By group number: whether there must be a word boundary, or must not."""
        groups = self._unicode.groupindex.items()
        return {number: name.endswith(b"b") for name, number in groups if name.startswith(_BOUNDARY.encode())}

    @cached_property
    def _sieve(self) -> Callable[[bytes], bool] | None:
        import hyperscan

        loose = _loose_form(self._source)
        any_case = self._ignore_case or "(?i" in self._source
        if loose is None or (any_case and (not self._source.isascii() or r"\x" in self._source)):
            return None
        flags = hyperscan.HS_FLAG_SINGLEMATCH | hyperscan.HS_FLAG_MULTILINE | hyperscan.HS_FLAG_UTF8
        database = hyperscan.Database()
        try:
            database.compile([loose.encode()], flags=[flags | hyperscan.HS_FLAG_CASELESS * self._ignore_case])
        except hyperscan.error:
            return None
        found: list[object] = []

        def passes(data: bytes) -> bool:
            found.clear()
            database.scan(data, lambda *match: found.append(match))
            return bool(found)

        return passes

    def may_match(self, data: bytes) -> bool:
        self._scanned += len(data)
        return self._scanned < _SCANNED_BEFORE_COMPILING or self._sieve is None or self._sieve(data)

    def lines(self, data: bytes, position: int = 0) -> Iterator[tuple[int, int, int]]:
        """For each line that matches: its index in `data`, and where its first match starts and ends in the line."""
        if not self.may_match(data):
            return
        regex = self._plain if data.isascii() else self._unicode
        index = counted_to = 0
        while position <= len(data) and (match := regex.search(data, position)):
            span = match.span()
            start = data.rfind(b"\n", 0, span[0]) + 1
            end = data.find(b"\n", span[1])
            end = len(data) if end < 0 else end
            if regex is not self._plain and self._boundaries:
                groups = next(self.matches(data[start:end], max(position - start, 0)), None)
                span = groups and (start + groups[0][0], start + groups[0][1])
            if span:
                index += data.count(b"\n", counted_to, start)
                counted_to = start
                yield index, span[0] - start, span[1] - start
            position = end + 1

    def matches(self, line: bytes, position: int = 0) -> Iterator[list[tuple[int, int]]]:
        """The spans of the groups of each match in one line."""
        plain = line.isascii() or (self._boundaries and not _NON_ASCII_WORD.search(line.decode(errors="replace")))
        regex, boundaries = (self._plain, {}) if plain else (self._unicode, self._boundaries)
        while position <= len(line) and (match := regex.search(line, position)):
            start, end = match.span()
            checks = ((match.start(group), wanted) for group, wanted in boundaries.items())
            if all(at < 0 or _on_boundary(line, at) == wanted for at, wanted in checks):
                yield [match.span(group) for group in range(regex.groups + 1) if group not in boundaries]
            else:
                end = start
            position = max(end, start + 1)
            while position < len(line) and line[position] & 0xC0 == 0x80:
                position += 1


@lru_cache(maxsize=8)
def cached_pattern(text: str, regex: bool, ignore_case: bool) -> Pattern:
    """For child processes, which have one thread: a Hyperscan database cannot be shared between threads."""
    return Pattern(text, regex, ignore_case)
