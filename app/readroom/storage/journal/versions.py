"""What is kept for undo: replaced contents as files named by their SHA-256, and deleted things as they were."""

import contextlib
import errno
import hashlib
import os
import tempfile
from collections.abc import Iterator
from typing import BinaryIO

from readroom.errors import Refusal, Unavailable, explain
from readroom.storage import streams
from readroom.storage.journal.paths import GONE, NEW_FILE_FLAGS, opened
from readroom.storage.journal.staging import Staging
from readroom.storage.journal.steps import State
from readroom.storage.journal.syscalls import Name, flush_file_system, status_of
from readroom.storage.journal.trees import FLUSHED_ONE_BY_ONE, Descent
from readroom.storage.state.folder import StateFolder, sync_folder, using_state
from readroom.storage.tree.root import FOLDER_FLAGS

KEEPING = "keep the content for undo"
_SECOND = 1_000_000_000


def damaged() -> Refusal:
    return Unavailable("The stored content for this change is missing or damaged in the state folder.")


class Versions:
    def __init__(self, state: StateFolder) -> None:
        self.folder = state.versions
        self.deleted = state.deleted

    def has(self, digest: str) -> bool:
        return os.path.exists(f"{self.folder}/{digest}")

    def require_room(self, size: int) -> None:
        """Filling the disk to find out would fail everyone else's changes meanwhile."""
        with using_state(KEEPING):
            disk = os.statvfs(self.folder)
        if disk.f_blocks and size > disk.f_bavail * disk.f_frsize:
            raise explain(OSError(errno.ENOSPC, ""), f"{KEEPING} in the server's state folder")

    def store(self, contents: dict[str, tuple[int, streams.Content]], staging: Staging) -> None:
        """Needs no lock. Whoever relies on a content makes sure under the lock that it is still here."""
        missing = {digest: found for digest, found in contents.items() if not self.has(digest)}
        if not missing:
            return
        self.require_room(sum(size for size, _ in missing.values()))
        staging.note_contents(list(missing))
        flush_each = len(missing) <= FLUSHED_ONE_BY_ONE
        with using_state(KEEPING):
            drafts = {digest: staging.scratch(digest) for digest in missing}
            for digest, (_, content) in missing.items():
                with opened(drafts[digest], NEW_FILE_FLAGS) as draft:
                    streams.write_checked(draft, content(), digest)
                    if flush_each:
                        streams.flush(draft)
            if not flush_each:
                with opened((None, str(self.folder)), FOLDER_FLAGS) as folder:
                    flush_file_system(folder)
            for digest, (_, draft_path) in drafts.items():
                os.rename(draft_path, self.folder / digest)
            sync_folder(self.folder)

    def scratch(self) -> BinaryIO:
        """A file with no name, for new content that is too large to hold in memory."""
        with using_state("prepare the new content"):
            return tempfile.TemporaryFile(dir=self.folder, buffering=0)

    def name_of(self, digest: str) -> Name:
        return None, f"{self.folder}/{digest}"

    def read(self, digest: str) -> Iterator[bytes]:
        found = hashlib.sha256()
        with contextlib.suppress(FileNotFoundError), opened(self.name_of(digest)) as descriptor:
            for chunk in streams.chunks(descriptor):
                found.update(chunk)
                yield chunk
        if found.hexdigest() != digest:
            raise damaged()

    @contextlib.contextmanager
    def among_deleted(self, kept: str) -> Iterator[Name]:
        with Descent((None, str(self.deleted))) as tree:
            yield tree.to(kept)

    def holds(self, kept: str) -> bool:
        with contextlib.suppress(*GONE), self.among_deleted(kept) as name:
            return status_of(name) is not None
        return False

    def bytes_of(self, state: State, kept: str | None) -> bytes | None:
        """The content of a file in one state of a step, or None if it is not kept."""
        if state.digest and self.has(state.digest):
            return b"".join(self.read(state.digest))
        if kept is None:
            return None
        try:
            with self.among_deleted(kept) as name, opened(name) as descriptor:
                data = b"".join(streams.chunks(descriptor, 0, state.size))
                mtime_ns = os.fstat(descriptor).st_mtime_ns
        except OSError:
            return None
        # It may have been written since through another hard link. A backup keeps whole seconds only.
        if state.digest:
            return data if hashlib.sha256(data).hexdigest() == state.digest else None
        return data if mtime_ns // _SECOND == (state.mtime_ns or 0) // _SECOND else None
