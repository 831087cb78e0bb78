"""What Linux offers beyond POSIX, each with the nearest thing that other systems have."""

import contextlib
import ctypes
import errno
import fcntl
import os
import re
import signal
import stat
import sys
from functools import cache, lru_cache
from pathlib import Path

from readroom.policy.rules import OWN_MARK

Name = tuple[int | None, str]  # An open folder and a name in it, or None and a path in the state folder.

_LIBC = ctypes.CDLL(None, use_errno=True)
_AT_FDCWD = -100
_RENAME_NOREPLACE, _RENAME_EXCHANGE = 1, 2
_CAP_FOWNER = 1 << 3
# NFS and SMB refuse a lease whenever their server has not delegated the file, which says nothing about writers.
_NETWORK_FILE_SYSTEMS = (0x6969, 0xFF534D42, 0xFE534D42)


def status_of(name: Name) -> os.stat_result | None:
    try:
        return os.lstat(name[1], dir_fd=name[0])
    except (FileNotFoundError, NotADirectoryError):
        return None


def rename(old: Name, new: Name) -> None:
    os.rename(old[1], new[1], src_dir_fd=old[0], dst_dir_fd=new[0])


def _rename_with(flag: int, old: Name, new: Name) -> bool:
    """False if the system or the file system does not have this kind of rename."""
    if not hasattr(_LIBC, "renameat2"):
        return False
    old_folder, new_folder = (_AT_FDCWD if folder is None else folder for folder, _ in (old, new))
    if _LIBC.renameat2(old_folder, os.fsencode(old[1]), new_folder, os.fsencode(new[1]), flag) == 0:
        return True
    number = ctypes.get_errno()
    if number in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        return False
    raise OSError(number, os.strerror(number))


def exchange(first: Name, second: Name) -> bool:
    return _rename_with(_RENAME_EXCHANGE, first, second)


def rename_without_replacing(old: Name, new: Name) -> None:
    if _rename_with(_RENAME_NOREPLACE, old, new):
        return
    if _linked(old, new):
        os.unlink(old[1], dir_fd=old[0])
    # Folders cannot be linked, nor files on some file systems, and there only a look first can guard the name.
    elif status_of(new):
        raise FileExistsError(errno.EEXIST, "File exists")
    else:
        rename(old, new)


def _linked(old: Name, new: Name) -> bool:
    with contextlib.suppress(OSError):
        # In a sticky folder, a link to another user's file can be made but never removed.
        if new[0] is None or may_remove(os.fstat(new[0]), os.lstat(old[1], dir_fd=old[0]).st_uid):
            os.link(old[1], new[1], src_dir_fd=old[0], dst_dir_fd=new[0], follow_symlinks=False)
            return True
    return False


def on_one_mount(first: int, second: int) -> bool:
    """Of two folders. Two mounts of one disk share a device number, but refuse even to rename what is not there."""
    try:
        rename((first, f"{OWN_MARK}-absent"), (second, f"{OWN_MARK}-absent"))
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
    return os.fstat(first).st_dev == os.fstat(second).st_dev


def mount_points() -> frozenset[str]:
    """The host paths of mounted folders and files."""
    try:
        with open("/proc/self/mountinfo", "rb", buffering=0) as file:
            return _mounted_in(file.readall())
    except OSError:
        return frozenset()


@lru_cache(maxsize=1)
def _mounted_in(table: bytes) -> frozenset[str]:
    escaped = re.compile(rb"\\([0-7]{3})")
    paths = (line.split(b" ")[4] for line in table.splitlines())
    return frozenset(os.fsdecode(escaped.sub(lambda code: bytes([int(code[1], 8)]), path)) for path in paths)


@cache
def _overrides_ownership() -> bool:
    with contextlib.suppress(OSError):
        if found := re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text()):
            return bool(int(found[1], 16) & _CAP_FOWNER)
    return os.geteuid() == 0


def may_remove(folder: os.stat_result, owner: int | None) -> bool:
    """Whether the sticky bit lets this process take an entry of `owner`'s out of a folder."""
    return not folder.st_mode & stat.S_ISVTX or os.geteuid() in (folder.st_uid, owner) or _overrides_ownership()


def flush_file_system(descriptor: int) -> None:
    """One flush for many files."""
    if not hasattr(_LIBC, "syncfs"):
        os.sync()
    elif _LIBC.syncfs(descriptor):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


class Lease:
    """Tells whether any program has a file open for writing, and holds up those that open it so from now on.

    It takes a descriptor that is open for reading only, and ends with it. Only the file's owner or root can have one.
    """

    def __init__(self, descriptor: int) -> None:
        self.has_writers = False
        self._descriptor = descriptor
        self._held = False
        if sys.platform == "linux":
            try:
                fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # The usual SIGIO would end the process.
                fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
                self._held = True
            except OSError as error:
                self.has_writers = error.errno == errno.EAGAIN and not _is_on_network(descriptor)

    def is_broken(self) -> bool:
        return self._held and fcntl.fcntl(self._descriptor, fcntl.F_GETLEASE) != fcntl.F_RDLCK

    def __enter__(self) -> "Lease":
        return self

    def __exit__(self, *_: object) -> None:
        # Closing is not enough while a child that is just starting still holds a copy of the descriptor.
        if self._held:
            with contextlib.suppress(OSError):
                fcntl.fcntl(self._descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)


def _is_on_network(descriptor: int) -> bool:
    facts = (ctypes.c_ulong * 32)()
    return _LIBC.fstatfs(descriptor, facts) != 0 or facts[0] in _NETWORK_FILE_SYSTEMS
