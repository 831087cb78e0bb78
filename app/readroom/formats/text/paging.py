"""One bounded page of a text. The pages that follow one another add up to the text exactly."""

from typing import NamedTuple

from readroom.errors import Refusal
from readroom.formats.text.blocks import Text
from readroom.formats.text.encodings import utf8_boundary
from readroom.processes.queues import check_wanted
from readroom.units import counted


class Page(NamedTuple):
    """Lines and columns count from 1."""

    text: str
    first_line: int | None  # None for the tail of a file whose lines were not counted.
    last_line: int
    following: tuple[int, int] | None  # The line and column that come next.


def _from(text: Text, line: int, column: int) -> tuple[bytes, int]:
    """The rest of the block that holds a position, and the offset of the next block. Both count from 0."""
    data, offset = text.from_line(line)
    if line and not data and offset >= text.size and line >= text.count_lines():
        raise Refusal(f"offset {line + 1} is past the end: the file has {counted(text.count_lines(), 'line')}.")
    skipped, widths = column, text.layout.widths
    while skipped:
        characters = data.decode(errors="replace")
        if text.newline.decode() in characters[:skipped] or (skipped >= len(characters) and offset >= text.size):
            raise Refusal(f"column {column + 1} is past the end of line {line + 1}.")
        if skipped < len(characters):
            return characters[skipped:].encode(), offset
        skipped -= len(characters)
        while offset in widths and widths[offset][0] <= skipped:
            skipped, offset = skipped - widths[offset][0], widths[offset][1]
        check_wanted()
        data, end = text.block(offset)
        if text.newline not in data and end < text.size:
            widths[offset] = len(data.decode(errors="replace")), end
        offset = end
    return data, offset


def _valid(data: bytes) -> bytes:
    """Replace invalid bytes before measuring, because each grows to three."""
    return data if data.isascii() else data.decode(errors="replace").encode()


def _numbered(data: bytes, newline: bytes, first_line: int, budget: int) -> tuple[bytes, int]:
    """As many numbered lines as fit, and how much of `data` they hold."""
    output, used = bytearray(), 0
    while used < len(data):
        end = data.find(newline, used) + 1 or len(data)
        prefix = b"%6d\t" % first_line
        room = budget - len(output) - len(prefix)
        if end - used > room:
            if not used:
                used = utf8_boundary(data, room)
                output += prefix + data[:used]
            break
        output += prefix + data[used:end]
        used, first_line = end, first_line + 1
    return bytes(output), used


def read_page(text: Text, line: int, column: int, lines: int | None, budget: int, *, numbered: bool = False) -> Page:
    newline = text.newline
    data, offset = _from(text, line - 1, column - 1)
    while len(data) <= budget and offset < text.size:
        more, offset = text.block(offset)
        data += more
    data = _valid(data[: budget + 4])
    wanted = data
    if lines is not None and len(parts := data.split(newline, min(lines, len(data)))) > lines:
        wanted = data[: len(data) - len(parts[-1])]
    if numbered:
        output, used = _numbered(wanted, newline, line, budget)
    else:
        used = len(wanted)
        if used > budget:
            used = wanted.rfind(newline, 0, budget) + 1 or utf8_boundary(wanted, budget)
        output = wanted[:used]
    whole_lines = data.count(newline, 0, used)
    ends_line = data.endswith(newline, 0, used)
    following = None
    if used < len(data):
        following = (line + whole_lines, 1) if ends_line else (line, column + len(data[:used].decode()))
    return Page(output.decode(), line, line + whole_lines - ends_line, following)


def read_tail(text: Text, lines: int, budget: int) -> Page | None:
    """The last lines without counting the ones before them, or None if they do not fit one page."""
    narrow = text.layout.encoding.extends_ascii
    for reach in (4096, 4 * budget):
        offset = max(text.size - reach, text.start)
        # Start on a character: after a line end, or on a multiple of the widest code unit.
        if narrow:
            offset += max(text.read(offset, text.size - offset).find(text.newline), 0)
        else:
            offset -= (offset - text.start) % 4
        data, _ = text.block(offset, text.size - offset)
        parts = data.removesuffix(text.newline).rsplit(text.newline, min(lines, len(data)))
        if len(parts) > lines:
            data = _valid(data[len(parts[0]) + 1 :])
            return Page(data.decode(), None, lines, None) if len(data) <= budget else None
    return None
