"""The commands. Each imports what it needs when it runs, so that the small ones start quickly."""

import argparse
import contextlib
import gc
import os
import signal
import sys

from readroom.access import owner
from readroom.cli.clients import snippets
from readroom.cli.options import build_parser, given_options, settings_from
from readroom.config import Settings, glob_list
from readroom.errors import Refusal, Unavailable
from readroom.policy.globs import is_literal
from readroom.storage.state.folder import StateFolder, using_state
from readroom.units import parse_duration, time_text


def _unused(settings: Settings) -> str:
    subject = f"the state folder {settings.state_path}" if settings.state_dir else " ".join(settings.folders)
    return f"No server has used {subject} yet. Give the served folder with --root, or its state with --state-dir."


def _serve(arguments: argparse.Namespace, settings: Settings) -> None:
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


def _token(arguments: argparse.Namespace, settings: Settings) -> None:
    state = StateFolder(settings.state_path)
    if arguments.action == "owner":
        with using_state("read the owner's token"):
            token = settings.owner_token or owner.stored_token(state)
        if token is None:
            raise Refusal("The server was given its token in READROOM_TOKEN." if state.exists() else _unused(settings))
        print(token)
        return
    if not state.exists():
        # A state that is named outright may be set up before its first server starts.
        if not (settings.database_url or (settings.state_dir and arguments.action == "add")):
            raise Refusal(_unused(settings))
        if not settings.database_url:
            print(f"readroom: {_unused(settings)} Creating it.", file=sys.stderr)
            state.create()
    _manage_tokens(arguments, settings, state)


def _manage_tokens(arguments: argparse.Namespace, settings: Settings, state: StateFolder) -> None:
    from readroom.access.tokens import Tokens
    from readroom.storage.state.database import Database

    with contextlib.closing(Database(state, settings.database_url)) as database:
        tokens = Tokens(database)
        if arguments.action == "add":
            paths = [glob + "**" * glob.endswith("/") for text in arguments.path for glob in glob_list(text)]
            for name in (glob for glob in paths if "/" not in glob and is_literal(glob)):
                print(f"readroom: {name} matches at any depth. For the top one only, give /{name}.", file=sys.stderr)
            seconds = None if arguments.expires is None else parse_duration(arguments.expires)
            print(tokens.add(arguments.name, arguments.write, paths, seconds))
            if not (settings.state_dir or settings.database_url):
                folders = " ".join(map(os.path.abspath, settings.folders))
                print(f"readroom: This token is for {folders}. For another folder, give --root.", file=sys.stderr)
        elif arguments.action == "revoke":
            tokens.revoke(arguments.name)
            print(f"Revoked {arguments.name}.")
        else:
            rows = [("NAME", "ACCESS", "PATHS", "CREATED", "EXPIRES")]
            for record in tokens.records():
                expiry = "expired" if record.expired else time_text(record.expires) if record.expires else "never"
                access = "write" if record.caller.may_write else "read"
                rows.append(
                    (
                        record.caller.name,
                        access,
                        ",".join(record.caller.paths) or "all",
                        time_text(record.created),
                        expiry,
                    )
                )
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            for row in rows:
                print("  ".join(map(str.ljust, row, widths)).rstrip())


_COMMANDS = {"serve": _serve, "stdio": _serve, "connect": _connect, "health": _health, "token": _token}


def main() -> None:
    try:
        arguments = build_parser().parse_args()
        _COMMANDS[arguments.command](arguments, settings_from(arguments))
    except Refusal as refusal:
        sys.exit(f"readroom: {refusal}")
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        sys.exit(1)
