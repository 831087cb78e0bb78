"""Following a growing log, through partial lines and rotation. A mark holds its own position, so nothing is kept."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from readroom.errors import Refusal
from readroom.formats.registry import decompressed_name
from readroom.formats.text.blocks import BLOCK, Text
from readroom.formats.text.masking import count_masks
from readroom.names import joined, suffix
from readroom.storage.tree.walker import FILE
from readroom.telemetry.calls import note_read
from readroom.workspace.content import Content, Contents, Form
from readroom.workspace.cursor import Cursor
from readroom.workspace.fingerprint import anchor

_COPIES_TRIED = 30
_STAMP = r"[._-](\d[\dT:._-]*)"
_COUNTER_DIGITS = 3


class _Mark(NamedTuple):
    inode: int
    offset: int
    anchor: int

    @classmethod
    def at(cls, content: Content, offset: int) -> Self:
        return cls(content.file.origin.st_ino % 2**32, offset, anchor(content.text, offset))

    def __str__(self) -> str:
        return str(Cursor(self, ""))

    def fits(self, content: Content) -> bool:
        return 0 <= self.offset <= content.text.size and self.anchor == anchor(content.text, self.offset)

    def is_in(self, content: Content) -> bool:
        return self.inode == content.file.origin.st_ino % 2**32 and self.fits(content)


@dataclass
class Added:
    text: str = ""
    mark: str = ""
    has_more: bool = False
    masks: int = 0
    rotated_to: list[str] = field(default_factory=list)  # The older copies that were gone through.
    is_replaced: bool = False  # And no older copy was found.


def _last_line_end(text: Text, start: int, end: int) -> int:
    """The offset after the last line end between two offsets, or `start` if there is none."""
    newline = text.newline.decode().encode(text.layout.encoding.codec)
    end -= (end - start) % len(newline)
    for stop in range(end, start, -BLOCK):
        first = max(stop - BLOCK, start)
        data = text.read(first, stop - first)
        found = data.rfind(newline)
        while found > 0 and found % len(newline):
            found = data.rfind(newline, 0, found + len(newline) - 1)
        if found >= 0:
            return first + found + len(newline)
    return start


def mark_at_end(content: Content) -> str:
    """A last line that is still being written will be given again, whole."""
    return str(_Mark.at(content, _last_line_end(content.text, content.text.start, content.text.size)))


def _take(content: Content, offset: int, room: int, added: Added, *, is_growing: bool) -> bool:
    """Add the lines from an offset on, and move the mark. False if they do not all fit."""
    text = content.text
    offset = max(offset, text.start)
    end = _last_line_end(text, offset, text.size) if is_growing else text.size
    data, stop, reach = b"", offset, room
    while offset < end and reach > 4:
        stop = end if end - offset <= reach else _last_line_end(text, offset, offset + reach)
        if stop == offset and added.text:
            break
        data, stop = text.block(offset, stop - offset or reach)  # A line longer than the result comes in pieces.
        if len(data.decode(errors="replace").encode()) < room:
            break
        data, stop, reach = b"", offset, reach * 2 // 3
    lines = data.decode(errors="replace")
    if lines and stop == end and not data.endswith(text.newline):
        lines += "\n"
    if lines:
        note_read(content.file.path)
    added.text += lines
    added.masks += count_masks(lines) if content.has_masked else 0
    added.mark, added.has_more = str(_Mark.at(content, stop)), stop < end
    return stop >= end


def _older_copies(contents: Contents, path: str) -> list[str]:
    """Like app.log.1, app.log.2.gz, app.log-20270104 and app.2027-01-04.log. The newest first."""
    folder_path, _, name = path.rpartition("/")
    stem = name[: len(name) - len(suffix(name))]
    pattern = re.compile(f"{re.escape(name)}{_STAMP}|{re.escape(stem)}{_STAMP}{re.escape(name[len(stem) :])}")
    view = contents.view
    with view.find(folder_path) as place, view.open_folder(place) as folder:
        names = [entry.name for entry in view.scan(folder) if entry.kind == FILE]
    stamps = {other: found[1] or found[2] for other in names if (found := pattern.fullmatch(decompressed_name(other)))}
    # A counter rises with age, and a date falls.
    counted = sorted((other for other in stamps if _is_counter(stamps[other])), key=lambda other: int(stamps[other]))
    dated = sorted((other for other in stamps if not _is_counter(stamps[other])), key=stamps.__getitem__, reverse=True)
    return [joined(folder_path, other) for other in counted[:_COPIES_TRIED] + dated[:_COPIES_TRIED]]


def _is_counter(stamp: str) -> bool:
    return stamp.isdecimal() and len(stamp) <= _COUNTER_DIGITS


def _series(path: str) -> str:
    return re.sub(r"\d+", "0", decompressed_name(path))


@contextlib.contextmanager
def _opened(contents: Contents, path: str, encoding: str | None) -> Iterator[Content]:
    with contents.open(path) as file, contents.read(file, Form(encoding)) as content:
        if content.source.format:
            raise Refusal(f"after is for text files, such as logs, and {file.label} is not one.")
        yield content


def _rotated_copies(contents: Contents, path: str, encoding: str | None, mark: _Mark) -> list[str]:
    """The copy that holds the mark, and those that were rotated after it."""
    copies = _older_copies(contents, path)
    for index, copy in enumerate(copies):
        with contextlib.suppress(Refusal), _opened(contents, copy, encoding) as content:
            if mark.is_in(content) or (mark.anchor and mark.fits(content)):
                return [other for other in reversed(copies[: index + 1]) if _series(other) == _series(copy)]
    return []


def read_added(contents: Contents, path: str, encoding: str | None, after: str, budget: int) -> Added:
    mark, added = _Mark(*Cursor.parse(after, 3).numbers), Added()
    offset = mark.offset
    with _opened(contents, path, encoding) as current:
        if not mark.is_in(current):
            added.rotated_to = (
                [] if current.file.depth else _rotated_copies(contents, current.file.path, encoding, mark)
            )
            added.is_replaced = not (added.rotated_to or mark.fits(current))
        for copy in added.rotated_to:
            with _opened(contents, copy, encoding) as content:
                if not _take(content, offset, budget - len(added.text.encode()), added, is_growing=False):
                    return added
            offset = 0
        _take(current, 0 if added.is_replaced else offset, budget - len(added.text.encode()), added, is_growing=True)
    return added
