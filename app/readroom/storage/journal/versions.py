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
from readroom.storage.journal.bodies import Body, sliced, span_of
from readroom.storage.journal.paths import GONE, NEW_FILE_FLAGS, opened
from readroom.storage.journal.staging import Staging
from readroom.storage.journal.steps import LENGTH, State
from readroom.storage.journal.syscalls import Name, flush_file_system, status_of
from readroom.storage.journal.trees import FLUSHED_ONE_BY_ONE, Descent
from readroom.storage.state.folder import StateFolder, sync_folder, using_state
from readroom.storage.tree.root import FOLDER_FLAGS
from readroom.storage.tree.walker import FILE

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

    def body_of(self, state: State, kept: str | None = None) -> Body | None:
        """The content of a file in one state of a step, or what an append added. None if it is not kept."""
        if digest := state.digest:
            with contextlib.suppress(FileNotFoundError):
                size = os.stat(self.folder / digest).st_size if state.kind == LENGTH else state.size
                if self.has(digest):
                    return Body(size, lambda start, end: sliced(self.read(digest), start, end), digest)
        return self._deleted_body(state, kept) if kept and state.kind == FILE else None

    def _deleted_body(self, state: State, kept: str) -> Body | None:
        def span(start: int, end: int) -> Iterator[bytes]:
            with self.among_deleted(kept) as name:
                yield from span_of(name, start, end)

        # It may have been written since through another hard link. A backup keeps whole seconds only.
        with contextlib.suppress(OSError), self.among_deleted(kept) as name:
            body, status = Body(state.size, span), os.lstat(name[1], dir_fd=name[0])
            if state.digest:
                return body if body.digest() == state.digest else None
            if (status.st_size, status.st_mtime_ns // _SECOND) == (state.size, (state.mtime_ns or 0) // _SECOND):
                return body
        return None
