"""The digests of tokens that were revoked, have expired or were replaced. They are kept for ever."""

import time

from sqlalchemy import Connection, insert, select

from readroom.storage.state.schema import ended_tokens


def has_ended(connection: Connection, digest: str) -> bool:
    return connection.scalar(select(ended_tokens.c.digest).where(ended_tokens.c.digest == digest)) is not None


def name_of(connection: Connection, digest: str) -> str | None:
    name: str | None = connection.scalar(select(ended_tokens.c.name).where(ended_tokens.c.digest == digest))
    return name


def end(connection: Connection, digest: str, name: str) -> None:
    """Within `taking_turns`."""
    if not has_ended(connection, digest):
        connection.execute(insert(ended_tokens), {"digest": digest, "name": name, "ended": time.time()})
