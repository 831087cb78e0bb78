"""What a token would see and could change, worked out before it is made."""

import time
from collections import Counter, defaultdict
from typing import NamedTuple

from readroom.access.callers import Caller
from readroom.names import joined
from readroom.policy.rules import VISIBLE
from readroom.storage.tree.walker import FILE, FOLDER, View
from readroom.workspace.served import callers_view
from readroom.workspace.tree.walk import Level, Walk

WRITE, READ, HIDDEN = "write", "read", "hidden"
REACH_SECONDS = 10
REACH_ROWS = 30  # For each kind of access.
_NAMED_FILES = 3


class Part(NamedTuple):
    """A file, a whole folder, or several files of a folder whose files differ."""

    access: str
    path: str  # A whole folder's ends with a slash.
    files: int
    is_some: bool = False


class Reach(NamedTuple):
    files: dict[str, int]  # By access.
    parts: list[Part]
    unlisted: int  # Parts beyond those.
    is_complete: bool


class _Survey:
    def __init__(self, whole: View, caller: Caller) -> None:
        self.walk = Walk(whole, include_ignored=True)
        self.is_complete = True
        self._policy = callers_view(whole, caller).policy
        self._may_write = caller.may_write
        self._deadline = time.monotonic() + REACH_SECONDS
        self.top = self._policy.top

    def _access(self, visibility: int | None, path: str, is_folder: bool) -> str:
        if visibility != VISIBLE:
            return HIDDEN
        return WRITE if self._may_write and self._policy.may_change(path, is_folder) else READ

    def parts(self, level: Level, above: int | None) -> list[Part]:
        folder = level.folder.path
        parts: list[Part] = []
        files: dict[str, list[str]] = defaultdict(list)
        for entry in self.walk.entries(level):
            if time.monotonic() > self._deadline:
                self.is_complete = False
                break
            path = joined(folder, entry.name)
            visibility = None if above is None else self._policy.step(above, folder, entry.name, entry.kind != FILE)
            if entry.kind == FILE:
                files[self._access(visibility, path, False)].append(path)
            elif entry.kind == FOLDER and isinstance(below := self.walk.enter(level, entry), Level):
                with below.folder:
                    parts += _as_one(path, self.parts(below, visibility), self._access(visibility, path, True))
        for access, paths in files.items():
            if len(paths) > _NAMED_FILES:
                parts.append(Part(access, folder, len(paths), is_some=True))
            else:
                parts += [Part(access, path, 1) for path in paths]
        return parts


def _as_one(folder: str, parts: list[Part], if_empty: str) -> list[Part]:
    kinds = {part.access for part in parts} or {if_empty}
    return [Part(kinds.pop(), folder + "/", sum(part.files for part in parts))] if len(kinds) == 1 else parts


def reach_of(whole: View, caller: Caller) -> Reach:
    """Of the files that the server serves. Links are left out: each leads to a path that is listed."""
    survey = _Survey(whole, caller)
    with whole.find(".") as place:
        top = survey.walk.start(place)
    with top.folder:
        parts = survey.parts(top, survey.top)
    files: Counter[str] = Counter()
    for part in parts:
        files[part.access] += part.files
    parts.sort(key=lambda part: (part.path.rstrip("/").count("/"), part.path))
    kinds = WRITE, READ, HIDDEN
    listed = [part for access in kinds for part in [part for part in parts if part.access == access][:REACH_ROWS]]
    return Reach({access: files[access] for access in kinds}, listed, len(parts) - len(listed), survey.is_complete)
