"""Refusals in words for a person. The lower layers word theirs for a model, with the names of tools and arguments."""

from readroom.errors import (
    Busy,
    Conflict,
    Denied,
    NoSpace,
    NotFound,
    Refusal,
    Stale,
    TooLarge,
    Unavailable,
    Unreadable,
    VersionRequired,
)
from readroom.names import shown
from readroom.units import clipped
from readroom.workspace.search import skips

_BY_KIND: dict[type[Refusal], str] = {
    Denied: "Your token's rights or the server's rules, such as those on secrets, keep you from {}.",
    NotFound: "The server cannot find {}. It may have been moved or deleted.",
    Conflict: "Something else is in the way of {}. Nothing was changed.",
    Stale: "Someone has changed {} in the meantime. Nothing was changed.",
    VersionRequired: "Someone has made {} in the meantime. Nothing was changed.",
    TooLarge: "This server's limits are too low for {}.",
    NoSpace: "The server's disk is full. Nothing was changed.",
    Busy: "The server is busy. Try again in a moment.",
    Unavailable: "The server could not finish this. Try again in a moment.",
}


class Explained(Refusal):
    """One that is already worded for a person."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def quoted(path: str) -> str:
    return f"“{clipped(shown(path), 300)}”"


def explained(refusal: Refusal, path: str | None, if_invalid: str, *, is_change: bool) -> Refusal:
    """Of the same kind, which is what the log records."""
    if isinstance(refusal, Explained):
        return refusal
    subject = quoted(path) if path else "that"
    if isinstance(refusal, Unreadable):
        return Unreadable(f"The server cannot read {subject} ({skips.reason_for(refusal)}).")
    if is_change and isinstance(refusal, Denied):
        return Denied(f"You may not change {subject}. The server's owner decides who may.")
    for kind, words in _BY_KIND.items():
        if isinstance(refusal, kind):
            return kind(words.format(subject))
    return Refusal(if_invalid)
