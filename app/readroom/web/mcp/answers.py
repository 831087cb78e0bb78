"""The answer to one POST: plain JSON, unless a notification has to go before it.

The SDK chooses between JSON and a stream before a call starts, which would make every small read pay for a stream.
"""

import asyncio

from mcp_types import JSONRPCNotification
from starlette.types import Message, Scope, Send

from readroom.web.requests import header

_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache, no-transform"),
    (b"x-accel-buffering", b"no"),
]


def _event(data: bytes, *, is_last: bool) -> Message:
    return {"type": "http.response.body", "body": b"event: message\ndata: %s\n\n" % data, "more_body": not is_last}


class Answer:
    def __init__(self, scope: Scope, send: Send) -> None:
        self._scope = scope
        self._send = send
        self._is_stream = False

    async def notify(self, notification: JSONRPCNotification) -> None:
        if "text/event-stream" not in (header(self._scope, b"accept") or ""):
            return
        if not self._is_stream:
            await self._send({"type": "http.response.start", "status": 200, "headers": list(_STREAM_HEADERS)})
            self._is_stream = True
        await self._send(_event(notification.model_dump_json().encode(), is_last=False))

    async def send(self, message: Message) -> None:
        """Takes the SDK's JSON response, whose body is one line and comes in one piece."""
        is_start = message["type"] == "http.response.start"
        if not self._is_stream:
            if is_start:
                await asyncio.sleep(0)  # The last of the stages that `call_tool_directly` explains.
            await self._send(message)
        elif not is_start:
            await self._send(_event(message["body"], is_last=True))
