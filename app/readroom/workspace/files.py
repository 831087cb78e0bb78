"""An open file or member, and the cache of what was worked out about files: encoding, line index and version.

The cache is never stale. A small file is read on every call and compared with the bytes that the facts came
from. A large one is known by its inode, size and times, and only once those are old enough to move on a write.
"""

import hashlib
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from typing import Self

from readroom import limits
from readroom.errors import Conflict
from readroom.formats import registry
from readroom.formats.text.blocks import BLOCK, BRIEF, Layout
from readroom.processes.event_loop import leave_loop
from readroom.processes.queues import check_wanted
from readroom.storage import streams
from readroom.storage.tree.walker import View

VERSION_DIGITS = 16
_SECOND = 1_000_000_000
_ENTRY_BYTES = 600
_MARK_BYTES = 300


class Facts:
    __slots__ = ("cost", "digest", "is_clean", "layouts", "proof")

    def __init__(self, proof: object, cost: int) -> None:
        self.proof = proof
        self.cost = cost
        self.layouts: dict[object, Layout] = {}  # For each way in which it was read.
        self.digest: str | None = None
        self.is_clean: object = None  # The policy and path under which it was found to hold no secret.


class FactCache:
    def __init__(self, capacity: int = limits.READ_CACHE_BYTES) -> None:
        self.used = 0
        self._capacity = capacity
        self._entries: OrderedDict[tuple[int, int], Facts] = OrderedDict()
        self._lock = threading.Lock()

    def facts(self, status: os.stat_result, data: bytes | None) -> Facts:
        if data is not None:
            fresh = Facts(data, _ENTRY_BYTES + len(data))
        else:
            proof = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            fresh = Facts(proof, min(_ENTRY_BYTES + status.st_size // BLOCK * _MARK_BYTES, self._capacity))
            tick = _SECOND // 4 if status.st_ctime_ns % (_SECOND // 100) else 2 * _SECOND
            if time.time_ns() - status.st_ctime_ns < tick:
                return fresh
        key = (status.st_dev, status.st_ino)
        with self._lock:
            known = self._entries.pop(key, None)
            facts = self._entries[key] = known if known and known.proof == fresh.proof else fresh
            self.used += facts.cost - (known.cost if known else 0)
            while self.used > self._capacity:
                self.used -= self._entries.popitem(last=False)[1].cost
        return facts


class OpenFile:
    """A source of bytes: a file, a kept version, or a member of a container. It owns the descriptor."""

    depth = 0  # How many containers it is inside.

    def __init__(self, descriptor: int, status: os.stat_result, path: str, label: str, cache: FactCache | None) -> None:
        self.descriptor = descriptor
        self.status = status
        self.origin = status  # That of the file in the workspace which it came from.
        self.modified = status.st_mtime
        self.path = path
        self.name = path  # What its format goes by: without .gz, once that has been undone.
        self.label = label
        try:
            if status.st_size > BRIEF:
                leave_loop()
            self._data = os.pread(descriptor, status.st_size, 0) if status.st_size <= BRIEF else None
            self.size = status.st_size if self._data is None else len(self._data)
            self.magic = self.read(0, registry.SIGNATURE_BYTES)
        except BaseException:
            os.close(descriptor)
            raise
        self.facts = cache.facts(status, self._data) if cache else Facts(None, 0)
        self.format = registry.identify(path, self.magic)

    def inner(
        self,
        descriptor: int,
        path: str,
        label: str,
        cache: FactCache | None,
        modified: float | None = None,
        *,
        name: str | None = None,
    ) -> "OpenFile":
        """Something that was unpacked or converted from this file."""
        file = OpenFile(descriptor, os.fstat(descriptor), path, label, cache)
        file.origin, file.depth, file.modified = self.origin, self.depth + 1, modified or self.modified
        if name:
            file.name, file.format = name, registry.identify(name, file.magic)
        return file

    @classmethod
    def at(cls, view: View, path: str, cache: FactCache | None) -> Self:
        with view.find(path) as place:
            return cls(*view.open_file(place), place.path, place.label, cache)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        os.close(self.descriptor)

    def read(self, offset: int, length: int) -> bytes:
        if self._data is not None:
            return self._data[offset : offset + length]
        data = os.pread(self.descriptor, length, offset)
        if len(data) < min(length, self.size - offset):
            raise Conflict(f"{self.label} shrank while it was being read. Read it again.")
        return data

    def whole(self) -> bytes:
        return self.read(0, self.size)

    def digest(self) -> str:
        if self.facts.digest is None:
            if self._data is not None:
                self.facts.digest = hashlib.sha256(self._data).hexdigest()
            else:
                self.facts.digest = streams.digest_of(self._chunks_while_wanted())
        return self.facts.digest

    def _chunks_while_wanted(self) -> Iterator[bytes]:
        for chunk in streams.chunks(self.descriptor):
            check_wanted()
            yield chunk

    def identity(self) -> str:
        """Names the bytes in the cache of conversions."""
        return self.digest() if self.size <= limits.HASHED_BYTES else stamp(self.status)

    def version(self, *, however_large: bool = False) -> str | None:
        return self.digest()[:VERSION_DIGITS] if however_large or self.size <= limits.HASHED_BYTES else None


def identity_of(descriptor: int) -> str:
    """The same as `OpenFile.identity`, worked out afresh."""
    status = os.fstat(descriptor)
    return streams.digest_of(streams.chunks(descriptor)) if status.st_size <= limits.HASHED_BYTES else stamp(status)


def stamp(status: os.stat_result) -> str:
    """Stands in for the version in the ETag of a file that is too large to hash on every request."""
    return "s" + hashlib.sha256(f"{status.st_ino} {status.st_size} {status.st_ctime_ns}".encode()).hexdigest()[:20]
