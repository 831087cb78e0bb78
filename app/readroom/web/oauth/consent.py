"""The form where a person lets an OAuth client act for them, by pasting their own token. It is answered once."""

from urllib.parse import parse_qsl

from mcp.server.auth.provider import construct_redirect_uri
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from readroom.access.callers import Caller
from readroom.access.gate import Gate
from readroom.access.grants import DENIED, Answer
from readroom.access.signing import digest_of
from readroom.errors import Refusal
from readroom.service import Service
from readroom.telemetry.logs import log
from readroom.web.oauth import pages
from readroom.web.oauth.provider import Pending, Provider
from readroom.web.oauth.threads import in_thread


class Consent:
    def __init__(self, service: Service, gate: Gate, provider: Provider, issuer: str) -> None:
        self._grants = service.credentials.grants
        self._signer = service.credentials.signer
        self._gate = gate
        self._provider = provider
        self._issuer = issuer

    async def handle(self, request: Request) -> Response:
        posted = request.method == "POST"
        fields = dict(parse_qsl((await request.body()).decode("latin-1")) if posted else request.query_params)
        try:
            pending = await self._provider.pending(fields.get("request", ""))
            if posted and fields.get("decision") == "deny":
                return await self._deny(pending)
            if posted and (person := await self._person(fields.get("token", ""))):
                return await self._allow(pending, person, read_only="read_only" in fields)
            if earlier := await in_thread(self._grants.answer_to, pending.form.id):
                return pages.answered(pending, earlier)
            problem = "That token is wrong, expired or revoked." if posted else ""
            return pages.form(pending, read_only="read_only" in fields, problem=problem)
        except Refusal as refusal:
            return pages.failure(str(refusal), refusal.status)

    async def _person(self, token: str) -> Caller | None:
        person = await self._gate.by_token(token.strip())
        # A client's own token must not be able to approve further clients.
        return None if person is None or person.acts_for else person

    def _way_back(self, pending: Pending, **answer: str) -> str:
        params = pending.params
        return construct_redirect_uri(str(params.redirect_uri), state=params.state, iss=self._issuer, **answer)

    async def _deny(self, pending: Pending) -> Response:
        way_back = self._way_back(pending, error="access_denied")
        if earlier := await in_thread(self._grants.deny, pending.form):
            return pages.answered(pending, earlier, way_back if earlier == DENIED else None)
        return RedirectResponse(way_back, 303, pages.HEADERS)

    async def _allow(self, pending: Pending, person: Caller, *, read_only: bool) -> Response:
        may_write = pending.offers_writing and person.may_write and not read_only
        # Derived, because after a double click the browser shows only the second response, which needs the code too.
        code = self._signer.sign("code", pending.form.id, person.id)
        way_back = self._way_back(pending, code=code)
        if earlier := await in_thread(self._grants.approve, pending.form, person.id, may_write, code):
            can_go_on = earlier == Answer(person.id, may_write) and await in_thread(
                self._grants.is_unspent, digest_of(code)
            )
            return pages.answered(pending, earlier, way_back if can_go_on else None)
        redirect = pending.params.redirect_uri.host
        log(event="consent", who=person.name, client=pending.form.client_id, redirect=redirect, may_write=may_write)
        return RedirectResponse(way_back, 303, pages.HEADERS)
