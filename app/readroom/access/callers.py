"""The identity that a call runs under."""

from dataclasses import dataclass

OWNER = "owner"


@dataclass(frozen=True)
class Caller:
    id: str  # Names the credential, so that links and open streams end with it.
    name: str
    may_write: bool
    paths: tuple[str, ...] = ()


THE_OWNER = Caller(OWNER, OWNER, may_write=True)
