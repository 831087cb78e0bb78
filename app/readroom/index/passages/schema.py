"""What the word index holds. There is a document for each text, and one for each of its passages."""

import json
from functools import cache

from tantivy import Schema, SchemaBuilder

from readroom.index.passages.cutting import Span
from readroom.index.passages.sources import Source
from readroom.index.passages.weights import LEVELS, Record

# Of both.
FILE, GROUP = "file", "group"
# Of a passage. Its weight is stored as tantivy wants it, which multiplies a score by log2(2 + value).
LEVEL_FIELDS = tuple(f"from_{level}" for level in LEVELS)
KIND, PROFILE, WEIGHT, RECORD = "kind", "profile", "weight", "record"
# Of a text. A gap is why part of it has no passages, followed by its source.
SOURCE, GAP = "source", "gap"

PASSAGE = "passage"  # The kind of a passage.
NO_TEXT = "no text"  # The gap of a document or container that gave none. Reading it again tells why.


@cache
def schema() -> Schema:
    builder = SchemaBuilder()
    for field in LEVEL_FIELDS:
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="basic")
    for field in (FILE, KIND, GROUP, SOURCE, GAP):
        builder.add_text_field(field, tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field(PROFILE, indexed=True)
    builder.add_float_field(WEIGHT, fast=True)
    builder.add_bytes_field(RECORD, stored=True)
    return builder.build()


def packed(record: Record) -> bytes:
    return json.dumps(record).encode()


def unpacked(data: bytes) -> Record:
    source, span, *rest = json.loads(data)
    return Record(Source(*source), Span(*span), *rest)
