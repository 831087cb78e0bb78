"""Reading a passage from its file as the caller may see it now, which is all that is ever shown."""

import contextlib
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from readroom.index.passages.cutting import text_at
from readroom.index.passages.sources import Source
from readroom.index.passages.weights import Record
from readroom.units import clipped
from readroom.workspace import places
from readroom.workspace.content import Content, Contents
from readroom.workspace.files import FactCache
from readroom.workspace.passages.reading import open_exactly
from readroom.workspace.search.files import FAULTS

_PLACE_CHARACTERS = 60
_FACTS = FactCache()  # This process's own: where the lines of a file are, and which blocks hold no secret.


class Checked(NamedTuple):
    text: bytes
    place: str | None
    is_recognized: bool


class Checker:
    def __init__(self, contents: Contents, deadline: float) -> None:
        self.passages: dict[Record, Checked] = {}
        self.is_late = False
        self._contents = contents
        self._deadline = deadline

    def check(self, records: list[Record]) -> set[str]:
        """Returns the files that no longer hold what was recorded, or cannot be read."""
        by_source: dict[Source, list[Record]] = defaultdict(list)
        for record in records:
            if record not in self.passages:
                by_source[record.source].append(record)
        changed = set()
        for source, of_source in by_source.items():
            if self.passages and time.monotonic() > self._deadline:
                self.is_late = True
                break
            with contextlib.suppress(*FAULTS), self._content(source) as content:
                for record in of_source:
                    self._check(content, record)
            if not all(record in self.passages for record in of_source):
                changed.add(source.file)
        return changed

    @contextlib.contextmanager
    def _content(self, source: Source) -> Iterator[Content]:
        if source.path == source.file:
            file = open_exactly(self._contents.view, source.file, _FACTS)
        else:
            file = self._contents.open(source.path)
        with file, self._contents.read(file) as content:
            yield content

    def _check(self, content: Content, record: Record) -> None:
        text, line = text_at(content.text, record.span), record.span.line
        if zlib.crc32(text) == record.checksum:
            place = places.describe(content, line)
            is_recognized = places.index_at(content, line) + 1 in content.summary.recognized_pages
            self.passages[record] = Checked(text, place and clipped(place, _PLACE_CHARACTERS), is_recognized)
