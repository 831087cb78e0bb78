"""What a walk of the whole workspace finds, kept current by events, or by comparing stamps where there are none."""

import contextlib
import os
import time
from collections.abc import Callable

from readroom.errors import Refusal
from readroom.index.entries import SETTLE_SECONDS, File, Node, Stamp, digest, stamp_of
from readroom.index.mounts import Mounts, Trust
from readroom.index.watcher import FILE_EVENTS, FOLDER_EVENTS, RULE_EVENTS, FileWatches, FolderWatches
from readroom.names import folded, joined
from readroom.policy.rules import VISIBLE
from readroom.policy.secret_names import is_key_name
from readroom.storage.tree.root import FILE_FLAGS, FOLDER_FLAGS
from readroom.storage.tree.walker import FILE, FOLDER, LINK, Entry, View
from readroom.workspace.tree.ignores import GENERATED_NAMES, IGNORE_FILE, MARKERS, PROJECT_FILES, is_ignored
from readroom.workspace.tree.walk import GENERATED, IGNORED, Level, Walk

# Called with a file, and its key and stamp before, whenever one comes, changes or goes. One that has gone has key 0.
Listener = Callable[[File, int, Stamp | None], None]


class Catalog:
    def __init__(self, view: View, listener: Listener, *, watching: bool) -> None:
        self.view = view
        self.nodes = {"": Node(None, "")}
        self.by_key: dict[int, File] = {}
        self.unwatched: set[Node] = set()  # Those in which a change to a name or a file may have no event.
        self.file_watches: FileWatches[File] = FileWatches(enabled=watching)
        self._folder_watches: FolderWatches[Node] = FolderWatches(enabled=watching)
        self._listener = listener
        self._mounts = Mounts()
        self._in_order: list[Node] | None = None
        self._tops: list[tuple[int, int]] = []
        self._dirty: dict[Node, set[str] | None] = {}  # With the names to look at again, or None for all.

    def in_order(self, top: Node) -> list[Node]:
        """A folder and those below it, as a walk meets them."""
        if self._in_order is None:
            self._in_order = sorted(self.nodes.values(), key=lambda node: node.names)
        prefix = top.path + "/"
        return [n for n in self._in_order if n is top or n.path.startswith(prefix)] if top.path else self._in_order

    def catch_up(self) -> None:
        """With all that has an event."""
        self.view.root.check()
        tops = [(status.st_dev, status.st_ino) for status in map(os.stat, self.view.root.hosts.values())]
        named = self._folder_watches.events()
        touched, has_lost = self.file_watches.events()
        if self._mounts.have_changed() or tops != self._tops or named is None:
            self._tops, self._dirty = tops, dict.fromkeys(self.nodes.values())
        for node, name in named or ():
            self._mark(node, name)
        for file, was_written in touched.items():
            if was_written and file.is_settled:
                self._record(file, file.stamp, salt=time.time_ns())  # A write to a mapping need not move any time.
            if self._stamp_at(file.path) != file.stamp:
                self._mark(file.folder, file.name)
        for node in self.nodes.values() if has_lost else ():
            self._compare(node, with_files=True)
        self._rescan()

    def compare(self, top: Node, *, with_files: bool = True) -> None:
        """Catch up with the rest, in and below one folder and on the way to it."""
        for node in self.unwatched:
            if node.names[: len(top.names)] == top.names[: len(node.names)] and (with_files or not node.is_watched):
                self._compare(node, with_files=with_files)
        self._rescan()

    def _mark(self, node: Node, name: str) -> None:
        if (names := self._dirty.setdefault(node, set())) is not None:
            names.add(name)

    def _host_path(self, path: str) -> str:
        root = self.view.root
        name, _, rest = path.partition("/") if root.several else ("", "", path)
        return f"{root.hosts[name]}/{rest}"

    def _stamp_at(self, path: str) -> Stamp | None:
        try:
            return stamp_of(os.lstat(self._host_path(path)))
        except OSError:
            return None

    def _compare(self, node: Node, *, with_files: bool) -> None:
        """By path, which is safe since nothing is read: any doubt leads to a scan through the walker."""
        if node.is_watched or node.is_steady:
            with contextlib.suppress(OSError, KeyError):
                descriptor = os.open(self._host_path(node.path), FOLDER_FLAGS)
                try:
                    for name, stamp in () if node.is_watched else node.witnesses.items():
                        if stamp_of(os.lstat(name, dir_fd=descriptor)) != stamp:
                            self._mark(node, name)
                    for name, file in node.files.items() if with_files else ():
                        status = os.lstat(name, dir_fd=descriptor)
                        if (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns) != file.stamp:
                            self._mark(node, name)
                    return
                finally:
                    os.close(descriptor)
        self._dirty[node] = None

    def _rescan(self) -> None:
        while self._dirty:
            for node in sorted(self._dirty, key=lambda node: len(node.names)):
                if node in self._dirty:
                    self._open_and_scan(node)
        self.file_watches.sweep()
        self._folder_watches.sweep()

    def _open_and_scan(self, node: Node) -> None:
        walk = Walk(self.view, include_ignored=False)
        try:
            with self.view.locate(node.path or ".", exact=bool(node.path)) as place:
                level = walk.start(place)
            with level.folder:
                self._scan(node, level)
        except (Refusal, OSError):
            if node.parent is None:
                self._dirty[node] = None
                raise
            self._drop(node)
            self._mark(node.parent, "")
        else:
            if node.parent and any(self._stamp_at(joined(node.path, marker)) for marker in MARKERS):
                self._mark(node.parent, "")

    def _scan(self, node: Node, level: Level) -> None:
        folder, changed = level.folder, self._dirty.pop(node, None)
        if (basis := _basis(level)) != node.basis:
            node.basis, changed = basis, None
        if changed is not None:
            changed |= node.unsure.keys()
        for watch in node.watches:
            self._folder_watches.release(node, watch)
        node.watches, node.witnesses, node.skipped, node.unsure = [], {}, [], {}
        node.trust = Trust.LOCAL
        if folder.descriptor is not None:
            node.trust = self._mounts.trust(self._host_path(node.path), os.fstat(folder.descriptor))
        node.is_watched = node.is_steady = node.trust is Trust.LOCAL
        self._witness(node, level, ".", FOLDER_EVENTS)
        self._witness(node, level, IGNORE_FILE, RULE_EVENTS)
        kinds = dict(self.view.every_name(folder))
        kept = {name for name, kind in kinds.items() if self._take(node, level, name, kind, changed)}
        for name in [name for name in node.files if name not in kept or kinds[name] != FILE]:
            self._forget(node.files[name])
        for name in [name for name in node.folders if name not in kept or kinds[name] != FOLDER]:
            self._drop(node.folders[name])
        node.folded = folded("/".join([node.path, *kinds]))
        if node.is_watched and all(file.watch for file in node.files.values()):
            self.unwatched.discard(node)
        else:
            self.unwatched.add(node)

    def _witness(self, node: Node, level: Level, name: str, events: int) -> None:
        """Watch first and look after, so that no change falls between the two."""
        descriptor = level.folder.descriptor
        if descriptor is None or self.view.status(level.folder, name) is None:
            return
        node.watches.append(self._folder_watches.add(node, descriptor, name, events) if node.is_watched else 0)
        node.witnesses[name] = stamp = stamp_of(os.lstat(name, dir_fd=descriptor))
        node.is_watched &= bool(node.watches[-1])
        node.is_steady &= time.time_ns() - stamp[3] > SETTLE_SECONDS * 1e9

    def _take(self, node: Node, level: Level, name: str, kind: str, changed: set[str] | None) -> bool:
        """Whether the name is now among the node's files or folders."""
        path = joined(node.path, name)
        visibility = self.view.policy.step(level.folder.visibility, node.path, name, kind != FILE)
        if kind == LINK and (name in MARKERS or name in PROJECT_FILES):
            node.is_watched = node.is_steady = False  # What it leads to decides what a walk enters.
        if visibility is None or kind not in (FILE, FOLDER, LINK):
            return False
        if kind == LINK or visibility != VISIBLE or (kind == FILE and is_key_name(name)):
            node.unsure[name] = kind
            if kind != FOLDER:
                return False
        if name == IGNORE_FILE and not os.access(name, os.R_OK, dir_fd=level.folder.descriptor):
            node.unsure[name] = kind
        if level.ignores and is_ignored(level.ignores, path, kind == FOLDER):
            node.skipped.append((IGNORED, name, kind == FOLDER))
            return False
        if kind == FOLDER:
            return self._take_folder(node, level, Entry(name, kind, visibility))
        if changed is not None and name not in changed and name in node.files:
            return True
        return self._take_file(node, level, name, path)

    def _take_folder(self, node: Node, level: Level, entry: Entry) -> bool:
        below = Walk(self.view, include_ignored=False).enter(level, entry)
        if isinstance(below, str):
            if below == GENERATED:
                node.skipped.append((GENERATED, entry.name, True))
            else:
                node.unsure[entry.name] = FOLDER
            if entry.name not in GENERATED_NAMES:
                self._witness(node, level, entry.name, FOLDER_EVENTS)
            return False
        with below.folder:
            if (child := node.folders.get(entry.name)) is None:
                child = node.folders[entry.name] = self.nodes[below.folder.path] = Node(node, below.folder.path)
                self._in_order = None
            try:
                if child.basis != _basis(below):
                    self._scan(child, below)
            except OSError:
                node.unsure[entry.name] = FOLDER
                return False
        return True

    def _take_file(self, node: Node, level: Level, name: str, path: str) -> bool:
        file, descriptor = node.files.setdefault(name, File(node, name, path)), level.folder.descriptor
        assert descriptor is not None
        self.file_watches.release(file, file.watch)
        file.watch = self.file_watches.add(file, descriptor, name, FILE_EVENTS) if node.is_watched else 0
        try:
            if node.trust is Trust.REMOTE:
                with contextlib.suppress(PermissionError):
                    os.close(os.open(name, FILE_FLAGS, dir_fd=descriptor))
            status = os.lstat(name, dir_fd=descriptor)
        except OSError:
            status = None
        if status is None or self._mounts.trust(self._host_path(path), status) is not node.trust:
            node.unsure[name] = FILE
        if status and stamp_of(status) != file.stamp:
            self._record(file, stamp_of(status))
        return status is not None

    def _record(self, file: File, stamp: Stamp, salt: int = 0) -> None:
        key, before = file.key, file.stamp if file.key else None
        self.by_key.pop(key, None)
        file.stamp, file.key, file.seen = stamp, digest(file.path, stamp, salt), time.monotonic()
        self.by_key[file.key] = file
        self._listener(file, key, before)

    def _forget(self, file: File) -> None:
        del file.folder.files[file.name]
        self.file_watches.release(file, file.watch)
        if key := file.key:
            del self.by_key[key]
            file.key = 0
            self._listener(file, key, file.stamp)

    def _drop(self, node: Node) -> None:
        for child in list(node.folders.values()):
            self._drop(child)
        for file in list(node.files.values()):
            self._forget(file)
        for watch in node.watches:
            self._folder_watches.release(node, watch)
        assert node.parent
        del node.parent.folders[node.names[-1]], self.nodes[node.path]
        self._dirty.pop(node, None)
        self.unwatched.discard(node)
        self._in_order = None


def _basis(level: Level) -> tuple[int, int, object]:
    if level.folder.descriptor is None:
        return 0, 0, ()
    status = os.fstat(level.folder.descriptor)
    return status.st_dev, status.st_ino, level.ignores
