"""One child process's shard of a search. Every child walks the whole tree, and reads the files that fall to it."""

import contextlib
import os
import time
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from readroom import limits
from readroom.errors import Refusal, TooLarge, Unreadable
from readroom.formats import registry
from readroom.formats.text.blocks import Binary, Text
from readroom.formats.text.patterns import cached_pattern
from readroom.formats.text.scanning import Hit, Resume, scan
from readroom.names import joined, shown, suffix
from readroom.policy import globs
from readroom.storage.tree.walker import FILE, FOLDER, LINK, Folder
from readroom.workspace.content import Contents
from readroom.workspace.cursor import Cursor
from readroom.workspace.files import OpenFile
from readroom.workspace.tree.walk import UNREADABLE, Walk

BINARY = "binary file"
TOO_LARGE = "oversized file"
DOCUMENT = "document"
UNFOLLOWED = "link"
_AT_ONE_LOOK = 8 * limits.MB


class SearchQuery(NamedTuple):
    pattern: str
    path: str = "."
    glob: str | None = None
    regex: bool = False
    ignore_case: bool = False
    context: int = 0
    files_only: bool = False
    include_ignored: bool = False
    cursor: str | None = None


class Found(NamedTuple):
    path: str
    at: Resume
    lines: list[tuple[int, str]]

    @property
    def order(self) -> tuple[list[str], int]:
        return self.path.split("/"), self.at.line

    def text(self) -> str:
        path = shown(self.path)
        lines = (f"{path}:{n}:{line}" if n == self.at.line else f"{path}-{n}-{line}" for n, line in self.lines)
        return "\n".join(lines) or path


class ShardResult(NamedTuple):
    found: list[Found]
    skipped: list[tuple[str, str]]
    stopped_at: Found | None
    out_of_time: bool
    met_a_file: bool


class Terms(NamedTuple):
    seconds: float
    budget: int
    documents: bool


class _NotWanted(Unreadable):
    pass


class _Stop(Exception):
    def __init__(self, at: Found) -> None:
        self.at = at


def search_shard(contents: Contents, query: SearchQuery, terms: Terms, shard: int, shards: int) -> ShardResult:
    search = _Search(contents, query, terms)
    try:
        search.run(shard, shards)
    except _Stop as stop:
        return ShardResult(search.found, search.walk.skipped, stop.at, search.room >= 0, True)
    return ShardResult(search.found, search.walk.skipped, None, False, search.met_a_file)


class _Search:
    def __init__(self, contents: Contents, query: SearchQuery, terms: Terms) -> None:
        view = contents.view
        self.found: list[Found] = []
        self.met_a_file = False
        self.walk = Walk(view, query.include_ignored)
        self._view = view
        self._query = query
        self._contents = contents
        self._documents = terms.documents
        self._pattern = cached_pattern(query.pattern, query.regex, query.ignore_case)
        self._cursor = Cursor.parse(query.cursor, 3) if query.cursor else None
        self.room = terms.budget
        self._deadline = time.monotonic() + terms.seconds

    def run(self, shard: int, shards: int) -> None:
        with self._view.find(self._query.path) as place:
            if place.kind != FOLDER:
                self.met_a_file = True
                if shard == 0:
                    with OpenFile(*self._view.open_file(place), place.path, place.label, None) as file:
                        self._search_file(file)
                return
            level = self.walk.start(place)
        with level.folder:
            matches = globs.PathFilter(self._query.glob, place.path) if self._query.glob else None

            def is_mine(folder: str, name: str) -> bool:
                # With the folder mixed in, or one shard would get every __init__.py.
                mine = (zlib.crc32(name.encode(errors="replace")) + len(folder)) % shards == shard
                return mine and (matches is None or matches(folder, name))

            resume = self._cursor.names_below(place.path) if self._cursor else ()
            for folder, entry, _ in self.walk.tree(level, resume, wanted=is_mine):
                if entry.kind == FILE:
                    # Every call gets through something, however short the time.
                    if self.met_a_file and time.monotonic() > self._deadline:
                        raise _Stop(Found(joined(folder.path, entry.name), Resume(), []))
                    self.met_a_file = True
                    self._visit(folder, entry.name)
                elif entry.kind == LINK and self._view.shows(folder, entry):
                    self.walk.skipped.append((UNFOLLOWED, joined(folder.path, entry.name)))

    def _visit(self, folder: Folder, name: str) -> None:
        ending, reason = suffix(name), BINARY
        if ending not in registry.OPAQUE_ENDINGS:
            try:
                if file := self._candidate(folder, name, ending):
                    with file:
                        self._search_file(file)
                return
            except Binary:
                pass
            except TooLarge:
                reason = TOO_LARGE
            except _NotWanted:
                reason = DOCUMENT
            except (Refusal, OSError):
                reason = UNREADABLE
        self.walk.skipped.append((reason, joined(folder.path, name)))

    def _candidate(self, folder: Folder, name: str, ending: str) -> OpenFile | None:
        """The open file, unless one look shows that it cannot match, as is so for most."""
        descriptor, status = self._view.open_entry(folder, name, name)
        try:
            ruled_out = False
            if status.st_size <= _AT_ONE_LOOK and not registry.by_name(name):
                stored = os.read(descriptor, status.st_size)
                ruled_out = not (self._pattern.may_be_in(stored) or registry.identify(name, stored[:16]))
        except BaseException:
            os.close(descriptor)
            raise
        if ruled_out:
            os.close(descriptor)
            return None
        return OpenFile(descriptor, status, joined(folder.path, name), name, None)

    @contextlib.contextmanager
    def _text(self, file: OpenFile) -> Iterator[Text]:
        if file.format is registry.PICTURE:
            raise Binary(f"{file.label} is a picture, and has no text to search.")
        if file.format and not self._documents:
            raise _NotWanted(f"{file.label} is a document, and its text cannot be changed.")
        with self._contents.read(file) as content:
            yield content.text

    def _search_file(self, file: OpenFile) -> None:
        cursor = self._cursor
        resume = Resume(*map(abs, cursor.numbers)) if cursor and cursor.path == file.path else Resume()
        with self._text(file) as text:
            for hit in scan(text, self._pattern, 0 if self._query.files_only else self._query.context, resume):
                if not hit.lines:
                    if time.monotonic() > self._deadline:
                        raise _Stop(Found(file.path, *hit))
                elif self._query.files_only:
                    self._add(file.path, Hit(Resume(), []))
                    return
                else:
                    self._add(file.path, hit)

    def _add(self, path: str, hit: Hit) -> None:
        found = Found(path, *hit)
        if self.room < 0:
            raise _Stop(found)
        self.room -= len(found.text())
        self.found.append(found)
