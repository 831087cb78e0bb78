"""Searching one file, down through any compression and containers."""

import contextlib
import math
import time
from collections.abc import Iterator

from readroom.errors import Refusal
from readroom.formats import registry
from readroom.formats.conversion import Summary
from readroom.formats.text.blocks import Text
from readroom.names import suffix
from readroom.workspace import scans
from readroom.workspace.containers import Inner, holds_members
from readroom.workspace.content import Content, Contents
from readroom.workspace.files import OpenFile
from readroom.workspace.fingerprint import Fingerprint
from readroom.workspace.search import skips
from readroom.workspace.search.query import FileFilter, Position
from readroom.workspace.search.results import Stop, UnreadScan
from readroom.workspace.search.texts import Collector, TextSearch

FAULTS = (Refusal, OSError, MemoryError)
_POLL_SECONDS = 0.05


def _without_text(file: OpenFile) -> Content:
    """For the fingerprint of a container."""
    return Content(file, file, Text.of(b""), None, Summary())


class FileSearch:
    def __init__(
        self,
        contents: Contents,
        collector: Collector,
        files: FileFilter | None,
        ocr_seconds: float | None,
        folder: str = "",
    ) -> None:
        """Without `ocr_seconds`, OCR may take all the time. With `folder`, only members below it are searched."""
        self._contents = contents
        self._collector = collector
        self._files = files
        self._ocr_seconds = ocr_seconds
        self._prefix = folder + "/" if folder else ""

    def search(self, file: OpenFile, start: Position, *, is_selected: bool) -> None:
        """Of a container that is not selected, the members that are."""
        if start.members:
            if start.fingerprint.still_fits(_without_text(file)):
                self._collector.result.has_resumed = True
            else:
                start = Position(start.file)
        self._search(file, start, 0, is_selected)

    def _search(self, file: OpenFile, start: Position, depth: int, is_selected: bool) -> None:
        """The first `depth` of the members in `start` lead to this file. Any others lead on to where a cursor is."""
        here = Position(start.file, start.members[:depth])
        with contextlib.ExitStack() as opened:
            left_out: list[str] = []
            while file.format is registry.COMPRESSED:
                file, missing = self._contents.containers.decompress(file)
                opened.enter_context(file)
                left_out += missing
            if not holds_members(file):
                if is_selected:
                    self._search_text(file, start)
            else:
                has_own_text = file.format and file.format.has_text and not file.format.is_its_members
                if has_own_text and is_selected and len(start.members) == depth and file.path.startswith(self._prefix):
                    with self._skipping_faults(file.path, here):
                        self._search_text(file, start)
                self._search_members(file, start, depth, is_selected)
            for reason in skips.reasons_in(left_out):
                self._collector.skip(reason, file.path, here)

    @contextlib.contextmanager
    def _skipping_faults(self, path: str, position: Position) -> Iterator[None]:
        try:
            yield
        except FAULTS as fault:
            self._collector.skip(skips.reason_for(fault), path, position)

    def _search_members(self, container: OpenFile, start: Position, depth: int, is_selected: bool) -> None:
        above, first = start.members[:depth], start.members[depth] if len(start.members) > depth else 0
        takes_all = self._files is None or (is_selected and self._files.takes_all_of_a_container)
        fingerprint = Fingerprint.of(_without_text(container))
        number = 0
        try:
            for inner in self._contents.containers.walk(container):
                if inner.is_hidden:
                    continue
                here = Position(start.file, (*above, number), fingerprint=fingerprint)
                if number >= first and inner.path.startswith(self._prefix):
                    is_resumed = number == first and len(start.members) > depth
                    self._search_member(inner, start if is_resumed else here, depth + 1, takes_all)
                number += 1
        except FAULTS as fault:
            self._collector.skip(skips.reason_for(fault), container.path, Position(start.file, (*above, number)))

    def _search_member(self, inner: Inner, start: Position, depth: int, takes_all: bool) -> None:
        folder, _, name = inner.path.rpartition("/")
        files = self._files
        is_selected = takes_all or files is None or files.selects(folder, name)
        if self._collector.has_advanced and self._collector.is_late:
            raise Stop(start, out_of_time=True)
        self._collector.result.met_a_file |= is_selected
        here = Position(start.file, start.members[:depth])
        if suffix(name) in registry.OPAQUE_ENDINGS:
            if is_selected:
                self._collector.skip(skips.BINARY, inner.path, here)
        elif is_selected or (files and files.may_select_members(name)):
            with self._skipping_faults(inner.path, here), inner.open() as member:
                self._search(member, start, depth, is_selected)
        self._collector.has_advanced = True

    def _search_text(self, file: OpenFile, start: Position) -> None:
        result = self._collector.result
        with self._with_scans_read(file) as content:
            summary = content.summary
            if start.at.line:
                fits = start.fingerprint.still_fits(content) and start.unread_pages == len(summary.scanned_pages)
                result.has_resumed = fits
                start = start if fits else Position(start.file, start.members)
            if summary.scanned_pages:
                result.can_recognize = scans.can_recognize()
                result.unread.append(UnreadScan((*start.order[:2], -math.inf), file.path, len(summary.scanned_pages)))
            TextSearch(self._collector, content, start, masks=self._contents.masks(file.path)).run()
        for reason in skips.reasons_in(summary.left_out):
            self._collector.skip(reason, file.path, start)

    def _with_scans_read(self, file: OpenFile) -> Content:
        """As far as the time for OCR goes. The rest is left to the background."""
        content = self._contents.read(file)
        if not (content.summary.scanned_pages and scans.can_recognize()):
            return content
        if self._ocr_seconds is None:
            with content:
                self._contents.recognize(content, content.summary.scanned_pages, self._collector.deadline)
            content = self._contents.read(file)
        self._contents.recognize_later(content)
        # One page can take many seconds, and only the wait for it can be cut short.
        while content.summary.scanned_pages and self._ocr_seconds and not self._collector.is_late:
            started = time.monotonic()
            with content:
                time.sleep(_POLL_SECONDS)
            content = self._contents.read(file)
            self._ocr_seconds = max(self._ocr_seconds - (time.monotonic() - started), 0)
        return content
