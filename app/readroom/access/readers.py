"""Asking the record of reads: by file, by person, or in full."""

import os
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, func, select

from readroom.access.reads import NOBODY, made_since
from readroom.storage.state.database import Database
from readroom.storage.state.schema import reads

Grouping = Literal["file", "person", "read"]
_KEYS: dict[Grouping, tuple[str, ...]] = {
    "file": ("path",),
    "person": ("who",),
    "read": ("who", "client", "tool", "path"),
}


class Question(NamedTuple):
    path: str = ""  # A file, or a folder with all that is in it.
    who: str | None = None
    since: float = 0
    by: Grouping = "read"


class Reads(NamedTuple):
    """What the grouping does not tell apart is empty."""

    times: int
    first: float
    last: float
    people: int
    files: int
    who: str = ""
    client: str = ""
    tool: str = ""
    path: str = ""


def _conditions(question: Question) -> list[ColumnElement[bool]]:
    conditions = [reads.c.who != NOBODY, made_since(question.since)]
    if question.who:
        conditions.append(reads.c.who == (question.who if question.who.isprintable() else NOBODY))
    if path := os.fsencode(question.path):
        # "0" is the byte after "/".
        conditions.append((reads.c.path == path) | ((reads.c.path > path + b"/") & (reads.c.path < path + b"0")))
    return conditions


def newest_first(database: Database, question: Question, skip: int, most: int) -> list[Reads]:
    keys, last = [reads.c[name] for name in _KEYS[question.by]], func.max(reads.c.last)
    counts = func.count(reads.c.who.distinct()), func.count(reads.c.path.distinct())
    query = select(func.sum(reads.c.times), func.min(reads.c.first), last, *counts, *keys).where(*_conditions(question))
    with database.transaction() as connection:
        rows = connection.execute(query.group_by(*keys).order_by(last.desc(), *keys).offset(skip).limit(most)).all()
    return [_reads(tuple(row), _KEYS[question.by]) for row in rows]


def _reads(row: tuple[Any, ...], keys: tuple[str, ...]) -> Reads:
    times, first, last, people, files, *names = row
    return Reads(int(times), first, last, people, files, **dict(zip(keys, map(os.fsdecode, names), strict=True)))


def lost_since(database: Database, since: float) -> int:
    query = select(func.sum(reads.c.times)).where(reads.c.who == NOBODY, made_since(since))
    with database.transaction() as connection:
        return int(connection.scalar(query) or 0)
