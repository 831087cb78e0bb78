"""`readroom token add`."""

import argparse
import os
import sys
from dataclasses import replace

from readroom.access.callers import Caller
from readroom.access.served import recorded_folders, with_recorded_rules
from readroom.access.tokens import Tokens, check_name
from readroom.cli.clients import snippets
from readroom.cli.tables import print_table
from readroom.config import Settings
from readroom.errors import Refusal
from readroom.names import shown
from readroom.storage.state.database import Database
from readroom.units import counted, parse_duration
from readroom.workspace.people.reach import HIDDEN, READ, WRITE, Part, reach_of
from readroom.workspace.people.served_folders import ServedFolders
from readroom.workspace.people.typed_globs import TypedRights
from readroom.workspace.served import owners_view


def _tell(message: str) -> None:
    print(f"readroom: {message}", file=sys.stderr)


def _served(settings: Settings) -> ServedFolders | None:
    """None if they are not known, or not on this machine."""
    try:
        return ServedFolders(settings.folders, settings.workspace_id) if settings.folders else None
    except Refusal:
        return None


def _row(part: Part) -> tuple[str, ...]:
    files = counted(part.files, "file")
    if part.is_some:
        return part.access, f"{files} in {shown(part.path) or '.'}/", ""
    return part.access, shown(part.path), files if part.path.endswith("/") else ""


def _print_reach(settings: Settings, wanted: Caller) -> None:
    reach = reach_of(owners_view(settings), wanted)
    print_table(list(map(_row, reach.parts)))
    if reach.unlisted:
        print(f"and {reach.unlisted} more")
    files = reach.files
    seen = counted(files[READ] + files[WRITE], "file")
    print(f"{wanted.name} would see {seen} and could change {files[WRITE]}, with {files[HIDDEN]} hidden.")
    if not reach.is_complete:
        print("The time ran out, so this covers only the first part of the workspace.")
    print("No token was made.")


def add(arguments: argparse.Namespace, settings: Settings, database: Database, url: str | None) -> None:
    """With a `url`, print the chosen client's configuration in place of the bare token."""
    check_name(arguments.name)
    seconds = None if arguments.expires is None else parse_duration(arguments.expires)
    as_served = settings if arguments.folders else replace(settings, folders=tuple(recorded_folders(database)))
    served = _served(as_served)
    rights = TypedRights(served)
    wanted = rights.caller(arguments.name, arguments.write, arguments.path, arguments.deny, arguments.write_path)
    for note in rights.notes:
        _tell(note)
    if arguments.dry_run:
        if served is None:
            raise Refusal("The served folders cannot be seen from here. Give them with --root.")
        _print_reach(with_recorded_rules(database, as_served), wanted)
        return
    token = Tokens(database).add(wanted, seconds)
    if url:
        snippet = snippets(url, token)[arguments.client]
        print(snippet.where, file=sys.stderr)
        print(snippet.text)
    else:
        print(token)
    if not (settings.state_dir or settings.database_url):
        _tell(f"This token is for {' '.join(map(os.path.abspath, settings.folders))}. For another folder, give --root.")
