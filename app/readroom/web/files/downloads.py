"""GET /files/{path}: a file as an attachment, with Range and ETag."""

import re
from collections.abc import AsyncIterator
from email.utils import formatdate
from functools import partial
from urllib.parse import quote

import anyio.to_thread
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from readroom.access.gate import Gate
from readroom.errors import Denied
from readroom.formats import kinds
from readroom.formats.text.blocks import BRIEF
from readroom.limits import MB
from readroom.names import shown
from readroom.processes.queues import Abandoned, Queue
from readroom.web.requests import Exchange
from readroom.workspace.files import OpenFile
from readroom.workspace.read import raw


def byte_range(header: str, size: int) -> range | None:
    """Empty if it cannot be satisfied. None for the whole file: a header that is not one valid range is ignored."""
    match = re.fullmatch(r"bytes=([0-9]{0,20})-([0-9]{0,20})", header.strip(), re.IGNORECASE)
    if not match or not any(match.groups()) or (all(match.groups()) and int(match[1]) > int(match[2])):
        return None
    if not match[1]:
        return range(max(size - int(match[2]), 0), size)
    return range(min(int(match[1]), size), min(int(match[2] or size) + 1, size))


def entity_tags(header: str) -> list[str]:
    """Proxies that compress make a tag weak, and people leave out the quotes."""
    return [tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")]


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
        for offset in span[::MB]:
            if await self._gate.by_id(self._exchange.caller.id) is None:
                raise Denied("The token was revoked.")
            chunk = await anyio.to_thread.run_sync(self._file.read, offset, min(MB, span.stop - offset))
            self._exchange.record.bytes += len(chunk)
            yield chunk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._file:
            await super().__call__(scope, receive, send)
        if self._exchange.record.bytes < self._length:
            raise Abandoned("The client hung up.")


async def download(gate: Gate, exchange: Exchange) -> Response:
    request = exchange.request
    file, etag = await exchange.run(
        Queue.READ, partial(raw.open_download, exchange.workspace, request.path_params["path"])
    )
    name = shown(file.path.rpartition("/")[2])
    headers = {
        "ETag": f'"{etag}"',
        "Last-Modified": formatdate(min(max(file.status.st_mtime, 0), 2**33), usegmt=True),
        "Accept-Ranges": "bytes",
        "Content-Type": kinds.mime_type(name, file.magic) or "application/octet-stream",
        "Content-Disposition": _attachment(name),
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    status, span = 200, range(file.size)
    wanted = byte_range(request.headers.get("range", ""), file.size)
    if not {etag, "*"} & set(entity_tags(request.headers.get("if-match", "*"))):
        status, span = 412, range(0)
    elif {etag, "*"} & set(entity_tags(request.headers.get("if-none-match", ""))):
        status, span = 304, range(0)
    elif wanted is not None and request.headers.get("if-range", headers["ETag"]) in (
        headers["ETag"],
        headers["Last-Modified"],
    ):
        status, span = 206 if wanted else 416, wanted
        headers["Content-Range"] = f"bytes {f'{span.start}-{span.stop - 1}' if span else '*'}/{file.size}"
    if status != 304:
        headers["Content-Length"] = str(len(span))
    if request.method == "GET" and span and file.size > BRIEF:
        response = _FileStream(exchange, gate, file, span)
        response.status_code = status
        response.headers.update(headers)
        return response
    with file:
        return Response(file.read(span.start, len(span)) if request.method == "GET" else b"", status, headers)
