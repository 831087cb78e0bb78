"""All that the state holds about who may call: the owner's token, people's tokens, grants and the signing key."""

from readroom.access import owner
from readroom.access.grants import Grants
from readroom.access.signing import Signer, digest_of
from readroom.access.tokens import Tokens
from readroom.errors import Refusal
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder


class Credentials:
    def __init__(self, state: StateFolder, database: Database, given_owner_token: str | None) -> None:
        self.signer = Signer(database.signing_key)
        self.tokens = Tokens(database)
        self.grants = Grants(database)
        self._state = state
        self._given = given_owner_token

    def owner_token(self) -> str:
        # Clients read the same variable, so a shell may well hold a limited token in it.
        if self._given and (person := self.tokens.by_digest(digest_of(self._given))):
            raise Refusal(f"READROOM_TOKEN holds the token of {person.name}, who would become the owner. Unset it.")
        return self._given or owner.made_token(self._state)
