"""People, their rights and their OAuth clients."""

from starlette.datastructures import QueryParams

from readroom.access.callers import Caller, require_owner
from readroom.access.people import Person
from readroom.cli.clients import snippets
from readroom.errors import Denied, Refusal
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.telemetry.logs import log
from readroom.units import parse_duration
from readroom.web.page import reads
from readroom.web.page.routes import JsonRoute, page_url, switch
from readroom.web.requests import Exchange
from readroom.workspace.people.reach import reach_of
from readroom.workspace.people.served_folders import ServedFolders
from readroom.workspace.people.typed_globs import TypedRights

_WISH = "manage people"


def _person(person: Person) -> object:
    token, caller = person.token, person.token.caller
    return {
        "name": caller.name,
        "is_owner": caller.is_owner,
        "may_write": caller.may_write,
        "paths": caller.paths,
        "denied": caller.denied,
        "write_paths": caller.write_paths,
        "created": token.created,
        "expires": token.expires,
        "expired": token.expired,
        "last_used": person.last_used,
        "clients": [client._asdict() for client in person.clients],
    }


def _people(exchange: Exchange, _fields: QueryParams) -> object:
    require_owner(exchange.caller, _WISH)
    credentials = exchange.service.credentials
    credentials.usage.flush()
    return {"people": list(map(_person, credentials.people.everyone()))}


def _wanted(exchange: Exchange, fields: QueryParams) -> tuple[Caller, list[str]]:
    require_owner(exchange.caller, _WISH)
    settings = exchange.service.settings
    rights = TypedRights(ServedFolders(settings.folders, settings.workspace_id))
    globs = (fields.getlist(name) for name in ("paths", "denied", "write_paths"))
    return rights.caller(fields.get("name", ""), switch(fields, "write"), *globs), rights.notes


def _preview(exchange: Exchange, fields: QueryParams) -> object:
    wanted, notes = _wanted(exchange, fields)
    workspace = exchange.workspace
    reach = workspace.shared.walkers.call(reach_of, workspace.view, wanted, seconds=workspace.walk_seconds)
    parts = [part._replace(path=shown(part.path))._asdict() for part in reach.parts]
    return {**reach._asdict(), "parts": parts, "notes": notes}


def _issued(exchange: Exchange, token: str) -> object:
    url = page_url(exchange)
    return {"token": token, "clients": [{"id": name, **one._asdict()} for name, one in snippets(url, token).items()]}


def _add(exchange: Exchange, fields: QueryParams) -> object:
    wanted, _ = _wanted(exchange, fields)
    seconds = parse_duration(fields["expires"]) if "expires" in fields else None
    token = exchange.service.credentials.tokens.add(wanted, seconds)
    log(event="token added", who=exchange.caller.name, name=wanted.name, may_write=wanted.may_write)
    return _issued(exchange, token)


def _revoke(exchange: Exchange, fields: QueryParams) -> object:
    require_owner(exchange.caller, _WISH)
    name = fields.get("name", "")[:100]
    exchange.service.credentials.tokens.revoke(name)
    log(event="token revoked", who=exchange.caller.name, name=name)
    return {"name": name}


def _replace_owner(exchange: Exchange, fields: QueryParams) -> object:
    require_owner(exchange.caller, "replace itself")
    if not switch(fields, "confirm"):
        raise Refusal("This ends your token for good. Send confirm=true, and keep the token in the answer.")
    token = exchange.service.credentials.owner.replace(exchange.caller)
    log(event="token replaced", who=exchange.caller.name)
    return _issued(exchange, token)


def _in_person(exchange: Exchange) -> Caller:
    if exchange.caller.acts_for:
        raise Denied("An OAuth client cannot see or end clients. Sign in with your own token.")
    return exchange.caller


def _clients(exchange: Exchange, _fields: QueryParams) -> object:
    caller, credentials = _in_person(exchange), exchange.service.credentials
    return {"clients": [client._asdict() for client in credentials.people.clients_of(caller)]}


def _end_client(exchange: Exchange, fields: QueryParams) -> object:
    client = exchange.service.credentials.people.end_client(fields.get("id", ""), _in_person(exchange))
    log(event="client disconnected", who=exchange.caller.name, client=client.name)
    return {"name": client.name}


ROUTES = {
    "people": JsonRoute(_people, Queue.READ),
    "people/preview": JsonRoute(_preview, Queue.WALK),
    "people/add": JsonRoute(_add, Queue.READ, "POST"),
    "people/revoke": JsonRoute(_revoke, Queue.READ, "POST"),
    "people/replace-owner": JsonRoute(_replace_owner, Queue.READ, "POST"),
    "clients": JsonRoute(_clients, Queue.READ),
    "clients/end": JsonRoute(_end_client, Queue.READ, "POST"),
    **reads.ROUTES,
}
