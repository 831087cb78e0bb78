"""GET /authorize: the SDK's handler, with what must come before and after it."""

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.provider import construct_redirect_uri
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from readroom.errors import Busy, Refusal
from readroom.web.oauth import pages
from readroom.web.oauth.documents import ClientDocuments, is_document_url
from readroom.web.oauth.provider import Provider

_UNKNOWN_CLIENT = (
    "This server does not know the client that sent you here, or the address that it wants you sent back to. "
    "Remove readroom from the client, and add it again."
)


class Authorization:
    def __init__(self, provider: Provider, documents: ClientDocuments, issuer: str) -> None:
        self._handler = AuthorizationHandler(provider)
        self._documents = documents
        self._issuer = issuer
        self._consent_url = provider.consent_url

    async def handle(self, request: Request) -> Response:
        # A request that cannot be sent back to its client ends in a browser, where the SDK would show JSON.
        in_browser = "text/html" in request.headers.get("accept", "")
        client_id = request.query_params.get("client_id", "")
        try:
            if is_document_url(client_id):
                await self._documents.register(client_id)
        except Refusal as refusal:
            status = refusal.status if isinstance(refusal, Busy) else 400
            if in_browser:
                return pages.failure(str(refusal), status)
            error = "temporarily_unavailable" if isinstance(refusal, Busy) else "invalid_client"
            return JSONResponse({"error": error, "error_description": str(refusal)}, status, pages.HEADERS)
        response = await self._handler.handle(request)
        location = response.headers.get("location")
        if location is None:
            return pages.failure(_UNKNOWN_CLIENT, 400) if in_browser else response
        if not location.startswith(self._consent_url + "?request="):
            # An error goes back to the client, and the SDK does not say who sent it (RFC 9207).
            response.headers["location"] = construct_redirect_uri(location, iss=self._issuer)
        return response
