"""Single values in the state database, and the row whose lock makes changes to credentials take turns."""

import contextlib
from collections.abc import Iterator

from sqlalchemy import Connection, delete, insert, select, update

from readroom.storage.state.database import Database
from readroom.storage.state.schema import facts


@contextlib.contextmanager
def taking_turns(database: Database) -> Iterator[Connection]:
    """A transaction that no other like it overlaps, in any worker or replica."""
    with database.transaction() as connection:
        connection.execute(update(facts).where(facts.c.name == "signing_key").values(value=facts.c.value))
        yield connection


def fact(connection: Connection, name: str) -> str | None:
    value: str | None = connection.scalar(select(facts.c.value).where(facts.c.name == name))
    return value


def set_fact(connection: Connection, name: str, value: str) -> None:
    connection.execute(delete(facts).where(facts.c.name == name))
    connection.execute(insert(facts), {"name": name, "value": value})
