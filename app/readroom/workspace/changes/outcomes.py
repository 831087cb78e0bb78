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
class Restored(Outcome):
    label: str
    replaced: str | None  # The version that was there, which is now kept.


class Left(NamedTuple):
    """A part of a change that an undo leaves alone."""

    change: str
    path: str
    reason: str  # A sentence, which names the path.


@dataclass(frozen=True)
class Undone(Outcome):
    undoes: list[str]  # The changes that were undone wholly, or would be.
    steps: str  # As the history sums them up. Empty if there was nothing to do.
    files: list[str]  # What happens to each.
    diff: list[str]  # The first page, on a dry run.
    left: list[Left]
    merged: int  # Files that keep later edits.
    altered: int  # Files that were written to while they were deleted.
    dry_run: bool

    @property
    def summary(self) -> str:
        """The tool and the page say the same."""
        what = self.undoes[0] if len(self.undoes) == 1 and not self.left else counted(len(self.undoes), "change")
        if not self.steps:
            summary = "Nothing can be undone." if self.left else "Nothing to undo: the files are as they were."
        elif self.dry_run:
            summary = f"Dry run: would undo {what if self.undoes else 'a part'}: {self.steps}."
        else:
            summary = f"Undid {what if self.undoes else 'a part'}: {self.steps}."
        if self.merged:
            summary += f" Later edits to {counted(self.merged, 'file')} are kept."
        if self.altered:
            summary += f" The host wrote to {counted(self.altered, 'file')} since the delete, and that was kept."
        if self.left:
            summary += (
                f" Left alone, in whole or in part: {counted(len({left.change for left in self.left}), 'change')}."
            )
        return summary
