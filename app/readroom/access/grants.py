"""OAuth state: registered clients, what people granted them, and the codes and tokens of each grant."""

import secrets
import time
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from readroom import limits
from readroom.access.signing import digest_of, new_secret
from readroom.errors import Busy
from readroom.storage.state.database import Database
from readroom.storage.state.schema import oauth_clients, oauth_grants, oauth_secrets

CODE, ACCESS, REFRESH = "code", "access", "refresh"
LIFETIMES = {CODE: 300, ACCESS: 3600, REFRESH: 30 * 86400}
ID_PREFIX = "grant-"
_GRANTS_PER_TOKEN = 50
_ACCESS_TOKENS_PER_GRANT = 10  # Earlier ones outlive a refresh, since calls may be on their way.


class Grant(NamedTuple):
    id: str
    client_id: str
    token_id: str  # The person's own token. The grant is worth nothing without it.
    may_write: bool
    request: dict[str, Any]
    expires: float


def _issue(connection: Connection, grant_id: str, kind: str) -> str:
    secret, expires = new_secret(), time.time() + LIFETIMES[kind]
    row = {"digest": digest_of(secret), "grant_id": grant_id, "kind": kind, "used": False, "expires": expires}
    connection.execute(insert(oauth_secrets), row)
    if kind == REFRESH:
        connection.execute(update(oauth_grants).where(oauth_grants.c.id == grant_id).values(expires=expires))
    return secret


def _drop(connection: Connection, condition: ColumnElement[bool]) -> None:
    connection.execute(
        delete(oauth_secrets).where(oauth_secrets.c.grant_id.in_(select(oauth_grants.c.id).where(condition)))
    )
    connection.execute(delete(oauth_grants).where(condition))


class Grants:
    def __init__(self, database: Database) -> None:
        self._database = database

    def register(self, client_id: str, registration: dict[str, Any]) -> None:
        """Anyone may register, so at the limit the oldest client that nobody approved makes way."""
        clients = oauth_clients
        with self._database.transaction() as connection:
            _drop(connection, oauth_grants.c.expires < time.time())
            excess = (connection.scalar(select(func.count()).select_from(clients)) or 0) + 1 - limits.OAUTH_CLIENTS
            if excess > 0:
                unused = select(clients.c.id).where(clients.c.id.not_in(select(oauth_grants.c.client_id)))
                if not connection.execute(
                    delete(clients).where(clients.c.id.in_(unused.order_by(clients.c.created).limit(excess)))
                ).rowcount:
                    raise Busy("Too many clients are registered.")
            connection.execute(insert(clients), {"id": client_id, "registration": registration, "created": time.time()})

    def registration(self, client_id: str) -> dict[str, Any] | None:
        if not client_id.isprintable():
            return None
        with self._database.transaction() as connection:
            stored = connection.scalar(select(oauth_clients.c.registration).where(oauth_clients.c.id == client_id))
        return dict(stored) if stored else None

    def approve(self, client_id: str, token_id: str, may_write: bool, request: dict[str, Any]) -> str:
        """Record a person's consent, and return the code for it."""
        grant = Grant(
            ID_PREFIX + secrets.token_hex(8), client_id, token_id, may_write, request, time.time() + LIFETIMES[CODE]
        )
        own = (
            select(oauth_grants.c.id).where(oauth_grants.c.token_id == token_id).order_by(oauth_grants.c.expires.desc())
        )
        with self._database.transaction() as connection:
            _drop(connection, oauth_grants.c.id.in_(connection.scalars(own.offset(_GRANTS_PER_TOKEN - 1)).all()))
            connection.execute(insert(oauth_grants), grant._asdict())
            return _issue(connection, grant.id, CODE)

    def by_id(self, grant_id: str) -> Grant | None:
        query = select(oauth_grants).where(oauth_grants.c.id == grant_id, oauth_grants.c.expires > time.time())
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
        return Grant(*row) if row else None

    def by_digest(self, digest: str, kind: str) -> Grant | None:
        held = oauth_secrets.c
        query = select(held.grant_id, held.used).where(
            held.digest == digest, held.kind == kind, held.expires > time.time()
        )
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
        if row and row.used and kind == CODE:
            self.revoke(row.grant_id)  # One of the two who used the code stole it.
        return self.by_id(row.grant_id) if row and not row.used else None

    def exchange(self, secret: str) -> tuple[str, str] | None:
        """Spend a code or a refresh token on a new access token and refresh token. Of two who race, one wins."""
        held = oauth_secrets.c
        spend = update(oauth_secrets).where(held.digest == digest_of(secret), ~held.used).values(used=True)
        with self._database.transaction() as connection:
            grant_id = connection.scalar(spend.returning(held.grant_id))
            if grant_id is None:
                return None
            connection.execute(delete(oauth_secrets).where(held.expires < time.time()))
            connection.execute(delete(oauth_secrets).where(held.grant_id == grant_id, held.kind == REFRESH))
            issued = select(held.digest).where(held.grant_id == grant_id, held.kind == ACCESS)
            oldest = issued.order_by(held.expires.desc()).offset(_ACCESS_TOKENS_PER_GRANT - 1)
            connection.execute(delete(oauth_secrets).where(held.digest.in_(oldest)))
            return _issue(connection, grant_id, ACCESS), _issue(connection, grant_id, REFRESH)

    def revoke(self, grant_id: str) -> None:
        with self._database.transaction() as connection:
            _drop(connection, oauth_grants.c.id == grant_id)
