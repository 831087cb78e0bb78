"""Which token is the owner's. There is one at a time, and one that is replaced never comes back."""

from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, select

from readroom.access import owner_file
from readroom.access.callers import OWNER, THE_OWNER, Caller
from readroom.access.ended import end, has_ended, name_of
from readroom.access.facts import fact, set_fact, taking_turns
from readroom.access.signing import Signer, digest_of, looks_issued
from readroom.errors import Conflict, Refusal
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder
from readroom.storage.state.schema import facts, tokens
from readroom.telemetry.logs import log

_CURRENT = "owner_digest"
_CURRENT_ID = "owner_id"
_REPLACED = "owner, replaced on request"  # Its name among the ended tokens.
_ADVICE = "Unset it, or set it to a new secret, such as `openssl rand -hex 32` prints."


class Current(NamedTuple):
    digest: str
    caller: Caller


class Owner:
    def __init__(self, state: StateFolder, database: Database) -> None:
        self._state = state
        self._database = database
        self._signer = Signer(database.signing_key)

    def identity(self, token: str) -> Current:
        """A new token gets a new ID, which ends the old one's links and grants."""
        return Current(digest_of(token), replace(THE_OWNER, id=self._signer.sign("owner", token)[:16]))

    def current(self) -> Current | None:
        query = select(facts).where(facts.c.name.in_([_CURRENT, _CURRENT_ID]))  # One query, so that they agree.
        with self._database.transaction() as connection:
            found = {row.name: row.value for row in connection.execute(query)}
        return Current(found[_CURRENT], replace(THE_OWNER, id=found[_CURRENT_ID])) if _CURRENT_ID in found else None

    def _make_current(self, connection: Connection, token: str) -> None:
        set_fact(connection, _CURRENT, digest_of(token))
        set_fact(connection, _CURRENT_ID, self.identity(token).caller.id)

    def replace(self, asker: Caller | None = None) -> str:
        """End the present token on every replica, and keep a new one in the state folder."""
        with taking_turns(self._database) as connection:
            if asker and asker.id != fact(connection, _CURRENT_ID):
                raise Conflict("The owner's token has just been replaced. `readroom token owner` prints the new one.")
            stored = owner_file.read(self._state)
            for digest in filter(None, (fact(connection, _CURRENT), stored and digest_of(stored))):
                end(connection, digest, _REPLACED)
            token = owner_file.make(self._state)
            self._make_current(connection, token)
        return token

    def settle(self, given: str | None) -> str:
        """The token that a starting server takes as the owner's. Any earlier one ends, on every replica."""
        with taking_turns(self._database) as connection:
            current = fact(connection, _CURRENT)
            stored = owner_file.read(self._state) if given else owner_file.require(self._state)
            if given and stored and name_of(connection, digest_of(given)) == _REPLACED:
                # The variable outlives a replacement, and must neither undo it nor stop the next start.
                log(event="warning", message="READROOM_TOKEN is ignored, because that token was replaced. Unset it.")
                given = None
            if given:
                self._check(connection, given, is_known=given == stored or digest_of(given) == current)
                token = given
            elif stored and not has_ended(connection, digest_of(stored)):
                token = stored
            else:
                token = owner_file.make(self._state)
            earlier = {digest for digest in (current, stored and digest_of(stored)) if digest} - {digest_of(token)}
            for digest in earlier:
                end(connection, digest, OWNER)
            self._make_current(connection, token)
            if given and stored not in (None, given):
                owner_file.remove(self._state)
        if earlier:
            source = "the one in READROOM_TOKEN" if given else "the one in the state folder"
            log(event="warning", message=f"The owner's token is now {source}. The earlier one has ended for good.")
        return token

    def _check(self, connection: Connection, given: str, *, is_known: bool) -> None:
        """Clients read the same variable, so a shell may well hold somebody else's token in it."""
        if name := connection.scalar(select(tokens.c.name).where(tokens.c.digest == digest_of(given))):
            raise Refusal(f"READROOM_TOKEN holds the token of {name}, who would become the owner. Unset it.")
        if has_ended(connection, digest_of(given)):
            raise Refusal(f"READROOM_TOKEN holds a token that was revoked, has expired or was replaced. {_ADVICE}")
        # Only its form gives away a token of another workspace or of an OAuth client, or one revoked in format 1.
        # Owners' tokens had that form too in format 1.
        if looks_issued(given) and not is_known and not owner_file.is_kept_beside(self._state, given):
            raise Refusal(
                "READROOM_TOKEN holds a token that readroom made, but not for the owner of this workspace. "
                f"Whoever has it would become the owner. {_ADVICE}"
            )

    def is_current(self, digest: str) -> bool:
        with self._database.transaction() as connection:
            return fact(connection, _CURRENT) == digest
