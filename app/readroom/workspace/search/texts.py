"""Searching the text of one file or member."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from readroom.formats.text.chunks import Chunks
from readroom.formats.text.patterns import Reach
from readroom.formats.text.scanning import Hit, Resume, Scanner
from readroom.units import clipped
from readroom.workspace import places, scans
from readroom.workspace.content import Content
from readroom.workspace.fingerprint import Fingerprint
from readroom.workspace.search import skips
from readroom.workspace.search.definitions import DefinitionNamer
from readroom.workspace.search.query import Position, SearchQuery, Terms
from readroom.workspace.search.results import Found, ShardResult, Skipped, Stop

_VALUE_CHARACTERS = 200
_PLACE_CHARACTERS = 100
_SCAN_REMARKS = (scans.UNREAD, scans.BLANK, scans.RECOGNIZED)


class Collector:
    """Takes a shard's hits until the page is full or the time is up."""

    def __init__(self, query: SearchQuery, terms: Terms) -> None:
        self.query = query
        self.result = ShardResult()
        self.deadline = time.monotonic() + terms.seconds
        self.namer = DefinitionNamer()
        self.has_advanced = False  # Every call gets through something, however short the time.
        self._room = terms.budget

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def add(self, found: Found) -> None:
        if self._room < 0 or len(self.result.found) == self.query.limit:
            raise Stop(found.position, out_of_time=False)
        self._room -= found.size()
        self.result.found.append(found)

    def skip(self, reason: str, path: str, position: Position) -> None:
        """It is reported on the page that gets past the end of what is at `position`."""
        self.result.skipped.append(Skipped((*position.order[:2], math.inf), reason, path))


class TextSearch:
    def __init__(self, collector: Collector, content: Content, start: Position, *, masks: bool) -> None:
        self._collector = collector
        self._query = collector.query
        self._content = content
        self._start = start
        self._masks = masks
        self._chunks = Chunks(content.text)
        summary = content.summary
        self._is_printed = summary.is_printed
        reach = Reach.PRINTED_LINES if self._is_printed else Reach.MARKED_LINE if summary.has_marks else None
        self._pattern = self._query.compiled(literal_reach=reach)
        self._scanner = Scanner(self._chunks, self._pattern)
        self._fingerprint: Fingerprint | None = None

    def run(self) -> None:
        if self._query.counts:
            self._count()
        elif self._query.files_only:
            if any(isinstance(item, Hit) for item in self._forwards()):
                self._collector.add(Found(self._content.file.path, self._position(Resume()), []))
        else:
            self._collect()

    def _position(self, at: Resume) -> Position:
        if self._fingerprint is None:
            self._fingerprint = Fingerprint.of(replace(self._content, text=self._chunks.text))
        unread = len(self._content.summary.scanned_pages)
        return Position(self._start.file, self._start.members, at, self._fingerprint, unread)

    def _is_own_text(self, hit: Hit) -> bool:
        """False in a page's heading and in the words on what became of a scan, which the file does not hold."""
        if not self._is_printed:
            return True
        place = self._content.summary.places[places.index_at(self._content, hit.at.line)]
        return hit.at.line != place.line and hit.first_text not in _SCAN_REMARKS

    def _forwards(self) -> Iterator[Hit | None]:
        """None says that no later hit will touch those before it, or their context."""
        last: Hit | None = None
        for item in self._scanner.forwards(self._start.at):
            if isinstance(item, Hit):
                if self._is_own_text(item):
                    yield (last := item)
            elif last is None or self._query.counts or item.line > last.last_line + self._query.context:
                yield None
                if self._collector.is_late:
                    shown = last.last_line + self._query.context if last else self._start.shown_line
                    raise Stop(self._position(item)._replace(shown_line=shown), out_of_time=True)

    def _last(self, wanted: int) -> Iterator[Hit]:
        """A later page looks back from where the first did, so that a log which grows gives the same hits."""
        hits: list[Hit] = []
        end = self._start.fingerprint.size if self._start.at.line else 0
        for hit in self._scanner.backwards(end or self._content.text.size, wanted, lambda: self._collector.is_late):
            if hit is None:
                if self._collector.has_advanced:
                    raise Stop(self._position(Resume()), out_of_time=True)
                self._collector.skip(skips.UNFINISHED, self._content.file.path, self._start)
                break
            if hit.at.line < self._start.at.line:
                break
            if self._is_own_text(hit):
                hits.append(hit)
                if len(hits) == wanted:
                    break
        if end:
            self._fingerprint = self._start.fingerprint
        while hits:
            yield hits.pop()  # Each holds a chunk.

    def _count(self) -> None:
        counts, path = self._collector.result.counts, self._content.file.path
        for hit in self._forwards():
            if hit:
                counts.by_file[path] += 1
                for value in hit.values(self._pattern) if self._pattern.group_count else ():
                    counts.add_value(clipped(value.decode(errors="replace"), _VALUE_CHARACTERS))

    def _collect(self) -> None:
        found = self._collector.result.found
        first = len(found)
        try:
            for item in self._without_repeats(self._last(self._query.last) if self._query.last else self._forwards()):
                self._collector.add(item)
        finally:
            found[first:] = self._collector.namer.named(found[first:], self._content.source.name, self._chunks.text)

    def _without_repeats(self, hits: Iterable[Hit | None]) -> Iterator[Found]:
        """Each hit waits for the next, at which its context ends."""
        shown, held = self._start.shown_line, None
        for hit in hits:
            if held:
                if hit:
                    end = max(hit.at.line - 1, held.last_line)
                    held = held._replace(lines=[line for line in held.lines if line[0] <= end])
                shown = held.lines[-1][0]
                yield held
            held = self._found(hit, shown) if hit else None
        if held:
            yield held

    def _found(self, hit: Hit, shown: int) -> Found:
        line, content = hit.at.line, self._content
        lines = [item for item in hit.lines(self._query.context) if item[0] > shown or item[0] >= line]
        position = self._position(hit.at)._replace(shown_line=shown)
        found = Found(content.file.path, position, lines, hit.last_line, masks=self._masks)
        if not content.summary.places:
            return found
        place = places.describe(replace(content, text=self._chunks.text), line, hit.position)
        is_recognized = places.index_at(content, line) + 1 in content.summary.recognized_pages
        return found._replace(place=place and clipped(place, _PLACE_CHARACTERS), is_recognized=is_recognized)
