"""PUT /files/{path} and multipart POST /files/{folder}/, streamed to disk."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import unquote

import anyio
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response

from readroom.access.gate import Gate
from readroom.errors import Conflict, Denied, NotFound, Refusal, Stale, TooLarge, VersionRequired
from readroom.limits import MB
from readroom.names import joined, shown
from readroom.processes.queues import Queue
from readroom.web.files import conditions
from readroom.web.requests import Exchange
from readroom.workspace.changes.uploads import Upload, Uploaded
from readroom.workspace.context import Workspace
from readroom.workspace.read import raw

_FORM_OVERHEAD = 2 * MB  # Headers and fields that are not files.
_VERBATIM = (b"binary", b"8bit", b"7bit")
_THREADS = ThreadPoolExecutor(8, thread_name_prefix="upload")  # A slow disk holds up uploads alone.


@contextlib.asynccontextmanager
async def _closing(upload: Upload) -> AsyncIterator[Upload]:
    try:
        yield upload
    finally:
        with anyio.CancelScope(shield=True):
            await asyncio.get_running_loop().run_in_executor(_THREADS, upload.close)


async def _pump(exchange: Exchange, gate: Gate, write: Callable[[bytes], object]) -> None:
    """Pass the body to `write` in a thread, receiving the next piece while the last is written."""
    pieces: list[bytes] = []
    size = 0
    writing: asyncio.Future[object] | None = None

    async def flush() -> asyncio.Future[object]:
        if writing:
            await writing
        if await gate.by_id(exchange.caller.id) is None:
            raise Denied("The token was revoked during the upload. Nothing was changed.")
        return asyncio.get_running_loop().run_in_executor(_THREADS, write, b"".join(pieces))

    try:
        async for piece in exchange.request.stream():
            pieces.append(piece)
            size += len(piece)
            exchange.record.bytes += len(piece)
            if size >= MB:
                writing = await flush()
                pieces, size = [], 0
        writing = await flush()
        await writing
    finally:
        if writing:
            await asyncio.gather(writing, return_exceptions=True)


def _check_name(name: str) -> None:
    if "\ufffd" in name:
        raise Refusal("The file's name is not valid UTF-8.")


def _described(file: Uploaded) -> dict[str, object]:
    return {"path": shown(file.path), "size": file.staged.size, "version": file.version}


class _Undecoded(Refusal):
    status = 415


class _LengthRequired(Refusal):
    status = 411


def _check_framing(headers: Headers) -> None:
    if headers.get("content-encoding", "identity").lower() != "identity":
        raise _Undecoded("A body is stored as it is sent, so send it without Content-Encoding.")
    if "content-length" not in headers and "transfer-encoding" not in headers:
        raise _LengthRequired("Send Content-Length, or a chunked body.")


def _version_to_replace(workspace: Workspace, path: str, headers: Headers) -> str | None:
    """Check the conditions that an upload does not check itself, and return the version that it must then find."""
    tags = conditions.tags_in(headers, "if-match")
    version = None if tags is None else ",".join(tags)
    if not workspace.writable or not ("if-none-match" in headers or "if-unmodified-since" in headers):
        return version
    try:
        file, etag = raw.open_download(workspace, path)
    except NotFound:
        # If-Match cannot hold now, and must not come to hold for a file that these conditions have not seen.
        return None if version is None else ""
    with file:
        if version is None and not conditions.is_as_expected(headers, etag, file.status):
            raise Stale(f"{file.label} was changed after the date in If-Unmodified-Since. Nothing was uploaded.")
        if conditions.is_ruled_out(headers, etag):
            raise Stale(f"{file.label} already exists, and If-None-Match rules it out. Nothing was uploaded.")
    return etag if tags and conditions.ANY in tags else version


async def put(gate: Gate, exchange: Exchange) -> Response:
    headers, path = exchange.request.headers, exchange.request.path_params["path"]
    version = await exchange.run(Queue.READ, partial(_version_to_replace, exchange.workspace, path, headers))
    if_taken = Stale if headers.get("if-none-match") == "*" else VersionRequired
    async with _closing(Upload(exchange.workspace, if_taken=if_taken)) as upload:
        if path.endswith("/") or "content-range" in headers:
            raise Refusal("PUT takes a whole file at its full path, like /files/docs/report.pdf.")
        if headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise _Undecoded("PUT takes the file's own bytes, as curl -T sends. A form goes by POST to its folder.")
        _check_framing(headers)
        _check_name(path)
        size = int(headers["content-length"]) if "content-length" in headers else None
        await exchange.run(Queue.CHANGE, lambda: upload.begin(path, size, version))
        await _pump(exchange, gate, upload.write)
        change = await exchange.run(Queue.CHANGE, upload.commit)
    file = upload.files[0]
    return JSONResponse(
        {**_described(file), "change": change}, 201 if file.created else 200, {"ETag": f'"{file.version}"'}
    )


class _Form:
    """Feeds the file parts of a multipart body to an upload, as they arrive."""

    def __init__(self, upload: Upload, folder: str, boundary: bytes) -> None:
        self.finished = False
        self._upload = upload
        self._folder = folder
        self._name = self._value = self._disposition = b""
        self._in_file = False
        self._overhead = 0
        self._parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: setattr(self, "_name", self._name + data[start:end]),
                "on_header_value": lambda data, start, end: setattr(self, "_value", self._value + data[start:end]),
                "on_header_end": self._end_header,
                "on_headers_finished": self._begin_part,
                "on_part_data": self._take,
                "on_end": lambda: setattr(self, "finished", True),
            },
        )

    def write(self, data: bytes) -> None:
        self._overhead += len(data)
        self._parser.write(data)
        if self._overhead > _FORM_OVERHEAD:
            raise TooLarge("The form holds too much besides files. Send each with curl -F file=@NAME.")

    def _end_header(self) -> None:
        if self._name.lower() == b"content-disposition":
            self._disposition = self._value
        elif self._name.lower() == b"content-transfer-encoding" and self._value.lower() not in _VERBATIM:
            raise _Undecoded("A file is stored as it is sent, so send it without Content-Transfer-Encoding.")
        self._name = self._value = b""

    def _begin_part(self) -> None:
        options = parse_options_header(self._disposition)[1]
        name = options.get(b"filename", b"").decode(errors="replace")
        if extended := re.search(rb"(?i);\s*filename\*=utf-8'[^']*'([^;\s]+)", self._disposition):  # As .NET sends.
            name = unquote(extended[1])
        _check_name(name)
        self._in_file, self._disposition = bool(name), b""
        if name:
            self._begin_file(name, options.get(b"name", b"").decode(errors="replace"))

    def _begin_file(self, name: str, _field: str) -> None:
        if name in (".", "..") or "/" in name or "\\" in name:
            raise Refusal("An uploaded file's name cannot hold a path. Put the folder in the URL.")
        self._upload.begin(joined(self._folder, name.replace("%22", '"')), None)

    def _take(self, data: bytes, start: int, end: int) -> None:
        if self._in_file:
            self._overhead -= end - start
            self._upload.write(data[start:end])


class _TreeForm(_Form):
    """The page's. A part's file name is a percent-encoded path, and its field says what to do there."""

    def _begin_file(self, name: str, field: str) -> None:
        path = joined(self._folder, unquote(name))
        _check_name(path)
        if field == "folder":
            self._in_file = False
            self._upload.add_folder(path)
        else:
            self._upload.begin(path, None, field.removeprefix("replace-") if field.startswith("replace-") else None)


async def post(gate: Gate, exchange: Exchange) -> Response:
    media_type, options = parse_options_header(exchange.request.headers.get("content-type"))
    kind = _TreeForm if exchange.request.query_params.get("tree") == "true" else _Form
    async with _closing(Upload(exchange.workspace, if_taken=Conflict)) as upload:
        if media_type != b"multipart/form-data" or not options.get(b"boundary"):
            raise Refusal("POST takes multipart/form-data, as curl -F file=@NAME sends. For a raw body, use PUT.")
        _check_framing(exchange.request.headers)
        upload.check_total(int(exchange.request.headers.get("content-length", 0)) - _FORM_OVERHEAD)
        try:
            form = kind(upload, exchange.request.path_params["path"].rstrip("/"), options[b"boundary"])
            await _pump(exchange, gate, form.write)
        except FormParserError:
            raise Refusal("The multipart body is malformed. Nothing was uploaded.") from None
        if not form.finished or not (upload.files or upload.folders):
            raise Refusal("The multipart body is incomplete or holds no file. Nothing was uploaded.")
        if await exchange.request.is_disconnected():  # Whoever cancels believes that nothing is stored.
            raise ClientDisconnect
        change = await exchange.run(Queue.CHANGE, upload.commit)
    answer: dict[str, object] = {"files": [_described(file) for file in upload.files], "change": change}
    if kind is _TreeForm:
        answer["unchanged"] = sum(not file.changed for file in upload.files)
    return JSONResponse(answer, 201)
