"""File content as a stream of chunks, so that no size of file needs more memory."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator

from readroom.errors import Conflict
from readroom.limits import MB

Content = Callable[[], Iterable[bytes]]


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


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def write_checked(descriptor: int, content: Iterable[bytes], digest: str | None) -> None:
    """Write content that must have this digest, and flush it to the disk."""

    def written() -> Iterator[bytes]:
        for chunk in content:
            write_all(descriptor, chunk)
            yield chunk

    if digest_of(written()) != digest:
        raise Conflict("A file changed on the host while it was being copied. Nothing was changed. Try again.")
    os.fsync(descriptor)
