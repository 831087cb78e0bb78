"""Subscriptions to resources: `subscriptions/listen` from revision 2026-07-28, and `resources/subscribe` before it.

The older way needs a connection that lasts, so it is offered over SSE and stdio, and not on the stateless /mcp.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, Protocol

import anyio
import mcp_types as types
from mcp.server.context import CallNext, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp.shared.subscriptions import SUBSCRIPTION_ID_META_KEY, ResourceUpdated, event_to_notification

from readroom.access.callers import Caller
from readroom.errors import Refusal
from readroom.service import Service
from readroom.telemetry.calls import Recorded
from readroom.tools.resources import path_of
from readroom.workspace.watch.watchers import Stream, Watchers

LISTEN = "subscriptions/listen"
# In the ASGI scope of a request to /mcp: an async function that returns when the server begins to stop, and raises a
# Refusal when the token ends. On the other transports, the whole connection ends then.
UNTIL_ENDED = "readroom.until_ended"

_Context = ServerRequestContext[Any, Any]


class _Peer(Protocol):
    @property
    def caller(self) -> Caller: ...

    @property
    def stateless(self) -> bool: ...


class _Connection:
    """What `resources/subscribe` keeps for as long as a client stays connected."""

    def __init__(self) -> None:
        self.stream: Stream | None = None
        self.turn = asyncio.Lock()  # Requests take effect in the order in which they came.
        self.cleanup = contextlib.ExitStack()


@contextlib.asynccontextmanager
async def _connected(_server: Server[Any]) -> AsyncIterator[_Connection]:
    connection = _Connection()
    with connection.cleanup:
        yield connection


@contextlib.contextmanager
def _as_protocol_error() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        code = types.INTERNAL_ERROR if refusal.status >= 500 else types.INVALID_PARAMS
        raise MCPError(code=code, message=str(refusal)) from None


async def _tell_connection(context: _Context, stream: Stream) -> None:
    while True:
        await context.session.send_resource_updated(await stream.next_change())


async def _tell_listener(context: _Context, stream: Stream, meta: dict[str, Any]) -> None:
    """No list's changes are among what is honoured."""
    honoured = types.SubscriptionFilter(resource_subscriptions=list(stream.subscriptions) or None)
    params = types.SubscriptionsAcknowledgedNotificationParams(notifications=honoured, _meta=meta)
    notification: types.ServerNotification = types.SubscriptionsAcknowledgedNotification(params=params)
    while True:
        await context.session.send_notification(notification, related_request_id=context.request_id)
        notification = event_to_notification(ResourceUpdated(await stream.next_change()), meta)


class _Handlers:
    def __init__(self, service: Service, peer_of: Callable[[_Context], _Peer]) -> None:
        self._service = service
        self._peer_of = peer_of
        self._watchers = Watchers(service.queues)

    async def listen(self, context: _Context, params: types.SubscriptionsListenRequestParams) -> Any:
        peer, uris = self._peer_of(context), params.notifications.resource_subscriptions or []
        meta: dict[str, Any] = {SUBSCRIPTION_ID_META_KEY: context.request_id}
        until_ended = context.request.scope[UNTIL_ENDED] if context.request and peer.stateless else anyio.sleep_forever
        with _as_protocol_error(), contextlib.ExitStack() as cleanup:
            with Recorded(peer.caller.name, LISTEN, uris[0] if uris else None):
                stream = self._watchers.open(self._service.workspace(peer.caller))
                cleanup.callback(stream.close)
                self._watchers.require_room(stream.workspace, len(uris))  # Before any work on a huge list.
                await stream.subscribe({uri: path_of(uri) for uri in uris})
            cleanup.callback(asyncio.create_task(_tell_listener(context, stream, meta)).cancel)
            await until_ended()
        return types.SubscriptionsListenResult(_meta=meta)

    def _connection(self, context: _Context) -> _Connection:
        if self._peer_of(context).stateless:
            message = f"On /mcp, subscriptions need revision 2026-07-28 and {LISTEN}. On an older one, connect to /sse."
            raise MCPError(code=types.METHOD_NOT_FOUND, message=message)
        connection: _Connection = context.lifespan_context
        return connection

    async def subscribe(self, context: _Context, params: types.SubscribeRequestParams) -> Any:
        connection, caller = self._connection(context), self._peer_of(context).caller
        async with connection.turn:
            with _as_protocol_error(), Recorded(caller.name, context.method, params.uri):
                if connection.stream is None:
                    connection.stream = stream = self._watchers.open(self._service.workspace(caller))
                    connection.cleanup.callback(stream.close)
                    connection.cleanup.callback(asyncio.create_task(_tell_connection(context, stream)).cancel)
                await connection.stream.subscribe({params.uri: path_of(params.uri)})
        return {}

    async def unsubscribe(self, context: _Context, params: types.UnsubscribeRequestParams) -> Any:
        connection = self._connection(context)
        async with connection.turn:
            if connection.stream:
                connection.stream.unsubscribe(params.uri)
        return {}

    async def advertise(self, ctx: _Context, call_next: CallNext) -> Any:
        """SDK middleware. Left alone, the SDK would promise whatever has a handler, on every transport."""
        result: Any = await call_next(ctx)
        if ctx.method == "initialize":
            result["capabilities"]["resources"]["subscribe"] = not self._peer_of(ctx).stateless
        elif ctx.method == "server/discover":
            for listed in ("tools", "resources"):
                result["capabilities"][listed]["listChanged"] = False
        return result


def register(server: Server[Any], service: Service, peer_of: Callable[[_Context], _Peer]) -> None:
    """Call it after other middleware is added, so that a tool call answered there does not pass through this."""
    handlers = _Handlers(service, peer_of)
    server.lifespan = _connected  # The SDK enters it once for each SSE or stdio connection.
    server.add_request_handler(LISTEN, types.SubscriptionsListenRequestParams, handlers.listen)
    server.add_request_handler("resources/subscribe", types.SubscribeRequestParams, handlers.subscribe)
    server.add_request_handler("resources/unsubscribe", types.UnsubscribeRequestParams, handlers.unsubscribe)
    server.middleware.append(handlers.advertise)
