"""What ends a stream from the server's side: its token ending, or the server stopping."""

import asyncio
import contextlib

from readroom.access.callers import Caller
from readroom.access.gate import Gate
from readroom.errors import Unavailable
from readroom.web.authentication import Unauthenticated

STOPPING = "readroom.stopping"  # An asyncio.Event in the app's state.
_RECHECK_SECONDS = 0.5  # With the second for which the gate remembers a token, this stays under two.


async def has_ended(gate: Gate, caller: Caller) -> bool:
    """Waits a moment first. While the database cannot say, the token stands."""
    await asyncio.sleep(_RECHECK_SECONDS)
    with contextlib.suppress(Unavailable):
        return await gate.by_id(caller.id) is None
    return False


async def until_ended(gate: Gate, caller: Caller, stopping: asyncio.Event) -> None:
    while not stopping.is_set():
        if await has_ended(gate, caller):
            raise Unauthenticated("The token has expired or been revoked, so its subscriptions have ended.")
