"""The owner's token, as the state folder keeps it."""

import contextlib
import os
import secrets

from readroom.access.signing import new_secret
from readroom.errors import Refusal
from readroom.policy.rules import OWN_MARK
from readroom.storage.state.folder import StateFolder, using_state


def stored_token(state: StateFolder) -> str | None:
    try:
        return state.owner_token.read_text(encoding="utf-8-sig").strip() or None
    except FileNotFoundError:
        return None


def made_token(state: StateFolder) -> str:
    """The stored token, made on first use. Replicas that start together all get the same one."""
    with using_state("keep the owner's token"):
        if not state.owner_token.exists():
            draft = state.path / f"{OWN_MARK}-{secrets.token_hex(8)}"
            with open(draft, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                print(new_secret(), file=file, flush=True)
                os.fsync(file.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft, state.owner_token)
            draft.unlink()
        token = stored_token(state)
    if token is None:
        raise Refusal(f"{state.owner_token} is empty. Delete it to get a new token.")
    return token
