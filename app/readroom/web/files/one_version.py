"""Reading part of a file in chunks that all come from one version of it. A file that only grows can be read."""

import os
import zlib

from readroom.errors import Conflict
from readroom.limits import KB, MB
from readroom.workspace.files import OpenFile

_ENDING_BYTES = 64 * KB


class OneVersion:
    """Each method blocks."""

    def __init__(self, file: OpenFile, span: range) -> None:
        self.offsets = span[::MB]
        self._file = file
        self._span = span
        self._ending: bytes | None = None
        self._checksum = 0

    def _read(self, offset: int) -> bytes:
        return self._file.read(offset, min(MB, self._span.stop - offset))

    def _read_ending(self) -> bytes:
        length = min(_ENDING_BYTES, self._file.size)
        return self._file.read(self._file.size - length, length)

    def chunk(self, offset: int) -> bytes:
        """In the order of `offsets`. The last is withheld if the file was rewritten, so the client sees a failure."""
        if self._ending is None:
            self._ending = self._read_ending()
        data = self._read(offset)
        self._checksum = zlib.crc32(data, self._checksum)
        if self._was_rewritten(thoroughly=offset == self.offsets[-1]):
            raise Conflict(f"{self._file.label} changed while it was being downloaded. Download it again.")
        return data

    def _was_rewritten(self, *, thoroughly: bool) -> bool:
        then, now = self._file.status, os.fstat(self._file.descriptor)
        if (now.st_size, now.st_mtime_ns, now.st_ctime_ns) == (then.st_size, then.st_mtime_ns, then.st_ctime_ns):
            return False
        if now.st_size <= then.st_size and now.st_mtime_ns != then.st_mtime_ns:
            return True
        # It may only have been added to, renamed or unlinked. Its bytes tell.
        return self._read_ending() != self._ending or (thoroughly and self._checksum_now() != self._checksum)

    def _checksum_now(self) -> int:
        checksum = 0
        for offset in self.offsets:
            checksum = zlib.crc32(self._read(offset), checksum)
        return checksum
