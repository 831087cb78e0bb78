"""Bringing the state of an earlier release up to the present format, inside the caller's one transaction."""

from collections.abc import Callable

from sqlalchemy import Connection, update

from readroom.storage.state import schema


def _to_format_2(connection: Connection) -> None:
    schema.metadata.create_all(connection, [schema.ended_tokens, schema.consent_answers])


_FROM_FORMAT: dict[int, Callable[[Connection], None]] = {1: _to_format_2}


def migrate(connection: Connection, found: int) -> None:
    for version in range(found, schema.FORMAT_VERSION):
        _FROM_FORMAT[version](connection)
    format_version = schema.facts.c.name == "format_version"
    connection.execute(update(schema.facts).where(format_version).values(value=str(schema.FORMAT_VERSION)))
