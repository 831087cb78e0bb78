"""Listing an archive or a mail, or a folder inside one, as a folder of the workspace is listed."""

from collections import Counter

from readroom.formats.conversion import Entry
from readroom.names import joined
from readroom.policy import globs
from readroom.workspace.content import Contents
from readroom.workspace.cursor import Cursor
from readroom.workspace.files import OpenFile
from readroom.workspace.tree.listing import Counts, Listing, ListQuery, Row, bytes_to_show, page_by_name, page_by_rank


def member_rows(container: OpenFile, entries: list[Entry], folder: str) -> list[Row]:
    """With the folders that the members only imply."""
    rows: dict[str, Row] = {}
    prefix = joined(folder, "")
    for entry in (entry for entry in entries if entry.path.startswith(prefix)):
        path, modified_ns = joined(container.path, entry.path), int((entry.modified or container.modified) * 1e9)
        rows[path] = Row(path, entry.is_folder, entry.size, modified_ns)
        above = entry.path.rpartition("/")[0]
        while len(above) > len(folder) and (path := joined(container.path, above)) not in rows:
            rows[path] = Row(path, True, 0, modified_ns)
            above = above.rpartition("/")[0]
    return [rows[path] for path in sorted(rows, key=lambda path: path.split("/"))]


def _deepest_that_fits(rows: list[Row], room: int) -> int:
    """As a number of slashes. The first level is shown whatever its size."""
    sizes: Counter[int] = Counter()
    for row in rows:
        sizes[row.path.count("/")] += bytes_to_show(row)
    deepest = min(sizes, default=0)
    while (room := room - sizes[deepest]) >= sizes[deepest + 1] > 0:
        deepest += 1
    return deepest


def _folded(rows: list[Row], room: int) -> list[Row]:
    deepest = _deepest_that_fits(rows, room)
    counts = Counter((row.path.rpartition("/")[0], row.is_folder) for row in rows)
    return [
        row._replace(contents=Counts(counts[row.path, False], counts[row.path, True]))
        if row.is_folder and row.path.count("/") == deepest
        else row
        for row in rows
        if row.path.count("/") <= deepest
    ]


def list_members(contents: Contents, container: OpenFile, folder: str, query: ListQuery) -> Listing:
    entries, left_out = contents.containers.entries(container)
    top = joined(container.path, folder).rstrip("/")
    rows = member_rows(container, entries, folder)
    if query.depth:
        rows = [row for row in rows if row.path.count("/") - top.count("/") <= query.depth]
    if query.glob:
        matches = globs.PathFilter(query.glob, top)
        rows = [row for row in rows if matches(*row.path.rsplit("/", 1))]
    if query.sort != "name":
        page, cursor = page_by_rank((row for row in rows if query.depth or not row.is_folder), query)
    else:
        rows = rows if query.depth or query.glob else _folded(rows, query.overview_bytes)
        start = Cursor.parse(query.cursor, 0).path.split("/") if query.cursor else []
        page, cursor = page_by_name((row for row in rows if row.path.split("/") >= start), query)
    return Listing(page, cursor, [], sum(any(row.contents or ()) for row in page), left_out)
