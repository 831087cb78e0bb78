"""Assembling the Starlette app."""

import asyncio
import contextlib
import gc
from collections.abc import AsyncIterator
from functools import partial

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from readroom.access.gate import Gate
from readroom.errors import Refusal
from readroom.service import Service
from readroom.tools.mcp_server import build_server
from readroom.web.authentication import Authentication
from readroom.web.files import downloads, uploads
from readroom.web.mcp.endings import STOPPING
from readroom.web.mcp.transports import Sse, StreamableHttp
from readroom.web.origins import Origins
from readroom.web.page import api, assets
from readroom.web.prefix import StripPrefix
from readroom.web.requests import Endpoint, refused
from readroom.web.status import Health, report_metrics


async def _on_refusal(_request: Request, error: Exception) -> Response:
    return refused(error if isinstance(error, Refusal) else Refusal())


def build_app(service: Service) -> Starlette:
    settings = service.settings
    oauth_url = settings.public_url if settings.oauth else None
    gate = Gate(service.credentials, oauth=settings.oauth)
    server = build_server(service)
    streamable = StreamableHttp(server, settings, gate)

    public = [Route("/healthz", Health(service).answer), *assets.routes()]
    if oauth_url:
        from readroom.web.oauth import endpoints

        public += endpoints.routes(service, gate, oauth_url)
    routes = [
        *streamable.routes,
        *Sse(server, settings, gate).routes,
        Route("/files/{path:path}", Endpoint(service, "download", partial(downloads.download, gate)), methods=["GET"]),
        Route("/files/{path:path}", Endpoint(service, "upload", partial(uploads.put, gate)), methods=["PUT"]),
        Route("/files/{path:path}", Endpoint(service, "upload", partial(uploads.post, gate)), methods=["POST"]),
        Route("/metrics", Endpoint(service, "metrics", report_metrics), methods=["GET"]),
        *api.routes(service),
        *public,
    ]
    middleware = [
        Middleware(Origins, settings),
        Middleware(Authentication, gate, service.credentials.signer, [route.path for route in public], oauth_url),
    ]
    if settings.path_prefix:
        middleware.insert(0, Middleware(StripPrefix, settings.path_prefix, [route.path for route in routes]))

    @contextlib.asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[dict[str, asyncio.Event]]:
        async with service.running(), streamable.running():
            gc.freeze()  # What exists by now lives for ever, and need not be scanned again.
            yield {STOPPING: asyncio.Event()}

    app = Starlette(routes=routes, middleware=middleware, lifespan=lifespan, exception_handlers={Refusal: _on_refusal})
    app.router.redirect_slashes = False
    return app
