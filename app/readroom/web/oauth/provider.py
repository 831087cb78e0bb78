"""readroom's side of the SDK's authorization server."""

import base64
import json
import re
import time
from typing import Any, NamedTuple
from urllib.parse import urlencode

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl

from readroom.access import grants
from readroom.access.gate import Gate
from readroom.access.grants import Form, Grant
from readroom.access.signing import digest_of
from readroom.config import LOOPBACK_NAMES
from readroom.errors import Busy, Refusal
from readroom.service import Service
from readroom.web.oauth.resources import WRONG_RESOURCE, is_this_server
from readroom.web.oauth.threads import in_thread

_CONSENT_SECONDS = 900
_REQUEST_CHARACTERS = 6000  # It travels in a URL, and nginx refuses a request line over 8 KB.
_UNSAFE_SCHEMES = ("javascript", "data", "vbscript", "file", "blob", "about")


def _is_local(url: AnyUrl) -> bool:
    return url.scheme == "http" and (url.host or "").strip("[]") in LOOPBACK_NAMES


def _is_safe_redirect(url: AnyUrl) -> bool:
    """https, a port on the person's own machine, or an app's own scheme."""
    return (
        url.scheme not in _UNSAFE_SCHEMES
        and (url.scheme != "http" or _is_local(url))
        and not (url.fragment or url.username or url.password)
    )


def _without_port(url: AnyUrl) -> tuple[str | None, ...]:
    return url.scheme, url.username, url.password, url.host, url.path, url.query, url.fragment


class _Client(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """Rights come from the person, not from scopes, so a client that asks for some by habit is not turned away."""
        return requested_scope.split() if requested_scope else None

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A desktop client listens on whichever port is free (RFC 8252, section 7.3)."""
        registered = [_without_port(url) for url in self.redirect_uris or () if _is_local(url)]
        if redirect_uri and _without_port(redirect_uri) in registered:
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


class Pending(NamedTuple):
    """A request that awaits a person's consent."""

    signed: str
    client: OAuthClientInformationFull
    params: AuthorizationParams
    offers_writing: bool  # Fixed when the request is made, so that a restart cannot grant more than the form showed.
    form: Form


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    def __init__(self, service: Service, gate: Gate, public_url: str) -> None:
        self._grants = service.credentials.grants
        self._signer = service.credentials.signer
        self._writable = service.settings.writable
        self._gate = gate
        self._public_url = public_url

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        if not all(map(_is_safe_redirect, client_info.redirect_uris or ())):
            raise RegistrationError("invalid_redirect_uri", "Use https, http on localhost, or an app's own scheme.")
        stored = client_info.model_dump(mode="json", exclude_none=True)
        if client_info.client_secret:
            # The SDK compares secrets in the clear, so this one is derived when needed rather than stored.
            client_info.client_secret = self._signer.sign("client", client_info.client_id or "")
            stored["client_secret"] = "derived"
        try:
            await in_thread(self._grants.register, client_info.client_id or "", stored)
        except Busy as busy:
            raise RegistrationError("invalid_client_metadata", str(busy)) from None

    async def get_client(self, client_id: str) -> OAuthClientInformationFull | None:
        stored = await in_thread(self._grants.registration, client_id)
        if stored and "client_secret" in stored:
            stored["client_secret"] = self._signer.sign("client", client_id)
        return _Client.model_validate(stored) if stored else None

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        """The request travels in the consent page's URL, signed, so that strangers cannot fill the database."""
        if params.resource and not is_this_server(params.resource, self._public_url):
            raise AuthorizeError("invalid_target", WRONG_RESOURCE)
        if not re.fullmatch("[A-Za-z0-9_-]{43}", params.code_challenge):
            raise AuthorizeError("invalid_request", "code_challenge is not a SHA-256 in unpadded base64url.")
        pending = [client.client_id, params.model_dump(mode="json"), self._writable, time.time() + _CONSENT_SECONDS]
        request = base64.urlsafe_b64encode(json.dumps(pending).encode()).decode()
        if len(request) > _REQUEST_CHARACTERS:
            raise AuthorizeError("invalid_request", "The request is too long.")
        return f"{self._public_url}/consent?" + urlencode(
            {"request": f"{request}.{self._signer.sign('consent form', request)}"}
        )

    async def pending(self, signed: str) -> Pending:
        request, _, signature = signed.partition(".")
        if self._signer.verifies(signature, "consent form", request):
            client_id, fields, offers_writing, expires = json.loads(base64.urlsafe_b64decode(request))
            if expires > time.time() and (client := await self.get_client(client_id)):
                params = AuthorizationParams.model_validate(fields)
                form = Form(digest_of(request), client_id, params.model_dump(mode="json", exclude={"state"}), expires)
                return Pending(signed, client, params, offers_writing, form)
        raise Refusal("This sign-in has expired or is not valid. Start again from your client.")

    async def _grant(self, secret: str, kind: str) -> Grant | None:
        grant = await in_thread(self._grants.by_digest, digest_of(secret), kind)
        return grant if grant and await self._gate.by_id(grant.token_id) else None

    @staticmethod
    def _fields(grant: Grant) -> dict[str, Any]:
        return {"client_id": grant.client_id, "scopes": grant.request["scopes"] or [], "subject": grant.id}

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        grant = await self._grant(authorization_code, grants.CODE)
        if grant is None:
            return None
        fields = {**grant.request, **self._fields(grant), "code": authorization_code, "expires_at": grant.expires}
        return AuthorizationCode.model_validate(fields)

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> RefreshToken | None:
        grant = await self._grant(refresh_token, grants.REFRESH)
        return RefreshToken(token=refresh_token, **self._fields(grant)) if grant else None

    async def load_access_token(self, token: str) -> AccessToken | None:
        grant = await self._grant(token, grants.ACCESS)
        return AccessToken(token=token, **self._fields(grant)) if grant else None

    async def _exchange(self, secret: str) -> OAuthToken:
        issued = await in_thread(self._grants.exchange, secret)
        if issued is None:
            raise TokenError("invalid_grant", "It has already been used.")
        return OAuthToken(access_token=issued[0], refresh_token=issued[1], expires_in=grants.LIFETIMES[grants.ACCESS])

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        return await self._exchange(authorization_code.code)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await self._exchange(refresh_token.token)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await in_thread(self._grants.revoke, token.subject or "")
