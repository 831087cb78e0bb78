"""Planning what happens to a whole file or folder, and refusing now what would fail halfway."""

import os

from readroom import limits
from readroom.errors import Conflict, Denied, Outdated, Refusal
from readroom.names import folded, shown
from readroom.policy.rules import VISIBLE
from readroom.storage.journal import syscalls, trees
from readroom.storage.journal.paths import folder_of, is_within
from readroom.storage.journal.staging import TEMPORARY
from readroom.storage.journal.steps import State, Step, state_of
from readroom.storage.journal.syscalls import Name
from readroom.storage.journal.trees import Item, Manifest, below
from readroom.storage.tree.walker import FILE, FOLDER, SPECIAL, Place
from readroom.workspace import secrets
from readroom.workspace.changes.plan import Plan
from readroom.workspace.context import Workspace


def name_of(place: Place) -> Name:
    return place.parent.descriptor, place.name


class _Removability:
    """Asked about the entries of a tree, parents first."""

    def __init__(self, plan: Plan) -> None:
        self._mounted = plan.attempt.preparation.mount_points
        self._folders: dict[str, os.stat_result] = {}

    def require(self, name: Name, path: str, owner: int | None) -> None:
        folder = folder_of(path)
        if folder not in self._folders:
            if not os.access(".", os.W_OK, dir_fd=name[0]):
                raise Denied(f"The folder {shown(folder) or '.'} is read-only on the host. Nothing was changed.")
            self._folders[folder] = os.stat(".", dir_fd=name[0])
        if path in self._mounted:
            raise Conflict(f"{shown(path)} is a mount point, which cannot be moved or removed. Nothing was changed.")
        if not syscalls.may_remove(self._folders[folder], owner):
            raise Denied(
                f"{shown(path)} belongs to another user and lies in a sticky folder, so the server's user lacks "
                "permission to move or remove it. Nothing was changed."
            )


def _require_readable(name: Name, path: str, item: Item) -> None:
    """Or it could be neither copied nor backed up."""
    is_plainly_ours = item.uid == os.geteuid() and item.mode & 0o400
    if item.kind == FILE and not is_plainly_ours and not os.access(name[1], os.R_OK, dir_fd=name[0]):
        raise Denied(f"The server's user lacks permission to read {shown(path)}. Nothing was changed.")


def contents(workspace: Workspace, plan: Plan, place: Place, *, reading: bool, removing: bool) -> list[Item]:
    """An entry and all that is below it, parents first. Refuses if any of that is hidden from the caller."""
    policy = workspace.view.policy
    removability = _Removability(plan) if removing else None
    items = []
    for name, item in trees.survey(name_of(place), extended=removing):
        plan.count_entry(limited=reading)
        path = below(place.path, item)
        above = VISIBLE if item.path else place.parent.visibility
        if name[1].startswith(TEMPORARY):
            raise Outdated(f"{place.label} holds an upload or a change that is under way. Try again when it is done.")
        is_key = item.kind == FILE and workspace.view.hides_key(name[0], folder_of(path), name[1])
        if is_key or item.kind == SPECIAL or policy.step(above, folder_of(path), name[1], item.kind != FILE) != VISIBLE:
            raise Denied(
                f"{place.label} holds something that you cannot access. Nothing was changed. Name the files one by one."
            )
        if item.kind == FOLDER and path.count("/") + 1 >= limits.PATH_DEPTH:
            raise Refusal(f"{place.label} is more than {limits.PATH_DEPTH} folders deep.")
        policy.check_size(path, item.size)
        if removability:
            removability.require(name, path, item.uid)
        if reading:
            _require_readable(name, path, item)
        items.append(item)
    return items


def _require_room_at(workspace: Workspace, source: Place, destination: Place, items: list[Item]) -> None:
    """The policy must allow each new path too."""
    if is_within(destination.path, source.path):
        raise Refusal(f"{source.label} cannot be put inside itself.")
    policy = workspace.view.policy
    for item in items:
        path = below(destination.path, item)
        folder, _, name = path.rpartition("/")
        is_folder = item.kind != FILE
        visibility = policy.step(VISIBLE, folder, name, is_folder) if item.path else policy.visibility(path, is_folder)
        if visibility != VISIBLE:
            raise policy.refusal(path)
        if path.count("/") >= limits.PATH_DEPTH:
            raise Refusal(f"The result would be more than {limits.PATH_DEPTH} folders deep.")
        if item.kind == FILE and not policy.masks(path):
            with workspace.open(below(source.path, item)) as file:
                secrets.require_none(workspace, file, "it cannot be put where it would be exposed")


def plan_removal(plan: Plan, path: str, items: list[Item], kept: str | None = None) -> Step:
    top = items[0]
    step = Step(path, state_of(top), None, manifest=Manifest.of(items), kept=kept)
    if top.kind == FILE:
        step.seen = top.inode, top.size, top.mtime_ns or 0
    plan.add(step)
    return step


def plan_copy(workspace: Workspace, plan: Plan, source: Place, destination: Place) -> None:
    items = contents(workspace, plan, source, reading=True, removing=False)
    _require_room_at(workspace, source, destination, items)
    # A copied folder is writable, or the copy could not be undone.
    modes = [item.mode & 0o777 | (0o700 if item.kind == FOLDER else 0) for item in items]
    copies = [
        item._replace(mode=mode, uid=None, gid=None, mtime_ns=None, inode=0, links=1)
        for item, mode in zip(items, modes, strict=True)
    ]
    plan.add_parents(destination)
    step = Step(destination.path, None, state_of(copies[0]), manifest=Manifest.of(copies))
    step.copied_from, step.surveyed = source.path, items
    plan.add(step)


def plan_move(workspace: Workspace, plan: Plan, source: Place, destination: Place) -> None:
    _Removability(plan).require(name_of(source), source.path, source.status and source.status.st_uid)
    ends = source.parent.descriptor or -1, destination.parent.descriptor or -1
    by_copying = plan.attempt.preparation.by_copying or not syscalls.on_one_mount(*ends)
    items = contents(workspace, plan, source, reading=by_copying, removing=by_copying)
    _require_room_at(workspace, source, destination, items)
    plan.add_parents(destination)
    step = Step(destination.path, None, State(items[0].kind, target=items[0].target), moved_from=source.path)
    step.respelled = destination.status is not None
    if by_copying:
        step.manifest, step.surveyed = Manifest.of(items), items
    else:
        step.surveyed = [item for item in items if item.kind == FOLDER]
    plan.add(step)


def is_respelling(source: Place, destination: Place) -> bool:
    """Whether the destination is only the source itself, on a disk that ignores the case of names."""
    return (
        source.status is not None
        and destination.status is not None
        and os.path.samestat(source.status, destination.status)
        and source.parent.path == destination.parent.path
        and folded(source.name) == folded(destination.name)
        and destination.name not in os.listdir(destination.parent.descriptor)
    )
