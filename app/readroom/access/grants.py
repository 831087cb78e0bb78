"""OAuth state: registered clients, what people granted them, and the codes and tokens of each grant."""

import secrets
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from readroom import limits
from readroom.access.facts import taking_turns
from readroom.access.signing import digest_of
from readroom.errors import Busy
from readroom.names import shown
from readroom.storage.state.database import Database
from readroom.storage.state.schema import consent_answers, oauth_clients, oauth_grants, oauth_secrets
from readroom.units import clipped

CODE, ACCESS, REFRESH = "code", "access", "refresh"
LIFETIMES = {CODE: 300, ACCESS: 3600, REFRESH: 30 * 86400}
ID_PREFIX = "grant-"
_GRANTS_PER_TOKEN = 50
_REFRESH_TOKENS_PER_GRANT = 1000  # Spent ones are kept, so that a replay is known for one.
_ACCESS_TOKENS_PER_GRANT = 10  # Earlier ones outlive a refresh, since calls may be on their way.


class Grant(NamedTuple):
    id: str
    client_id: str
    token_id: str  # The person's own token. The grant is worth nothing without it.
    may_write: bool
    request: dict[str, Any]
    expires: float
    created: float | None


class Form(NamedTuple):
    """A consent form: one client's request, put to a person."""

    id: str
    client_id: str
    request: dict[str, Any]
    expires: float


class Answer(NamedTuple):
    token_id: str | None  # Who allowed it.
    may_write: bool


DENIED = Answer(None, may_write=False)


class Issued(NamedTuple):
    access_token: str
    refresh_token: str


def client_name(registration: dict[str, Any] | None) -> str:
    return clipped(shown((registration or {}).get("client_name") or "An unnamed client"), 80)


def end_all_of(connection: Connection, token_id: str) -> None:
    _drop(connection, oauth_grants.c.token_id == token_id)


def _answer_to(connection: Connection, form_id: str) -> Answer | None:
    stored = connection.scalar(select(consent_answers.c.answer).where(consent_answers.c.id == form_id))
    return Answer(**stored) if stored else None


def _answer_once(connection: Connection, form: Form, answer: Answer) -> Answer | None:
    """Record the answer, or return the earlier one that stands."""
    if earlier := _answer_to(connection, form.id):
        return earlier
    connection.execute(delete(consent_answers).where(consent_answers.c.expires < time.time()))
    connection.execute(insert(consent_answers), {"id": form.id, "answer": answer._asdict(), "expires": form.expires})
    return None


def _issue(connection: Connection, grant_id: str, kind: str, secret: str) -> None:
    expires = time.time() + LIFETIMES[kind]
    row = {"digest": digest_of(secret), "grant_id": grant_id, "kind": kind, "used": False, "expires": expires}
    connection.execute(insert(oauth_secrets), row)
    if kind == REFRESH:
        connection.execute(update(oauth_grants).where(oauth_grants.c.id == grant_id).values(expires=expires))


def _drop(connection: Connection, condition: ColumnElement[bool]) -> None:
    connection.execute(
        delete(oauth_secrets).where(oauth_secrets.c.grant_id.in_(select(oauth_grants.c.id).where(condition)))
    )
    connection.execute(delete(oauth_grants).where(condition))


def _keep_newest(connection: Connection, grant_id: str, kind: str, count: int) -> None:
    held = oauth_secrets.c
    issued = select(held.digest).where(held.grant_id == grant_id, held.kind == kind)
    connection.execute(delete(oauth_secrets).where(held.digest.in_(issued.order_by(held.expires.desc()).offset(count))))


def _repeat(connection: Connection, secret: str, successors: Callable[[str], Issued]) -> Issued | None:
    """A refresh token that was only just spent gets the grant's present tokens. Any other replay ends the grant."""
    held = oauth_secrets.c
    spent = connection.execute(select(oauth_secrets).where(held.digest == digest_of(secret))).first()
    if spent is None:
        return None
    spent_at = spent.expires - LIFETIMES[REFRESH]
    if spent.kind != REFRESH or abs(time.time() - spent_at) > limits.REFRESH_GRACE_SECONDS:
        _drop(connection, oauth_grants.c.id == spent.grant_id)  # One of the two who used it stole it.
        return None
    unspent = select(held.digest).where(held.grant_id == spent.grant_id, held.kind == REFRESH, ~held.used)
    present = connection.scalar(unspent)
    for _ in range(_REFRESH_TOKENS_PER_GRANT):
        issued = successors(secret)
        secret = issued.refresh_token
        if digest_of(secret) == present:
            return issued
    return None


class Grants:
    def __init__(self, database: Database) -> None:
        self._database = database

    def register(self, client_id: str, registration: dict[str, Any]) -> None:
        """Anyone may register, so at the limit the oldest client that nobody approved makes way."""
        clients = oauth_clients
        with taking_turns(self._database) as connection:
            connection.execute(delete(clients).where(clients.c.id == client_id))  # A document was fetched again.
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

    def answer_to(self, form_id: str) -> Answer | None:
        with self._database.transaction() as connection:
            return _answer_to(connection, form_id)

    def deny(self, form: Form) -> Answer | None:
        """Returns the earlier answer, if the form has one. Anyone may deny, so the records are bounded."""
        with taking_turns(self._database) as connection:
            earlier = _answer_once(connection, form, DENIED)
            if (
                not earlier
                and (connection.scalar(select(func.count()).select_from(consent_answers)) or 0) > limits.CONSENT_ANSWERS
            ):
                raise Busy("Too many sign-ins are under way. The client was given no access. Close this page.")
            return earlier

    def approve(self, form: Form, token_id: str, may_write: bool, code: str) -> Answer | None:
        """Make a grant that `code` opens. If the form has an earlier answer, return that instead."""
        grant_id, expires = ID_PREFIX + secrets.token_hex(8), time.time() + LIFETIMES[CODE]
        grant = Grant(grant_id, form.client_id, token_id, may_write, form.request, expires, time.time())
        own = (
            select(oauth_grants.c.id).where(oauth_grants.c.token_id == token_id).order_by(oauth_grants.c.expires.desc())
        )
        with taking_turns(self._database) as connection:
            if earlier := _answer_once(connection, form, Answer(token_id, may_write)):
                return earlier
            _drop(connection, oauth_grants.c.id.in_(connection.scalars(own.offset(_GRANTS_PER_TOKEN - 1)).all()))
            connection.execute(insert(oauth_grants), grant._asdict())
            _issue(connection, grant.id, CODE, code)
        return None

    def is_unspent(self, digest: str) -> bool:
        held = oauth_secrets.c
        query = select(held.digest).where(held.digest == digest, ~held.used, held.expires > time.time())
        with self._database.transaction() as connection:
            return connection.scalar(query) is not None

    def by_id(self, grant_id: str) -> Grant | None:
        query = select(oauth_grants).where(oauth_grants.c.id == grant_id, oauth_grants.c.expires > time.time())
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
        return Grant(*row) if row else None

    def by_digest(self, digest: str, kind: str) -> Grant | None:
        held = oauth_secrets.c
        query = select(held.grant_id, held.used, held.expires).where(held.digest == digest, held.kind == kind)
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
            if row and row.expires <= time.time():
                # So that a clock that is set back does not bring it back.
                connection.execute(delete(oauth_secrets).where(held.digest == digest))
                return None
        if row and row.used and kind == CODE:
            self.revoke(row.grant_id)  # One of the two who used the code stole it.
        return self.by_id(row.grant_id) if row else None

    def exchange(self, secret: str, successors: Callable[[str], Issued]) -> Issued | None:
        """Spend a code or a refresh token. `successors` always gives the same for it, so a grant never forks."""
        held = oauth_secrets.c
        spend = update(oauth_secrets).where(held.digest == digest_of(secret), ~held.used)
        # The expiry of a spent secret also tells when it was spent.
        spend = spend.values(used=True, expires=time.time() + LIFETIMES[REFRESH])
        with taking_turns(self._database) as connection:
            grant_id = connection.scalar(spend.returning(held.grant_id))
            if grant_id is None:
                return _repeat(connection, secret, successors)
            connection.execute(delete(oauth_secrets).where(held.expires < time.time()))
            _keep_newest(connection, grant_id, ACCESS, _ACCESS_TOKENS_PER_GRANT - 1)
            _keep_newest(connection, grant_id, REFRESH, _REFRESH_TOKENS_PER_GRANT - 1)
            issued = successors(secret)
            _issue(connection, grant_id, ACCESS, issued.access_token)
            _issue(connection, grant_id, REFRESH, issued.refresh_token)
            return issued

    def revoke(self, grant_id: str) -> None:
        with self._database.transaction() as connection:
            _drop(connection, oauth_grants.c.id == grant_id)
