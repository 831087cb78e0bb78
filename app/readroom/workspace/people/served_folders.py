"""What a glob that was typed matches in the served folders."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from readroom.names import composed, folded, joined
from readroom.policy import globs
from readroom.storage.tree.root import Root

_MOST_ENTRIES = 200_000


class Undecided(Exception):
    """The folders are too large to look through."""


class _Entry(NamedTuple):
    path: str
    host_folder: str | None  # None for a file or a link.


class ServedFolders:
    def __init__(self, folders: Sequence[str], workspace_id: str | None) -> None:
        self._root = Root(folders)
        # Under compose, the workspace's ID is its path outside the container.
        self._outside = workspace_id if workspace_id and os.path.isabs(workspace_id) else None
        self._entries_left = _MOST_ENTRIES

    def from_host(self, text: str) -> str | None:
        """The glob from the top of the workspace, if `text` starts with the path of a served folder."""
        host = os.path.expanduser(text)
        if not os.path.isabs(host) or "/" in self._root.hosts.values():
            return None
        if self._outside and not self._root.several and (host + "/").startswith(self._outside.rstrip("/") + "/"):
            host = os.path.join(self._root.hosts[""], os.path.relpath(host, self._outside))
        path = self._root.path_of(host)
        return None if path is None else "/" + (path or "**")

    def first_match(self, glob: str, *, any_case: bool = False) -> str | None:
        self._entries_left = _MOST_ENTRIES
        top = _Entry("", None if self._root.several else self._root.hosts[""])
        for segments in globs.parse(folded(glob) if any_case else composed(glob)):
            for path in self._matches(top, globs.folder_of(segments), any_case):
                return path
        return None

    def match_in_any_reading(self, glob: str) -> str | None:
        """In any letter case too."""
        return next(filter(None, (self.first_match(one, any_case=True) for one in globs.readings(glob))), None)

    def meanings_of_denial(self, glob: str) -> list[str]:
        inside_each = "*/" + glob.lstrip("/") if self._root.several else None
        return list(filter(None, [glob, self.from_host(glob), inside_each]))

    def _children(self, folder: _Entry) -> list[_Entry]:
        if folder.host_folder is None:
            return [] if folder.path else [_Entry(name, host) for name, host in self._root.hosts.items()]
        try:
            with os.scandir(folder.host_folder) as listing:
                children = [
                    _Entry(joined(folder.path, item.name), item.path if item.is_dir(follow_symlinks=False) else None)
                    for item in listing
                ]
        except OSError:
            return []
        self._entries_left -= len(children)
        if self._entries_left < 0:
            raise Undecided
        return children

    def _matches(self, entry: _Entry, segments: globs.Segments, any_case: bool) -> Iterator[str]:
        if not segments:
            yield entry.path
        elif segments[0] == "**":
            folders = [entry]
            for folder in folders:
                yield from self._matches(folder, segments[1:], any_case)
                folders += [child for child in self._children(folder) if child.host_folder]
        else:
            matches = globs.name_matcher(segments[0])
            for child in self._children(entry):
                name = child.path.rpartition("/")[2]
                if matches(folded(name) if any_case else composed(name)):
                    yield from self._matches(child, segments[1:], any_case)
