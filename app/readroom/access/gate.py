"""From a credential to a caller. Answers are remembered for a second, so a read never waits for the database."""

import asyncio
import contextlib
import hmac
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from readroom.access import grants
from readroom.access.callers import THE_OWNER, Caller
from readroom.access.credentials import Credentials
from readroom.access.grants import Grant
from readroom.access.signing import digest_of
from readroom.errors import Unavailable

_REMEMBERED_SECONDS = 1.0
_OWNER_CHECK_SECONDS = 1.0
_MOST_REMEMBERED = 10_000
_THREADS = 4


class Gate:
    def __init__(self, credentials: Credentials, *, oauth: bool) -> None:
        owner_token = credentials.owner_token()
        self._owner_digest = digest_of(owner_token)
        # A new owner's token gets a new ID, which ends the old one's links and grants.
        self._owner = replace(THE_OWNER, id=credentials.signer.sign("owner", owner_token)[:16])
        self._ownership = credentials.owner
        self._owner_replaced = False
        self._owner_check: asyncio.Future[None] | None = None
        self._owner_check_began = 0.0
        self._tokens = credentials.tokens
        self._oauth = credentials.grants if oauth else None
        self._remembered: dict[str, tuple[Caller, float]] = {}
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="gate")  # No other work can fill them.

    async def by_token(self, token: str) -> Caller | None:
        digest = digest_of(token)
        if hmac.compare_digest(digest, self._owner_digest):
            return await self._the_owner()
        # The rest are looked up by digest, where timing can only reveal bits of the digest of a guess.
        return await self._recall(
            "digest " + digest, lambda: self._tokens.by_digest(digest) or self._by_access_digest(digest)
        )

    async def by_id(self, caller_id: str) -> Caller | None:
        """None once the credential has been revoked or has expired."""
        if caller_id == self._owner.id:
            return await self._the_owner()
        return await self._recall("id " + caller_id, lambda: self._look_up_id(caller_id))

    async def _the_owner(self) -> Caller | None:
        """Another replica may have replaced the token. While the database cannot say, the last answer stands."""
        now, check = time.monotonic(), self._owner_check
        if check is None or (check.done() and now >= self._owner_check_began + _REMEMBERED_SECONDS):
            check = self._owner_check = asyncio.get_running_loop().run_in_executor(self._threads, self._check_owner)
            self._owner_check_began = now
        if not check.done() and (patience := self._owner_check_began + _OWNER_CHECK_SECONDS - now) > 0:
            await asyncio.wait([check], timeout=patience)
        return None if self._owner_replaced else self._owner

    def _check_owner(self) -> None:
        with contextlib.suppress(Unavailable):
            if self._ownership.was_replaced(self._owner_digest):
                self._owner_replaced = True
            self._tokens.end_expired()

    async def _recall(self, key: str, look_up: Callable[[], Caller | None]) -> Caller | None:
        now = time.monotonic()
        caller, until = self._remembered.get(key, (None, 0.0))
        if now < until:
            return caller
        if caller := await asyncio.get_running_loop().run_in_executor(self._threads, look_up):
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            self._remembered[key] = (caller, now + _REMEMBERED_SECONDS)
        return caller

    def _look_up_id(self, caller_id: str) -> Caller | None:
        if caller_id.startswith(grants.ID_PREFIX):
            return self._acting_for(self._oauth.by_id(caller_id)) if self._oauth else None
        if caller_id == self._owner.id:
            return None if self._ownership.was_replaced(self._owner_digest) else self._owner
        return self._tokens.by_id(caller_id)

    def _by_access_digest(self, digest: str) -> Caller | None:
        return self._acting_for(self._oauth.by_digest(digest, grants.ACCESS)) if self._oauth else None

    def _acting_for(self, grant: Grant | None) -> Caller | None:
        person = self._look_up_id(grant.token_id) if grant else None
        if grant is None or person is None:
            return None
        return replace(person, id=grant.id, acts_for=person.id, may_write=person.may_write and grant.may_write)
