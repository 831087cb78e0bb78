"""From the bytes of a text file to its changed bytes and a diff.

This takes many times the file's size in memory, so all but small jobs run in a child process.
"""

import hashlib
import json
import math
import os
from typing import NamedTuple

from readroom import limits
from readroom.errors import Conflict, Refusal, Unreadable, explain
from readroom.formats import kinds
from readroom.formats.kinds import Kind
from readroom.formats.text import diffs, edits
from readroom.formats.text.blocks import Binary
from readroom.formats.text.edits import Edit
from readroom.formats.text.patterns import cached_pattern
from readroom.formats.text.styles import decode_for_change
from readroom.names import shown

BRIEF_BYTES = 512 * limits.KB  # What the serving process rewrites or compares by itself.


def not_text(label: str, kind: Kind | None) -> Refusal:
    return Unreadable(
        f"{label} is {f'in {kind} format' if kind else 'a binary file'}, and plain text would corrupt it. "
        "Write the text to a .md or .txt file, or send the whole file in base64."
    )


def check_content(path: str, data: bytes) -> None:
    """Refuse text under a name that promises a document."""
    kind = kinds.kind_of(path, data[:16])
    if kind is Kind.NOTEBOOK:
        try:
            json.loads(data)
        except (ValueError, RecursionError):
            raise Unreadable(f"{shown(path)} must hold a notebook's JSON. read_file with raw=true shows it.") from None
    elif kind and not kinds.is_container(data):
        raise not_text(shown(path), kind)


class Edits(NamedTuple):
    wanted: list[Edit]

    def is_brief(self, size: int) -> bool:
        added = sum(len(edit.new_text) for edit in self.wanted)
        growth = (max(len(e.new_text) / (len(e.old_text) or 1), 1) for e in self.wanted if e.replace_all)
        return (size + added) * math.prod(growth) <= BRIEF_BYTES

    def apply(self, text: str, line_end: str) -> tuple[str, int]:
        total = len(self.wanted)
        for number, edit in enumerate(self.wanted, 1):
            try:
                text = edits.apply_edit(text, edit, line_end)
            except Refusal as refusal:
                which = f"Edit {number} of {total} failed, so none was made" if total > 1 else "Nothing was changed"
                raise type(refusal)(f"{which}: {refusal}") from None
        return text, total


class Replacement(NamedTuple):
    pattern: str
    replacement: str
    regex: bool

    def apply(self, text: str, line_end: str) -> tuple[str, int]:
        if self.regex:
            return edits.replace_matches(text, cached_pattern(self.pattern, True, False), self.replacement, line_end)
        return edits.replace_every(text, self.pattern, self.replacement, line_end)


class Job(NamedTuple):
    path: str
    rewrite: Edits | Replacement
    diff_characters: int


class Rewritten(NamedTuple):
    places: int
    old_digest: str
    digest: str
    size: int
    diff: list[str]


def rewrite(data: bytes, job: Job) -> tuple[Rewritten, bytes]:
    label = shown(job.path)
    try:
        before, style = decode_for_change(data, label)
    except Binary:
        raise not_text(label, None) from None
    try:
        after, places = job.rewrite.apply(before, style.line_end)
    except Conflict as conflict:
        is_notebook = kinds.kind_of(job.path, data[:16]) is Kind.NOTEBOOK
        raise Conflict(
            f"{conflict}" + "\nEdits apply to a notebook's JSON, which raw=true shows." * is_notebook
        ) from None
    new = style.encoding.bom + style.encode(after, label)
    check_content(job.path, new)
    diff = diffs.bounded(before, after, job.diff_characters) if job.diff_characters > 0 else []
    return Rewritten(places, hashlib.sha256(data).hexdigest(), hashlib.sha256(new).hexdigest(), len(new), diff), new


def rewrite_onto(source: int, scratch: int, size: int, job: Job) -> Rewritten:
    """For a child: add the new bytes to the end of the file `scratch`."""
    rewritten, new = rewrite(os.pread(source, size, 0), job)
    try:
        with open(scratch, "ab", closefd=False) as file:
            file.write(new)
    except OSError as error:
        raise explain(error, "prepare the new content in the server's state folder") from None
    return rewritten
