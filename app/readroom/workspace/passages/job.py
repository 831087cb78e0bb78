"""A ranked search, in a child process: count, shortlist, read the shortlist from its files, and rank that."""

import math
import time
from functools import partial

from readroom.errors import Refusal
from readroom.index.passages import question as questions
from readroom.index.passages.cutting import LONG_TEXT, UNREAD_SCAN
from readroom.index.passages.excerpts import excerpt
from readroom.index.passages.ranking import ranked
from readroom.index.passages.reader import DamagedIndex, Part, Snapshot, latest_snapshot
from readroom.index.passages.schema import NO_TEXT
from readroom.index.passages.scoring import Counts, Rarities
from readroom.index.passages.shortlist import Collection, shortlist
from readroom.index.passages.sources import folder_group
from readroom.index.passages.unindexed import Unindexed
from readroom.index.passages.weights import Record
from readroom.names import joined, shown
from readroom.workspace.content import Contents
from readroom.workspace.passages.checking import Checked, Checker
from readroom.workspace.passages.query import FoundPassage, IndexState, PassageQuery, Ranking, Reach
from readroom.workspace.passages.reading import DirectReader
from readroom.workspace.passages.selection import Selection
from readroom.workspace.search import skips
from readroom.workspace.tree.walk import GENERATED, IGNORED, UNREADABLE, Walk

FEW_FILES = 1000  # So many unindexed files are given all the search time.
BACKLOG_SECONDS = 2  # More than that are given this long.
RESULT_BYTES = 370  # For each passage with its path and place, so that ten and a note fit in 4 KB.

_SHORTEST_EXCERPT = 100
_SPARE_CANDIDATES = 40
_WALKING_SHARE, _READING_SHARE = 0.4, 0.8  # Of the search time, by the end of each. The rest is for checking.
_ATTEMPTS = 3
_EXPECTED_SKIPS = (IGNORED, GENERATED, skips.BINARY)


def rank(contents: Contents, query: PassageQuery, state: IndexState | None, seconds: float) -> Ranking:
    try:
        return _Search(contents, query, seconds).run(state)
    except DamagedIndex:
        return _Search(contents, query, seconds).run(None)


class _Search:
    def __init__(self, contents: Contents, query: PassageQuery, seconds: float) -> None:
        self._contents = contents
        self._query = query
        self._question = questions.parse(query.words)
        if not self._question.terms:
            raise Refusal("query holds no words. To find signs or very long strings, use search_text.")
        self._file, start = _resolved(contents, query.path)
        self._selection = Selection(contents.view.policy, start, query.glob)
        self._unindexed = Unindexed(self._question.terms)
        self._reader = DirectReader(contents, self._selection, self._unindexed)
        self._deadline = time.monotonic() + seconds * _READING_SHARE
        self._walk_deadline = time.monotonic() + seconds * _WALKING_SHARE
        self._checker = Checker(contents, time.monotonic() + seconds)
        self._ranking = Ranking()

    def run(self, state: IndexState | None) -> Ranking:
        part = self._read_unindexed(state)
        for _ in range(_ATTEMPTS):
            counts = self._counts(part, self._question.terms)
            rarities = counts.rarities()
            collections: list[Collection] = [self._unindexed, part] if part else [self._unindexed]
            records = shortlist(collections, rarities, self._query.limit + _SPARE_CANDIDATES)
            changed = self._checker.check(records)
            if not changed:
                break
            part = part and part.without(changed)
            self._unindexed.forget(changed)
            self._reader.read_files_until(sorted(changed), math.inf)

        ranking = self._ranking
        checked = {record: self._checker.passages[record] for record in records if record in self._checker.passages}
        ranking.passages = self._best(checked, rarities, part)
        ranking.absent_words = self._question.words_without(rarities.keys())
        gaps = self._unindexed.gaps + part.gaps() if part else self._unindexed.gaps
        skipped = [*self._reader.skipped, *_skips_among(gaps), *((UNREADABLE, path) for path in changed)]
        ranking.skipped = sorted({skip for skip in skipped if skip[0] not in _EXPECTED_SKIPS})
        ranking.met_a_file = bool(counts.passages or self._reader.read_files)
        ranking.is_unchecked = self._checker.is_late
        return ranking

    def _read_unindexed(self, state: IndexState | None) -> Part | None:
        """Returns the part of the index that answers for all the rest."""
        if state is None:
            self._read(self._walked(), None, self._deadline)
            return None
        snapshot = latest_snapshot(state.folder)
        unknown = [path for path in state.unknown if self._selection.may_hold(path)]
        part = Part(snapshot, self._groups(snapshot, state), unknown)
        textless = [path for gap, path in part.gaps() if gap == NO_TEXT]
        part = part.without(textless)
        if self._query.include_ignored or not (unknown or part.has_texts()):
            # What is ignored is not indexed, and to name an ignored folder is to ask for what is in it.
            known = part.files()
            self._read([path for path in self._walked() if path not in known], part, self._deadline)
        else:
            self._ranking.is_indexing = bool(unknown)
            seconds = BACKLOG_SECONDS if len(unknown) > FEW_FILES else math.inf
            self._read(unknown + textless, part, min(time.monotonic() + seconds, self._deadline))
        return part

    def _walked(self) -> list[str]:
        if self._file:
            return [self._file]
        return self._reader.paths_in_tree(Walk(self._contents.view, self._query.include_ignored), self._walk_deadline)

    def _read(self, paths: list[str], part: Part | None, deadline: float) -> None:
        self._reader.read_files_until(paths, deadline)
        if self._reader.stopped_at:
            known = len(part.files()) if part else 0
            self._ranking.reach = Reach(
                known + len(self._reader.read_files), known + len(paths), self._reader.stopped_at
            )

    def _groups(self, snapshot: Snapshot, state: IndexState) -> list[str] | None:
        if state.is_callers_own and not (self._file or self._selection.has_glob):
            return [folder_group(self._selection.start)] if self._selection.start else None
        return snapshot.cover(self._selection.key, self._selection.holds)

    def _counts(self, part: Part | None, terms: list[str]) -> Counts:
        counts = self._unindexed.counts(terms)
        return counts + part.counts(terms) if part else counts

    def _best(self, checked: dict[Record, Checked], rarities: Rarities, part: Part | None) -> list[FoundPassage]:
        texts = {record: passage.text for record, passage in checked.items()}
        best = ranked(texts, self._question, rarities, partial(self._counts, part), self._query.limit)
        return [self._found(record, checked[record], rarities) for record in best]

    def _found(self, record: Record, passage: Checked, rarities: Rarities) -> FoundPassage:
        path, first = record.source.path, record.span.line
        last = first + passage.text.count(b"\n")
        room = RESULT_BYTES - len(f"{shown(path)}:{first}-{last}\n  [{passage.place or ''}] \n".encode())
        words = excerpt(passage.text, rarities, max(room, _SHORTEST_EXCERPT))
        return FoundPassage(path, first, last, passage.place, words, passage.is_recognized, self._contents.masks(path))


def _resolved(contents: Contents, path: str) -> tuple[str | None, str]:
    """The stored file that a path names or leads into, if any, and the whole path with its links resolved."""
    located = contents.locate(path)
    if located is None:
        with contents.view.find(path) as place:
            return None, place.path
    with located[0] as file:
        whole = joined(file.path, located[1]) if located[1] else file.path
    # Of a path that leads through a file, the walker gives the folder which that file is in.
    with contents.view.locate(whole, exact=True) as place:
        name = whole[len(place.parent.path) :].lstrip("/").partition("/")[0]
        return joined(place.parent.path, name), whole


def _skips_among(gaps: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [
        (reason, path)
        for gap, path in gaps
        for reason in ([gap] if gap in (LONG_TEXT, UNREAD_SCAN) else skips.reasons_in([gap]))
    ]
