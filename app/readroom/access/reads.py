"""The stored record of reads. One row stands for all that a caller read of one path, in one way, within an hour."""

import hashlib
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, Connection, Table, case, delete, select
from sqlalchemy.dialects import sqlite

from readroom.storage.state.database import Database
from readroom.storage.state.schema import last_uses, oauth_grants, reads, tokens

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

FOLDED_SECONDS = 3600
NOBODY = ""  # A row of this name counts the reads that found no room while the database was down.
_PRUNED_AT_ONCE = 5000

Key = tuple[int, str, str, str, str]  # The period, who, their OAuth client, the tool and the path.


@dataclass(slots=True)
class Tally:
    first: float
    last: float
    count: int


def lost_in(period: int) -> Key:
    return period, NOBODY, "", "", ""


def _id_prefix(period: int) -> str:
    return f"{period:08d}"


def made_since(time: float) -> ColumnElement[bool]:
    return (reads.c.id >= _id_prefix(max(int(time // FOLDED_SECONDS), 0))) & (reads.c.last >= time)


def _insert(connection: Connection, table: Table) -> "postgresql.Insert | sqlite.Insert":
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # Importing it would add a twentieth to every start.

    return postgresql.insert(table)


def _later(first: ColumnElement[float], second: ColumnElement[float]) -> ColumnElement[float]:
    return case((first > second, first), else_=second)


def _row(key: Key, tally: Tally) -> dict[str, object]:
    period, who, client, tool, path = key
    # A digest, since PostgreSQL cannot index a long path.
    stored_path = os.fsencode(path)
    digest = hashlib.sha256(f"{who}\0{client}\0{tool}\0".encode() + stored_path).hexdigest()
    return {
        "id": _id_prefix(period) + digest[:24],
        "who": who,
        "client": client,
        "tool": tool,
        "path": stored_path,
        "first": tally.first,
        "last": tally.last,
        "times": tally.count,
    }


def store(connection: Connection, batch: dict[Key, Tally]) -> None:
    if batch:
        insert = _insert(connection, reads)
        old, new = reads.c, insert.excluded
        first = case((old.first < new.first, old.first), else_=new.first)
        folded = {"first": first, "last": _later(old.last, new.last), "times": old.times + new.times}
        # In one order, so that two workers cannot each wait for a row that the other holds.
        rows = [_row(key, batch[key]) for key in sorted(batch)]
        connection.execute(insert.on_conflict_do_update(index_elements=[old.id], set_=folded), rows)


def store_uses(connection: Connection, uses: dict[str, float]) -> None:
    if uses:
        insert = _insert(connection, last_uses)
        latest = {"time": _later(last_uses.c.time, insert.excluded.time)}
        rows = [{"id": caller_id, "time": uses[caller_id]} for caller_id in sorted(uses)]
        connection.execute(insert.on_conflict_do_update(index_elements=[last_uses.c.id], set_=latest), rows)


def prune(database: Database, before: float) -> None:
    """In short transactions, so that changes are not kept waiting."""
    next_hour = _id_prefix(max(int(before // FOLDED_SECONDS) + 1, 0))
    old = select(reads.c.id).where(reads.c.id < next_hour, reads.c.last < before).limit(_PRUNED_AT_ONCE)
    pruned = _PRUNED_AT_ONCE
    while pruned == _PRUNED_AT_ONCE:
        with database.transaction() as connection:
            pruned = connection.execute(delete(reads).where(reads.c.id.in_(old))).rowcount
    known = select(tokens.c.id).union(select(oauth_grants.c.id))
    with database.transaction() as connection:
        connection.execute(delete(last_uses).where(last_uses.c.time < before, last_uses.c.id.not_in(known)))
