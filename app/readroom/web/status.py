"""/healthz and /metrics."""

import asyncio

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from readroom.errors import Denied, Refusal
from readroom.service import Service
from readroom.telemetry import metrics
from readroom.units import counted
from readroom.web.requests import PRIVATE_HEADERS, Exchange


class Health:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._check: asyncio.Future[tuple[str, int]] | None = None

    def _verdict(self) -> tuple[str, int]:
        try:
            stuck = self._service.check_health()
        except (Refusal, OSError):
            return "unavailable", 503
        if stuck:  # Not 503: a load balancer would then turn away the calls that work, on every replica.
            return (
                f"degraded: {counted(stuck, 'change')} could not be rolled back. The log says where.",
                200,
            )
        return "ok", 200

    async def answer(self, _request: Request) -> Response:
        # Anyone may ask, so all who ask at once share one check.
        if self._check is None or self._check.done():
            self._check = asyncio.get_running_loop().run_in_executor(None, self._verdict)
        text, status = await asyncio.shield(self._check)
        return PlainTextResponse(text + "\n", status, PRIVATE_HEADERS)


async def report_metrics(exchange: Exchange) -> Response:
    if not exchange.caller.sees_everything:
        raise Denied("Metrics count everyone's calls, so they need a token that is not limited to some paths.")
    text, index = await asyncio.to_thread(metrics.exposition), exchange.workspace.shared.index
    if index and (progress := await asyncio.to_thread(index.progress)):
        text += metrics.index_exposition(*progress)
    return Response(text, media_type="text/plain; version=0.0.4")
