"""Asking the word index. Every count and score is over the part of it that one caller has asked about."""

import contextlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from tantivy import Index, Occur, Query

from readroom.index.passages import schema
from readroom.index.passages.scoring import Candidate, Counts, Rarities, level_scores
from readroom.index.passages.shortlist import Crowded
from readroom.index.passages.sources import Cover, Source, term_of

_KEPT_COVERS = 16
_COMMON = 5000  # Passages.


class DamagedIndex(Exception):
    pass


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in tantivy arrives as a class that cannot be imported, and is no Exception.
        if (
            isinstance(error, OSError | ValueError | TypeError | LookupError)
            or type(error).__name__ == "PanicException"
        ):
            raise DamagedIndex from error
        raise


def _term(field: str, value: str) -> Query:
    return Query.term_query(schema.schema(), field, value, index_option="basic")


def _any_of(field: str, values: list[Any]) -> Query:
    return _term(field, values[0]) if len(values) == 1 else Query.term_set_query(schema.schema(), field, values)


class Snapshot:
    """The index as one commit left it."""

    def __init__(self, folder: Path) -> None:
        index = Index.open(str(folder))
        index.config_reader("manual")
        self.searcher = index.searcher()

    @cached_property
    @_reading()
    def _sources(self) -> frozenset[str]:
        """Those of deleted texts may be among them."""
        return frozenset(term for term, _ in self.searcher.terms_with_prefix(schema.SOURCE, ""))

    def cover(self, key: Hashable, is_wanted: Callable[[Source], bool]) -> list[str]:
        """The groups that hold just the wanted sources. `key` stands for what is wanted."""
        cover = _cover(key)
        cover.update(self._sources, is_wanted)
        return list(cover.groups)


@lru_cache(maxsize=_KEPT_COVERS)
def _cover(_key: Hashable) -> Cover:
    return Cover()


@_reading()
def latest_snapshot(folder: Path) -> Snapshot:
    return _snapshot(folder, (folder / "meta.json").read_bytes())


@lru_cache(maxsize=1)
def _snapshot(folder: Path, _commit: bytes) -> Snapshot:
    return Snapshot(folder)


class Part:
    """The texts in some groups, without those of the files that have changed since."""

    def __init__(self, snapshot: Snapshot, groups: list[str] | None, changed: Iterable[str]) -> None:
        """Without groups, all texts."""
        self._snapshot = snapshot
        self._searcher = snapshot.searcher
        self._groups = groups
        self._changed = list(changed)
        within = Query.all_query() if groups is None else _any_of(schema.GROUP, groups)
        self._limits = [(Occur.Must, Query.const_score_query(within, 0))]
        if self._changed:
            self._limits.append((Occur.MustNot, _any_of(schema.FILE, list(map(term_of, self._changed)))))

    def without(self, files: Iterable[str]) -> "Part":
        return Part(self._snapshot, self._groups, [*self._changed, *files])

    @_reading()
    def has_texts(self) -> bool:
        return bool(self._searcher.search(Query.boolean_query(self._limits), 1, False).hits)

    def files(self) -> set[str]:
        return {Source.parse(term).file for term in self._terms(schema.SOURCE)}

    @_reading()
    def _terms(self, field: str) -> list[str]:
        found = self._searcher.terms_with_prefix(field, "", Query.boolean_query(self._limits))
        return [term for term, count in found if count]

    @_reading()
    def counts(self, terms: list[str]) -> Counts:
        """In one pass, since the groups may be thousands. A term holds no quotation mark."""
        if self._groups is None:
            return self._counts_in_whole(terms)
        filters = [f"{schema.KIND}:{schema.PASSAGE}", *(f'{schema.LEVEL_FIELDS[0]}:"{term}"' for term in terms)]
        wanted = {str(number): {"filter": text} for number, text in enumerate(filters)}
        found = self._searcher.aggregate(Query.boolean_query(self._limits), wanted)
        passages, *holding = (found[name]["doc_count"] for name in wanted)
        return Counts(passages, Counter(dict(zip(terms, holding, strict=True))))

    def _counts_in_whole(self, terms: list[str]) -> Counts:
        passages = self._count(schema.KIND, schema.PASSAGE)
        holding = {term: min(self._count(schema.LEVEL_FIELDS[0], term), passages) for term in terms}
        return Counts(passages, Counter(holding))

    def _count(self, field: str, term: str) -> int:
        """Tantivy has a count at hand, which takes in replaced passages too. For a common term that is near enough."""
        if (at_hand := self._searcher.doc_freq(field, term)) >= _COMMON:
            return at_hand
        found: Any = self._searcher.search(Query.boolean_query([(Occur.Must, _term(field, term)), *self._limits]), 1)
        return int(found.count)

    def gaps(self) -> list[tuple[str, str]]:
        """What is missing, and from which path."""
        gaps = (term.partition("\0") for term in self._terms(schema.GAP))
        return [(gap, Source.parse(source).path) for gap, _, source in gaps]

    def best(self, rarities: Rarities, count: int, crowded: Crowded) -> Iterator[Candidate]:
        scored = [
            (Occur.Should, Query.const_score_query(_term(field, term), score))
            for term, rarity in rarities.items()
            for field, score in zip(schema.LEVEL_FIELDS, level_scores(rarity), strict=True)
        ]
        clauses = [(Occur.Must, Query.boolean_query(scored)), *self._limits]
        if crowded.files:
            clauses.append((Occur.MustNot, _any_of(schema.FILE, list(map(term_of, crowded.files)))))
        if crowded.profiles:
            clauses.append((Occur.MustNot, _any_of(schema.PROFILE, list(crowded.profiles))))
        with _reading():
            found = self._searcher.search(Query.boolean_query(clauses), count, False, weight_by_field=schema.WEIGHT)
            for score, address in found.hits:
                yield Candidate(score, schema.unpacked(self._searcher.doc(address)[schema.RECORD][0]))
