"""Reading a batch of files into both indexes, in a child process of low priority."""

import contextlib
import math
import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from readroom import limits
from readroom.errors import NoSpace, Refusal, Unreadable
from readroom.formats import registry
from readroom.formats.text.blocks import BLOCK, Binary, Text
from readroom.formats.text.chunks import Chunks
from readroom.index.entries import Batch, Task, stamp_of
from readroom.index.needles import words_of
from readroom.index.passages.writer import PassageWriter
from readroom.index.trigrams import PASSAGES, TRIGRAMS, Checksums, Outcome, TrigramWriter
from readroom.names import suffix
from readroom.workspace.containers import holds_members
from readroom.workspace.content import Content, Contents
from readroom.workspace.files import OpenFile
from readroom.workspace.search import skips
from readroom.workspace.search.files import FAULTS

_BATCH_SECONDS = 10
_NICENESS = 15

_checksums = Checksums()


def write_batch(contents: Contents, batch: Batch) -> None:
    """What is not reached in time is left for the next batch."""
    os.nice(max(_NICENESS - os.nice(0), 0))
    try:
        if _checksums.state(batch.folder) is None or batch.is_unreadable:
            shutil.rmtree(batch.folder, ignore_errors=True)
        if shutil.disk_usage(batch.folder.parent).free < limits.INDEX_FREE_BYTES:
            raise NoSpace("The index is not kept up, since the state folder's disk is nearly full.")
        _write(contents, batch, batch.folder)
    except (OSError, ValueError):
        raise NoSpace("The index could not be written to the state folder, so searches may be slower.") from None


def _write(contents: Contents, batch: Batch, folder: Path) -> None:
    deadline = time.monotonic() + _BATCH_SECONDS
    with (
        contextlib.closing(PassageWriter(folder / PASSAGES)) as passages,
        contextlib.closing(TrigramWriter(folder / TRIGRAMS)) as trigrams,
    ):
        for path in batch.removed:
            passages.remove(path)
            trigrams.remove(path)
        for task in batch.tasks:
            reading = _Reading(contents, task)
            passages.replace(task.path, reading.texts())
            trigrams.replace(task.path, task.key, reading.outcome, reading.words)
            if time.monotonic() > deadline:
                break
        passages.commit()  # First, since it is the trigram index that says which files are known.
        trigrams.commit()


class _Reading:
    """One file, read as a search reads it. Whatever a search would remark on makes the outcome unsure."""

    def __init__(self, contents: Contents, task: Task) -> None:
        self.outcome = Outcome.TEXT
        self.words: set[str] = set()
        self._contents = contents
        self._task = task
        self._room = limits.INDEXED_BYTES

    def _is_at_best(self, outcome: Outcome) -> None:
        self.outcome = max(self.outcome, outcome)

    @contextlib.contextmanager
    def _unsure_on_faults(self) -> Iterator[None]:
        try:
            yield
        except FAULTS:
            self._is_at_best(Outcome.UNSURE)

    def texts(self) -> Iterator[tuple[str, Content]]:
        path, view = self._task.path, self._contents.view
        if suffix(path.rpartition("/")[2]) in registry.OPAQUE_ENDINGS:
            self.outcome = Outcome.BINARY
            return
        with self._unsure_on_faults():
            if self._task.is_harmful:
                raise Unreadable
            with view.locate(path, exact=True) as place:
                file = OpenFile(*view.open_file(place), path, place.label, None)
            with file:
                try:
                    yield from self._texts_in(file)
                except Binary:
                    if file.format or b"\0" not in file.read(0, BLOCK):
                        raise
                    self.outcome = Outcome.BINARY
                if not stamp_of(file.status) == stamp_of(os.fstat(file.descriptor)) == self._task.stamp:
                    raise Refusal

    def _texts_in(self, file: OpenFile) -> Iterator[tuple[str, Content]]:
        containers = self._contents.containers
        if file.format is registry.COMPRESSED:
            inner, left_out = containers.decompress(file)
            self._is_at_best(Outcome.UNSURE if left_out else Outcome.CONTAINER)
            with inner:
                yield from self._texts_in(inner)
        elif not holds_members(file):
            yield from self._own_text(file)
        else:
            self._is_at_best(Outcome.CONTAINER)
            if file.format and file.format.has_text and not file.format.is_its_members:
                with self._unsure_on_faults():
                    yield from self._own_text(file)
            for member in (member for member in containers.walk(file) if not member.is_hidden):
                if suffix(member.path) in registry.OPAQUE_ENDINGS:
                    self._is_at_best(Outcome.UNSURE)
                    continue
                with self._unsure_on_faults(), member.open() as opened:
                    yield from self._texts_in(opened)

    def _own_text(self, file: OpenFile) -> Iterator[tuple[str, Content]]:
        if self._task.runs_ocr:
            with self._contents.read(file) as content:
                self._contents.recognize(content, content.summary.scanned_pages, math.inf)
        with self._contents.read(file) as content:
            summary, text = content.summary, content.text
            self._is_at_best(Outcome.DOCUMENT if file.format else Outcome.TEXT)
            if summary.scanned_pages:
                self._is_at_best(Outcome.SCAN)
            if skips.reasons_in(summary.left_out) or summary.has_marks or text.size > self._room:
                self._is_at_best(Outcome.UNSURE)
            if text.start < text.size <= self._room:
                self._room -= text.size
                shown = Chunks(text).shown(text.start, text.size)
                self.words |= words_of(shown, is_printed=summary.is_printed)
                if not content.has_masked:  # So that the word index need not look for secrets again.
                    content = replace(content, text=Text(text.read, text.size, text.layout))
            yield file.path, content
