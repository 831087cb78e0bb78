"""The jobs that change or create a document. They run in a child process, and add the new bytes to a scratch file."""

import contextlib
import importlib
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from readroom.errors import Refusal
from readroom.formats.documents.sheet_changes import Changed, SheetChange
from readroom.formats.registry import Format
from readroom.formats.text import diffs
from readroom.formats.text.blocks import Text
from readroom.formats.text.masking import MaskedText
from readroom.formats.text.rewriting import Job, Rewritten, add_to_scratch
from readroom.names import shown
from readroom.units import clipped


def _module(name: str | None) -> Any:
    return importlib.import_module(f"readroom.formats.{name}")


@contextlib.contextmanager
def _naming(path: str) -> Iterator[None]:
    """Editors say "it", which in a change to many files could be any."""
    try:
        yield
    except Refusal as refusal:
        cause = str(refusal).removeprefix("Nothing was changed: ")
        ends_in_a_quote = "\n" in cause
        if not ends_in_a_quote and not cause.endswith("."):
            cause += "."
        raise type(refusal)(f"Nothing was changed in {clipped(shown(path), 300)}: {cause}") from None


def _as_read(data: bytes, found: Format, masks: bool) -> str:
    text = _module(found.module).convert(data).text.encode(errors="replace")
    return (MaskedText if masks else Text).of(text, "utf-8").whole().decode(errors="replace")


def edit(source: int, scratch: int, size: int, job: Job, found: Format) -> Rewritten:
    old = os.pread(source, size, 0)
    track = job.author if job.track else None
    with _naming(job.path):
        new, places = _module(found.editor).change(old, job.rewrite, track=track, masks=job.masks, author=job.author)
    add_to_scratch(scratch, new)
    diff = []
    if job.diff_characters > 0 and new != old:
        diff = diffs.bounded(_as_read(old, found, job.masks), _as_read(new, found, job.masks), job.diff_characters)
    return Rewritten.of(old, new, places, diff)


def edit_sheet(source: int, scratch: int, size: int, path: str, wanted: SheetChange, masks: bool) -> Rewritten:
    old = os.pread(source, size, 0)
    with _naming(path):
        changed: Changed = _module("documents.workbook.editing").change(old, wanted, masks=masks)
    add_to_scratch(scratch, changed.data)
    return Rewritten.of(old, changed.data, len(changed.ranges), [])._replace(sheet=replace(changed, data=b""))


def create(ending: str, text: str) -> bytes:
    module, function = CREATORS[ending]
    data: bytes = getattr(_module(module), function)(text)
    return data


CREATORS = {".docx": ("documents.word.writing", "from_markdown"), ".xlsx": ("documents.workbook.writing", "from_csv")}
