"""Resource indicators (RFC 8707): a client that meant to reach another server gets no token for this one."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from readroom.config import normal_url
from readroom.errors import Refusal

WRONG_RESOURCE = "The resource is not this server."


def is_this_server(resource: str, public_url: str) -> bool:
    try:
        return normal_url(resource) in (public_url, f"{public_url}/mcp", f"{public_url}/sse")
    except Refusal:
        return False


class CheckResource:
    """Stands before the SDK's token endpoint, which takes the parameter but does not pass it on."""

    def __init__(self, app: ASGIApp, public_url: str) -> None:
        self._app = app
        self._public_url = public_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body = await request.body()

        async def receive_again() -> Message:
            return {"type": "http.request", "body": body}

        async with request.form() as form:
            resources = [str(resource) for resource in form.getlist("resource") if resource]
        if all(is_this_server(resource, self._public_url) for resource in resources):
            await self._app(scope, receive_again, send)
        else:
            error = {"error": "invalid_target", "error_description": WRONG_RESOURCE}
            headers = {"Cache-Control": "no-store", "Access-Control-Allow-Origin": "*"}
            await JSONResponse(error, 400, headers)(scope, receive, send)
