"""What the word index holds. There is a document for each passage, and one for each text."""

import os
from functools import cache
from typing import NamedTuple, Self

from tantivy import Schema, SchemaBuilder

from readroom.index.passages.weights import LEVELS
from readroom.names import suffix

# Of a passage.
LEVEL_FIELDS = tuple(f"from_{level}" for level in LEVELS)
GROUP = "group"
WEIGHT = "weight"
RECORD = "record"
# Of a text.
SOURCE = "source"
GAP = "gap"
# Of both.
FILE = "file"


class Source(NamedTuple):
    """A text, and the file of the workspace that it is in. They differ for a member of a container."""

    file: str
    path: str

    def term(self) -> str:
        return term_of(f"{self.file}\0{self.path[len(self.file) :]}")

    @classmethod
    def parse(cls, term: str) -> Self:
        file, _, member = term.encode("latin-1").decode(errors="surrogateescape").partition("\0")
        return cls(file, file + member)


def term_of(path: str) -> str:
    """A name need not be UTF-8, but a term must."""
    return path.encode(errors="surrogateescape").decode("latin-1")


def folder_group(folder: str, ending: str = "*") -> str:
    """The term for all passages below a folder, or for those of them in files with one ending."""
    return term_of(f"{folder}/\0\0{ending}")


def kind_of(path: str) -> tuple[str, str]:
    """Texts of one kind are in the same groups."""
    folder, _, name = path.rpartition("/")
    return folder, suffix(name)


def groups_of(folder: str, ending: str) -> list[str]:
    """The widest first. They let a few terms stand for the many files that a token or a glob takes in."""
    names = folder.split("/") if folder else []
    folders = ("/".join(names[:depth]) for depth in range(len(names) + 1))
    return [group for above in folders for group in (folder_group(above), folder_group(above, ending))]


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


@cache
def schema() -> Schema:
    builder = SchemaBuilder()
    for field in LEVEL_FIELDS:
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="basic")
    for field in (GROUP, FILE, SOURCE, GAP):
        builder.add_text_field(field, tokenizer_name="raw", index_option="basic")
    builder.add_float_field(WEIGHT, fast=True)
    builder.add_bytes_field(RECORD, stored=True)
    return builder.build()
