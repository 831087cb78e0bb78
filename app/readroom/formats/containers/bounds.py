"""The limits on what a container may expand to."""

from readroom import limits
from readroom.errors import TooLarge
from readroom.units import size_text


def check_size(size: int) -> None:
    if size > limits.MEMBER_BYTES:
        raise TooLarge(f"it expands to over {size_text(limits.MEMBER_BYTES)}")


def check_growth(packed_size: int, count: int, size: int) -> None:
    """`count` and `size` are of the members so far."""
    if count > limits.CONTAINER_MEMBERS:
        raise TooLarge(f"it has over {limits.CONTAINER_MEMBERS:,} members")
    if size > max(limits.ANY_RATIO_BYTES, packed_size * limits.CONTAINER_RATIO):
        raise TooLarge(f"it expands to over {limits.CONTAINER_RATIO:,} times its size")
