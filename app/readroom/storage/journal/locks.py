"""The lock that belongs to the workspace itself, for processes that share no state."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import PurePath

from readroom.storage.tree.root import Root


class WorkspaceLock:
    """A lock on each served folder, and a shared one on those above it, which another process may be serving."""

    def __init__(self, root: Root) -> None:
        kinds = {above: fcntl.LOCK_SH for host in root.hosts.values() for above in PurePath(host).parents}
        kinds |= {PurePath(host): fcntl.LOCK_EX for host in root.hosts.values()}
        self._folders = [(str(folder), kinds[folder]) for folder in sorted(kinds)]  # One order, so no deadlock.

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        descriptors: list[int] = []
        try:
            for folder, kind in self._folders:
                with contextlib.suppress(OSError):  # It cannot be read, or its file system has no locks.
                    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                    # A folder that is mounted twice would wait for itself.
                    is_held = any(os.path.sameopenfile(descriptor, other) for other in descriptors)
                    descriptors.append(descriptor)
                    if not is_held:
                        fcntl.flock(descriptor, kind)
            yield
        finally:
            for descriptor in descriptors:
                # Closing is not enough while a child that is just starting still holds a copy of the descriptor.
                with contextlib.suppress(OSError):
                    fcntl.flock(descriptor, fcntl.LOCK_UN)
                os.close(descriptor)
