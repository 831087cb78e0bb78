"""The outline tool. A folder's map gives up detail before it gives up files, and that of tests first."""

import re

from pydantic import Field

from readroom.formats.code.outlines import LANGUAGES, SOURCE_ENDINGS_WITHOUT_OUTLINE, Definition
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.telemetry.calls import note_read
from readroom.tools.definition import Arguments, Call, CursorText, tool
from readroom.tools.replies import Reply, fitting, listed
from readroom.units import clipped
from readroom.workspace.cursor import Cursor
from readroom.workspace.outline import outliner
from readroom.workspace.outline.jobs import FileOutline

_NAMES_PER_FILE = (1000, 48, 24, 12, 8, 5, 3, 2, 1)
_TEST_PATH = re.compile(r"(^|/)(tests?/|__tests__/|test_)|[._](test|spec)\.")


class GetOutline(Arguments):
    path: str = Field(".", description="A file or a folder")
    cursor: CursorText = None


def _line(definition: Definition) -> str:
    return f"{'  ' * min(definition.depth, 20)}{definition.first_line}-{definition.last_line} {definition.signature}"


def _in_full(file: FileOutline) -> str:
    return "\n".join([shown(file.path), *("  " + _line(definition) for definition in file.definitions)])


def _by_name(file: FileOutline, most: int, budget: int) -> str:
    """The outermost definitions, or the longest of them. A lone title or namespace gives way to what is in it."""
    outer = [item for item in file.definitions if item.depth == 0]
    if len(outer) == 1:
        outer += [item for item in file.definitions if item.depth == 1]
    kept = sorted(
        sorted(outer, key=lambda item: item.first_line - item.last_line)[:most], key=lambda item: item.first_line
    )
    names = [f"{clipped(item.name, 60)} {item.first_line}-{item.last_line}" for item in kept]
    if len(outer) > most:
        names.append(f"+{len(outer) - most}")
    return clipped(f"{shown(file.path)}: {', '.join(names)}".removesuffix(": "), budget // 5)


def _map(files: list[FileOutline], budget: int) -> tuple[list[str], list[str]]:
    lines = fitting(map(_in_full, files), budget)
    if len(lines) == len(files):
        return lines, []
    tests = {file.path for file in files if _TEST_PATH.search(file.path)}
    minor = tests if len(tests) < len(files) else set()
    for most in _NAMES_PER_FILE:
        lines = fitting((_by_name(file, most // 16 if file.path in minor else most, budget) for file in files), budget)
        if len(lines) == len(files):
            break
    return lines, ["main names only: outline a file or a smaller folder for signatures and members"]


@tool(
    GetOutline,
    Queue.WALK,
    "Get the definitions or headings of a file with their line ranges, or a map of all the code in a folder. "
    f"For {LANGUAGES}. Then read one with read_file's symbol, or offset and limit.",
)
def get_outline(call: Call, given: GetOutline) -> Reply:
    cursor = Cursor.parse(given.cursor, 1) if given.cursor else None
    found = outliner.outline(call.workspace, given.path, cursor)
    if found.is_folder:
        lines, notes = _map(found.files, call.budget())
        rest = found.files[len(lines)].path if len(lines) < len(found.files) else found.unvisited
        following = None if rest is None else Cursor((0,), rest)
    else:
        first, definitions = max(cursor.numbers[0], 0) if cursor else 0, found.files[0].definitions
        lines, notes = fitting(map(_line, definitions[first:]), call.budget()), []
        following = Cursor((first + len(lines),), "") if first + len(lines) < len(definitions) else None
    for file in found.files[: len(lines)]:
        if file.definitions:
            note_read(file.path)
    if not lines:
        notes.append(
            "no source or Markdown files that can be outlined" if found.is_folder else "no definitions or headings"
        )
    counts = found.other_endings.most_common()
    if others := [f"{count} {ending}" for ending, count in counts if ending in SOURCE_ENDINGS_WITHOUT_OUTLINE]:
        notes.append(f"cannot outline {listed(others, 8)} files: use search_text")
    return Reply.of("\n".join(lines), notes, {"cursor": str(following)} if following else None)
