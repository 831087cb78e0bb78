"""The JSON routes behind the web page. They call the same workspace operations as the tools."""

from functools import partial

from starlette.datastructures import QueryParams
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from readroom.errors import Refusal
from readroom.processes.queues import Abandoned
from readroom.service import Service
from readroom.web.page import activity, folders, people, previews, search, session, undoing, uploads
from readroom.web.page.routes import JsonRoute, fields_of
from readroom.web.page.wording import explained
from readroom.web.requests import Endpoint, Exchange
from readroom.workspace.changes.plan import require_writable

_SUBJECTS = (session, folders, search, previews, uploads, activity, undoing, people)


def _handle(route: JsonRoute, exchange: Exchange, fields: QueryParams) -> object:
    if route.if_invalid is None:
        return route.handle(exchange, fields)
    is_change = route.method == "POST"
    if is_change:
        require_writable(exchange.workspace)
    try:
        return route.handle(exchange, fields)
    except Abandoned:
        raise
    except Refusal as refusal:
        raise explained(refusal, fields.get("path"), route.if_invalid, is_change=is_change) from None


async def _respond(route: JsonRoute, exchange: Exchange) -> Response:
    fields = await fields_of(exchange)
    return JSONResponse(await exchange.run(route.queue, partial(_handle, route, exchange, fields)))


def routes(service: Service) -> list[Route]:
    return [
        Route(f"/api/{name}", Endpoint(service, f"api/{name}", partial(_respond, route)), methods=[route.method])
        for subject in _SUBJECTS
        for name, route in subject.ROUTES.items()
    ]
