"""uvicorn's HTTP protocol, with what it lacks: limits on headers and on clients that stall, and declining upgrades."""

import asyncio
import contextlib
import fcntl
import termios
from array import array
from collections.abc import Callable
from itertools import chain
from typing import cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from readroom import limits
from readroom.web.mcp.endings import STOPPING


class _ResponseTransport:
    """What uvicorn needs of a transport to send a response, with another way to close it."""

    def __init__(self, transport: asyncio.Transport, close: Callable[[], None]) -> None:
        self.write = transport.write
        self.is_closing = transport.is_closing
        self.close = close


class GuardedProtocol(HttpToolsProtocol):
    _header_bytes: int | None = 0  # None once a request's headers are complete.
    _awaiting_client = True
    _progressed = False
    _draining = False
    _unsent = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # One timer for the connection costs far less than one for each request.
        self._watch = self.loop.call_later(limits.STALL_SECONDS, self._check_progress)

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        """uvicorn tells the app only once every response is complete, which a stream of subscriptions never is."""
        self.app_state[STOPPING].set()
        super().shutdown()

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        in_headers = self._header_bytes is not None
        try:
            self._parse(data)
        except httptools.HttpParserError:
            self.logger.warning("Invalid HTTP request received.")
            self.send_400_response("The request is not valid HTTP, or its headers are too large.")
            return
        if in_headers and self._header_bytes is not None:
            self._header_bytes += len(data)
            if self._header_bytes > limits.HEADER_BYTES and not self.transport.is_closing():
                self.send_400_response("The request's headers are too large.")

    def _parse(self, data: bytes) -> None:
        """The parser drops the body of a request that offers HTTP/2, so that is parsed again without the offer."""
        while True:
            try:
                return self.parser.feed_data(data)
            except httptools.HttpParserUpgrade as upgrade:
                method, version = self.parser.get_method(), self.parser.get_http_version().encode()
                kept = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
                if len(kept) == len(self.headers):
                    raise httptools.HttpParserError from None
                data = b"\r\n".join(
                    [b"%s %s HTTP/%s" % (method, self.url, version), *kept, b"", data[upgrade.args[0] :]]
                )
                self.parser = httptools.HttpRequestParser(self)

    def on_message_begin(self) -> None:
        self._header_bytes, self._awaiting_client, self._progressed = 0, True, True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if len(self.url) + sum(map(len, chain.from_iterable(self.headers))) > limits.HEADER_BYTES:
            raise httptools.HttpParserError
        if not self.parser.should_upgrade():
            self._header_bytes, self._progressed = None, True
            super().on_headers_complete()
            self.cycle.transport = cast(asyncio.Transport, _ResponseTransport(self.transport, self._close_politely))

    def on_body(self, body: bytes) -> None:
        self._progressed = True
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            self._awaiting_client = False
            super().on_message_complete()
            if self._draining:
                self.transport.close()

    def _close_politely(self) -> None:
        """Closing on a client that is still sending would reset the connection, and it would never see its answer."""
        self._draining = self._awaiting_client and self.cycle.response_complete
        if self._draining and not self.transport.is_closing():
            self.transport.write_eof()
        else:
            self.transport.close()

    def resume_writing(self) -> None:
        self._unsent = 0
        super().resume_writing()

    def _unsent_bytes(self) -> int:
        """With those in the kernel, whose buffer can take a slow reader minutes to drain."""
        in_kernel = array("i", [0])
        if waiting := self.transport.get_write_buffer_size():
            with contextlib.suppress(OSError):  # Only Linux tells.
                fcntl.ioctl(self.transport.get_extra_info("socket").fileno(), termios.TIOCOUTQ, in_kernel)
        return waiting + in_kernel[0]

    def _check_progress(self) -> None:
        unsent = self._unsent_bytes()
        server_is_slow = self.flow.read_paused or (self.cycle is not None and self.cycle.waiting_for_100_continue)
        not_sending = self._awaiting_client and not self._progressed and not server_is_slow
        if not_sending or 0 < unsent == self._unsent:
            self.transport.abort()
        else:
            self._progressed, self._unsent = False, unsent
            self._watch = self.loop.call_later(limits.STALL_SECONDS, self._check_progress)
