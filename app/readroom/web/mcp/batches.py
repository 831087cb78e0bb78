"""JSON-RPC batches, which revision 2025-03-26 requires and the SDK lacks. It is handed their messages one by one."""

import json
from typing import Any

import pydantic_core
from mcp_types import INVALID_REQUEST
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from readroom import limits
from readroom.tools.mcp_server import BATCH_REVISION
from readroom.web.mcp.reuse import revision_of
from readroom.web.requests import header


def _replaying(first: Message, receive: Receive) -> Receive:
    unread = [first]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _batch_in(body: bytes) -> list[Any] | None:
    if not body.lstrip().startswith(b"["):
        return None
    try:
        return list(pydantic_core.from_json(body))
    except ValueError:
        return None  # The SDK words the error.


def _invalid(problem: str) -> Response:
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": {"code": INVALID_REQUEST, "message": problem}}, 400)


class Batches:
    """Stands behind the SDK's limit on a body's size, which hands the body on in one piece."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if revision_of(scope) == BATCH_REVISION:
            first = await receive()
            if (batch := _batch_in(first.get("body", b""))) is not None:
                await (await self._answer_all(batch, scope, receive))(scope, receive, send)
                return
            receive = _replaying(first, receive)
        await self._app(scope, receive, send)

    async def _answer_all(self, batch: list[Any], scope: Scope, receive: Receive) -> Response:
        if not 1 <= len(batch) <= limits.BATCH_MESSAGES:
            return _invalid(f"A batch holds 1 to {limits.BATCH_MESSAGES} messages. None of these was run.")
        if any(isinstance(message, dict) and message.get("method") == "initialize" for message in batch):
            return _invalid("initialize cannot be part of a batch. None of these messages was run.")
        answers = []
        for message in batch:
            answer = await self._answer(message, scope, receive)
            if answer.status_code in (406, 415) or answer.media_type != "application/json":
                return answer  # It was the request's headers that were refused.
            if answer.body:
                answers.append(answer.body)
        if not answers:
            return Response(status_code=202)
        return Response(b"[%s]" % b",".join(answers), media_type="application/json")

    async def _answer(self, message: object, scope: Scope, receive: Receive) -> Response:
        sent: list[Message] = []

        async def keep(part: Message) -> None:
            sent.append(part)

        request = {"type": "http.request", "body": json.dumps(message).encode()}
        await self._app(scope, _replaying(request, receive), keep)
        start, end = sent
        return Response(end["body"], start["status"], media_type=header(start, b"content-type"))
