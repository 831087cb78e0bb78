"""Keeping the word index. Only one process at a time writes to it."""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path

from tantivy import Document, Index

from readroom.index.passages import schema
from readroom.index.passages.cutting import Readable, cut, ranked_text
from readroom.index.passages.schema import Source
from readroom.index.passages.weights import LEVELS, path_terms, weigh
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
        for own_path, content in texts:
            self._add(Source(path, own_path), content)

    def _add(self, source: Source, content: Readable) -> None:
        data, _ = ranked_text(content.text)
        file, term = schema.term_of(source.file), source.term()
        self._writer.add_document(Document(**{schema.FILE: file, schema.SOURCE: term}))
        groups = [*schema.groups_of(*schema.kind_of(source.path)), term]
        of_path = path_terms(source.path)
        for passage in cut(source.path, content, data):
            frequencies, weight = weigh(source.path, of_path, passage)
            document = Document()
            terms = list(frequencies)
            for level, field in zip(LEVELS, schema.LEVEL_FIELDS, strict=True):
                if level > 1:
                    terms = [term for term in terms if frequencies[term] >= level]
                document.add_text(field, " ".join(terms))
            for group in groups:
                document.add_text(schema.GROUP, group)
            document.add_text(schema.FILE, file)
            document.add_float(schema.WEIGHT, 2**weight - 2)
            record = [*source, *passage.span, zlib.crc32(passage.text), passage.heading.decode(errors="replace")]
            document.add_bytes(schema.RECORD, json.dumps(record).encode())
            self._writer.add_document(document)

    def remove(self, path: str) -> None:
        self._writer.delete_documents_by_term(schema.FILE, schema.term_of(path))

    def commit(self) -> None:
        self._writer.commit()

    def close(self) -> None:
        """What was not committed is dropped."""
        self._writer.wait_merging_threads()
