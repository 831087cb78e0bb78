"""Who is signed in, and how their clients connect."""

from starlette.datastructures import QueryParams

from readroom import __version__, limits
from readroom.cli.clients import snippets
from readroom.processes.queues import Queue
from readroom.web.page.routes import JsonRoute, page_url
from readroom.web.requests import Exchange


def _session(exchange: Exchange, _query: QueryParams) -> object:
    settings = exchange.service.settings
    url = page_url(exchange)
    return {
        "name": exchange.caller.name,
        "may_write": exchange.workspace.writable,
        "is_owner": exchange.caller.is_owner,
        "is_client": exchange.caller.acts_for is not None,
        "write_paths": exchange.caller.write_paths,
        "paths": exchange.caller.paths,
        "url": url + "/mcp",
        "max_upload_size": settings.max_upload_size,
        "max_upload_files": limits.UPLOAD_FILES,
        "oauth": settings.oauth,
        "version": __version__,
        "clients": [{"id": name, **snippet._asdict()} for name, snippet in snippets(url).items()],
    }


ROUTES = {"session": JsonRoute(_session, Queue.READ)}
