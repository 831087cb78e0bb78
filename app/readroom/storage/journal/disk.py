"""The quick half of a change, under the lock: putting what was prepared in its place."""

import contextlib
import errno
import os
import time
from collections.abc import Iterator
from pathlib import Path

from readroom.errors import Outdated
from readroom.names import shown
from readroom.storage import streams
from readroom.storage.journal import attributes, overwriting, syscalls, trees
from readroom.storage.journal.paths import GONE, WRITE_FLAGS, folder_of, opened, opened_folder, parent_of
from readroom.storage.journal.staging import scratch_name
from readroom.storage.journal.steps import LENGTH, Signature, State, Step, changed_on_host, signature
from readroom.storage.journal.syscalls import Lease, Name, rename_without_replacing, status_of
from readroom.storage.journal.versions import Versions
from readroom.storage.tree.root import FOLDER_FLAGS, Root
from readroom.storage.tree.walker import FILE, FOLDER, LINK, kind_of

_LATE_WRITER_SECONDS = 1


def _held_open(path: str) -> Outdated:
    return Outdated(
        f"A program on the host has {shown(path)} open for writing, and what it writes next would be lost. "
        "Nothing was changed. Append to the file instead, or try again when the program has closed it."
    )


def _park(source: Name, parked: Name) -> None:
    try:
        rename_without_replacing(source, parked)
    except OSError as error:
        # An overlay file system, like a container's own, cannot rename a folder that came with its image.
        if error.errno != errno.EXDEV or kind_of(os.lstat(source[1], dir_fd=source[0])) != FOLDER:
            raise
        os.mkdir(parked[1], 0o700, dir_fd=parked[0])
        with opened(source, FOLDER_FLAGS) as old, opened(parked, FOLDER_FLAGS) as new:
            for name in os.listdir(old):
                _park((old, name), (new, name))
        os.rmdir(source[1], dir_fd=source[0])


def set_length(descriptor: int, state: State, versions: Versions) -> None:
    """The descriptor is open for appending."""
    if state.digest:
        streams.write_checked(descriptor, versions.read(state.digest), state.digest)
    else:
        os.ftruncate(descriptor, state.size)
    streams.flush(descriptor)


def finish_folder(name: Name, state: State) -> None:
    with opened(name, FOLDER_FLAGS) as descriptor:
        attributes.give_mode(descriptor, state.mode, owned=attributes.give_owner(descriptor, state.uid, state.gid))
        attributes.give_time(descriptor, state.mtime_ns)


def flush_folders(root: Root, versions: Versions, steps: list[Step]) -> None:
    for path in {folder_of(path) for step in steps if step.kind != LENGTH for path in step.paths}:
        with contextlib.suppress(*GONE), opened_folder(root, path) as descriptor:
            streams.flush(descriptor)
    for kept in {folder_of(step.kept) for step in steps if step.kept}:
        with contextlib.suppress(*GONE), versions.among_deleted(kept) as name, opened(name, FOLDER_FLAGS) as folder:
            streams.flush(folder)


class Disk:
    def __init__(self, root: Root, versions: Versions, markers: Path, change_id: str) -> None:
        self.overwritten: Signature | None = None
        self._root = root
        self._versions = versions
        self._markers = markers
        self._change_id = change_id
        self._swapped: list[tuple[Step, State, Signature]] = []  # With the file that was left at the staged path.

    def verify(self, steps: list[Step]) -> None:
        """That nothing has come between the plan and the lock."""
        for step in steps:
            is_new = step.before is None and not step.respelled
            if step.seen or is_new:
                status = None
                with contextlib.suppress(*GONE), parent_of(self._root, step.path) as name:
                    status = status_of(name)
                if (signature(status) if status else None) != step.seen:
                    raise changed_on_host(step.path)
            if step.surveyed:
                with parent_of(self._root, source := step.moved_from or step.path) as name:
                    # The files of a tree that was copied are looked at last of all, when it has been parked.
                    items = [item for item in step.surveyed if item.kind == FOLDER or not step.parked]
                    if not trees.is_unchanged(name, items):
                        raise changed_on_host(source)

    def apply(self, steps: list[Step]) -> None:
        for step in steps:
            with parent_of(self._root, step.path) as name:
                self._apply(step, name)
        for step in reversed(steps):
            if step.is_plain_folder and step.after and step.after.mode is not None:
                with parent_of(self._root, step.path) as name:
                    finish_folder(name, step.after)
        flush_folders(self._root, self._versions, steps)

    def _apply(self, step: Step, name: Name) -> None:
        folder, last = name
        if step.moved_from is not None:
            self._move(step, step.moved_from, name)
        elif step.after is None and step.kept:
            self._set_aside(step, step.kept, name)
        elif step.after is None:
            os.rmdir(last, dir_fd=folder)
        elif step.kind == LENGTH:
            self._set_length(step, step.after, name)
        elif step.before and step.in_place:
            self._overwrite(step, step.before, step.after, name)
        elif step.before and step.staged:
            with parent_of(self._root, step.staged) as staged:
                self._swap(step, step.before, step.after, staged, name)
        elif step.staged or step.kept:
            self._bring(step, name)
        elif step.kind == LINK:
            os.symlink(step.after.target or "", last, dir_fd=folder)
        else:
            os.mkdir(last, 0o777 if step.after.mode is None else 0o700, dir_fd=folder)

    def _scratch(self, step: Step) -> Name:
        return scratch_name(self._markers, self._change_id, step.position)

    def _bring(self, step: Step, name: Name) -> None:
        if step.staged:
            with parent_of(self._root, step.staged) as staged:
                rename_without_replacing(staged, name)
        if step.kept:
            with self._versions.among_deleted(step.kept) as kept:
                rename_without_replacing(kept, self._scratch(step) if step.staged else name)

    def _park(self, step: Step, parked_path: str, source: Name) -> None:
        with parent_of(self._root, parked_path) as parked:
            _park(source, parked)
            # Out of the host's reach now, so what has not changed yet is in the copy.
            if not trees.is_unchanged(parked, [item for item in step.surveyed if item.kind == FILE]):
                raise changed_on_host(step.moved_from or step.path)

    def _set_aside(self, step: Step, kept_path: str, name: Name) -> None:
        with self._versions.among_deleted(kept_path) as kept:
            if step.parked:
                rename_without_replacing(self._scratch(step), kept)
                self._park(step, step.parked, name)
            else:
                rename_without_replacing(name, kept)
                if step.seen and signature(os.lstat(kept[1], dir_fd=kept[0])) != step.seen:
                    raise changed_on_host(step.path)

    def _move(self, step: Step, source_path: str, name: Name) -> None:
        with parent_of(self._root, source_path) as source:
            if step.parked is None:
                rename_without_replacing(source, name)
                return
            self._park(step, step.parked, source)
        with parent_of(self._root, step.staged or step.parked) as hidden:
            rename_without_replacing(hidden, name)

    @contextlib.contextmanager
    def _leased(self, step: Step, name: Name) -> Iterator[Lease]:
        with opened(name) as descriptor, Lease(descriptor) as lease:
            if lease.has_writers:
                raise _held_open(step.path)
            if signature(os.fstat(descriptor)) != step.seen:
                raise changed_on_host(step.path)
            yield lease

    def _swap(self, step: Step, before: State, after: State, staged: Name, name: Name) -> None:
        """Programs on the host take no lock. An exchange shows afterwards whether one of them came between."""
        new = signature(os.lstat(staged[1], dir_fd=staged[0]))
        with self._leased(step, name) as lease:
            if syscalls.exchange(staged, name):
                if (status := status_of(staged)) is None:  # Some FUSE file systems take it for a plain rename.
                    return
                old = signature(status)
                if old == step.seen and not lease.is_broken():
                    self._swapped.append((step, before, old))
                    return
                syscalls.exchange(staged, name)
                self._swapped.append((step, after, new))
                raise changed_on_host(step.path)
        syscalls.rename(staged, name)  # Only now: network file systems do badly at replacing a file that is open.

    def _overwrite(self, step: Step, before: State, after: State, name: Name) -> None:
        with self._leased(step, name):
            pass  # Opening the file for writing would break our own lease.
        with opened(name, WRITE_FLAGS) as descriptor:
            if signature(os.fstat(descriptor)) != step.seen:
                raise changed_on_host(step.path)
            overwriting.overwrite(descriptor, before.size, self._versions.name_of(after.digest or ""))
            if (status := os.fstat(descriptor)).st_size == after.size:
                self.overwritten = signature(status)

    def _set_length(self, step: Step, after: State, name: Name) -> None:
        with opened(name, WRITE_FLAGS | os.O_APPEND) as descriptor:
            if step.seen and signature(os.fstat(descriptor)) != step.seen:
                raise changed_on_host(step.path)
            set_length(descriptor, after, self._versions)

    def rescue_late_writes(self) -> None:
        """A program that had found a file just as it was swapped out writes to the one that is about to go."""
        for step, state, left in self._swapped:
            with contextlib.suppress(OSError), parent_of(self._root, step.staged or "") as staged:
                self._rescue(step.path, staged, state, left)

    def _rescue(self, path: str, staged: Name, state: State, left: Signature) -> None:
        with opened(staged) as old:
            deadline = time.monotonic() + _LATE_WRITER_SECONDS
            while _has_writers(old) and time.monotonic() < deadline:
                time.sleep(0.002)
            status = os.fstat(old)
            if signature(status) == left or status.st_ino != left[0] or status.st_nlink > 1:
                return
            with parent_of(self._root, path) as name:
                if streams.digest_of(streams.chunks(old, 0, state.size)) != state.digest:
                    syscalls.rename(staged, name)  # It saved the whole file, and did so after us.
                    return
                with opened(name, WRITE_FLAGS | os.O_APPEND) as new:
                    for chunk in streams.chunks(old, state.size):
                        streams.write_all(new, chunk)


def _has_writers(descriptor: int) -> bool:
    with Lease(descriptor) as lease:
        return lease.has_writers
