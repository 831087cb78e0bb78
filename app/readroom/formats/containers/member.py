"""What a container holds."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple


class Member(NamedTuple):
    """A file or folder in a container. Folders that the container only implies are not members."""

    path: str  # Relative, with "/", unique in its container, and without an empty name, ".", ".." or NUL.
    size: int
    modified: float | None
    # To be called before the iteration moves on. Only an empty read means the end: a short one may precede a refusal.
    open: Callable[[], BinaryIO]
    is_folder: bool = False
    # The path that the container gave it, if another member has that. A rule that hides that path must hide this too.
    displaced_from: str | None = None


# The path by which a container's own text names a member. None for one that is not to be named.
PathOf = Callable[[Member], str | None]


def own_path(member: Member) -> str:
    return member.path
