"""The files that a path or a glob names."""

import time
from collections.abc import Iterator
from itertools import islice, takewhile

from readroom import limits
from readroom.errors import NotFound, TooLarge
from readroom.names import joined, shown
from readroom.policy import globs
from readroom.processes.queues import check_wanted
from readroom.storage.tree.walker import FOLDER, LINK
from readroom.units import clipped
from readroom.workspace.content import Contents
from readroom.workspace.tree.walk import Walk


def is_glob(contents: Contents, path: str) -> bool:
    """A file whose name has brackets or braces is that file."""
    if "*" in path or not any(special in path for special in "?[{"):
        return "*" in path
    try:
        contents.open(path).close()
    except NotFound:
        return True
    return False


def expand(contents: Contents, glob: str, seconds: float, skipped: list[tuple[str, str]]) -> list[str]:
    segments = glob.strip("/").removeprefix("./").split("/")
    folder = "/".join(takewhile(lambda segment: globs.is_plain(segment) and "{" not in segment, segments[:-1]))
    below = len(segments) - (folder.count("/") + 1 if folder else 0)
    depth = 0 if "/" not in glob or "**" in glob else below
    matches = globs.PathFilter(glob, "")
    listed = _files(contents, folder, depth, time.monotonic() + seconds, skipped)
    # Office keeps a lock file beside each workbook that is open, and macOS a file of attributes.
    found = (joined(*path) for path in listed if matches(*path) and not path[1].startswith(("~$", "._")))
    paths = list(islice(found, limits.QUERIED_FILES + 1))
    if not paths:
        raise NotFound(f"No file matches {clipped(shown(glob), 200)}. list_files shows what there is.")
    if len(paths) > limits.QUERIED_FILES:
        raise TooLarge(f"Over {limits.QUERIED_FILES:,} files match {clipped(shown(glob), 200)}. Narrow the glob.")
    return paths


def _files(
    contents: Contents, folder: str, depth: int, deadline: float, skipped: list[tuple[str, str]]
) -> Iterator[tuple[str, str]]:
    """The folder and name of each file, with the first folder spelled as it was given."""
    if located := contents.locate(folder or "."):
        container, inner = located
        with container:
            entries, left_out = contents.containers.entries(container)
        skipped += [("damaged archive", container.path) for _ in left_out]
        start = inner + "/" if inner else ""
        for member in entries:
            if not member.is_folder and member.path.startswith(start):
                above, _, name = joined(folder, member.path.removeprefix(start)).rpartition("/")
                yield above, name
        return
    # Data is often gitignored, and naming its folder is asking for it.
    walk = Walk(contents.view, include_ignored=bool(folder))
    with contents.view.find(folder or ".") as place:
        level = walk.start(place)
    with level.folder:
        for parent, entry, _ in walk.tree(level, depth=depth):
            check_wanted()
            if time.monotonic() > deadline:
                raise TooLarge("Finding the files took too long. Start the glob with a folder.")
            if entry.kind == FOLDER or not contents.view.shows(parent, entry):
                continue
            if entry.kind == LINK:
                target = contents.view.follow(joined(parent.path, entry.name))
                if target is None or target.status is None or target.kind == FOLDER:
                    continue
            yield (folder + "/" + parent.path.removeprefix(level.folder.path).strip("/")).strip("/"), entry.name
    skipped += walk.skipped
