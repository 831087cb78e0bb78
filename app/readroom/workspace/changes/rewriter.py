"""Adding to a plan the steps that give files new content which is worked out from their old."""

import os
from collections.abc import Callable
from functools import cached_property

from readroom import limits
from readroom.errors import Refusal, TooLarge
from readroom.formats import document_changes
from readroom.formats.code.validity import can_be_parsed
from readroom.formats.registry import NOTEBOOK
from readroom.formats.text import rewriting
from readroom.formats.text.rewriting import Edits, Job, Replacement, Rewritten, not_text
from readroom.storage import streams
from readroom.storage.journal.journal import SMALL
from readroom.storage.journal.steps import State, changed_on_host
from readroom.storage.tree.walker import FILE, Place
from readroom.telemetry.calls import note_read
from readroom.units import size_text
from readroom.workspace import secrets
from readroom.workspace.changes.plan import Plan, locate_target, require_replaceable
from readroom.workspace.context import Workspace
from readroom.workspace.files import OpenFile

New = tuple[Rewritten, streams.Content]


def open_at(workspace: Workspace, place: Place) -> OpenFile:
    return OpenFile(*workspace.view.open_file(place), place.path, place.label, workspace.shared.cache)


def is_text(file: OpenFile) -> bool:
    return file.format is None or file.format.is_stored_as_text


class Rewriter:
    def __init__(self, workspace: Workspace, plan: Plan) -> None:
        self._workspace = workspace
        self._plan = plan

    @cached_property
    def _scratch(self) -> int:
        return self._plan.cleanup.enter_context(self._workspace.shared.journal.versions.scratch()).fileno()

    def add(self, job: Job, version: str | None) -> Rewritten:
        return self.add_result_of(lambda file: self.new_text(file, job), job.path, version)

    def add_result_of(self, rewrite: Callable[[OpenFile], New], path: str, version: str | None) -> Rewritten:
        workspace = self._workspace
        with workspace.contents.open(path) as file:
            if file.depth:
                raise Refusal(f"{file.label} is inside an archive or a mail, where nothing can be changed.")
        with locate_target(workspace, path) as place, open_at(workspace, place) as file:
            step = self._plan.step_for(place, version)
            note_read(place.path)  # A diff quotes the file, and so may a refusal.
            rewritten, step.content = rewrite(file)
            if step.before is None or rewritten.old_digest != step.before.digest:
                raise changed_on_host(place.path)
            if rewritten.digest != rewritten.old_digest:
                require_replaceable(place)
            self._plan.put(place, step, State(FILE, rewritten.size, rewritten.digest))
        return rewritten

    def new_text(self, file: OpenFile, job: Job) -> New:
        workspace = self._workspace
        job = job._replace(path=file.path, masks=workspace.contents.masks(file.path), author=workspace.caller.name)
        if file.format and file.format.editor and isinstance(job.rewrite, Edits | Replacement):
            return self.in_child(document_changes.edit, file, job, file.format)
        if not is_text(file):
            raise not_text(file.label, file.format)
        if job.track:
            raise Refusal(f"{file.label} is not a Word file, so it has no tracked changes. Leave out track.")
        if job.encoding or file.format not in (None, NOTEBOOK):
            # A diff or a hint quotes the file. In a wrong encoding or a mail's base64, a secret has no known shape.
            self._plan.attempt.weigh(SMALL)
            secrets.require_none(workspace, file, "it is not edited in this form")
        if isinstance(job.rewrite, Edits) and job.rewrite.is_brief(file.size) and not can_be_parsed(file.path):
            rewritten, data = rewriting.rewrite(file.whole(), job)
            return rewritten, lambda: [data]
        return self.in_child(rewriting.rewrite_onto, file, job)

    def in_child(self, function: Callable[..., Rewritten], file: OpenFile, *arguments: object) -> New:
        """`function` takes the file, the scratch file to which it adds the new bytes, and the file's size."""
        most = limits.EDITED_BYTES if is_text(file) else limits.DOCUMENT_BYTES
        if file.size > most:
            raise TooLarge(f"{file.label} is over {size_text(most)}, too large to edit. Upload a new copy.")
        self._plan.attempt.weigh(SMALL)  # A child may have to be started, or waited for.
        scratch, seconds = self._scratch, self._workspace.walk_seconds
        start = os.fstat(scratch).st_size
        rewritten = self._workspace.shared.rewriters.call(
            function, file.size, *arguments, seconds=seconds, descriptors=[file.descriptor, scratch]
        )
        return rewritten, lambda: streams.chunks(scratch, start, start + rewritten.size)
