"""The SDK's low-level server, with each request bound to its caller."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

import mcp_types as types
from mcp.server.context import CallNext, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp_types.methods import validate_client_request
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from readroom import __version__, limits
from readroom.access.callers import THE_OWNER, Caller
from readroom.access.links import make_link
from readroom.errors import NotFound, Refusal
from readroom.names import shown
from readroom.processes.queues import HangUp, Progress, Queue
from readroom.service import Service
from readroom.tools import resources, subscriptions
from readroom.tools.catalog import INSTRUCTIONS, TOOLS
from readroom.tools.definition import Call
from readroom.tools.replies import text_block
from readroom.units import clipped
from readroom.workspace.changes.plan import require_writable

Context = ServerRequestContext[Any, Any]
PEER = "readroom.peer"
_RESOURCE_NOT_FOUND = -32002  # Before revision 2026-07-28, which uses INVALID_PARAMS.
BATCH_REVISION = "2025-03-26"  # The only one that has batches.
# Revision 2026-07-28 requires these. The SDK drops them from the results and revisions that have no such field.
_ENVELOPE = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}


class Peer(NamedTuple):
    """What the transport knows about a request. It is kept in the ASGI scope under PEER."""

    caller: Caller
    base_url: Callable[[], str] | None = None
    hang_up: HangUp | None = None
    binary_bytes: int = limits.BINARY_BYTES
    stateless: bool = False  # No handshake has to come first.
    notify: Callable[[types.JSONRPCNotification], Awaitable[None]] | None = None  # Where the SDK's transport cannot.


def _peer(context: Context) -> Peer:
    """Only stdio has no request."""
    peer: Peer = Peer(THE_OWNER) if context.request is None else context.request.scope[PEER]
    return peer


def _progress(context: Context, peer: Peer) -> Progress | None:
    token = context.meta.get("progress_token") if context.meta else None
    return None if token is None else partial(_report_progress, context, peer, token)


async def _report_progress(context: Context, peer: Peer, token: types.ProgressToken, seconds: int) -> None:
    message = f"Still working after {seconds} s"
    if peer.notify is None:
        await context.session.report_progress(seconds, message=message)
    else:
        params = {"progressToken": token, "progress": seconds, "message": message}
        await peer.notify(types.JSONRPCNotification(jsonrpc="2.0", method="notifications/progress", params=params))


def _refuse_cursor(params: types.PaginatedRequestParams | None) -> None:
    if params and params.cursor:
        raise MCPError(code=types.INVALID_PARAMS, message="This list has one page, and no cursor. Ask without one.")


def _without_batches(handshake: Any) -> Any:
    """The SDK's stdio and SSE transports take no batches, so they offer the revision before the one that has them."""
    return (
        handshake | {"protocolVersion": "2024-11-05"} if handshake["protocolVersion"] == BATCH_REVISION else handshake
    )


def _size(blocks: list[dict[str, Any]]) -> int:
    texts = (block.get("text") or block.get("data") or block.get("resource", block).get("blob", "") for block in blocks)
    return sum(len(text) if text.isascii() else len(text.encode()) for text in texts)


class _Handlers:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._usage = service.credentials.usage

    def _call(self, peer: Peer) -> Call:
        def sign_link(method: str, path: str) -> str:
            return make_link(
                self._service.credentials.signer, peer.base_url() if peer.base_url else "", peer.caller, method, path
            )

        return Call(self._service.workspace(peer.caller), sign_link if peer.base_url else None, peer.binary_bytes)

    async def list_tools(self, context: Context, params: types.PaginatedRequestParams | None) -> Any:
        _refuse_cursor(params)
        peer = _peer(context)
        call = self._call(peer)
        with self._usage.call(peer.caller, "tools/list"):
            self._service.warm_up()
            writable = call.workspace.writable
            allowed = (tool for tool in TOOLS.values() if writable or not tool.writes)
            usable = (tool for tool in allowed if call.sign_link or not tool.needs_http)
            return {"tools": [tool.listing(for_writer=writable) for tool in usable], **_ENVELOPE}

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> Any:
        return await self._run_tool(context, params.name, params.arguments or {}) | _ENVELOPE

    async def call_tool_directly(self, stamp: dict[str, Any], context: Context, call_next: CallNext) -> Any:
        """SDK middleware. It checks the request as the SDK would, but spares the result being parsed and rebuilt."""
        peer, revision, params = _peer(context), context.protocol_version, context.params or {}
        if context.method == "initialize" and not peer.stateless:
            return _without_batches(await call_next(context))
        if context.method != "tools/call" or context.request_id is None or not peer.stateless:
            return await call_next(context)
        validate_client_request(context.method, revision, params)
        # Calls that arrived together take each stage together, which suits the CPU's caches and saves a fifth.
        await asyncio.sleep(0)
        result = await self._run_tool(context, params["name"], params.get("arguments") or {})
        await asyncio.sleep(0)
        return result | stamp if revision in MODERN_PROTOCOL_VERSIONS else result

    async def _run_tool(self, context: Context, name: str, given: dict[str, Any]) -> dict[str, Any]:
        peer = _peer(context)
        tool, path = TOOLS.get(name), given.get("path") or given.get("source")
        try:
            with self._usage.call(peer.caller, name if tool else "unknown", path) as record:
                if tool is None:
                    raise NotFound(f"There is no tool named {clipped(shown(name), 60)}. List the tools again.")
                call = self._call(peer)
                if tool.writes:
                    require_writable(call.workspace)
                # A change that was asked for is made, even if nobody waits for the answer.
                hang_up = None if tool.writes else peer.hang_up
                run = partial(tool.run, call, tool.parse(given))
                progress = _progress(context, peer)
                content = (await self._service.queues.run(tool.queue, peer.caller.id, run, hang_up, progress)).content()
                record.bytes = _size(content)
        except Refusal as refusal:
            if tool is None:
                raise MCPError(code=types.INVALID_PARAMS, message=str(refusal)) from None
            return {"content": [text_block(clipped(str(refusal), limits.RESULT_BYTES // 4))], "isError": True}
        return {"content": content, "isError": False}

    async def _answer(
        self, context: Context, queue: Queue, handler: Callable[[Call, Any], dict[str, Any]], argument: str | None
    ) -> Any:
        peer = _peer(context)
        try:
            with self._usage.call(peer.caller, context.method, argument) as record:
                run = partial(handler, self._call(peer), argument)
                result = await self._service.queues.run(
                    queue, peer.caller.id, run, peer.hang_up, _progress(context, peer)
                )
                record.bytes = _size(result.get("contents", []))
                return result | _ENVELOPE
        except Refusal as refusal:
            code = types.INTERNAL_ERROR if refusal.status >= 500 else types.INVALID_PARAMS
            is_read = context.method == "resources/read"
            if is_read and isinstance(refusal, NotFound) and context.protocol_version < "2026":
                code = _RESOURCE_NOT_FOUND
            data = {"uri": clipped(argument or "", limits.PATH_BYTES)} if is_read else None
            raise MCPError(code=code, message=str(refusal), data=data) from None

    async def list_resources(self, context: Context, params: types.PaginatedRequestParams | None) -> Any:
        return await self._answer(context, Queue.WALK, resources.list_resources, params.cursor if params else None)

    async def list_templates(self, _context: Context, params: types.PaginatedRequestParams | None) -> Any:
        _refuse_cursor(params)
        return {"resourceTemplates": [resources.TEMPLATE], **_ENVELOPE}

    async def read_resource(self, context: Context, params: types.ReadResourceRequestParams) -> Any:
        return await self._answer(context, Queue.BRIEF_READ, resources.read_resource, str(params.uri))

    async def complete(self, context: Context, params: types.CompleteRequestParams) -> Any:
        if params.argument.name != "path":
            return {"completion": {"values": []}, **_ENVELOPE}
        return await self._answer(context, Queue.WALK, resources.complete_path, params.argument.value)


def build_server(service: Service) -> Server[Any]:
    handlers = _Handlers(service)
    server: Server[Any] = Server(
        "readroom",
        version=__version__,
        instructions=INSTRUCTIONS,
        # No argument travels in a header. Without this the SDK lists the tools on every call to find that out.
        get_tool_input_schema=lambda _name: None,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
        on_completion=handlers.complete,
    )
    if not any(name.startswith("OTEL_") and "EXPORTER" in name for name in os.environ):
        server.middleware.clear()  # Tracing costs a third of a small read, even when the traces go nowhere.
    stamp = {"resultType": "complete", "_meta": {types.SERVER_INFO_META_KEY: server.server_info_stamp}}
    server.middleware.append(partial(handlers.call_tool_directly, stamp))
    subscriptions.register(server, service, _peer)
    return server
