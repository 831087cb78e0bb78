"""Where a client may have a person sent back to."""

from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl

from readroom.config import LOOPBACK_NAMES

UNSAFE_REDIRECT = "Use https, http on localhost, or an app's own scheme."
_UNSAFE_SCHEMES = ("javascript", "data", "vbscript", "file", "blob", "about")


def _is_local(url: AnyUrl) -> bool:
    return url.scheme == "http" and (url.host or "").strip("[]") in LOOPBACK_NAMES


def is_safe_redirect(url: AnyUrl) -> bool:
    """https, a port on the person's own machine, or an app's own scheme."""
    return (
        url.scheme not in _UNSAFE_SCHEMES
        and (url.scheme != "http" or _is_local(url))
        and not (url.fragment or url.username or url.password)
    )


def _without_port(url: AnyUrl) -> tuple[str | None, ...]:
    return url.scheme, url.username, url.password, url.host, url.path, url.query, url.fragment


class Client(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """Rights come from the person, not from scopes, so a client that asks for some by habit is not turned away."""
        return requested_scope.split() if requested_scope else None

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A desktop client listens on whichever port is free (RFC 8252, section 7.3)."""
        registered = [_without_port(url) for url in self.redirect_uris or () if _is_local(url)]
        if redirect_uri and _without_port(redirect_uri) in registered:
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)
