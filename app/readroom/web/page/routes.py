"""What the page's JSON routes have in common."""

import re
from collections.abc import Callable
from typing import NamedTuple

from starlette.datastructures import QueryParams

from readroom.errors import TooLarge
from readroom.limits import MB
from readroom.processes.queues import Queue
from readroom.web.page.wording import Explained
from readroom.web.requests import Exchange, base_url

_BODY_BYTES = 4 * MB
_PLAIN_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?(/[\w.~%-]+)*", re.ASCII)


class JsonRoute(NamedTuple):
    """The handler runs in a thread of the queue, and returns what JSON can hold."""

    handle: Callable[[Exchange, QueryParams], object]
    queue: Queue
    method: str = "GET"
    if_invalid: str | None = None  # With this, what the lower layers refuse is worded for a person.


async def fields_of(exchange: Exchange) -> QueryParams:
    """The query string's fields, and those of a POST's body, which has room for more and stays out of access logs."""
    body = b""
    if exchange.request.method == "POST":
        async for piece in exchange.request.stream():
            body += piece
            if len(body) > _BODY_BYTES:
                raise TooLarge("The request is too large. Choose fewer things at once.")
    return QueryParams([*exchange.request.query_params.multi_items(), *QueryParams(body).multi_items()])


def number(fields: QueryParams, name: str) -> int | None:
    if name in fields and not re.fullmatch("[1-9][0-9]{0,14}", fields[name]):
        raise Explained(f"The {name} must be a whole number from 1.")
    return int(fields[name]) if name in fields else None


def switch(fields: QueryParams, name: str) -> bool:
    return fields.get(name) == "true"


def page_url(exchange: Exchange) -> str:
    """Only the browser knows what a proxy has made of the address. It shapes nothing but that browser's answer."""
    settings, opened_at = exchange.service.settings, exchange.request.headers.get("readroom-page", "")
    if not settings.public_url and _PLAIN_URL.fullmatch(opened_at):
        return opened_at
    return base_url(settings, exchange.request.scope)
