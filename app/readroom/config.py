"""The settings. Each field is one command-line option and one READROOM_* variable."""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from readroom import limits
from readroom.errors import Refusal
from readroom.limits import GB, MAX_RESULT_BYTES, RESULT_BYTES
from readroom.policy import globs
from readroom.units import parse_duration, parse_size

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
TRUE_WORDS = ("1", "true", "yes", "on")
FALSE_WORDS = ("0", "false", "no", "off")


@dataclass(frozen=True)
class Option:
    help: str
    parse: Callable[[str], Any]
    value_name: str | None  # None for a switch.
    repeats: bool = False


def _whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch("[0-9]{1,6}", text) or not low <= int(text) <= high:
            raise Refusal(f"{text!r} is not a whole number from {low} to {high}.")
        return int(text)

    return parse


def _result_size(text: str) -> int:
    size = parse_size(text)
    if not limits.LEAST_RESULT_BYTES <= size <= MAX_RESULT_BYTES:
        raise Refusal(f"{text!r} is not a size from {limits.LEAST_RESULT_BYTES} to {MAX_RESULT_BYTES} bytes.")
    return size


def _switch(text: str) -> bool:
    if text.lower() not in TRUE_WORDS + FALSE_WORDS:
        raise Refusal(f"{text!r} is neither true nor false.")
    return text.lower() in TRUE_WORDS


def normal_url(text: str) -> str:
    match = re.fullmatch(r"(https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::[0-9]{1,5})?)((?:/[\w.~-]+)*)/?", text, re.I | re.A)
    if not match:
        raise Refusal(f"{text!r} is not a URL like https://files.example.com/team.")
    # Browsers send an origin in lower case and without its default port.
    origin = match[1].lower()
    return origin.removesuffix(":443" if origin.startswith("https") else ":80") + match[2]


def origin_of(url: str) -> str:
    return "/".join(url.split("/")[:3])


def http_url(host: str, port: int) -> str:
    """How a program on this machine reaches a server that listens there."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def listed(text: str) -> list[str]:
    """Split on line ends, and on the commas that are not inside a glob's braces."""
    return [item.strip() for item in re.findall(r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|[^,\n])+", text) if item.strip()]


def glob_list(text: str) -> list[str]:
    items = listed(text)
    for item in items or [text]:
        globs.parse(item)
        if item.startswith("!"):
            raise Refusal(
                f"{item!r}: a leading ! works only in a tool's glob. Name the paths themselves, "
                "with / before a name that starts with !."
            )
    return items


def _glob_lines(text: str) -> list[str]:
    """Not yet split at commas, which may be parts of names."""
    glob_list(text)
    return [line.strip() for line in text.split("\n") if line.strip()]


def _denied(text: str) -> list[str]:
    """A comma may also be part of one name."""
    denied = glob_list(text)
    for line in _glob_lines(text):
        if line not in denied:
            with contextlib.suppress(Refusal):  # A long list may be too much for one glob.
                globs.parse(line)
                denied.append(line)
    return denied


def _extensions(text: str) -> list[str]:
    return ["." + item.lstrip("*.") for item in listed(text)]


def _origins(text: str) -> list[str]:
    return [origin_of(normal_url(item)) for item in listed(text)]


def _database_url(text: str) -> str:
    scheme, _, rest = text.partition("://")
    if scheme not in ("postgres", "postgresql", "postgresql+psycopg"):
        raise Refusal("Give a PostgreSQL URL, like postgresql://user:password@host/database.")
    return "postgresql+psycopg://" + rest


def _option(default: Any, value_name: str | None, parse: Callable[[str], Any], description: str) -> Any:
    return field(default=default, metadata={"option": Option(description, parse, value_name, default == ())})


@dataclass(frozen=True)
class Settings:
    folders: tuple[str, ...] = (".",)
    owner_token: str | None = field(default=None, repr=False)

    host: str = _option("127.0.0.1", "ADDRESS", str, "address to listen on (127.0.0.1)")
    port: int = _option(8000, "PORT", _whole_number(0, 65535), "port to listen on (8000)")
    workers: int = _option(1, "N", _whole_number(1, 64), "serving processes (1)")
    public_url: str | None = _option(None, "URL", normal_url, "the address that clients use, behind a proxy")
    allow_origin: tuple[str, ...] = _option((), "URL", _origins, "a web origin that may call the MCP routes")
    oauth: bool = _option(False, None, _switch, "let hosted clients sign in with OAuth (needs --public-url)")

    state_dir: str | None = _option(None, "DIR", str, "where tokens and history are kept (one folder per workspace)")
    workspace_id: str | None = _option(None, "TEXT", str, "what names the default state folder (the folders' paths)")
    database_url: str | None = _option(None, "URL", _database_url, "keep the state in PostgreSQL, for replicas")

    writable: bool = _option(False, None, _switch, "allow changes, by tokens that may write")
    deny: tuple[str, ...] = _option((), "GLOB", _denied, "hide these paths too")
    expose: tuple[str, ...] = _option((), "GLOB", _glob_lines, "serve these paths although denied, and unmasked")
    extensions: tuple[str, ...] = _option((), "LIST", _extensions, "serve only these types, like .md,.py")
    max_file_size: int | None = _option(None, "SIZE", parse_size, "refuse larger files (no limit)")
    max_upload_size: int = _option(10 * GB, "SIZE", parse_size, "refuse larger uploads (10GB)")
    history_age: float = _option(30 * 86400.0, "TIME", parse_duration, "keep changes this long (30d)")
    history_size: int = _option(2 * GB, "SIZE", parse_size, "keep this much content older than 7 days (2GB)")
    result_size: int = _option(RESULT_BYTES, "SIZE", _result_size, "bytes of text in one result (32000)")
    reads_age: float = _option(90 * 86400.0, "TIME", parse_duration, "keep the record of reads this long (90d)")
    no_index: bool = _option(False, None, _switch, "keep no index, and do not watch the host's changes")
    search_time: float = _option(20.0, "TIME", parse_duration, "after this long a search returns what it has (20s)")

    def __post_init__(self) -> None:
        token = self.owner_token
        if token is not None and not re.fullmatch("[!-~]{16,}", token):
            raise Refusal("READROOM_TOKEN must be 16 characters or more, in ASCII, with no spaces.")
        if self.oauth:
            url = urlsplit(self.public_url or "")
            if url.scheme != "https" and url.hostname not in LOOPBACK_NAMES:
                raise Refusal("--oauth needs --public-url, with https unless it is on localhost.")

    @property
    def state_path(self) -> Path:
        if self.state_dir:
            return Path(self.state_dir).expanduser().resolve()
        from platformdirs import user_state_path

        identity = self.workspace_id or "\n".join(sorted(os.path.realpath(folder) for folder in self.folders))
        identity = os.path.normpath(identity)
        label = re.sub(r"[^\w-]", "", os.path.basename(identity), flags=re.ASCII)[:40] or "workspace"
        return (
            user_state_path("readroom").resolve() / f"{label}-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]}"
        )

    @property
    def local_url(self) -> str:
        return http_url(self.host, self.port)

    @property
    def path_prefix(self) -> str:
        return urlsplit(self.public_url or "").path
