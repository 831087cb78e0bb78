"""The state folder: where each kind of state lives."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from readroom.errors import Refusal, explain
from readroom.policy.rules import OWN_MARK
from readroom.storage import streams


def sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        streams.flush(descriptor)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def using_state(attempt: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise explain(error, f"{attempt} in the server's state folder") from None


class StateFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / f"database{OWN_MARK}"
        self.lock = path / f"lock{OWN_MARK}"
        self.versions = path / f"versions{OWN_MARK}"
        self.deleted = path / f"deleted{OWN_MARK}"
        self.maintainer = path / f"maintainer{OWN_MARK}"
        self.servers = path / f"servers{OWN_MARK}"  # The retention that each running server wants.
        self.uploads = path / f"uploads{OWN_MARK}"
        self.conversions = path / f"conversions{OWN_MARK}"
        self.address = path / f"address{OWN_MARK}"  # Where the last server listened, for `connect` and `health`.
        self.owner_token = path / f"owner-token{OWN_MARK}"

    def exists(self) -> bool:
        return self.versions.is_dir()

    def create(self) -> None:
        try:
            for folder in (self.path, self.versions, self.deleted, self.servers, self.uploads, self.conversions):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Refusal(
                f"UID {os.getuid()} lacks write access to the state folder {self.path} ({error.strerror}). "
                "Choose another with --state-dir."
            ) from None
