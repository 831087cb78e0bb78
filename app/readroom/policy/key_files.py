"""Files named like keys. Most are, and not every key has a shape that could be masked, but some hold no secret."""

import re

from readroom.limits import MB
from readroom.policy.secret_values import find_secrets

JUDGED_BYTES = 4 * MB
_ZIP = b"PK\x03\x04"  # As Keynote saves a presentation.
_LABEL = re.compile(rb"-----BEGIN ([^-\n]{1,60})-----")
_PUBLIC = re.compile(rb".*(CERTIFICATE( REQUEST)?|PUBLIC KEY( BLOCK)?|CRL|PARAMETERS|SIGNATURE)")


def is_harmless(start: bytes) -> bool:
    """`start` is a file's first JUDGED_BYTES."""
    if start.startswith(_ZIP):
        return True
    labels = _LABEL.findall(start)
    return (
        bool(labels) and len(start) < JUDGED_BYTES and all(map(_PUBLIC.fullmatch, labels)) and not find_secrets(start)
    )
