"""Globs over workspace paths. One without a slash matches at any depth; `**` and `{a,b}` work."""

import re
from collections.abc import Callable, Iterable

from readroom import limits
from readroom.errors import Refusal
from readroom.names import folded, joined

Segments = tuple[str, ...]
Matcher = Callable[[str], object]


def parse(glob: str) -> list[Segments]:
    """Expand braces, and split each result into segments that start at the top."""
    import bracex

    if not glob.strip() or len(glob) > limits.GLOB_CHARACTERS:
        raise Refusal(f"A glob must have 1 to {limits.GLOB_CHARACTERS} characters.")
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


def is_literal(segment: str) -> bool:
    return not any(special in segment for special in "*?[")


def matcher(globs: Iterable[Segments]) -> Matcher:
    from wcmatch import glob as wcglob

    patterns, _ = wcglob.translate(["/".join(glob) for glob in globs], flags=wcglob.GLOBSTAR | wcglob.DOTGLOB, limit=0)
    return re.compile("|".join(patterns) or "(?!)").fullmatch


def ancestors(globs: Iterable[Segments]) -> list[Segments]:
    """Globs for the folders on the way to a match."""
    return [glob[:length] for glob in globs for length in range(1, len(glob))]


class PathFilter:
    """A tool's `glob` argument, in any letter case. A leading `!` inverts it.

    A glob with a slash may be written from the top or from the folder `start`. A folder that is excluded, or named
    with a final slash, stands for all that is in it.
    """

    def __init__(self, glob: str, start: str) -> None:
        self._inverted = glob.startswith("!")
        globs = parse(folded(glob.removeprefix("!")))
        if re.search(", ?[!*]", re.sub(r"\{.*\}", "", glob)):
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
