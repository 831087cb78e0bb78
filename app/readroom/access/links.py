"""Signed links: one caller's right to one method on one path, for a few minutes."""

import time
from urllib.parse import parse_qsl, quote, urlencode

from readroom import limits
from readroom.access.callers import Caller
from readroom.access.signing import Signer


def make_link(signer: Signer, base_url: str, caller: Caller, method: str, path: str) -> str:
    expires = str(int(time.time()) + limits.LINK_SECONDS)
    signature = signer.sign("link", caller.id, method, path, expires)
    return f"{base_url}/files/{quote(path)}?{urlencode({'by': caller.id, 'expires': expires, 'signature': signature})}"


def link_maker(signer: Signer, method: str, path: str, query: str) -> str | None:
    """The ID of the caller who made the link, if it is good for this request."""
    fields = dict(parse_qsl(query))
    by, expires = fields.get("by", ""), fields.get("expires", "")
    signed = signer.verifies(
        fields.get("signature", ""), "link", by, "GET" if method == "HEAD" else method, path, expires
    )
    # One that expires too far ahead was made before the clock was set back.
    return by if signed and 0 < int(expires) - time.time() < 2 * limits.LINK_SECONDS else None
