"""Subscriptions, kept by the process that holds their stream.

It looks at each path through the subscriber's own view. That needs no index and no word from another process, works on
any file system, and cannot notice what the subscriber may not see.
"""

import asyncio
import contextlib
import contextvars
import time
from dataclasses import dataclass
from functools import partial

from readroom import limits
from readroom.errors import Busy, TooLarge
from readroom.processes.queues import Abandoned, Queue, Queues, check_wanted
from readroom.telemetry.logs import log_failure
from readroom.workspace.context import Workspace
from readroom.workspace.watch.snapshots import Snapshot, first_look, look_again

SUBSCRIPTION_SECONDS = 1
_REST_PER_WORK = 20  # So a token's subscriptions take a twentieth of this process at most, however large a folder is.


@dataclass(slots=True)
class _Subscription:
    stream: "Stream"
    name: str
    path: str
    snapshot: Snapshot


def _look_at_all(workspace: Workspace, subscriptions: list[_Subscription]) -> tuple[list[_Subscription], float]:
    """Those that changed, and the processor time that it took."""
    started, changed = time.thread_time(), []
    for subscription in subscriptions:
        check_wanted()
        try:
            subscription.snapshot, has_changed = look_again(workspace, subscription.path, subscription.snapshot)
        except Exception as error:  # One path must not silence the others.
            log_failure(error, tool="subscription")
        else:
            if has_changed:
                changed.append(subscription)
    return changed, time.thread_time() - started


class Watchers:
    """The open streams of one process, by token."""

    def __init__(self, queues: Queues) -> None:
        self.queues = queues
        self._streams: dict[str, list[Stream]] = {}
        self._polls: dict[str, asyncio.Task[None]] = {}

    def open(self, workspace: Workspace) -> "Stream":
        """The caller closes the stream."""
        streams = self._streams.setdefault(workspace.caller.id, [])
        if len(streams) >= limits.SUBSCRIPTION_STREAMS:
            raise TooLarge(
                f"A token can have {limits.SUBSCRIPTION_STREAMS} streams of subscriptions open. Close one first."
            )
        streams.append(Stream(self, workspace))
        return streams[-1]

    def forget(self, stream: "Stream") -> None:
        who = stream.workspace.caller.id
        self._streams[who].remove(stream)
        if not self._streams[who]:
            del self._streams[who]
        self.start_or_stop(stream.workspace)

    def _subscriptions(self, workspace: Workspace) -> list[_Subscription]:
        streams = self._streams.get(workspace.caller.id, ())
        return [subscription for stream in streams for subscription in stream.subscriptions.values()]

    def require_room(self, workspace: Workspace, more: int) -> None:
        if len(self._subscriptions(workspace)) + more > limits.SUBSCRIPTIONS:
            raise TooLarge(
                f"A token can have {limits.SUBSCRIPTIONS} subscriptions. "
                "End some, or subscribe to a folder, not to its files."
            )

    def start_or_stop(self, workspace: Workspace) -> None:
        """A token is polled for only while it has subscriptions."""
        who, is_needed = workspace.caller.id, bool(self._subscriptions(workspace))
        if is_needed and who not in self._polls:
            # It outlives the request that starts it, so it inherits nothing from that.
            self._polls[who] = asyncio.create_task(self._poll(workspace), context=contextvars.Context())
        elif not is_needed and who in self._polls:
            self._polls.pop(who).cancel()

    async def _poll(self, workspace: Workspace) -> None:
        worked = 0.0
        while True:
            await asyncio.sleep(max(SUBSCRIPTION_SECONDS, worked * _REST_PER_WORK))
            with contextlib.suppress(Busy, Abandoned):
                look = partial(_look_at_all, workspace, self._subscriptions(workspace))
                changed, worked = await self.queues.run(Queue.READ, workspace.caller.id, look)
                for subscription in changed:
                    subscription.stream.mark_changed(subscription)


class Stream:
    """One client's subscriptions, each under the name that the client knows it by."""

    def __init__(self, watchers: Watchers, workspace: Workspace) -> None:
        self.workspace = workspace
        self.subscriptions: dict[str, _Subscription] = {}
        self._watchers = watchers
        self._untold: dict[str, None] = {}  # An ordered set, so a client that reads slowly builds up no backlog.
        self._woken = asyncio.Event()

    async def subscribe(self, paths: dict[str, str]) -> None:
        """To all of these paths, or to none. Any change after this returns will be told."""
        workspace, watchers = self.workspace, self._watchers
        new = {name: path for name, path in paths.items() if name not in self.subscriptions}

        def look() -> dict[str, _Subscription]:
            return {name: _Subscription(self, name, path, first_look(workspace, path)) for name, path in new.items()}

        watchers.require_room(workspace, len(new))
        added = await watchers.queues.run(Queue.READ, workspace.caller.id, look)
        watchers.require_room(workspace, len(new))  # Another stream may have taken it meanwhile.
        self.subscriptions |= added
        watchers.start_or_stop(workspace)

    def unsubscribe(self, name: str) -> None:
        self.subscriptions.pop(name, None)
        self._untold.pop(name, None)
        self._watchers.start_or_stop(self.workspace)

    def mark_changed(self, subscription: _Subscription) -> None:
        if self.subscriptions.get(subscription.name) is subscription:  # It may have ended during the look.
            self._untold[subscription.name] = None
            self._woken.set()

    async def next_change(self) -> str:
        while not self._untold:
            self._woken.clear()
            await self._woken.wait()
        name = next(iter(self._untold))
        del self._untold[name]
        return name

    def close(self) -> None:
        self._watchers.forget(self)
