"""Globs over workspace paths. One without a slash matches at any depth; `**` and `{a,b}` work."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product

from readroom import limits
from readroom.errors import Refusal
from readroom.names import folded, joined

Segments = tuple[str, ...]
Matcher = Callable[[str], object]

_BRACKETS = re.compile(r"((?<!\\)\[+[^\]/]*\]+)")
_MIXED_BRACKETS = 3


def parse(glob: str) -> list[Segments]:
    """Expand braces, and split each result into segments that start at the top."""
    if not glob.strip() or len(glob) > limits.GLOB_CHARACTERS:
        raise Refusal(f"A glob must have 1 to {limits.GLOB_CHARACTERS} characters.")
    return _expanded(glob)


def _expanded(glob: str) -> list[Segments]:
    import bracex

    try:
        expansions = bracex.expand(glob, keep_escapes=True, limit=limits.GLOB_EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError):
        raise Refusal(f"The glob expands to over {limits.GLOB_EXPANSIONS} patterns. Use fewer braces.") from None
    return [_segments(expansion) for expansion in expansions]


def _segments(glob: str) -> Segments:
    segments = tuple(segment for segment in glob.split("/") if segment not in ("", "."))
    if ".." in segments:
        raise Refusal("A glob cannot hold '..'. Write it from the top of the workspace.")
    if len(re.findall(r"\*+", glob)) > limits.GLOB_STARS:
        raise Refusal(f"A glob can have {limits.GLOB_STARS} wildcards at most.")
    return segments if segments and "/" in glob.rstrip("/") else ("**", *segments)


def readings(glob: str) -> list[str]:
    """As typed, and then with more and more of its brackets, braces and backslashes as parts of names."""
    parts = _BRACKETS.split(glob)
    choices = [[part, _escaped(part, "[")] if index % 2 else [part] for index, part in enumerate(parts)]
    mixed = ["".join(chosen) for chosen in product(*choices)] if len(parts) // 2 <= _MIXED_BRACKETS else []
    literal = [_escaped(glob, "["), _escaped(glob, "[{}"), _escaped(glob.replace("\\", "\\\\"), "[{}")]
    return list(dict.fromkeys([glob, *mixed, *literal]))


def _escaped(text: str, specials: str) -> str:
    return re.sub(r"\\.|.", lambda found: "\\" + found[0] if found[0] in specials else found[0], text)


def parse_every_reading(glob: str) -> list[Segments]:
    """For a glob that may name `app/[id]` as well as `*.[ch]`."""
    parsed = parse(glob)
    for reading in readings(glob)[1:]:
        parsed += _expanded(reading)
    return list(dict.fromkeys(parsed))


def is_plain(segment: str) -> bool:
    return not any(special in segment for special in "*?[")


def is_literal(segment: str) -> bool:
    """Plain, but for what is escaped."""
    return is_plain(re.sub(r"\\.", "", segment))


def folder_of(glob: Segments) -> Segments:
    return glob[:-1] if len(glob) > 1 and glob[-1] == "**" else glob


def matcher(globs: Iterable[Segments]) -> Matcher:
    from wcmatch import glob as wcglob

    patterns, _ = wcglob.translate(["/".join(glob) for glob in globs], flags=wcglob.GLOBSTAR | wcglob.DOTGLOB, limit=0)
    return re.compile("|".join(patterns) or "(?!)").fullmatch


@lru_cache(maxsize=64)
def name_matcher(segment: str) -> Matcher:
    return matcher([(segment,)])


def ancestors(globs: Iterable[Segments]) -> list[Segments]:
    """Globs for the folders on the way to a match."""
    return [glob[:length] for glob in globs for length in range(1, len(glob))]


def _is_list(glob: str) -> bool:
    """As `*.py, *.md` is, and `Smith, *` is not."""
    return bool(re.search(r",[!*]|, !|, \*\*|[*.][^/,]*, \*|^!.*, \*\.", re.sub(r"\{.*\}", "", glob)))


class PathFilter:
    """A tool's `glob` argument, in any letter case. A leading `!` inverts it.

    A glob with a slash may be written from the top or from the folder `start`. A folder that is excluded, or named
    with a final slash, stands for all that is in it.
    """

    def __init__(self, glob: str, start: str) -> None:
        self._inverted = glob.startswith("!")
        globs = parse_every_reading(folded(glob.removeprefix("!")))
        if _is_list(glob):
            raise Refusal("Give one glob. Put alternatives in braces, like *.{py,md} or !{docs,tests}.")
        if self._inverted or glob.endswith("/"):
            globs += [(*segments, "**") for segments in globs]
        self._matches = matcher(globs)
        self._name_matches = matcher(glob[-1:] for glob in globs)
        self._start_length = len(start) + 1 if start else 0

    def __call__(self, folder: str, name: str) -> bool:
        if not self._name_matches(folded(name)):  # Far cheaper than the whole path, and enough for most.
            return self._inverted
        path = joined(folder, name)
        found = self._matches(folded(path)) or self._matches(folded(path[self._start_length :]))
        return bool(found) is not self._inverted
