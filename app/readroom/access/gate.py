"""From a credential to a caller. Answers are remembered for a second, so a read never waits for the database."""

import asyncio
import hmac
import time
from collections.abc import Callable
from dataclasses import replace

from readroom.access import grants
from readroom.access.callers import THE_OWNER, Caller
from readroom.access.grants import Grant, Grants
from readroom.access.signing import Signer, digest_of
from readroom.access.tokens import Tokens

_REMEMBERED_SECONDS = 1.0
_MOST_REMEMBERED = 10_000


class Gate:
    def __init__(self, owner_token: str, signer: Signer, tokens: Tokens, oauth: Grants | None) -> None:
        self._owner_digest = digest_of(owner_token)
        # A new owner's token gets a new ID, which ends the old one's links and grants.
        self._owner = replace(THE_OWNER, id=signer.sign("owner", owner_token)[:16])
        self._tokens = tokens
        self._oauth = oauth
        self._remembered: dict[str, tuple[Caller, float]] = {}

    async def by_token(self, token: str) -> Caller | None:
        digest = digest_of(token)
        if hmac.compare_digest(digest, self._owner_digest):
            return self._owner
        # The rest are looked up by digest, where timing can only reveal bits of the digest of a guess.
        return await self._recall(
            "digest " + digest, lambda: self._tokens.by_digest(digest) or self._by_access_digest(digest)
        )

    async def by_id(self, caller_id: str) -> Caller | None:
        """None once the credential has been revoked or has expired."""
        if caller_id == self._owner.id:
            return self._owner
        return await self._recall("id " + caller_id, lambda: self._look_up_id(caller_id))

    async def _recall(self, key: str, look_up: Callable[[], Caller | None]) -> Caller | None:
        now = time.monotonic()
        caller, until = self._remembered.get(key, (None, 0.0))
        if now < until:
            return caller
        if caller := await asyncio.to_thread(look_up):
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            self._remembered[key] = (caller, now + _REMEMBERED_SECONDS)
        return caller

    def _look_up_id(self, caller_id: str) -> Caller | None:
        if caller_id.startswith(grants.ID_PREFIX):
            return self._acting_for(self._oauth.by_id(caller_id)) if self._oauth else None
        return self._owner if caller_id == self._owner.id else self._tokens.by_id(caller_id)

    def _by_access_digest(self, digest: str) -> Caller | None:
        return self._acting_for(self._oauth.by_digest(digest, grants.ACCESS)) if self._oauth else None

    def _acting_for(self, grant: Grant | None) -> Caller | None:
        person = self._look_up_id(grant.token_id) if grant else None
        return (
            replace(person, id=grant.id, may_write=person.may_write and grant.may_write) if grant and person else None
        )
