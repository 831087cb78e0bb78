"""A change is a list of steps, each of which takes one path from one state to another."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from readroom.errors import Outdated
from readroom.names import shown
from readroom.storage import streams
from readroom.storage.journal.trees import Item, Manifest, below
from readroom.storage.tree.root import FILE_FLAGS
from readroom.storage.tree.walker import FILE, FOLDER, LINK, kind_of

# The kind of both states of an append, or of its undo. The longer one's digest is of the bytes between the two.
LENGTH = "length"

Signature = tuple[int, int, int]


def signature(status: os.stat_result) -> Signature:
    # Without ctime, which moves when another hard link to the file is deleted by the same change.
    return status.st_ino, status.st_size, status.st_mtime_ns


class State(NamedTuple):
    kind: str
    size: int = 0
    digest: str | None = None
    target: str | None = None
    mode: int | None = None  # None leaves it to the umask.
    uid: int | None = None
    gid: int | None = None
    mtime_ns: int | None = None  # None leaves it to the clock.
    lines: int | None = None  # How many line ends come before an append, if they were counted.
    codec: str | None = None  # That of an appended text, which is too short to tell it by.
    copies: int | None = None  # How often the file already held what was appended, if that was counted.


def same(first: State | None, second: State | None) -> bool:
    """Equal in content, whatever the mode and owner."""
    if first is None or second is None:
        return first is second
    return (first.kind, first.digest, first.target) == (second.kind, second.digest, second.target)


def observe(folder: int | None, name: str) -> tuple[State, Signature] | tuple[None, None]:
    try:
        status = os.stat(name, dir_fd=folder, follow_symlinks=False)
    except FileNotFoundError:
        return None, None
    kind, digest = kind_of(status), None
    if kind == FILE:
        descriptor = os.open(name, FILE_FLAGS, dir_fd=folder)
        try:
            digest = streams.digest_of(streams.chunks(descriptor))
        finally:
            os.close(descriptor)
    target = os.readlink(name, dir_fd=folder) if kind == LINK else None
    size = status.st_size if kind == FILE else 0
    attributes = stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid, status.st_mtime_ns
    return State(kind, size, digest, target, *attributes), signature(status)


def in_place_of(old: State, new: State) -> State:
    """New content for a file that keeps its mode and owner."""
    return new._replace(mode=old.mode, uid=old.uid, gid=old.gid, mtime_ns=None)


def state_of(item: Item) -> State:
    return State(item.kind, item.size, item.digest, item.target, item.mode, item.uid, item.gid, item.mtime_ns)


@dataclass(slots=True)
class Step:
    """With a `manifest`, a whole tree arrives at the path or leaves it, by one rename."""

    path: str
    before: State | None
    after: State | None
    moved_from: str | None = None
    in_place: bool = False  # The file is overwritten, because it cannot be swapped for a new one.
    position: int = 0
    manifest: Manifest | None = None
    kept: str | None = None  # Where among the deleted things the tree goes to or comes from.
    staged: str | None = None  # The hidden path where the new thing is made. A file that it replaces ends up there.
    parked: str | None = None  # The hidden path where a tree that leaves stays until the change is done.
    # These matter only while the change is being made, and are not stored.
    content: streams.Content | None = None
    uploaded: str | None = None  # A temporary file in the workspace that holds `content` already.
    copied_from: str | None = None
    respelled: bool = False  # The move changes only the case of a name, on a disk that ignores case.
    end_of_move: bool = False  # It stands for a move whose other end a reader of the history may not see.
    altered: int = 0  # How many files of a tree that comes back were written to while it was deleted.
    seen: Signature | None = None
    surveyed: list[Item] = field(default_factory=list)  # What must still be as it was when the step was planned.

    @property
    def kind(self) -> str:
        state = self.after or self.before
        return state.kind if state else FILE

    @property
    def is_move(self) -> bool:
        return self.moved_from is not None or self.end_of_move

    @property
    def paths(self) -> list[str]:
        return [self.path] if self.moved_from is None else [self.path, self.moved_from]

    @property
    def is_plain_folder(self) -> bool:
        """Whether it makes or removes one empty folder."""
        return self.kind == FOLDER and self.moved_from is None and self.manifest is None

    def for_each_entry(self) -> Iterator["Step"]:
        """The step as a reader of the history thinks of it."""
        if self.manifest is None or self.moved_from is not None:
            yield self
            return
        for item in self.manifest.items:
            path, kept = below(self.path, item), self.kept and below(self.kept, item)
            if self.after:
                yield Step(path, None, state_of(item), position=self.position, kept=kept)
            else:
                yield Step(path, state_of(item), None, position=self.position, kept=kept)


def changed_on_host(path: str) -> Outdated:
    return Outdated(f"{shown(path)} changed on the host during the call. Nothing was changed. Try again.")
