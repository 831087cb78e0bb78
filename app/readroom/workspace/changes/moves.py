"""Moving, copying, deleting and creating files and folders."""

import contextlib
import errno
import os
from collections.abc import Iterator

from readroom import limits
from readroom.errors import Conflict, Denied, Refusal
from readroom.names import joined, shown
from readroom.policy.rules import VISIBLE
from readroom.processes.queues import check_wanted
from readroom.storage.journal.disk import changed_on_host, content_at
from readroom.storage.journal.steps import State, Step, observe
from readroom.storage.tree.walker import FILE, FOLDER, SPECIAL, Folder, Place
from readroom.units import counted
from readroom.workspace.changes.plan import Outcome, Plan, locate_target, planning
from readroom.workspace.context import Workspace

_Item = tuple[Folder, str, str]  # An open folder, a name in it, and its kind.


@contextlib.contextmanager
def _source(workspace: Workspace, path: str, *, follow: bool) -> Iterator[Place]:
    """Something that exists and is wholly the caller's. A link must lead somewhere that the caller may see."""
    with workspace.view.find(path) as found:
        kind = found.kind or FILE
    with locate_target(workspace, path, kind, follow=follow) as place:
        yield place


def _contents(workspace: Workspace, parent: Folder, name: str, kind: str, label: str) -> Iterator[_Item]:
    """An entry and all that is below it, parents first. Refuses if any of that is hidden from the caller."""
    view = workspace.view
    if kind == SPECIAL or view.policy.step(parent.visibility, parent.path, name, kind != FILE) != VISIBLE:
        raise Denied(f"{label} holds something that you cannot access. Nothing was changed. Name the files one by one.")
    if kind == FILE and (status := view.status(parent, name)):
        view.policy.check_size(joined(parent.path, name), status.st_size)
    yield parent, name, kind
    if kind == FOLDER:
        check_wanted()
        with view.enter(parent, name, VISIBLE) as folder:
            if folder.path.count("/") + 1 >= limits.PATH_DEPTH:
                raise Refusal(f"{label} is more than {limits.PATH_DEPTH} folders deep.")
            for child, child_kind in view.every_name(folder):
                yield from _contents(workspace, folder, child, child_kind, label)


def _everything(workspace: Workspace, place: Place) -> Iterator[_Item]:
    return _contents(workspace, place.parent, place.name, place.kind or FILE, place.label)


def _paired(workspace: Workspace, source: Place, destination: Place) -> Iterator[tuple[_Item, str]]:
    """Each thing in the source with its new path, which the policy must allow too."""
    if destination.status:
        hint = f" To put it inside, give {destination.label}/{source.label.rpartition('/')[2]}." * (
            destination.kind == FOLDER
        )
        raise Conflict(f"{destination.label} already exists, and is never replaced.{hint}")
    if destination.path.startswith(source.path + "/"):
        raise Refusal(f"{source.label} cannot be put inside itself.")
    for folder, name, kind in _everything(workspace, source):
        new_path = destination.path + joined(folder.path, name)[len(source.path) :]
        if workspace.view.policy.visibility(new_path, kind != FILE) != VISIBLE:
            raise workspace.view.policy.refusal(new_path)
        if new_path.count("/") >= limits.PATH_DEPTH:
            raise Refusal(f"The result would be more than {limits.PATH_DEPTH} folders deep.")
        yield (folder, name, kind), new_path


def _removal(folder: Folder, name: str) -> Step:
    path = joined(folder.path, name)
    state, seen = observe(folder.descriptor, name)
    if state is None:
        raise changed_on_host(path)
    return Step(path, state, None, seen=seen)


def _require_removable(folder: Folder) -> None:
    """Found out later, this would mean putting back all that had been removed by then."""
    if not os.access(".", os.W_OK, dir_fd=folder.descriptor):
        raise Denied(f"The folder {shown(folder.path) or '.'} is read-only on the host. Nothing was changed.")


def _plan_copy(workspace: Workspace, plan: Plan, source: Place, destination: Place, *, as_move: bool) -> None:
    removals = []
    for (folder, name, _), new_path in _paired(workspace, source, destination):
        removal = _removal(folder, name)
        state = removal.before
        if as_move:
            _require_removable(folder)
            removals.append(removal)
        elif state:
            # A copied folder is writable, or the copy could not be undone.
            mode = (state.mode or 0) & 0o777 | 0o700 * (state.kind == FOLDER)
            state = state._replace(mode=mode, uid=None, gid=None, mtime_ns=None)
        plan.add(Step(new_path, None, state, content=content_at(workspace.view.root, removal.path)))
    for step in reversed(removals):
        plan.add(step)


def plan_rename(workspace: Workspace, plan: Plan, source: Place, destination: Place) -> None:
    for _ in _paired(workspace, source, destination):
        pass
    plan.add(Step(destination.path, None, State(source.kind or FILE), moved_from=source.path))


def _transfer(
    workspace: Workspace, source_path: str, destination_path: str, action: str, *, by_copying: bool
) -> Outcome:
    with (
        planning(workspace) as plan,
        _source(workspace, source_path, follow=action == "copy") as source,
        locate_target(workspace, destination_path, source.kind or FILE, follow=False) as destination,
    ):
        if destination_path.endswith("/") and source.kind != FOLDER and not destination.status:
            raise Refusal(
                f"Give the destination with its file name, like {destination.label}/{source.label.rpartition('/')[2]}."
            )
        plan.add_parents(destination)
        if by_copying:
            _plan_copy(workspace, plan, source, destination, as_move=action == "move")
        else:
            plan_rename(workspace, plan, source, destination)
        change = plan.commit(action)
        version = None
        with contextlib.suppress(Refusal), workspace.open(destination.path) as file:  # A folder has none.
            version = file.version()
    summary = f"{'Copied' if action == 'copy' else 'Moved'} {source.label} to {destination.label}."
    return Outcome(summary, change, version)


def copy(workspace: Workspace, source: str, destination: str) -> Outcome:
    return _transfer(workspace, source, destination, "copy", by_copying=True)


def move(workspace: Workspace, source: str, destination: str) -> Outcome:
    try:
        return _transfer(workspace, source, destination, "move", by_copying=False)
    except OSError as error:
        if error.errno != errno.EXDEV:  # The two are on different mounts.
            raise
    return _transfer(workspace, source, destination, "move", by_copying=True)


def delete(workspace: Workspace, path: str, version: str | None, *, recursive: bool) -> Outcome:
    with planning(workspace) as plan, _source(workspace, path, follow=False) as place:
        if version is not None:
            with _source(workspace, path, follow=True) as target:
                if target.kind != FILE:
                    raise Refusal(f"{place.label} is a folder, and only files have versions.")
                plan.step_for(target, version)
        for folder, name, _ in _everything(workspace, place):
            if plan.steps and not recursive:
                raise Conflict(f"{place.label} is a folder that is not empty. Set recursive to delete all of it.")
            _require_removable(folder)
            plan.add(_removal(folder, name))
        plan.steps.reverse()
        change = plan.commit("delete")
    files = sum(step.kind != FOLDER for step in plan.steps)
    return Outcome(f"Deleted {place.label}{f' ({counted(files, FILE)})' * (place.kind == FOLDER)}.", change)


def create_folder(workspace: Workspace, path: str) -> Outcome:
    with planning(workspace) as plan, locate_target(workspace, path, FOLDER) as place:
        if place.kind == FOLDER:
            return Outcome(f"{place.label} already exists.")
        if place.status:
            raise Conflict(f"{place.label} already exists, and is not a folder.")
        plan.add_parents(place)
        plan.add(Step(place.path, None, State(FOLDER)))
        return Outcome(f"Created {place.label}/.", plan.commit("mkdir"))
