"""A three-way merge by lines: what two sides each did to one text, where they did not touch the same lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from readroom.formats.text import diffs
from readroom.formats.text.blocks import Binary, Text
from readroom.formats.text.encodings import Encoding
from readroom.formats.text.masking import MaskedText
from readroom.formats.text.styles import line_end_of

T = TypeVar("T")
_AS_BYTES = "latin-1"


class _Version(NamedTuple):
    text: str
    line_end: str

    def lines(self, *, plain: bool) -> list[str]:
        """Each with an end, so that adding a line after the last does not alter that one."""
        text = self.text.replace(self.line_end, "\n") if plain and self.line_end else self.text
        lines = re.findall("[^\n]*\n|[^\n]+", text)
        if self.lacks_final_end:
            lines[-1] += "\n"
        return lines

    @property
    def lacks_final_end(self) -> bool:
        return bool(self.text) and not self.text.endswith("\r" if self.line_end == "\r" else "\n")


class _Hunk(NamedTuple):
    start: int  # These two are lines of the base.
    end: int
    side: int
    numbers: range  # The side's lines that take their place.


def _pick(base: T, ours: T, theirs: T) -> T:
    return theirs if ours == base else ours


def _decoded(versions: list[bytes]) -> tuple[list[str], Encoding]:
    """Their texts, and how to store the merged one."""
    found = [Text.of(data).layout.encoding for data in versions]
    bodies = [data[len(encoding.bom) :] for data, encoding in zip(versions, found, strict=True)]
    # A few words can be taken for one legacy encoding in one version, and for another in the next.
    families = [
        None if encoding.extends_ascii and data.isascii() else encoding.codec[:3] == "utf" and encoding.codec
        for data, encoding in zip(bodies, found, strict=True)
    ]
    bom = _pick(*(encoding.bom for encoding in found))
    if all(encoding.extends_ascii for encoding in found) and len(set(families) - {None}) <= 1:
        return [data.decode(_AS_BYTES) for data in bodies], Encoding(_AS_BYTES, bom)
    texts = [data.decode(encoding.codec) for data, encoding in zip(bodies, found, strict=True)]
    if any(text.encode(one.codec) != data for text, one, data in zip(texts, found, bodies, strict=True)):
        raise UnicodeError
    ours_is_as_it_was = (families[0], found[0].bom) == (families[1], found[1].bom)
    return texts, found[2] if ours_is_as_it_was else found[1]


def _origins(sides: list[list[str]]) -> list[tuple[int, int]] | None:
    """For each merged line, which version it is from and its number there. None if the changes overlap."""
    base, ours = sides[:2]
    hunks = sorted(
        (
            _Hunk(start, end, side, range(first, last))
            for side in (1, 2)
            for start, end, first, last in diffs.changes_of(base, sides[side])
        ),
        key=lambda hunk: hunk[:3],
    )
    origins: list[tuple[int, int]] = []
    done, shift = 0, 0  # The shift is from a line's number in the base to its number in ours.
    previous = None
    for hunk in hunks:
        if previous and previous[:2] == hunk[:2]:
            if [ours[n] for n in previous.numbers] != [sides[2][n] for n in hunk.numbers]:
                return None
            continue
        if hunk.start < done:
            return None
        origins += [(1, number + shift) for number in range(done, hunk.start)]
        origins += [(hunk.side, number) for number in hunk.numbers]
        if hunk.side == 1:
            shift = hunk.numbers.stop - hunk.end
        done, previous = hunk.end, hunk
    return origins + [(1, number + shift) for number in range(done, len(base))]


def _masked_lines(lines: list[str], codec: str) -> Iterator[tuple[bytes, bool]]:
    """Each line as a reader sees it, and whether it has a mask."""
    data = "".join(lines).encode(_AS_BYTES if codec == _AS_BYTES else "utf-8")
    plain, shown = (kind.of(data, _AS_BYTES).whole().split(b"\n") for kind in (Text, MaskedText))
    if len(plain) != len(shown):
        raise UnicodeError
    return ((line, line != stored) for line, stored in zip(shown, plain, strict=True))


def _keeps_masks(sides: list[list[str]], origins: list[tuple[int, int]], codec: str) -> bool:
    """A value may be known as a secret only by a line near it, which the merge can take away."""
    before = {side: list(_masked_lines(sides[side], codec)) for side in (1, 2)}
    merged = _masked_lines([sides[side][number] for side, number in origins], codec)
    return all(
        not before[side][number][1] or before[side][number][0] == line
        for (side, number), (line, _) in zip(origins, merged, strict=False)
    )


def merge(base: bytes, ours: bytes, theirs: bytes, masks: bool) -> bytes | None:
    """None if they overlap, are not text, or would together show a secret.

    The encoding, the line ends and the final newline are each merged as one fact about the file.
    """
    try:
        texts, encoding = _decoded([base, ours, theirs])
        versions = [_Version(text, line_end_of(text)) for text in texts]
        ends = [version.line_end for version in versions]
        plain = "mixed" not in ends
        sides = [version.lines(plain=plain) for version in versions]
        origins = _origins(sides)
        if origins is None or (masks and not _keeps_masks(sides, origins, encoding.codec)):
            return None
        text = "".join(sides[side][number] for side, number in origins)
        if _pick(*(version.lacks_final_end for version in versions)):
            text = text.removesuffix("\n") if plain else text.removesuffix("\n").removesuffix("\r")
        if plain:
            text = text.replace("\n", _pick(ends[0], ends[1] or ends[0], ends[2] or ends[0]) or "\n")
        return encoding.bom + text.encode(encoding.codec)
    except (Binary, UnicodeError):
        return None


def without_append(data: bytes, added: bytes, offset: int, copies: int | None, codec: str) -> bytes | None:
    """Take out what was appended at `offset` to a file that held it `copies` times. None if others have changed it."""
    has_moved = not data.startswith(added, offset)
    if has_moved:
        if copies is None or data.count(added) != copies + 1:
            return None
        offset = data.rindex(added)
    left, right = data[:offset], data[offset + len(added) :]
    line_ends = tuple(end.encode(codec) for end in ("\r\n", "\n", "\r"))
    starts_a_line = not left.decode(codec, "replace").removeprefix("\ufeff") or left.endswith(line_ends)
    if has_moved and not (starts_a_line or added.startswith(line_ends)):
        return None
    if not right or right.startswith(line_ends) or (starts_a_line and added.endswith(line_ends)):
        return left + right
    # It ended a line that had no end, and what follows relies on that.
    return next((left + end + right for end in line_ends if added.endswith(end)), None)
