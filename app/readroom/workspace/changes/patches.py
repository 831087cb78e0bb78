"""Applying a patch: many files, all or none, as one change."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from readroom import limits
from readroom.errors import Conflict, Refusal, TooLarge
from readroom.formats.text import patches
from readroom.formats.text.hunks import Hunks
from readroom.formats.text.patches import FilePatch
from readroom.formats.text.rewriting import Job, Rewritten
from readroom.names import shown
from readroom.storage.journal.steps import State, Step, changed_on_host
from readroom.storage.tree.walker import FILE, Place
from readroom.telemetry.calls import note_read
from readroom.workspace import secrets
from readroom.workspace.changes import trees, writes
from readroom.workspace.changes.outcomes import Outcome
from readroom.workspace.changes.plan import Plan, locate_target, make_change
from readroom.workspace.changes.rewriter import Rewriter, open_at
from readroom.workspace.context import Workspace

_EXECUTABLE = "100755"


class PatchedFile(NamedTuple):
    patch: FilePatch
    rewritten: Rewritten | None  # None if no text of an existing file was changed.


@dataclass(frozen=True)
class Patched(Outcome):
    files: list[PatchedFile]


def apply(workspace: Workspace, patch: str, *, dry_run: bool) -> Patched:
    wanted = patches.parse(patch)
    if len(wanted) > limits.PATCH_FILES:
        raise TooLarge(f"One patch can change {limits.PATCH_FILES:,} files. Send it in parts.")

    def planned(plan: Plan) -> Patched:
        patcher = _Patcher(workspace, plan)
        files = [PatchedFile(file, patcher.add(file)) for file in wanted]
        paths = [path for step in plan.steps for path in (step.path, step.moved_from) if path]
        if len(set(paths)) < len(paths):
            raise Refusal("The patch changes one file twice. Nothing was changed. Put all its hunks under one heading.")
        return Patched(None if dry_run else plan.commit("patch"), None, files)

    return make_change(workspace, planned, dry_run=dry_run)


class _Patcher:
    def __init__(self, workspace: Workspace, plan: Plan) -> None:
        self._workspace = workspace
        self._plan = plan
        self._rewriter = Rewriter(workspace, plan)
        self._room = workspace.result_bytes

    def add(self, file: FilePatch) -> Rewritten | None:
        rewritten = None
        try:
            if file.old_path is None:
                self._create(file.new_path or "", file)
            elif file.old_path == file.new_path:
                rewritten = self._rewriter.add(self._job(file.old_path, file), None)
            else:
                rewritten = self._take_from(file.old_path, file)
        except Conflict as conflict:
            if type(conflict) is not Conflict:
                raise
            raise Conflict(
                f"Nothing was changed. In {shown(file.old_path or file.new_path or '')}, {conflict}"
            ) from None
        self._room -= sum(map(len, rewritten.diff)) if rewritten else 0
        return rewritten

    def _job(self, path: str, file: FilePatch) -> Job:
        return Job(path, Hunks(file.hunks), self._room)

    def _vacant(self, path: str) -> Place:
        place = locate_target(self._workspace, path, follow=False)
        if place.status:
            place.parent.close()
            raise Conflict(f"{place.label} already exists, and is never replaced.")
        return place

    def _create(self, path: str, file: FilePatch) -> None:
        with self._vacant(path) as place:
            text = "".join(line for hunk in file.hunks for line in hunk.side("+"))
            data, _ = writes.encoded(self._workspace, place, text, append=False)
            mode = 0o755 if file.mode == _EXECUTABLE else None
            step = Step(place.path, None, None, content=lambda: [data])
            self._plan.put(place, step, State(FILE, len(data), hashlib.sha256(data).hexdigest(), mode=mode))

    def _take_from(self, path: str, file: FilePatch) -> Rewritten | None:
        """Delete, move or copy a file."""
        workspace, plan = self._workspace, self._plan
        workspace.view.find(path).parent.close()
        with locate_target(workspace, path, follow=False, to_change=not file.is_copy) as source:
            if source.kind != FILE:
                raise Conflict(f"it is a {source.kind}, not a file.")
            if file.new_path and not file.hunks:
                with self._vacant(file.new_path) as target:
                    (trees.plan_copy if file.is_copy else trees.plan_move)(workspace, plan, source, target)
                return None
            old, _ = plan.observe(source)
            rewritten = None if file.is_blind else self._rewrite(source, file, old)
            if not file.is_copy:
                top = trees.contents(workspace, plan, source, reading=True, removing=True)[0]
                trees.plan_removal(plan, source.path, [top._replace(digest=old and old.digest)])
            return rewritten if file.new_path else None

    def _rewrite(self, source: Place, file: FilePatch, old: State | None) -> Rewritten:
        workspace = self._workspace
        with open_at(workspace, source) as stored:
            note_read(source.path)
            rewritten, content = self._rewriter.new_text(stored, self._job(source.path, file))
            if old is None or rewritten.old_digest != old.digest:
                raise changed_on_host(source.path)
            if file.new_path is None:
                if not rewritten.is_empty:
                    raise Conflict("the file has lines that the patch does not delete.")
                return rewritten
            with self._vacant(file.new_path) as target:
                if not workspace.contents.masks(target.path):
                    secrets.require_none(workspace, stored, "it cannot be put where it would be exposed")
                step = Step(target.path, None, None, content=content)
                self._plan.put(target, step, State(FILE, rewritten.size, rewritten.digest, mode=old.mode))
        return rewritten
