"""Text with its secret values masked. Only what is read is looked through, so a page of a log does not scan the log."""

import re
from collections.abc import Iterable, Iterator

from readroom.formats.text.blocks import BLOCK, Text
from readroom.limits import MB
from readroom.policy.secret_values import MASK, REACH, Secret, find_secrets
from readroom.processes.event_loop import leave_loop
from readroom.processes.queues import check_wanted

MASK_TEXT = MASK.decode()
_WIDEST_CHARACTER = 4
_UNIT_BYTES = {"utf-16": 2, "utf-32": 4}
# A value of several lines, such as a private key, has a mask on each.
_MASKED_VALUE = re.compile(rf"{re.escape(MASK_TEXT)}(?:[ \t]*[\r\n]\W*{re.escape(MASK_TEXT)})*")


def masked(data: bytes, secrets: Iterable[Secret], start: int = 0, end: int | None = None) -> bytes:
    """A slice of `data`. A value's mask is in the slice where the value starts, so that slices add up."""
    parts, position = [], start
    for secret in secrets:
        if secret.start >= start:
            parts += [data[position : secret.start], MASK]
        position = secret.end
    return b"".join([*parts, data[position:end]])


def count_masks(text: str) -> int:
    return len(_MASKED_VALUE.findall(text))


class MaskedText(Text):
    has_masked = False  # Whether any block that was read had a secret.

    def block(self, offset: int, length: int = BLOCK) -> tuple[bytes, int]:
        # An offset may come from a caller, and wide text that is read from inside a character has no known shapes.
        offset -= (offset - self.start) % _UNIT_BYTES.get(self.layout.encoding.codec[:6], 1)
        data, end = self._decoded(offset, length)
        if (offset, end) in self.layout.clean:
            return data, end
        window, first, last = self._surroundings(offset, end, data)
        secrets = [secret for secret in find_secrets(window, leave_loop) if secret.start < last and secret.end > first]
        if not secrets:
            if length == BLOCK:
                self.layout.clean.add((offset, end))
            return data, end
        self.has_masked = True
        data, encoding = masked(window, secrets, first, last), self.layout.encoding
        if encoding.extends_ascii and encoding.codec != "utf-8":
            data = data.decode(encoding.codec, "replace").encode()
        return data, end

    def _surroundings(self, offset: int, end: int, data: bytes) -> tuple[bytes, int, int]:
        """A block with all that can bear on it, and where the block is in that."""
        encoding = self.layout.encoding
        # The stored bytes are judged wherever they can be, so that a wrong `encoding` cannot garble a setting's name.
        reach = REACH if encoding.extends_ascii else REACH * _WIDEST_CHARACTER
        start, stop = max(offset - reach, self.start), min(end + reach, self.size)
        if encoding.extends_ascii:
            return self.read(start, stop - start), offset - start, end - start
        before, after = (
            self.read(first, last - first).decode(encoding.codec, "replace").encode()
            for first, last in ((start, offset), (end, stop))
        )
        return before + data + after, len(before), len(before) + len(data)

    def secrets(self) -> Iterator[tuple[int, str]]:
        """The line and kind of each secret value. This reads the whole text."""
        line, offset = 1, self.start
        while offset < self.size:
            check_wanted()
            data, end = self._decoded(offset, MB)
            window, position, last = self._surroundings(offset, end, data)
            for secret in find_secrets(window, leave_loop):
                if position <= secret.start < last and not secret.continues:
                    line, position = line + window.count(self.newline, position, secret.start), secret.start
                    yield line, secret.kind
            line, offset = line + window.count(self.newline, position, last), end
