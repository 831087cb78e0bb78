"""Taking back whichever steps of a change took effect.

It goes by what is on the disk, so it also serves after a crash, and can itself be interrupted. What the host has
written since is left as it is.
"""

import contextlib
import errno
import os
from pathlib import Path

from readroom.storage import streams
from readroom.storage.journal import overwriting, trees
from readroom.storage.journal.disk import finish_folder, flush_folders, set_length
from readroom.storage.journal.paths import GONE, NEW_FILE_FLAGS, WRITE_FLAGS, opened, parent_of
from readroom.storage.journal.preparation import fill
from readroom.storage.journal.staging import TEMPORARY, scratch_name
from readroom.storage.journal.steps import LENGTH, State, Step, observe, same
from readroom.storage.journal.syscalls import Name, rename, rename_without_replacing, status_of
from readroom.storage.journal.trees import Item
from readroom.storage.journal.versions import Versions
from readroom.storage.tree.root import FOLDER_FLAGS, Root
from readroom.storage.tree.walker import FILE, FOLDER, LINK, kind_of

# The step cannot have taken effect, or someone on the host has started to use a new folder.
_NOTHING_TO_DO = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL, errno.ENOTEMPTY)


def _is_listed(name: Name) -> bool:
    """In this very spelling."""
    return name[1] in os.listdir(name[0])


def _is_as_it_arrived(name: Name, items: list[Item]) -> bool:
    found = [item for _, item in trees.survey(name)]
    return len(found) == len(items) and all(
        now.path == then.path and trees.looks_the_same(now, then) for now, then in zip(found, items, strict=True)
    )


class Rollback:
    def __init__(self, root: Root, versions: Versions, markers: Path, change_id: str) -> None:
        self._root = root
        self._versions = versions
        self._markers = markers
        self._change_id = change_id

    def run(self, steps: list[Step]) -> None:
        for step in reversed(steps):
            if step.moved_from is not None and step.parked:
                self._bring_back_parked(step.parked, step.moved_from)
            try:
                with parent_of(self._root, step.path) as name:
                    self._take_back(step, name)
            except OSError as error:
                if error.errno not in _NOTHING_TO_DO:
                    raise
            # Without a marker, as after a power cut, nothing else would find it.
            if step.staged and not (self._markers / self._change_id).exists():
                with contextlib.suppress(*GONE), parent_of(self._root, step.staged) as staged:
                    trees.remove(staged)
        flush_folders(self._root, self._versions, steps)

    def _at(self, path: str | None) -> os.stat_result | None:
        if path is not None:
            with contextlib.suppress(*GONE), parent_of(self._root, path) as name:
                return status_of(name)
        return None

    def _scratch(self, step: Step) -> Name:
        return scratch_name(self._markers, self._change_id, step.position)

    def _take_back(self, step: Step, name: Name) -> None:
        if step.moved_from is not None:
            self._take_back_move(step, step.moved_from, name)
        elif step.manifest and step.after:
            self._take_back_arrival(step, step.manifest.items, name)
        elif step.kept:
            self._take_back_removal(step, step.kept, name)
        elif step.kind == LENGTH and step.before and step.after:
            self._take_back_length(name, step.before, step.after)
        elif step.before and step.after:
            self._take_back_replacement(step, step.before, step.after, name)
        elif step.before:
            if not status_of(name):
                self._recreate(step.before, name)
        elif same(observe(*name)[0], step.after):
            now, staged = status_of(name), self._at(step.staged)
            if now and (not staged or os.path.samestat(now, staged)):
                (os.rmdir if step.kind == FOLDER else os.unlink)(name[1], dir_fd=name[0])

    def _put_back(self, hidden: Name, name: Name) -> None:
        """If the host has used the name since, both stay."""
        old, new = os.lstat(hidden[1], dir_fd=hidden[0]), status_of(name)
        if new is None:
            rename_without_replacing(hidden, name)
        elif os.path.samestat(old, new):
            os.unlink(hidden[1], dir_fd=hidden[0])
        elif kind_of(old) == kind_of(new) == FOLDER:
            with opened(hidden, FOLDER_FLAGS) as source, opened(name, FOLDER_FLAGS) as target:
                for child in os.listdir(source):
                    self._put_back((source, child), (target, child))
            os.rmdir(hidden[1], dir_fd=hidden[0])
        else:
            stem, suffix = os.path.splitext(name[1])
            rename_without_replacing(hidden, (name[0], f"{stem[:50]}.recovered-{self._change_id}{suffix[:20]}"))

    def _bring_back_parked(self, parked_path: str, path: str) -> None:
        if self._at(parked_path):
            with parent_of(self._root, parked_path) as parked, parent_of(self._root, path) as name:
                self._put_back(parked, name)

    def _take_back_move(self, step: Step, source_path: str, name: Name) -> None:
        with parent_of(self._root, source_path) as source:
            old, new = status_of(source), status_of(name)
            if step.manifest:
                if old:
                    self._take_back_arrival(step, step.manifest.items, name)
            elif step.parked:
                if _is_listed(name) and not _is_listed(source):
                    with parent_of(self._root, step.parked) as parked:
                        rename(name, parked)
                        rename(parked, source)
            elif old and new and os.path.samestat(old, new):
                os.unlink(name[1], dir_fd=name[0])
            elif new and not old:
                rename_without_replacing(name, source)

    def _take_back_arrival(self, step: Step, items: list[Item], name: Name) -> None:
        if step.kept:
            with self._versions.among_deleted(step.kept) as kept:
                if status_of(self._scratch(step)):
                    rename(self._scratch(step), kept)
                if not status_of(kept):
                    if not step.staged and _is_as_it_arrived(name, items):
                        rename(name, kept)
                    return
        if step.staged and not self._at(step.staged) and _is_as_it_arrived(name, items):
            with parent_of(self._root, step.staged) as staged:
                rename(name, staged)

    def _take_back_removal(self, step: Step, kept_path: str, name: Name) -> None:
        with self._versions.among_deleted(kept_path) as kept:
            if step.parked is None:
                self._put_back(kept, name)
                return
            self._bring_back_parked(step.parked, step.path)
            if status_of(name):
                rename(kept, self._scratch(step))

    def _take_back_replacement(self, step: Step, before: State, after: State, name: Name) -> None:
        if not self._versions.has(before.digest or ""):
            return  # Format 1 recorded a change before it stored anything.
        old, new = (self._versions.name_of(state.digest or "") for state in (before, after))
        if step.in_place:
            with opened(name, WRITE_FLAGS) as descriptor:
                if status_of(new):
                    overwriting.take_back(descriptor, old, new)
                else:
                    overwriting.overwrite(descriptor, os.fstat(descriptor).st_size, old)
        elif same(observe(*name)[0], after):
            if step.staged and self._at(step.staged):
                with parent_of(self._root, step.staged) as staged:
                    rename(staged, name)
            else:
                self._recreate(before, name)

    def _recreate(self, state: State, name: Name) -> None:
        folder, last = name
        if state.kind == FOLDER:
            os.mkdir(last, 0o700, dir_fd=folder)
            finish_folder(name, state)
        elif state.kind == LINK:
            os.symlink(state.target or "", last, dir_fd=folder)
        elif state.kind == FILE and (digest := state.digest) and self._versions.has(digest):
            draft = folder, f"{TEMPORARY}{self._change_id}-back"
            trees.remove(draft)
            with opened(draft, NEW_FILE_FLAGS) as descriptor:
                fill(descriptor, state, lambda: self._versions.read(digest), None)
                streams.flush(descriptor)
            rename(draft, name)

    def _take_back_length(self, name: Name, before: State, after: State) -> None:
        shorter, longer = sorted((before, after), key=lambda state: state.size)
        size = os.lstat(name[1], dir_fd=name[0]).st_size
        if size != before.size and shorter.size <= size <= longer.size and self._versions.has(longer.digest or ""):
            with opened(name, WRITE_FLAGS | os.O_APPEND) as descriptor:
                ending = b"".join(streams.chunks(descriptor, shorter.size))
                if b"".join(self._versions.read(longer.digest or "")).startswith(ending):
                    set_length(descriptor, shorter, self._versions)
                    if before is longer:
                        set_length(descriptor, longer, self._versions)
