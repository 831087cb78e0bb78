"""The commands. Each imports what it needs when it runs, so that the small ones start quickly."""

import argparse
import contextlib
import gc
import os
import signal
import sys
from dataclasses import replace

from readroom.access import owner_file
from readroom.cli.clients import snippets
from readroom.cli.options import build_parser, given_options, settings_from
from readroom.config import Settings
from readroom.errors import Refusal, Unavailable
from readroom.policy.served_names import refuse_secret_folder, secrets_at_top
from readroom.storage.state.folder import StateFolder
from readroom.workspace.people.served_folders import ServedFolders
from readroom.workspace.people.typed_globs import exposed_globs

_GIVEN = "The server was given its token in READROOM_TOKEN and keeps no copy. That variable does not hold it here."


def _unused(settings: Settings) -> str:
    subject = f"the state folder {settings.state_path}" if settings.state_dir else " ".join(settings.folders)
    return f"No server has used {subject} yet. Give the served folder with --root, or its state with --state-dir."


def _fitted_to_folders(settings: Settings) -> Settings:
    exposed = exposed_globs(settings.expose, ServedFolders(settings.folders, settings.workspace_id))
    denied = list(settings.deny)
    # Under compose, the workspace's ID is its path outside the container.
    outside = [settings.workspace_id] if os.path.isabs(settings.workspace_id or "") else []
    for folder in filter(None, [*settings.folders, *outside]):
        refuse_secret_folder(folder, exposed)
        denied += ["/" + name for name in secrets_at_top(folder)]
    return replace(settings, expose=exposed, deny=tuple(denied))


def _check(_arguments: argparse.Namespace, settings: Settings) -> None:
    from readroom.cli.check import check

    check(_fitted_to_folders(settings))


def _serve(arguments: argparse.Namespace, settings: Settings) -> None:
    settings = _fitted_to_folders(settings)
    gc.disable()  # Importing makes no garbage, and collecting meanwhile would add a fifth to the start.
    from readroom.server import run

    # uvicorn raises the signal again after a clean shutdown, which should still exit with 0.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        (run.serve_http if arguments.command == "serve" else run.serve_stdio)(settings)


def _addresses(arguments: argparse.Namespace, settings: Settings) -> tuple[str, str]:
    """The local URL and the public one: as given, or else where the workspace's last server listened."""
    local, public = settings.local_url, settings.local_url
    if not {"host", "port"} & set(given_options(arguments)):
        try:
            local, public = StateFolder(settings.state_path).address.read_text().split()
        except (OSError, ValueError):
            if not settings.public_url:
                print(f"readroom: {_unused(settings)} Assuming {local}.", file=sys.stderr)
    return local, settings.public_url or public


def _connect(arguments: argparse.Namespace, settings: Settings) -> None:
    for name, snippet in snippets(_addresses(arguments, settings)[1]).items():
        if arguments.client is None:
            print(f"# {name}: {snippet.where}\n{snippet.text}\n")
        elif arguments.client == name:
            print(snippet.where, file=sys.stderr)
            print(snippet.text)


def _health(arguments: argparse.Namespace, settings: Settings) -> None:
    from http.client import HTTPConnection, HTTPException

    url = _addresses(arguments, settings)[0]
    try:
        with contextlib.closing(HTTPConnection(url.removeprefix("http://"), timeout=5)) as connection:
            connection.request("GET", "/healthz")
            status = connection.getresponse().status
    except (OSError, HTTPException):
        raise Unavailable(f"No server answers at {url}.") from None
    if status != 200:
        raise Unavailable(f"The server at {url} cannot reach its workspace or its state (HTTP {status}).")
    print("ok")


def _owner_token(settings: Settings, state: StateFolder) -> str:
    """READROOM_TOKEN counts only if a server took it as the owner's, since clients keep their own tokens there."""
    if stored := owner_file.require(state):
        return stored
    if not (settings.database_url or state.database.exists()):
        raise Refusal(_GIVEN if state.exists() else _unused(settings))
    from readroom.cli import tokens

    if settings.owner_token and tokens.is_the_owners(settings.owner_token, settings, state):
        return settings.owner_token
    raise Refusal(_GIVEN)


def _used_state(settings: Settings, *, may_create: bool = False) -> StateFolder:
    state = StateFolder(settings.state_path)
    if not state.exists() and not settings.database_url:
        # A state that is named outright may be set up before its first server starts.
        if not (settings.state_dir and may_create):
            raise Refusal(_unused(settings))
        print(f"readroom: {_unused(settings)} Creating it.", file=sys.stderr)
        state.create()
    return state


def _token(arguments: argparse.Namespace, settings: Settings) -> None:
    if arguments.action == "owner" and not arguments.replace:
        print(_owner_token(settings, StateFolder(settings.state_path)))
        return
    state = _used_state(settings, may_create=arguments.action == "add")
    if arguments.action == "owner" and not state.exists():
        raise Refusal(_unused(settings))  # The new token is kept there, where the servers look for it.
    from readroom.access.credentials import Credentials
    from readroom.cli import tokens
    from readroom.storage.state.database import Database

    with contextlib.closing(Database(state, settings.database_url)) as database:
        if arguments.action == "add":
            from readroom.cli import new_token

            new_token.add(arguments, settings, database, arguments.client and _addresses(arguments, settings)[1])
        else:
            tokens.ACTIONS[arguments.action](arguments, Credentials(state, database, None))


def _reads(arguments: argparse.Namespace, settings: Settings) -> None:
    from readroom.cli.reads import print_reads
    from readroom.storage.state.database import Database

    with contextlib.closing(Database(_used_state(settings), settings.database_url)) as database:
        print_reads(arguments, database)


_COMMANDS = {
    "serve": _serve,
    "stdio": _serve,
    "check": _check,
    "connect": _connect,
    "health": _health,
    "token": _token,
    "reads": _reads,
}


def main() -> None:
    try:
        arguments = build_parser().parse_args()
        _COMMANDS[arguments.command](arguments, settings_from(arguments))
    except Refusal as refusal:
        sys.exit(f"readroom: {refusal}")
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        sys.exit(1)
