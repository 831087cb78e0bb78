"""Old file contents, kept as files named by their SHA-256. Only the holder of the change lock adds or removes one."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from readroom.errors import Unavailable
from readroom.storage import streams
from readroom.storage.state import sync_folder, using_state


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

    def read(self, digest: str) -> Iterator[bytes]:
        try:
            with open(self._folder / digest, "rb", buffering=0) as file:
                yield from streams.chunks(file.fileno())
        except FileNotFoundError:
            raise Unavailable("The stored content for this change is missing from the state folder.") from None

    def remove(self, digests: Iterable[str]) -> None:
        with using_state("remove old content"):
            for name in (self._draft.name, *digests):
                (self._folder / name).unlink(missing_ok=True)
