"""One child process's shard of a search. Every child walks the whole tree, and reads the files that fall to it."""

import os
import zlib
from functools import lru_cache

from readroom import limits
from readroom.formats import registry
from readroom.formats.text.blocks import BLOCK, BRIEF, Binary
from readroom.names import joined, suffix
from readroom.storage.tree.walker import FILE, LINK, Folder
from readroom.workspace.containers import can_be_entered
from readroom.workspace.content import Contents
from readroom.workspace.files import OpenFile
from readroom.workspace.search import skips
from readroom.workspace.search.files import FAULTS, FileSearch
from readroom.workspace.search.query import FileFilter, Position, SearchQuery, Terms
from readroom.workspace.search.results import ShardResult, Stop
from readroom.workspace.search.texts import Collector
from readroom.workspace.tree.walk import Plan, Walk

_AT_ONE_LOOK = 8 * limits.MB
_FORMAT_ENDINGS = frozenset(suffix(ending) for row in registry.FORMATS for ending in row.endings.split())


def search_shard(
    contents: Contents, query: SearchQuery, terms: Terms, shard: int, shards: int, plan: Plan | None
) -> ShardResult:
    search = _Shard(contents, query, terms, plan)
    result = search.collector.result
    try:
        if located := contents.locate(query.path) if shards == 1 else None:
            with located[0] as file:
                search.search_named(file, located[1])
        else:
            search.search_tree(shard, shards)
    except Stop as stop:
        result.stopped_at, result.out_of_time = stop.position, stop.out_of_time
    for reason, path in search.walk.skipped:
        search.collector.skip(reason, path, Position(path))
    return result


class _Shard:
    def __init__(self, contents: Contents, query: SearchQuery, terms: Terms, plan: Plan | None) -> None:
        self.collector = Collector(query, terms)
        self.walk = Walk(contents.view, query.include_ignored, plan)
        self._view = contents.view
        self._contents = contents
        self._query = query
        self._terms = terms
        self._pattern = query.compiled()
        self._cursor = Position.parse(query.cursor) if query.cursor else None

    def _start_of(self, path: str) -> Position:
        return self._cursor if self._cursor and self._cursor.file == path else Position(path)

    def _check_wanted(self, file: OpenFile) -> None:
        if not self._terms.documents and file.format is registry.PICTURE:
            raise Binary(f"{file.label} is a picture, and has no text to replace.")
        if not self._terms.documents and (file.depth or (file.format and not file.format.editor)):
            raise skips.NotPlainText(f"{file.label} is in a format whose text cannot be replaced.")

    def search_named(self, file: OpenFile, folder: str) -> None:
        self._check_wanted(file)
        if self._cursor:
            self._cursor.cursor().names_below(file.path)
        folder = folder and joined(file.path, folder)
        files, is_selected = None, True
        if self._query.glob and can_be_entered(file):
            files = FileFilter(self._query.glob, folder or file.path)
            above, _, name = file.path.rpartition("/")
            is_selected = files.selects(above, name)
        self.collector.result.met_a_file = is_selected
        search = FileSearch(self._contents, self.collector, files, None, folder)
        search.search(file, self._start_of(file.path), is_selected=is_selected)

    def search_tree(self, shard: int, shards: int) -> None:
        collector = self.collector
        with self._view.find(self._query.path) as place:
            level = self.walk.start(place)
        with level.folder:
            files = FileFilter(self._query.glob, place.path) if self._query.glob else None
            search = FileSearch(self._contents, collector, files, limits.TREE_OCR_SECONDS)

            def is_mine(folder: str, name: str) -> bool:
                # With the folder mixed in, or one shard would get every __init__.py.
                if (zlib.crc32(name.encode(errors="replace")) + len(folder)) % shards != shard:
                    return False
                if files is None or files.selects(folder, name):
                    return True
                return self._terms.documents and files.may_select_members(name)

            resume = self._cursor.cursor().names_below(place.path) if self._cursor else ()
            for folder, entry, _ in self.walk.tree(level, resume, wanted=is_mine):
                if entry.kind == FILE:
                    if collector.has_advanced and collector.is_late:
                        raise Stop(Position(joined(folder.path, entry.name)), out_of_time=True)
                    self._visit(search, folder, entry.name, files is None or files.selects(folder.path, entry.name))
                    collector.has_advanced = True
                elif entry.kind == LINK and self._view.shows(folder, entry):
                    self.walk.skipped.append((skips.UNFOLLOWED, joined(folder.path, entry.name)))

    def _visit(self, search: FileSearch, folder: Folder, name: str, is_selected: bool) -> None:
        if is_selected:
            self.collector.result.met_a_file = True
        ending = suffix(name)
        if ending in registry.OPAQUE_ENDINGS:
            if is_selected:
                self.walk.skipped.append((skips.BINARY, joined(folder.path, name)))
            return
        try:
            if file := self._candidate(folder, name, ending):
                with file:
                    self._check_wanted(file)
                    search.search(file, self._start_of(file.path), is_selected=is_selected)
        except FAULTS as fault:
            self.walk.skipped.append((skips.reason_for(fault), joined(folder.path, name)))

    def _candidate(self, folder: Folder, name: str, ending: str) -> OpenFile | None:
        """The open file, unless one look shows that it cannot match, as is so for most."""
        descriptor, status = self._view.open_entry(folder, name, name)
        size, ruled_out = status.st_size, False
        try:
            # Whether the cursor's file has changed is reported, so that must not depend on its stored bytes.
            is_resumed = self._cursor and self._cursor.file == joined(folder.path, name)
            is_large_binary = size > BRIEF and b"\0" in os.pread(descriptor, BLOCK, 0)
            if size <= _AT_ONE_LOOK and not (is_resumed or is_large_binary or ending in _FORMAT_ENDINGS):
                stored = os.read(descriptor, size)
                ruled_out = not (self._pattern.may_be_in(stored) or _is_signature(stored[: registry.SIGNATURE_BYTES]))
        except BaseException:
            os.close(descriptor)
            raise
        if ruled_out:
            os.close(descriptor)
            return None
        return OpenFile(descriptor, status, joined(folder.path, name), name, None)


@lru_cache(maxsize=8192)
def _is_signature(head: bytes) -> bool:
    """Source files start in few ways, and looking one up is several times quicker than judging it."""
    return registry.identify("", head) is not None
