"""A FUSE file system like a memory stick's: it ignores case, has short names, no hard links and only a plain rename.

Run as a program, it shows one folder at another. While a file `faults` lies beside the first, a rename to any of the
names in it fails. While a file `careless` does, a rename's flags are ignored, as some real file systems do.
"""

import errno
import os
import sys
from pathlib import Path

import mfusepy

LONGEST_NAME = 143


class PlainDisk(mfusepy.Operations):
    use_ns = True

    def __init__(self, folder):
        self._folder = folder

    def _real(self, path):
        real = self._folder
        for name in filter(None, path.split("/")):
            if len(name) > LONGEST_NAME:
                raise mfusepy.FuseOSError(errno.ENAMETOOLONG)
            real /= next((known for known in os.listdir(real) if known.lower() == name.lower()), name)
        return real

    def getattr(self, path, fh=None):
        status = os.lstat(self._real(path)) if fh is None or fh == 0 else os.fstat(fh)
        facts = {f"st_{name}": getattr(status, f"st_{name}") for name in ("ino", "mode", "nlink", "size", "uid", "gid")}
        return facts | {"st_mtime": status.st_mtime_ns, "st_ctime": status.st_ctime_ns}

    def readdir(self, path, fh):
        return [(entry.name, {"st_ino": entry.inode()}, 0) for entry in os.scandir(self._real(path))]

    def open(self, path, flags):
        return os.open(self._real(path), os.O_RDWR)

    def create(self, path, mode, flags=None):
        return os.open(self._real(path), os.O_RDWR | os.O_CREAT, mode)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        return os.close(fh)

    def chmod(self, path, mode):
        return os.chmod(self._real(path), mode)

    def utimens(self, path, times=None):
        return os.utime(self._real(path), ns=times)

    def mkdir(self, path, mode):
        return os.mkdir(self._real(path), mode)

    def rmdir(self, path):
        return os.rmdir(self._real(path))

    def unlink(self, path):
        return os.unlink(self._real(path))

    def rename(self, old, new):
        faults = self._folder.with_name("faults")
        if faults.exists() and os.path.basename(new) in faults.read_text().split():
            raise mfusepy.FuseOSError(errno.EIO)
        return os.rename(self._real(old), self._real(new))


class Mount(mfusepy.FUSE):
    def rename_fuse_3(self, old, new, flags):
        if flags and not Path(sys.argv[1]).with_name("careless").exists():
            return -errno.EINVAL
        return super().rename_fuse_3(old, new, flags)


if __name__ == "__main__":
    uncached = {"attr_timeout": 0, "entry_timeout": 0, "negative_timeout": 0}
    Mount(PlainDisk(Path(sys.argv[1])), sys.argv[2], foreground=True, nothreads=True, use_ino=True, **uncached)
