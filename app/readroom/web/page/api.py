"""The JSON routes behind the web page. They call the same workspace operations as the tools."""

from functools import partial

from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from readroom.service import Service
from readroom.web.page import activity, folders, people, previews, search, session
from readroom.web.page.routes import JsonRoute, fields_of
from readroom.web.requests import Endpoint, Exchange

_SUBJECTS = (session, folders, search, previews, activity, people)


async def _respond(route: JsonRoute, exchange: Exchange) -> Response:
    fields = await fields_of(exchange)
    return JSONResponse(await exchange.run(route.queue, partial(route.handle, exchange, fields)))


def routes(service: Service) -> list[Route]:
    return [
        Route(f"/api/{name}", Endpoint(service, f"api/{name}", partial(_respond, route)), methods=[route.method])
        for subject in _SUBJECTS
        for name, route in subject.ROUTES.items()
    ]
