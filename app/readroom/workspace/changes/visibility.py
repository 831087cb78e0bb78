"""How much of the recorded changes one caller may see."""

import contextlib
from collections.abc import Iterator
from functools import cached_property

from sqlalchemy import Connection

from readroom.errors import Denied, NotFound, Refusal
from readroom.names import shown
from readroom.policy.rules import VISIBLE
from readroom.processes.queues import check_wanted
from readroom.storage.journal import history
from readroom.storage.journal.history import DONE, Change, Selection
from readroom.storage.journal.lineage import Lineage
from readroom.storage.journal.paths import folder_of, is_within
from readroom.storage.journal.steps import Step
from readroom.storage.tree.walker import FOLDER, LINK
from readroom.units import clipped
from readroom.workspace.changes.rights import first_forbidden
from readroom.workspace.context import Workspace

_MOST_EARLIER_PATHS = 50  # With more, reading every change is cheaper than asking for each path.


class Viewer:
    """A step is seen only by who may see both the path that it was made at, and where that file has gone since."""

    def __init__(self, workspace: Workspace, connection: Connection) -> None:
        self.connection = connection
        self._workspace = workspace
        self._view = workspace.view
        self._folders: dict[str, int | None] = {"": self._view.policy.top}

    @cached_property
    def _lineage(self) -> Lineage:
        return Lineage(self.connection)

    def _visibility(self, path: str, is_folder: bool) -> int | None:
        folder, _, name = path.rpartition("/")
        if folder not in self._folders:
            self._folders[folder] = self._visibility(folder, True)
        above = self._folders[folder]
        if above is None or not self._view.root.serves(path):
            return None
        return self._view.policy.step(above, folder, name, is_folder)

    def _sees(self, path: str, kind: str) -> bool:
        return self._visibility(path, kind in (FOLDER, LINK)) == VISIBLE

    def present_path(self, change: Change, step: Step) -> str:
        """Where the step's file is now, if the caller may see that and secrets are masked there just as they were."""
        now, masks = self._now(change, step), self._view.policy.masks
        return now if self._sees(now, step.kind) and masks(now) == masks(step.path) else step.path

    def is_on(self, change: Change, step: Step, path: str) -> bool:
        """Whether it is a step on that very file, then or now."""
        return path in (step.path, self._now(change, step))

    def _now(self, change: Change, step: Step) -> str:
        return self._lineage.now(step.path, (change.number, step.position))

    def _sees_since(self, change: Change, step: Step) -> bool:
        now = self._now(change, step)
        return self._sees(step.path, step.kind) and (now == step.path or self._sees(now, step.kind))

    def _is_hidden_link(self, step: Step) -> bool:
        """As in a listing, a link is named only if it leads to what the caller may see."""
        state = step.after or step.before
        if state is None or state.target is None or not self._view.root.serves(step.path):
            return False
        target = self._view.root.link_target(folder_of(step.path), state.target)
        if target is None:
            return True
        try:
            with self._view.locate(target) as place:
                return place.visibility != VISIBLE
        except Refusal as refusal:
            return isinstance(refusal, Denied)

    def steps(self, change: Change) -> Iterator[Step]:
        """One for each file. A move with one end hidden is seen as a creation or a deletion."""
        for whole in change.steps:
            for step in whole.for_each_entry():
                if self._is_hidden_link(step):
                    continue
                if step.moved_from is None:
                    if self._sees_since(change, step):
                        yield step
                elif self._sees(step.path, step.kind):
                    arrival = Step(step.path, None, step.after, position=step.position, end_of_move=True)
                    yield step if self._sees(step.moved_from, step.kind) else arrival
                elif self._sees(step.moved_from, step.kind):
                    yield Step(step.moved_from, step.after, None, position=step.position, end_of_move=True)

    def bears_on(self, change: Change, step: Step, path: str) -> bool:
        return history.touches(step, path) or self._has_come_to(change, step, path)

    def _has_come_to(self, change: Change, step: Step, path: str) -> bool:
        if step.is_move and is_within(self._lineage.then(path, (change.number, step.position)), step.path):
            return True
        return is_within(self._now(change, step), path)

    def may_undo(self, change: Change) -> bool:
        is_open = self._workspace.writable and change.status == DONE
        return is_open and self.covers(change) and first_forbidden(self._view.policy, change.steps) is None

    def covers(self, change: Change) -> bool:
        return all(self._covers(change, step) for whole in change.steps for step in whole.for_each_entry())

    def _covers(self, change: Change, step: Step) -> bool:
        if step.moved_from is not None:
            return all(self._sees(path, step.kind) for path in step.paths)
        if step.kind == FOLDER:  # Folders on the way to what the caller may see were made for it, and can go with it.
            return self._visibility(step.path, True) is not None
        return self._sees_since(change, step)

    def find(self, change_id: str) -> Change:
        change = history.by_id(self.connection, change_id.strip().lower())
        if change is None or not any(self.steps(change)):
            raise NotFound(
                f"There is no change {clipped(shown(change_id), 40)}, or it has been pruned. get_history lists them."
            )
        return change

    def number_of(self, change_id: str) -> int:
        """For a place in the history, which an entry of the host's still marks when later ones have superseded it."""
        change = history.by_id(self.connection, change_id.strip().lower())
        return change.number if change and not change.steps else self.find(change_id).number

    def changes(self, path: str, selection: Selection) -> Iterator[tuple[Change, list[Step]]]:
        """Newest first, each change with those of its visible steps that bear on `path`, under any earlier name."""
        paths = self._lineage.earlier_paths(path, _MOST_EARLIER_PATHS) if path else self._view.policy.scope_starts
        for change in history.newest_first(self.connection, paths or [], selection):
            check_wanted()
            if steps := [step for step in self.steps(change) if self.bears_on(change, step, path)]:
                yield change, steps


@contextlib.contextmanager
def viewing(workspace: Workspace) -> Iterator[Viewer]:
    with workspace.shared.journal.database.transaction() as connection:
        yield Viewer(workspace, connection)


def recorded_path(workspace: Workspace, given: str) -> str:
    view = workspace.view
    path = "/".join(view.root.split(given))
    if view.policy.visibility(path, True) is None:
        raise view.policy.refusal(path)
    # Only what the caller may see is resolved, so that the answer never shows whether something hidden exists.
    if view.policy.visibility(path, False) is None:
        return path
    with view.locate(path) as place:
        return place.path
