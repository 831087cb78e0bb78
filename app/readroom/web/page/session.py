"""Who is signed in, and how their clients connect."""

from starlette.datastructures import QueryParams

from readroom import __version__
from readroom.cli.clients import snippets
from readroom.processes.queues import Queue
from readroom.web.page.routes import JsonRoute
from readroom.web.requests import Exchange, base_url


def _session(exchange: Exchange, _query: QueryParams) -> object:
    settings = exchange.service.settings
    url = base_url(settings, exchange.request.scope)
    return {
        "name": exchange.caller.name,
        "may_write": exchange.workspace.writable,
        "is_owner": exchange.caller.is_owner,
        "is_client": exchange.caller.acts_for is not None,
        "write_paths": exchange.caller.write_paths,
        "paths": exchange.caller.paths,
        "url": url + "/mcp",
        "oauth": settings.oauth,
        "version": __version__,
        "clients": [{"id": name, **snippet._asdict()} for name, snippet in snippets(url).items()],
    }


ROUTES = {"session": JsonRoute(_session, Queue.READ)}
