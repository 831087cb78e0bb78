"""Digests of secrets, and signatures made with the key in the state database."""

import hashlib
import hmac
import json
import re
import secrets


def new_secret() -> str:
    return "rr_" + secrets.token_urlsafe(32)


def new_owner_secret() -> str:
    """Its form differs, so that it may be given to a server in READROOM_TOKEN while the others may not."""
    return "rr_owner_" + secrets.token_urlsafe(32)


def looks_issued(token: str) -> bool:
    """Whether `new_secret` could have made it."""
    return re.fullmatch("rr_[A-Za-z0-9_-]{43}", token) is not None


def digest_of(secret: str) -> str:
    """A fast hash is enough: the secrets that are stored this way have 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Signer:
    def __init__(self, key: bytes) -> None:
        self._key = key

    def sign(self, purpose: str, *parts: str) -> str:
        return hmac.new(self._key, json.dumps([purpose, *parts]).encode(), hashlib.sha256).hexdigest()

    def verifies(self, signature: str, purpose: str, *parts: str) -> bool:
        return hmac.compare_digest(signature.encode(errors="replace"), self.sign(purpose, *parts).encode())
