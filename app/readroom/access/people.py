"""Everyone who may call, with their last use and the OAuth clients that they have let in."""

import time
from typing import NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import select

from readroom.access.callers import Caller
from readroom.access.grants import Grants, client_name
from readroom.access.owner import Owner
from readroom.access.tokens import TokenRecord, Tokens
from readroom.errors import NotFound
from readroom.storage.state.database import Database
from readroom.storage.state.schema import last_uses, oauth_clients, oauth_grants


class Client(NamedTuple):
    id: str  # Of its grant.
    name: str  # It chose that itself.
    address: str  # Where the person was sent back to, which it could not make up.
    may_write: bool
    created: float | None
    last_used: float | None


class Person(NamedTuple):
    token: TokenRecord
    last_used: float | None
    clients: list[Client]


def _address(redirect: str) -> str:
    url = urlsplit(redirect)
    return (url.hostname or "") if url.scheme in ("http", "https") else f"{url.scheme}:"


class People:
    def __init__(self, database: Database, owner: Owner, tokens: Tokens, grants: Grants) -> None:
        self._database = database
        self._owner = owner
        self._tokens = tokens
        self._grants = grants

    def everyone(self) -> list[Person]:
        """The owner first, once a server has settled who that is."""
        records = self._tokens.records()
        if owner := self._owner.current():
            records.insert(0, TokenRecord(owner.caller, None, None, False))
        with self._database.transaction() as connection:
            used = {row.id: row.time for row in connection.execute(select(last_uses))}
        clients = self._clients()
        return [
            Person(record, used.get(record.caller.id), [] if record.expired else clients.get(record.caller.id, []))
            for record in records
        ]

    def clients_of(self, caller: Caller) -> list[Client]:
        return self._clients().get(caller.id, [])

    def _clients(self) -> dict[str, list[Client]]:
        """By the ID of the token that let them in."""
        grants = oauth_grants.c
        joined = oauth_grants.outerjoin(oauth_clients, oauth_clients.c.id == grants.client_id).outerjoin(
            last_uses, last_uses.c.id == grants.id
        )
        query = select(oauth_grants, oauth_clients.c.registration, last_uses.c.time).select_from(joined)
        found: dict[str, list[Client]] = {}
        with self._database.transaction() as connection:
            for row in connection.execute(query.where(grants.expires > time.time()).order_by(grants.created)):
                names = row.id, client_name(row.registration), _address(row.request["redirect_uri"])
                found.setdefault(row.token_id, []).append(Client(*names, row.may_write, row.created, row.time))
        return found

    def end_client(self, grant_id: str, asker: Caller) -> Client:
        """The owner may end anyone's client, and the others their own."""
        by_token = self._clients()
        allowed = by_token.values() if asker.is_owner else [by_token.get(asker.id, [])]
        for client in (client for clients in allowed for client in clients if client.id == grant_id):
            self._grants.revoke(client.id)
            return client
        raise NotFound("There is no such client. It may have been disconnected already.")
