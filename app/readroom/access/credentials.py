"""All that the state holds about who may call: the owner's token, people's tokens, grants and the signing key."""

from collections.abc import Sequence

from readroom.access import served
from readroom.access.grants import Grants
from readroom.access.owner import Owner
from readroom.access.people import People
from readroom.access.signing import Signer
from readroom.access.tokens import Tokens
from readroom.access.usage import Usage
from readroom.config import Settings
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder


class Credentials:
    def __init__(self, state: StateFolder, database: Database, given_owner_token: str | None) -> None:
        self.signer = Signer(database.signing_key)
        self.owner = Owner(state, database)
        self.tokens = Tokens(database)
        self.grants = Grants(database)
        self.people = People(database, self.owner, self.tokens, self.grants)
        self.usage = Usage(database)
        self._database = database
        self._owner_token = given_owner_token

    def start_serving(self, folders: Sequence[str]) -> None:
        """This may end an earlier owner's token, so it comes after all that can stop a start."""
        self._owner_token = self.owner.settle(self._owner_token)
        self.tokens.end_expired()
        served.record_folders(self._database, folders)

    def record_rules(self, settings: Settings) -> None:
        served.record_rules(self._database, settings)

    def owner_token(self) -> str:
        """A worker is given the one that its supervisor settled on."""
        return self._owner_token or self.owner.settle(None)
