"""Telling whether a file is still the one that an earlier page came from.

No hash of the stored bytes goes into a fingerprint, since that would let a caller try guesses at a masked value.
"""

import zlib
from typing import NamedTuple, Self

from readroom.formats.text.blocks import Text
from readroom.workspace.content import Content

_ANCHOR_BYTES = 1024
_BITS = 0xFFFFFF


def anchor(text: Text, offset: int) -> int:
    """A checksum of the text's start, and of what comes just before an offset."""
    length = min(_ANCHOR_BYTES, offset - text.start)
    if length <= 0:
        return 0
    return zlib.crc32(text.block(text.start, length)[0] + text.block(offset - length, length)[0]) & _BITS


def _moment(content: Content) -> int:
    status = content.file.origin
    return zlib.crc32(b"%d %d %d" % (status.st_ino, status.st_size, status.st_ctime_ns)) & _BITS


class Fingerprint(NamedTuple):
    moment: int
    size: int = 0  # These two are only for text that can grow.
    anchor: int = 0

    @classmethod
    def of(cls, content: Content) -> Self:
        if content.converted_from:
            return cls(_moment(content))
        return cls(_moment(content), content.text.size, anchor(content.text, content.text.size))

    def still_fits(self, content: Content) -> bool:
        """True too if the file has only grown at its end, as a log does."""
        if self.moment == _moment(content):
            return True
        return 0 < self.size < content.text.size and self.anchor == anchor(content.text, self.size)
