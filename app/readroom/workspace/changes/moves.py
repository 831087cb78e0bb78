"""Moving, copying, deleting and creating files and folders."""

import contextlib
import os
from collections.abc import Iterator

from readroom import limits
from readroom.errors import Conflict, NotFound, Refusal
from readroom.names import shown
from readroom.storage.journal.steps import State, Step, changed_on_host
from readroom.storage.tree.walker import FILE, FOLDER, LINK, Place
from readroom.workspace.changes import trees
from readroom.workspace.changes.outcomes import Deleted, FolderCreated, Transferred
from readroom.workspace.changes.plan import Plan, locate_target, make_change
from readroom.workspace.context import Workspace


@contextlib.contextmanager
def _source(workspace: Workspace, path: str, *, follow: bool) -> Iterator[Place]:
    """Something that exists and is wholly the caller's. A link must lead where the caller may look."""
    try:
        with workspace.view.find(path) as found:
            kind = found.kind or FILE
    except NotFound:
        with workspace.view.locate(path, follow=False) as link:
            if follow or link.kind != LINK:
                raise
        kind = FOLDER  # A link that dangles. Like any link, it need not have a name of a type that is served.
    with locate_target(workspace, path, kind, follow=follow, to_change=not follow) as place:
        yield place


def _transfer(workspace: Workspace, plan: Plan, source_path: str, destination_path: str, action: str) -> Transferred:
    with _source(workspace, source_path, follow=action == "copy") as source:
        name = source.label.rpartition("/")[2]
        with locate_target(workspace, destination_path, source.kind or FILE, follow=False, example_name=name) as target:
            if target.kind == FOLDER and not trees.is_respelling(source, target):
                raise Conflict(
                    f"{target.label} already exists, and is never replaced. "
                    f"To put it inside, give {target.label}/{name}."
                )
            if target.status and not (action == "move" and trees.is_respelling(source, target)):
                raise Conflict(f"{target.label} already exists, and is never replaced.")
            (trees.plan_copy if action == "copy" else trees.plan_move)(workspace, plan, source, target)
    return Transferred(plan.commit(action), None, source.label, target.label)


def _with_version(workspace: Workspace, path: str, outcome: Transferred) -> Transferred:
    with contextlib.suppress(Refusal), workspace.open(path) as file:  # A folder has none.
        return Transferred(outcome.change, file.version(), outcome.source, outcome.destination)
    return outcome


def copy(workspace: Workspace, source: str, destination: str) -> Transferred:
    outcome = make_change(workspace, lambda plan: _transfer(workspace, plan, source, destination, "copy"))
    return _with_version(workspace, destination, outcome)


def move(workspace: Workspace, source: str, destination: str) -> Transferred:
    outcome = make_change(workspace, lambda plan: _transfer(workspace, plan, source, destination, "move"))
    return _with_version(workspace, destination, outcome)


def delete(workspace: Workspace, path: str, version: str | None, *, recursive: bool) -> Deleted:
    return make_change(workspace, lambda plan: _delete(workspace, plan, path, version, recursive))


def _delete(workspace: Workspace, plan: Plan, path: str, version: str | None, recursive: bool) -> Deleted:
    with _source(workspace, path, follow=False) as place:
        hashed = None
        if version is not None:
            with _source(workspace, path, follow=True) as target:
                if target.kind != FILE:
                    raise Refusal(f"{place.label} is a folder, and only files have versions.")
                hashed = plan.step_for(target, version)
        if place.kind == FOLDER and not recursive:
            with workspace.view.open_folder(place) as folder:
                if os.listdir(folder.descriptor):
                    raise Conflict(f"{place.label} is a folder that is not empty. Set recursive to delete all of it.")
        items = trees.contents(workspace, plan, place, reading=True, removing=True)
        top = items[0]
        if top.kind == FILE and (hashed or top.size <= limits.DIFFED_BYTES):
            hashed = hashed or plan.step_for(place, None)
            if hashed.before is None or hashed.seen != (top.inode, top.size, top.mtime_ns):
                raise changed_on_host(place.path)
            items = [top._replace(digest=hashed.before.digest)]
        trees.plan_removal(plan, place.path, items)
    files = sum(item.kind != FOLDER for item in items) if top.kind == FOLDER else None
    return Deleted(plan.commit("delete"), None, place.label, files)


def create_folder(workspace: Workspace, path: str) -> FolderCreated:
    def planned(plan: Plan) -> FolderCreated:
        with locate_target(workspace, path, FOLDER) as place:
            if place.kind == FOLDER:
                return FolderCreated(None, None, place.label)
            if place.status:
                raise Conflict(f"{place.label} already exists, and is not a folder.")
            plan.add_parents(place)
            plan.add(Step(place.path, None, State(FOLDER)))
        return FolderCreated(plan.commit("mkdir"), None, shown(place.path))

    return make_change(workspace, planned)
