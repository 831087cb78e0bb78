"""Changing a file in place while a program on the host may be appending to it."""

import fcntl
import os
import time
from collections.abc import Iterable

from readroom.errors import Conflict, Outdated
from readroom.limits import MB
from readroom.names import shown
from readroom.storage import streams
from readroom.storage.journal.paths import opened, parent_of
from readroom.storage.journal.steps import Signature, signature
from readroom.storage.journal.syscalls import Name
from readroom.storage.tree.root import Root

QUIET_SECONDS = 0.5


class JustWritten(Outdated):
    """No call cuts a file short only if it has not grown, so that is done only to a file that the host leaves alone."""

    def __init__(self, path: str, seen: Signature | None) -> None:
        super().__init__(
            f"{shown(path)} is being written by a program on the host, and shortening it now could lose what that "
            "adds. Nothing was changed. Try again when the program has stopped."
        )
        self._path = path
        self._seen = seen

    def wait(self, root: Root) -> None:
        deadline = time.monotonic() + QUIET_SECONDS
        with parent_of(root, self._path) as (folder, name):
            while time.monotonic() < deadline:
                if signature(os.lstat(name, dir_fd=folder)) != self._seen:
                    raise Conflict(str(self))
                time.sleep(0.01)


def is_quiet(status: os.stat_result) -> bool:
    return abs(time.time() - status.st_mtime) >= QUIET_SECONDS


def _append(descriptor: int, data: bytes) -> tuple[int, int]:
    """Where the bytes that were written start and end."""
    flags = fcntl.fcntl(descriptor, fcntl.F_GETFL)
    fcntl.fcntl(descriptor, fcntl.F_SETFL, flags | os.O_APPEND)
    try:
        count = os.write(descriptor, data)
    finally:
        fcntl.fcntl(descriptor, fcntl.F_SETFL, flags)
    end = os.lseek(descriptor, 0, os.SEEK_CUR)
    return end - count, end


def _write_at(descriptor: int, offset: int, content: Iterable[bytes]) -> None:
    os.lseek(descriptor, offset, os.SEEK_SET)
    for chunk in content:
        streams.write_all(descriptor, chunk)


def overwrite(descriptor: int, old_size: int, source: Name) -> None:
    """Replace the first `old_size` bytes with those of `source`. What the host appends comes to lie after them."""
    with opened(source) as new:
        new_size = os.fstat(new).st_size
        # Room is claimed by appending, which the kernel keeps apart from the host's appends.
        appended, end, claimed = b"", old_size, old_size
        while claimed < new_size:
            start, stop = _append(descriptor, os.pread(new, min(MB, new_size - claimed), claimed))
            appended += b"".join(streams.chunks(descriptor, end, start))
            claimed, end = claimed + stop - start, stop
        _write_at(descriptor, 0, streams.chunks(new))
    _write_at(descriptor, new_size, [appended])
    if new_size < old_size:
        position = new_size
        while (size := os.fstat(descriptor).st_size) > end:
            _write_at(descriptor, position, [b"".join(streams.chunks(descriptor, end, size))])
            position, end = position + size - end, size
        os.ftruncate(descriptor, position)
    streams.flush(descriptor)


def _agree_until(descriptor: int, other: Name, offset: int) -> int:
    """The first offset from `offset` on at which two files differ, or one ends."""
    with opened(other) as second:
        for chunk in streams.chunks(second, offset):
            found = os.pread(descriptor, len(chunk), offset)
            if found != chunk:
                return offset + next((at for at, byte in enumerate(found) if byte != chunk[at]), len(found))
            offset += len(chunk)
    return offset


def take_back(descriptor: int, old: Name, new: Name) -> None:
    """Undo as much of an overwrite as happened, unless the file has since been given a third content."""
    old_size, new_size = os.stat(old[1]).st_size, os.stat(new[1]).st_size
    written = _agree_until(descriptor, new, 0)
    if written >= old_size or _agree_until(descriptor, old, written) >= old_size:
        claimed = _agree_until(descriptor, new, old_size)
        ours = claimed if claimed in (new_size, os.fstat(descriptor).st_size) else old_size
    elif written == new_size:
        ours = new_size
    else:
        return
    if ours != old_size or _agree_until(descriptor, old, 0) < old_size:
        overwrite(descriptor, ours, old)
