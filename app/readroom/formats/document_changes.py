"""The jobs that change or create a document. They run in a child process, and add the new bytes to a scratch file."""

import importlib
import os
from dataclasses import replace
from typing import Any

from readroom.formats.documents.sheet_changes import Changed, SheetChange
from readroom.formats.registry import Format
from readroom.formats.text import diffs
from readroom.formats.text.blocks import Text
from readroom.formats.text.masking import MaskedText
from readroom.formats.text.rewriting import Job, Rewritten, add_to_scratch


def _module(name: str | None) -> Any:
    return importlib.import_module(f"readroom.formats.{name}")


def _as_read(data: bytes, found: Format, masks: bool) -> str:
    text = _module(found.module).convert(data).text.encode(errors="replace")
    return (MaskedText if masks else Text).of(text, "utf-8").whole().decode(errors="replace")


def edit(source: int, scratch: int, size: int, job: Job, found: Format) -> Rewritten:
    old = os.pread(source, size, 0)
    track = job.author if job.track else None
    new, places = _module(found.editor).change(old, job.rewrite, track=track, masks=job.masks, author=job.author)
    add_to_scratch(scratch, new)
    diff = []
    if job.diff_characters > 0 and new != old:
        diff = diffs.bounded(_as_read(old, found, job.masks), _as_read(new, found, job.masks), job.diff_characters)
    return Rewritten.of(old, new, places, diff)


def edit_sheet(source: int, scratch: int, size: int, wanted: SheetChange, masks: bool) -> Rewritten:
    old = os.pread(source, size, 0)
    changed: Changed = _module("documents.workbook.editing").change(old, wanted, masks=masks)
    add_to_scratch(scratch, changed.data)
    return Rewritten.of(old, changed.data, len(changed.ranges), [])._replace(sheet=replace(changed, data=b""))


def create(ending: str, text: str) -> bytes:
    module, function = CREATORS[ending]
    data: bytes = getattr(_module(module), function)(text)
    return data


CREATORS = {".docx": ("documents.word.writing", "from_markdown"), ".xlsx": ("documents.workbook.writing", "from_csv")}
