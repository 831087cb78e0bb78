"""The form where a person lets an OAuth client act for them, by pasting their own token."""

import asyncio
from html import escape
from urllib.parse import parse_qsl

from mcp.server.auth.provider import AuthorizationParams, construct_redirect_uri
from mcp.shared.auth import OAuthClientInformationFull
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from readroom.access import grants
from readroom.access.gate import Gate
from readroom.errors import Refusal
from readroom.names import shown
from readroom.service import Service
from readroom.telemetry.logs import log
from readroom.units import clipped
from readroom.web.oauth.provider import Provider
from readroom.web.page.assets import SAFETY_HEADERS

# No form-action: browsers apply it to the redirect that follows the form, and that goes to the client.
_HEADERS = {
    **SAFETY_HEADERS,
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Connect a client to readroom</title>
<link rel="icon" href="static/icon.svg">
<link rel="stylesheet" href="static/base.css">
<main class="card">{}</main>
</html>"""
_FORM = """
<h1>Let <q>{client}</q> use this readroom?</h1>
<p>It chose that name itself. What you can trust is where you will be sent back to:</p>
<p class="destination"><strong>{host}</strong><br><code>{redirect}</code></p>
<p>Go on only if you started this, and know that address.
The client gets its own token, with no more rights than yours.</p>
<form method="post" action="consent">
  <input type="hidden" name="request" value="{request}">
  <label for="token">Your readroom token</label>
  <input id="token" name="token" type="password" autocomplete="off" required autofocus>
  {read_only}
  {problem}
  <div class="actions">
    <button class="primary" name="decision" value="allow">Allow</button>
    <button name="decision" value="deny" formnovalidate>Deny</button>
  </div>
</form>"""
_READ_ONLY = '<label class="choice"><input type="checkbox" name="read_only"{}> Let it read only</label>'


def _alert(message: str) -> str:
    return f'<p class="problem" role="alert">{escape(message)}</p>'


class Consent:
    def __init__(self, service: Service, gate: Gate, provider: Provider, issuer: str) -> None:
        self._service = service
        self._gate = gate
        self._provider = provider
        self._issuer = issuer

    async def handle(self, request: Request) -> Response:
        posted = request.method == "POST"
        fields = dict(parse_qsl((await request.body()).decode("latin-1")) if posted else request.query_params)
        try:
            client, params = await self._provider.pending(fields.get("request", ""))
            if not posted:
                return self._form(client, params, fields, "")
            return await self._decide(client, params, fields)
        except Refusal as refusal:
            return HTMLResponse(
                _PAGE.format("<h1>Cannot sign in</h1>" + _alert(str(refusal))), refusal.status, _HEADERS
            )

    def _form(
        self, client: OAuthClientInformationFull, params: AuthorizationParams, fields: dict[str, str], problem: str
    ) -> Response:
        redirect = params.redirect_uri
        is_site = redirect.scheme in ("http", "https")
        form = _FORM.format(
            client=escape(clipped(shown(client.client_name or "An unnamed client"), 80)),
            host=escape(redirect.host or "" if is_site else f"An app that opens {redirect.scheme}:"),
            redirect=escape(clipped(str(redirect), 300)),
            request=escape(fields["request"]),
            read_only=_READ_ONLY.format(" checked" * ("read_only" in fields)) * self._service.settings.writable,
            problem=problem and _alert(problem),
        )
        return HTMLResponse(_PAGE.format(form), 403 if problem else 200, _HEADERS)

    async def _decide(
        self, client: OAuthClientInformationFull, params: AuthorizationParams, fields: dict[str, str]
    ) -> Response:
        answer = {"error": "access_denied"}
        if fields.get("decision") != "deny":
            person = await self._gate.by_token(fields.get("token", "").strip())
            # A client's own token must not be able to approve further clients.
            if person is None or person.id.startswith(grants.ID_PREFIX):
                return self._form(client, params, fields, "That token is wrong, expired or revoked.")
            # Write access that the person was not asked about is not granted.
            may_write = self._service.workspace(person).writable and "read_only" not in fields
            request = params.model_dump(mode="json", exclude={"state"})
            code = await asyncio.to_thread(
                self._service.credentials.grants.approve, client.client_id or "", person.id, may_write, request
            )
            log(
                event="consent",
                who=person.name,
                client=client.client_id,
                redirect=params.redirect_uri.host,
                may_write=may_write,
            )
            answer = {"code": code}
        location = construct_redirect_uri(str(params.redirect_uri), state=params.state, iss=self._issuer, **answer)
        return RedirectResponse(location, 303, _HEADERS)
