"""Keeping the word index. Only one process at a time writes to it."""

from collections.abc import Iterable
from pathlib import Path

from tantivy import Document, Index

from readroom.formats import registry
from readroom.index.passages import schema
from readroom.index.passages.cutting import Readable, ranked_text
from readroom.index.passages.sources import Source, groups_of, term_of
from readroom.index.passages.weights import LEVELS, Weighed, weighed_passages
from readroom.limits import MB

_HEAP_BYTES = 64 * MB


class PassageWriter:
    def __init__(self, folder: Path) -> None:
        """The folder is the word index's alone. Tantivy raises ValueError if it is damaged or the disk is full."""
        folder.mkdir(parents=True, exist_ok=True)
        self._writer = Index(schema.schema(), str(folder)).writer(_HEAP_BYTES, 1)

    def replace(self, path: str, texts: Iterable[tuple[str, Readable]]) -> None:
        """All the texts of one file, each with its own path. Each is read before the next is asked for."""
        self.remove(path)
        has_text = False
        for own_path, content in texts:
            source, has_text = Source(path, own_path), True
            data, gaps = ranked_text(content)
            groups = self._list(source, gaps)
            for passage in weighed_passages(source, content, data):
                self._writer.add_document(_with_passage(_document(source, groups), passage))
        if not has_text and registry.by_name(path):
            self._list(Source(path, path), [schema.NO_TEXT])

    def _list(self, source: Source, gaps: list[str]) -> list[str]:
        """Returns the groups that the source is in."""
        groups = [*groups_of(source.kind), source.term]
        document = _document(source, groups)
        document.add_text(schema.SOURCE, source.term)
        for gap in gaps:
            document.add_text(schema.GAP, f"{gap}\0{source.term}")
        self._writer.add_document(document)
        return groups

    def remove(self, path: str) -> None:
        self._writer.delete_documents_by_term(schema.FILE, term_of(path))

    def commit(self) -> None:
        self._writer.commit()

    def close(self) -> None:
        """What was not committed is dropped."""
        self._writer.wait_merging_threads()


def _document(source: Source, groups: list[str]) -> Document:
    document = Document()
    document.add_text(schema.FILE, term_of(source.file))
    for group in groups:
        document.add_text(schema.GROUP, group)
    return document


def _with_passage(document: Document, passage: Weighed) -> Document:
    record, frequencies, terms, weight = passage
    document.add_text(schema.LEVEL_FIELDS[0], " ".join(frequencies))
    for level, field in zip(LEVELS[1:], schema.LEVEL_FIELDS[1:], strict=True):
        terms = [term for term in terms if frequencies[term] >= level]
        document.add_text(field, " ".join(terms))
    document.add_text(schema.KIND, schema.PASSAGE)
    document.add_unsigned(schema.PROFILE, record.profile)
    document.add_float(schema.WEIGHT, 2**weight - 2)
    document.add_bytes(schema.RECORD, schema.packed(record))
    return document
