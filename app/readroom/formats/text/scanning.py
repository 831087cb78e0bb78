"""The matches in one text, from either end, in constant memory. Only a chunk that may match is masked and searched."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from readroom import limits
from readroom.formats.text.chunks import Chunk, Chunks
from readroom.formats.text.patterns import Pattern, Spans
from readroom.limits import MB

_PIECE = 4 * MB  # A longer line is searched in pieces that overlap.
_WHOLE_LINE = 240
_CLIPPED_LINE = 200


class Resume(NamedTuple):
    """Where to pick a text up again: at `line`, which is found by reading on from a known place."""

    line: int = 0
    offset: int = 0
    line_at_offset: int = 1


def _clip(line: bytes, start: int = 0, end: int = 0, *, column_known: bool = False) -> str:
    if len(line) <= _WHOLE_LINE or len(text := line.decode(errors="replace")) <= _WHOLE_LINE:
        return line.decode(errors="replace")
    column = len(line[:start].decode(errors="replace"))
    lead = max(_CLIPPED_LINE - (end - start), 40) // 2
    first = max(min(column - lead, len(text) - _CLIPPED_LINE), 0)
    last = first + _CLIPPED_LINE
    clip = ("…" if first > 0 else "") + text[first:last] + ("…" if last < len(text) else "")
    return f"{clip} (column {column + 1})" if column_known else clip


class _Window:
    """What is searched at once: a chunk or a piece of a long line, and any more that a match may run into."""

    def __init__(self, chunks: Chunks, chunk: Chunk, data: bytes, *, starts_in_line: bool = False) -> None:
        self.data = data
        self.starts_in_line = starts_in_line
        self.line_count = chunks.lines_in(chunk)
        self._neighbours = {-1: chunks.lines_back_from(chunk.start), 1: chunks.lines_from(chunk.end)}
        self._read: dict[int, list[bytes]] = {-1: [], 1: []}

    @cached_property
    def lines(self) -> list[bytes]:
        return self.data.split(b"\n")

    def line(self, index: int) -> bytes | None:
        """The index may lie before or after the chunk. None beyond the text."""
        if 0 <= index < self.line_count:
            return self.lines[index]
        side, distance = (-1, -index - 1) if index < 0 else (1, index - self.line_count)
        read = self._read[side]
        read.extend(islice(self._neighbours[side], max(distance + 1 - len(read), 0)))
        return read[distance] if distance < len(read) else None


class Hit(NamedTuple):
    at: Resume
    window: _Window
    start: int  # These two count bytes from the start of the first line.
    end: int

    def _matched_lines(self) -> list[bytes]:
        lines, first = self.window.lines, self.at.line - self.at.line_at_offset
        last, reached = first, len(lines[first]) + 1
        while reached < self.end:
            last += 1
            reached += len(lines[last]) + 1
        return lines[first : last + 1]

    @property
    def last_line(self) -> int:
        return self.at.line + len(self._matched_lines()) - 1

    @property
    def end_in_last_line(self) -> int:
        return self.end - sum(len(line) + 1 for line in self._matched_lines()[:-1])

    @property
    def first_text(self) -> bytes:
        return self.window.lines[self.at.line - self.at.line_at_offset]

    @property
    def position(self) -> int:
        """How many characters of the first line come before the match."""
        return len(self.first_text[: self.start].decode(errors="replace"))

    def lines(self, context: int) -> list[tuple[int, str]]:
        """By number, and clipped if they are long."""
        lines = []
        for number in range(self.at.line - context, self.last_line + context + 1):
            line = self.window.line(number - self.at.line_at_offset)
            if line is not None and number == self.at.line:
                lines.append((number, _clip(line, self.start, self.end, column_known=not self.window.starts_in_line)))
            elif line is not None:
                lines.append((number, _clip(line)))
        return lines

    def values(self, pattern: Pattern) -> set[bytes]:
        """What the groups hold in each match that starts in the first line."""
        first = self.first_text
        data = b"\n".join([*self._matched_lines(), b""]) if pattern.spans_lines else first
        return {_value(data, spans) for spans in pattern.matches(data) if spans[0][0] <= len(first)}


def _value(data: bytes, spans: Spans) -> bytes:
    """Several groups are joined with spaces, without those that lie inside another."""
    parts, reached = [], 0
    for start, end in spans[1:]:
        if reached <= start < end:
            parts.append(data[start:end])
            reached = end
    return b" ".join(parts)


class Scanner:
    def __init__(self, chunks: Chunks, pattern: Pattern) -> None:
        self._chunks = chunks
        self._pattern = pattern
        self._reach = limits.MATCH_BYTES * chunks.unit if pattern.spans_lines else 0

    def forwards(self, resume: Resume) -> Iterator[Hit | Resume]:
        """Between its hits, it reports how far it has come."""
        line, taken = resume.line_at_offset, (resume.line, 0)
        for chunk in self._chunks.forwards(self._chunks.start_of_line(resume.offset)):
            if line > max(taken[0], resume.line_at_offset):
                yield Resume(line, chunk.start, line)
            hit = None
            first_line, column = (taken[0] - line, taken[1]) if taken[0] >= line else (0, 0)
            for window, index, start, end in self._matches(chunk, first_line, column):
                yield (hit := Hit(Resume(line + index, chunk.start, line), window, start, end))
            if hit and self._reach:
                taken = (hit.last_line, hit.end_in_last_line)
            if chunk.end < self._chunks.text.size:
                line += self._chunks.lines_in(chunk)

    def backwards(self, end: int, wanted: int, is_late: Callable[[], bool]) -> Iterator[Hit | None]:
        """None says that the time is up.

        Hits wait for their numbers until there are as many as wanted, so that only the rest is read to count lines.
        """
        waiting: list[Hit] = []
        line, end_line = 0, None  # Lines count from the one at `end`, until its number is known.
        for chunk in self._chunks.backwards(self._chunks.end_of_line(end - 1)):
            line -= self._chunks.lines_in(chunk)
            for window, index, start, stop in reversed(list(self._matches(chunk, None))):
                waiting.append(Hit(Resume(line + index, chunk.start, line), window, start, stop))
            is_at_start = chunk.start == self._chunks.text.start
            must_stop = not is_at_start and is_late()
            if waiting and (end_line or is_at_start or must_stop or len(waiting) >= wanted):
                end_line = end_line or self._chunks.line_at(chunk.start) - line
                for hit in waiting:
                    yield hit._replace(
                        at=Resume(hit.at.line + end_line, hit.at.offset, hit.at.line_at_offset + end_line)
                    )
                waiting = []
            if must_stop:
                yield None

    def _matches(
        self, chunk: Chunk, first_line: int | None, column: int = 0
    ) -> Iterator[tuple[_Window, int, int, int]]:
        """Those from this place in the chunk on. With None, from where the matches before the chunk end."""
        if chunk.stored is None:
            if not (first_line or column):
                yield from islice(self._in_long_line(chunk), 1)
            return
        stored = self._chunks.stored(chunk.start, chunk.end + self._reach) if self._reach else chunk.stored
        if not self._may_match(stored):
            return
        window = _Window(self._chunks, chunk, self._chunks.shown(chunk.start, chunk.start + len(stored)))
        before, position = b"", 0
        if first_line is None and self._reach and chunk.start > self._chunks.text.start:
            before = self._chunks.shown(max(chunk.start - self._reach, self._chunks.text.start), chunk.start)
        elif first_line or column:
            position = sum(len(line) + 1 for line in window.lines[:first_line]) + column
        lines_before = before.count(b"\n")
        for index, start, end in self._pattern.lines(before + window.data, position):
            if index - lines_before >= window.line_count:
                break
            if index >= lines_before:
                yield window, index - lines_before, start, end

    def _may_match(self, stored: bytes, *, whole_lines: bool = True) -> bool:
        if self._chunks.text.layout.encoding.extends_ascii and self._pattern.lacks_literal(stored):
            return False
        return self._pattern.may_match(self._chunks.unmasked(stored), whole_lines=whole_lines)

    def _in_long_line(self, chunk: Chunk) -> Iterator[tuple[_Window, int, int, int]]:
        overlap = limits.MATCH_BYTES * self._chunks.unit
        for start in range(chunk.start, chunk.end, _PIECE):
            end = min(start + _PIECE + overlap, chunk.end + self._reach)
            if not self._may_match(self._chunks.stored(start, end), whole_lines=False):
                continue
            # A later piece starts a little early and is searched from its second byte, so that ^ does not match.
            starts_in_line = start > chunk.start
            data = self._chunks.shown(start - 4 if starts_in_line else start, end)
            for index, first, last in islice(self._pattern.lines(data, int(starts_in_line)), 1):
                is_cut = end < chunk.end and last == len(data) and first > len(data) - limits.MATCH_BYTES
                if index == 0 and not is_cut:
                    yield _Window(self._chunks, chunk, data, starts_in_line=starts_in_line), 0, first, last
