"""Other forms of an RE2 pattern: by line, with Unicode classes, and looser ones that are quick to rule out."""

import re
from collections.abc import Iterator

BOUNDARY = "readroom_boundary"
_TOKEN = re.compile(r"\\Q.*?(?:\\E|\Z)|\\[pPx]\{[^}]*\}|\\.|\[:\^?\w+:\]|.", re.DOTALL)
_CLASSES = {"w": r"\pL\pM\p{Nd}\p{Pc}", "d": r"\p{Nd}", "s": r"\s\v\pZ\x{85}"}
_PLAIN_TOKEN = re.compile(r"""[\w !"#%&',/:;<=>@`~-]|\\[!-/:-@\[-`{-~]""", re.ASCII)
# Escapes that span several tokens, and groups that set flags for what follows.
_HARD_TO_READ = re.compile(r"\\[0-9pPxQ]|\(\?[^:P<]")
_SHORTEST_LITERAL = 3
_FOLDED_TO_ASCII = r"[\x{212a}\x{17f}]"  # In any case, RE2 takes the Kelvin sign for k and the long s for s.


def tokens(pattern: str) -> Iterator[tuple[str, str]]:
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


def by_line(pattern: str) -> str:
    anchors = {r"\A": "^", r"\z": "$", r"\Z": "$"}
    return "".join(token if opening else anchors.get(token, token) for token, opening in tokens(pattern))


def unicode_form(pattern: str) -> str:
    """With Unicode classes, and with an empty group in place of each word boundary, to be checked afterwards."""
    parts: list[str] = []
    for token, opening in tokens(pattern):
        letter = token[1:] if token.startswith("\\") else ""
        if letter in _CLASSES:
            token = _CLASSES[letter] if opening else f"[{_CLASSES[letter]}]"
        elif letter.lower() in _CLASSES and not opening:
            token = f"[^{_CLASSES[letter.lower()]}]"
        elif letter in ("b", "B") and not opening:
            token = f"(?P<{BOUNDARY}{len(parts)}{letter}>)"
        parts.append(token)
    return "".join(parts)


def loose_form(pattern: str, ignore_case: bool) -> str | None:
    """A pattern for Hyperscan that matches wherever the Unicode form does, or None if there is no sure one."""
    any_case = ignore_case or "(?i" in pattern
    if any_case and (not pattern.isascii() or r"\x" in pattern):
        return None
    parts = [_FOLDED_TO_ASCII + "|"] * any_case
    for token, opening in tokens(pattern):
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


def required_literal(pattern: str, ignore_case: bool) -> str | None:
    """For each alternative, the longest run of ASCII that its matches hold. None if one has no sure, useful run."""
    if _HARD_TO_READ.search(pattern):
        return None
    runs: list[list[str]] = [[]]
    alternatives = [runs]
    depth, in_count = 0, False
    for token, opening in tokens(pattern):
        if opening:
            continue
        if token == "|" and not depth:
            alternatives.append(runs := [])
        # Without k and s, because of _FOLDED_TO_ASCII.
        if not (depth or in_count) and _PLAIN_TOKEN.fullmatch(token) and not (ignore_case and token in "kKsS"):
            runs[-1].append(token)
            continue
        if token in "*?{":
            del runs[-1][-1:]
        runs.append([])
        depth += (token == "(") - (token == ")")
        in_count = token == "{" or (in_count and token in "0123456789,")
    longest = [max(runs, key=len) for runs in alternatives]
    return "|".join(map("".join, longest)) if min(map(len, longest)) >= _SHORTEST_LITERAL else None
