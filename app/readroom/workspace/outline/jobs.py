"""Outlining files. This runs in a child process."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from readroom import limits
from readroom.errors import Refusal, TooLarge
from readroom.formats.code import outlines
from readroom.formats.code.outlines import Definition
from readroom.formats.documents.document import PAGE, SHEET
from readroom.names import joined, suffix
from readroom.storage.tree.walker import FILE
from readroom.units import size_text
from readroom.workspace import places
from readroom.workspace.content import Content, Contents, Form
from readroom.workspace.cursor import Cursor
from readroom.workspace.files import OpenFile
from readroom.workspace.tree.walk import Walk

FILES_IN_A_MAP = 500
_FIRST_WORDS = 80


class FileOutline(NamedTuple):
    path: str
    definitions: list[Definition]


class CodeFiles(NamedTuple):
    paths: list[str]  # One more than a map holds, if there are that many.
    other_endings: Counter[str]  # Of the files that have no outline.


def _chosen(paths: Iterable[str]) -> CodeFiles:
    found = CodeFiles([], Counter())
    for path in paths:
        if outlines.has_outline(path):
            found.paths.append(path)
            if len(found.paths) > FILES_IN_A_MAP:
                break
        else:
            found.other_endings[suffix(path.rpartition("/")[2])] += 1
    return found


def code_files(contents: Contents, path: str, resume: Cursor | None) -> CodeFiles:
    walk = Walk(contents.view, include_ignored=False)
    with contents.view.find(path) as place:
        level = walk.start(place)
    start = resume.names_below(place.path) if resume else ()
    with level.folder, contextlib.closing(walk.tree(level, start)) as entries:
        return _chosen(joined(folder.path, entry.name) for folder, entry, _ in entries if entry.kind == FILE)


def code_members(contents: Contents, container: OpenFile, folder: str, resume: Cursor | None) -> CodeFiles:
    entries = (entry for entry in contents.containers.entries(container)[0] if not entry.is_folder)
    paths = sorted(joined(container.path, entry.path) for entry in entries if entry.path.startswith(joined(folder, "")))
    return _chosen(path for path in paths if resume is None or path >= resume.path)


def outline_files(contents: Contents, paths: list[str], seconds: float) -> list[FileOutline]:
    deadline, done = time.monotonic() + seconds, []
    for path in paths:
        definitions = []
        with contextlib.suppress(Refusal, OSError):
            definitions = outline_file(contents, path, Form())
        done.append(FileOutline(path, definitions))
        if time.monotonic() > deadline:
            break
    return done


def outline_members(contents: Contents, path: str, paths: list[str]) -> list[FileOutline]:
    """In one pass, since a compressed archive cannot be entered in the middle."""
    found: dict[str, list[Definition]] = {member: [] for member in paths}
    container, _ = contents.locate(path) or (contents.open(path), "")
    with container:
        for inner in contents.containers.walk(container):
            if inner.path in found and not inner.is_hidden:
                with contextlib.suppress(Refusal), inner.open() as file, contents.read(file) as content:
                    found[inner.path] = _of_content(content)
    return [FileOutline(*item) for item in found.items()]


def outline_file(contents: Contents, path: str, form: Form) -> list[Definition]:
    with contents.open(path) as file, contents.read(file, form) as content:
        return _of_content(content)


def _of_content(content: Content) -> list[Definition]:
    text, label = content.text, content.file.label
    if content.summary.places:
        return _of_bookmarks(content) if content.summary.bookmarks else _of_places(content)
    if not (content.converted_from or outlines.has_outline(content.source.name)):
        raise Refusal(
            f"{label} has no outline in this form: there are outlines for {outlines.LANGUAGES}. Use search_text."
        )
    if text.size > limits.OUTLINED_BYTES:
        raise TooLarge(f"{label} has over {size_text(limits.OUTLINED_BYTES)} of text to outline. Use search_text.")
    name = "converted.md" if content.converted_from else content.source.name
    return outlines.outline(name, text.whole().replace(text.newline, b"\n"))


def _of_bookmarks(content: Content) -> list[Definition]:
    starts, last_line = [place.line for place in content.summary.places], content.text.count_lines()
    headings = []
    for level, title, page in sorted(content.summary.bookmarks, key=lambda bookmark: bookmark.page):
        title = content.mask(title)
        headings.append((level, starts[page - 1], title, f"{title} (page {page})"))
    # A bookmark gives only a page, so a section may run on into the page where the next one starts.
    ends = dict(zip([start - 1 for start in starts], [start - 1 for start in starts[1:]] + [last_line], strict=True))
    ends |= {start: ends[start - 1] for start in starts}
    found = outlines.nested_headings(headings, last_line)
    return [item._replace(last_line=ends.get(item.last_line, item.last_line)) for item in found]


def _of_places(content: Content) -> list[Definition]:
    return outlines.nested_headings(list(_place_headings(content)), content.text.count_lines())


def _place_headings(content: Content) -> Iterator[tuple[int, int, str, str]]:
    """Each page, slide or sheet, with its first words. A slide's title names it too."""
    starts = [place.line for place in content.summary.places[1:]] + [content.text.count_lines() + 1]
    for place, end in zip(content.summary.places, starts, strict=True):
        lines = content.text.lines(place.line)
        name = places.name_of(content, place)
        label = name + (" (hidden)" if next(lines).endswith("(hidden)") else "")
        if place.kind == SHEET:
            yield 0, place.line, name, f"sheet {label}{places.extent_of_sheet(content, place.line, end)}"
            continue
        body = (line for _, line in zip(range(place.line + 1, end), lines, strict=False))
        first = next((line for line in body if line.strip() and not line.startswith("(")), "")
        is_title = place.kind != PAGE and first.startswith("#")
        first = first.lstrip("# ")
        yield 0, place.line, first if is_title else name, f"{label}: {first[:_FIRST_WORDS]}".rstrip(": ")
