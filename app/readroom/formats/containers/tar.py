"""Tar archives, plain or compressed.

A later entry replaces an earlier one of its name, so all headers are read first. Data is read only when asked for.
"""

import io
import math
import re
import sys
import tarfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import BinaryIO, cast

from readroom.errors import Unreadable
from readroom.formats.containers.bounds import check_growth
from readroom.formats.containers.compression import after_padding, decompressed, is_compressed
from readroom.formats.containers.member import Member
from readroom.formats.containers.paths import distinct, guessed_names
from readroom.formats.containers.streams import CHUNK, cut_short, refusing, span, stream
from readroom.formats.documents.document import damaged
from readroom.formats.text.charsets import is_utf8
from readroom.limits import MB

_BLOCK = tarfile.BLOCKSIZE
_VOLUME_LABEL, _INCREMENTAL_FOLDER = b"V", b"D"
_KEPT_FOR_LINKS = 32 * MB
_ERRORS = (tarfile.TarError, ValueError, OverflowError, IndexError, RecursionError, OSError)


def members(file: BinaryIO) -> Iterator[Member]:
    packed_size = file.seek(0, io.SEEK_END)
    source = decompressed(file) if is_compressed(file) else file
    entries: list[tarfile.TarInfo] = []
    failure = None
    try:
        for entry in _entries(source, lambda size: check_growth(packed_size, len(entries) + 1, size)):
            if entry.type != _VOLUME_LABEL:
                entries.append(entry)
    except Unreadable as error:
        failure = error
    yield from _members(source, entries)
    if failure:
        raise failure


def _entries(source: BinaryIO, check: Callable[[int], None]) -> Iterator[tarfile.TarInfo]:
    """Archives that were joined end to end are read as one."""
    start: int | None = 0
    while start is not None:
        end = start = start - start % _BLOCK
        source.seek(start)
        with suppress(*_ERRORS), tarfile.TarFile(fileobj=source, encoding="utf-8") as archive:
            while (entry := archive.next()) and entry.size >= 0 and end < archive.offset < sys.maxsize:
                end = archive.offset
                check(end)
                yield entry
        if 0 < start == end and after_padding(source, start + tarfile.RECORDSIZE, check) is None:
            return  # Some writers leave the rest of their buffer after the end mark.
        _expect_end_mark(source, end)
        start = after_padding(source, end + _BLOCK, check)


def _expect_end_mark(source: BinaryIO, position: int) -> None:
    """tarfile stops as quietly at a bad or missing header as at the end mark."""
    try:
        source.seek(position)
    except OSError:  # It is beyond the largest file.
        raise damaged("tar") from None
    mark = source.read(_BLOCK)
    if len(mark) < _BLOCK:
        source.read(1)  # The compression may know better what is wrong.
        raise cut_short() if position else damaged("tar")
    if any(mark):
        raise damaged("tar")


def _names(entries: list[tarfile.TarInfo]) -> list[str]:
    stored = [entry.name.encode(errors="surrogateescape") for entry in entries]
    legacy = [name for name in stored if not is_utf8(name)]
    decoded = dict(zip(legacy, guessed_names(legacy), strict=True)) if legacy else {}
    return [decoded[name] if name in decoded else name.decode() for name in stored]


def _members(source: BinaryIO, entries: list[tarfile.TarInfo]) -> list[Member]:
    if any(entry.type == _INCREMENTAL_FOLDER for entry in entries):
        for entry in entries:  # tarfile takes the access time in such a backup for the start of the name.
            entry.name = re.sub(r"\A[0-7]{11}/", "", entry.name)
    targets: dict[str, tarfile.TarInfo] = {}
    resolved = []
    for entry in entries:
        target = targets.get(entry.linkname, entry) if entry.islnk() else entry
        targets[entry.name] = target
        resolved.append(target)
    linked = {target for entry, target in zip(entries, resolved, strict=True) if target is not entry}

    # Going back in a compressed archive means starting again. So a file is kept, and its hard links come right after.
    @lru_cache(maxsize=1)
    def kept(entry: tarfile.TarInfo) -> bytes:
        return b"".join(_data(source, entry))

    def open_file(entry: tarfile.TarInfo) -> BinaryIO:
        if entry in linked and entry.size <= _KEPT_FOR_LINKS:
            return io.BytesIO(kept(entry))
        return stream(partial(_data, source, entry))

    found = [_member(name, entry, open_file) for name, entry in zip(_names(entries), resolved, strict=True)]
    placed = zip(resolved, distinct(found, last_wins=True), strict=True)
    return [member for _, member in sorted(placed, key=lambda pair: pair[0].offset) if member]


def _member(name: str, entry: tarfile.TarInfo, open_file: Callable[[tarfile.TarInfo], BinaryIO]) -> Member:
    modified = entry.mtime if math.isfinite(entry.mtime) else None
    if entry.isdir() or entry.type == _INCREMENTAL_FOLDER:
        return Member(name, 0, modified, refusing("it is a folder"), is_folder=True)
    if entry.issym():
        return Member(name, 0, modified, refusing("it is a symbolic link, which is not followed in an archive"))
    if entry.islnk():
        return Member(name, 0, modified, refusing("it is a hard link to a file that is not in the archive"))
    if entry.isdev():
        return Member(name, 0, modified, refusing("it is a device or a pipe"))
    return Member(name, entry.size, modified, partial(open_file, entry))


def _data(source: BinaryIO, entry: tarfile.TarInfo) -> Iterator[bytes]:
    """A sparse file stores only the regions between its holes."""
    regions = [(0, entry.size)] if entry.sparse is None else cast(list[tuple[int, int]], entry.sparse)
    stored, position = entry.offset_data, 0
    for start, size in [*(region for region in regions if region[1]), (entry.size, 0)]:
        if not position <= start <= start + size <= entry.size:
            raise damaged("tar")
        for hole in range(position, start, CHUNK):
            yield bytes(min(CHUNK, start - hole))
        yield from span(source, stored, size)
        stored += size
        position = start + size
