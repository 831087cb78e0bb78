"""How far each file system can be trusted to tell of a change."""

import contextlib
import os
import re
import select
from enum import Enum, auto
from pathlib import Path

_TABLE = "/proc/self/mountinfo"
_LOCAL = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"}
_REMOTE = {"nfs", "nfs4", "ceph", "virtiofs"}
_COARSE_TICK_NS = 10_000_000


class Trust(Enum):
    LOCAL = auto()  # Every write goes through this kernel and moves a file's change time.
    REMOTE = auto()  # The change time moves, but only opening a file fetches it.
    NONE = auto()  # As on FAT and most FUSE mounts, which have no true change time.


class Mounts:
    def __init__(self) -> None:
        self._by_device: dict[int, Trust] = {}
        self._changes = select.poll()
        with contextlib.suppress(OSError):
            self._table = open(_TABLE, "rb")  # noqa: SIM115
            self._changes.register(self._table, select.POLLPRI)

    def have_changed(self) -> bool:
        if changed := bool(self._changes.poll(0)):
            self._by_device.clear()
        return changed

    def trust(self, host_path: str, status: os.stat_result) -> Trust:
        if status.st_dev not in self._by_device:
            try:
                self._by_device[status.st_dev] = trust_in(Path(_TABLE).read_bytes(), host_path)
            except OSError:
                self._by_device[status.st_dev] = Trust.REMOTE if status.st_ctime_ns % _COARSE_TICK_NS else Trust.NONE
        return self._by_device[status.st_dev]


def trust_in(table: bytes, host_path: str) -> Trust:
    kind, longest = "", -1
    for line in table.splitlines():
        point = re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), line.split()[4]).rstrip(b"/") + b"/"
        if os.fsencode(host_path + "/").startswith(point) and len(point) >= longest:
            kind, longest = line.partition(b" - ")[2].split()[0].decode(), len(point)
    if kind in _LOCAL:
        return Trust.LOCAL
    return Trust.REMOTE if kind in _REMOTE else Trust.NONE
