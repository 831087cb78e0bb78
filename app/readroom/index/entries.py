"""What the catalog holds of a file and of a folder."""

import hashlib
import os
import time
from pathlib import Path
from typing import NamedTuple

from readroom.index.mounts import Trust

Stamp = tuple[int, int, int, int]  # Inode, size, and the times of modification and change.

# Longer than any file system's tick. What is read this long after a stamp was seen cannot change under that stamp.
SETTLE_SECONDS = 2.1


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def digest(*parts: object) -> int:
    """60 bits."""
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest()) >> 4


class Node:
    """A folder that a walk enters."""

    def __init__(self, parent: "Node | None", path: str) -> None:
        self.parent = parent
        self.path = path
        self.names = path.split("/") if path else []
        self.files: dict[str, File] = {}
        self.folders: dict[str, Node] = {}
        self.skipped: list[tuple[str, str, bool]] = []  # Ignored or generated: reason, name, and if it is a folder.
        self.unsure: dict[str, str] = {}  # Kinds by name of what each call must judge for itself, such as links.
        self.folded = ""  # Its path and the names in it, for ruling out a glob.
        self.basis: tuple[int, int, object] | None = None  # Its device and inode, and the rules that hold in it.
        self.trust = Trust.NONE
        self.witnesses: dict[str, Stamp] = {}  # While these stay as they are, so does its listing.
        self.watches: list[int] = []
        self.is_watched = False
        self.is_steady = False  # Whether a change would move the stamp of a witness.


class File:
    __slots__ = ("folder", "key", "name", "path", "seen", "stamp", "watch")

    def __init__(self, folder: Node, name: str, path: str) -> None:
        self.folder = folder
        self.name = name
        self.path = path
        self.stamp: Stamp = (0, -1, 0, 0)
        self.key = 0  # Names this state of this file in the index.
        self.seen = 0.0
        self.watch = 0

    @property
    def is_settled(self) -> bool:
        return time.monotonic() - self.seen > SETTLE_SECONDS


class Task(NamedTuple):
    path: str
    key: int
    stamp: Stamp
    runs_ocr: bool = False
    is_harmful: bool = False  # Reading it ended the indexer.


class Batch(NamedTuple):
    folder: Path
    tasks: list[Task]
    removed: list[str]
    is_unreadable: bool


class Progress(NamedTuple):
    remaining: int
    files: int
