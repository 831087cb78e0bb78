"""A change is a list of steps, each of which takes one path from one state to another."""

import os
import stat
from dataclasses import dataclass
from typing import NamedTuple, Self

from readroom.storage import streams
from readroom.storage.journal.versions import Versions
from readroom.storage.tree.root import FILE_FLAGS
from readroom.storage.tree.walker import FILE, LINK, kind_of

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


@dataclass(slots=True)
class Step:
    path: str
    before: State | None
    after: State | None
    moved_from: str | None = None
    in_place: bool = False  # The file is being overwritten, because it cannot be swapped for a new one.
    position: int = 0
    # These matter only while the change is being made, and are not stored.
    content: streams.Content | None = None
    uploaded: str | None = None  # A temporary file in the workspace that holds `content` already.
    seen: Signature | None = None

    def inverse(self, versions: Versions) -> Self:
        if self.moved_from is not None:
            return type(self)(self.moved_from, None, self.after, moved_from=self.path)
        digest = self.before.digest if self.before else None
        content = (lambda: versions.read(digest)) if digest else None
        return type(self)(self.path, self.after, self.before, None, self.in_place, self.position, content)

    @property
    def kind(self) -> str:
        state = self.after or self.before
        return state.kind if state else FILE
