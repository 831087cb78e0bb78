"""People's tokens. Only their digests are stored."""

import contextlib
import re
import secrets
import time
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, insert, select

from readroom.access.callers import HOST, OWNER, Caller
from readroom.access.ended import end
from readroom.access.facts import taking_turns
from readroom.access.grants import end_all_of
from readroom.access.signing import digest_of, new_secret
from readroom.errors import Conflict, NotFound, Refusal, Unavailable
from readroom.storage.state.database import Database
from readroom.storage.state.schema import ended_tokens, tokens

_ENDED = select(ended_tokens.c.digest).where(ended_tokens.c.digest == tokens.c.digest).exists()


class TokenRecord(NamedTuple):
    caller: Caller
    created: float | None
    expires: float | None
    expired: bool


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.@+-]{0,63}", name) or name.casefold() in (OWNER, HOST):
        raise Refusal(f"A token's name is 1 to 64 letters, digits or . _ @ + -, and is not '{OWNER}' or '{HOST}'.")


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, wanted: Caller, seconds: float | None) -> str:
        """A token with the name and rights of `wanted`, and an ID of its own."""
        name, secret, now = wanted.name, new_secret(), time.time()
        check_name(name)
        row = {"id": secrets.token_hex(8), "name": name, "digest": digest_of(secret), "may_write": wanted.may_write}
        row |= {"paths": wanted.paths, "denied": wanted.denied, "write_paths": wanted.write_paths}
        self.end_expired()
        with taking_turns(self._database) as connection:
            connection.execute(delete(tokens).where(tokens.c.name == name, _ENDED))
            if connection.scalar(select(tokens.c.id).where(tokens.c.name == name)):
                raise Conflict(f"There is already a token named {name}. Revoke it first, or choose another name.")
            connection.execute(insert(tokens), {**row, "created": now, "expires": seconds and now + seconds})
        return secret

    def revoke(self, name: str) -> None:
        if name == OWNER:
            raise Refusal("The owner's token cannot be revoked. `readroom token owner --replace` replaces it.")
        with taking_turns(self._database) as connection:
            removal = delete(tokens).where(tokens.c.name == name).returning(tokens.c.id, tokens.c.digest)
            row = connection.execute(removal).first() if name.isprintable() else None
            if row is None:
                raise NotFound(f"There is no token named {name!r}. `readroom token list` shows them.")
            end(connection, row.digest, name)
            end_all_of(connection, row.id)

    def end_expired(self) -> None:
        """Record each expiry, so that a clock that is set back brings no token back."""
        query = select(tokens.c.digest, tokens.c.name).where(tokens.c.expires <= time.time(), ~_ENDED)
        with self._database.transaction() as connection:
            expired = connection.execute(query).all()
        if expired:
            # A full disk must not shut out the other tokens.
            with contextlib.suppress(Unavailable), taking_turns(self._database) as connection:
                for digest, name in expired:
                    end(connection, digest, name)

    def records(self, *conditions: ColumnElement[bool]) -> list[TokenRecord]:
        self.end_expired()
        expired = (_ENDED | (tokens.c.expires <= time.time())).label("expired")
        with self._database.transaction() as connection:
            rows = connection.execute(select(tokens, expired).where(*conditions).order_by(tokens.c.name))
            return [
                TokenRecord(
                    Caller(
                        row.id,
                        row.name,
                        row.may_write,
                        tuple(row.paths),
                        tuple(row.denied or ()),
                        tuple(row.write_paths or ()),
                    ),
                    row.created,
                    row.expires,
                    bool(row.expired),
                )
                for row in rows
            ]

    def _live(self, condition: ColumnElement[bool]) -> Caller | None:
        return next((record.caller for record in self.records(condition) if not record.expired), None)

    def by_digest(self, digest: str) -> Caller | None:
        return self._live(tokens.c.digest == digest)

    def by_id(self, token_id: str) -> Caller | None:
        return self._live(tokens.c.id == token_id)
