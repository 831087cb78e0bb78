"""What every route needs from a request, and the wrapper that logs it and words its failures."""

import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from readroom.access.callers import Caller
from readroom.config import Settings, http_url
from readroom.errors import Busy, Refusal
from readroom.processes.queues import Abandoned, Queue
from readroom.service import Service
from readroom.telemetry.calls import Recorded

T = TypeVar("T")
CALLER = "readroom.caller"
PRIVATE_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def header(scope: Scope, name: bytes) -> str | None:
    for key, value in scope["headers"]:
        if key == name:
            return str(value.decode("latin-1"))
    return None


def base_url(settings: Settings, scope: Scope) -> str:
    """The Host header only ever shapes a URL that goes back to the client that sent it."""
    host = header(scope, b"host") or ""
    well_formed = re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?", host, re.ASCII)
    return settings.public_url or (f"{scope['scheme']}://{host}" if well_formed else http_url(*scope["server"]))


async def hung_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def refused(refusal: Refusal) -> Response:
    headers = PRIVATE_HEADERS | ({"Retry-After": "2"} if isinstance(refusal, Busy) else {})
    return JSONResponse({"error": str(refusal)}, refusal.status, headers)


class Exchange:
    """One authenticated request."""

    def __init__(self, service: Service, request: Request, record: Recorded) -> None:
        self.service = service
        self.request = request
        self.record = record
        self.caller: Caller = request.scope[CALLER]
        self.workspace = service.workspace(self.caller)

    async def run(self, queue: Queue, call: Callable[[], T]) -> T:
        watch = self.request.method == "GET"
        return await self.service.queues.run(
            queue, self.caller.id, call, (lambda: hung_up(self.request.receive)) if watch else None
        )


class Endpoint:
    def __init__(self, service: Service, name: str, handle: Callable[[Exchange], Awaitable[Response]]) -> None:
        self._service = service
        self._name = name
        self._handle = handle

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, response = Request(scope, receive), None
        path = request.path_params.get("path") or request.query_params.get("path")
        by_link = "signature" in request.query_params
        try:
            with self._service.credentials.usage.call(scope[CALLER], self._name, path, by_link=by_link) as record:
                try:
                    response = await self._handle(Exchange(self._service, request, record))
                except ClientDisconnect:
                    raise Abandoned("The client hung up.") from None
                response.headers.update(PRIVATE_HEADERS)
                record.bytes = record.bytes or len(getattr(response, "body", b""))
                await response(scope, receive, send)
        except Refusal as refusal:
            # Once a response has begun, leaving it unfinished is the only way to say that it failed.
            if response is None:
                await refused(refusal)(scope, receive, send)
