"""The matching lines of one text, with their context, in constant memory."""

from collections.abc import Iterator
from typing import NamedTuple

from readroom.formats.text.blocks import Text, count_line_ends
from readroom.formats.text.patterns import Pattern
from readroom.limits import KB, MB

_CHUNK = 1 * MB
_LONGEST_LINE = 4 * MB  # A longer one is searched in pieces that overlap.
_OVERLAP = 64 * KB
_WHOLE_LINE = 240
_CLIPPED_LINE = 200


class Resume(NamedTuple):
    """Where to pick a text up again: at `line`, which is found by reading on from a known place."""

    line: int = 0
    offset: int = 0
    line_at_offset: int = 1


class Hit(NamedTuple):
    """A match and its context, by line number. With no lines, it only reports how far the scan has come."""

    at: Resume
    lines: list[tuple[int, str]]


def _clip(line: bytes, start: int = 0, end: int = 0, *, column_known: bool = False) -> str:
    if len(line) <= _WHOLE_LINE or len(text := line.decode(errors="replace")) <= _WHOLE_LINE:
        return line.decode(errors="replace")
    column = len(line[:start].decode(errors="replace"))
    lead = max(_CLIPPED_LINE - (end - start), 40) // 2
    first = max(min(column - lead, len(text) - _CLIPPED_LINE), 0)
    last = first + _CLIPPED_LINE
    clip = "…" * (first > 0) + text[first:last] + "…" * (last < len(text))
    return f"{clip} (column {column + 1})" if column_known else clip


class _Chunk(NamedTuple):
    data: bytes  # Lines joined by LF.
    at: Resume
    continues: bool  # It starts inside a very long line.
    unfinished: bool  # It ends inside one.


def _chunks(text: Text, resume: Resume) -> Iterator[_Chunk]:
    offset, line, newline = max(resume.offset, text.start), resume.line_at_offset, text.newline
    known, carry, continues = (offset, line), b"", False
    while offset < text.size:
        block_start = (offset, line)
        data, offset = text.block(offset, _CHUNK)
        data = carry + data
        cut = len(data) if offset >= text.size and not data.endswith(newline) else data.rfind(newline)
        if cut < 0 and len(data) > _LONGEST_LINE:
            yield _Chunk(data, Resume(line, *known), continues, True)
            carry, continues = data[-_OVERLAP:], True
        elif cut < 0:
            carry = data
        else:
            data, carry = data[:cut], data[cut + 1 :]
            if b"\r" in data:
                data = data.replace(b"\r\n" if newline == b"\n" else b"\r", b"\n").removesuffix(b"\r")
            yield _Chunk(data, Resume(line, *known), continues, False)
            if offset < text.size or carry:
                line += count_line_ends(data, b"\n") + 1
            known, continues = block_start, False
            if offset >= text.size and carry:
                yield _Chunk(carry, Resume(line, *known), False, False)


def scan(text: Text, pattern: Pattern, context: int, resume: Resume) -> Iterator[Hit]:
    shown = resume.line_at_offset if resume.offset > text.start else 0  # That line may be only partly there.
    wanted = resume.line
    held: Hit | None = None  # Waits for the context that follows it.
    earlier: list[bytes] = []
    for data, at, continues, unfinished in _chunks(text, resume):
        if held is None and at.line > max(wanted, 1):
            yield Hit(at, [])
        lines: list[bytes] = data.split(b"\n") if held else []
        for index, start, end in pattern.lines(data, int(continues)):
            number = at.line + index
            if number < wanted or (unfinished and end == len(data) and start > len(data) - _OVERLAP):
                continue
            lines = lines or data.split(b"\n")
            if held:
                last = min(held.at.line + context, number - 1)
                held.lines.extend((n, _clip(lines[n - at.line])) for n in range(shown + 1, last + 1))
                shown = max(shown, last)
                yield held
            before = range(max(shown + 1, number - context, at.line - len(earlier)), number)
            held = Hit(
                at._replace(line=number),
                [(n, _clip((lines if n >= at.line else earlier)[n - at.line])) for n in before],
            )
            held.lines.append((number, _clip(lines[index], start, end, column_known=bool(index) or not continues)))
            shown, wanted = number, number + 1
        if held and not unfinished:
            last = min(held.at.line + context, at.line + len(lines) - 1)
            held.lines.extend((n, _clip(lines[n - at.line])) for n in range(shown + 1, last + 1))
            shown = max(shown, last)
            if last == held.at.line + context:
                yield held
                held = None
        if context and not unfinished:
            earlier = (earlier + data.rsplit(b"\n", context)[-context:])[-context:]
    if held:
        yield held
