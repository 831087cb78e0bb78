"""The confined walker: the workspace as one policy lets it be seen.

A path is walked one name at a time from an open folder, never following a link by accident, so a folder that is
swapped for a link during a call cannot lead outside.
"""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from readroom import limits
from readroom.errors import Denied, NotFound, Refusal, explain
from readroom.names import joined, shown, spelling
from readroom.policy import key_files
from readroom.policy.rules import VISIBLE, Policy
from readroom.policy.secret_names import is_key_name
from readroom.processes.event_loop import leave_loop
from readroom.storage.tree.root import FILE_FLAGS, Root
from readroom.units import clipped

FILE, FOLDER, LINK, SPECIAL = "file", "folder", "link", "special file"
_KINDS = {stat.S_IFREG: FILE, stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}

Wanted = Callable[[str, str], bool] | None


def kind_of(status: os.stat_result) -> str:
    return _KINDS.get(stat.S_IFMT(status.st_mode), SPECIAL)


@dataclass(slots=True)
class Folder:
    descriptor: int | None  # None for the top of several folders.
    path: str
    visibility: int

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None


class Entry(NamedTuple):
    name: str
    kind: str
    visibility: int


@dataclass(slots=True)
class Place:
    """Where a path leads. If nothing is there, `parent` is the nearest folder that exists."""

    parent: Folder
    path: str  # With links resolved.
    label: str  # As the caller wrote it, fit for a message.
    status: os.stat_result | None
    visibility: int

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.parent.close()

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def kind(self) -> str | None:
        return kind_of(self.status) if self.status else None


class View:
    def __init__(self, root: Root, policy: Policy) -> None:
        self.root = root
        self.policy = policy

    def locate(self, given: str, *, follow: bool = True, exact: bool = False) -> Place:
        """Walk to a path that may not exist yet. The caller closes the place.

        An `exact` walk takes no look-alike for a name, and stops at a link as it does at a file.
        """
        names = given.split("/") if exact else self.root.split(given)
        spelled = "/".join(names)
        for hop in range(limits.LINK_HOPS + 1):
            try:
                found = self._walk(names, spelled, follow, exact)
            except OSError as error:
                raise explain(error, f"reach {clipped(shown(spelled), 300)}") from None
            if isinstance(found, list):
                names = found
            elif hop and self.policy.visibility(spelled, found.kind == FOLDER) is None:
                found.parent.close()
                raise self.policy.refusal(spelled)
            else:
                return found
        raise Refusal(f"{shown(spelled)} leads through more than {limits.LINK_HOPS} links, or round in a circle.")

    def _walk(self, names: list[str], spelled: str, follow: bool, exact: bool) -> Place | list[str]:
        """Return the place, or the names to walk instead when a link is met."""
        label = clipped(shown(spelled), 300) or "."
        folder = Folder(self.root.open_top(), "", self.policy.top)
        try:
            if not names:
                return Place(folder, "", label, self.status(folder, "."), folder.visibility)
            for depth, name in enumerate(names, 1):
                name, status = (name, self.status(folder, name)) if exact else self._look_up(folder, name)
                kind = kind_of(status) if status else None
                rest = names[depth:]
                # The policy speaks first, so that its answer never depends on what exists.
                verdict = self.policy.step(
                    folder.visibility, folder.path, name, bool(rest) or kind not in (FILE, SPECIAL)
                )
                if verdict is None or (
                    kind == FILE and not exact and self.hides_key(folder.descriptor, folder.path, name)
                ):
                    raise self.policy.refusal(spelled)
                visibility = verdict
                if kind == LINK and (rest or follow) and not exact:
                    target = self.root.link_target(folder.path, os.readlink(name, dir_fd=folder.descriptor))
                    if target is None and self.policy.visibility(spelled, False) is None:
                        raise self.policy.refusal(spelled)
                    if target is None:
                        raise Denied(f"Access to {label} is denied: a link on the way leads outside the workspace.")
                    return [*filter(None, target.split("/")), *rest]
                if not rest or kind != FOLDER:
                    break
                above, folder = folder, self.enter(folder, name, visibility)
                above.close()
            path = "/".join([joined(folder.path, name), *rest])
            if rest and self.policy.visibility(path, True) is None:
                raise self.policy.refusal(spelled)
            return Place(folder, path, label, None if rest else status, visibility)
        except BaseException:
            folder.close()
            raise

    def hides_key(self, folder: int | None, folder_path: str, name: str) -> bool:
        """The one part of the policy that goes by a file's content."""
        if not (is_key_name(name) and self.policy.may_be_key(joined(folder_path, name))):
            return False
        leave_loop()
        try:
            with open(os.open(name, FILE_FLAGS, dir_fd=folder), "rb") as file:
                return not key_files.is_harmless(file.read(key_files.JUDGED_BYTES) or b"")
        except OSError:
            return True

    def _look_up(self, folder: Folder, name: str) -> tuple[str, os.stat_result | None]:
        status = self.status(folder, name)
        if status is None and (not name.isascii() or " " in name or "\\" in name):
            leave_loop()
            wanted = spelling(name)
            twins = [entry.name for entry in self.scan(folder) if spelling(entry.name) == wanted]
            if len(twins) == 1:
                return twins[0], self.status(folder, twins[0])
        return name, status

    def status(self, folder: Folder, name: str) -> os.stat_result | None:
        try:
            if folder.descriptor is not None:
                return os.stat(name, dir_fd=folder.descriptor, follow_symlinks=False)
            host = next(iter(self.root.hosts.values())) if name == "." else self.root.hosts.get(name)
            return os.stat(host) if host else None
        except (FileNotFoundError, UnicodeEncodeError):
            return None

    def enter(self, folder: Folder, name: str, visibility: int) -> Folder:
        return Folder(self.root.open_folder(folder.descriptor, name), joined(folder.path, name), visibility)

    def find(self, given: str) -> Place:
        """Walk to a path that must exist."""
        place = self.locate(given)
        try:
            if place.status is None:
                raise self._missing(place)
            if (
                place.path
                and place.visibility != VISIBLE
                and not self._holds_anything(place.parent, place.name, place.visibility)
            ):
                raise self.policy.refusal(place.label)
        except BaseException:
            place.parent.close()
            raise
        return place

    def _missing(self, place: Place) -> Refusal:
        if self.policy.visibility(place.path, False) is None or self.policy.may_be_key(place.path):
            return self.policy.refusal(place.label)
        leave_loop()
        from rapidfuzz import fuzz, process

        folder = place.parent
        name = place.path[len(folder.path) :].lstrip("/").partition("/")[0]
        # A passage's siblings would tell a caller which of the hidden folders on the way exist.
        entries = self.scan(folder) if folder.visibility == VISIBLE or place.path == joined(folder.path, name) else ()
        names = [shown(entry.name) for entry in entries if self.shows(folder, entry)]
        near = process.extract(name, names, scorer=fuzz.ratio, processor=str.casefold, limit=3, score_cutoff=62)
        advice = "Find it with list_files and a glob."
        if "\\" in name:
            advice = "Separate folders with /."
        elif "*" in place.path:
            advice = "A path has no wildcards: pass those as glob, to list_files, search_text or replace_text."
        elif near:
            advice = "Did you mean " + " or ".join(joined(shown(folder.path), match[0]) for match in near) + "?"
        return NotFound(f"{place.label} was not found. {advice}")

    def open_folder(self, place: Place) -> Folder:
        if not place.path:
            return Folder(self.root.open_top(), "", place.visibility)
        return self.enter(place.parent, place.name, place.visibility)

    def open_file(self, place: Place) -> tuple[int, os.stat_result]:
        if place.kind == FOLDER:
            raise Refusal(f"{place.label} is a folder. Use list_files to see what is in it.")
        if place.kind != FILE:
            raise Refusal(f"{place.label} is not a regular file, so it cannot be opened.")
        return self.open_entry(place.parent, place.name, place.label)

    def open_entry(self, folder: Folder, name: str, label: str) -> tuple[int, os.stat_result]:
        try:
            descriptor = os.open(name, FILE_FLAGS, dir_fd=folder.descriptor)
        except OSError as error:
            raise explain(error, f"open {label}") from None
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Refusal(f"{label} is not a regular file, so it cannot be opened.")
            self.policy.check_size(label, status.st_size)
        except BaseException:
            os.close(descriptor)
            raise
        return descriptor, status

    def every_name(self, folder: Folder, first: str = "") -> Iterator[tuple[str, str]]:
        """Each name in a folder from `first` on, with its kind, in order, hidden ones too."""
        if folder.descriptor is None:
            yield from ((name, FOLDER) for name in sorted(self.root.hosts) if name >= first)
            return
        with os.scandir(folder.descriptor) as listing:
            items = {item.name: item for item in listing if item.name >= first}
        for name in sorted(items):
            item = items[name]
            if item.is_file(follow_symlinks=False):
                yield name, FILE
            elif item.is_dir(follow_symlinks=False):
                yield name, FOLDER
            else:
                yield name, LINK if item.is_symlink() else SPECIAL

    def scan(self, folder: Folder, wanted: Wanted = None, first: str = "") -> Iterator[Entry]:
        """The entries that the policy passes. `wanted` drops files by folder and name first, which is cheaper."""
        step, above, path = self.policy.step, folder.visibility, folder.path
        return (
            Entry(name, kind, visibility)
            for name, kind in self.every_name(folder, first)
            if (kind is FOLDER or (kind is not SPECIAL and (wanted is None or wanted(path, name))))
            and (visibility := step(above, path, name, kind is not FILE)) is not None
            and not (kind is FILE and is_key_name(name) and self.hides_key(folder.descriptor, path, name))
        )

    def shows(self, folder: Folder, entry: Entry) -> bool:
        """Whether a scanned entry may be named: a link or a passage must lead to something visible."""
        if entry.kind == LINK:
            return self.follow(joined(folder.path, entry.name)) is not None
        return entry.visibility == VISIBLE or self._holds_anything(folder, entry.name, entry.visibility)

    def follow(self, link: str) -> Place | None:
        """Where a link leads, already closed, or None if that is missing or hidden."""
        try:
            with self.locate(link) as target:
                return target if target.kind in (FILE, FOLDER) and target.visibility == VISIBLE else None
        except Refusal:
            return None

    def _holds_anything(self, parent: Folder, name: str, visibility: int) -> bool:
        """Whether a passage leads to something visible. If not, its own name stays hidden too."""
        leave_loop()
        try:
            with self.enter(parent, name, visibility) as folder:
                within_reach = folder.path.count("/") < limits.PATH_DEPTH - 1
                return within_reach and any(self.shows(folder, entry) for entry in self.scan(folder))
        except OSError:
            return False
