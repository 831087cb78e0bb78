"""Walking a tree in name order through the confined view, and picking such a walk up again."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from readroom import limits
from readroom.errors import Refusal, TooLarge, explain
from readroom.names import joined
from readroom.policy.rules import VISIBLE
from readroom.storage.tree.walker import FILE, FOLDER, LINK, Entry, Folder, Place, View, Wanted
from readroom.workspace.tree.ignores import IGNORE_FILE, Ignores, is_generated, is_ignored, with_own_ignores

# Why something was passed over. Each reads as a noun that can be counted.
IGNORED = "gitignored path"
GENERATED = "dependency or build folder"
UNREADABLE = "unreadable path"
UNREAD_RULES = "unreadable .gitignore file"
OVERSIZED_RULES = "oversized .gitignore's folder"

_KINDS = {kind: kind for kind in (FILE, FOLDER, LINK)}  # The walker compares them by identity, which pickling loses.


class Level(NamedTuple):
    folder: Folder
    ignores: Ignores


class WalkEntry(NamedTuple):
    folder: Folder
    entry: Entry
    not_entered: str | None = None


class Plan(NamedTuple):
    """From the index: the only names that can bear on a call, and what a whole walk would have skipped besides."""

    names: dict[str, list[tuple[str, str]]]  # With their kinds, by folder. Any other folder is listed from the disk.
    skipped: list[tuple[str, str]]
    is_whole: bool  # If not, it has only enough to fill a page.


class _PlannedView(View):
    def __init__(self, view: View, plan: Plan) -> None:
        super().__init__(view.root, view.policy)
        self._names = plan.names

    def every_name(self, folder: Folder, first: str = "") -> Iterator[tuple[str, str]]:
        if folder.path not in self._names:
            return super().every_name(folder, first)
        return ((name, _KINDS[kind]) for name, kind in self._names[folder.path] if name >= first)


class Walk:
    def __init__(self, view: View, include_ignored: bool, plan: Plan | None = None) -> None:
        self.view = view
        self._scan = (_PlannedView(view, plan) if plan else view).scan
        self.skipped: list[tuple[str, str]] = []  # Reason and path.
        self._include_ignored = include_ignored

    def start(self, place: Place) -> Level:
        """Open the folder at `place`, with the ignore rules of those above it. The caller closes it."""
        if place.kind != FOLDER:
            raise Refusal(f"{place.label} is not a folder. Use read_file or get_file_info for a file.")
        ignores: Ignores = ()
        path = ""
        for name in place.path.split("/") if place.path and not self._include_ignored else ():
            if path or not self.view.root.several:
                with Folder(self.view.root.open_path(path), path, VISIBLE) as above:
                    ignores = self._with_own_ignores(above, ignores)
            path = joined(path, name)
            if is_ignored(ignores, path, True):
                ignores = ()  # Naming an ignored folder is asking for what is in it.
        try:
            return self._level(self.view.open_folder(place), ignores)
        except OSError as error:
            raise explain(error, f"open {place.label}") from None

    def _level(self, folder: Folder, inherited: Ignores) -> Level:
        """Closes the folder if it fails."""
        try:
            self.view.status(folder, ".")  # A folder of mode 0644 opens and gives its names, but nothing about them.
            return Level(folder, () if self._include_ignored else self._with_own_ignores(folder, inherited))
        except BaseException:
            folder.close()
            raise

    def _with_own_ignores(self, folder: Folder, inherited: Ignores) -> Ignores:
        try:
            return with_own_ignores(folder, inherited)
        except OSError:  # Git too says so and goes on.
            path = joined(folder.path, IGNORE_FILE)
            if self.view.policy.visibility(path, False) == VISIBLE and (UNREAD_RULES, path) not in self.skipped:
                self.skipped.append((UNREAD_RULES, path))
            return inherited

    def entries(self, level: Level, wanted: Wanted = None, first: str = "") -> Iterator[Entry]:
        """Lazy, so that one page of a huge folder does not pay for the rest."""
        entries = self._scan(level.folder, wanted, first)
        return (entry for entry in entries if not self._ignores(level, entry)) if level.ignores else entries

    def _ignores(self, level: Level, entry: Entry) -> bool:
        ignored = is_ignored(level.ignores, joined(level.folder.path, entry.name), entry.kind == FOLDER)
        if ignored:
            self._skip(IGNORED, level.folder, entry)
        return ignored

    def _skip(self, reason: str, folder: Folder, entry: Entry) -> str:
        if entry.visibility == VISIBLE and self.view.shows(folder, entry):
            self.skipped.append((reason, joined(folder.path, entry.name)))
        return reason

    def enter(self, level: Level, entry: Entry) -> Level | str:
        """The folder below, which the caller closes, or why it is not entered."""
        if level.folder.path.count("/") + 2 >= limits.PATH_DEPTH:
            return self._skip(UNREADABLE, level.folder, entry)
        try:
            folder = self.view.enter(level.folder, entry.name, entry.visibility)
        except OSError:
            return self._skip(UNREADABLE, level.folder, entry)
        if not self._include_ignored and is_generated(level.folder, entry.name, folder, level.ignores):
            folder.close()
            return self._skip(GENERATED, level.folder, entry)
        try:
            return self._level(folder, level.ignores)
        except OSError:
            return self._skip(UNREADABLE, level.folder, entry)
        except TooLarge:
            return self._skip(OVERSIZED_RULES, level.folder, entry)

    def tree(
        self, level: Level, resume: Sequence[str] = (), depth: int = 0, wanted: Wanted = None
    ) -> Generator[WalkEntry, None, None]:
        """Each entry from the path `resume` on, a folder before what is in it. A depth of 0 has no limit."""
        folder = level.folder
        for entry in self.entries(level, wanted, resume[0] if resume else ""):
            if entry.kind != FOLDER or depth == 1:
                yield WalkEntry(folder, entry)
                continue
            below = self.enter(level, entry)
            if isinstance(below, str):
                yield WalkEntry(folder, entry, below)
                continue
            with below.folder:
                rest = resume[1:] if resume and entry.name == resume[0] else ()
                if not rest:
                    yield WalkEntry(folder, entry)
                yield from self.tree(below, rest, depth - 1, wanted)
