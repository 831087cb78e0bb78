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
from readroom.index.passages.sources import Source, covering_groups, term_of

_KEPT_COVERS = 32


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
        self._covers: dict[Hashable, list[str]] = {}

    @cached_property
    def sources(self) -> list[Source]:
        return list(map(Source.parse, self.terms(schema.SOURCE, Query.all_query())))

    @_reading()
    def terms(self, field: str, query: Query) -> list[str]:
        return [term for term, count in self.searcher.terms_with_prefix(field, "", query) if count]

    def cover(self, key: Hashable, is_wanted: Callable[[Source], bool]) -> list[str]:
        """The groups that hold just the wanted sources. `key` stands for what is wanted."""
        if key not in self._covers:
            if len(self._covers) >= _KEPT_COVERS:
                self._covers.clear()
            self._covers[key] = covering_groups(self.sources, is_wanted)
        return self._covers[key]


@_reading()
def latest_snapshot(folder: Path) -> Snapshot:
    return _snapshot(folder, (folder / "meta.json").read_bytes())


@lru_cache(maxsize=1)
def _snapshot(folder: Path, _commit: bytes) -> Snapshot:
    return Snapshot(folder)


class Part:
    """The texts in some groups, without those of the files that have changed since."""

    def __init__(self, snapshot: Snapshot, groups: list[str], changed: Iterable[str]) -> None:
        self._snapshot = snapshot
        self._searcher = snapshot.searcher
        self._groups = groups
        self._changed = list(changed)
        self._limits = [(Occur.Must, Query.const_score_query(_any_of(schema.GROUP, groups), 0))]
        if self._changed:
            self._limits.append((Occur.MustNot, _any_of(schema.FILE, list(map(term_of, self._changed)))))

    def without(self, files: Iterable[str]) -> "Part":
        return Part(self._snapshot, self._groups, [*self._changed, *files])

    @_reading()
    def has_texts(self) -> bool:
        return bool(self._searcher.search(Query.boolean_query(self._limits), 1, False).hits)

    def files(self) -> set[str]:
        terms = self._snapshot.terms(schema.SOURCE, Query.boolean_query(self._limits))
        return {Source.parse(term).file for term in terms}

    @_reading()
    def counts(self, terms: list[str]) -> Counts:
        """In one query, since the groups may be thousands. A term holds no quotation mark."""
        filters = [f"{schema.KIND}:{schema.PASSAGE}", *(f'{schema.LEVEL_FIELDS[0]}:"{term}"' for term in terms)]
        wanted = {str(number): {"filter": text} for number, text in enumerate(filters)}
        found = self._searcher.aggregate(Query.boolean_query(self._limits), wanted)
        passages, *holding = (found[name]["doc_count"] for name in wanted)
        return Counts(passages, Counter(dict(zip(terms, holding, strict=True))))

    def gaps(self) -> list[tuple[str, str]]:
        """What is missing, and from which path."""
        gaps = (term.partition("\0") for term in self._snapshot.terms(schema.GAP, Query.boolean_query(self._limits)))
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
