"""Which web pages may call the MCP routes from a browser."""

import re

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from readroom.config import Settings, origin_of
from readroom.errors import Denied
from readroom.web.mcp.transports import MCP_PATHS
from readroom.web.requests import header, refused

_LOOPBACK = r"https?://(localhost|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?"


class Origins:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        named = [*settings.allow_origin, *([origin_of(settings.public_url)] if settings.public_url else [])]
        self._allowed = re.compile("|".join([_LOOPBACK, *map(re.escape, named)]))
        self._app = app
        self._with_cors = CORSMiddleware(
            app,
            allow_origin_regex=self._allowed.pattern,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["WWW-Authenticate", "Mcp-Protocol-Version", "Mcp-Session-Id"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        origin = header(scope, b"origin") if scope.get("path") in MCP_PATHS else None
        if origin is None:
            await self._app(scope, receive, send)
        elif self._allowed.fullmatch(origin):
            await self._with_cors(scope, receive, send)
        else:
            await refused(Denied("This Origin is not allowed. The server's owner can add it with --allow-origin."))(
                scope, receive, send
            )
