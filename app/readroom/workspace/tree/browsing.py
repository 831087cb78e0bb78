"""One folder as a person browses it: folders first, and file2 before file10."""

import re
from typing import NamedTuple

from readroom.names import folded
from readroom.storage.tree.walker import View
from readroom.workspace.containers import holds_members
from readroom.workspace.context import Workspace
from readroom.workspace.tree import listing, members
from readroom.workspace.tree.listing import ListQuery, Row
from readroom.workspace.tree.walk import Walk


class Browsed(NamedTuple):
    rows: list[Row]  # Those that were asked for. The counts are of all.
    folders: int
    files: int
    left_out: list[str]
    is_in_container: bool


def browse(workspace: Workspace, path: str, wanted: slice) -> Browsed | None:
    """None for a file that holds no others."""
    contents = workspace.contents
    found = contents.locate(path)
    if found is None:
        return workspace.shared.walkers.call(_of_folder, workspace.view, path, wanted, seconds=workspace.walk_seconds)
    with found[0] as container:
        if not holds_members(container):
            return None
        entries, left_out = contents.containers.entries(container)
        rows = members.member_rows(container, entries, found[1])
    depth = min((row.path.count("/") for row in rows), default=0)
    return _browsed([row for row in rows if row.path.count("/") == depth], wanted, list(left_out), True)


def _of_folder(view: View, path: str, wanted: slice) -> Browsed:
    walk = Walk(view, include_ignored=True)
    with view.find(path) as place:
        level = walk.start(place)
    with level.folder:
        rows = list(listing.walked_rows(walk, level, ListQuery(path, depth=1), []))
    return _browsed(rows, wanted, [f"{skipped} ({reason})" for reason, skipped in walk.skipped], False)


def _natural_order(row: Row) -> tuple[bool, list[str], str]:
    parts = re.split("([0-9]+)", folded(row.path.rpartition("/")[2]))
    parts[1::2] = [digits.zfill(40) for digits in parts[1::2]]
    return not row.is_folder, parts, row.path


def _browsed(rows: list[Row], wanted: slice, left_out: list[str], is_in_container: bool) -> Browsed:
    folders = sum(row.is_folder for row in rows)
    return Browsed(sorted(rows, key=_natural_order)[wanted], folders, len(rows) - folders, left_out, is_in_container)
