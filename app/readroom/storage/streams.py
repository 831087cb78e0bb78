"""File content as a stream of chunks, so that no size of file needs more memory."""

import contextlib
import fcntl
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator

from readroom.errors import Outdated
from readroom.limits import MB

Content = Callable[[], Iterable[bytes]]
# Another writer's flush may wait for all that is unflushed on the same disk.
FLUSH_BYTES = 32 * MB


def chunks(descriptor: int, offset: int = 0, end: int | None = None) -> Iterator[bytes]:
    # Up to the size it has now: a log that keeps growing would never end.
    size = os.fstat(descriptor).st_size if end is None else end
    while offset < size and (chunk := os.pread(descriptor, min(MB, size - offset), offset)):
        offset += len(chunk)
        yield chunk


def digest_of(content: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in content:
        digest.update(chunk)
    return digest.hexdigest()


def flush(descriptor: int) -> None:
    """On macOS, fsync leaves the data in the drive's own cache. Some of its file systems offer nothing more."""
    if hasattr(fcntl, "F_FULLFSYNC"):
        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def written(descriptor: int, content: Iterable[bytes]) -> Iterator[bytes]:
    """Write each chunk, and pass it on."""
    unflushed = 0
    for chunk in content:
        write_all(descriptor, chunk)
        unflushed += len(chunk)
        if unflushed >= FLUSH_BYTES:
            flush(descriptor)
            unflushed = 0
        yield chunk


def write_checked(descriptor: int, content: Iterable[bytes], digest: str | None) -> None:
    """Write content that must have this digest."""
    if digest_of(written(descriptor, content)) != digest:
        raise Outdated("A file changed on the host while it was being copied. Nothing was changed. Try again.")
