"""The SDK's two HTTP transports."""

import contextlib
import logging
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import anyio
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from readroom import limits
from readroom.access.callers import Caller
from readroom.access.gate import Gate
from readroom.config import Settings
from readroom.errors import Refusal
from readroom.tools.mcp_server import PEER, Peer
from readroom.tools.subscriptions import UNTIL_ENDED
from readroom.web.mcp.answers import Answer
from readroom.web.mcp.batches import Batches
from readroom.web.mcp.endings import STOPPING, has_ended, until_ended
from readroom.web.mcp.reuse import ReusedTransports, revision_of
from readroom.web.requests import CALLER, base_url, header, hung_up, refused

_STREAMABLE_PATHS = ("/mcp", "/mcp/")
_MESSAGE_PATHS = ("/messages/", "/messages")
MCP_PATHS = frozenset([*_STREAMABLE_PATHS, "/sse", *_MESSAGE_PATHS])


class StreamableHttp:
    def __init__(self, server: Server[Any], settings: Settings, gate: Gate) -> None:
        # The SDK's Host check is left off: no request is trusted for where it comes from, and Origins checks Origin.
        self._manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=limits.BODY_BYTES
        )
        self._reused = ReusedTransports(server)
        self._older = RequestBodyLimitMiddleware(Batches(self._reused), limits.BODY_BYTES)
        self.routes = [Route(path, self) for path in _STREAMABLE_PATHS]
        self._settings = settings
        self._gate = gate

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._manager.run(), self._reused.running():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        own_url = partial(base_url, self._settings, scope)
        answer = Answer(scope, send)
        scope[PEER] = Peer(scope[CALLER], own_url, partial(hung_up, receive), stateless=True, notify=answer.notify)
        scope[UNTIL_ENDED] = partial(until_ended, self._gate, scope[CALLER], scope["state"][STOPPING])
        if header(scope, b"accept") is None:  # That means anything is accepted, but the SDK would answer 406.
            scope["headers"].append((b"accept", b"*/*"))
        older = scope["method"] == "POST" and revision_of(scope) in HANDSHAKE_PROTOCOL_VERSIONS
        await (self._older if older else self._manager.asgi_app)(scope, receive, answer.send)


class Sse:
    def __init__(self, server: Server[Any], settings: Settings, gate: Gate) -> None:
        self.routes = [
            Route("/sse", self, methods=["GET"]),
            *(Route(path, self, methods=["POST"]) for path in _MESSAGE_PATHS),
        ]
        self._transport = SseServerTransport(
            settings.path_prefix + "/messages/", max_request_body_size=limits.BODY_BYTES
        )
        # All that it logs is clients' mistakes, which it answers too. One would look like a failure of the server.
        logging.getLogger(SseServerTransport.__module__).disabled = True
        self._server = server
        self._settings = settings
        self._gate = gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._settings.workers > 1:
            refusal = Refusal(
                "SSE streams live in one process, and this server runs several workers. Use /mcp instead."
            )
            await refused(refusal)(scope, receive, send)
            return
        caller: Caller = scope[CALLER]
        # The SDK takes messages for a stream only from the user who opened it.
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=caller.id, scopes=[]))
        if scope["method"] == "POST":
            scope[PEER] = Peer(caller, partial(base_url, self._settings, scope), None, limits.SSE_BINARY_BYTES)
            with contextlib.suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):  # The stream just ended.
                await self._transport.handle_post_message(scope, receive, send)
        else:
            await self._stream(caller, scope, receive, send)

    async def _stream(self, caller: Caller, scope: Scope, receive: Receive, send: Send) -> None:
        unfinished = False

        async def tracking_send(message: Message) -> None:
            nonlocal unfinished
            unfinished = message["type"] == "http.response.start" or message.get("more_body", False)
            await send(message)

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._cancel_when_revoked, caller, tasks.cancel_scope)
            async with self._transport.connect_sse(scope, receive, tracking_send) as (incoming, outgoing):
                await self._server.run(incoming, outgoing, self._server.create_initialization_options())
            tasks.cancel_scope.cancel()
        if unfinished:
            await send({"type": "http.response.body"})

    async def _cancel_when_revoked(self, caller: Caller, stream: anyio.CancelScope) -> None:
        while not await has_ended(self._gate, caller):
            pass
        stream.cancel()
