"""GET /files/{path}: a file as an attachment, with Range and ETag."""

import re
from collections.abc import AsyncIterator
from functools import partial
from urllib.parse import quote

import anyio.to_thread
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from readroom.access.gate import Gate
from readroom.errors import Denied
from readroom.formats import media_types
from readroom.formats.text.blocks import BRIEF
from readroom.names import shown
from readroom.processes.queues import Abandoned, Queue
from readroom.telemetry.calls import note_read
from readroom.web.files import conditions
from readroom.web.files.one_version import OneVersion
from readroom.web.requests import Exchange
from readroom.workspace.files import OpenFile
from readroom.workspace.read import raw


def _attachment(name: str) -> str:
    plain = re.sub("[^A-Za-z0-9._ -]", "_", name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"


class _FileStream(StreamingResponse):
    def __init__(self, exchange: Exchange, gate: Gate, file: OpenFile, span: range) -> None:
        super().__init__(self._chunks(span))
        self._exchange = exchange
        self._gate = gate
        self._file = file
        self._length = len(span)

    async def _chunks(self, span: range) -> AsyncIterator[bytes]:
        reader = OneVersion(self._file, span)
        for offset in reader.offsets:
            if await self._gate.by_id(self._exchange.caller.id) is None:
                raise Denied("The token was revoked.")
            chunk = await anyio.to_thread.run_sync(reader.chunk, offset)
            self._exchange.record.bytes += len(chunk)
            yield chunk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._file:
            await super().__call__(scope, receive, send)
        if self._exchange.record.bytes < self._length:
            raise Abandoned("The client hung up.")


def _status_and_span(request: Request, file: OpenFile, etag: str) -> tuple[int, range]:
    if not conditions.is_as_expected(request.headers, etag, file.status):
        return 412, range(0)
    if conditions.client_has(request.headers, etag, file.status):
        return 304, range(0)
    wanted = conditions.byte_range(request.headers.get("range", ""), file.size)
    if wanted is None or request.method != "GET" or not conditions.may_resume(request.headers, etag, file.status):
        return 200, range(file.size)
    return 206 if wanted else 416, wanted


async def download(gate: Gate, exchange: Exchange) -> Response:
    request = exchange.request
    file, etag = await exchange.run(
        Queue.BRIEF_READ, partial(raw.open_download, exchange.workspace, request.path_params["path"])
    )
    name = shown(file.path.rpartition("/")[2])
    headers = {
        "ETag": f'"{etag}"',
        "Last-Modified": conditions.last_modified(file.status),
        "Accept-Ranges": "bytes",
        "Content-Type": media_types.mime_type(name, file.magic) or "application/octet-stream",
        "Content-Disposition": _attachment(name),
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    status, span = _status_and_span(request, file, etag)
    if status in (206, 416):
        headers["Content-Range"] = f"bytes {f'{span.start}-{span.stop - 1}' if span else '*'}/{file.size}"
    if status != 304:
        headers["Content-Length"] = str(len(span))
    if request.method == "GET" and status in (200, 206):
        note_read(file.path)
    if request.method == "GET" and span and file.size > BRIEF:
        response = _FileStream(exchange, gate, file, span)
        response.status_code = status
        response.headers.update(headers)
        return response
    with file:
        return Response(file.read(span.start, len(span)) if request.method == "GET" else b"", status, headers)
