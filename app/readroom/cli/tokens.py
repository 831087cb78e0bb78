"""The `readroom token` commands that use the state database."""

import argparse
import contextlib
import os
import sys

from readroom.access.owner import Owner
from readroom.access.served import recorded_folders
from readroom.access.signing import digest_of
from readroom.access.tokens import TokenRecord, Tokens
from readroom.cli.served import ServedFolders
from readroom.cli.typed_globs import token_paths
from readroom.config import Settings
from readroom.errors import Refusal
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder
from readroom.units import parse_duration, time_text


def is_the_owners(token: str, settings: Settings, state: StateFolder) -> bool:
    with contextlib.closing(Database(state, settings.database_url)) as database:
        return Owner(state, database).is_current(digest_of(token))


def _served(arguments: argparse.Namespace, settings: Settings, database: Database) -> ServedFolders | None:
    """None if they are not known, or not on this machine."""
    folders = settings.folders if arguments.folders else recorded_folders(database)
    try:
        return ServedFolders(folders, settings.workspace_id) if folders else None
    except Refusal:
        return None


def _add(arguments: argparse.Namespace, settings: Settings, database: Database) -> None:
    seconds = None if arguments.expires is None else parse_duration(arguments.expires)
    paths = token_paths(arguments.path, _served(arguments, settings, database))
    print(Tokens(database).add(arguments.name, arguments.write, paths, seconds))
    if not (settings.state_dir or settings.database_url):
        folders = " ".join(map(os.path.abspath, settings.folders))
        print(f"readroom: This token is for {folders}. For another folder, give --root.", file=sys.stderr)


def _row(record: TokenRecord) -> tuple[str, ...]:
    caller = record.caller
    expiry = "expired" if record.expired else time_text(record.expires) if record.expires else "never"
    access = "write" if caller.may_write else "read"
    return caller.name, access, ",".join(caller.paths) or "all", time_text(record.created), expiry


def _list(tokens: Tokens) -> None:
    rows = [("NAME", "ACCESS", "PATHS", "CREATED", "EXPIRES"), *map(_row, tokens.records())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def manage(arguments: argparse.Namespace, settings: Settings, state: StateFolder) -> None:
    with contextlib.closing(Database(state, settings.database_url)) as database:
        if arguments.action == "add":
            _add(arguments, settings, database)
        elif arguments.action == "revoke":
            Tokens(database).revoke(arguments.name)
            print(f"Revoked {arguments.name}.")
        else:
            _list(Tokens(database))
