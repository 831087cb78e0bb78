"""The routes of --oauth: discovery, the SDK's endpoints, and the consent form. All of them are public."""

import contextlib

from mcp.server.auth.routes import AUTHORIZATION_PATH, TOKEN_PATH, cors_middleware, create_auth_routes
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from readroom import limits
from readroom.access.gate import Gate
from readroom.service import Service
from readroom.web.oauth import pages
from readroom.web.oauth.consent import Consent
from readroom.web.oauth.provider import Provider
from readroom.web.oauth.resources import CheckResource
from readroom.web.requests import header

_METHODS = ["GET", "OPTIONS"]
_UNKNOWN_CLIENT = (
    "This server does not know the client that sent you here, or the address that it wants you sent back to. "
    "Remove readroom from the client, and add it again."
)


class _OpenToStrangers:
    """A stranger can neither send much, nor fill the log with failures by hanging up."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = RequestBodyLimitMiddleware(app, limits.FORM_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with contextlib.suppress(ClientDisconnect):
            await self._app(scope, receive, send)


class _WordedForPeople:
    """A request that cannot be sent back to its client ends in a browser, where the SDK would show JSON."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = False

        async def send_unless_refused(message: Message) -> None:
            nonlocal refused
            refused = refused or message.get("status") == 400
            if not refused:
                await send(message)

        await self._app(
            scope, receive, send_unless_refused if "text/html" in (header(scope, b"accept") or "") else send
        )
        if refused:
            await pages.failure(_UNKNOWN_CLIENT, 400)(scope, receive, send)


def routes(service: Service, gate: Gate, public_url: str) -> list[Route]:
    provider = Provider(service, gate, public_url)
    issuer = AuthSettings.model_validate({"issuer_url": public_url, "resource_server_url": None}).issuer_url
    discovery, *endpoints = create_auth_routes(
        provider,
        issuer,
        client_registration_options=ClientRegistrationOptions(enabled=True),
        revocation_options=RevocationOptions(enabled=True),
    )

    async def resource(request: Request) -> Response:
        transport = "sse" if request.path_params["rest"].endswith("/sse") else "mcp"
        described = {"resource": f"{public_url}/{transport}", "authorization_servers": [str(issuer)]}
        return JSONResponse({**described, "bearer_methods_supported": ["header"], "resource_name": "readroom"})

    def guarded(route: Route) -> Route:
        if route.path == AUTHORIZATION_PATH:
            # The SDK logs a stranger's malformed POST here as a failure of the server, and OAuth needs only GET.
            return Route(route.path, _OpenToStrangers(_WordedForPeople(route.app)), methods=["GET"])
        app = CheckResource(route.app, public_url) if route.path == TOKEN_PATH else route.app
        return Route(route.path, _OpenToStrangers(app), methods=route.methods)

    consent = Route("/consent", Consent(service, gate, provider, str(issuer)).handle, methods=["GET", "POST"])
    return [
        # Under a path prefix, clients add that path to these two.
        Route(discovery.path + "{rest:path}", discovery.app, methods=_METHODS),
        Route(
            "/.well-known/oauth-protected-resource{rest:path}", cors_middleware(resource, _METHODS), methods=_METHODS
        ),
        *map(guarded, (*endpoints, consent)),
    ]
