"""The outline of a file, a map of the code in a folder, and where a named definition is."""

import re
from collections import Counter
from typing import NamedTuple

from readroom.errors import NotFound
from readroom.formats.code.outlines import Definition
from readroom.processes.pool import usable_cores
from readroom.units import clipped
from readroom.workspace.content import USUAL, Content, Form
from readroom.workspace.context import Workspace
from readroom.workspace.cursor import Cursor
from readroom.workspace.outline import jobs
from readroom.workspace.outline.jobs import FILES_IN_A_MAP, FileOutline

_KEYWORD = re.compile("^(#+ ?|(class|def|function|func|fn|struct|interface|enum|type) )")
_GENERICS = re.compile(r"<[^<>]*>(?=\.)")


class Outlines(NamedTuple):
    files: list[FileOutline]
    is_folder: bool
    unvisited: str | None = None  # The first file of a folder that was not reached.
    other_endings: Counter[str] = Counter()  # noqa: RUF012


def _outline_file(workspace: Workspace, path: str, form: Form) -> list[Definition]:
    contents = workspace.contents
    return workspace.shared.walkers.call(jobs.outline_file, contents, path, form, seconds=workspace.walk_seconds)


def outline(workspace: Workspace, path: str, resume: Cursor | None) -> Outlines:
    walkers, contents, seconds = workspace.shared.walkers, workspace.contents, workspace.walk_seconds
    if found := contents.locate(path):
        with found[0] as file:
            if not found[1] and (file.format is None or file.format.has_text or not file.format.has_members):
                return Outlines([FileOutline(file.path, _outline_file(workspace, path, USUAL))], False)
            paths, others = jobs.code_members(contents, file, found[1], resume)
        outlined = walkers.call(jobs.outline_members, contents, path, paths[:FILES_IN_A_MAP], seconds=seconds)
    else:
        paths, others = walkers.call(jobs.code_files, contents, path, resume, seconds=seconds)
        count, search_time = min(usable_cores(), len(paths)), workspace.shared.settings.search_time
        shards = [(contents, paths[shard:FILES_IN_A_MAP:count], search_time) for shard in range(count)]
        outlined = [file for files in walkers.spread(jobs.outline_files, shards, seconds=seconds) for file in files]
    done = {file.path: file for file in outlined}
    unvisited = next((index for index, path in enumerate(paths) if path not in done), None)
    files = [done[path] for path in paths[:unvisited]]
    return Outlines(files, True, None if unvisited is None else paths[unvisited], others)


def locate_symbol(workspace: Workspace, content: Content, form: Form, symbol: str) -> tuple[tuple[int, int], list[str]]:
    """The lines of the outermost definition or heading with this name, and the full names and lines of any others."""
    file, wanted = content.file, re.sub(r"::|(?<=\w)#(?=\w)", ".", symbol.strip())
    definitions = _outline_file(workspace, file.path, form)
    names: list[str] = []
    named: list[Definition] = []
    for definition in definitions:
        names[definition.depth :] = [definition.name.replace("::", ".")]
        named.append(definition._replace(name=".".join(names)))
    loosely = tuple(f".{name}".casefold() for name in (wanted, _KEYWORD.sub("", wanted)))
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
    return (chosen.first_line, chosen.last_line), others
