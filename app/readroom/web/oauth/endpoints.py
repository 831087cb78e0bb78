"""The routes of --oauth: discovery, the SDK's endpoints, and the consent form. All of them are public."""

import contextlib

from mcp.server.auth.handlers.metadata import MetadataHandler
from mcp.server.auth.routes import AUTHORIZATION_PATH, TOKEN_PATH, build_metadata, cors_middleware, create_auth_routes
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, request_response
from starlette.types import ASGIApp, Receive, Scope, Send

from readroom import limits
from readroom.access.gate import Gate
from readroom.service import Service
from readroom.web.oauth.authorization import Authorization
from readroom.web.oauth.consent import Consent
from readroom.web.oauth.documents import ClientDocuments
from readroom.web.oauth.provider import Provider
from readroom.web.oauth.resources import CheckResource

_METHODS = ["GET", "OPTIONS"]


class _OpenToStrangers:
    """A stranger can neither send much, nor fill the log with failures by hanging up."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = RequestBodyLimitMiddleware(app, limits.FORM_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with contextlib.suppress(ClientDisconnect):
            await self._app(scope, receive, send)


def routes(service: Service, gate: Gate, public_url: str) -> list[Route]:
    provider = Provider(service, gate, public_url)
    issuer = AuthSettings.model_validate({"issuer_url": public_url, "resource_server_url": None}).issuer_url
    options = ClientRegistrationOptions(enabled=True), RevocationOptions(enabled=True)
    discovery, *endpoints = create_auth_routes(provider, issuer, None, *options)
    metadata = build_metadata(issuer, None, *options)
    metadata.authorization_response_iss_parameter_supported = True
    metadata.client_id_metadata_document_supported = True

    async def resource(request: Request) -> Response:
        transport = "sse" if request.path_params["rest"].endswith("/sse") else "mcp"
        described = {"resource": f"{public_url}/{transport}", "authorization_servers": [str(issuer)]}
        return JSONResponse({**described, "bearer_methods_supported": ["header"], "resource_name": "readroom"})

    def guarded(route: Route) -> Route:
        if route.path == AUTHORIZATION_PATH:
            authorization = Authorization(provider, ClientDocuments(service.credentials.grants), str(issuer))
            # The SDK logs a stranger's malformed POST here as a failure of the server, and OAuth needs only GET.
            return Route(route.path, _OpenToStrangers(request_response(authorization.handle)), methods=["GET"])
        app = CheckResource(route.app, public_url) if route.path == TOKEN_PATH else route.app
        return Route(route.path, _OpenToStrangers(app), methods=route.methods)

    consent = Route("/consent", Consent(service, gate, provider, str(issuer)).handle, methods=["GET", "POST"])
    return [
        # Under a path prefix, clients add that path to these two.
        Route(
            discovery.path + "{rest:path}",
            cors_middleware(MetadataHandler(metadata).handle, _METHODS),
            methods=_METHODS,
        ),
        Route(
            "/.well-known/oauth-protected-resource{rest:path}", cors_middleware(resource, _METHODS), methods=_METHODS
        ),
        *map(guarded, (*endpoints, consent)),
    ]
