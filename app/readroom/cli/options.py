"""The command line's grammar, and settings from it and the environment."""

import argparse
import os
from collections.abc import Collection
from dataclasses import fields
from typing import Any, NoReturn

from readroom import __version__
from readroom.cli.clients import snippets
from readroom.config import Option, Settings
from readroom.errors import Refusal

OPTIONS: dict[str, Option] = {field.name: field.metadata["option"] for field in fields(Settings) if field.metadata}
_STATE = ("state_dir", "workspace_id", "database_url")
_ADDRESS = ("host", "port", "public_url")
_POLICY = ("deny", "expose", "extensions", "state_dir", "workspace_id")
_HTTP_ONLY = (*_ADDRESS, "workers", "allow_origin", "oauth", "max_upload_size")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}. See {self.prog} --help.")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def variable(name: str) -> str:
    return "READROOM_" + name.upper()


def _add_command(
    commands: Any, name: str, summary: str, options: Collection[str], *, serves: bool = False
) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    command.set_defaults(option_names=options)
    if serves:
        command.add_argument("folders", nargs="*", metavar="DIR", help="the folders to serve (.)")
        command.epilog = (
            "Each option is also a variable: --state-dir is READROOM_STATE_DIR. READROOM_TOKEN is the owner's token."
        )
    else:
        command.add_argument(
            "--root", dest="folders", action="append", metavar="DIR", help="each folder that the server serves (.)"
        )
    for option_name in options:
        option = OPTIONS[option_name]
        shape: dict[str, Any] = {"action": "append", "metavar": option.value_name}
        if option.value_name is None:
            shape = {"action": "append_const", "const": "true"}
        command.add_argument(flag(option_name), help=option.help, **shape)
    return command


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="readroom", description="Share a folder with AI clients over MCP.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"readroom {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_command(commands, "serve", "serve folders over HTTP", OPTIONS, serves=True)
    _add_command(
        commands,
        "stdio",
        "serve folders over stdio, with no token",
        [n for n in OPTIONS if n not in _HTTP_ONLY],
        serves=True,
    )
    _add_command(commands, "check", "show what would be hidden and masked, never the values", _POLICY, serves=True)
    connect = _add_command(commands, "connect", "print ready configuration for a client", _ADDRESS + _STATE)
    connect.add_argument("client", nargs="?", choices=list(snippets("")), metavar="CLIENT", help="one of %(choices)s")
    _add_command(commands, "health", "exit 0 if the local server answers", _ADDRESS + _STATE)

    _add_token_commands(commands)
    reads = _add_command(commands, "reads", "show who was given content from which files", _STATE)
    reads.add_argument("path", nargs="?", default=".", metavar="PATH", help="a file or folder in the workspace")
    reads.add_argument("--who", metavar="NAME", help="only this token")
    reads.add_argument("--since", metavar="TIME", help="like 12h or 7d")
    reads.add_argument("--by", choices=("file", "person"), default="read", help="one row for each")
    return parser


def _add_token_commands(commands: Any) -> None:
    token = commands.add_parser("token", help="add, list and end people's tokens and OAuth clients")
    actions = token.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = _add_command(actions, "add", "make a token and print it, once", (*_STATE, "public_url"))
    add.add_argument("name", metavar="NAME")
    add.add_argument("--write", action="store_true", help="let it change files, if the server is --writable")
    for option, purpose in (
        ("--path", "limit it to these paths, like 'docs/**'"),
        ("--deny", "hide these paths from it"),
        ("--write-path", "let it change files, but only these"),
    ):
        add.add_argument(option, action="append", default=[], metavar="GLOB", help=purpose)
    add.add_argument("--expires", metavar="TIME", help="like 12h or 30d (never)")
    add.add_argument("--dry-run", action="store_true", help="show what it would see and change, and make no token")
    add.add_argument(
        "--client", choices=list(snippets("")), metavar="CLIENT", help="print it in a configuration for: %(choices)s"
    )
    _add_command(actions, "list", "list the tokens", _STATE)
    revoke = _add_command(actions, "revoke", "end a token, its links, streams and OAuth clients", _STATE)
    revoke.add_argument("name", metavar="NAME")
    clients = _add_command(actions, "clients", "list the OAuth clients that are connected", _STATE)
    clients.add_argument("name", nargs="?", metavar="NAME", help="only this token's")
    disconnect = _add_command(actions, "disconnect", "end one OAuth client's access", _STATE)
    disconnect.add_argument("id", metavar="ID", help="from `token clients`")
    owner = _add_command(actions, "owner", "print the owner's token", _STATE)
    owner.add_argument("--replace", action="store_true", help="end it, and print a new one")


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """An option wins over its variable. An empty variable is not set, which suits compose files."""
    values = {}
    for name in arguments.option_names:
        typed, inherited = getattr(arguments, name), os.environ.get(variable(name), "").strip()
        try:
            parsed = [OPTIONS[name].parse(text) for text in typed or filter(None, [inherited])]
        except Refusal as refusal:
            raise Refusal(f"{flag(name) if typed else variable(name)}: {refusal}") from None
        if parsed:
            values[name] = tuple(item for items in parsed for item in items) if OPTIONS[name].repeats else parsed[-1]
    return values


def settings_from(arguments: argparse.Namespace) -> Settings:
    folders = tuple(os.path.expanduser(folder) for folder in arguments.folders or ["."])
    token = os.environ.get("READROOM_TOKEN", "").strip() if arguments.command in ("serve", "token") else ""
    return Settings(folders, token or None, **given_options(arguments))
