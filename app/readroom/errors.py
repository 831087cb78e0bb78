"""Refusals: failures whose message is safe to show, and says what to do next."""

import errno
import os
import traceback


class Refusal(Exception):
    status = 400


class Denied(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class Outdated(Conflict):
    """Something changed between planning a change and making it, so a new plan may succeed."""


class Stale(Refusal):
    status = 412


class TooLarge(Refusal):
    status = 413


class Unreadable(Refusal):
    status = 422


class VersionRequired(Refusal):
    status = 428


class Busy(Refusal):
    status = 503


class Unavailable(Refusal):
    status = 503


class NoSpace(Refusal):
    status = 507


_MOVED = (Outdated, "it changed on the host during the call. Try again")
_FULL = (NoSpace, "the disk is full. Free some space and try again")
_FORBIDDEN = (Denied, "the server's user lacks permission on the host")
_CAUSES: dict[int | None, tuple[type[Refusal], str]] = {
    errno.EACCES: _FORBIDDEN,
    errno.EPERM: _FORBIDDEN,
    errno.EROFS: (Denied, "the file system is mounted read-only"),
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.ENAMETOOLONG: (Refusal, "a name in the path is too long for the file system"),
    errno.EFBIG: (TooLarge, "the file would be larger than the host allows"),
    errno.EBUSY: (Conflict, "a mount point cannot be moved or removed"),
    errno.ENOENT: _MOVED,
    errno.ENOTDIR: _MOVED,
    errno.ELOOP: _MOVED,
    errno.EEXIST: _MOVED,
    errno.ENOTEMPTY: _MOVED,
}


def explain(error: OSError, attempt: str) -> Refusal:
    """Word an operating system error without its file name, which may be a host path."""
    kind, cause = _CAUSES.get(error.errno, (Unavailable, error.strerror or "input/output error"))
    return kind(f"Could not {attempt}: {cause}.")


class ChildFailure(Exception):
    """An unexpected exception in a child process."""

    def __init__(self, trace: list[str]) -> None:
        super().__init__(trace)
        self.trace = trace


def trace_of(error: BaseException) -> list[str]:
    """Where an exception came from and its type, but not its message, which may quote a file."""
    frames = traceback.extract_tb(error.__traceback__)[-12:]
    return [*(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames), type(error).__name__]
