"""What is asked of a ranked search, and what it gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class PassageQuery(NamedTuple):
    words: str
    path: str = "."
    glob: str | None = None
    limit: int = 10
    include_ignored: bool = False


class IndexState(NamedTuple):
    folder: Path
    unknown: list[str]  # Files that have come, changed or gone since it was written. Not all may be the caller's.
    is_callers_own: bool  # Whether the caller sees all that it holds.


class FoundPassage(NamedTuple):
    path: str
    first_line: int
    last_line: int
    place: str | None
    excerpt: str
    is_recognized: bool  # It was read by OCR.
    masks: bool


class Reach(NamedTuple):
    """How far a search got, if it ran out of time."""

    searched: int
    files: int
    stopped_at: str


@dataclass
class Ranking:
    passages: list[FoundPassage] = field(default_factory=list)
    absent_words: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # Reason and path.
    met_a_file: bool = False
    reach: Reach | None = None
    is_indexing: bool = False  # Whether a later call will reach further.
    is_unchecked: bool = False  # The time ran out while the best passages were being read.
