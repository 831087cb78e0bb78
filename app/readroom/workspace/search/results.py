"""What one child process finds."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from readroom import limits
from readroom.formats.text.scanning import Resume
from readroom.names import shown
from readroom.workspace.search.query import Order, Position

LABEL_MARKS = 8  # What a tool may put round each label of a hit.
_LINE_MARKS = len("::\n")
_SEPARATOR = len("--\n")


class Found(NamedTuple):
    path: str
    position: Position
    lines: list[tuple[int, str]]  # With the context. There are none if only files are wanted.
    last_line: int = 0  # Of the match.
    place: str | None = None  # In a document.
    is_recognized: bool = False
    masks: bool = False  # Whether secrets are masked in this file.
    definition: str | None = None  # The one that encloses it, in code.

    @property
    def at(self) -> Resume:
        return self.position.at

    def is_matched(self, line: int) -> bool:
        return self.at.line <= line <= self.last_line

    def size(self) -> int:
        """The most bytes that it takes on a page."""
        path = len(shown(self.path).encode()) + _LINE_MARKS
        size = sum(path + len(str(number)) + len(line.encode()) for number, line in self.lines) or path
        labels = sum(len(label.encode()) + LABEL_MARKS for label in (self.place, self.definition) if label)
        return size + labels + (LABEL_MARKS if self.is_recognized else 0) + _SEPARATOR


class Skipped(NamedTuple):
    order: Order
    reason: str
    path: str


class UnreadScan(NamedTuple):
    order: Order
    path: str
    pages: int


@dataclass
class Counts:
    by_file: Counter[str] = field(default_factory=Counter)
    by_value: Counter[str] = field(default_factory=Counter)
    has_every_value: bool = True

    def add_value(self, value: str) -> None:
        if value in self.by_value or len(self.by_value) < limits.COUNTED_VALUES:
            self.by_value[value] += 1
        else:
            self.has_every_value = False

    def add(self, other: "Counts") -> None:
        self.by_file.update(other.by_file)
        self.by_value.update(other.by_value)
        self.has_every_value &= other.has_every_value


@dataclass
class ShardResult:
    found: list[Found] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)
    skipped: list[Skipped] = field(default_factory=list)
    unread: list[UnreadScan] = field(default_factory=list)
    can_recognize: bool = True
    stopped_at: Position | None = None
    out_of_time: bool = False
    met_a_file: bool = False
    has_resumed: bool = False  # Whether it met the cursor's file, and that had not changed.


class Stop(Exception):
    def __init__(self, position: Position, *, out_of_time: bool) -> None:
        self.position = position
        self.out_of_time = out_of_time
