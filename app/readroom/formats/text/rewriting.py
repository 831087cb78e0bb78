"""From the bytes of a text file to its changed bytes and a diff.

This takes many times the file's size in memory, so all but small jobs run in a child process.
"""

import hashlib
import json
import math
import os
from typing import NamedTuple, Self

from readroom import limits
from readroom.errors import Conflict, Refusal, Unreadable, explain
from readroom.formats import registry
from readroom.formats.code.validity import newly_broken_at
from readroom.formats.documents.sheet_changes import Changed
from readroom.formats.registry import NOTEBOOK, WORKBOOK, Format
from readroom.formats.text import diffs, edits
from readroom.formats.text.blocks import Binary, Text
from readroom.formats.text.edits import Edit
from readroom.formats.text.hunks import Hunks
from readroom.formats.text.masking import MaskedText
from readroom.formats.text.patterns import cached_pattern
from readroom.formats.text.secret_edits import Concealed
from readroom.formats.text.styles import Style, decode_for_change
from readroom.names import shown

BRIEF_BYTES = 512 * limits.KB  # What the serving process rewrites or compares by itself.
_TYPED_DOCUMENTS = (b"{\\rtf", b"%PDF-")  # Formats that can be written as text.


def not_text(label: str, found: Format | None, *, exists: bool = True) -> Refusal:
    step = "Write the text to a .md or .txt file, or send the whole file in base64."
    if exists and found and found.editor:
        step = "edit_file changes its text."
    elif exists and found is WORKBOOK:
        step = "edit_sheet changes its cells."
    kind = f"in {found.name} format" if found else "a binary file"
    return Unreadable(f"{label} is {kind}, and plain text would corrupt it. {step}")


def check_content(path: str, data: bytes) -> None:
    """Refuse text under a name that promises a document."""
    found = registry.identify(path, data[: registry.SIGNATURE_BYTES])
    if found is NOTEBOOK:
        try:
            json.loads(data)
        except (ValueError, RecursionError):
            raise Unreadable(f"{shown(path)} must hold a notebook's JSON. read_file with raw=true shows it.") from None
    elif found and not found.is_stored_as_text and not data.startswith(_TYPED_DOCUMENTS):
        raise not_text(shown(path), found, exists=False)


def with_values(old: bytes, text: str, label: str) -> str:
    """New text for a whole file, in which each mask has been given back the value that it stood for."""
    concealed = Concealed(decode_for_change(old, label)[0])
    return concealed.restored(concealed.carried(concealed.text, text))


class Edits(NamedTuple):
    wanted: list[Edit]

    def is_brief(self, size: int) -> bool:
        added = sum(len(edit.new_text) for edit in self.wanted)
        growth = (max(len(e.new_text) / (len(e.old_text) or 1), 1) for e in self.wanted if e.replace_all)
        return (size + added) * math.prod(growth) <= BRIEF_BYTES

    def apply(self, concealed: Concealed, line_end: str) -> tuple[str, int]:
        text, total = concealed.text, len(self.wanted)
        for number, edit in enumerate(self.wanted, 1):
            try:
                text = edits.apply_edit(text, edit, line_end, concealed)
            except Refusal as refusal:
                which = f"Edit {number} of {total} failed, so none was made" if total > 1 else "Nothing was changed"
                raise type(refusal)(f"{which}: {refusal}") from None
        return text, total


class Replacement(NamedTuple):
    pattern: str
    replacement: str
    regex: bool

    def apply(self, concealed: Concealed, line_end: str) -> tuple[str, int]:
        text = concealed.text
        if self.regex:
            return edits.replace_matches(text, cached_pattern(self.pattern, True, False), self.replacement, line_end)
        return edits.replace_quoted(text, Edit(self.pattern, self.replacement, True), line_end, concealed)


class Job(NamedTuple):
    path: str
    rewrite: Edits | Replacement | Hunks
    diff_characters: int
    encoding: str | None = None
    masks: bool = True
    track: bool = False
    author: str = ""


class Rewritten(NamedTuple):
    places: int
    old_digest: str
    digest: str
    size: int
    diff: list[str]
    is_empty: bool = False  # But for a byte order mark.
    broken_at: int | None = None  # The line of a syntax error in code that had none.
    guessed_encoding: str | None = None
    sheet: Changed | None = None

    @classmethod
    def of(cls, old: bytes, new: bytes, places: int, diff: list[str]) -> Self:
        return cls(places, hashlib.sha256(old).hexdigest(), hashlib.sha256(new).hexdigest(), len(new), diff)


def _as_read(data: bytes, style: Style, job: Job) -> str:
    return (MaskedText if job.masks else Text).of(data, style.encoding.codec).whole().decode(errors="replace")


def rewrite(data: bytes, job: Job) -> tuple[Rewritten, bytes]:
    label = shown(job.path)
    try:
        before, style = decode_for_change(data, label, job.encoding)
    except Binary:
        raise not_text(label, None) from None
    concealed = Concealed(before, masks=job.masks)
    try:
        changed, places = job.rewrite.apply(concealed, style.line_end)
    except Conflict as conflict:
        if registry.by_name(job.path) is NOTEBOOK:
            raise Conflict(f"{conflict}\nEdits apply to a notebook's JSON, which raw=true shows.") from None
        raise
    after = concealed.restored(changed)
    if style.encoding.bom and not before.startswith("\ufeff"):
        after = after.removeprefix("\ufeff")  # A patch from git quotes it.
    new = style.encoding.bom + style.encode(after, label)
    check_content(job.path, new)
    diff = []
    if job.diff_characters > 0:
        diff = diffs.bounded(concealed.shown(concealed.text), _as_read(new, style, job), job.diff_characters)
    guess = style.encoding.codec if style.encoding.is_guess else None
    rewritten = Rewritten.of(data, new, places, diff)._replace(is_empty=not after, guessed_encoding=guess)
    return rewritten._replace(broken_at=newly_broken_at(job.path, before, after) if after else None), new


def add_to_scratch(scratch: int, data: bytes) -> None:
    try:
        with open(scratch, "ab", closefd=False) as file:
            file.write(data)
    except OSError as error:
        raise explain(error, "prepare the new content in the server's state folder") from None


def rewrite_onto(source: int, scratch: int, size: int, job: Job) -> Rewritten:
    """For a child: add the new bytes to the end of the file `scratch`."""
    rewritten, new = rewrite(os.pread(source, size, 0), job)
    add_to_scratch(scratch, new)
    return rewritten
