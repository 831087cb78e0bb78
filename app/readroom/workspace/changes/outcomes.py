"""What each change operation reports. A label is a path as the caller wrote it, fit for a message."""

from dataclasses import dataclass
from typing import NamedTuple

from readroom.units import counted


@dataclass(frozen=True)
class Outcome:
    change: str | None  # None when nothing needed to change, or on a dry run.
    version: str | None


@dataclass(frozen=True)
class Written(Outcome):
    label: str
    size: int
    created: bool
    appended: bool
    created_at: str | None  # The new file's path, if a link led elsewhere than the label says.


@dataclass(frozen=True)
class Edited(Outcome):
    path: str | None  # None if the edits change nothing.
    diff: list[str]


class FileReplacements(NamedTuple):
    path: str
    places: int
    diff: list[str] | None  # None once the earlier files have filled a result.


@dataclass(frozen=True)
class Replaced(Outcome):
    files: list[FileReplacements]
    matched: int
    skipped: list[tuple[str, str]]
    why_none: str


@dataclass(frozen=True)
class Transferred(Outcome):
    source: str
    destination: str


@dataclass(frozen=True)
class Deleted(Outcome):
    label: str
    files: int | None  # None if it was not a folder.


@dataclass(frozen=True)
class FolderCreated(Outcome):
    label: str


@dataclass(frozen=True)
class Undone(Outcome):
    undoes: str
    steps: str  # As the history sums them up.
    altered: int  # Files that were written to while they were deleted.

    @property
    def summary(self) -> str:
        """The tool and the page say the same."""
        summary = f"Undid {self.undoes}: {self.steps}."
        if self.altered:
            summary += f" The host wrote to {counted(self.altered, 'file')} since the delete, and that was kept."
        return summary
