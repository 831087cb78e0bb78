"""Deny by default: a request needs a bearer token or a signed link, unless its path is on a short list."""

from collections.abc import Collection

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from readroom.access.callers import Caller
from readroom.access.gate import Gate
from readroom.access.links import link_maker
from readroom.access.signing import Signer
from readroom.errors import Refusal
from readroom.telemetry.calls import Recorded
from readroom.web.requests import CALLER, header, refused

_PUBLIC_FOLDERS = ("/.well-known/",)


class Unauthenticated(Refusal):
    status = 401


class Authentication:
    def __init__(
        self, app: ASGIApp, gate: Gate, signer: Signer, public: Collection[str], oauth_url: str | None
    ) -> None:
        self._app = app
        self._gate = gate
        self._signer = signer
        self._public = frozenset(public)
        self._oauth_url = oauth_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope["type"] != "lifespan"
            and scope["path"] not in self._public
            and not scope["path"].startswith(_PUBLIC_FOLDERS)
        ):
            try:
                scope[CALLER] = await self._identify(scope)
            except Refusal as refusal:
                await self._turn_away(scope, refusal)(scope, receive, send)
                return
        await self._app(scope, receive, send)

    async def _identify(self, scope: Scope) -> Caller:
        scheme, _, token = (header(scope, b"authorization") or "").partition(" ")
        if scheme.lower() == "bearer" and token:
            caller = await self._gate.by_token(token.strip())
            problem = "The token is wrong, expired or revoked."
        elif scope["path"].startswith("/files/") and b"signature=" in scope["query_string"]:
            query = scope["query_string"].decode("latin-1")
            maker = link_maker(self._signer, scope["method"], scope["path"].removeprefix("/files/"), query)
            caller = await self._gate.by_id(maker) if maker else None
            problem = "The link has expired or been revoked, or is for another path or method. Get a new one."
        else:
            caller, problem = None, "Send a token in the header Authorization: Bearer TOKEN."
        if caller is None:
            raise Unauthenticated(problem)
        return caller

    def _turn_away(self, scope: Scope, refusal: Refusal) -> Response:
        # The path is not logged: a stranger wrote it, and a misconfigured client may have put its token there.
        Recorded("-", "authenticate").fail(refusal)
        if not isinstance(refusal, Unauthenticated):
            return refused(refusal)
        challenge = 'Bearer realm="readroom"'
        if header(scope, b"authorization"):
            challenge += ', error="invalid_token"'
        if self._oauth_url:
            transport = "sse" if scope["path"].startswith(("/sse", "/messages")) else "mcp"
            challenge += f', resource_metadata="{self._oauth_url}/.well-known/oauth-protected-resource/{transport}"'
        return JSONResponse({"error": str(refusal)}, 401, {"WWW-Authenticate": challenge})
