"""Writing, appending to and editing one file, and replacing text across many."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Iterator
from functools import cached_property

from readroom import limits
from readroom.errors import TooLarge, VersionRequired
from readroom.formats.registry import NOTEBOOK, RTF
from readroom.formats.text import rewriting
from readroom.formats.text.blocks import Binary
from readroom.formats.text.edits import Edit
from readroom.formats.text.encodings import UTF8
from readroom.formats.text.masking import MASK_TEXT
from readroom.formats.text.rewriting import Edits, Job, Replacement, Rewritten, check_content, not_text
from readroom.formats.text.secret_edits import check_stores_no_mask
from readroom.formats.text.styles import Style, line_end_of, style_of, with_line_end
from readroom.policy.secret_values import MASK
from readroom.storage import streams
from readroom.storage.journal.journal import SMALL
from readroom.storage.journal.paths import content_at
from readroom.storage.journal.steps import LENGTH, State, Step, changed_on_host, signature
from readroom.storage.tree.walker import FILE, Place
from readroom.units import size_text
from readroom.workspace import secrets
from readroom.workspace.changes.outcomes import Edited, FileReplacements, Replaced, Written
from readroom.workspace.changes.plan import (
    Plan,
    locate_target,
    make_change,
    require_replaceable,
    require_writable,
)
from readroom.workspace.content import Form
from readroom.workspace.context import Workspace
from readroom.workspace.files import VERSION_DIGITS, OpenFile
from readroom.workspace.search import searcher
from readroom.workspace.search.query import SearchQuery

_PLAIN = Style(UTF8, "")
_HASHED_AFTER_APPEND = limits.MB


def _open(workspace: Workspace, place: Place) -> OpenFile:
    return OpenFile(*workspace.view.open_file(place), place.path, place.label, workspace.shared.cache)


def _is_text(file: OpenFile) -> bool:
    return file.format is None or file.format.is_stored_as_text


def _stored_style(workspace: Workspace, file: OpenFile, content: str, *, append: bool) -> Style:
    """How text that goes into an existing file must be stored."""
    is_new_rtf = file.format is RTF and content.startswith("{\\rtf") and not append
    if not (_is_text(file) or is_new_rtf) or (append and file.format is NOTEBOOK):
        raise not_text(file.label, file.format)
    try:
        with workspace.contents.read(file, Form(raw=True)) as stored:
            if not content.isascii():
                stored.text.settle_encoding()
            return style_of(stored.text, thorough=not append and line_end_of(content) == "mixed")
    except Binary:
        raise not_text(file.label, None) from None


def _encoded(workspace: Workspace, place: Place, text: str, *, append: bool) -> tuple[bytes, str]:
    """The bytes to store for text, and their encoding."""
    style, has_masks = _PLAIN, MASK_TEXT in text and workspace.contents.masks(place.path)
    if place.status:
        with _open(workspace, place) as file:
            style = _stored_style(workspace, file, text, append=append)
            if has_masks and not append and file.size <= limits.EDITED_BYTES:
                text, has_masks = rewriting.with_values(file.whole(), text, place.label), False
    if has_masks:
        check_stores_no_mask(text)
    text = with_line_end(text.removeprefix("\ufeff") if style.encoding.bom else text, style.line_end)
    data = style.encode(text, place.label)
    if not append:
        data = style.encoding.bom + data
        check_content(place.path, data)
    return data, style.encoding.codec


def check_bytes_keep_values(workspace: Workspace, place: Place, size: int, content: streams.Content) -> None:
    """Bytes are stored as they are, so masked text must not be sent that way over the file that it was read from."""
    if place.status and size <= limits.EDITED_BYTES and MASK in (data := b"".join(content())):
        with _open(workspace, place) as file:
            if secrets.holds_any(workspace, file):
                check_stores_no_mask(data.decode(errors="replace"))


def write(workspace: Workspace, path: str, content: str | bytes, version: str | None, *, append: bool) -> Written:
    return make_change(workspace, lambda plan: _write(workspace, plan, path, content, version, append))


def _write(
    workspace: Workspace, plan: Plan, path: str, content: str | bytes, version: str | None, append: bool
) -> Written:
    with locate_target(workspace, path) as place:
        require_replaceable(place)
        append = append and bool(place.status)
        if isinstance(content, str):
            data, codec = _encoded(workspace, place, content, append=append)
        else:
            data, codec = content, None
            check_bytes_keep_values(workspace, place, len(data), lambda: [data])
        if append:
            new_version = _append(workspace, plan, place, data, codec, version)
        elif place.status and version is None:
            raise VersionRequired(
                f"{place.label} already exists. To replace it, read it and pass its version; to add to it, set append; "
                "to change a part, use edit_file."
            )
        else:
            new_version = plan.put_bytes(place, plan.step_for(place, version), data)
        change = plan.commit("append" if append else "write")
    elsewhere = place.path if place.status is None and place.path != "/".join(workspace.view.root.split(path)) else None
    return Written(change, new_version, place.label, len(data), place.status is None, append, elsewhere)


def _lines_in(workspace: Workspace, file: OpenFile) -> int | None:
    """How many line ends it has, if that is cheap to know."""
    if file.size <= _HASHED_AFTER_APPEND and file.format is None:
        with contextlib.suppress(Binary), workspace.contents.read(file) as content:
            return content.text.count_line_ends()
    return None


def _append(
    workspace: Workspace, plan: Plan, place: Place, data: bytes, codec: str | None, version: str | None
) -> str | None:
    with _open(workspace, place) as file:
        size, status, lines = file.size, file.status, _lines_in(workspace, file)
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
        longer = State(LENGTH, size + len(data), hashlib.sha256(data).hexdigest(), codec=codec)
        seen = signature(status) if version else None  # A log that the host also appends to is no conflict.
        plan.add(Step(place.path, State(LENGTH, size, lines=lines), longer, content=lambda: [data], seen=seen))
    return streams.digest_of(whole())[:VERSION_DIGITS] if version or size <= _HASHED_AFTER_APPEND else None


class _Rewriter:
    """Adds steps that rewrite the text of files to a plan."""

    def __init__(self, workspace: Workspace, plan: Plan) -> None:
        self._workspace = workspace
        self._plan = plan

    @cached_property
    def _scratch(self) -> int:
        return self._plan.cleanup.enter_context(self._workspace.shared.journal.versions.scratch()).fileno()

    def add(self, job: Job, version: str | None) -> Rewritten:
        workspace, path = self._workspace, job.path
        workspace.view.find(path).parent.close()
        with locate_target(workspace, path) as place, _open(workspace, place) as file:
            if not _is_text(file):
                raise not_text(place.label, file.format)
            if file.size > limits.EDITED_BYTES:
                raise TooLarge(
                    f"{place.label} is over {size_text(limits.EDITED_BYTES)}, too large to edit. Upload a new copy."
                )
            self._check_can_be_masked(file, job.encoding)
            step = self._plan.step_for(place, version)
            job = job._replace(path=place.path, masks=workspace.contents.masks(place.path))
            rewritten, step.content = self._rewrite(file, job)
            if step.before is None or rewritten.old_digest != step.before.digest:
                raise changed_on_host(place.path)
            if rewritten.digest != rewritten.old_digest:
                require_replaceable(place)
            self._plan.put(place, step, State(FILE, rewritten.size, rewritten.digest))
        return rewritten

    def _check_can_be_masked(self, file: OpenFile, encoding: str | None) -> None:
        """A diff or a hint quotes the file. In a mail's base64, or in a wrong encoding, a secret has no known shape."""
        if encoding or file.format not in (None, NOTEBOOK):
            self._plan.attempt.weigh(SMALL)
            secrets.require_none(self._workspace, file, "it is not edited in this form")

    def _rewrite(self, file: OpenFile, job: Job) -> tuple[Rewritten, streams.Content]:
        if isinstance(job.rewrite, Edits) and job.rewrite.is_brief(file.size):
            rewritten, data = rewriting.rewrite(file.whole(), job)
            return rewritten, lambda: [data]
        self._plan.attempt.weigh(SMALL)  # A child may have to be started, or waited for.
        scratch, seconds = self._scratch, self._workspace.walk_seconds
        start = os.fstat(scratch).st_size
        rewritten = self._workspace.shared.rewriters.call(
            rewriting.rewrite_onto, file.size, job, seconds=seconds, descriptors=[file.descriptor, scratch]
        )
        end = start + rewritten.size
        return rewritten, lambda: streams.chunks(scratch, start, end)


def edit(
    workspace: Workspace, path: str, wanted: list[Edit], version: str | None, encoding: str | None, *, dry_run: bool
) -> Edited:
    def planned(plan: Plan) -> Edited:
        rewritten = _Rewriter(workspace, plan).add(Job(path, Edits(wanted), workspace.result_bytes, encoding), version)
        new_version = rewritten.digest[:VERSION_DIGITS]
        if not plan.steps:
            return Edited(None, new_version, None, [])
        if dry_run:
            return Edited(None, None, plan.steps[0].path, rewritten.diff)
        return Edited(plan.commit("edit"), new_version, plan.steps[0].path, rewritten.diff)

    return make_change(workspace, planned, dry_run=dry_run)


def _by_line(query: SearchQuery) -> SearchQuery:
    """A search that finds at least the files that the query matches. Search goes by line, and a literal may not."""
    if query.regex:
        return query
    longest = max(query.pattern.replace("\r\n", "\n").split("\n"), key=len)[: limits.PATTERN_CHARACTERS]
    return query._replace(pattern=longest or "^", regex=not longest)


def replace_text(workspace: Workspace, query: SearchQuery, replacement: str, *, dry_run: bool) -> Replaced:
    require_writable(workspace)
    matches = searcher.search(workspace, _by_line(query)._replace(files_only=True), sys.maxsize, documents=False)
    if matches.cursor:
        raise TooLarge("There are too many files to look through in time. Nothing was changed. Narrow path or glob.")
    rewrite = Replacement(query.pattern, replacement, query.regex)

    def planned(plan: Plan) -> Replaced:
        rewriter = _Rewriter(workspace, plan)
        matched, size, room, version = 0, 0, workspace.result_bytes, None
        files: list[FileReplacements] = []
        for found in matches.found:
            rewritten = rewriter.add(Job(found.path, rewrite, room), None)
            matched, size = matched + rewritten.places, size + rewritten.size
            if size > limits.REPLACED_BYTES:
                raise TooLarge(
                    f"The files hold over {size_text(limits.REPLACED_BYTES)}. Nothing was changed. Narrow path or glob."
                )
            if rewritten.digest != rewritten.old_digest:
                files.append(FileReplacements(found.path, rewritten.places, rewritten.diff if room > 0 else None))
                room -= len(found.path) + sum(map(len, rewritten.diff))
                version = rewritten.digest[:VERSION_DIGITS]
        change = None if dry_run else plan.commit("replace")
        version = version if change and len(files) == 1 else None
        return Replaced(change, version, files, matched, matches.skipped, matches.why_none)

    return make_change(workspace, planned, dry_run=dry_run)
