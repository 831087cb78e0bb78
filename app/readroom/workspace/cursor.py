"""Where a paged call goes on. A cursor holds its own position, so any worker or replica can take it."""

import os
import re
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from readroom import limits
from readroom.errors import Refusal


class Cursor(NamedTuple):
    """The first thing that a result did not show: some numbers, then a path."""

    numbers: tuple[int, ...]
    path: str

    def __str__(self) -> str:
        return ":".join([*map(str, self.numbers), quote(os.fsencode(self.path))])

    @classmethod
    def parse(cls, text: str, count: int) -> "Cursor":
        *numbers, path = text.split(":")
        if (
            len(numbers) != count
            or len(text) > 4 * limits.PATH_BYTES
            or not all(re.fullmatch("-?[0-9]{1,19}", n) for n in numbers)
        ):
            raise Refusal(
                "The cursor does not belong to this call. Pass the one from `next` unchanged, or leave it out."
            )
        return cls(tuple(map(int, numbers)), os.fsdecode(unquote_to_bytes(path)))

    def names_below(self, start: str) -> list[str]:
        if start and not (self.path + "/").startswith(start + "/"):
            raise Refusal("The cursor belongs to another path. Repeat the call with the same arguments.")
        return self.path.split("/")[len(start.split("/")) if start else 0 :]
