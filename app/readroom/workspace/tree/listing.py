"""Listing folders: an overview, a walk in name order, or the newest or largest files. Runs in a child process."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from readroom import limits
from readroom.errors import Refusal
from readroom.names import joined, shown
from readroom.policy import globs
from readroom.storage.tree.walker import FOLDER, LINK, Entry, Folder, View
from readroom.units import size_text
from readroom.workspace.cursor import Cursor
from readroom.workspace.tree.walk import UNREADABLE, Level, Plan, Walk

_DETAIL_BYTES = 24  # Room in the overview for what is said about a folded folder.
_LABEL_BYTES = 12
_TIME_BYTES = 24


class ListQuery(NamedTuple):
    path: str = "."
    depth: int | None = None
    glob: str | None = None
    sort: str = "name"
    include_ignored: bool = False
    cursor: str | None = None
    files_only: bool = False
    most_rows: int = limits.MAX_RESULT_BYTES // 4
    result_bytes: int = limits.RESULT_BYTES

    @property
    def overview_bytes(self) -> int:
        return min(limits.OVERVIEW_BYTES, self.result_bytes)


class Counts(NamedTuple):
    files: int
    folders: int


class Row(NamedTuple):
    path: str
    is_folder: bool
    size: int
    modified_ns: int
    link_target: str | None = None
    not_entered: str | None = None  # One of the walk's reasons.
    contents: Counts | None = None  # For a folder that is folded.


class Listing(NamedTuple):
    rows: list[Row]
    cursor: str | None
    skipped: list[tuple[str, str]]
    folded: int = 0
    left_out: Sequence[str] = ()  # Of a container that is damaged.


def list_folder(view: View, query: ListQuery, plan: Plan | None = None) -> Listing:
    if plan:
        listing = _list(Walk(view, query.include_ignored, plan), query)
        end = Cursor.parse(listing.cursor, 0).path.split("/") if listing.cursor and query.sort == "name" else None
        listing.skipped.extend(skip for skip in plan.skipped if end is None or skip[1].split("/") < end)
        if listing.cursor or plan.is_whole:
            return listing
    return _list(Walk(view, query.include_ignored), query)


def _list(walk: Walk, query: ListQuery) -> Listing:
    view = walk.view
    with view.find(query.path) as place:
        level = walk.start(place)
    with level.folder:
        if query.sort == "name" and not (query.depth or query.glob or query.files_only):
            return _by_name(walk, level, query._replace(depth=1)) if query.cursor else _overview(walk, level, query)
        return _by_name(walk, level, query) if query.sort == "name" else _ranked(walk, level, query)


def _row(walk: Walk, folder: Folder, entry: Entry, not_entered: str | None = None) -> Row | None:
    view, path = walk.view, joined(folder.path, entry.name)
    if entry.kind == LINK:
        target = view.follow(path)
        if target is None or target.status is None:
            return None
        return Row(path, target.kind == FOLDER, target.status.st_size, target.status.st_mtime_ns, target.path)
    try:
        status = view.status(folder, entry.name) if view.shows(folder, entry) else None
    except OSError:  # Such as a mount whose server has gone.
        if not not_entered:
            walk.skipped.append((UNREADABLE, path))
        return None
    return Row(path, entry.kind == FOLDER, status.st_size, status.st_mtime_ns, None, not_entered) if status else None


def bytes_to_show(row: Row) -> int:
    """At most this many, without its time or its contents."""
    size = len(shown(row.path).encode()) + 2
    if not row.is_folder:
        size += len(size_text(row.size))
    if row.link_target is not None:
        size += len(shown(row.link_target).encode()) + _LABEL_BYTES
    return size + _LABEL_BYTES if row.not_entered else size


def walked_rows(walk: Walk, level: Level, query: ListQuery, resume: list[str]) -> Iterator[Row]:
    matches = globs.PathFilter(query.glob, level.folder.path) if query.glob else None
    for folder, entry, not_entered in walk.tree(level, resume, query.depth or 0, matches):
        if matches and entry.kind == FOLDER and not matches(folder.path, entry.name):
            continue
        row = _row(walk, folder, entry, not_entered)
        if row and not (query.files_only and row.is_folder):
            yield row


def _page(rows: Iterable[Row], cursor_at: Callable[[Row], Cursor], query: ListQuery) -> tuple[list[Row], str | None]:
    page: list[Row] = []
    room = query.result_bytes
    for row in rows:
        room -= bytes_to_show(row) + (_TIME_BYTES if query.sort == "modified" else 0)
        if page and (room < 0 or len(page) == query.most_rows):
            return page, str(cursor_at(row))
        page.append(row)
    return page, None


def _cursor_at(row: Row) -> Cursor:
    return Cursor((), row.path)


def page_by_name(rows: Iterable[Row], query: ListQuery) -> tuple[list[Row], str | None]:
    return _page(rows, _cursor_at, query)


def page_by_rank(rows: Iterable[Row], query: ListQuery) -> tuple[list[Row], str | None]:
    """Newest or largest first."""

    def rank(row: Row) -> Cursor:
        value = row.modified_ns if query.sort == "modified" else -1 if row.is_folder else row.size
        return Cursor((-value,), row.path)

    if query.cursor:
        start = Cursor.parse(query.cursor, 1)
        rows = (row for row in rows if rank(row) >= start)
    return _page(heapq.nsmallest(query.most_rows + 1, rows, key=rank), rank, query)


def _by_name(walk: Walk, level: Level, query: ListQuery) -> Listing:
    resume = Cursor.parse(query.cursor, 0).names_below(level.folder.path) if query.cursor else []
    return Listing(*page_by_name(walked_rows(walk, level, query, resume), query), walk.skipped)


def _ranked(walk: Walk, level: Level, query: ListQuery) -> Listing:
    """Folders are listed, after the files, only when a depth hides what is in them."""
    rows = walked_rows(walk, level, query._replace(files_only=not query.depth), [])
    return Listing(*page_by_rank(rows, query), walk.skipped)


class _Opened(NamedTuple):
    rows: list[Row]
    cost: int
    contents: Counts | None  # None if the folder cannot be read.
    folders: list[str]


def _own_rows(walk: Walk, level: Level, entries: Iterable[Entry], enterable: list[str]) -> Iterator[Row]:
    """Adds the folders that can be entered to `enterable`."""
    for entry in entries:
        below = walk.enter(level, entry) if entry.kind == FOLDER else None
        if isinstance(below, Level):
            below.folder.close()
            enterable.append(below.folder.path)
        if row := _row(walk, level.folder, entry, below if isinstance(below, str) else None):
            yield row


def _cost(rows: list[Row], folders: list[str]) -> int:
    return sum(map(bytes_to_show, rows)) + _DETAIL_BYTES * len(folders)


def _open(walk: Walk, level: Level, room: int) -> _Opened:
    """A folder's rows, unless there are plainly too many for `room`."""
    entries = [entry for entry in walk.entries(level) if walk.view.shows(level.folder, entry)]
    folder_count = sum(entry.kind == FOLDER for entry in entries)
    contents = Counts(len(entries) - folder_count, folder_count)
    if sum(len(level.folder.path) + len(entry.name) + 6 for entry in entries) > room:
        return _Opened([], room + 1, contents, [])
    folders: list[str] = []
    rows = list(_own_rows(walk, level, entries, folders))
    return _Opened(rows, _cost(rows, folders), contents, folders)


def _open_path(walk: Walk, path: str, room: int) -> _Opened:
    try:
        with walk.view.find(path) as place:
            level = walk.start(place)
        with level.folder:
            return _open(walk, level, room)
    except (Refusal, OSError):
        return _Opened([], room + 1, None, [])


def _overview(walk: Walk, level: Level, query: ListQuery) -> Listing:
    """Breadth first. At each depth the smaller folders are opened first, and the rest are folded into counts."""
    waiting: list[str] = []
    top, cursor = _page(_own_rows(walk, level, walk.entries(level), waiting), _cursor_at, query)
    if cursor or (cost := _cost(top, waiting)) > query.result_bytes:
        return Listing(top, cursor, walk.skipped)
    rows = {row.path: row for row in top}
    room, folded = query.overview_bytes - cost, 0
    while waiting:
        opened = sorted(((_open_path(walk, path, room), path) for path in waiting), key=lambda item: item[0].cost)
        waiting = []
        for folder, path in opened:
            if folder.rows and folder.cost <= room + _DETAIL_BYTES:
                room -= folder.cost - _DETAIL_BYTES
                rows.update((row.path, row) for row in folder.rows)
                waiting += folder.folders
            elif path in rows:
                rows[path] = rows[path]._replace(
                    contents=folder.contents, not_entered=None if folder.contents else UNREADABLE
                )
                folded += folder.contents != Counts(0, 0)
    in_order = [rows[path] for path in sorted(rows, key=lambda path: path.split("/"))]
    return Listing(in_order, None, list(dict.fromkeys(walk.skipped)), folded)


def completions(view: View, typed: str) -> list[str]:
    """The paths that start with what has been typed, within its folder."""
    folder_path, _, beginning = typed.rpartition("/")
    walk = Walk(view, include_ignored=False)
    with view.find(folder_path) as place:
        level = walk.start(place)
    with level.folder as folder:
        entries = (entry for entry in walk.entries(level) if entry.name.casefold().startswith(beginning.casefold()))
        return [
            joined(folder_path, shown(entry.name)) + ("/" if entry.kind == FOLDER else "")
            for entry in entries
            if view.shows(folder, entry)
        ]
