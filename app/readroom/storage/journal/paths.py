"""Opening what a step names: paths that hold no links, and that the policy has already passed."""

import contextlib
import errno
import os
from collections.abc import Iterator

from readroom.storage import streams
from readroom.storage.journal.syscalls import Name
from readroom.storage.tree.root import FILE_FLAGS, Root

NEW_FILE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_EXCL
WRITE_FLAGS = FILE_FLAGS | os.O_RDWR
GONE = (FileNotFoundError, NotADirectoryError)


@contextlib.contextmanager
def closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def opened(name: Name, flags: int = FILE_FLAGS, mode: int = 0o600) -> contextlib.AbstractContextManager[int]:
    return closing(os.open(name[1], flags, mode, dir_fd=name[0]))


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def opened_folder(root: Root, path: str) -> contextlib.AbstractContextManager[int]:
    if not root.serves(path):
        raise FileNotFoundError(errno.ENOENT, "No such folder")
    return closing(root.open_path(path))


@contextlib.contextmanager
def parent_of(root: Root, path: str) -> Iterator[tuple[int, str]]:
    folder, _, name = path.rpartition("/")
    with opened_folder(root, folder) as descriptor:
        yield descriptor, name


def content_of(name: Name) -> streams.Content:
    def content() -> Iterator[bytes]:
        with opened(name) as descriptor:
            yield from streams.chunks(descriptor)

    return content


def content_at(root: Root, path: str, offset: int = 0) -> streams.Content:
    def content() -> Iterator[bytes]:
        with parent_of(root, path) as name, opened(name) as descriptor:
            yield from streams.chunks(descriptor, offset)

    return content
