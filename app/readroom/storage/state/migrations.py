"""Bringing the state of an earlier release up to the present format, inside the caller's one transaction."""

from collections.abc import Callable

from sqlalchemy import Connection, Table, select, update
from sqlalchemy.schema import CreateColumn

from readroom.policy.rules import OWN_MARK
from readroom.storage.state import schema
from readroom.storage.state.schema import changes, oauth_grants, steps, tokens


def _add_columns(connection: Connection, table: Table, *names: str) -> None:
    for name in names:
        definition = CreateColumn(table.c[name]).compile(connection)
        connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")
    for index in table.indexes:
        if any(column.name in names for column in index.columns):
            index.create(connection)


def _free_the_name_host(connection: Connection) -> None:
    """From format 2 on, the history has it for changes that were made outside readroom."""
    taken = set(connection.scalars(select(tokens.c.name)))
    name = "host-token"
    while name in taken:
        name += "_"
    connection.execute(update(tokens).where(tokens.c.name == "host").values(name=name))
    connection.execute(update(changes).where(changes.c.who == "host").values(who=name))


def _to_format_2(connection: Connection) -> None:
    schema.metadata.create_all(connection, [schema.ended_tokens, schema.consent_answers, schema.undos])
    schema.metadata.create_all(connection, [schema.last_uses, schema.reads])
    _add_columns(connection, tokens, "denied", "write_paths")
    _add_columns(connection, oauth_grants, "created")
    _free_the_name_host(connection)
    connection.exec_driver_sql(
        "INSERT INTO undos SELECT number, undoes FROM changes WHERE undoes IS NOT NULL AND status != 'pending'"
    )
    connection.exec_driver_sql("DROP INDEX ix_changes_undoes")
    _add_columns(connection, changes, "kept_since")
    _add_columns(connection, steps, "manifest", "kept", "kept_below", "staged", "parked")
    # This also stops a process of the earlier release that still runs from pruning by its rules.
    for name in ("stored_before", "stored_after", "undoes"):
        connection.exec_driver_sql(f"ALTER TABLE changes DROP COLUMN {name}")
    connection.execute(update(changes).where(changes.c.status == "dropped").values(status="expiring"))
    # Format 1 did not record the names of its temporary files, but derived them.
    pending = select(changes.c.id, steps).where(changes.c.number == steps.c.number, changes.c.status == "pending")
    for row in connection.execute(pending).all():
        if row.moved_from is None and row.after and row.after["kind"] == "file":
            folder, slash, _ = row.path.rpartition(b"/")
            staged = folder + slash + f"{OWN_MARK}-{row.id}-{row.position}".encode()
            this_step = (steps.c.number == row.number) & (steps.c.position == row.position)
            connection.execute(update(steps).where(this_step).values(staged=staged))


_FROM_FORMAT: dict[int, Callable[[Connection], None]] = {1: _to_format_2}


def migrate(connection: Connection, found: int) -> None:
    for version in range(found, schema.FORMAT_VERSION):
        _FROM_FORMAT[version](connection)
    format_version = schema.facts.c.name == "format_version"
    connection.execute(update(schema.facts).where(format_version).values(value=str(schema.FORMAT_VERSION)))
