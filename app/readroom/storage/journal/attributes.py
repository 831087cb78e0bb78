"""Owners, modes, times and extended attributes, of which access control lists are two."""

import base64
import contextlib
import os
import stat

Extended = dict[str, str]  # The values are in base64.
_LISTS = ("system.posix_acl_access", "system.posix_acl_default")
_UNSUPPORTED = (OSError, AttributeError)  # Not every file system has them, nor Python on macOS.


def read_extended(folder: int | None, name: str) -> Extended:
    # Python cannot ask by folder and name, and opening each file would cost several times as much.
    path = name if folder is None else f"/proc/self/fd/{folder}/{name}"
    try:
        keys = os.listxattr(path, follow_symlinks=False)
    except _UNSUPPORTED:
        return {}
    found = {}
    for key in keys:
        if key != "security.capability":  # It is granted to one content, and the kernel drops it on a write.
            with contextlib.suppress(OSError):
                found[key] = base64.b64encode(os.getxattr(path, key, follow_symlinks=False)).decode()
    return found


def give_extended(descriptor: int, extended: Extended) -> None:
    with contextlib.suppress(*_UNSUPPORTED):
        for key in os.listxattr(descriptor):
            if key in _LISTS and key not in extended:  # Inherited from the folder.
                os.removexattr(descriptor, key)
    # The lists come last, because they may take away the right to set the others.
    for key in sorted(extended, key=lambda key: key in _LISTS):
        with contextlib.suppress(*_UNSUPPORTED):
            os.setxattr(descriptor, key, base64.b64decode(extended[key]))


def give_owner(descriptor: int, uid: int | None, gid: int | None) -> bool:
    """False if the server's user may not."""
    status = os.fstat(descriptor)
    if uid is None or gid is None or (uid, gid) == (status.st_uid, status.st_gid):
        return True
    try:
        os.fchown(descriptor, uid, gid)
    except OSError:
        with contextlib.suppress(OSError):
            os.fchown(descriptor, -1, gid)
        return False
    return True


def give_mode(descriptor: int, mode: int | None, *, owned: bool) -> None:
    if mode is not None:
        if not owned and stat.S_ISREG(os.fstat(descriptor).st_mode):  # It would run as the server's user.
            mode &= ~(stat.S_ISUID | stat.S_ISGID)
        with contextlib.suppress(PermissionError):  # Some file systems have no modes.
            os.fchmod(descriptor, mode)


def give_time(descriptor: int, mtime_ns: int | None) -> None:
    if mtime_ns is not None:
        with contextlib.suppress(PermissionError):  # Only the owner may.
            os.utime(descriptor, ns=(mtime_ns, mtime_ns))
