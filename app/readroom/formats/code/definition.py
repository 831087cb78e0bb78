"""An entry of an outline."""

from typing import NamedTuple

SIGNATURE_CHARACTERS = 200


class Definition(NamedTuple):
    depth: int
    first_line: int
    last_line: int
    name: str
    signature: str
