"""The served folders' own names. The rules for secrets judge only what lies below the top, and would miss these."""

import os
from collections.abc import Collection
from itertools import pairwise

from readroom.errors import Refusal
from readroom.names import folded
from readroom.policy.secret_names import NESTED, is_secret


def _spellings(folder: str) -> list[list[str]]:
    return [resolve(folder).split("/") for resolve in (os.path.abspath, os.path.realpath)]


def refuse_secret_folder(folder: str, exposed: Collection[str]) -> None:
    """Such as ~/.aws, or a folder inside ~/.gnupg."""
    lifted = {folded(glob.removesuffix("/**").strip("/")) for glob in exposed}
    for names in _spellings(folder):
        for parent, name in pairwise(names):
            holds_secrets = (name.startswith(".") and is_secret(name)) or NESTED.get(folded(name)) == folded(parent)
            if holds_secrets and not {folded(name), "**"} & lifted:
                raise Refusal(
                    f"{folder} is not served, because {name} usually holds credentials. "
                    f"To serve it anyway, add --expose {name}."
                )


def secrets_at_top(folder: str) -> list[str]:
    """The names that are secret because of the folder's own, such as gh in ~/.config."""
    own = {folded(names[-1]) for names in _spellings(folder)}
    return [name for name, parent in NESTED.items() if parent in own]
