"""Why a file, or a part of one, was not searched. Each reason reads as a noun that can be counted."""

from collections.abc import Iterable

from readroom.errors import TooLarge, Unavailable, Unreadable
from readroom.formats.text.blocks import Binary
from readroom.workspace.tree.walk import UNREADABLE

BINARY = "binary file"
TOO_LARGE = "oversized file"
DOCUMENT = "document"
FAILED = "failed conversion"
UNFOLLOWED = "link"
UNEDITABLE = "matching but uneditable file"  # Its match may lie across a pending change.
UNFINISHED = "unfinished file"  # The time ran out on the way from its end to its start.

# Failures are kept in the cache of conversions as words, so words are all there is to go by.
_BY_WORDS = {
    "encrypted": "encrypted file",
    "cut short": "truncated file",
    "damaged": "damaged file",
    "stopped after": "timed-out conversion",
    "containers already": "too deeply nested file",
    "converter failed": FAILED,
    "OCR failed": "failed OCR page",
    "winmail.dat": "winmail.dat attachment",
}


class NotPlainText(Unreadable):
    pass


def _by_words(words: str) -> str | None:
    return next((reason for sign, reason in _BY_WORDS.items() if sign in words), None)


def reason_for(error: Exception) -> str:
    if isinstance(error, Binary):
        return BINARY
    if isinstance(error, NotPlainText):
        return DOCUMENT
    if isinstance(error, Unavailable) and "crashed" in str(error):
        return FAILED
    cause = str(error).partition(" cannot be read: ")[2]  # Without the file's name.
    return _by_words(cause) or (TOO_LARGE if isinstance(error, TooLarge | MemoryError) else UNREADABLE)


def reasons_in(left_out: Iterable[str]) -> list[str]:
    """For the faults among what a text leaves out. Pictures and the like are none."""
    return [reason for reason in map(_by_words, left_out) if reason]
