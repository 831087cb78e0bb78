"""The temporary files of an upload or a change: in the workspace, on the disk where they will stay, or in the state.

Each staging holds a lock on a marker in the state folder, which lists where its files are. An unlocked marker means
that its process died.
"""

import contextlib
import fcntl
import hashlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from readroom.names import joined
from readroom.policy.rules import OWN_MARK
from readroom.storage import streams
from readroom.storage.journal import trees
from readroom.storage.journal.paths import GONE, NEW_FILE_FLAGS, content_at, content_of, opened_folder, parent_of
from readroom.storage.journal.syscalls import Name
from readroom.storage.state.folder import using_state
from readroom.storage.tree.root import Root

TEMPORARY = f"{OWN_MARK}-"


def scratch_name(markers: Path, staging_id: str, label: object) -> Name:
    return None, f"{markers}/{staging_id}.{label}"


class StagedFile:
    def __init__(self, descriptor: int, path: str | None, content: streams.Content) -> None:
        self.path = path  # None if it is in the state folder.
        self.content = content
        self.size = 0
        self.hash = hashlib.sha256()
        self._descriptor: int | None = descriptor

    def write(self, data: bytes) -> None:
        if self._descriptor is not None:
            streams.write_all(self._descriptor, data)
            self.hash.update(data)
            self.size += len(data)
            if self.size % streams.FLUSH_BYTES < len(data):
                streams.flush(self._descriptor)

    def close(self, *, flush: bool) -> None:
        if self._descriptor is not None:
            if flush:  # Now, so that the change lock is not held while it reaches the disk.
                streams.flush(self._descriptor)
            os.close(self._descriptor)
            self._descriptor = None


class Staging:
    def __init__(self, root: Root, markers: Path, staging_id: str | None = None) -> None:
        self.id = staging_id or secrets.token_hex(6)
        self.contents: list[str] = []  # The digests that it added to the versions.
        self._root = root
        self._markers = markers
        self._marker_path = f"{markers}/{self.id}"
        # A used marker is kept for the next, because making a file is a tenth of what a small edit costs.
        self._spare = f"{markers.parent}/spare-marker{OWN_MARK}"
        self._marker: int | None = None
        self._names: dict[str, list[str]] = {}  # By folder.
        self._first_folder: tuple[str, int] | None = None  # Held open, in case the host moves it during an upload.
        self._scratches: list[Name] = []
        self._is_taken_over = False

    def _note(self, entries: list[str]) -> None:
        with using_state("record the change"):
            while self._marker is None:
                with contextlib.suppress(FileNotFoundError):
                    os.rename(self._spare, self._marker_path)
                self._marker = os.open(self._marker_path, os.O_WRONLY | os.O_CREAT, 0o600)
                fcntl.flock(self._marker, fcntl.LOCK_EX)
                if not os.fstat(self._marker).st_nlink:  # It was taken for abandoned before it was locked.
                    os.close(self._marker)
                    self._marker = None
            streams.write_all(self._marker, b"".join(os.fsencode(entry) + b"\0" for entry in entries))

    def note_contents(self, digests: list[str]) -> None:
        self._note(digests)
        self.contents += digests

    def path_in(self, folder: str) -> str:
        """A new hidden path. Whatever is there at the end is removed."""
        if folder not in self._names:
            self._note([folder + "/"])
            self._first_folder = self._first_folder or (folder, self._root.open_path(folder))
        names = self._names.setdefault(folder, [])
        names.append(f"{TEMPORARY}{self.id}-{len(names)}")
        return joined(folder, names[-1])

    def scratch(self, label: object) -> Name:
        """The same in the state folder."""
        self._note([])
        self._scratches.append(scratch_name(self._markers, self.id, label))
        return self._scratches[-1]

    def new_file(self, folder: str, *, private: bool) -> StagedFile:
        path = self.path_in(folder)
        with parent_of(self._root, path) as (parent, name):
            descriptor = os.open(name, NEW_FILE_FLAGS, 0o600 if private else 0o666, dir_fd=parent)
        return StagedFile(descriptor, path, content_at(self._root, path))

    def new_scratch_file(self) -> StagedFile:
        name = self.scratch(len(self._scratches))
        with using_state("receive the upload"):
            return StagedFile(os.open(name[1], NEW_FILE_FLAGS, 0o600), None, content_of(name))

    def _opened(self, folder: str) -> contextlib.AbstractContextManager[int]:
        if self._first_folder and self._first_folder[0] == folder:
            return contextlib.nullcontext(self._first_folder[1])
        return opened_folder(self._root, folder)

    def remove(self) -> None:
        """If this fails the marker stays, and the maintainer tries again."""
        with contextlib.suppress(OSError):
            for folder, names in self._names.items():
                with contextlib.suppress(*GONE), self._opened(folder) as descriptor:
                    for name in names:
                        trees.remove((descriptor, name))
            for scratch in self._scratches:
                trees.remove(scratch)
            if self._marker is not None:
                self._drop_marker(self._marker)

    def _drop_marker(self, marker: int) -> None:
        if self._is_taken_over:
            os.unlink(self._marker_path)
        else:
            os.ftruncate(marker, 0)
            os.rename(self._marker_path, self._spare)

    def close(self) -> None:
        for descriptor in (self._marker, self._first_folder and self._first_folder[1]):
            if descriptor:
                os.close(descriptor)
        self._marker = self._first_folder = None

    def _take_over(self) -> None:
        """Raises if its process is alive."""
        self._is_taken_over = True
        self._marker = os.open(self._marker_path, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(self._marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for entry in filter(None, os.fsdecode(b"".join(streams.chunks(self._marker))).split("\0")):
            if not entry.endswith("/"):
                self.contents.append(entry)
                continue
            with contextlib.suppress(*GONE), opened_folder(self._root, entry[:-1]) as folder:
                self._names[entry[:-1]] = [name for name in os.listdir(folder) if name.startswith(TEMPORARY + self.id)]
        self._scratches = [(None, str(path)) for path in self._markers.glob(f"{self.id}.*")]

    @classmethod
    def abandoned(cls, root: Root, markers: Path) -> Iterator["Staging"]:
        with using_state("look for abandoned uploads"):
            found = {name.partition(".")[0] for name in os.listdir(markers)}
        for staging_id in filter(None, found):
            with contextlib.closing(cls(root, markers, staging_id)) as staging:
                try:
                    staging._take_over()
                except OSError:
                    continue
                yield staging
