"""A file, a link, or a folder with all that is in it, handled as one thing."""

import contextlib
import hashlib
import json
import os
import shutil
import stat
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from readroom import limits
from readroom.errors import TooLarge
from readroom.names import joined
from readroom.processes.queues import check_wanted
from readroom.storage import streams
from readroom.storage.journal import attributes
from readroom.storage.journal.paths import GONE, NEW_FILE_FLAGS, is_within, opened
from readroom.storage.journal.syscalls import Name, flush_file_system, status_of
from readroom.storage.tree.root import FOLDER_FLAGS
from readroom.storage.tree.walker import FILE, FOLDER, LINK, kind_of

FLUSHED_ONE_BY_ONE = 64  # With more files than this, the whole file system is flushed once instead.


class Item(NamedTuple):
    """One entry of a tree. Stored by position, so a new field goes last."""

    path: str  # From the top of the tree, which is "".
    kind: str
    size: int
    mode: int
    uid: int | None
    gid: int | None
    mtime_ns: int | None
    inode: int
    links: int
    target: str | None = None
    extended: attributes.Extended | None = None
    digest: str | None = None


class Manifest:
    """The items of a tree, parents first. It is unpacked only when someone looks into it."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed

    @classmethod
    def of(cls, items: list[Item]) -> "Manifest":
        manifest = cls(zlib.compress(json.dumps(items, separators=(",", ":")).encode(), 1))
        manifest.items = items
        return manifest

    @cached_property
    def items(self) -> list[Item]:
        return [Item(*fields) for fields in json.loads(zlib.decompress(self.packed))]


def below(path: str, item: Item) -> str:
    return joined(path, item.path) if item.path else path


def size_of(items: list[Item]) -> int:
    """Hard links to one file count once."""
    return sum({item.inode if item.links > 1 else item.path: item.size for item in items}.values())


def branches(items: list[Item]) -> dict[str, list[Item]]:
    """The tree of each entry in the top folder."""
    found: dict[str, list[Item]] = {}
    for item in items[1:]:
        name, _, rest = item.path.partition("/")
        found.setdefault(name, []).append(item._replace(path=rest))
    return found


def item_of(entry: Name, status: os.stat_result, path: str = "", *, extended: bool = False) -> Item:
    (folder, name), kind = entry, kind_of(status)
    return Item(
        path,
        kind,
        status.st_size if kind == FILE else 0,
        stat.S_IMODE(status.st_mode),
        status.st_uid,
        status.st_gid,
        status.st_mtime_ns,
        status.st_ino,
        status.st_nlink if kind == FILE else 1,
        os.readlink(name, dir_fd=folder) if kind == LINK else None,
        attributes.read_extended(folder, name) if extended else None,
    )


def survey(top: Name, *, extended: bool = False, path: str = "") -> Iterator[tuple[Name, Item]]:
    """Parents first, in order of name. A folder is entered only after it has been yielded."""
    item = item_of(top, os.lstat(top[1], dir_fd=top[0]), path, extended=extended)
    yield top, item
    if item.kind == FOLDER:
        if path.count("/") >= limits.PATH_DEPTH:
            raise TooLarge(f"The folder is more than {limits.PATH_DEPTH} folders deep.")
        with opened(top, FOLDER_FLAGS) as descriptor:
            for child in sorted(os.listdir(descriptor)):
                yield from survey((descriptor, child), extended=extended, path=joined(path, child))


class Descent:
    """Reaches the items of a tree without following a link, keeping open the folders that lead to the last one."""

    def __init__(self, top: Name) -> None:
        self._top = top
        self._open: list[tuple[str, int]] = []

    def __enter__(self) -> "Descent":
        return self

    def __exit__(self, *_: object) -> None:
        for _path, descriptor in self._open:
            os.close(descriptor)

    def to(self, path: str) -> Name:
        if not path:
            return self._top
        folder, _, name = path.rpartition("/")
        while self._open and not is_within(folder, self._open[-1][0]):
            os.close(self._open.pop()[1])
        if not self._open or self._open[-1][0] != folder:
            parent, folder_name = self.to(folder)
            self._open.append((folder, os.open(folder_name, FOLDER_FLAGS, dir_fd=parent)))
        return self._open[-1][1], name


def is_unchanged(top: Name, items: list[Item]) -> bool:
    """A folder's time moves when a name in it comes or goes, so the folders alone show that the names are the same."""
    with contextlib.suppress(*GONE), Descent(top) as tree:
        for item in items:
            status = status_of(tree.to(item.path))
            if not status or (status.st_ino, status.st_mtime_ns) != (item.inode, item.mtime_ns):
                return False
            if item.kind == FILE and status.st_size != item.size:
                return False
        return True
    return False


def looks_the_same(first: Item, second: Item) -> bool:
    if first.kind == second.kind == FILE:
        return (first.size, first.mtime_ns) == (second.size, second.mtime_ns)
    return (first.kind, first.target) == (second.kind, second.target)


def as_private(item: Item) -> Item:
    """For a copy in the state folder, whose manifest has the attributes."""
    return item._replace(mode=0o700 if item.kind == FOLDER else 0o600, uid=None, gid=None, extended=None)


def _give_attributes(descriptor: int, item: Item) -> None:
    owned = attributes.give_owner(descriptor, item.uid, item.gid)
    if item.extended is not None:
        attributes.give_extended(descriptor, item.extended)
    attributes.give_mode(descriptor, item.mode, owned=owned)
    attributes.give_time(descriptor, item.mtime_ns)


def _copy_file(source: Name, target: Name, item: Item, *, flush: bool) -> Item:
    with opened(source) as old, opened(target, NEW_FILE_FLAGS) as new:
        digest = hashlib.sha256()
        for chunk in streams.written(new, streams.chunks(old)):
            check_wanted()
            digest.update(chunk)
        _give_attributes(new, item)
        if flush:
            streams.flush(new)
        status = os.fstat(new)
    return item._replace(size=status.st_size, mtime_ns=status.st_mtime_ns, digest=digest.hexdigest())


def _copy_link(target: Name, item: Item) -> None:
    folder, name = target
    os.symlink(item.target or "", name, dir_fd=folder)
    with contextlib.suppress(OSError):
        if item.uid is not None and item.gid is not None and item.mtime_ns is not None:
            os.utime(name, ns=(item.mtime_ns, item.mtime_ns), dir_fd=folder, follow_symlinks=False)
            os.chown(name, item.uid, item.gid, dir_fd=folder, follow_symlinks=False)


def copy(source: Name, target: Name, items: list[Item]) -> list[Item]:
    """Make the tree that `items` describe, with the bytes at `source`. Returns them with their digests."""
    flush_each = len(items) <= FLUSHED_ONE_BY_ONE
    made: list[Item] = []
    first_names: dict[int, Item] = {}
    with Descent(source) as old, Descent(target) as new, Descent(target) as earlier:
        for item in items:
            folder, name = new.to(item.path)
            if item.kind == FOLDER:
                os.mkdir(name, 0o700, dir_fd=folder)
            elif item.kind == LINK:
                _copy_link((folder, name), item)
            elif (first := first_names.get(item.inode)) and _link(earlier.to(first.path), (folder, name)):
                item = first._replace(path=item.path)
            else:
                item = _copy_file(old.to(item.path), (folder, name), item, flush=flush_each)
                if item.links > 1:
                    first_names[item.inode] = item
            made.append(item)
        for item in reversed(items):
            if item.kind == FOLDER:
                with opened(new.to(item.path), FOLDER_FLAGS) as descriptor:
                    _give_attributes(descriptor, item)
                    if flush_each:
                        streams.flush(descriptor)
                    elif not item.path:
                        flush_file_system(descriptor)
    return made


def _link(old: Name, new: Name) -> bool:
    try:
        os.link(old[1], new[1], src_dir_fd=old[0], dst_dir_fd=new[0], follow_symlinks=False)
    except OSError:  # Some file systems have no hard links.
        return False
    return True


def remove(top: Name) -> None:
    if status := status_of(top):
        if stat.S_ISDIR(status.st_mode):
            shutil.rmtree(top[1], dir_fd=top[0])
        else:
            os.unlink(top[1], dir_fd=top[0])
