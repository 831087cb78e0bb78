"""The diff of one recorded step."""

import contextlib
from functools import partial
from typing import NamedTuple

from readroom import limits
from readroom.errors import Denied, Refusal, TooLarge, Unreadable
from readroom.formats.registry import NOTEBOOK, PICTURE
from readroom.formats.text import diffs
from readroom.formats.text.rewriting import BRIEF_BYTES
from readroom.processes.queues import check_wanted
from readroom.storage import streams
from readroom.storage.journal.bodies import Body
from readroom.storage.journal.history import OBSERVED, Change
from readroom.storage.journal.steps import LENGTH, State, Step
from readroom.storage.tree.walker import FILE
from readroom.telemetry.calls import note_read
from readroom.units import size_text
from readroom.workspace.content import Content, Form
from readroom.workspace.context import Workspace


class _Side(NamedTuple):
    text: str  # With its byte order mark, if it has one.
    codec: str | None
    has_masks: bool = False
    is_converted: bool = False


class Comparison(NamedTuple):
    """A step with the content of its two states, where that is kept. An append's is what it added."""

    step: Step
    old: Body | None
    new: Body | None
    on_host: bool = False


def comparison_of(workspace: Workspace, change: Change, step: Step) -> Comparison:
    def body(state: State | None) -> Body | None:
        if state and (state.kind == LENGTH or state.size <= limits.DIFFED_BYTES):
            return workspace.shared.journal.versions.body_of(state, step.kept)
        return None

    return Comparison(step, body(step.before), body(step.after), change.status == OBSERVED)


def _side(workspace: Workspace, step: Step, state: State | None, body: Body | None) -> _Side | None:
    """None if it is not text that can be shown."""
    # A file has neither a digest nor a time when it was only moved.
    if state is None or not (state.digest or (state.kind == FILE and state.mtime_ns is not None)):
        return _Side("", None)
    if body is None or body.size > limits.DIFFED_BYTES or not workspace.view.policy.allows_size(state.size):
        return None
    data = body.whole()
    with contextlib.suppress(Unreadable, TooLarge, Denied), workspace.contents.of_bytes(step.path, data) as file:
        if file.format is not PICTURE and not (file.format and state.kind == LENGTH):
            # Edits are made to a notebook's JSON.
            with workspace.contents.read(file, Form(state.codec, raw=file.format is NOTEBOOK)) as content:
                return _side_of(content, step) if content.text.size <= limits.EDITED_BYTES else None
    return None


def _side_of(content: Content, step: Step) -> _Side:
    characters, encoding = content.text.whole().decode(errors="replace"), content.text.layout.encoding
    if encoding.bom and step.before and step.after:
        characters = "\ufeff" + characters
    return _Side(characters, encoding.codec, content.has_masked, content.converted_from is not None)


def _lines_before_append(workspace: Workspace, path: str, shorter: State, longer: State) -> int | None:
    """A large file is not counted when it is appended to, but now, if the appended bytes are still in their place."""
    if shorter.lines is not None:
        return shorter.lines
    if "\n".encode(longer.codec or "ascii") != b"\n":
        return None
    with contextlib.suppress(Refusal), workspace.open(path) as file:
        if streams.digest_of(streams.chunks(file.descriptor, shorter.size, longer.size)) == longer.digest:
            lines = 0
            for chunk in streams.chunks(file.descriptor, 0, shorter.size):
                check_wanted()
                lines += chunk.count(b"\n")
            return lines
    return None


def difference(workspace: Workspace, comparison: Comparison, skip: int, room: int) -> list[str]:
    """The lines after the first `skip`, up to and including the one that passes `room`."""
    step, old, new, on_host = comparison
    if on_host:
        return ["(no diff: what the host writes is not kept)"][skip:]
    before, after = _side(workspace, step, step.before, old), _side(workspace, step, step.after, new)
    if before is None or after is None:
        sizes = " to ".join(size_text(state.size) for state in (step.before, step.after) if state)
        return [f"({sizes}; no diff for copies, binary files, pictures, very large files or pruned content)"][skip:]
    note_read(step.path)
    remarks, lines_before = [], None
    if step.kind == LENGTH and step.before and step.after:
        shorter, longer = sorted((step.before, step.after), key=lambda state: state.size)
        lines_before = _lines_before_append(workspace, step.path, shorter, longer)
        if lines_before is None:
            remarks.append(f"\\ Lines are counted from the append, {size_text(shorter.size)} into the file")
    elif before.codec and after.codec and before.codec != after.codec and not (before.text + after.text).isascii():
        remarks.append(f"\\ The encoding changed from {before.codec} to {after.codec}")
    if before.has_masks and after.has_masks:
        remarks.append("\\ A change to a masked value does not show")
    if before.is_converted or after.is_converted:
        remarks.append("\\ This compares the document's text: a change to its formatting or pictures does not show")
    job = before.text, after.text, room, max(skip - len(remarks), 0)
    compare = partial(diffs.bounded, first_line=(lines_before or 0) + 1)
    if max(len(before.text), len(after.text)) <= BRIEF_BYTES:
        return remarks[skip:] + compare(*job)
    return remarks[skip:] + workspace.shared.walkers.call(compare, *job, seconds=workspace.walk_seconds)
