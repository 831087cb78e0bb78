"""The content that an S/MIME signature wraps (RFC 5652). The signature is not checked."""

from collections.abc import Iterator
from itertools import islice

_SIGNED_DATA = bytes.fromhex("2a864886f70d010702")
_DATA = bytes.fromhex("2a864886f70d010701")
_OCTETS, _IDENTIFIER, _CONSTRUCTED = 0x04, 0x06, 0x20


def signed_content(data: bytes) -> bytes | None:
    """None if `data` is anything else, such as encrypted content."""
    values = _primitive_values(data)
    if list(islice(values, 1)) != [(_IDENTIFIER, _SIGNED_DATA)] or (_IDENTIFIER, _DATA) not in values:
        return None
    parts = []
    for tag, value in values:
        if tag != _OCTETS:
            break
        parts.append(value)
    return b"".join(parts) or None


def _primitive_values(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The leaves of a BER encoding, in order."""
    position = 0
    while position + 2 <= len(data):
        tag, size = data[position : position + 2]
        position += 2
        if size >= 0x80:
            end = position + size - 0x80
            size, position = int.from_bytes(data[position:end]), end
        if not tag & _CONSTRUCTED:
            yield tag, data[position : position + size]
            position += size
