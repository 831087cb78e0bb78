"""The trigrams of a text, and those that every match of a pattern must have. Both are folded in the same way."""

import re
import unicodedata
from collections.abc import Iterator

from readroom.formats.text import regex_forms as forms
from readroom.names import unicode_forms

# Of each inner list, one must hold. An empty list asks for nothing.
Needs = list["str | list[Needs]"]

_DEEPEST_GROUP = 20
_UNKNOWN = " "


def _folded(text: str) -> str:
    """Without hyphens, since a printed line may end in one that a phrase lacks."""
    return text.casefold().replace("-", "").replace("\xad", "")


def words_of(text: bytes, *, is_printed: bool) -> set[str]:
    decoded = text.decode(errors="replace")
    words = set(_folded(decoded).split())
    return words | set(_folded(decoded.replace("\n", "")).split()) if is_printed else words


def _is_sure(character: str) -> bool:
    """False if RE2, whose Unicode may be newer than Python's, could know of another case for it."""
    category = unicodedata.category(character)
    lacks_case = category in ("Ll", "Lu") and character.lower() == character.upper()
    return not (category in ("Cn", "Cs") or lacks_case or character == "\ufffd")


def _trigrams(run: str) -> Needs:
    words = _folded("".join(character if _is_sure(character) else _UNKNOWN for character in run)).split()
    return list(dict.fromkeys(word[at : at + 3] for word in words for at in range(len(word) - 2)))


def _either(choices: list[Needs]) -> Needs:
    if len(choices) == 1:
        return choices[0]
    return [choices] if all(choices) else []


def needs_of(pattern: str, *, regex: bool) -> Needs:
    if not regex:
        return _either([_trigrams(spelling) for spelling in unicode_forms(pattern)])
    tokens = forms.tokens(forms.by_line(pattern))
    if sum(token.startswith("(") for token in tokens) > _DEEPEST_GROUP:
        return []
    return _of_group(token for token in tokens if not re.fullmatch(forms.FLAGS, token))


def _of_group(tokens: Iterator[str]) -> Needs:
    choices: list[list[str | Needs]] = [[]]  # Each is a row of characters and groups.
    for token in tokens:
        row = choices[-1]
        if token == ")":
            break
        if token == "|":
            choices.append([])
        elif token.startswith("("):
            row.append(_of_group(tokens))
        elif token == "+":
            row += [_UNKNOWN, *row[-1:]]
        elif re.fullmatch(forms.REPEAT, token):
            while len(row) > 2 and row[-2] == _UNKNOWN and row[-1] is row[-3]:  # It repeats a repeat.
                del row[-2:]
            row[-1:] = [_UNKNOWN]
        elif re.fullmatch(r"[^.^$\\\[]|\\[!-/:-@\[-`{-~]", token):
            row.append(token[-1])
        else:
            row.append(_UNKNOWN)
    return _either([_of_row(row) for row in choices])


def _of_row(row: list[str | Needs]) -> Needs:
    run = "".join(item if isinstance(item, str) else _UNKNOWN for item in row)
    return _trigrams(run) + [need for item in row if isinstance(item, list) for need in item]
