"""What a caller can see at a path, in a form that tells later whether it has changed."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from readroom import limits
from readroom.errors import Busy, Conflict, Denied, NoSpace, NotFound, Refusal, Unavailable
from readroom.names import joined
from readroom.processes.queues import Abandoned, check_wanted
from readroom.storage.tree.walker import FILE, FOLDER, LINK, Folder, View, kind_of
from readroom.workspace import secrets
from readroom.workspace.containers import may_hold_members
from readroom.workspace.content import Contents
from readroom.workspace.context import Workspace
from readroom.workspace.files import OpenFile

_COARSEST_TICK_SECONDS = 2  # FAT's.
_TRANSIENT = (Abandoned, Busy, Conflict, NoSpace, Unavailable)
_UNHASHED = "too large to hash"


class Snapshot(NamedTuple):
    state: object = None  # None when there is nothing to see, whatever the reason.
    digest: str | None = None  # Of a file so new that another write might not move its times.
    container: object = None  # For a member, the stamp of the stored file, once that can be trusted.


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_settled(status: os.stat_result) -> bool:
    return time.time() - status.st_ctime > _COARSEST_TICK_SECONDS


def _digest_of(rows: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        check_wanted()
        digest.update(ascii(row).encode())
    return digest.hexdigest()


def first_look(workspace: Workspace, path: str) -> Snapshot:
    """Refuses what a read would refuse, except a path where nothing is yet."""
    try:
        return _look(workspace, path, Snapshot())[0]
    except NotFound:
        return Snapshot()


def look_again(workspace: Workspace, path: str, before: Snapshot) -> tuple[Snapshot, bool]:
    """The new snapshot, and whether the caller is to be told. What has become hidden looks like what was deleted."""
    container = None
    try:
        container = _settled_container(workspace.view, path)
        if container and container == before.container:
            return before, False
        now, was_rewritten = _look(workspace, path, before)
    except (*_TRANSIENT, OSError):
        return before, False
    except Refusal:
        now, was_rewritten = Snapshot(), False
    return now._replace(container=container), was_rewritten or now.state != before.state


def _settled_container(view: View, path: str) -> object:
    """Names the stored file that a path leads into, so that it is not opened again while it stays the same."""
    names = view.root.split(path)
    for depth, name in enumerate(names[:-1], 1):
        if may_hold_members(name):
            with view.locate("/".join(names[:depth])) as place:
                if place.status and place.kind == FILE:
                    return (place.path, _stamp(place.status)) if _is_settled(place.status) else None
    return None


def _look(workspace: Workspace, path: str, before: Snapshot) -> tuple[Snapshot, bool]:
    """Also says whether a file may have been written since `before` in a way that its stamp does not show."""
    # Without the cache, from which these looks would push out what clients really read.
    found = Contents(workspace.view, workspace.shared.converter, None).locate(path)
    if found is None:
        with workspace.view.find(path) as place, workspace.view.open_folder(place) as folder:
            return Snapshot(_digest_of(_entries(workspace.view, folder))), False
    file, inner_folder = found
    with file:
        if inner_folder:
            return Snapshot(_digest_of(_members(workspace, file, inner_folder))), False
        if file.depth:
            return Snapshot(_member_state(workspace, file)), False
        state, is_settled = (file.path, _stamp(file.status)), _is_settled(file.status)
        if is_settled and before.digest is None:
            return Snapshot(state), False
        if file.size > limits.HASHED_BYTES:
            return Snapshot(state, None if is_settled else _UNHASHED), is_settled
        digest = file.digest()
        return Snapshot(state, None if is_settled else digest), before.digest not in (None, digest)


def _entries(view: View, folder: Folder) -> Iterator[object]:
    """No folder's own times are among them, since hidden entries move those."""
    for entry in view.scan(folder):
        if entry.kind == LINK:
            target = view.follow(joined(folder.path, entry.name))
            status = target.status if target else None
        else:
            status = view.status(folder, entry.name) if view.shows(folder, entry) else None
        if status:
            yield entry.name, None if kind_of(status) == FOLDER else _stamp(status)


def _members(workspace: Workspace, container: OpenFile, folder: str) -> list[str]:
    rows = set()
    for entry in workspace.contents.containers.entries(container)[0]:
        if entry.path.startswith(folder + "/"):
            name, _, below = entry.path.removeprefix(folder + "/").partition("/")
            rows.add(f"{name}/" if below or entry.is_folder else f"{name}/{entry.size} {entry.modified}")
    return sorted(rows)


def _member_state(workspace: Workspace, member: OpenFile) -> object:
    workspace.contents.check_is_no_key(member)
    try:
        secrets.require_none(workspace, member)
    except Denied:
        # Going by its bytes alone, silence would confirm a guess at the masked value.
        return member.identity(), _stamp(member.origin)
    return member.identity()
