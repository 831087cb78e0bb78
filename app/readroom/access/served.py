"""What the last server served, so that `readroom token add` can check paths from anywhere."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace

from readroom.access.facts import fact, set_fact, taking_turns
from readroom.config import Settings
from readroom.storage.state.database import Database

_FOLDERS = "served_folders"
_RULES = "served_rules"


def record_folders(database: Database, folders: Sequence[str]) -> None:
    with taking_turns(database) as connection:
        set_fact(connection, _FOLDERS, json.dumps([os.path.abspath(folder) for folder in folders]))


def recorded_folders(database: Database) -> list[str]:
    with database.transaction() as connection:
        return list(json.loads(fact(connection, _FOLDERS) or "[]"))


def record_rules(database: Database, settings: Settings) -> None:
    with taking_turns(database) as connection:
        set_fact(connection, _RULES, json.dumps([settings.deny, settings.expose, settings.extensions]))


def with_recorded_rules(database: Database, settings: Settings) -> Settings:
    with database.transaction() as connection:
        deny, expose, extensions = map(tuple, json.loads(fact(connection, _RULES) or "[[], [], []]"))
    return replace(settings, deny=deny, expose=expose, extensions=extensions)
