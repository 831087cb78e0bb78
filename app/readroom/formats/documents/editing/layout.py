"""A document's text as it is read: its lines and cells, and the paragraph that each character belongs to."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from typing import NamedTuple

from readroom.errors import Refusal
from readroom.formats.documents.editing.tracing import Passage, Trace

_LINE = re.compile(r"^(?!\|(?: *:?-{3,}:? *\|)+ *$).*\S.*", re.MULTILINE)  # Neither blank nor a table's rule.
_BORDER = re.compile(r"(?<!\\)\|")
_GAP = re.compile(r"(?:\s|<br>)*")
_STEP = re.compile(r"\s+|\S")
_OPENING = re.compile(r" *(?:#{1,6} )?\\?")


class Piece(NamedTuple):
    """A line, a cell or a line of a cell."""

    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def after(self, length: int) -> "Piece":
        return Piece(self.start + length, self.text[length:])

    def stripped(self) -> "Piece":
        return Piece(self.end - len(self.text.lstrip()), self.text.strip())

    @property
    def is_row(self) -> bool:
        return self.text.startswith("|") and len(self.text.rstrip()) > 1 and self.text.rstrip().endswith("|")

    def cells(self) -> list["Piece"]:
        return [cell.stripped() for cell in self._split(_BORDER.split(self.text), "|")[1:-1]]

    def cell_lines(self) -> list["Piece"]:
        return [line for line in self._split(self.text.split("<br>"), "<br>") if line.text.strip()]

    def _split(self, texts: list[str], separator: str) -> list["Piece"]:
        pieces, start = [], self.start
        for text in texts:
            pieces.append(Piece(start, text))
            start += len(text) + len(separator)
        return pieces


def lines(text: str) -> list[Piece]:
    return [Piece(line.start(), line[0]) for line in _LINE.finditer(text)]


class Placed:
    """A paragraph at one place in the text, with the range there of each of its characters."""

    def __init__(self, text: str, position: int, passage: Passage) -> None:
        self.passage = passage
        own = passage.text.rstrip()
        self.starts: list[int] = []
        self.ends: list[int] = []
        indent = len(own) - len(own.lstrip())
        for character in reversed(own[indent : passage.coded]):
            if not character.isspace():
                position = max(text.rfind(character, 0, position), 0)
        keeps_indent = not indent or position == indent or text.endswith("\n" + own[:indent], 0, position)
        if keeps_indent and text.startswith(own, position - indent):
            self.starts = list(range(position - indent, position - indent + len(own)))
            self.ends = [start + 1 for start in self.starts]
        else:
            self._add(indent, position, position)
            self._align(text, position, own[indent:])
        self.start, self.end = (self.starts[0], self.ends[-1]) if self.starts else (position, position)

    def _align(self, text: str, position: int, own: str) -> None:
        """Layout only changes white space, and puts a backslash before some signs."""
        for step in _STEP.findall(own):
            if step.isspace() and (gap := _GAP.match(text, position)):
                if len(gap[0]) == len(step):
                    self.starts += range(*gap.span())
                    self.ends += range(position + 1, gap.end() + 1)
                else:
                    self._add(len(step), *gap.span())
            elif text.startswith(step, position):
                self._add(1, position, position + 1)
            elif text.startswith("\\" + step, position):
                self._add(1, position, position + 2)
            else:
                return
            position = self.ends[-1]

    def _add(self, count: int, start: int, end: int) -> None:
        self.starts += [start] * count
        self.ends += [end] * count

    def indexes(self, start: int, end: int) -> range:
        """Which of its characters a range of the text holds."""
        first = bisect_right(self.ends, start)
        return range(first, max(first, bisect_left(self.starts, end)))


class Layout:
    def __init__(self, traced: str, trace: Trace) -> None:
        self.text = trace.restored(traced)
        self.places = trace.places(traced)
        self.uses = Counter(passage for _, passage in self.places)
        self._placed: dict[int, Placed] = {}

    def number_at(self, position: int) -> int:
        """That of the first place from here on."""
        return bisect_left(self.places, position, key=lambda place: place[0])

    def placed(self, number: int) -> Placed:
        if number not in self._placed:
            self._placed[number] = Placed(self.text, *self.places[number])
        return self._placed[number]

    def touching(self, start: int, end: int) -> list[Placed]:
        numbers = range(max(self.number_at(start) - 1, 0), min(self.number_at(end) + 1, len(self.places)))
        return [placed for placed in map(self.placed, numbers) if placed.start <= end and placed.end >= start]

    def holder(self, start: int, end: int) -> Placed | None:
        return next(
            (placed for placed in self.touching(start, end) if placed.start <= start <= end <= placed.end), None
        )

    def owner(self, line: Piece) -> Placed | None:
        """The paragraph that a line is, or is a line of. There is none if the line has anything else."""
        placed = self.holder(line.stripped().end - 1, line.stripped().end)
        return placed if placed and _OPENING.fullmatch(line.text[: max(placed.start - line.start, 0)]) else None

    def opening(self, line: Piece) -> tuple[str, str]:
        """What the reader put before a line's words: an indent or a heading's marks, and a bullet or number."""
        for placed in self.touching(line.start, line.end):
            if placed.start >= line.start - len(placed.passage.label):
                return line.text[: max(placed.start - line.start, 0)].removesuffix("\\"), placed.passage.label
            if placed.end > line.start:
                break
        return "", ""

    def line_at(self, position: int) -> Piece:
        start, end = self.text.rfind("\n", 0, position) + 1, self.text.find("\n", position)
        return Piece(start, self.text[start : end if end >= 0 else None])

    def refusal(self, position: int, cause: str) -> Refusal:
        """It quotes nothing, since the text may hold secrets."""
        line = self.text.count("\n", 0, position) + 1
        return Refusal(f"Nothing was changed: at line {line}, {cause}.")
