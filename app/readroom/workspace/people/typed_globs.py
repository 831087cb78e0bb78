"""What a token's paths and `--expose` mean, when commas and brackets may be either syntax or part of a name.

A glob that grants access cannot take every reading at once, as `--deny` does.
"""

import contextlib
import re
from collections.abc import Iterator
from itertools import filterfalse

from readroom.access.callers import Caller
from readroom.config import Settings, glob_list, listed
from readroom.errors import Refusal
from readroom.names import shown
from readroom.policy import globs
from readroom.workspace.people.served_folders import ServedFolders, Undecided

# A comma and a space, after a name with no wildcard: as in "Smith, John", but not "*.md, *.py".
_COMMA_IN_NAME = re.compile(r"[^*?]*, ")
_read_denial = Settings.__dataclass_fields__["deny"].metadata["option"].parse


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


class TypedRights:
    """Turns what was typed for a token into globs, with notes on how it was read."""

    def __init__(self, served: ServedFolders | None) -> None:
        self.notes: list[str] = []
        self._served = served

    def caller(self, name: str, write: bool, paths: list[str], denied: list[str], write_paths: list[str]) -> Caller:
        """A write path implies writing."""
        seen, written = self._granted(paths, "--path", "sees"), self._granted(write_paths, "--write-path", "changes")
        return Caller("", name, write or bool(written), seen, self._denied(denied), written)

    def _warn_if_unmatched(self, glob: str, served: ServedFolders, verb: str) -> None:
        with contextlib.suppress(Undecided):
            if served.first_match(glob) is not None:
                return
            advice = "It is written from the top of the served folder, and names real paths, not links."
            if near := served.match_in_any_reading(glob):
                advice = f"Letter case counts: there is {shown(near)}."
            elif ", " in glob:
                advice = "It is taken as one path. For several, give each by itself."
            elif "[" in glob:
                advice = r"A bracket in a name that does not exist yet is written \[."
            self.notes.append(f"{glob} matches nothing now, so the token {verb} nothing there. {advice}")

    def _granted_path(self, typed: str, verb: str) -> str:
        served = self._served
        text = _in_workspace(typed, served)
        if text != typed:
            self.notes.append(f"{typed} is taken as a path on the host, which is {text} in the workspace.")
        if typed.endswith("/") and not text.endswith("**"):
            text = text.removesuffix("/") + "/**"
        glob = _existing(text, served)
        if glob is None:
            glob = text
            if served:
                self._warn_if_unmatched(glob, served, verb)
            elif len(globs.readings(glob)) > 1 or "," in glob:
                self.notes.append(
                    f"{glob} is taken as one glob. The served folders cannot be seen from here, to check it."
                )
        name = glob.rpartition("/")[2]
        if "/" not in glob and globs.is_literal(glob):
            self.notes.append(f"{typed} matches at any depth. For the top one only, give /{typed}.")
        if globs.is_literal(name) and not globs.is_plain(name):  # Only a plain name implies what is in it.
            return f"{glob}/{{,**}}" if "/" in glob else f"**/{glob}/{{,**}}"
        return glob

    def _granted(self, texts: list[str], option: str, verb: str) -> tuple[str, ...]:
        paths = []
        for text in texts:
            glob_list(text)
            for line in filter(None, map(str.strip, text.split("\n"))):
                is_one = len(listed(line)) > 1 and _existing(_in_workspace(line, self._served), self._served)
                paths += [self._granted_path(piece, verb) for piece in ([line] if is_one else _pieces(line)) if piece]
        if texts and not paths:
            raise Refusal(f"{option} names no path.")
        return tuple(paths)

    def _denied(self, texts: list[str]) -> tuple[str, ...]:
        """Every reading is denied, as with the server's own --deny."""
        denied: list[str] = []
        for line in (line.strip() for text in texts for line in text.split("\n") if line.strip()):
            readings = _read_denial(line)
            if self._served:
                readings += list(filter(None, map(self._served.from_host, readings)))
                self._warn_if_nothing_is_denied(line, self._served)
            denied += readings
        if texts and not denied:
            raise Refusal("--deny names no path.")
        return tuple(dict.fromkeys(denied))

    def _warn_if_nothing_is_denied(self, line: str, served: ServedFolders) -> None:
        def matches(glob: str) -> bool:
            return any(map(served.match_in_any_reading, served.meanings_of_denial(glob)))

        with contextlib.suppress(Undecided, Refusal):
            if len(listed(line)) == 1 or not matches(line):
                for glob in filterfalse(matches, listed(line)):
                    self.notes.append(f"{glob} matches nothing now, so it hides nothing yet. Check its spelling.")


def exposed_globs(lines: tuple[str, ...], served: ServedFolders) -> tuple[str, ...]:
    """A line is a list, unless it names something as it stands."""
    exposed = []
    for line in lines:
        is_one = len(listed(line)) > 1 and "/" in line and _existing(_in_workspace(line, served), served)
        exposed += [_in_workspace(item, served) for item in ([line] if is_one else listed(line))]
    return tuple(exposed)
