"""Writing, appending to and editing one file, and replacing text across many."""

import hashlib
import os
import sys
from collections.abc import Iterator
from functools import cached_property

from readroom import limits
from readroom.errors import Refusal, TooLarge, VersionRequired
from readroom.formats.kinds import Kind
from readroom.formats.text import rewriting
from readroom.formats.text.blocks import Binary
from readroom.formats.text.edits import Edit
from readroom.formats.text.encodings import UTF8
from readroom.formats.text.rewriting import Edits, Job, Replacement, Rewritten, check_content, not_text
from readroom.formats.text.styles import Style, line_end_of, style_of, with_line_end
from readroom.names import shown
from readroom.storage import streams
from readroom.storage.journal.disk import changed_on_host, content_at
from readroom.storage.journal.steps import LENGTH, State, Step, signature
from readroom.storage.tree.walker import FILE, Place
from readroom.units import counted, size_text
from readroom.workspace.changes.plan import (
    Outcome,
    Plan,
    locate_target,
    planning,
    require_replaceable,
    require_writable,
)
from readroom.workspace.context import Workspace
from readroom.workspace.files import VERSION_DIGITS, OpenFile
from readroom.workspace.search import searcher
from readroom.workspace.search.shard import SearchQuery

_PLAIN = Style(UTF8, "")
_HASHED_AFTER_APPEND = limits.MB


def _open(workspace: Workspace, place: Place) -> OpenFile:
    return OpenFile(*workspace.view.open_file(place), place.path, place.label, workspace.shared.cache)


def _stored_style(file: OpenFile, content: str, *, append: bool) -> Style:
    """How text that goes into an existing file must be stored."""
    rewritable = file.kind is Kind.NOTEBOOK or (file.kind is Kind.RTF and content.startswith("{\\rtf"))
    if file.kind and (append or not rewritable):
        raise not_text(file.label, file.kind)
    try:
        text = file.text()
    except Binary:
        raise not_text(file.label, None) from None
    if not content.isascii():
        text.settle_encoding(limits.HASHED_BYTES)
    return style_of(text, thorough=not append and line_end_of(content) == "mixed")


def write(workspace: Workspace, path: str, content: str | bytes, version: str | None, *, append: bool) -> Outcome:
    with planning(workspace) as plan, locate_target(workspace, path) as place:
        require_replaceable(place)
        if path.endswith("/"):
            raise Refusal(f"{place.label}/ names a folder. Give the file's name too, or use create_directory.")
        append = append and bool(place.status)
        data = content
        if isinstance(data, str):
            style = _PLAIN
            if place.status:
                with _open(workspace, place) as file:
                    style = _stored_style(file, data, append=append)
            text = with_line_end(data.removeprefix("\ufeff") if style.encoding.bom else data, style.line_end)
            data = (b"" if append else style.encoding.bom) + style.encode(text, place.label)
            if not append:
                check_content(place.path, data)
        if append:
            new_version = _append(workspace, plan, place, data, version)
        elif place.status and version is None:
            raise VersionRequired(
                f"{place.label} already exists. To replace it, read it and pass its version; to add to it, set append; "
                "to change a part, use edit_file."
            )
        else:
            new_version = plan.put_bytes(place, plan.step_for(place, version), data)
        change = plan.commit("append" if append else "write")
    verb = "Appended to" if append else "Replaced" if place.status else "Created"
    summary = f"{verb} {place.label} ({size_text(len(data))})." if change else f"{place.label} is unchanged."
    return Outcome(summary, change, new_version)


def _append(workspace: Workspace, plan: Plan, place: Place, data: bytes, version: str | None) -> str | None:
    with _open(workspace, place) as file:
        size, status = file.size, file.status
    existing = content_at(workspace.view.root, place.path)

    def whole() -> Iterator[bytes]:
        yield from existing()
        yield data

    # Appending in place would also change the file under its other names, which may be outside the workspace.
    if status.st_nlink > 1:
        step = plan.step_for(place, version)
        step.content = whole
        return plan.put(place, step, State(FILE, size + len(data), streams.digest_of(whole())))
    if version is not None:
        plan.step_for(place, version)
    if data:
        longer = State(LENGTH, size + len(data), hashlib.sha256(data).hexdigest())
        seen = signature(status) if version else None  # A log that the host also appends to is no conflict.
        plan.add(Step(place.path, State(LENGTH, size), longer, content=lambda: [data], seen=seen))
    return streams.digest_of(whole())[:VERSION_DIGITS] if version or size <= _HASHED_AFTER_APPEND else None


class _Rewriter:
    """Adds steps that rewrite the text of files to a plan."""

    def __init__(self, workspace: Workspace, plan: Plan) -> None:
        self._workspace = workspace
        self._plan = plan

    @cached_property
    def _scratch(self) -> int:
        return self._plan.cleanup.enter_context(self._workspace.shared.journal.versions.scratch()).fileno()

    def add(self, path: str, version: str | None, rewrite: Edits | Replacement, diff_characters: int) -> Rewritten:
        workspace = self._workspace
        workspace.view.find(path).parent.close()
        with locate_target(workspace, path) as place, _open(workspace, place) as file:
            if file.kind not in (None, Kind.NOTEBOOK):
                raise not_text(place.label, file.kind)
            if file.size > limits.EDITED_BYTES:
                raise TooLarge(
                    f"{place.label} is over {size_text(limits.EDITED_BYTES)}, too large to edit. Upload a new copy."
                )
            step = self._plan.step_for(place, version)
            rewritten, step.content = self._rewrite(file, Job(place.path, rewrite, diff_characters))
            if step.before is None or rewritten.old_digest != step.before.digest:
                raise changed_on_host(place.path)
            if rewritten.digest != rewritten.old_digest:
                require_replaceable(place)
            self._plan.put(place, step, State(FILE, rewritten.size, rewritten.digest))
        return rewritten

    def _rewrite(self, file: OpenFile, job: Job) -> tuple[Rewritten, streams.Content]:
        if isinstance(job.rewrite, Edits) and job.rewrite.is_brief(file.size):
            rewritten, data = rewriting.rewrite(file.whole(), job)
            return rewritten, lambda: [data]
        scratch, seconds = self._scratch, self._workspace.walk_seconds
        start = os.fstat(scratch).st_size
        rewritten = self._workspace.shared.rewriters.call(
            rewriting.rewrite_onto, file.size, job, seconds=seconds, descriptors=[file.descriptor, scratch]
        )
        end = start + rewritten.size
        return rewritten, lambda: streams.chunks(scratch, start, end)


def edit(workspace: Workspace, path: str, wanted: list[Edit], version: str | None, *, dry_run: bool) -> Outcome:
    with planning(workspace) as plan:
        rewritten = _Rewriter(workspace, plan).add(path, version, Edits(wanted), limits.RESULT_BYTES)
        change = None if dry_run else plan.commit("edit")
    new_version = rewritten.digest[:VERSION_DIGITS]
    if not plan.steps:
        return Outcome("The edits leave the file as it is. Line ends follow the file.", None, new_version)
    label = shown(plan.steps[0].path)
    summary = f"Dry run: {label} was not changed." if dry_run else f"Edited {label}."
    return Outcome(summary, change, None if dry_run else new_version, rewritten.diff)


def _by_line(query: SearchQuery) -> SearchQuery:
    """A search that finds at least the files that the query matches. Search goes by line, and a literal may not."""
    if query.regex:
        return query
    longest = max(query.pattern.replace("\r\n", "\n").split("\n"), key=len)[: limits.PATTERN_CHARACTERS]
    return query._replace(pattern=longest or "^", regex=not longest)


def replace_text(workspace: Workspace, query: SearchQuery, replacement: str, *, dry_run: bool) -> Outcome:
    require_writable(workspace)
    matches = searcher.search(workspace, _by_line(query)._replace(files_only=True), sys.maxsize, documents=False)
    if matches.cursor:
        raise TooLarge("There are too many files to look through in time. Nothing was changed. Narrow path or glob.")
    rewrite = Replacement(query.pattern, replacement, query.regex)
    matched, total, size, room, version = 0, 0, 0, limits.RESULT_BYTES, None
    diff: list[str] = []
    files: list[str] = []
    with planning(workspace) as plan:
        rewriter = _Rewriter(workspace, plan)
        for found in matches.found:
            rewritten = rewriter.add(found.path, None, rewrite, room)
            matched, size = matched + rewritten.places, size + rewritten.size
            if size > limits.REPLACED_BYTES:
                raise TooLarge(
                    f"The files hold over {size_text(limits.REPLACED_BYTES)}. Nothing was changed. Narrow path or glob."
                )
            if rewritten.digest == rewritten.old_digest:
                continue
            total, version = total + rewritten.places, rewritten.digest[:VERSION_DIGITS]
            files.append(f"{shown(found.path)} ({counted(rewritten.places, 'replacement')})")
            if room > 0:
                lines = ["--- " + files[-1], *rewritten.diff]
                diff, room = diff + lines, room - sum(map(len, lines))
        change = None if dry_run else plan.commit("replace")
    if total:
        amount = f"{counted(total, 'replacement')} in {counted(len(plan.steps), 'file')}"
        summary = f"Dry run: would make {amount}." if dry_run else f"Made {amount}."
    else:
        cause = "The replacement equals every match" if matched else "No matches" + matches.why_none
        summary = f"{cause}. Nothing was changed."
    return Outcome(summary, change, version if change and len(files) == 1 else None, diff, matches.skipped, files)
