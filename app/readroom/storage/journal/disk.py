"""Carrying out the steps of a change, and taking back whichever of them took effect."""

import contextlib
import errno
import os
import stat
from collections.abc import Callable, Iterator

from readroom.errors import Conflict
from readroom.names import shown
from readroom.policy.rules import OWN_MARK
from readroom.storage import streams
from readroom.storage.journal.steps import LENGTH, State, Step, observe, same, signature
from readroom.storage.journal.versions import Versions
from readroom.storage.tree.root import FILE_FLAGS, FOLDER_FLAGS, Root
from readroom.storage.tree.walker import FILE, FOLDER, LINK

NEW_FILE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_EXCL
_WRITE_FLAGS = FILE_FLAGS | os.O_RDWR
GONE = (FileNotFoundError, NotADirectoryError)


@contextlib.contextmanager
def _closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def opened_folder(root: Root, path: str) -> contextlib.AbstractContextManager[int]:
    if not root.serves(path):
        raise FileNotFoundError(errno.ENOENT, "No such folder")
    return _closing(root.open_path(path))


@contextlib.contextmanager
def parent_of(root: Root, path: str) -> Iterator[tuple[int, str]]:
    folder, _, name = path.rpartition("/")
    with opened_folder(root, folder) as descriptor:
        yield descriptor, name


@contextlib.contextmanager
def _opened(root: Root, path: str, flags: int) -> Iterator[int]:
    with parent_of(root, path) as (folder, name), _closing(os.open(name, flags, dir_fd=folder)) as descriptor:
        yield descriptor


def content_at(root: Root, path: str, offset: int = 0) -> streams.Content:
    def content() -> Iterator[bytes]:
        with _opened(root, path, FILE_FLAGS) as descriptor:
            yield from streams.chunks(descriptor, offset)

    return content


def changed_on_host(path: str) -> Conflict:
    return Conflict(f"{shown(path)} changed on the host during the call. Nothing was changed. Try again.")


def _status(folder: int, name: str) -> os.stat_result | None:
    try:
        return os.stat(name, dir_fd=folder, follow_symlinks=False)
    except FileNotFoundError:
        return None


def _linked(folder: int, name: str, new_folder: int, new_name: str) -> bool:
    with contextlib.suppress(OSError):
        # In a sticky folder, a link to another user's file can be made but never removed.
        if not os.fstat(new_folder).st_mode & stat.S_ISVTX or os.lstat(name, dir_fd=folder).st_uid == os.geteuid():
            os.link(name, new_name, src_dir_fd=folder, dst_dir_fd=new_folder, follow_symlinks=False)
            return True
    return False


def _rename_without_replacing(folder: int, name: str, new_folder: int, new_name: str) -> None:
    if _linked(folder, name, new_folder, new_name):
        os.unlink(name, dir_fd=folder)
    # Folders cannot be linked, nor files on some file systems, and there only a look first can guard the name.
    elif _status(new_folder, new_name):
        raise FileExistsError(errno.EEXIST, "File exists")
    else:
        os.rename(name, new_name, src_dir_fd=folder, dst_dir_fd=new_folder)


def _give_attributes(descriptor: int, state: State) -> bool:
    """False if the owner could not be set."""
    status, owned = os.fstat(descriptor), True
    if state.uid is not None and state.gid is not None and (state.uid, state.gid) != (status.st_uid, status.st_gid):
        try:
            os.fchown(descriptor, state.uid, state.gid)
        except OSError:
            owned = False
    if state.mode is not None:
        with contextlib.suppress(PermissionError):  # Some file systems have no modes.
            os.fchmod(descriptor, state.mode)
    return owned


def _give_time(descriptor: int, state: State) -> None:
    if state.mtime_ns is not None:
        with contextlib.suppress(PermissionError):  # Only the owner may.
            os.utime(descriptor, ns=(state.mtime_ns, state.mtime_ns))


def _copy_extended_attributes(source: int, target: int) -> None:
    """Access control lists are among them."""
    with contextlib.suppress(OSError, AttributeError):  # Not every file system has them, nor Python on macOS.
        for name in os.listxattr(source):
            if name != "security.capability":
                with contextlib.suppress(OSError):
                    os.setxattr(target, name, os.getxattr(source, name))


class Disk:
    def __init__(
        self, root: Root, versions: Versions, change_id: str, before_overwriting: Callable[[Step], None]
    ) -> None:
        self._root = root
        self._versions = versions
        self._change_id = change_id
        self._before_overwriting = before_overwriting

    def _temporary(self, step: Step) -> str:
        return f"{OWN_MARK}-{self._change_id}-{step.position}"

    def apply(self, steps: list[Step]) -> None:
        """Write all new content beside its target first, so that a full disk is met before anything has changed."""
        folders = [step for step in steps if step.kind == FOLDER and step.after and step.moved_from is None]
        for step in folders:
            with parent_of(self._root, step.path) as (folder, name):
                os.mkdir(name, 0o700 if step.after and step.after.mode is not None else 0o777, dir_fd=folder)
        staged = [self._stage(step) for step in steps]
        for step, is_staged in zip(steps, staged, strict=True):
            self._commit(step, is_staged)
        for step in reversed(folders):
            with _opened(self._root, step.path, FOLDER_FLAGS) as descriptor:
                _give_attributes(descriptor, step.after or State(FOLDER))
                _give_time(descriptor, step.after or State(FOLDER))
        paths = [path for step in steps if step.kind != LENGTH for path in (step.path, step.moved_from) if path]
        for path in {path.rpartition("/")[0] for path in paths}:
            with contextlib.suppress(*GONE), opened_folder(self._root, path) as descriptor:
                os.fsync(descriptor)

    def _stage(self, step: Step) -> bool:
        """False if there is nothing to stage, or the file can only be overwritten in place."""
        if step.after is None or step.kind != FILE or step.content is None or step.in_place:
            return False
        with parent_of(self._root, step.path) as (folder, name):
            temporary = self._temporary(step)
            linked = self._link_upload(step, folder, temporary)
            try:
                mode = 0o666 if step.after.mode is None else 0o600
                descriptor = os.open(temporary, _WRITE_FLAGS if linked else NEW_FILE_FLAGS, mode, dir_fd=folder)
            except OSError as error:
                if step.before is None or error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                    raise
                return False
            with _closing(descriptor):
                if not _give_attributes(descriptor, step.after) and step.before:
                    os.unlink(temporary, dir_fd=folder)
                    return False
                if step.before:
                    with _closing(os.open(name, FILE_FLAGS, dir_fd=folder)) as old:
                        _copy_extended_attributes(old, descriptor)
                if linked:
                    os.fsync(descriptor)
                else:
                    streams.write_checked(descriptor, step.content(), step.after.digest)
                _give_time(descriptor, step.after)
        return True

    def _link_upload(self, step: Step, folder: int, temporary: str) -> bool:
        """Saves copying an upload, where the file system allows."""
        if step.uploaded is not None:
            with contextlib.suppress(OSError), parent_of(self._root, step.uploaded) as (source, name):
                os.link(name, temporary, src_dir_fd=source, dst_dir_fd=folder, follow_symlinks=False)
                return True
        return False

    def _commit(self, step: Step, is_staged: bool) -> None:
        with parent_of(self._root, step.path) as (folder, name):
            # Programs on the host take no lock. This leaves them the microseconds until the next call.
            if step.seen and step.kind != FOLDER and signature(os.lstat(name, dir_fd=folder)) != step.seen:
                raise changed_on_host(step.path)
            if step.moved_from is not None:
                with parent_of(self._root, step.moved_from) as source:
                    _rename_without_replacing(*source, folder, name)
            elif step.after is None:
                (os.rmdir if step.kind == FOLDER else os.unlink)(name, dir_fd=folder)
            elif step.kind == LINK:
                os.symlink(step.after.target or "", name, dir_fd=folder)
            elif step.kind == LENGTH:
                self._set_length(step.path, step.after)
            elif step.kind == FILE and step.before is None:
                _rename_without_replacing(folder, self._temporary(step), folder, name)
            elif step.kind == FILE and not (is_staged and self._swap(folder, self._temporary(step), name)):
                self._overwrite(step, step.after)

    def _swap(self, folder: int, temporary: str, name: str) -> bool:
        try:
            os.rename(temporary, name, src_dir_fd=folder, dst_dir_fd=folder)
        except OSError as error:
            if error.errno != errno.EBUSY:  # The file is a mount point.
                raise
            os.unlink(temporary, dir_fd=folder)
            return False
        return True

    def _overwrite(self, step: Step, after: State) -> None:
        with _opened(self._root, step.path, _WRITE_FLAGS) as descriptor:
            if os.fstat(descriptor).st_nlink > 1:
                raise Conflict(
                    f"{shown(step.path)} cannot be replaced here, and overwriting it would alter its hard links."
                )
            self._before_overwriting(step)
            streams.write_checked(descriptor, step.content() if step.content else (), after.digest)
            os.ftruncate(descriptor, after.size)
            os.fsync(descriptor)

    def _set_length(self, path: str, state: State) -> None:
        with _opened(self._root, path, _WRITE_FLAGS | os.O_APPEND) as descriptor:
            if state.digest:
                streams.write_checked(descriptor, self._versions.read(state.digest), state.digest)
            else:
                os.ftruncate(descriptor, state.size)
                os.fsync(descriptor)

    def roll_back(self, steps: list[Step]) -> None:
        """Goes by what is on the disk, so it also serves after a crash, and can itself be interrupted."""
        for step in steps:
            if step.kind == FILE:
                with contextlib.suppress(*GONE), parent_of(self._root, step.path) as (folder, _):
                    if _status(folder, self._temporary(step)):
                        os.unlink(self._temporary(step), dir_fd=folder)
        for step in reversed(steps):
            with contextlib.suppress(*GONE):
                self._take_back(step)

    def _take_back(self, step: Step) -> None:
        needed = (step.before, step.after) if step.kind == LENGTH else (step.before,)
        if any(state and state.digest and not self._versions.has(state.digest) for state in needed):
            return  # The change was cut off while storing, before it touched the workspace.
        if step.kind == LENGTH and step.before and step.after:
            self._take_back_length(step.path, step.before, step.after)
            return
        with parent_of(self._root, step.path) as (folder, name):
            if step.moved_from is not None:
                with parent_of(self._root, step.moved_from) as source:
                    old, new = _status(*source), _status(folder, name)
                if old and new and os.path.samestat(old, new):
                    os.unlink(name, dir_fd=folder)
                took_effect = bool(new and not old)
            else:
                now, _ = observe(folder, name)
                took_effect = not same(now, step.before) and (same(now, step.after) or bool(step.in_place and now))
        if took_effect:
            try:
                self.apply([step.inverse(self._versions)])
            except OSError as error:
                if error.errno != errno.ENOTEMPTY:  # Someone on the host has started to use the new folder.
                    raise

    def _take_back_length(self, path: str, before: State, after: State) -> None:
        shorter, longer = sorted((before, after), key=lambda state: state.size)
        with parent_of(self._root, path) as (folder, name):
            size = os.lstat(name, dir_fd=folder).st_size
        if size != before.size and shorter.size <= size <= longer.size:
            ending = b"".join(content_at(self._root, path, shorter.size)())
            if b"".join(self._versions.read(longer.digest or "")).startswith(ending):
                self._set_length(path, shorter)
                if before is longer:
                    self._set_length(path, longer)
