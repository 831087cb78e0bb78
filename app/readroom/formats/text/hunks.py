"""Applying the hunks of a patch to a text. Lines must match exactly, apart from their ends and Unicode forms."""

import re
from collections import defaultdict
from typing import NamedTuple

from readroom.errors import Conflict
from readroom.formats.text.edits import closest_text
from readroom.formats.text.patches import Hunk
from readroom.formats.text.secret_edits import Concealed
from readroom.names import composed


def _bare(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")


def _split(text: str, line_end: str) -> list[str]:
    return re.findall("[^\r]*\r|[^\r]+" if line_end == "\r" else "[^\n]*\n|[^\n]+", text)


class _Lines:
    def __init__(self, concealed: Concealed, line_end: str) -> None:
        self.stored = _split(concealed.text, line_end)
        self._concealed = concealed
        self._keys = [self._key(line) for line in self.stored]
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for index, key in enumerate(self._keys):
            self._places[key].append(index)

    def _key(self, line: str) -> str:
        line = composed(_bare(line)).removeprefix("\ufeff")
        return self._concealed.alike(line) if self._concealed else line

    def find(self, hunk: Hunk, earliest: int, shift: int) -> int:
        """Where a hunk's old lines start. `shift` is how far the hunk before was from where the patch expected it."""
        for anchor in hunk.anchors:
            earliest = self._after(anchor, earliest)
        old = [self._key(line) for line in hunk.side("-")]
        if not old:
            return self._place_to_insert(hunk, earliest, shift)
        rarest = min(range(len(old)), key=lambda index: len(self._places.get(old[index], ())))
        starts = [place - rarest for place in self._places.get(old[rarest], ()) if place - rarest >= earliest]
        if hunk.at_end:
            starts = [start for start in starts if start + len(old) == len(self._keys)]
        if hunk.start is not None:
            expected = hunk.start + shift
            starts.sort(key=lambda start: abs(start - expected))
        found = (start for start in starts if self._keys[start : start + len(old)] == old)
        if (start := next(found, None)) is None:
            raise LookupError
        if hunk.start is None and not hunk.anchors and (other := next(found, None)) is not None:
            raise Conflict(f"its lines are at line {start + 1} and at line {other + 1}. Add more lines round it.")
        return start

    def _after(self, anchor: str, earliest: int) -> int:
        """An anchor may also be the hunk's own first line, and is often given without its indentation."""
        wanted = self._key(anchor).strip()
        for matches in (str.__eq__, str.startswith):
            for index in range(max(earliest - 1, 0), len(self._keys)):
                if matches(self._keys[index].strip(), wanted):
                    return max(index, earliest)
        raise Conflict("the line after its @@ is not in the file, or not after the hunk before.")

    def _place_to_insert(self, hunk: Hunk, earliest: int, shift: int) -> int:
        if hunk.start is None:
            return min(earliest + 1, len(self._keys)) if hunk.anchors and not hunk.at_end else len(self._keys)
        if not earliest <= hunk.start + shift <= len(self._keys):
            raise Conflict(f"it adds lines after line {hunk.start}, and the file has {len(self._keys)}.")
        return hunk.start + shift


def _new_lines(hunk: Hunk, old: list[str], usual_end: str, concealed: Concealed) -> list[str]:
    """A patch that quotes the file's own line ends is taken at its word. Otherwise new lines get those of the file."""
    quoted = hunk.side("-")
    is_literal = bool(old) and [line.endswith("\r\n") for line in quoted] == [line.endswith("\r\n") for line in old]
    is_literal = usual_end != "\r" and (is_literal or any("\r" in line for _, line in hunk.lines))
    stored = iter(old)
    lines: list[str] = []
    removed: list[str] = []
    for sign, line in hunk.lines:
        if sign != "+":
            kept = next(stored)
            (lines if sign == " " else removed).append(kept)
        elif is_literal or not line.endswith("\n"):
            lines.append(line)
        else:
            lines.append(_bare(line) + usual_end)
    if concealed and lines:
        lines = _split(concealed.carried("".join(removed), "".join(lines)), usual_end)
    return lines


class Hunks(NamedTuple):
    wanted: list[Hunk]

    def apply(self, concealed: Concealed, line_end: str) -> tuple[str, int]:
        lines, usual_end = _Lines(concealed, line_end), line_end if line_end in ("\r\n", "\r") else "\n"
        result: list[str] = []
        position = shift = 0
        for number, hunk in enumerate(self.wanted, 1):
            start = self._start_of(number, lines, position, shift, concealed, line_end)
            end = start + len(hunk.side("-"))
            result += lines.stored[position:start] + _new_lines(hunk, lines.stored[start:end], usual_end, concealed)
            position, shift = end, shift if hunk.start is None else start - hunk.start
        result += lines.stored[position:]
        # Only the last line may lack its end. It does if it did before and the patch does not speak of that.
        result[:-1] = [line if line.endswith(("\n", usual_end)) else line + usual_end for line in result[:-1]]
        is_told = any(not line.endswith("\n") for hunk in self.wanted for _, line in hunk.lines)
        if result and lines.stored and not lines.stored[-1].endswith(("\n", "\r")) and not is_told:
            result[-1] = _bare(result[-1])
        return "".join(result), len(self.wanted)

    def _start_of(self, number: int, lines: _Lines, earliest: int, shift: int, concealed: Concealed, end: str) -> int:
        hunk, which = self.wanted[number - 1], f"hunk {number} of {len(self.wanted)} does not apply"
        try:
            return lines.find(hunk, earliest, shift)
        except Conflict as conflict:
            raise Conflict(f"{which}: {conflict}") from None
        except LookupError:
            old = "\n".join(map(_bare, hunk.side("-")))
            hint = closest_text(concealed.shown(concealed.text), old, end)
            raise Conflict(f"{which}: its lines were not found after those of the hunk before. {hint}") from None
