"""Writing, appending to and editing one file, and replacing text across many."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from readroom import limits
from readroom.errors import Conflict, Refusal, TooLarge, Unreadable
from readroom.formats import diffs, edits, kinds
from readroom.formats.edits import Edit
from readroom.formats.encodings import UTF8
from readroom.formats.kinds import Kind
from readroom.formats.patterns import Pattern
from readroom.formats.styles import Style, decode_for_change, style_of, with_line_end
from readroom.formats.text import Binary
from readroom.names import shown
from readroom.storage import streams
from readroom.storage.disk import content_at
from readroom.storage.steps import LENGTH, State, Step, signature
from readroom.storage.view import FILE, Place
from readroom.units import counted, size_text
from readroom.workspace import exploring
from readroom.workspace.bound import Workspace
from readroom.workspace.files import VERSION_DIGITS, OpenFile
from readroom.workspace.planning import (
    Outcome,
    Plan,
    file_state,
    locate_target,
    planning,
    require_replaceable,
    require_writable,
)
from readroom.workspace.search_share import SearchQuery

Rewrite = Callable[[str, str], tuple[str, int]]  # From text and its line end, to new text and a count.

_PLAIN = Style(UTF8, "")
_HASHED_AFTER_APPEND = limits.MB


def _open(workspace: Workspace, place: Place) -> OpenFile:
    return OpenFile(*workspace.view.open_file(place), place.path, place.label, workspace.shared.cache)


def _not_text(label: str, kind: Kind | None) -> Refusal:
    return Unreadable(
        f"{label} is {f'in {kind} format' if kind else 'a binary file'}, and plain text would corrupt it. "
        "Write the text to a .md or .txt file, or send the whole file in base64."
    )


def _check_content(path: str, data: bytes) -> None:
    """Refuse text under a name that promises a document."""
    kind = kinds.kind_of(path, data[:16])
    if kind is Kind.NOTEBOOK:
        try:
            json.loads(data)
        except (ValueError, RecursionError):
            raise Unreadable(f"{shown(path)} must hold a notebook's JSON. read_file with raw=true shows it.") from None
    elif kind and not kinds.is_container(data):
        raise _not_text(shown(path), kind)


def _stored_style(file: OpenFile, content: str, *, append: bool) -> Style:
    """How text that goes into an existing file must be stored."""
    rewritable = file.kind is Kind.NOTEBOOK or (file.kind is Kind.RTF and content.startswith("{\\rtf"))
    if file.kind and (append or not rewritable):
        raise _not_text(file.label, file.kind)
    try:
        text = file.text()
    except Binary:
        raise _not_text(file.label, None) from None
    if not content.isascii():
        text.settle_encoding(limits.HASHED_BYTES)
    return style_of(text)


def write(workspace: Workspace, path: str, content: str | bytes, version: str | None, *, append: bool) -> Outcome:
    with planning(workspace) as plan, locate_target(workspace, path) as place:
        require_replaceable(place)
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
                _check_content(place.path, data)
        if append:
            new_version = _append(workspace, plan, place, data, version)
        else:
            new_version = plan.put_bytes(place, plan.step_for(place, version, required=True), data)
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
        step = plan.step_for(place, version, required=False)
        step.content = whole
        return plan.put(place, step, State(FILE, size + len(data), streams.digest_of(whole())))
    if version is not None:
        plan.step_for(place, version, required=False)
    if data:
        longer = State(LENGTH, size + len(data), hashlib.sha256(data).hexdigest())
        seen = signature(status) if version else None  # A log that the host also appends to is no conflict.
        plan.add(Step(place.path, State(LENGTH, size), longer, content=lambda: [data], seen=seen))
    return streams.digest_of(whole())[:VERSION_DIGITS] if version or size <= _HASHED_AFTER_APPEND else None


def _rewrite(
    workspace: Workspace, plan: Plan, path: str, version: str | None, rewrite: Rewrite
) -> tuple[int, str, str, str]:
    """Add a step that rewrites a file's text. Return the count, the new version, and the text before and after."""
    workspace.view.find(path).parent.close()
    with locate_target(workspace, path) as place, _open(workspace, place) as file:
        if file.kind not in (None, Kind.NOTEBOOK):
            raise _not_text(place.label, file.kind)
        if file.size > limits.EDITED_BYTES:
            raise TooLarge(
                f"{place.label} is over {size_text(limits.EDITED_BYTES)}, too large to edit. Upload a new copy."
            )
        step = plan.step_for(place, version, required=False)
        data = file.whole()
        if step.before is None or file_state(data).digest != step.before.digest:
            raise Conflict(f"{place.label} changed on the host during the call. Nothing was changed. Try again.")
        try:
            before, style = decode_for_change(data, place.label)
        except Binary:
            raise _not_text(place.label, None) from None
        after, count = rewrite(before, style.line_end)
        if after != before:
            require_replaceable(place)
            data = style.encoding.bom + style.encode(after, place.label)
            _check_content(place.path, data)
        return count, plan.put_bytes(place, step, data), before, after


def edit(workspace: Workspace, path: str, wanted: Sequence[Edit], version: str | None, *, dry_run: bool) -> Outcome:
    def apply_all(text: str, line_end: str) -> tuple[str, int]:
        for number, one in enumerate(wanted, 1):
            try:
                text = edits.apply_edit(text, one, line_end)
            except Refusal as refusal:
                which = (
                    f"Edit {number} of {len(wanted)} failed, so none was made"
                    if len(wanted) > 1
                    else "Nothing was changed"
                )
                raise type(refusal)(f"{which}: {refusal}") from None
        return text, len(wanted)

    with planning(workspace) as plan:
        _, new_version, before, after = _rewrite(workspace, plan, path, version, apply_all)
        change = None if dry_run else plan.commit("edit")
    if not plan.steps:
        return Outcome("The edits leave the file as it is. Line ends follow the file.", None, new_version)
    label = shown(plan.steps[0].path)
    summary = f"Dry run: {label} was not changed." if dry_run else f"Edited {label}."
    return Outcome(summary, change, None if dry_run else new_version, diffs.bounded(before, after, limits.RESULT_BYTES))


def replace_text(workspace: Workspace, query: SearchQuery, replacement: str, *, dry_run: bool) -> Outcome:
    require_writable(workspace)
    rewrite: Rewrite
    if query.regex:
        rewrite = edits.regex_replacer(Pattern(query.pattern, True, False), replacement)
    else:
        rewrite = partial(_replace_literal, query.pattern, replacement)
        # Search goes by line, so it looks for the longest one.
        query = query._replace(
            pattern=max(query.pattern.replace("\r\n", "\n").split("\n"), key=len)[: limits.PATTERN_CHARACTERS]
        )
    matches = exploring.search(workspace, query._replace(files_only=True), sys.maxsize, documents=False)
    if matches.cursor:
        raise TooLarge("There are too many files to look through in time. Nothing was changed. Narrow path or glob.")
    total, size, room, version = 0, 0, limits.RESULT_BYTES, None
    diff: list[str] = []
    with planning(workspace) as plan:
        for found in matches.found:
            count, new_version, before, after = _rewrite(workspace, plan, found.path, None, rewrite)
            if after == before:
                continue
            total, size, version = total + count, size + len(after), new_version
            if size > limits.REPLACED_BYTES:
                raise TooLarge(
                    f"The files hold over {size_text(limits.REPLACED_BYTES)}. Nothing was changed. Narrow path or glob."
                )
            if room > 0:
                lines = [
                    f"--- {shown(found.path)} ({counted(count, 'replacement')})",
                    *diffs.bounded(before, after, room),
                ]
                diff, room = diff + lines, room - sum(map(len, lines))
        change = None if dry_run else plan.commit("replace")
    amount = f"{counted(total, 'replacement')} in {counted(len(plan.steps), 'file')}"
    summary = (
        "No matches. Nothing was changed."
        if not total
        else f"Dry run: would make {amount}."
        if dry_run
        else f"Made {amount}."
    )
    return Outcome(summary, change, version if change and len(plan.steps) == 1 else None, diff, matches.skipped)


def _replace_literal(old: str, new: str, text: str, line_end: str) -> tuple[str, int]:
    return edits.replace_every(text, old, new, line_end)
