"""Undoing a change, unless that would discard a later one."""

import math
import os
from typing import NoReturn

from readroom.errors import Conflict
from readroom.names import joined, shown
from readroom.policy.rules import VISIBLE
from readroom.storage import streams
from readroom.storage.journal import history
from readroom.storage.journal.disk import content_at
from readroom.storage.journal.history import Change
from readroom.storage.journal.steps import LENGTH, State, Step, in_place_of, observe, same, signature
from readroom.storage.tree.walker import FILE, FOLDER, Folder, Place, kind_of
from readroom.workspace.changes import moves
from readroom.workspace.changes.history import blame, find_change, may_undo, summarise
from readroom.workspace.changes.plan import Outcome, Plan, observed, planning, require_replaceable
from readroom.workspace.context import Workspace
from readroom.workspace.files import VERSION_DIGITS


def undo(workspace: Workspace, change_id: str) -> Outcome:
    with planning(workspace) as plan:
        change = find_change(workspace, plan.connection, change_id)
        if not may_undo(workspace, change):
            raise workspace.view.policy.refusal(f"a part of change {change.id}")
        if later := history.undone_by(plan.connection, [change.id]).get(change.id):
            raise Conflict(f"Change {change.id} has already been undone, by change {later}.")
        _Undo(workspace, plan, change).plan()
        new_id = plan.commit("undo", change.id)
    last = plan.steps[-1]
    one_file = sum(step.kind != FOLDER for step in plan.steps) == 1 and last.kind == FILE and last.after
    version = last.after.digest[:VERSION_DIGITS] if one_file and last.after and last.after.digest else None
    return Outcome(f"Undid {change.id}: {summarise(workspace, plan.steps)}.", new_id, version)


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
                elif step.kind == LENGTH:
                    self._restore_length(place, step)
                elif step.kind == FOLDER:
                    self._restore_folder(place, step)
                else:
                    self._restore(place, step)
        if not self._plan.steps:
            self._refuse(self._change.steps[-1].path, State(FOLDER))

    def _locate(self, path: str) -> Place:
        """By the recorded names exactly: a link or a look-alike name that has appeared since is something else."""
        view = self._workspace.view
        *above, name = path.split("/")
        folder = Folder(view.root.open_top(), "", view.policy.top)
        try:
            for part in above:
                status = view.status(folder, part)
                if status is None and folder.descriptor is None:
                    raise Conflict(f"Change {self._change.id} was in {shown(part)}, which is no longer served.")
                if status is None:
                    return Place(folder, path, shown(path), None, VISIBLE)
                if kind_of(status) != FOLDER:
                    self._refuse(joined(folder.path, part), observe(folder.descriptor, part)[0])
                visibility = view.policy.step(folder.visibility, folder.path, part, True) or VISIBLE
                with folder:
                    folder = view.enter(folder, part, visibility)
            return Place(folder, path, shown(path), view.status(folder, name), VISIBLE)
        except BaseException:
            folder.close()
            raise

    def _refuse(self, path: str, now: State | None) -> NoReturn:
        cause = blame(self._workspace, self._plan.connection, path, now)
        raise Conflict(
            f"Undoing {self._change.id} would discard a later change: {shown(path)} was changed {cause}. "
            "Nothing was changed. Edit the file instead, or undo the later change first if it is unwanted too."
        )

    def _add(self, place: Place, step: Step) -> None:
        if step.after:
            self._plan.add_parents(place)
        else:
            self._vacated.add(step.path)
        self._plan.add(step)

    def _move_back(self, place: Place, origin_path: str, kind: str) -> None:
        with self._locate(origin_path) as origin:
            if origin.status or place.kind != kind or self._left_since(place.path):
                changed = origin if origin.status else place
                self._refuse(changed.path, self._state(changed))
            self._plan.add_parents(origin)
            moves.plan_rename(self._workspace, self._plan, place, origin)
        self._vacated.add(place.path)

    def _left_since(self, path: str) -> bool:
        """Whether what was moved here was later deleted or moved on, so that what is here now is something else."""
        connection = self._plan.connection
        later = history.newest_first(connection, [path], since=math.nextafter(self._change.time, math.inf))
        return any(
            not change.undoes
            and any(step.moved_from == path or (step.path == path and step.after is None) for step in change.steps)
            and not history.undone_by(connection, [change.id])
            for change in later
        )

    def _state(self, place: Place) -> State | None:
        return observed(place)[0]

    def _restore_length(self, place: Place, step: Step) -> None:
        inverse, now = step.inverse(self._workspace.shared.journal.versions), step.after
        intact = place.kind == FILE and place.status and now and place.status.st_size == now.size
        if intact and now and now.digest and step.before:
            intact = (
                streams.digest_of(content_at(self._workspace.view.root, place.path, step.before.size)()) == now.digest
            )
        if not intact or not place.status or place.status.st_nlink > 1:
            self._refuse(place.path, self._state(place))
        require_replaceable(place)
        inverse.seen = signature(place.status)
        self._plan.add(inverse)

    def _restore_folder(self, place: Place, step: Step) -> None:
        if step.after is None:
            if place.status is None:
                self._add(place, Step(step.path, None, step.before))
            elif place.kind != FOLDER:
                self._refuse(place.path, self._state(place))
        elif place.kind == FOLDER:
            # A folder that has since been given other contents stays.
            with self._workspace.view.open_folder(place) as folder:
                if all(joined(step.path, name) in self._vacated for name in os.listdir(folder.descriptor)):
                    self._add(place, Step(step.path, self._state(place), None))

    def _restore(self, place: Place, step: Step) -> None:
        now, seen = observed(place)
        if not same(now, step.after):
            self._refuse(place.path, now)
        inverse = step.inverse(self._workspace.shared.journal.versions)
        inverse.before, inverse.seen, inverse.in_place = now, seen, False
        if now and inverse.after:
            require_replaceable(place)
            inverse.after = in_place_of(now, inverse.after)
        self._add(place, inverse)
