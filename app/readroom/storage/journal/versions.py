"""Old file contents, kept as files named by their SHA-256. Only the holder of the change lock adds or removes one."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from readroom.errors import Unavailable
from readroom.storage import streams
from readroom.storage.state.folder import sync_folder, using_state


class Versions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._draft = folder / "draft"

    def has(self, digest: str) -> bool:
        return (self._folder / digest).exists()

    def store(self, contents: Iterable[tuple[str, streams.Content]]) -> None:
        added = False
        for digest, content in contents:
            with using_state("keep the content for undo"):
                if not self.has(digest):
                    with open(self._draft, "wb", buffering=0) as draft:
                        streams.write_checked(draft.fileno(), content(), digest)
                    os.rename(self._draft, self._folder / digest)
                    added = True
        if added:
            with using_state("keep the content for undo"):
                sync_folder(self._folder)

    def scratch(self) -> BinaryIO:
        """A file with no name, for new content that is too large to hold in memory."""
        with using_state("prepare the new content"):
            return tempfile.TemporaryFile(dir=self._folder, buffering=0)

    def read(self, digest: str) -> Iterator[bytes]:
        found = hashlib.sha256()
        with contextlib.suppress(FileNotFoundError), open(self._folder / digest, "rb", buffering=0) as file:
            for chunk in streams.chunks(file.fileno()):
                found.update(chunk)
                yield chunk
        if found.hexdigest() != digest:
            raise Unavailable("The stored content for this change is missing or damaged in the state folder.")

    def remove(self, digests: Iterable[str]) -> None:
        with using_state("remove old content"):
            for name in (self._draft.name, *digests):
                (self._folder / name).unlink(missing_ok=True)
