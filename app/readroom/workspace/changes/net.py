"""What a run of changes comes to, file by file, leaving out what others did in between."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from readroom import limits
from readroom.storage.journal.bodies import Body
from readroom.storage.journal.history import Change, path_and_above
from readroom.storage.journal.steps import LENGTH, State, Step
from readroom.storage.tree.walker import FILE, FOLDER
from readroom.workspace.changes.differences import Comparison, comparison_of
from readroom.workspace.changes.merges import merged
from readroom.workspace.changes.visibility import Viewer
from readroom.workspace.context import Workspace


class _Made(NamedTuple):
    change: Change
    step: Step


def net_effect(
    workspace: Workspace, viewer: Viewer, oldest_first: Iterable[tuple[Change, list[Step]]]
) -> list[Comparison]:
    by_file: dict[tuple[str, bool], list[_Made]] = defaultdict(list)
    for change, steps in oldest_first:
        for step in steps:
            by_file[viewer.present_path(change, step), step.kind == FOLDER].append(_Made(change, step))
    found = [one for key in sorted(by_file) for one in _of_file(workspace, key[0], by_file[key])]
    holding = {above for one in found for above in path_and_above(one.step.path) if above != one.step.path}
    return [one for one in found if not (one.step.is_plain_folder and one.step.path in holding)]


def _of_file(workspace: Workspace, path: str, made: list[_Made]) -> Iterator[Comparison]:
    """One comparison, unless others' changes to the same lines come between. A move is one more."""
    runs: list[Comparison] = []
    for change, step in made:
        if not step.is_move:
            one = comparison_of(workspace, change, replace(step, path=path))
            if runs and (both := _joined(workspace, runs[-1], one)):
                runs[-1] = both
            else:
                runs.append(one)
    moves = [step for _, step in made if step.is_move]
    first, last = made[0].step, made[-1].step
    is_own = (first.before is None and not first.is_move) or (last.after is None and not last.is_move)
    if moves and not is_own and moves[0].moved_from != moves[-1].path:
        yield Comparison(replace(moves[-1], moved_from=moves[0].moved_from), None, None)
    yield from (run for run in runs if len(made) == 1 or not _is_nothing(run))


def _is_nothing(run: Comparison) -> bool:
    before, after = run.step.before, run.step.after
    if before is None or after is None:
        return before is after
    if run.step.kind == LENGTH:
        return before.size == after.size
    if run.old and run.new:
        return run.old.equals(run.new)
    return before.kind == after.kind == FOLDER or (before.digest is not None and before.digest == after.digest)


def _whole(body: Body) -> State:
    return State(FILE, body.size, body.digest())


def _from_to(first: Comparison, second: Comparison, old: Body | None = None, new: Body | None = None) -> Comparison:
    """From the start of the first to the end of the second, or between the contents given."""
    before, after = _whole(old) if old else first.step.before, _whole(new) if new else second.step.after
    return first._replace(step=Step(first.step.path, before, after), old=old or first.old, new=new or second.new)


def _joined(workspace: Workspace, first: Comparison, second: Comparison) -> Comparison | None:
    left, found = first.step.after, second.step.before
    if left is None or found is None:
        return _from_to(first, second) if left is found else None
    if (
        first.on_host
        or left.kind == FOLDER
        or (left.kind == found.kind == FILE and left.digest and left.digest == found.digest)
    ):
        return _from_to(first, second)
    if max(left.size, found.size) > limits.DIFFED_BYTES and not left.kind == found.kind == LENGTH:
        return None
    if LENGTH in (left.kind, found.kind):
        return _with_append(first, second) if left.size == found.size else None
    if first.new and second.old and first.new.equals(second.old):
        return _from_to(first, second)
    if first.new and second.old and second.new:
        new = merged(workspace, first.step.path, second.old, first.new, second.new)
        return _from_to(first, second, new=new) if new else None
    return None


def _with_append(first: Comparison, second: Comparison) -> Comparison | None:
    """The content of an append's longer state is what it added."""
    start, end = first.step.before, second.step.after
    if second.step.kind != LENGTH:
        is_known = start and second.old and start.size <= second.old.size
        return (
            _from_to(first, second, old=second.old.part(0, start.size)) if start and second.old and is_known else None
        )
    if first.new is None or end is None:
        return None
    if second.new:
        new = first.new.followed_by(second.new.whole())
    elif second.old and second.old.size <= first.new.size:
        new = first.new.part(0, first.new.size - second.old.size)
    else:
        return None
    if first.step.kind != LENGTH:
        return _from_to(first, second, new=new)
    longer = State(LENGTH, end.size, new.digest(), codec=first.step.after and first.step.after.codec)
    return first._replace(step=replace(first.step, after=longer), new=new)
