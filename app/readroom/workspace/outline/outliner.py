"""The outline of a file, a map of the code in a folder, and where a named definition is."""

import re
from typing import NamedTuple

from readroom.errors import NotFound
from readroom.formats.code.outlines import Definition
from readroom.processes.pool import usable_cores
from readroom.storage.tree.walker import FOLDER
from readroom.units import clipped
from readroom.workspace.context import Workspace
from readroom.workspace.cursor import Cursor
from readroom.workspace.files import OpenFile
from readroom.workspace.outline.jobs import FILES_IN_A_MAP, FileOutline, code_files, outline_file, outline_files

_KEYWORD = re.compile("^(#+ ?|(class|def|function|func|fn|struct|interface|enum|type) )")
_GENERICS = re.compile(r"<[^<>]*>(?=\.)")
_NAMESAKES = 12


class Outlines(NamedTuple):
    files: list[FileOutline]
    is_folder: bool
    unvisited: str | None  # The first file of a folder that was not reached.


def outline(workspace: Workspace, path: str, resume: Cursor | None) -> Outlines:
    shared, view = workspace.shared, workspace.view
    with view.find(path) as place:
        is_folder = place.kind == FOLDER
    if not is_folder:
        found = shared.walkers.call(outline_file, view, shared.converter, path, seconds=workspace.walk_seconds)
        return Outlines([FileOutline(place.path, found)], False, None)
    paths = shared.walkers.call(code_files, view, path, resume, seconds=workspace.walk_seconds)
    count = min(usable_cores(), len(paths))
    jobs = [(view, paths[shard:FILES_IN_A_MAP:count], shared.settings.search_time) for shard in range(count)]
    done = {
        file.path: file
        for files in shared.walkers.spread(outline_files, jobs, seconds=workspace.walk_seconds)
        for file in files
    }
    unvisited = next((index for index, path in enumerate(paths) if path not in done), None)
    return Outlines([done[path] for path in paths[:unvisited]], True, None if unvisited is None else paths[unvisited])


def locate_symbol(workspace: Workspace, file: OpenFile, symbol: str) -> tuple[tuple[int, int], list[str]]:
    """The lines of the outermost definition or heading with this name, and the full names and lines of any others."""
    wanted = symbol.strip().replace("::", ".")
    definitions = outline(workspace, file.path, None).files[0].definitions
    names: list[str] = []
    named: list[Definition] = []
    for definition in definitions:
        names[definition.depth :] = [definition.name.replace("::", ".")]
        named.append(definition._replace(name=".".join(names)))
    loosely = tuple(f".{form}".casefold() for form in (wanted, _KEYWORD.sub("", wanted)))
    # A title may hold dots, so a whole name comes before the end of one.
    found = [
        item for item, plain in zip(named, definitions, strict=True) if plain.name in (wanted, wanted.lstrip("# "))
    ]
    found = found or [item for item in named if f".{item.name}".endswith("." + wanted)]
    found = found or [item for item in named if _GENERICS.sub("", f".{item.name}").casefold().endswith(loosely)]
    if not found:
        from rapidfuzz import fuzz, process

        near = process.extract(
            wanted, list({item.name: 0 for item in definitions}), scorer=fuzz.ratio, limit=3, score_cutoff=60
        )
        advice = "Did you mean " + " or ".join(match[0] for match in near) + "?" if near else "get_outline lists them."
        advice += " For a variable or other text, use search_text."
        raise NotFound(f"{file.label} has no definition or heading named {clipped(symbol, 100)}. {advice}")
    outermost = min(found, key=lambda item: item.depth)
    # Of a function, the longest is the implementation, rather than a prototype or an overload's stub.
    same = (item for item in reversed(found) if item.name == outermost.name and "(" in item.signature)
    chosen = max(same, key=lambda item: item.last_line - item.first_line, default=outermost)
    others = [f"{clipped(item.name, 60)} {item.first_line}-{item.last_line}" for item in found if item is not chosen]
    return (chosen.first_line, chosen.last_line), others[:_NAMESAKES] + ["…"] * (len(others) > _NAMESAKES)
