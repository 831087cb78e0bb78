"""People's tokens. Only their digests are stored."""

import re
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, insert, select

from readroom.access.callers import OWNER, Caller
from readroom.access.signing import digest_of, new_secret
from readroom.errors import Conflict, NotFound, Refusal
from readroom.storage.state.database import Database
from readroom.storage.state.schema import tokens


class TokenRecord(NamedTuple):
    caller: Caller
    created: float
    expires: float | None

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, may_write: bool, paths: Sequence[str], seconds: float | None) -> str:
        if not re.fullmatch(r"\w[\w.@+-]{0,63}", name) or name.casefold() == OWNER:
            raise Refusal(f"A token's name is 1 to 64 letters, digits or . _ @ + -, and is not '{OWNER}'.")
        secret, now = new_secret(), time.time()
        row = {"id": secrets.token_hex(8), "name": name, "digest": digest_of(secret), "may_write": may_write}
        with self._database.transaction() as connection:
            connection.execute(delete(tokens).where(tokens.c.name == name, tokens.c.expires <= now))
            if connection.scalar(select(tokens.c.id).where(tokens.c.name == name)):
                raise Conflict(f"There is already a token named {name}. Revoke it first, or choose another name.")
            connection.execute(
                insert(tokens), {**row, "paths": list(paths), "created": now, "expires": seconds and now + seconds}
            )
        return secret

    def revoke(self, name: str) -> None:
        if name == OWNER:
            raise Refusal("The owner's token cannot be revoked. Restart the server with a new READROOM_TOKEN instead.")
        with self._database.transaction() as connection:
            if not connection.execute(delete(tokens).where(tokens.c.name == name)).rowcount:
                raise NotFound(f"There is no token named {name!r}. `readroom token list` shows them.")

    def records(self, *conditions: ColumnElement[bool]) -> list[TokenRecord]:
        with self._database.transaction() as connection:
            rows = connection.execute(select(tokens).where(*conditions).order_by(tokens.c.name))
            return [TokenRecord(Caller(r.id, r.name, r.may_write, tuple(r.paths)), r.created, r.expires) for r in rows]

    def _live(self, condition: ColumnElement[bool]) -> Caller | None:
        return next((record.caller for record in self.records(condition) if not record.expired), None)

    def by_digest(self, digest: str) -> Caller | None:
        return self._live(tokens.c.digest == digest)

    def by_id(self, token_id: str) -> Caller | None:
        return self._live(tokens.c.id == token_id)
