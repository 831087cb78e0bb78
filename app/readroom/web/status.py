"""/healthz and /metrics."""

import asyncio

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from readroom.errors import Denied, Refusal
from readroom.service import Service
from readroom.telemetry import metrics
from readroom.web.requests import PRIVATE_HEADERS, Exchange


class Health:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._check: asyncio.Future[bool] | None = None

    def _is_healthy(self) -> bool:
        try:
            self._service.check_health()
        except (Refusal, OSError):
            return False
        return True

    async def answer(self, _request: Request) -> Response:
        # Anyone may ask, so all who ask at once share one check.
        if self._check is None or self._check.done():
            self._check = asyncio.get_running_loop().run_in_executor(None, self._is_healthy)
        healthy = await asyncio.shield(self._check)
        return PlainTextResponse("ok\n" if healthy else "unavailable\n", 200 if healthy else 503, PRIVATE_HEADERS)


async def report_metrics(exchange: Exchange) -> Response:
    if exchange.caller.paths:
        raise Denied("Metrics count everyone's calls, so they need a token that is not limited to some paths.")
    return Response(await asyncio.to_thread(metrics.exposition), media_type="text/plain; version=0.0.4")
