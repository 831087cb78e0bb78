"""The trigram index. A record tells of one state of one file, so an index that lags behind is never wrong."""

import json
import os
import zlib
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path

from tantivy import Document, Index, Occur, Query, Schema, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

from readroom.index.entries import Stamp, digest, stamp_of
from readroom.index.needles import Needs
from readroom.limits import MB

TRIGRAMS, PASSAGES = "trigrams", "passages"
_PARTS = ("term", "idx", "pos", "fast", "fieldnorm", "store")
_OUTCOME_BITS = 3
_HEAP_BYTES = 128 * MB


class Outcome(IntEnum):
    """What a search makes of a file, apart from its matches."""

    TEXT = 0
    DOCUMENT = 1
    CONTAINER = 2
    BINARY = 3
    SCAN = 4  # OCR has yet to read some of it.
    UNSURE = 5  # Every search must read it.


def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_unsigned_field("record", indexed=True, fast=True)
    builder.add_unsigned_field("file", indexed=True)
    builder.add_bytes_field("path", stored=True)
    builder.add_text_field("words", tokenizer_name="trigrams", index_option="basic")
    return builder.build()


class Checksums:
    """Tantivy writes a checksum into each file but never checks it, and a damaged file could lose a match."""

    def __init__(self) -> None:
        self._checked: dict[str, tuple[Stamp, bool]] = {}

    def state(self, folder: Path) -> list[object] | None:
        """Equal for as long as both indexes in a folder stay as they are. None if either is missing or damaged."""
        checked, self._checked = self._checked, {}
        descriptions: list[object] = []
        try:
            for index in (f"{folder}/{PASSAGES}", f"{folder}/{TRIGRAMS}"):
                descriptions.append(description := Path(index, "meta.json").read_bytes())
                for segment in json.loads(description)["segments"]:
                    deletes = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
                    for path in (f"{index}/{segment['segment_id'].replace('-', '')}.{p}" for p in (*_PARTS, *deletes)):
                        stamp, known = stamp_of(os.stat(path)), checked.get(path)
                        self._checked[path] = known if known and known[0] == stamp else (stamp, _is_whole(path))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            self._checked |= checked
            return None
        return [descriptions[-1], self._checked] if all(is_whole for _, is_whole in self._checked.values()) else None


def _is_whole(path: str) -> bool:
    data = memoryview(Path(path).read_bytes())
    end = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    return bool(end >= 0 and json.loads(bytes(data[end:-8]))["crc"] == zlib.crc32(data[:end]))


class TrigramWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        index = Index(_schema(), str(folder))
        index.register_tokenizer("trigrams", TextAnalyzerBuilder(Tokenizer.ngram(3, 3)).build())
        self._writer = index.writer(_HEAP_BYTES, 1)

    def replace(self, path: str, key: int, outcome: Outcome, words: Iterable[str]) -> None:
        self.remove(path)
        document = Document()
        document.add_unsigned("record", key << _OUTCOME_BITS | outcome)
        document.add_unsigned("file", digest(path))
        document.add_bytes("path", os.fsencode(path))
        document.add_text("words", "  ".join(words))
        self._writer.add_document(document)

    def remove(self, path: str) -> None:
        self._writer.delete_documents_by_term("file", digest(path))

    def commit(self) -> None:
        self._writer.commit()

    def close(self) -> None:
        self._writer.wait_merging_threads()


class Snapshot:
    """The index as of one commit."""

    def __init__(self, folder: Path) -> None:
        index = Index.open(str(folder))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()
        self.outcomes: dict[int, int] = {}  # By key.
        self.keys: list[list[int]] = [[] for _ in Outcome]  # By outcome.
        for record in self._records(Query.all_query()):
            key, outcome = divmod(record, 1 << _OUTCOME_BITS)
            self.outcomes[key] = outcome
            self.keys[outcome].append(key)

    def _records(self, query: Query) -> list[int]:
        found = self._searcher.search(query, self._searcher.num_docs + 1, count=False, order_by_field="record")
        return [record for record, _ in found.hits]

    def _query(self, needs: Needs) -> Query:
        parts = [
            Query.term_query(self._schema, "words", need, "basic")
            if isinstance(need, str)
            else Query.boolean_query([(Occur.Should, self._query(choice)) for choice in need])
            for need in needs
        ]
        return Query.boolean_query([(Occur.Must, part) for part in parts])

    def count(self, needs: Needs) -> int:
        return int(self._searcher.search(self._query(needs), 1).count)  # type: ignore[attr-defined]

    def matching(self, needs: Needs) -> list[int]:
        return [record >> _OUTCOME_BITS for record in self._records(self._query(needs))]

    def path_of(self, key: int) -> str:
        query = Query.term_query(self._schema, "record", key << _OUTCOME_BITS | self.outcomes[key], "basic")
        return os.fsdecode(self._searcher.doc(self._searcher.search(query, 1).hits[0][1])["path"][0])
