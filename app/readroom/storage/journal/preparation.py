"""The slow half of a change, which needs no lock: keeping what it replaces, and writing what it brings beside it.

Nothing that a caller can see changes here, so a full disk or a missing permission is met before anything has moved.
"""

import contextlib
import errno
import os
from collections.abc import Callable, Iterator
from functools import cached_property

from readroom import limits
from readroom.errors import Conflict, Refusal
from readroom.names import shown
from readroom.processes.queues import check_wanted
from readroom.storage import streams
from readroom.storage.journal import attributes, overwriting, syscalls, trees
from readroom.storage.journal.history import path_and_above
from readroom.storage.journal.paths import (
    NEW_FILE_FLAGS,
    WRITE_FLAGS,
    content_at,
    folder_of,
    opened,
    opened_folder,
    parent_of,
)
from readroom.storage.journal.staging import Staging
from readroom.storage.journal.steps import LENGTH, Signature, State, Step, changed_on_host, state_of
from readroom.storage.journal.syscalls import Name
from readroom.storage.journal.trees import Item, Manifest
from readroom.storage.journal.versions import KEEPING, Versions, damaged
from readroom.storage.state.folder import using_state
from readroom.storage.tree.root import FOLDER_FLAGS, Root
from readroom.storage.tree.walker import FILE, FOLDER

READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)
COUNTED_BYTES = limits.MB  # In a larger file, an append is known by its offset alone.


def fill(descriptor: int, state: State, content: streams.Content | None, replaced: Name | None) -> bool:
    """Give a new file its content and attributes. False if it replaces a file whose owner it cannot have."""
    owned = attributes.give_owner(descriptor, state.uid, state.gid)
    if replaced:
        if not owned:
            return False
        attributes.give_extended(descriptor, attributes.read_extended(*replaced))
    if content:
        streams.write_checked(descriptor, content(), state.digest)
    attributes.give_mode(descriptor, state.mode, owned=owned)
    attributes.give_time(descriptor, state.mtime_ns)
    return True


class Preparation:
    def __init__(self, root: Root, versions: Versions, staging: Staging, weigh: Callable[[int], None]) -> None:
        self.by_copying = False  # A rename that looked possible was refused.
        self.known_quiet: Signature | None = None
        self.was_quiet = False
        self.digests: list[str] = []  # The contents that the change relies on.
        self.passing: set[str] = set()  # Where the change makes, moves or removes a folder, in any of its stages.
        self._root = root
        self._versions = versions
        self._staging = staging
        self._weigh = weigh
        self._prepared = 0
        self._flush_each = True

    @cached_property
    def mount_points(self) -> set[str]:
        """As paths of the workspace."""
        below = tuple(host.rstrip("/") + "/" for host in self._root.hosts.values())
        return {self._root.path_of(host) or "" for host in syscalls.mount_points() if host.startswith(below)}

    def prepare(self, steps: list[Step]) -> None:
        self.passing |= {step.path for step in steps if step.is_plain_folder}
        self._flush_each = len(steps) <= trees.FLUSHED_ONE_BY_ONE
        for step in steps:
            check_wanted()
            step.position, self._prepared = self._prepared, self._prepared + 1
            if step.before is None:
                self._require_name_fits(step.path)
            if step.moved_from is not None:
                self._prepare_move(step, step.moved_from)
            elif step.manifest and step.after is None:
                self._prepare_removal(step, step.manifest.items)
            elif step.manifest and step.copied_from is not None:
                self._prepare_copy(step, step.copied_from, step.manifest.items)
            elif step.manifest and step.kept:
                self._prepare_return(step, step.kept, step.manifest.items)
            elif step.kind == FILE and step.after:
                self._prepare_file(step, step.after)
            elif step.kind == LENGTH and step.before and step.before.size <= COUNTED_BYTES and step.content:
                existing = b"".join(content_at(self._root, step.path)())
                step.before = step.before._replace(copies=existing.count(b"".join(step.content())))
        if not self._flush_each:
            self._flush({folder_of(step.staged) for step in steps if step.staged})
        contents = {digest: (size, content) for step in steps for digest, size, content in self._to_keep(step)}
        self._weigh(sum(size for size, _ in contents.values()))
        self._versions.store(contents, self._staging)
        self.digests = list(contents)

    def _flush(self, folders: set[str]) -> None:
        devices = set()
        for folder in folders:
            with opened_folder(self._root, folder) as descriptor:
                if (device := os.fstat(descriptor).st_dev) not in devices:
                    devices.add(device)
                    syscalls.flush_file_system(descriptor)

    def _to_keep(self, step: Step) -> Iterator[tuple[str, int, streams.Content]]:
        before, after = step.before, step.after
        if step.manifest:
            return
        # An append is kept as the bytes it adds.
        start = min(before.size, after.size) if before and after and step.kind == LENGTH else 0
        if before and before.digest:
            yield before.digest, before.size - start, content_at(self._root, step.path, start)
        # Otherwise new content is needed only to show a diff.
        is_source = step.kind == LENGTH or step.in_place
        if after and after.digest and step.content and (is_source or after.size <= limits.DIFFED_BYTES):
            yield after.digest, after.size - start, step.content

    def _lasting_folder(self, path: str) -> str:
        """The nearest folder above a path that the change leaves where it is."""
        passing = [folder for folder in path_and_above(folder_of(path)) if folder in self.passing]
        return folder_of(passing[-1] if passing else path)

    def _hidden_beside(self, path: str) -> str:
        return self._staging.path_in(self._lasting_folder(path))

    def _require_name_fits(self, path: str) -> None:
        with opened_folder(self._root, self._lasting_folder(path)) as folder:
            longest = os.fpathconf(folder, "PC_NAME_MAX")
        if 0 < longest < len(path.rpartition("/")[2]):
            raise Refusal(f"A name in {shown(path)} is too long: the file system allows {longest} bytes.")

    def _can_set_aside_by_renaming(self, path: str) -> bool:
        with using_state(KEEPING):
            deleted = opened((None, str(self._versions.deleted)), FOLDER_FLAGS)
        with deleted as there, opened_folder(self._root, self._lasting_folder(path)) as here:
            return not self.by_copying and syscalls.on_one_mount(here, there)

    def _prepare_file(self, step: Step, after: State) -> None:
        self._weigh(0 if step.uploaded else after.size)
        is_mounted = step.before is not None and step.path in self.mount_points
        if not is_mounted and self._stage_file(step, after):
            return
        step.in_place, step.staged = True, None
        with parent_of(self._root, step.path) as name, opened(name, WRITE_FLAGS) as descriptor:
            status = os.fstat(descriptor)
        if status.st_nlink > 1:
            raise Conflict(
                f"{shown(step.path)} cannot be replaced here, and overwriting it would alter its hard links."
            )
        self.was_quiet = overwriting.is_quiet(status) or step.seen == self.known_quiet
        if after.size < status.st_size and not self.was_quiet:
            raise overwriting.JustWritten(step.path, step.seen)

    def _stage_file(self, step: Step, after: State) -> bool:
        """False if the file can only be overwritten in place."""
        step.staged = self._hidden_beside(step.path)
        with parent_of(self._root, step.staged) as staged, contextlib.ExitStack() as stack:
            linked = self._link_upload(step, staged)
            try:
                mode = 0o666 if after.mode is None else 0o600
                descriptor = stack.enter_context(opened(staged, WRITE_FLAGS if linked else NEW_FILE_FLAGS, mode))
            except OSError as error:
                if step.before is None or error.errno not in READ_ONLY:
                    raise
                return False
            if step.uploaded and not linked:
                self._weigh(after.size)
            replaced = stack.enter_context(parent_of(self._root, step.path)) if step.before else None
            if not fill(descriptor, after, None if linked else step.content, replaced):
                return False
            if self._flush_each:
                streams.flush(descriptor)
        return True

    def _link_upload(self, step: Step, staged: Name) -> bool:
        """Saves copying an upload, where the file system allows."""
        if step.uploaded is not None:
            with contextlib.suppress(OSError), parent_of(self._root, step.uploaded) as (folder, name):
                os.link(name, staged[1], src_dir_fd=folder, dst_dir_fd=staged[0], follow_symlinks=False)
                return True
        return False

    def _stage_tree(self, step: Step, source: Name, items: list[Item]) -> list[Item]:
        self._weigh(trees.size_of(items))
        step.staged = self._hidden_beside(step.path)
        with parent_of(self._root, step.staged) as staged:
            made = trees.copy(source, staged, items)
        step.manifest = Manifest.of(made)
        if step.moved_from is None:
            step.after = state_of(made[0])
        return made

    def _prepare_copy(self, step: Step, source_path: str, items: list[Item]) -> None:
        with parent_of(self._root, source_path) as source:
            self._stage_tree(step, source, items)
            if not trees.is_unchanged(source, step.surveyed):
                raise changed_on_host(source_path)
        step.surveyed = []

    def _prepare_move(self, step: Step, source_path: str) -> None:
        if step.manifest:  # The two ends are on different mounts.
            with parent_of(self._root, source_path) as source:
                self._stage_tree(step, source, step.manifest.items)
            step.parked = self._hidden_beside(source_path)
        elif step.respelled:
            step.parked = self._hidden_beside(source_path)

    def _prepare_removal(self, step: Step, items: list[Item]) -> None:
        if step.kept is None or not self._is_free(step.kept):
            step.kept = f"{self._staging.id}-{step.position}"
        with parent_of(self._root, step.path) as source:
            # A folder can go into another only if it is writable itself.
            is_fixed = step.kind == FOLDER and not os.access(source[1], os.W_OK, dir_fd=source[0])
            if self._can_set_aside_by_renaming(step.path) and not is_fixed:
                step.surveyed = step.surveyed or [item for item in items if item.kind == FOLDER]
                return
            self._weigh(trees.size_of(items))
            self._versions.require_room(trees.size_of(items))
            with using_state(KEEPING):
                made = trees.copy(source, self._staging.scratch(step.position), list(map(trees.as_private, items)))
        step.manifest = Manifest.of([item._replace(digest=new.digest) for item, new in zip(items, made, strict=True)])
        step.surveyed = items
        step.parked = self._hidden_beside(step.path)

    def _is_free(self, kept: str) -> bool:
        """A tree goes back to where it came from, so that the change which first put it there can be undone again."""
        return not self._versions.holds(kept) and self._versions.holds(folder_of(kept))

    def _prepare_return(self, step: Step, kept: str, items: list[Item]) -> None:
        if not self._versions.holds(kept):
            raise damaged()
        with self._versions.among_deleted(kept) as source:
            found = {item.path: item for _, item in trees.survey(source)}
            if not all(_is_whole(found.get(item.path), item) for item in items):
                raise damaged()
            if self._can_set_aside_by_renaming(step.path) and all(
                _is_original(found[item.path], item) for item in items
            ):
                step.altered = sum(not trees.looks_the_same(found[item.path], item) for item in items)
                if step.altered:
                    step.manifest = Manifest.of(list(found.values()))
                return
            made = self._stage_tree(step, source, items)
        if any(
            old.digest not in (None, new.digest) and old.size == new.size for old, new in zip(items, made, strict=True)
        ):
            raise damaged()
        self._staging.scratch(step.position)  # Where the kept copy goes when it is no longer needed.


def _is_whole(found: Item | None, recorded: Item) -> bool:
    if found is None or found.kind != recorded.kind:
        return False
    # A deleted file can still be written through a descriptor or another hard link, and is then no less the file.
    may_be_written = recorded.links > 1 or (found.inode == recorded.inode and recorded.digest is None)
    return found.size >= recorded.size or may_be_written


def _is_original(found: Item, recorded: Item) -> bool:
    """Rather than a copy, made for another disk or by restoring a backup."""
    return (found.inode, found.mode, found.uid, found.gid) == (
        recorded.inode,
        recorded.mode,
        recorded.uid,
        recorded.gid,
    )
