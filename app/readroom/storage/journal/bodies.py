"""The bytes of a file at some time, wherever they are to be had. Nothing is read until it is needed."""

from collections.abc import Callable, Iterable, Iterator

from readroom.processes.queues import check_wanted
from readroom.storage import streams
from readroom.storage.journal.paths import opened
from readroom.storage.journal.syscalls import Name

Span = Callable[[int, int], Iterable[bytes]]


class Body:
    def __init__(self, size: int, span: Span, digest: str | None = None) -> None:
        self.size = size
        self._span = span
        self._digest = digest

    @classmethod
    def of(cls, data: bytes) -> "Body":
        return cls(len(data), lambda start, end: [data[start:end]])

    def chunks(self) -> Iterator[bytes]:
        for chunk in self._span(0, self.size):
            check_wanted()
            yield chunk

    def whole(self) -> bytes:
        return b"".join(self.chunks())

    def digest(self) -> str:
        self._digest = self._digest or streams.digest_of(self.chunks())
        return self._digest

    def equals(self, other: "Body") -> bool:
        return self.size == other.size and self.digest() == other.digest()

    def part(self, first: int, last: int) -> "Body":
        if first == 0:  # Without a wrapper, or undoing many appends would nest one for each.
            return Body(last, self._span)
        return Body(last - first, lambda start, end: self._span(first + start, first + end))

    def followed_by(self, ending: bytes) -> "Body":
        earlier = self._span
        if isinstance(earlier, _Extended):
            return Body(self.size + len(ending), earlier.with_ending(self.size, ending))
        return Body(self.size + len(ending), _Extended(earlier, self.size, ending))


class _Extended:
    """Flat, however many appends it stands for."""

    def __init__(self, head: Span, head_size: int, ending: bytes) -> None:
        self._head, self._head_size, self._ending = head, head_size, ending

    def with_ending(self, size: int, ending: bytes) -> "_Extended":
        kept = self._ending[: max(size - self._head_size, 0)]
        return _Extended(self._head, min(size, self._head_size), kept + ending)

    def __call__(self, start: int, end: int) -> Iterator[bytes]:
        if start < self._head_size:
            yield from self._head(start, min(end, self._head_size))
        yield self._ending[max(start - self._head_size, 0) : max(end - self._head_size, 0)]


def span_of(name: Name, start: int, end: int) -> Iterator[bytes]:
    with opened(name) as descriptor:
        yield from streams.chunks(descriptor, start, end)


def sliced(chunks: Iterable[bytes], start: int, end: int) -> Iterator[bytes]:
    """It reads them all, so that a check at their end is made."""
    offset = 0
    for chunk in chunks:
        yield chunk[max(start - offset, 0) : max(end - offset, 0)]
        offset += len(chunk)
