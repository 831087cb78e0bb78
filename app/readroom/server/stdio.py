"""The SDK's stdio transport, held open after its input ends until every call is answered."""

from collections import Counter
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError, JSONRPCNotification, JSONRPCRequest, JSONRPCResponse

from readroom.tools.subscriptions import LISTEN


class _Calls:
    """The requests that still await an answer, by ID."""

    def __init__(self) -> None:
        self._open: Counter[str] = Counter()
        self._closed_one = anyio.Event()

    def received(self, message: object) -> None:
        if isinstance(message, JSONRPCRequest) and message.method != LISTEN:  # That one lasts as long as the input.
            self._open[str(message.id)] += 1
        elif isinstance(message, JSONRPCNotification) and message.method == "notifications/cancelled":
            self._close((message.params or {}).get("requestId"))  # A cancelled call gets no answer.

    def sent(self, message: object) -> None:
        if isinstance(message, JSONRPCResponse | JSONRPCError):
            self._close(message.id)

    def _close(self, request_id: object) -> None:
        self._open -= Counter([str(request_id)])
        self._closed_one.set()

    async def all_answered(self) -> None:
        while self._open:
            self._closed_one = anyio.Event()
            await self._closed_one.wait()


async def serve(server: Server[Any]) -> None:
    calls = _Calls()
    to_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, from_server = anyio.create_memory_object_stream[SessionMessage]()

    async with stdio_server() as (stdin, stdout), anyio.create_task_group() as tasks:

        async def pass_requests() -> None:
            async with stdin, to_server:
                async for item in stdin:
                    if isinstance(item, SessionMessage):
                        calls.received(item.message)
                    await to_server.send(item)
                await calls.all_answered()

        async def pass_answers() -> None:
            async with from_server, stdout:
                async for item in from_server:
                    await stdout.send(item)
                    calls.sent(item.message)

        tasks.start_soon(pass_requests)
        tasks.start_soon(pass_answers)
        async with outgoing:
            await server.run(incoming, outgoing, server.create_initialization_options())
