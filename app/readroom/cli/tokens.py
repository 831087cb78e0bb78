"""The `readroom token` commands that list and end tokens and clients."""

import argparse
import contextlib
import sys

from readroom.access.callers import THE_OWNER
from readroom.access.credentials import Credentials
from readroom.access.owner import Owner
from readroom.access.people import Client, Person
from readroom.access.signing import digest_of
from readroom.cli.tables import print_table
from readroom.config import Settings
from readroom.errors import NotFound
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder
from readroom.units import time_text


def is_the_owners(token: str, settings: Settings, state: StateFolder) -> bool:
    with contextlib.closing(Database(state, settings.database_url)) as database:
        return Owner(state, database).is_current(digest_of(token))


def _time(seconds: float | None, otherwise: str) -> str:
    return time_text(seconds) if seconds else otherwise


def _token_row(person: Person) -> tuple[str, ...]:
    token, caller = person.token, person.token.caller
    return (
        caller.name,
        "write" if caller.may_write else "read",
        ",".join(caller.paths) or "all",
        _time(token.created, "-"),
        "expired" if token.expired else _time(token.expires, "never"),
        ",".join(caller.denied) or "-",
        ",".join(caller.write_paths) or "-",
        _time(person.last_used, "-"),
        str(len(person.clients)),
    )


def _list(_arguments: argparse.Namespace, credentials: Credentials) -> None:
    titles = "NAME", "ACCESS", "PATHS", "CREATED", "EXPIRES", "DENY", "WRITE-PATHS", "LAST-USED", "CLIENTS"
    people = [person for person in credentials.people.everyone() if not person.token.caller.is_owner]
    print_table([titles, *map(_token_row, people)])


def _client_row(person: Person, client: Client) -> tuple[str, ...]:
    access = "write" if client.may_write else "read"
    times = _time(client.created, "-"), _time(client.last_used, "-")
    return client.id, person.token.caller.name, access, *times, client.address, client.name


def _clients(arguments: argparse.Namespace, credentials: Credentials) -> None:
    people = [person for person in credentials.people.everyone() if arguments.name in (None, person.token.caller.name)]
    if arguments.name and not people:
        raise NotFound(f"There is no token named {arguments.name!r}. `readroom token list` shows them.")
    titles = "ID", "TOKEN", "ACCESS", "CONNECTED", "LAST-USED", "ADDRESS", "CLIENT"
    print_table([titles, *(_client_row(person, client) for person in people for client in person.clients)])


def _revoke(arguments: argparse.Namespace, credentials: Credentials) -> None:
    credentials.tokens.revoke(arguments.name)
    print(f"Revoked {arguments.name}.")


def _disconnect(arguments: argparse.Namespace, credentials: Credentials) -> None:
    print(f"Disconnected {credentials.people.end_client(arguments.id, THE_OWNER).name}.")


def _replace_owner(_arguments: argparse.Namespace, credentials: Credentials) -> None:
    print(credentials.owner.replace())
    print(
        "readroom: The earlier token has ended, with its links and OAuth clients. "
        "If the server is given it in READROOM_TOKEN, unset that.",
        file=sys.stderr,
    )


ACTIONS = {"list": _list, "clients": _clients, "revoke": _revoke, "disconnect": _disconnect, "owner": _replace_owner}
