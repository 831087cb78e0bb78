"""Clients whose ID is the URL of a document that describes them, in place of registering.

The document is fetched when a sign-in starts, and is kept among the registered clients. So the cache has their bound,
every worker shares it, and tokens can be refreshed while the client's site is down.
"""

import re
import time
from typing import Any
from urllib.parse import unquote

from pydantic import AnyUrl, BaseModel, Field, ValidationError

from readroom import limits
from readroom.access.grants import Grants
from readroom.errors import Refusal
from readroom.web.oauth.clients import UNSAFE_REDIRECT, is_safe_redirect
from readroom.web.oauth.fetching import Fetcher
from readroom.web.oauth.threads import in_thread

DOCUMENT_CACHE_SECONDS = 3600
_URL = re.compile(
    r"https://(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:.]+\])(?::([0-9]{1,5}))?(/[\w.~%!$&'()*+,;=:@/?-]+)", re.ASCII
)


class _Document(BaseModel):
    client_id: str
    client_name: str | None = None
    redirect_uris: list[AnyUrl] = Field(min_length=1)
    grant_types: list[str] = ["authorization_code", "refresh_token"]
    token_endpoint_auth_method: str = "none"
    token_endpoint_auth_methods_supported: list[str] = []
    client_secret: object = None


def is_document_url(client_id: str) -> bool:
    return "://" in client_id


def check_url(url: str) -> None:
    match = _URL.fullmatch(url) if len(url) <= limits.CLIENT_URL_CHARACTERS else None
    if not match or int(match[1] or 443) > 65535 or {".", ".."} & set(unquote(match[2].partition("?")[0]).split("/")):
        raise Refusal(
            f"A client ID that is a URL needs https and a path, in at most {limits.CLIENT_URL_CHARACTERS} characters, "
            "with no user name, fragment or dot segments."
        )


def _registration(url: str, body: bytes) -> dict[str, Any]:
    try:
        document = _Document.model_validate_json(body)
    except ValidationError as error:
        part = next(iter(error.errors()[0]["loc"]), "JSON")
        raise Refusal(f"The client's document has no valid {part}.") from None
    if document.client_id != url:
        raise Refusal("The client_id in the client's document is not the document's own URL.")
    methods = [document.token_endpoint_auth_method, *document.token_endpoint_auth_methods_supported]
    if document.client_secret is not None or "none" not in methods:
        raise Refusal('The client\'s document must hold no secret, and allow the token_endpoint_auth_method "none".')
    if not all(map(is_safe_redirect, document.redirect_uris)):
        raise Refusal(f"The client's document has an unsafe redirect URI. {UNSAFE_REDIRECT}")
    kept = document.model_dump(mode="json", include={"client_id", "client_name", "redirect_uris", "grant_types"})
    return kept | {"token_endpoint_auth_method": "none"}


def cache_seconds(cache_control: str) -> int:
    if re.search("no-store|no-cache", cache_control, re.IGNORECASE):
        return 0
    stated = re.search(r"\bmax-age=([0-9]{1,12})", cache_control, re.IGNORECASE)
    return min(int(stated[1]), DOCUMENT_CACHE_SECONDS) if stated else DOCUMENT_CACHE_SECONDS


class ClientDocuments:
    def __init__(self, grants: Grants) -> None:
        self._grants = grants
        self._fetcher = Fetcher(limits.FORM_BYTES)

    async def register(self, url: str) -> None:
        """Fetch the document, unless the copy that is kept is still fresh."""
        check_url(url)
        kept = await in_thread(self._grants.registration, url)
        if kept and kept["fresh_until"] > time.time():
            return
        body, cache_control = await self._fetcher.fetch(url)
        registration = _registration(url, body) | {"fresh_until": time.time() + cache_seconds(cache_control)}
        await in_thread(self._grants.register, url, registration)
