"""What `--path` and `--expose` mean, when commas and brackets may be either syntax or part of a name.

These grant access, so unlike `--deny` they cannot take every reading at once.
"""

import contextlib
import re
import sys
from collections.abc import Iterator

from readroom.cli.served import ServedFolders, Undecided
from readroom.config import glob_list, listed
from readroom.errors import Refusal
from readroom.names import shown
from readroom.policy import globs

# A comma and a space, after a name with no wildcard: as in "Smith, John", but not "*.md, *.py".
_COMMA_IN_NAME = re.compile(r"[^*?]*, ")


def _tell(message: str) -> None:
    print(f"readroom: {message}", file=sys.stderr)


def _existing(text: str, served: ServedFolders | None) -> str | None:
    """The most literal reading that matches something."""
    with contextlib.suppress(Undecided, Refusal):
        for reading in reversed(globs.readings(text)):
            if served and served.first_match(reading) is not None:
                return reading
    return None


def _in_workspace(text: str, served: ServedFolders | None) -> str:
    """A leading slash may start a path on the host, unless the workspace has such a path from its own top."""
    from_host = served.from_host(text) if served else None
    return from_host if from_host and not _existing(text, served) else text


def _pieces(line: str) -> Iterator[str]:
    position, piece = 0, ""
    for item in listed(line):
        start = line.index(item, position)
        separator, position = line[position:start], start + len(item)
        if piece and _COMMA_IN_NAME.fullmatch(piece.rpartition("/")[2] + separator):
            piece += separator + item
        else:
            if piece:
                yield piece
            piece = item
    yield piece


def _warn_if_unmatched(glob: str, served: ServedFolders) -> None:
    with contextlib.suppress(Undecided):
        if served.first_match(glob) is not None:
            return
        advice = "It is written from the top of the served folder, and names real paths, not links."
        if near := next(filter(None, (served.first_match(one, any_case=True) for one in globs.readings(glob))), None):
            advice = f"Letter case counts: there is {shown(near)}."
        elif ", " in glob:
            advice = "It is taken as one path. For several, repeat --path."
        elif "[" in glob:
            advice = r"A bracket in a name that does not exist yet is written \[."
        _tell(f"{glob} matches nothing now, so the token sees nothing there. {advice}")


def _token_path(typed: str, served: ServedFolders | None) -> str:
    text = _in_workspace(typed, served)
    if text != typed:
        _tell(f"{typed} is taken as a path on the host, which is {text} in the workspace.")
    if typed.endswith("/") and not text.endswith("**"):
        text = text.removesuffix("/") + "/**"
    glob = _existing(text, served)
    if glob is None:
        glob = text
        if served:
            _warn_if_unmatched(glob, served)
        elif len(globs.readings(glob)) > 1 or "," in glob:
            _tell(f"{glob} is taken as one glob. The served folders cannot be seen from here, to check it.")
    name = glob.rpartition("/")[2]
    if "/" not in glob and globs.is_literal(glob):
        _tell(f"{typed} matches at any depth. For the top one only, give /{typed}.")
    if globs.is_literal(name) and not globs.is_plain(name):
        return f"{glob}/{{,**}}" if "/" in glob else f"**/{glob}/{{,**}}"  # Only a plain name implies what is in it.
    return glob


def token_paths(texts: list[str], served: ServedFolders | None) -> list[str]:
    paths = []
    for text in texts:
        glob_list(text)
        for line in filter(None, map(str.strip, text.split("\n"))):
            is_one = len(listed(line)) > 1 and _existing(_in_workspace(line, served), served)
            paths += [_token_path(piece, served) for piece in ([line] if is_one else _pieces(line)) if piece]
    if texts and not paths:
        raise Refusal("--path names no path.")
    return paths


def exposed_globs(lines: tuple[str, ...], served: ServedFolders) -> tuple[str, ...]:
    """A line is a list, unless it names something as it stands."""
    exposed = []
    for line in lines:
        is_one = len(listed(line)) > 1 and "/" in line and _existing(_in_workspace(line, served), served)
        exposed += [_in_workspace(item, served) for item in ([line] if is_one else listed(line))]
    return tuple(exposed)
