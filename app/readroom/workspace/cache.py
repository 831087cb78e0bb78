"""What conversions made, in the state folder. An entry is a file of bytes, and its summary beside it in JSON."""

import contextlib
import json
import os
import secrets
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats.conversion import Summary
from readroom.storage.state.folder import using_state

_HOUR = 3600
_IN_USE_SECONDS = 120
_RETRY_SECONDS = 24 * _HOUR  # A conversion that ran out of time or memory may have met a busy machine.


class ConversionCache(NamedTuple):
    folder: Path

    def open(self, key: str) -> tuple[int, Summary] | None:
        """The bytes, which the caller closes, and their summary. A failure that is remembered is raised again."""
        try:
            with open(f"{self.folder}/{key}.json", "rb") as file:
                stored, age = json.load(file), time.time() - os.fstat(file.fileno()).st_mtime
                if "unreadable" in stored:
                    raise Unreadable(stored["unreadable"])
                if "too_large" in stored:
                    if age < _RETRY_SECONDS:
                        raise TooLarge(stored["too_large"])
                    return None
                if age > _HOUR:
                    with contextlib.suppress(OSError):
                        os.utime(file.fileno())  # Keeps it from being evicted.
            descriptor = os.open(f"{self.folder}/{key}", os.O_RDONLY)
        except (FileNotFoundError, ValueError):
            return None
        # Nothing here is flushed to the disk, so a crash may have cut the bytes short.
        if os.fstat(descriptor).st_size != stored["size"]:
            os.close(descriptor)
            return None
        return descriptor, Summary.from_json(stored["summary"])

    def store(self, key: str, make: Callable[[int], Summary]) -> int:
        """Keep what `make` writes to a descriptor, or its failure, so that no search tries a bad file again."""
        draft = self.folder / secrets.token_hex(8)
        with using_state("keep the converted text"), contextlib.ExitStack() as cleanup:
            descriptor = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
            cleanup.callback(os.close, descriptor)
            cleanup.callback(draft.unlink, missing_ok=True)
            stored: dict[str, object]
            size = 0
            try:
                summary = make(descriptor)
                size = os.fstat(descriptor).st_size
                stored = {"summary": vars(summary), "size": size}
                draft.rename(self.folder / key)
            except Unreadable as refusal:
                stored = {"unreadable": str(refusal)}
            except TooLarge as refusal:
                stored = {"too_large": str(refusal)}
            draft.write_text(json.dumps(stored))
            draft.rename(self.folder / f"{key}.json")
            return size

    def scratch(self) -> int:
        """A file with no name."""
        with using_state("unpack a file"), tempfile.TemporaryFile(dir=self.folder) as file:
            return os.dup(file.fileno())

    def evict(self, capacity: int = limits.CONVERSION_CACHE_BYTES) -> None:
        """Remove the entries that were used longest ago."""
        with contextlib.suppress(OSError), os.scandir(self.folder) as listing:  # Another process may be doing the same.
            files = {item.name: item.stat() for item in listing}
            used = {name: files.get(name + ".json", status).st_mtime for name, status in files.items()}
            for name in sorted(files, key=lambda name: (-used[name], name)):
                capacity -= max(files[name].st_size, files[name].st_blksize)
                if capacity < 0 and used[name] < time.time() - _IN_USE_SECONDS:
                    (self.folder / name).unlink()
