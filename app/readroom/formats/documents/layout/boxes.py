"""The things on a page. x grows to the right and y downwards; a distance in ems is a multiple of the font size."""

from collections.abc import Iterable
from dataclasses import dataclass

ASCENT, DESCENT = 0.8, 0.2  # The parts of an em above and below the baseline.
WIDEST_SPACE = 0.9  # In ems. A wider gap may lie between two cells.


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def overlap_across(self, other: "Box") -> float:
        """The width that the two have in common, or minus the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def overlap_down(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def holds(self, other: "Box") -> bool:
        """Whether the centre of `other` is inside."""
        return self.top <= other.y <= self.bottom and self.left <= other.x <= self.right


@dataclass(slots=True, eq=False)
class Word(Box):
    """Characters of one size on one baseline. In a line with right-to-left text, each glyph may be a word."""

    text: str
    baseline: float
    size: float
    order: int  # Its position in the order of drawing.
    spaced: bool = False  # A space follows it, however narrow.
    widest_space: float = WIDEST_SPACE
    monospaced: bool = False
    hidden: bool = False
    font: int = 0  # Equal for words in one font.
    struck: bool = False
    remark: str = ""  # Comments on it.


@dataclass(slots=True, eq=False)
class Block(Box):
    """Finished text: a table, a picture's mark, or lines that stand one under another."""

    text: str
    order: float = -1  # Negative when it is not known.
    size: float = 0
    prose: bool = False  # Some of its lines wrap.
    unfinished: bool = False  # Its last line is full, and may go on in the next column.


def bounds(boxes: Iterable[Box]) -> tuple[float, float, float, float]:
    lefts, tops, rights, bottoms = zip(*[(box.left, box.top, box.right, box.bottom) for box in boxes], strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
