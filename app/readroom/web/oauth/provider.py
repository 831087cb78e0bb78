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

from readroom.access import grants
from readroom.access.gate import Gate
from readroom.access.grants import Form, Grant, Issued
from readroom.access.signing import digest_of
from readroom.errors import Busy, Refusal
from readroom.service import Service
from readroom.web.oauth.clients import UNSAFE_REDIRECT, Client, is_safe_redirect
from readroom.web.oauth.resources import WRONG_RESOURCE, is_this_server
from readroom.web.oauth.threads import in_thread

_CONSENT_SECONDS = 900
_REQUEST_CHARACTERS = 9000  # It travels in a URL, which must fit a proxy's buffers.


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
        self.consent_url = f"{public_url}/consent"

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        if not all(map(is_safe_redirect, client_info.redirect_uris or ())):
            raise RegistrationError("invalid_redirect_uri", UNSAFE_REDIRECT)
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
        return Client.model_validate(stored) if stored else None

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
        return f"{self.consent_url}?" + urlencode(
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

    def _successors(self, secret: str) -> Issued:
        """They have the form of every other token, by which masking and the settings know one."""
        signatures = (bytes.fromhex(self._signer.sign(kind, secret)) for kind in (grants.ACCESS, grants.REFRESH))
        return Issued(*("rr_" + base64.urlsafe_b64encode(signature).decode().rstrip("=") for signature in signatures))

    async def _exchange(self, secret: str) -> OAuthToken:
        issued = await in_thread(self._grants.exchange, secret, self._successors)
        if issued is None:
            raise TokenError("invalid_grant", "It has already been used.")
        return OAuthToken(**issued._asdict(), expires_in=grants.LIFETIMES[grants.ACCESS])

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
