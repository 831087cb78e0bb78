"""Changing text that holds secrets, when the caller knows only their masks.

While the text is changed, each value is one private-use character. So no guess can match it, and it moves with its
line. A mask that the caller writes takes the value that it stood for, and the change is refused if that is in doubt.
"""

import re
from collections import defaultdict
from itertools import chain, pairwise

from readroom.errors import Conflict, Refusal, TooLarge
from readroom.formats.text.masking import MASK_TEXT
from readroom.policy.secret_values import find_secrets

_FIRST_STAND_IN, _LAST_STAND_IN = 0xF0000, 0x10FFFD
_PRIVATE_USE = re.compile(f"[{chr(_FIRST_STAND_IN)}-{chr(_LAST_STAND_IN)}]")
_LIKE_A_VALUE = "q7Lw2Zr9Vx4Kb1Nd8Hs5Tj3Mc6Fg0PyAq7Lw2Zr9Vx4Kb1Nd8Hs5Tj3Mc6Fg0PyA"
_WORD = re.compile(r"[\w.-]+")
_NAME_REACH = 200


def _are_masked(pieces: list[str]) -> list[bool]:
    """For text in which every second piece is a value: whether a reader would find each value masked."""
    encoded = [piece.encode() for piece in pieces]
    secrets = iter(find_secrets(b"".join(encoded)))
    secret, position, verdicts = next(secrets, None), 0, []
    for index, piece in enumerate(encoded):
        end = position + len(piece)
        if index % 2:
            while secret and secret.end < end:
                secret = next(secrets, None)
            verdicts.append(secret is not None and secret.start <= position)
        position = end
    return verdicts


def _masks_for_values(text: str) -> int:
    """How many masks stand where a secret would, unlike one that a sentence mentions."""
    if MASK_TEXT not in text:
        return 0
    pieces = chain.from_iterable((piece, _LIKE_A_VALUE) for piece in text.split(MASK_TEXT))
    return sum(_are_masked(list(pieces)[:-1]))


def check_stores_no_mask(text: str, earlier: str = "") -> None:
    if (count := _masks_for_values(text)) and count > _masks_for_values(earlier):
        raise Refusal(
            f"{MASK_TEXT} is only the mask of a value that you were not shown, so it is not stored as one. Nothing was "
            "changed. copy_file keeps a file's values. For a placeholder, write something like CHANGE_ME."
        )


def _name_before(piece: str) -> str:
    """The setting that a value belongs to: the last word before it on its line."""
    line = re.split("[\r\n]", piece[-_NAME_REACH:])[-1]
    return "".join(_WORD.findall(line)[-1:])


def _by_name(pieces: list[str]) -> dict[str, list[int]]:
    """For text that was split at its values: the numbers of the values of each setting."""
    numbers = defaultdict(list)
    for number, piece in enumerate(pieces[:-1]):
        numbers[_name_before(piece)].append(number)
    return numbers


def _stretches(pieces: list[str], numbers: list[int]) -> list[set[str]]:
    """The words before, between and after some values."""
    bounds = [0, *(number + 1 for number in numbers), len(pieces)]
    return [set(_WORD.findall(" ".join(pieces[start:end]))) for start, end in pairwise(bounds)]


def _keeps_order(old: list[set[str]], new: list[set[str]]) -> bool:
    """False if a word has moved past a value, as when two sections with a password each change places."""
    if len(old) != len(new):
        return False
    gone = set().union(*(before - after for before, after in zip(old, new, strict=True)))
    return not any(gone & (after - before) for before, after in zip(old, new, strict=True))


class Concealed:
    """A text with a stand-in for each secret value. It is false if it has none."""

    def __init__(self, original: str, *, masks: bool = True) -> None:
        self.text = self._original = original
        self._masks = masks
        self._values: dict[str, str] = {}
        data = original.encode()
        if not (masks and (secrets := find_secrets(data))):
            return
        taken = set(_PRIVATE_USE.findall(original))
        free = [chr(code) for code in range(_FIRST_STAND_IN, _LAST_STAND_IN + 1) if chr(code) not in taken]
        if len(secrets) >= len(free):
            raise TooLarge("The file holds too many secrets to be changed safely. Nothing was changed.")
        # The first is for a mask that the file itself spells out, which a reader cannot tell from the others.
        self._mask = free[0]
        self._values[self._mask] = MASK_TEXT
        parts, position = [], 0
        for secret, stand_in in zip(secrets, free[1:], strict=False):
            self._values[stand_in] = data[secret.start : secret.end].decode()
            parts += [data[position : secret.start].decode(), stand_in]
            position = secret.end
        self.text = "".join([*parts, data[position:].decode()]).replace(MASK_TEXT, self._mask)
        self._stand_in = re.compile(f"([{''.join(self._values)}])")

    def __bool__(self) -> bool:
        return bool(self._values)

    def shown(self, text: str) -> str:
        return self._stand_in.sub(MASK_TEXT, text) if self else text

    def alike(self, text: str) -> str:
        """With one and the same character for every value and mask, so that text which quotes masks can be found."""
        return self._stand_in.sub(self._mask, text).replace(MASK_TEXT, self._mask)

    def carried(self, old: str, new: str) -> str:
        """`new`, with each mask given the stand-in that it had in `old`."""
        if not self or MASK_TEXT not in new:
            return new
        old_parts, new_pieces = self._stand_in.split(old), new.split(MASK_TEXT)
        old_pieces, marks = old_parts[::2], old_parts[1::2]
        known, chosen = _by_name(old_pieces), [self._mask] * (len(new_pieces) - 1)
        for name, numbers in _by_name(new_pieces).items():
            candidates = [marks[number] for number in known.get(name, ())]
            if len({self._values[mark] for mark in candidates}) == 1:
                candidates = candidates[:1] * len(numbers)
            elif candidates and not _keeps_order(_stretches(old_pieces, known[name]), _stretches(new_pieces, numbers)):
                raise _in_doubt()
            for number, mark in zip(numbers, candidates, strict=False):
                chosen[number] = mark
        old_values, new_values = ({self._values[mark] for mark in some} for some in (marks, chosen))
        if self._mask in chosen and old_values - new_values:  # A mask that matched nothing may mean one of those.
            raise _in_doubt()
        return "".join(chain.from_iterable(zip(new_pieces, [*chosen, ""], strict=True)))

    def restored(self, text: str) -> str:
        if self:
            pieces = self._stand_in.split(text.replace(self._mask, MASK_TEXT))
            pieces[1::2] = [self._values[stand_in] for stand_in in pieces[1::2]]
            if not all(_are_masked(pieces)):
                raise Refusal(
                    "After this change a secret value would no longer be masked. Nothing was changed. "
                    "Keep its setting's name and form, or replace the value too."
                )
            text = "".join(pieces)
        if self._masks:
            check_stores_no_mask(text, self._original)
        return text


def _in_doubt() -> Conflict:
    return Conflict(
        f"It is not certain which value each {MASK_TEXT} stands for. Nothing was changed. "
        "Use edit_file on the text round the masked values, and leave their settings' names and order as they are."
    )
