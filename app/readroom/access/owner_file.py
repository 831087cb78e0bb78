"""The file in the state folder that holds the owner's token, unless that was given in READROOM_TOKEN."""

import contextlib
import os
import secrets
from pathlib import Path

from readroom.access.signing import new_owner_secret
from readroom.errors import Refusal
from readroom.policy.rules import OWN_MARK
from readroom.storage import streams
from readroom.storage.state.folder import StateFolder, sync_folder, using_state


def _token_in(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace").strip()


def read(state: StateFolder) -> str | None:
    with using_state("read the owner's token"):
        try:
            return _token_in(state.owner_token)
        except FileNotFoundError:
            return None


def require(state: StateFolder) -> str | None:
    """As `read`, for a caller that is going to use the token."""
    token = read(state)
    if token == "":
        raise Refusal(f"{state.owner_token} is empty. Delete it to get a new token.")
    return token


def make(state: StateFolder) -> str:
    token, draft = new_owner_secret(), state.path / f"{OWN_MARK}-{secrets.token_hex(8)}"
    with using_state("keep the owner's token"):
        with open(draft, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            print(token, file=file, flush=True)
            streams.flush(file.fileno())
        draft.replace(state.owner_token)
        sync_folder(state.path)
    return token


def remove(state: StateFolder) -> None:
    with using_state("remove the replaced owner's token"):
        state.owner_token.unlink()


def is_kept_beside(state: StateFolder, token: str) -> bool:
    """Whether this user's state folder for another workspace has it as the owner's."""
    for folder in _siblings(state):
        path = StateFolder(folder).owner_token
        with contextlib.suppress(OSError):
            if path.is_file() and path.stat().st_uid == os.getuid() and _token_in(path) == token:
                return True
    return False


def _siblings(state: StateFolder) -> list[Path]:
    try:
        return list(state.path.parent.iterdir())
    except OSError:
        return []
