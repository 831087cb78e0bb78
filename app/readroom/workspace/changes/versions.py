"""The kept versions of a file. One is reached only through the history of a path that the caller may see."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from readroom import limits
from readroom.errors import Denied, NotFound
from readroom.names import shown
from readroom.processes.event_loop import leave_loop
from readroom.storage.journal.bodies import Body
from readroom.storage.journal.history import OBSERVED, Change, Selection
from readroom.storage.journal.steps import LENGTH, State, Step
from readroom.storage.tree.walker import FILE
from readroom.units import clipped
from readroom.workspace import secrets
from readroom.workspace.changes.visibility import Viewer, recorded_path, viewing
from readroom.workspace.context import Workspace
from readroom.workspace.files import VERSION_DIGITS, OpenFile


class Version(NamedTuple):
    id: str
    size: int
    change: str  # The change that made it, or that replaced or deleted it.
    time: float
    who: str
    is_result: bool  # True if the change made it.


class Kept(NamedTuple):
    change: Change
    is_result: bool
    path: str  # Where the file was.
    state: State
    body: Body

    @property
    def id(self) -> str:
        return self.body.digest()[:VERSION_DIGITS]


def _kept_versions(workspace: Workspace, viewer: Viewer, path: str, selection: Selection) -> Iterator[list[Kept]]:
    """Those that each change in the file's history brings within reach, newest first."""
    store = workspace.shared.journal.versions
    appends: list[tuple[Change, Step]] = []  # Newest first, waiting for the whole content that they were added to.
    for change, steps in viewer.changes(path, selection):
        found: list[Kept] = []
        for step in reversed(steps):
            if step.is_move or step.kind not in (FILE, LENGTH) or not viewer.is_on(change, step, path):
                continue
            if step.kind == LENGTH:
                appends = [*appends[1 - limits.APPENDS_FOLLOWED :], (change, step)]
                continue
            for is_result, state in ((True, step.after), (False, step.before)):
                if state and change.status != OBSERVED and (body := store.body_of(state, step.kept)):
                    kept = Kept(change, is_result, step.path, state, body)
                    if is_result:
                        found += reversed(list(_grown(workspace, kept, reversed(appends))))
                    found.append(kept)
            appends = []
        yield [kept for kept in found if workspace.view.policy.allows_size(kept.body.size)]


def _grown(workspace: Workspace, kept: Kept, appends: Iterable[tuple[Change, Step]]) -> Iterator[Kept]:
    body = kept.body
    for change, step in appends:
        assert step.before and step.after
        if step.before.size != body.size or step.after.size > limits.DIFFED_BYTES:
            return
        if step.after.digest is None:
            body = body.part(0, step.after.size)
        elif added := workspace.shared.journal.versions.body_of(step.after):
            body = body.followed_by(added.whole())
        else:
            return
        yield kept._replace(change=change, body=body)


def _open(workspace: Workspace, path: str, kept: Kept) -> OpenFile:
    file = workspace.contents.of_chunks(path, kept.body.chunks())
    file.modified = (kept.state.mtime_ns or 0) / 1e9 or kept.change.time
    return file


def _may_write(workspace: Workspace, path: str) -> bool:
    return workspace.writable and workspace.view.policy.may_change(path, False)


def _is_withheld(workspace: Workspace, path: str, kept: Kept) -> bool:
    """Its ID is a hash, with which a reader could try guesses at a masked value. Nor may a move have unmasked it."""
    policy = workspace.view.policy
    is_unmasked = policy.masks(kept.path) and not policy.masks(path)
    if not is_unmasked and (_may_write(workspace, path) or not policy.masks(path)):
        return False
    with contextlib.suppress(Denied), _open(workspace, kept.path if is_unmasked else path, kept) as file:
        return secrets.holds_any(workspace, file)
    return True


def _listed(workspace: Workspace, path: str, found: Iterable[Kept]) -> list[Version]:
    withheld: dict[tuple[str, str], bool] = {}
    versions = []
    for kept in found:
        if (key := (kept.id, kept.path)) not in withheld:
            withheld[key] = _is_withheld(workspace, path, kept)
        if not withheld[key]:
            change = kept.change
            versions.append(Version(kept.id, kept.body.size, change.id, change.time, change.who, kept.is_result))
    return versions


def of_changes(workspace: Workspace, path: str, change_ids: list[str]) -> list[Version]:
    """The versions before and after each of a page of changes, newest first. A folder has none."""
    path, wanted = recorded_path(workspace, path), set(change_ids)
    if not path or not change_ids:
        return []
    with viewing(workspace) as viewer:
        newest, oldest = (viewer.find(change_ids[end]) for end in (0, -1))
        on_page = Selection(oldest.number - 1, newest.number + 1)
        own = [
            [step for step in steps if viewer.is_on(change, step, path)]
            for change, steps in viewer.changes(path, on_page)
        ]
        reach = len(own)
        if any(step.kind == LENGTH for steps in own for step in steps):
            reach += limits.APPENDS_FOLLOWED
        batches = islice(_kept_versions(workspace, viewer, path, on_page._replace(after=0)), reach) if any(own) else ()
        found = [kept for batch in batches for kept in batch if kept.change.id in wanted]
    return _listed(workspace, path, found)


def find(workspace: Workspace, path: str, version: str) -> tuple[str, Kept]:
    """The path as the history has it, and that version of it."""
    path, wanted = recorded_path(workspace, path), version.strip('" ').lower()
    with viewing(workspace) as viewer:
        for batch in _kept_versions(workspace, viewer, path, Selection()) if path else ():
            for kept in batch:
                if wanted in (kept.id, kept.body.digest()) and not _is_withheld(workspace, path, kept):
                    return path, kept
    raise NotFound(
        f"{clipped(shown(path), 300) or '.'} has no kept version {clipped(shown(version), 70)}. get_history with its "
        "path shows those that are kept: what readroom wrote, replaced or deleted, until it is pruned."
    )


def open_if_current(workspace: Workspace, path: str, version: str) -> OpenFile | None:
    with contextlib.suppress(NotFound), contextlib.ExitStack() as unless_it_is:
        file = unless_it_is.enter_context(workspace.open(path))
        is_current = file.version(however_large=True) == version.strip('" ').lower()
        if is_current and (_may_write(workspace, file.path) or not secrets.holds_any(workspace, file)):
            unless_it_is.pop_all()
            return file
    return None


def open_version(workspace: Workspace, path: str, version: str) -> OpenFile:
    """The present version or a kept one, named by the path, so that it is converted and masked as that file is."""
    leave_loop()
    return open_if_current(workspace, path, version) or _open(workspace, *find(workspace, path, version))
