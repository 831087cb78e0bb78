"""Other forms of an RE2 pattern: by line, for Unicode text, and looser ones that are quick to rule out."""

import re

_CLASS = r"\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]"
_ESCAPE = r"\\Q.*?(?:\\E|\Z)|\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[0-7]{1,3}|\\."
_REPEAT = r"[*+?]|\{[0-9]+(?:,[0-9]*)?\}"
_OPENING = r"\((?:\?[a-zA-Z-]*:|\?P?<\w+>)?"
_FLAGS = r"\(\?[a-zA-Z-]*\)"
# Every other token matches one character.
_SYNTAX = re.compile(rf"{_FLAGS}|{_OPENING}|{_REPEAT}|[)|^$]|\\[bB]")
_TOKEN = re.compile(f"{_SYNTAX.pattern}|{_CLASS}|{_ESCAPE}|.", re.DOTALL)
_PLAIN_TOKEN = re.compile(r"""[\w !"#%&',/:;<=>@`~-]|\\[!-/:-@\[-`{-~]""", re.ASCII)
_BOUNDARIES = (r"\b", r"\B")
_SHORTEST_LITERAL = 3

# Each starts and ends with a class, so that a dash beside it cannot make a range.
_UNICODE_CLASSES = {
    r"\w": r"\pL\pM\p{Nd}\p{Pc}",
    r"\d": r"\p{Nd}",
    r"\s": r"\pZ\v\x{85}\s",
    r"\W": r"\pS\x{1f300}-\x{1faff}\pZ\pC\p{Nl}\p{No}\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}",
    r"\D": r"\P{Nd}",
    r"\S": r"\d\x00-\x08\x0e-\x1f!-\x{84}\x{86}-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}"
    r"\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{10ffff}\d",
}
_LOOSE_CLASSES = {name: rf"{name}\x{{80}}-\x{{10ffff}}{name}" for name in (r"\w", r"\d", r"\s")}
# The engines differ on whether a vertical tab is a space, the Kelvin sign a k, and the long s an s.
_DISPUTED = r"[\x0b\x{212a}\x{17f}]"


def escaped(text: str) -> str:
    return re.sub(r"[!-/:-@\[-^`{-~]", r"\\\g<0>", text)


def tokens(pattern: str) -> list[str]:
    return _TOKEN.findall(pattern)


def by_line(pattern: str) -> str:
    r"""With anchors for lines, and without \Q…\E. The other forms start from this one."""
    anchors = {r"\A": "^", r"\z": "$", r"\Z": "$"}
    return "".join(
        escaped(token[2:].removesuffix(r"\E")) if token.startswith(r"\Q") else anchors.get(token, token)
        for token in tokens(pattern)
    )


def has_boundary(pattern: str) -> bool:
    return any(token in _BOUNDARIES for token in tokens(pattern))


def _widened(token: str, classes: dict[str, str]) -> str:
    if token.startswith("["):
        return re.sub(r"\\.", lambda escape: classes.get(escape[0], escape[0]), token)
    if token.lower() in classes:
        return f"[{'^' * token.isupper()}{classes[token.lower()]}]"
    return token


def unicode_form(pattern: str) -> str:
    """With Unicode classes, and without word boundaries: `padded_form` decides about those."""
    return "".join("(?:)" if token in _BOUNDARIES else _widened(token, _UNICODE_CLASSES) for token in tokens(pattern))


def padded_form(pattern: str) -> str:
    r"""For text in which each character stands between 0 and 1 if it is part of a word, and else between < and >.

    RE2's \b knows ASCII alone, and there it sees only the padding.
    """
    return "".join(
        token if _SYNTAX.fullmatch(token) else f"(?:[0<]{_widened(token, _UNICODE_CLASSES)}[1>])"
        for token in tokens(pattern)
    )


def loose_form(pattern: str, ignore_case: bool) -> str | None:
    """A pattern for Hyperscan that matches wherever the Unicode form does, or None if there is no sure one."""
    if (ignore_case or "(?i" in pattern) and (not pattern.isascii() or r"\x" in pattern):
        return None
    parts = [_DISPUTED, "|"]
    for token in tokens(pattern):
        negated = token.startswith("[^") or token in (r"\W", r"\D", r"\S")
        if re.search(r"\\[pPvC0-7]", token) or (token.startswith("[^") and re.search(r"\\[WDS]", token)):
            return None
        if token in _BOUNDARIES:
            parts.append("(?:)")
        else:
            parts.append(token if negated else r"[^\n]" if token == "." else _widened(token, _LOOSE_CLASSES))
    return "".join(parts)


def required_literal(pattern: str, ignore_case: bool) -> str | None:
    """For each alternative, the longest run of ASCII that its matches hold. None if one has no sure, useful run."""
    runs: list[list[str]] = [[]]
    alternatives, depth = [runs], 0
    for token in tokens(pattern):
        if re.fullmatch(_FLAGS, token):
            return None
        # Without k and s in any case: see _DISPUTED.
        if not depth and _PLAIN_TOKEN.fullmatch(token) and not (ignore_case and token in "kKsS"):
            runs[-1].append(token)
            continue
        if token == "|" and not depth:
            alternatives.append(runs := [])
        elif token != "+" and re.fullmatch(_REPEAT, token):
            del runs[-1][-1:]
        runs.append([])
        depth += token.startswith("(") - (token == ")")
    longest = [max(runs, key=len) for runs in alternatives]
    return "|".join(map("".join, longest)) if min(map(len, longest)) >= _SHORTEST_LITERAL else None
