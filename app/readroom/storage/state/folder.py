"""The state folder: where each kind of state lives, and the owner's token."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from readroom.errors import Refusal, explain
from readroom.policy.rules import OWN_MARK


def new_secret() -> str:
    return "rr_" + secrets.token_urlsafe(32)


def sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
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
        self.uploads = path / f"uploads{OWN_MARK}"
        self.conversions = path / f"conversions{OWN_MARK}"
        self.address = path / f"address{OWN_MARK}"  # Where the last server listened, for `connect` and `health`.
        self._owner_token = path / f"owner-token{OWN_MARK}"

    def exists(self) -> bool:
        return self.versions.is_dir()

    def create(self) -> None:
        try:
            for folder in (self.path, self.versions, self.uploads, self.conversions):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Refusal(
                f"UID {os.getuid()} lacks write access to the state folder {self.path} ({error.strerror}). "
                "Choose another with --state-dir."
            ) from None

    def stored_owner_token(self) -> str | None:
        try:
            return self._owner_token.read_text(encoding="utf-8-sig").strip() or None
        except FileNotFoundError:
            return None

    def owner_token(self) -> str:
        """The stored token, made on first use. Replicas that start together all get the same one."""
        with using_state("keep the owner's token"):
            if not self._owner_token.exists():
                draft = self.path / f"{OWN_MARK}-{secrets.token_hex(8)}"
                with open(draft, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    print(new_secret(), file=file, flush=True)
                    os.fsync(file.fileno())
                with contextlib.suppress(FileExistsError):
                    os.link(draft, self._owner_token)
                draft.unlink()
            token = self.stored_owner_token()
        if token is None:
            raise Refusal(f"{self._owner_token} is empty. Delete it to get a new token.")
        return token
