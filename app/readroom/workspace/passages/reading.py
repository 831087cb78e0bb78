"""Reading the files that the index cannot answer for."""

import contextlib
import time
from collections.abc import Iterator

from readroom.errors import Denied, NotFound
from readroom.formats import registry
from readroom.index.passages.sources import Source
from readroom.index.passages.unindexed import Unindexed
from readroom.names import joined, suffix
from readroom.storage.tree.walker import FILE, View
from readroom.workspace import scans
from readroom.workspace.containers import holds_members
from readroom.workspace.content import Contents
from readroom.workspace.files import FactCache, OpenFile
from readroom.workspace.passages.selection import Selection
from readroom.workspace.search import skips
from readroom.workspace.search.files import FAULTS
from readroom.workspace.tree.walk import Walk


def open_exactly(view: View, path: str, cache: FactCache | None = None) -> OpenFile:
    """By way of no link and no look-alike name, as a walk would reach it."""
    with view.locate(path, exact=True) as place:
        if place.kind != FILE:
            raise NotFound(f"{place.label} was not found.")
        return OpenFile(*view.open_file(place), path, place.label, cache)


class DirectReader:
    def __init__(self, contents: Contents, selection: Selection, passages: Unindexed) -> None:
        self.skipped: list[tuple[str, str]] = []
        self.read_files: set[str] = set()
        self.stopped_at: str | None = None
        self._contents = contents
        self._selection = selection
        self._passages = passages

    def read_files_until(self, paths: list[str], deadline: float) -> None:
        for path in paths:
            if self.read_files and time.monotonic() > deadline:
                self.stopped_at = path
                break
            self.read_files.add(path)
            if suffix(path) not in registry.OPAQUE_ENDINGS:
                with self._skipping_faults(path), open_exactly(self._contents.view, path) as file:
                    self._read_texts(path, file, deadline)

    def paths_in_tree(self, walk: Walk, deadline: float) -> list[str]:
        """Those of the selected files, as far as a walk gets in time."""
        with self._contents.view.find(self._selection.start or ".") as place:
            level = walk.start(place)
        paths: list[str] = []
        with level.folder:
            for folder, entry, _ in walk.tree(level):
                path = joined(folder.path, entry.name)
                if entry.kind == FILE and self._selection.may_hold(path):
                    if paths and time.monotonic() > deadline:
                        self.stopped_at = path
                        break
                    paths.append(path)
        self.skipped += walk.skipped
        return paths

    @contextlib.contextmanager
    def _skipping_faults(self, path: str) -> Iterator[None]:
        try:
            yield
        except (NotFound, Denied):
            pass  # It has gone, or what it holds has hidden it.
        except FAULTS as fault:
            self.skipped.append((skips.reason_for(fault), path))

    def _read_texts(self, stored_path: str, file: OpenFile, deadline: float) -> None:
        source = Source(stored_path, file.path)
        if file.format is registry.COMPRESSED:
            inner, left_out = self._contents.containers.decompress(file)
            self._passages.gaps += [(words, file.path) for words in left_out]
            with inner:
                self._read_texts(stored_path, inner, deadline)
            return
        has_own_text = file.format is None or (file.format.has_text and not file.format.is_its_members)
        if has_own_text and self._selection.holds(source):
            with self._skipping_faults(file.path), self._contents.read(file) as content:
                self._passages.add(source, content)
                if content.summary.scanned_pages and scans.can_recognize():
                    self._contents.recognize_later(content)
        for member in self._contents.containers.walk(file) if holds_members(file) else ():
            if member.is_hidden or suffix(member.path) in registry.OPAQUE_ENDINGS:
                continue
            if self._selection.may_hold_member(Source(stored_path, member.path)):
                if time.monotonic() > deadline:
                    self.skipped.append((skips.UNFINISHED, file.path))
                    break
                with self._skipping_faults(member.path), member.open() as opened:
                    self._read_texts(stored_path, opened, deadline)
