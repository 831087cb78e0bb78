"""Other forms of an RE2 pattern: by line, for Unicode text, and looser ones that are quick to rule out."""

import re
from collections.abc import Iterator

from readroom.policy.secret_values import MASK

_CLASS = r"\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]"
_ESCAPE = r"\\Q.*?(?:\\E|\Z)|\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[0-7]{1,3}|\\."
REPEAT = r"[*+?]|\{[0-9]+(?:,[0-9]*)?\}"
_OPENING = r"\((?:\?[a-zA-Z-]*:|\?P?<\w+>)?"
FLAGS = r"\(\?[a-zA-Z-]*\)"
# Every other token matches one character.
_SYNTAX = re.compile(rf"{FLAGS}|{_OPENING}|{REPEAT}|[)|^$]|\\[bB]")
_TOKEN = re.compile(f"{_SYNTAX.pattern}|{_CLASS}|{_ESCAPE}|.", re.DOTALL)
# Without the brackets that start and end a mask.
_PLAIN_TOKEN = re.compile(r"""[\w !"#%&',/:;<=>@`~-]|\\[!-/:-@\\^-`{-~]""", re.ASCII)
_BOUNDARIES = (r"\b", r"\B")
_SHORTEST_LITERAL = 3
_DEEPEST_GROUP = 20
_WRITTEN_WITHOUT_SPACES = re.compile("[\u0e00-\u0eff\u2e80-\ud7af\uf900-\uffef]")
_LINE_BREAK = r" *\n\s*(?:\[page [0-9]+\]\n(?:\(read by OCR\)\n)?\s*)?"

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


def character_tokens(pattern: str) -> set[str]:
    """Those that match one character."""
    return {token for token in tokens(pattern) if not _SYNTAX.fullmatch(token)}


def stretched_form(pattern: str, taking_brackets: set[str], taking_letters: set[str]) -> str:
    """Matches stored text wherever the pattern matches it masked.

    A token that could take a mask's bracket stands for any value, and one that could take a letter of it for nothing.
    """
    return "".join(
        r"(?:[^\n]*)" if token in taking_brackets else f"(?:{token}?)" if token in taking_letters else token
        for token in tokens(pattern)
    )


def wrapped_form(phrase: str) -> str:
    """For a literal in the text of printed pages, where a line may end at a space or in a word."""
    parts: list[str] = []
    for character, following in zip(phrase, phrase[1:] + " ", strict=True):
        if character == " ":
            parts.append(f"(?: |{_LINE_BREAK})" if parts and len(parts) < len(phrase) - 1 else " ")
        elif following == " ":
            parts.append(escaped(character))
        elif character in "-–—/" or _WRITTEN_WITHOUT_SPACES.search(character + following):
            parts.append(escaped(character) + r"\n?")
        else:
            parts.append(escaped(character) + r"(?:[-\x{ad}]\n)?")
    return "".join(parts)


def marked_form(phrase: str) -> str:
    """For a literal in a document with pending changes: as it reads with all of them accepted, or all rejected."""
    remarks = r"\{>>[^{}]*<<\}|\{==|==\}"
    accepted = rf"(?:\{{--[^{{}}]*--\}}|\{{\+\+|\+\+\}}|{remarks})*"
    rejected = rf"(?:\{{\+\+[^{{}}]*\+\+\}}|\{{--|--\}}|{remarks})*"
    return "|".join(gap.join(map(escaped, phrase)) for gap in (accepted, rejected))


def required_word(phrase: str) -> str | None:
    """The longest word of a literal that cannot be part of a mask."""
    words = (word for word in re.split(r"[ \[\]]", phrase) if word.casefold() not in MASK.decode())
    return max(words, key=len, default=None)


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

    RE2's \b knows ASCII alone, and there it sees only the padding. A line end stands between two more.
    """
    return "".join(
        token if _SYNTAX.fullmatch(token) else rf"(?:[0<\n]{_widened(token, _UNICODE_CLASSES)}[1>\n])"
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


def may_ignore_case(pattern: str) -> bool:
    return any(re.match(r"\(\?[a-zA-Z]*i", token) for token in tokens(pattern))


def required_literal(pattern: str, ignore_case: bool) -> str | None:
    """Runs of ASCII, as alternatives, one of which is in every match. None if there are no sure, useful ones.

    No run can overlap a mask, so whatever matches in masked text has one in the stored text too.
    """
    if pattern.count("(") > _DEEPEST_GROUP:
        return None
    runs = _required_runs((token for token in tokens(pattern) if not re.fullmatch(FLAGS, token)), ignore_case)
    return "|".join(map("".join, runs)) if _worth(runs) >= _SHORTEST_LITERAL else None


def _worth(runs: list[list[str]]) -> int:
    return min(0 if "".join(run).lower() in MASK.decode() else len(run) for run in runs)


def _required_runs(rest: Iterator[str], ignore_case: bool) -> list[list[str]]:
    """Those of the group whose tokens come next."""
    required: list[list[str]] = []
    run: list[str] = []
    choices, after_group = [[run]], False  # Any one of the choices would do for this alternative.
    for token in rest:
        # Without k and s in any case: see _DISPUTED.
        if _PLAIN_TOKEN.fullmatch(token) and not (ignore_case and token in "kKsS"):
            run.append(token)
            after_group = False
            continue
        if token == ")":
            break
        if token == "|":
            required += max(choices, key=_worth)
            choices = []
        elif token.startswith("("):
            choices.append(_required_runs(rest, ignore_case))
        elif token != "+" and re.fullmatch(REPEAT, token):
            del run[-1:]
            if after_group:
                del choices[-2]
        after_group = token.startswith("(")
        run = []
        choices.append([run])
    return required + max(choices, key=_worth)
