"""Undoing a change, unless that would discard a later one."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn

from readroom.errors import Conflict, NotFound
from readroom.names import joined, shown
from readroom.storage import streams
from readroom.storage.journal import history
from readroom.storage.journal.history import DONE, Change
from readroom.storage.journal.journal import ENTRY_WEIGHT
from readroom.storage.journal.paths import content_at, folder_of
from readroom.storage.journal.steps import LENGTH, State, Step, in_place_of, observe, same, signature, state_of
from readroom.storage.journal.trees import Item, Manifest, below, branches, looks_the_same, survey
from readroom.storage.tree.walker import FILE, FOLDER, Place
from readroom.workspace.changes import trees
from readroom.workspace.changes.history import blame, last_change, summarise, viewing
from readroom.workspace.changes.outcomes import Undone
from readroom.workspace.changes.plan import Plan, make_change, require_replaceable, require_writable
from readroom.workspace.context import Workspace
from readroom.workspace.files import VERSION_DIGITS


def undo(workspace: Workspace, change_id: str) -> Undone:
    require_writable(workspace)
    with viewing(workspace) as viewer:
        change = viewer.find(change_id)
        if not viewer.covers(change):
            raise workspace.view.policy.refusal(f"a part of change {change.id}")

    def planned(plan: Plan) -> tuple[str | None, list[Step]]:
        _require_standing(workspace, change)
        _Undo(workspace, plan, change).plan()
        return plan.attempt.commit(workspace.caller.name, "undo", plan.steps, (), [change.id]), plan.steps

    new_id, steps = make_change(workspace, planned)
    with viewing(workspace) as viewer:
        visible = list(viewer.steps(replace(change, number=sys.maxsize, steps=steps)))
    files = [step for step in visible if step.kind != FOLDER]
    digest = files[0].after.digest if len(files) == 1 and files[0].kind == FILE and files[0].after else None
    altered = sum(step.altered for step in steps)
    return Undone(new_id, digest and digest[:VERSION_DIGITS], change.id, summarise(visible), altered)


def _require_standing(workspace: Workspace, change: Change) -> None:
    with workspace.shared.journal.database.transaction() as connection:
        if later := history.undone_by(connection, [change.id]).get(change.id):
            raise Conflict(f"Change {change.id} has already been undone, by change {later}.")
    if change.status != DONE:
        raise NotFound(f"Change {change.id} is too old to undo: what it replaced has been pruned.")


class _Undo:
    def __init__(self, workspace: Workspace, plan: Plan, change: Change) -> None:
        self._workspace = workspace
        self._plan = plan
        self._change = change
        self._vacated: set[str] = set()

    def plan(self) -> None:
        for step in reversed(self._change.steps):
            with self._locate(step.path) as place:
                if step.moved_from is not None:
                    self._move_back(place, step.moved_from, step.kind)
                elif step.manifest and step.after:
                    self._remove(place, step.manifest.items, step.kept)
                elif step.manifest and step.kept:
                    self._bring_back(place, step.manifest.items, step.kept)
                elif step.kind == LENGTH and step.before and step.after:
                    self._restore_length(place, step.before, step.after)
                elif step.kind == FOLDER:
                    self._restore_folder(place, step)
                else:
                    self._restore(place, step)
        if not self._plan.steps:
            self._refuse(self._change.steps[-1].path, State(FOLDER))

    def _locate(self, path: str) -> Place:
        """By the recorded names exactly: a link or a look-alike name that has appeared since is something else."""
        place = self._workspace.view.locate(path, exact=True)
        nearest = place.parent
        if nearest.path != folder_of(path):
            name = path[len(nearest.path) :].lstrip("/").partition("/")[0]
            if self._workspace.view.status(nearest, name):
                with place:
                    self._refuse(joined(nearest.path, name))
        return place

    def _refuse(self, path: str, now: State | None = None) -> NoReturn:
        if now is None:
            with self._workspace.view.locate(path, exact=True) as place:
                now = self._plan.observe(place)[0]
        raise Conflict(
            f"Undoing {self._change.id} would discard a later change: {shown(path)} was changed "
            f"{blame(self._workspace, path, now)}. Nothing was changed. "
            "Edit the file instead, or undo the later change first if it is unwanted too."
        )

    def _stands_since(self, path: str, matters: Callable[[Step], bool]) -> bool:
        """Whether a later change, which has not been undone, has such a step."""
        with self._workspace.shared.journal.database.transaction() as connection:
            return any(
                not change.undoes and any(map(matters, change.steps)) and not history.undone_by(connection, [change.id])
                for change in history.newest_first(connection, [path], history.Selection(self._change.number))
            )

    def _move_back(self, place: Place, origin_path: str, kind: str) -> None:
        def takes_it_away(step: Step) -> bool:
            return step.moved_from == place.path or (step.path == place.path and step.after is None)

        with self._locate(origin_path) as origin:
            if origin.status and not trees.is_respelling(place, origin):
                self._refuse(origin.path)
            # If what was moved here was later deleted or moved on, what is here now is something else.
            if place.kind != kind or self._stands_since(place.path, takes_it_away):
                self._refuse(place.path)
            trees.plan_move(self._workspace, self._plan, place, origin)
        self._vacated.add(place.path)

    def _bring_back(self, place: Place, items: list[Item], kept: str) -> None:
        if place.status is None:
            self._plan.attempt.weigh(len(items) * ENTRY_WEIGHT)
            self._plan.add_parents(place)
            self._plan.add(Step(place.path, None, state_of(items[0]), manifest=Manifest.of(items), kept=kept))
        elif place.kind == items[0].kind == FOLDER:  # It has been made again, and keeps what it has been given.
            for name, branch in branches(items).items():
                with self._locate(joined(place.path, name)) as inner:
                    self._bring_back(inner, branch, joined(kept, name))
        else:
            self._refuse(place.path)

    def _remove(self, place: Place, items: list[Item], kept: str | None) -> None:
        """Take away a tree that arrived. A folder that has since been given other contents stays."""
        if place.status is None and all(item.kind == FOLDER for item in items):
            return
        if place.kind != items[0].kind:
            self._refuse(place.path)
        self._plan.attempt.weigh(len(items) * ENTRY_WEIGHT)
        recorded = {item.path: item for item in items}
        if not self._has_just(place, recorded):
            for name, branch in branches(items).items():
                with self._locate(joined(place.path, name)) as inner:
                    self._remove(inner, branch, kept and joined(kept, name))
            self._remove_if_vacated(place)
            return
        found = trees.contents(self._workspace, self._plan, place, reading=True, removing=True)
        found = [self._as_recorded(below(place.path, item), item, recorded.get(item.path)) for item in found]
        trees.plan_removal(self._plan, place.path, found, kept).surveyed = found
        self._vacated.add(place.path)

    def _has_just(self, place: Place, recorded: dict[str, Item]) -> bool:
        count = 0
        for _, item in survey(trees.name_of(place)):
            if item.path not in recorded:
                return False
            count += 1
        return count == len(recorded)

    def _as_recorded(self, path: str, item: Item, recorded: Item | None) -> Item:
        """The item with its digest, if that is known. Refuses if its content is not the recorded one."""
        if recorded is None or (item.kind, item.size, item.target) != (recorded.kind, recorded.size, recorded.target):
            self._refuse(path)
        if looks_the_same(item, recorded):
            return item._replace(digest=recorded.digest)
        with self._locate(path) as place:
            now = self._plan.observe(place)[0]
        if now is None or not (now.digest == recorded.digest or self._was_put_right(path, now, recorded)):
            self._refuse(path, now)
        return item._replace(digest=now.digest)

    def _was_put_right(self, path: str, now: State, recorded: Item) -> bool:
        """What is deleted by a rename is not hashed, so only the history can tell that its changes were all undone."""
        last = last_change(self._workspace, path, now) if recorded.digest is None else None
        return (
            last is not None
            and last.number > self._change.number
            and not self._stands_since(path, lambda step: history.touches(step, path))
        )

    def _restore_length(self, place: Place, before: State, after: State) -> None:
        status = place.status
        if status is None or place.kind != FILE or status.st_size != after.size or status.st_nlink > 1:
            self._refuse(place.path)
        ending = content_at(self._workspace.view.root, place.path, before.size)
        if after.digest and streams.digest_of(ending()) != after.digest:
            self._refuse(place.path)
        require_replaceable(place)
        self._plan.add(Step(place.path, after, before, content=self._kept(before), seen=signature(status)))

    def _kept(self, state: State) -> streams.Content | None:
        versions, digest = self._workspace.shared.journal.versions, state.digest
        return (lambda: versions.read(digest)) if digest else None

    def _restore_folder(self, place: Place, step: Step) -> None:
        if step.after:
            self._remove_if_vacated(place)
        elif place.status is None:
            self._plan.add_parents(place)
            self._plan.add(Step(step.path, None, step.before))
        elif place.kind != FOLDER:
            self._refuse(place.path)

    def _remove_if_vacated(self, place: Place) -> None:
        if place.kind == FOLDER:
            with self._workspace.view.open_folder(place) as folder:
                if all(joined(place.path, name) in self._vacated for name in os.listdir(folder.descriptor)):
                    self._plan.add(Step(place.path, observe(*trees.name_of(place))[0], None))
                    self._vacated.add(place.path)

    def _restore(self, place: Place, step: Step) -> None:
        now, seen = self._plan.observe(place)
        if not same(now, step.after):
            self._refuse(place.path, now)
        if step.before is None:
            item = trees.contents(self._workspace, self._plan, place, reading=True, removing=True)[0]
            trees.plan_removal(self._plan, place.path, [item._replace(digest=now and now.digest)]).seen = seen
            self._vacated.add(place.path)
            return
        require_replaceable(place)
        self._plan.add_parents(place)
        restored = in_place_of(now, step.before) if now else step.before
        self._plan.add(Step(place.path, now, restored, content=self._kept(step.before), seen=seen))
