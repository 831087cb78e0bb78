"""From a credential to a caller. Answers are remembered for a second, so a read never waits for the database."""

import asyncio
import contextlib
import hmac
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from readroom.access import grants
from readroom.access.callers import Caller
from readroom.access.credentials import Credentials
from readroom.access.grants import Grant, client_name
from readroom.access.owner import Current
from readroom.access.signing import digest_of
from readroom.errors import Unavailable

_REMEMBERED_SECONDS = 1.0
_OWNER_CHECK_SECONDS = 1.0
_MOST_REMEMBERED = 10_000
_THREADS = 4


class Gate:
    def __init__(self, credentials: Credentials, *, oauth: bool) -> None:
        self._ownership = credentials.owner
        self._owner = self._ownership.identity(credentials.owner_token())
        self._asking_for_owner = threading.Lock()
        self._owner_check: asyncio.Future[None] | None = None
        self._owner_check_began = 0.0
        self._tokens = credentials.tokens
        self._oauth = credentials.grants if oauth else None
        self._remembered: dict[str, tuple[Caller, float]] = {}
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="gate")  # No other work can fill them.

    async def by_token(self, token: str) -> Caller | None:
        digest = digest_of(token)
        if hmac.compare_digest(digest, self._owner.digest):
            return await self._the_owner()
        # The rest are looked up by digest, where timing can only reveal bits of the digest of a guess.
        return await self._recall("digest " + digest, lambda: self._look_up_digest(digest))

    async def by_id(self, caller_id: str) -> Caller | None:
        """None once the credential has been revoked or has expired."""
        if caller_id == self._owner.caller.id:
            return await self._the_owner()
        return await self._recall("id " + caller_id, lambda: self._look_up_id(caller_id))

    async def _the_owner(self) -> Caller | None:
        """The token may have been replaced elsewhere. While the database cannot say, the last answer stands."""
        claimed, now, check = self._owner, time.monotonic(), self._owner_check
        if check is None or (check.done() and now >= self._owner_check_began + _REMEMBERED_SECONDS):
            check = self._owner_check = asyncio.get_running_loop().run_in_executor(self._threads, self._check_owner)
            self._owner_check_began = now
        if not check.done() and (patience := self._owner_check_began + _OWNER_CHECK_SECONDS - now) > 0:
            await asyncio.wait([check], timeout=patience)
        return claimed.caller if claimed == self._owner else None

    def _check_owner(self) -> None:
        with contextlib.suppress(Unavailable):
            self._present_owner()
            self._tokens.end_expired()

    def _present_owner(self) -> Current:
        with self._asking_for_owner:  # Or a slow answer could put an ended token back.
            self._owner = self._ownership.current() or self._owner
            return self._owner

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
        if person := self._tokens.by_id(caller_id):
            return person
        owner = self._present_owner().caller
        return owner if caller_id == owner.id else None

    def _look_up_digest(self, digest: str) -> Caller | None:
        if caller := self._tokens.by_digest(digest) or self._by_access_digest(digest):
            return caller
        owner = self._present_owner()
        return owner.caller if hmac.compare_digest(digest, owner.digest) else None

    def _by_access_digest(self, digest: str) -> Caller | None:
        return self._acting_for(self._oauth.by_digest(digest, grants.ACCESS)) if self._oauth else None

    def _acting_for(self, grant: Grant | None) -> Caller | None:
        person = self._look_up_id(grant.token_id) if grant else None
        if grant is None or person is None or self._oauth is None:
            return None
        client = client_name(self._oauth.registration(grant.client_id))
        may_write = person.may_write and grant.may_write
        return replace(person, id=grant.id, acts_for=person.id, client=client, may_write=may_write)
