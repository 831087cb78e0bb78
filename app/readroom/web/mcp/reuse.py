"""Stateless requests on the revisions before 2026-07-28, through SDK transports that are kept between requests.

The SDK's manager builds a transport and its tasks for each request, which costs more than a read does.
"""

import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any

import anyio
from anyio.abc import TaskStatus
from mcp.server.connection import Connection
from mcp.server.lowlevel import Server
from mcp.server.runner import serve_connection
from mcp.server.streamable_http import StreamableHTTPServerTransport
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp_types import DEFAULT_NEGOTIATED_VERSION
from starlette.types import Message, Receive, Scope, Send

from readroom.web.requests import header

_MOST_IDLE = 32

_Served = tuple[StreamableHTTPServerTransport, Connection]


def revision_of(scope: Scope) -> str:
    stated = header(scope, b"mcp-protocol-version")
    return DEFAULT_NEGOTIATED_VERSION if stated is None else stated


class ReusedTransports:
    def __init__(self, server: Server[Any]) -> None:
        self._server = server
        self._idle: defaultdict[str, list[_Served]] = defaultdict(list)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with anyio.create_task_group() as self._tasks:
            yield
            self._tasks.cancel_scope.cancel()

    async def _serve(self, revision: str, task_status: TaskStatus[_Served]) -> None:
        transport = StreamableHTTPServerTransport(None, is_json_response_enabled=True)
        connection = Connection.from_envelope(revision, None, None)
        async with transport.connect() as streams:
            task_status.started((transport, connection))
            await serve_connection(self._server, JSONRPCDispatcher(*streams), connection=connection, lifespan_state={})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        revision, answered = revision_of(scope), False
        idle = self._idle[revision]
        transport, connection = idle.pop() if idle else await self._tasks.start(self._serve, revision)

        async def watching_send(message: Message) -> None:
            nonlocal answered
            answered = answered or message.get("status") == 200
            await send(message)

        try:
            await transport.handle_request(scope, receive, watching_send)
        finally:
            # A transport carries one request at a time. It goes on to the next, which may be another caller's, only
            # if nothing is left in it: the answer has come out, and no `initialize` has told it about a client.
            if answered and connection.client_params is None and len(idle) < _MOST_IDLE:
                idle.append((transport, connection))
            else:
                with anyio.CancelScope(shield=True):
                    await transport.terminate()
