"""Which folders the last server served, so that `readroom token add` can check paths from anywhere."""

import json
import os
from collections.abc import Sequence

from readroom.access.facts import fact, set_fact, taking_turns
from readroom.storage.state.database import Database

_FOLDERS = "served_folders"


def record_folders(database: Database, folders: Sequence[str]) -> None:
    with taking_turns(database) as connection:
        set_fact(connection, _FOLDERS, json.dumps([os.path.abspath(folder) for folder in folders]))


def recorded_folders(database: Database) -> list[str]:
    with database.transaction() as connection:
        return list(json.loads(fact(connection, _FOLDERS) or "[]"))
