"""Undoing one change or many, as one new change that discards nothing of anyone else's."""

import sys
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from readroom import limits
from readroom.errors import Conflict, NotFound, Refusal, TooLarge
from readroom.names import joined, shown
from readroom.processes.queues import check_wanted
from readroom.storage.journal import history
from readroom.storage.journal.history import DONE, HOST, OBSERVED, UNDO, Change, Selection
from readroom.storage.journal.journal import Attempt
from readroom.storage.journal.lineage import Lineage
from readroom.storage.journal.steps import LENGTH, Step
from readroom.storage.tree.walker import FILE, FOLDER
from readroom.units import clipped
from readroom.workspace import secrets
from readroom.workspace.changes.actions import carry_out
from readroom.workspace.changes.differences import Comparison
from readroom.workspace.changes.draft import Draft
from readroom.workspace.changes.history import diff_page, file_change, summarise
from readroom.workspace.changes.outcomes import Left, Undone
from readroom.workspace.changes.plan import Plan, make_change, require_writable
from readroom.workspace.changes.reversal import Reversal
from readroom.workspace.changes.rights import first_forbidden
from readroom.workspace.changes.sketch import Sketch
from readroom.workspace.changes.visibility import Viewer, recorded_path, viewing
from readroom.workspace.context import Workspace
from readroom.workspace.files import VERSION_DIGITS

_ON_HOST = (
    "Changes on the host cannot be undone, because what they replaced is not kept. get_history with a file's path "
    "shows the versions that are kept, and restore_file brings one back."
)


class _Request(NamedTuple):
    changes: list[Change]  # Newest first.
    path: str
    dry_run: bool
    all_or_none: bool


def undo(workspace: Workspace, change_id: str, *, path: str = ".", dry_run: bool = False) -> Undone:
    """All of one change that lies within `path`, or nothing."""
    require_writable(workspace)
    path = recorded_path(workspace, path)
    with viewing(workspace) as viewer:
        change = viewer.find(change_id)
        if not any(viewer.bears_on(change, step, path) for step in viewer.steps(change)):
            raise NotFound(f"Change {change.id} did not touch {clipped(shown(path), 300)}.")
    return _undo(workspace, _Request([change], path, dry_run, all_or_none=True))


def undo_many(workspace: Workspace, change_ids: list[str], *, dry_run: bool = False) -> Undone:
    """What conflicts with a later change is left alone and listed."""
    require_writable(workspace)
    _require_few(len(change_ids))
    with viewing(workspace) as viewer:
        found = {change.number: change for change in map(viewer.find, change_ids)}
    return _undo(workspace, _Request([found[n] for n in sorted(found, reverse=True)], "", dry_run, all_or_none=False))


def undo_by(
    workspace: Workspace, who: str, since: float, *, after: str | None = None, path: str = ".", dry_run: bool = False
) -> Undone:
    """The same for one token's changes from the time `since` and later than the change `after`."""
    require_writable(workspace)
    path = recorded_path(workspace, path)
    with viewing(workspace) as viewer:
        selection = Selection(viewer.number_of(after) if after else 0, since=since, who=who, with_host=False)
        changes = [change for change, _ in islice(viewer.changes(path, selection), limits.UNDONE_CHANGES + 1)]
    _require_few(len(changes))
    if not changes and who == HOST:
        raise Refusal(_ON_HOST)
    if not changes:
        raise NotFound(f"{clipped(shown(who), 70)} made no changes there in that time. get_history shows who did.")
    return _undo(workspace, _Request(changes, path, dry_run, all_or_none=False))


def _require_few(count: int) -> None:
    if count > limits.UNDONE_CHANGES:
        raise TooLarge(
            f"One undo can cover {limits.UNDONE_CHANGES:,} changes. Undo the latest first, with a later since."
        )


def _undo(workspace: Workspace, request: _Request) -> Undone:
    def planned(plan: Plan) -> Undone:
        return _Undo(workspace, plan.attempt, request).run()

    return make_change(workspace, planned, dry_run=request.dry_run)


def _without_pairs(changes: list[Change], undone_by: dict[str, str]) -> list[Change]:
    """An undo and the changes that it undid come to nothing together, unless another of these undid them too."""
    wanted = {change.id for change in changes}
    undos = Counter(undone for change in changes for undone in change.undoes)
    for change in changes:
        stands = change.id in wanted and change.id not in undone_by and not undos[change.id]
        if stands and change.undoes and all(one in wanted and undos[one] == 1 for one in change.undoes):
            wanted -= {change.id, *change.undoes}
    return [change for change in changes if change.id in wanted]


class _Undo:
    def __init__(self, workspace: Workspace, attempt: Attempt, request: _Request) -> None:
        self._workspace = workspace
        self._attempt = attempt
        self._request = request
        self._sketch = Sketch(workspace, attempt)
        self._draft = Draft(self._sketch)
        self._undone: dict[str, None] = {}  # An ordered set.
        self._left: list[Left] = []

    def run(self) -> Undone:
        with viewing(self._workspace) as viewer:
            self._work_out(viewer)
            actions = self._draft.finish()
            self._require_nothing_exposed()
            effects = self._draft.effects()
            visible = [one for one in effects if any(viewer.steps(self._as_change(one.step)))]
        named = [one for one in visible if not one.step.is_plain_folder] or visible
        change, version, altered, diff = None, None, 0, []
        if self._request.dry_run:
            texts = [one for one in named if one.step.kind in (FILE, LENGTH) and not one.step.is_move]
            diff = diff_page(self._workspace, texts, (0, 0), self._workspace.result_bytes)[0]
        elif effects:
            version = _version_after(named)
            change, steps = carry_out(self._workspace, self._attempt, actions, list(self._undone))
            altered = sum(step.altered for step in steps)
        summary, files = summarise([one.step for one in visible]), [str(file_change(one.step)) for one in named]
        undone, dry_run = list(self._undone), self._request.dry_run
        return Undone(change, version, undone, summary, files, diff, self._left, self._draft.merged, altered, dry_run)

    def _require_nothing_exposed(self) -> None:
        """A file may since have been moved to where secrets are not masked, while it held none."""
        policy = self._workspace.view.policy
        for top, top_path in self._draft.revived if policy.rules.expose else ():
            for below, node in top.tree():
                path = joined(top_path, below) if below else top_path
                if node.kind == FILE and node.path and policy.masks(path) and not policy.masks(node.path):
                    with self._workspace.contents.of_chunks(path, node.body.chunks()) as file:
                        secrets.require_none(self._workspace, file, "it is not brought back where it would be exposed")

    def _as_change(self, step: Step) -> Change:
        return replace(self._request.changes[0], number=sys.maxsize, steps=[step])

    def _work_out(self, viewer: Viewer) -> None:
        """Everyone's changes are gone through, from the newest, to keep track of which file is which."""
        undone_by = history.undone_by(viewer.connection, [change.id for change in self._request.changes])
        changes = _without_pairs(self._request.changes, undone_by)
        numbers = {change.number for change in changes}
        later = history.rearrangements(viewer.connection, min(numbers)) if numbers else ()
        others = [(number, action, step) for number, action, step in later if number not in numbers]
        lineage = Lineage(viewer.connection) if self._request.path else None
        everything: list[Change | tuple[int, str, Step]] = [*changes, *others]
        for found in sorted(everything, key=_number_of, reverse=True):
            check_wanted()
            if not isinstance(found, Change):
                self._pass(found[1], [found[2]])
            elif self._may_undo(viewer, found, undone_by.get(found.id)):
                self._reverse(found, lineage)
            elif found.status != OBSERVED:
                self._pass(found.action, found.steps)

    def _pass(self, action: str, steps: list[Step]) -> None:
        for step in reversed(steps):
            self._sketch.wind_back(step, may_return=action == UNDO, is_undo=action == UNDO)

    def _may_undo(self, viewer: Viewer, change: Change, undo_id: str | None) -> bool:
        refusal: Refusal
        if change.status == OBSERVED:
            refusal = Refusal(_ON_HOST)
        elif not viewer.covers(change):
            refusal = self._workspace.view.policy.refusal(f"a part of change {change.id}")
        elif path := first_forbidden(self._workspace.view.policy, change.steps):
            refusal = self._workspace.view.policy.write_refusal(path)
        elif undo_id and undo_id not in self._undone:
            if not self._request.all_or_none:
                return False
            refusal = Conflict(f"Change {change.id} has already been undone, by change {undo_id}.")
        elif change.status != DONE:
            refusal = NotFound(f"Change {change.id} is too old to undo: what it replaced has been pruned.")
        else:
            return True
        if self._request.all_or_none:
            raise refusal
        self._left += [Left(change.id, step.path, str(refusal)) for step in islice(viewer.steps(change), 1)]
        return False

    def _reverse(self, change: Change, lineage: Lineage | None) -> None:
        path = self._request.path
        reversal = Reversal(self._workspace, self._attempt, self._sketch, self._draft, change, self._undone.keys())
        for step in reversed(change.steps):
            reversal.undo(step, {path, lineage.then(path, (change.number, step.position))} if lineage else {""})
            if reversal.refusals and self._request.all_or_none:
                raise reversal.refusals[0]
        self._left += reversal.left
        if reversal.is_whole:
            self._undone[change.id] = None


def _number_of(found: Change | tuple[int, str, Step]) -> int:
    return found.number if isinstance(found, Change) else found[0]


def _version_after(effects: list[Comparison]) -> str | None:
    """That of the file, if the undo is about just one."""
    files = [one for one in effects if one.step.kind != FOLDER]
    new = files[0].new if len(files) == 1 and files[0].step.kind == FILE else None
    return new.digest()[:VERSION_DIGITS] if new and new.size <= limits.HASHED_BYTES else None
