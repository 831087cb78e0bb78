"""A change whose steps build on each other is made in stages, within each of which no two steps meet."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from readroom.storage.journal.history import path_and_above
from readroom.storage.journal.steps import Step

T = TypeVar("T")


def in_stages(actions: Iterable[T], paths_of: Callable[[T], Sequence[str]]) -> list[list[T]]:
    """As few stages as keep the order of any two actions on one path, or on a folder and what is in it."""
    stages: list[list[T]] = []
    at: dict[str, int] = {}  # The last stage with an action on a path,
    within: dict[str, int] = {}  # and on it or anything below it.
    for action in actions:
        lines = [list(path_and_above(path)) for path in paths_of(action)]
        met = [at.get(above, -1) for line in lines for above in line] + [within.get(line[0], -1) for line in lines]
        stage = max(met) + 1
        if stage == len(stages):
            stages.append([])
        stages[stage].append(action)
        for line in lines:
            at[line[0]] = stage
            within.update({above: max(stage, within.get(above, -1)) for above in line})
    return stages


def independent_runs(steps: list[Step]) -> list[list[Step]]:
    """Runs of steps that can be rolled back any number of times, because none makes a path look like another's work."""
    runs: list[list[Step]] = [[]]
    taken: set[str] = set()
    wholes: set[str] = set()  # Those of the paths that are more than an empty folder.
    passed: set[str] = set()
    for step in steps:
        above = {folder for path in step.paths for folder in path_and_above(path)}
        holds_earlier = not step.is_plain_folder and not passed.isdisjoint(step.paths)
        if holds_earlier or not taken.isdisjoint(step.paths) or not wholes.isdisjoint(above):
            runs.append([])
            taken, wholes, passed = set(), set(), set()
        runs[-1].append(step)
        taken.update(step.paths)
        passed.update(above)
        if not step.is_plain_folder:
            wholes.update(step.paths)
    return runs
