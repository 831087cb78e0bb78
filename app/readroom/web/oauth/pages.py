"""What a person sees while a client signs in."""

from html import escape

from pydantic import AnyUrl
from starlette.responses import HTMLResponse, Response

from readroom.access.grants import Answer, client_name
from readroom.units import clipped
from readroom.web.oauth.documents import is_document_url
from readroom.web.oauth.provider import Pending
from readroom.web.page.assets import SAFETY_HEADERS

# No form-action: browsers apply it to the redirect that follows the form, and that goes to the client.
HEADERS = {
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
<p>It chose that name itself{publisher}. What you can trust is where you will be sent back to:</p>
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
_CANNOT_WRITE = "<p>It will be able to read, but not to change anything.</p>"
_HOW_TO_END = '<p>To take that back, disconnect it under <a href="./#clients">your clients</a>.</p>'


def _page(content: str, status: int) -> Response:
    return HTMLResponse(_PAGE.format(content), status, HEADERS)


def _alert(message: str) -> str:
    return f'<p class="problem" role="alert">{escape(message)}</p>'


def _client_name(pending: Pending) -> str:
    return escape(client_name(vars(pending.client)))


def _publisher(pending: Pending) -> str:
    if not is_document_url(pending.form.client_id):
        return ""
    return f", in a document at <strong>{escape(AnyUrl(pending.form.client_id).host or '')}</strong>"


def _destination(redirect: AnyUrl) -> str:
    is_site = redirect.scheme in ("http", "https")
    return escape(redirect.host or "" if is_site else f"An app that opens {redirect.scheme}:")


def failure(message: str, status: int) -> Response:
    return _page("<h1>Cannot sign in</h1>" + _alert(message), status)


def form(pending: Pending, *, read_only: bool = False, problem: str = "") -> Response:
    choice = _READ_ONLY.format(" checked" if read_only else "")
    content = _FORM.format(
        client=_client_name(pending),
        publisher=_publisher(pending),
        host=_destination(pending.params.redirect_uri),
        redirect=escape(clipped(str(pending.params.redirect_uri), 300)),
        request=escape(pending.signed),
        read_only=choice if pending.offers_writing else _CANNOT_WRITE,
        problem=problem and _alert(problem),
    )
    return _page(content, 403 if problem else 200)


def answered(pending: Pending, answer: Answer, way_back: str | None = None) -> Response:
    content = f"<h1>This was already answered</h1><p><q>{_client_name(pending)}</q> was "
    if answer.token_id is None:
        content += "denied access.</p>"
    else:
        content += f"allowed to {'read and write' if answer.may_write else 'read only'}.</p>"
    if way_back:
        content += f'<p><a href="{escape(way_back)}">Go on to {_destination(pending.params.redirect_uri)}</a></p>'
    if answer.token_id:
        content += _HOW_TO_END
    return _page(content + "<p>To choose again, start again from the client.</p>", 409)
