"""The jobs that turn a file into other bytes: its text, its members, what is inside it. They run in child processes.

Each reads the file `source`, writes to the file `target`, and returns a summary.
"""

import importlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple, Self

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats.containers.bounds import check_growth, check_size
from readroom.formats.containers.member import Member
from readroom.formats.documents.document import PAGE, Bookmark, Document, Grid, Place
from readroom.units import size_text


@dataclass
class Summary:
    """What is known about converted text. `Document` explains the fields that it shares."""

    places: list[Place] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    bookmarks: list[Bookmark] = field(default_factory=list)
    scanned_pages: list[int] = field(default_factory=list)  # Those that OCR has not read.
    recognized_pages: list[int] = field(default_factory=list)  # Those in which it found text.
    left_out: list[str] = field(default_factory=list)
    has_marks: bool = False  # Of pending changes or comments, which may interrupt a phrase.

    @property
    def is_printed(self) -> bool:
        """Whether the text is in pages, where a line may end anywhere in a phrase."""
        return bool(self.places) and self.places[0].kind == PAGE

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        rows = {"places": Place, "grids": Grid, "bookmarks": Bookmark}
        typed: dict[str, Any] = {name: [row(*item) for item in stored[name]] for name, row in rows.items()}
        return cls(**stored | typed)


class Entry(NamedTuple):
    """A `Member` as it is listed."""

    path: str
    size: int
    modified: float | None
    is_folder: bool
    displaced_from: str | None

    @classmethod
    def of(cls, member: Member) -> Self:
        return cls(member.path, member.size, member.modified, member.is_folder, member.displaced_from)


def read_all(descriptor: int) -> bytes:
    return os.pread(descriptor, min(os.fstat(descriptor).st_size, limits.DOCUMENT_BYTES), 0)


def _module(name: str) -> Any:
    return importlib.import_module(f"readroom.formats.{name}")


def _write(target: int, text: str) -> None:
    with open(target, "wb", closefd=False) as file:
        file.write(text.replace("\0", "").encode(errors="replace"))


def convert(source: int, target: int, module: str, function: str, *arguments: object) -> Summary:
    document: Document = getattr(_module(module), function)(read_all(source), *arguments)
    if len(document.text) > limits.CONVERTED_BYTES:
        raise TooLarge(f"it holds more than {size_text(limits.CONVERTED_BYTES)} of text")
    _write(target, document.text)
    has_marks = any(mark in document.text for mark in ("{++", "{--", "{==", "{>>"))
    return Summary(
        document.places, document.grids, document.bookmarks, document.scanned_pages, [], document.left_out, has_marks
    )


def recognize(source: int, target: int, page: int) -> Summary:
    _write(target, _module("documents.ocr").read_page(read_all(source), page))
    return Summary()


def members(source: int, module: str) -> Iterator[Member]:
    """A container's members, within the limits."""
    packed_size = os.fstat(source).st_size
    with open(source, "rb", closefd=False) as file:
        file.seek(0)
        total = 0
        for count, member in enumerate(_module(module).members(file), 1):
            total += member.size
            check_growth(packed_size, count, total)
            yield member


def list_members(source: int, target: int, module: str) -> Summary:
    entries, summary = [], Summary()
    try:
        for member in members(source, module):
            entries.append(Entry.of(member))
    except Unreadable as refusal:
        if not entries:
            raise
        summary.left_out.append(_the_rest(refusal))
    _write(target, json.dumps(entries))
    return summary


def _the_rest(refusal: Unreadable) -> str:
    return f"the rest, because {str(refusal).partition('.')[0]}"


def _copy(stream: BinaryIO, target: int, packed_size: int) -> None:
    size = 0
    with open(target, "wb", closefd=False) as file:
        while chunk := stream.read(limits.MB):
            size += len(chunk)
            check_size(size)
            check_growth(packed_size, 1, size)
            file.write(chunk)


def copy_member(member: Member, target: int) -> None:
    check_size(member.size)
    with member.open() as stream:
        _copy(stream, target, member.size)


def extract(source: int, target: int, module: str, path: str) -> Summary:
    for member in members(source, module):
        if member.path == path:
            copy_member(member, target)
            return Summary()
    raise Unreadable("it is no longer in its container")


def decompress(source: int, target: int, module: str) -> Summary:
    """A log that is still being compressed, or was cut off, gives what it has."""
    with open(source, "rb", closefd=False) as file:
        try:
            _copy(_module(module).decompressed(file), target, os.fstat(source).st_size)
        except Unreadable as refusal:
            if not os.fstat(target).st_size:
                raise
            return Summary(left_out=[_the_rest(refusal)])
    return Summary()
