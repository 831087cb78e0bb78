"""inotify. The kernel queues an event before the write returns, so to empty the queue is to catch up.

Each file has a watch of its own, since a folder's watch misses a write through a hard link elsewhere. A write to a
mapping has no event at all, so the watcher also knows which files are open.
"""

import contextlib
import ctypes
import errno
import os
import struct
from pathlib import Path
from typing import Generic, TypeVar

T = TypeVar("T")

_MODIFY, _ATTRIB, _CLOSE_WRITE, _CLOSE_READ, _OPEN = 0x2, 0x4, 0x8, 0x10, 0x20
_NAMES = 0x40 | 0x80 | 0x100 | 0x200
_OVERFLOW, _DONT_FOLLOW = 0x4000, 0x2000000
FOLDER_EVENTS = _NAMES | _ATTRIB
RULE_EVENTS = _MODIFY | _ATTRIB | _CLOSE_WRITE
FILE_EVENTS = RULE_EVENTS | _OPEN | _CLOSE_READ

_EVENT = struct.Struct("iIII")
_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_FILES_SHARE = 0.75  # Of the user's watches. The rest is for folders and for other programs.


class Watches(Generic[T]):
    """One queue of events, and who wants those of each inode."""

    def __init__(self, share: float) -> None:
        self.owners: dict[int, list[T]] = {}
        self._released: list[int] = []
        self._most = 0
        self.descriptor = -1
        with contextlib.suppress(OSError, AttributeError):
            self._libc = ctypes.CDLL(None, use_errno=True)
            self.descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC) if share else -1
            self._most = int(int(_LIMIT.read_text()) * share) if self.descriptor >= 0 else 0

    def add(self, owner: T, folder: int, name: str, events: int) -> int:
        """0 if it cannot be watched."""
        if len(self.owners) >= self._most:
            return 0
        path = b"/proc/self/fd/%d/%s" % (folder, os.fsencode(name))
        watch: int = self._libc.inotify_add_watch(self.descriptor, path, events | _DONT_FOLLOW)
        if watch < 0:
            if ctypes.get_errno() == errno.ENOSPC:
                self._most = len(self.owners)
            return 0
        self.owners.setdefault(watch, []).append(owner)
        return watch

    def release(self, owner: T, watch: int) -> None:
        if watch:
            self.owners[watch].remove(owner)
            self._released.append(watch)

    def sweep(self) -> None:
        """Apart from `release`, so that what is renamed keeps its watch."""
        while self._released:
            watch = self._released.pop()
            if self.owners.get(watch) == []:
                del self.owners[watch]
                self._libc.inotify_rm_watch(self.descriptor, watch)

    def read(self) -> bytes:
        parts = []
        with contextlib.suppress(BlockingIOError):
            while self.descriptor >= 0:
                parts.append(os.read(self.descriptor, 1 << 18))
        return b"".join(parts)


class FolderWatches(Watches[T]):
    def __init__(self, *, enabled: bool) -> None:
        super().__init__(1 if enabled else 0)

    def events(self) -> list[tuple[T, str]] | None:
        """Each owner with the name that changed. None if events were lost."""
        data, offset = self.read(), 0
        found: list[tuple[T, str]] = []
        while offset < len(data):
            watch, mask, _, length = _EVENT.unpack_from(data, offset)
            offset += _EVENT.size + length
            if mask & _OVERFLOW:
                return None
            name = os.fsdecode(data[offset - length : offset].rstrip(b"\0"))
            found += [(owner, name) for owner in self.owners.get(watch, ())]
        return found


class FileWatches(Watches[T]):
    def __init__(self, *, enabled: bool) -> None:
        super().__init__(_FILES_SHARE if enabled else 0)
        self._opened: dict[int, int] = {}
        self._touched: set[int] = set()
        self._written: set[int] = set()
        self._has_lost = False

    def drain(self) -> None:
        """Any program that reads the tree fills the queue, so this must be called soon after each event."""
        opened = self._opened
        for watch, mask, _, _ in _EVENT.iter_unpack(self.read()):
            if mask == _OPEN:
                opened[watch] = opened.get(watch, 0) + 1
                continue
            if mask & (_CLOSE_READ | _CLOSE_WRITE) and (count := opened.pop(watch, 0)) > 1:
                opened[watch] = count - 1
            if mask != _CLOSE_READ:
                (self._written if mask & _CLOSE_WRITE else self._touched).add(watch)
                self._has_lost |= bool(mask & _OVERFLOW)

    def open_now(self) -> list[T]:
        return [owner for watch in self._opened for owner in self.owners.get(watch, ())]

    def events(self) -> tuple[dict[T, bool], bool]:
        """Who may have changed, each with whether a writer has closed it. And whether events were lost."""
        self.drain()
        watches = self._touched | self._written | self._opened.keys()
        found = {owner: watch in self._written for watch in watches for owner in self.owners.get(watch, ())}
        has_lost = self._has_lost
        if has_lost:
            self._opened.clear()
        self._touched, self._written, self._has_lost = set(), set(), False
        return found, has_lost
