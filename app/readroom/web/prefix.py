"""Serving under the path of --public-url, whether or not the proxy strips it."""

from collections.abc import Collection

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class StripPrefix:
    def __init__(self, app: ASGIApp, prefix: str, route_paths: Collection[str]) -> None:
        self._app = app
        self._prefix = prefix
        self._first_names = {path.split("/")[1] for path in route_paths}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if path == self._prefix and path[1:] not in self._first_names:
            await RedirectResponse(path + "/")(scope, receive, send)  # The page's own links are relative.
            return
        rest = path.removeprefix(self._prefix)
        # What follows must be a route, or a prefix such as /files would be stripped twice.
        if rest.startswith("/") and rest.split("/")[1] in self._first_names:
            scope["path"] = rest
        await self._app(scope, receive, send)
