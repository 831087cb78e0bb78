"""What an undo has decided to do. Each action is planned on the disk when those before it have been carried out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

from readroom.names import folded
from readroom.storage.journal.history import UNDO
from readroom.storage.journal.journal import ENTRY_WEIGHT, Attempt
from readroom.storage.journal.paths import content_at, folder_of
from readroom.storage.journal.stages import in_stages
from readroom.storage.journal.steps import LENGTH, State, Step, changed_on_host, in_place_of, signature, state_of
from readroom.storage.journal.trees import Item, Manifest, looks_the_same
from readroom.storage.streams import digest_of
from readroom.storage.tree.walker import FILE, FOLDER, Place
from readroom.workspace.changes import trees
from readroom.workspace.changes.differences import Comparison
from readroom.workspace.changes.plan import Plan, require_replaceable
from readroom.workspace.changes.rights import first_forbidden
from readroom.workspace.changes.sketch import Node
from readroom.workspace.context import Workspace


def _locate(workspace: Workspace, path: str) -> Place:
    """By the recorded names exactly: a link or a look-alike name that has appeared since is something else."""
    place = workspace.view.locate(path, exact=True)
    if place.parent.path != folder_of(path):
        with place:
            raise changed_on_host(folder_of(path))
    return place


def _is_as_expected(item: Item, expected: Item) -> bool:
    """A file that the same undo writes has no time yet."""
    return looks_the_same(item, expected._replace(mtime_ns=expected.mtime_ns or item.mtime_ns))


@dataclass(eq=False)
class Action(ABC):
    node: Node
    path: str

    @property
    def paths(self) -> list[str]:
        return [self.path]

    @abstractmethod
    def plan(self, workspace: Workspace, plan: Plan, place: Place) -> None: ...


@dataclass(eq=False)
class Move(Action):
    destination: str

    @property
    def paths(self) -> list[str]:
        return [self.path, self.destination]

    def plan(self, workspace: Workspace, plan: Plan, place: Place) -> None:
        with _locate(workspace, self.destination) as target:
            if place.kind != self.node.kind or (target.status and not trees.is_respelling(place, target)):
                raise changed_on_host(self.destination)
            trees.plan_move(workspace, plan, place, target)


@dataclass(eq=False)
class Removal(Action):
    expected: dict[str, Item]
    kept: str | None
    step: Step | None = None

    def plan(self, workspace: Workspace, plan: Plan, place: Place) -> None:
        found = trees.contents(workspace, plan, place, reading=True, removing=True)
        if {item.path for item in found} != set(self.expected) or not all(
            _is_as_expected(item, self.expected[item.path]) for item in found
        ):
            raise changed_on_host(self.path)
        found = [item._replace(digest=self.expected[item.path].digest) for item in found]
        self.step = trees.plan_removal(plan, self.path, found, self.kept)
        self.step.surveyed = found


@dataclass(eq=False)
class FolderRemoval(Action):
    def plan(self, workspace: Workspace, plan: Plan, place: Place) -> None:
        if place.kind != FOLDER:
            raise changed_on_host(self.path)
        plan.add(Step(self.path, plan.observe(place)[0], None))


@dataclass(eq=False)
class Return(Action):
    after: Removal | None  # If the same undo has set it aside.

    def plan(self, workspace: Workspace, plan: Plan, place: Place) -> None:
        items, kept = self.node.items or [], self.node.kept
        if self.after and self.after.step and self.after.step.manifest:
            items, kept = self.after.step.manifest.items, self.after.step.kept
        plan.attempt.weigh(len(items) * ENTRY_WEIGHT)
        plan.add(Step(self.path, None, state_of(items[0]), manifest=Manifest.of(items), kept=kept))


@dataclass(eq=False)
class Creation(Action):
    """Of an empty folder, or of what an earlier release kept by its content alone."""

    state: State

    def plan(self, workspace: Workspace, plan: Plan, place: Place) -> None:
        content = self.node.old_body.chunks if self.state.kind == FILE else None
        plan.add(Step(self.path, None, self.state, content=content))


@dataclass(eq=False)
class Rewrite(Action):
    comparison: Comparison

    def plan(self, workspace: Workspace, plan: Plan, place: Place) -> None:
        step, old, new, _ = self.comparison
        assert step.before and step.after
        self.node.read_from = self.path
        if place.status is None or place.kind != FILE or place.status.st_size != step.before.size:
            raise changed_on_host(self.path)
        require_replaceable(place)
        if step.kind == LENGTH:
            ending = content_at(workspace.view.root, self.path, step.after.size)
            if old and old.digest() != digest_of(ending()):
                raise changed_on_host(self.path)
            plan.add(replace(step, content=new.chunks if new else None, seen=signature(place.status)))
            return
        now, seen = plan.observe(place)
        if now is None or new is None or now.digest != step.before.digest:
            raise changed_on_host(self.path)
        plan.add(Step(self.path, now, in_place_of(now, step.after), content=new.chunks, seen=seen))


def carry_out(
    workspace: Workspace, attempt: Attempt, actions: list[Action], undoes: list[str]
) -> tuple[str, list[Step]]:
    """As one change. Returns its ID and its steps."""
    steps: list[Step] = []

    def planned_stages() -> Iterator[list[Step]]:
        for stage in in_stages(actions, lambda action: [folded(path) for path in action.paths]):
            plan = Plan(workspace, attempt)
            for action in stage:
                with _locate(workspace, action.path) as place:
                    action.plan(workspace, plan, place)
            steps.extend(plan.steps)
            yield plan.steps
        if path := first_forbidden(workspace.view.policy, steps):  # An empty folder goes by what came or went in it.
            raise workspace.view.policy.write_refusal(path)

    attempt.preparation.passing |= {path for action in actions for path in action.paths}
    stages = planned_stages()
    return attempt.commit(workspace.caller.name, UNDO, next(stages), stages, undoes), steps
