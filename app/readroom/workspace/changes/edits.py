"""Editing one file or one sheet, and replacing text across many."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from readroom import limits
from readroom.errors import Refusal, TooLarge
from readroom.formats import document_changes, registry
from readroom.formats.documents.sheet_changes import SheetChange
from readroom.formats.text.rewriting import Job, Replacement, Rewritten
from readroom.units import size_text
from readroom.workspace.changes.outcomes import Outcome
from readroom.workspace.changes.plan import (
    Plan,
    make_change,
    require_writable,
)
from readroom.workspace.changes.rewriter import New, Rewriter
from readroom.workspace.context import Workspace
from readroom.workspace.files import VERSION_DIGITS, OpenFile
from readroom.workspace.search import searcher, skips
from readroom.workspace.search.query import SearchQuery


@dataclass(frozen=True)
class Edited(Outcome):
    path: str | None  # None if the edits change nothing.
    rewritten: Rewritten


@dataclass(frozen=True)
class Replaced(Outcome):
    files: list[tuple[str, Rewritten]]  # Their diffs are empty once the earlier ones have filled a result.
    matched: int
    skipped: list[tuple[str, str]]
    why_none: str


def _edit_one(workspace: Workspace, add: Callable[[Rewriter], Rewritten], dry_run: bool) -> Edited:
    def planned(plan: Plan) -> Edited:
        rewritten = add(Rewriter(workspace, plan))
        new_version = rewritten.digest[:VERSION_DIGITS]
        if not plan.steps:
            return Edited(None, new_version, None, rewritten)
        if dry_run:
            return Edited(None, None, plan.steps[0].path, rewritten)
        return Edited(plan.commit("edit"), new_version, plan.steps[0].path, rewritten)

    return make_change(workspace, planned, dry_run=dry_run)


def edit(workspace: Workspace, job: Job, version: str | None, *, dry_run: bool) -> Edited:
    return _edit_one(workspace, lambda rewriter: rewriter.add(job, version), dry_run)


def edit_sheet(workspace: Workspace, path: str, wanted: SheetChange, version: str | None, *, dry_run: bool) -> Edited:
    def add(rewriter: Rewriter) -> Rewritten:
        def rewrite(file: OpenFile) -> New:
            if not registry.is_workbook(file.format):
                raise Refusal(f"{file.label} is not a workbook. For a CSV, use edit_file, or write_file with append.")
            masks = workspace.contents.masks(file.path)
            return rewriter.in_child(document_changes.edit_sheet, file, file.path, wanted, masks)

        return rewriter.add_result_of(rewrite, path, version)

    return _edit_one(workspace, add, dry_run)


def _by_line(query: SearchQuery) -> SearchQuery:
    """A search that finds at least the files that the query matches. Search goes by line, and a literal may not."""
    if query.regex:
        return query
    longest = max(query.pattern.replace("\r\n", "\n").split("\n"), key=len)[: limits.PATTERN_CHARACTERS]
    return query._replace(pattern=longest or "^", regex=not longest)


def replace_text(workspace: Workspace, query: SearchQuery, replacement: str, *, dry_run: bool) -> Replaced:
    require_writable(workspace)
    by_line = _by_line(query)
    matches = searcher.search(workspace, by_line._replace(files_only=True), sys.maxsize, documents=False)
    if matches.cursor:
        raise TooLarge("There are too many files to look through in time. Nothing was changed. Narrow path or glob.")
    rewrite = Replacement(query.pattern, replacement, query.regex)

    def planned(plan: Plan) -> Replaced:
        rewriter = Rewriter(workspace, plan)
        matched, size, room, version = 0, 0, workspace.result_bytes, None
        files: list[tuple[str, Rewritten]] = []
        skipped = list(matches.skipped)
        for found in matches.found:
            rewritten = rewriter.add(Job(found.path, rewrite, room), None)
            matched, size = matched + rewritten.places, size + rewritten.size
            if size > limits.REPLACED_BYTES:
                raise TooLarge(
                    f"The files hold over {size_text(limits.REPLACED_BYTES)}. Nothing was changed. Narrow path or glob."
                )
            if not rewritten.places and by_line == query:
                skipped.append((skips.UNEDITABLE, found.path))
            if rewritten.digest != rewritten.old_digest:
                files.append((found.path, rewritten))
                room -= len(found.path) + sum(map(len, rewritten.diff))
                version = rewritten.digest[:VERSION_DIGITS]
        change = None if dry_run else plan.commit("replace")
        version = version if change and len(files) == 1 else None
        return Replaced(change, version, files, matched, skipped, matches.why_none)

    return make_change(workspace, planned, dry_run=dry_run)
