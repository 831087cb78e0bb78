"""The identity that a call runs under."""

from dataclasses import dataclass

from readroom.errors import Denied

OWNER = "owner"
HOST = "host"  # The history's name for whoever changes files outside readroom.


@dataclass(frozen=True)
class Caller:
    id: str  # Names the credential, so that links and open streams end with it.
    name: str
    may_write: bool
    paths: tuple[str, ...] = ()
    denied: tuple[str, ...] = ()
    write_paths: tuple[str, ...] = ()
    acts_for: str | None = None  # Of an OAuth client: the ID of the token that let it in.
    client: str = ""  # The name that such a client gave itself.

    @property
    def is_owner(self) -> bool:
        """The owner in person, and not a client that the owner let in."""
        return self.name == OWNER and self.acts_for is None

    @property
    def sees_everything(self) -> bool:
        return not (self.paths or self.denied)


THE_OWNER = Caller(OWNER, OWNER, may_write=True)


def require_owner(caller: Caller, wish: str) -> None:
    if not caller.is_owner:
        raise Denied(f"Only the owner's own token may {wish}.")
