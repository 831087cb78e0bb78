"""Uploads in progress: temporary files in the workspace, on the disk where they will stay.

Each upload holds a lock on a marker in the state folder. An unlocked marker means that its process died.
"""

import contextlib
import fcntl
import hashlib
import os
import secrets
from pathlib import Path

from readroom.names import joined
from readroom.policy.rules import OWN_MARK
from readroom.storage import streams
from readroom.storage.journal.disk import GONE, NEW_FILE_FLAGS, opened_folder
from readroom.storage.state.folder import using_state
from readroom.storage.tree.root import Root


def _name(marker: Path, index: int) -> str:
    return f"{OWN_MARK}-{marker.name}-{index}"


def _remove_files(folder: int, marker: Path) -> None:
    """Last first, so that an interruption leaves them numbered from 0 still."""
    count = 0
    while os.access(_name(marker, count), os.F_OK, dir_fd=folder):
        count += 1
    for index in reversed(range(count)):
        os.unlink(_name(marker, index), dir_fd=folder)


class StagedFile:
    def __init__(self, descriptor: int, path: str) -> None:
        self.path = path
        self.size = 0
        self.hash = hashlib.sha256()
        self._descriptor: int | None = descriptor

    def write(self, data: bytes) -> None:
        if self._descriptor is not None:
            streams.write_all(self._descriptor, data)
            self.hash.update(data)
            self.size += len(data)

    def close(self, *, flush: bool) -> None:
        if self._descriptor is not None:
            if flush:  # Now, so that the change lock is not held while gigabytes reach the disk.
                os.fsync(self._descriptor)
            os.close(self._descriptor)
            self._descriptor = None


class Staging:
    def __init__(self, root: Root, markers: Path, folder: str) -> None:
        self.files: list[StagedFile] = []
        self._folder_path = folder
        self._marker = markers / secrets.token_hex(8)
        with contextlib.ExitStack() as self._cleanup:
            self._folder = self._cleanup.enter_context(opened_folder(root, folder))
            with using_state("record the upload"):
                marker = self._cleanup.enter_context(open(self._marker, "xb", buffering=0))
                self._cleanup.callback(self._marker.unlink, missing_ok=True)
                fcntl.flock(marker, fcntl.LOCK_EX)
                streams.write_all(marker.fileno(), os.fsencode(folder + "/"))
            self._cleanup.callback(_remove_files, self._folder, self._marker)
            self._cleanup = self._cleanup.pop_all()

    def add(self, *, private: bool) -> StagedFile:
        name = _name(self._marker, len(self.files))
        descriptor = os.open(name, NEW_FILE_FLAGS, 0o600 if private else 0o666, dir_fd=self._folder)
        self.files.append(StagedFile(descriptor, joined(self._folder_path, name)))
        return self.files[-1]

    def close(self) -> None:
        with self._cleanup:
            for file in self.files:
                file.close(flush=False)


def remove_abandoned(root: Root, markers: Path) -> None:
    with using_state("look for abandoned uploads"):
        found = list(markers.iterdir())
    for marker in found:
        with contextlib.suppress(OSError), open(marker, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path = os.fsdecode(file.read())
            # Without its last slash, the marker was cut off before any file was made.
            if path.endswith("/"):
                with contextlib.suppress(*GONE), opened_folder(root, path[:-1]) as folder:
                    _remove_files(folder, marker)
            marker.unlink()
