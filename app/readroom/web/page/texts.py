"""The preview of a file's text: one stretch of it, as lines of source or as a tree."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from starlette.datastructures import QueryParams

from readroom.errors import TooLarge
from readroom.formats import registry
from readroom.formats.documents.document import SHEET
from readroom.limits import KB
from readroom.names import suffix
from readroom.web.page import notes
from readroom.web.page.rendering import code, documents, markdown, tables
from readroom.web.page.rendering.nodes import lines_of
from readroom.web.page.routes import number, switch
from readroom.web.page.stretches import Stretches
from readroom.web.page.wording import Explained
from readroom.workspace.context import Workspace
from readroom.workspace.cursor import Cursor
from readroom.workspace.read import reader
from readroom.workspace.read.reader import Reading
from readroom.workspace.read.selection import Selection

T = TypeVar("T")
Preview = dict[str, object]

MARKDOWN_BYTES = 512 * KB  # It is laid out whole, since any line may change the meaning of the rest.
_RENDERING_SECONDS = 15
_MARKDOWN = (".md", ".markdown")
_DELIMITED = (".csv", ".tsv", ".psv", ".tab")


def _in_child(workspace: Workspace, job: Callable[[], T]) -> T | None:
    """None if it takes too long, as a lexer can on text that was not written for it."""
    try:
        return workspace.shared.walkers.call(job, seconds=_RENDERING_SECONDS)
    except TooLarge:
        return None


def _part(workspace: Workspace, path: str, fields: QueryParams) -> tuple[Selection, Reading, Preview | None]:
    """The page, slide, sheet or message to show if the file has such, its first line, and which one it is."""
    selection = Selection(encoding=fields.get("encoding"), seen=fields.get("seen"), version=fields.get("version"))
    opening = reader.read(workspace, path, selection._replace(offset=1, limit=1))
    document = opening.document
    if not (document and document.kind):
        return selection, opening, None
    wanted = number(fields, "page") or 1
    if line := number(fields, "line"):
        at_line = reader.read(workspace, path, selection._replace(offset=line, limit=1)).document
        wanted = at_line.shown[0] if at_line and at_line.shown else 1
    if wanted > document.count:
        raise Explained(f"There is no {document.kind} {wanted}: the last is {document.count}.")
    if document.kind == SHEET:
        selection = selection._replace(sheet=document.sheets[wanted - 1])
    else:
        selection = selection._replace(pages=str(wanted))
    place = {"kind": document.kind, "number": wanted, "count": document.count, "names": document.sheets}
    return selection, reader.read(workspace, path, selection._replace(limit=1)), dict(place)


def _stretch(stretches: Stretches, fields: QueryParams) -> tuple[Reading, int]:
    """With the column at which it starts."""
    if offset := number(fields, "offset"):
        column, before = number(fields, "column") or 1, number(fields, "before")
        return stretches.at(offset, column, before and max(before - offset, 1)), column
    if before := number(fields, "before"):
        return stretches.before(before), 1
    if switch(fields, "end"):
        return stretches.end(), 1
    if line := number(fields, "line"):
        return stretches.around(line, fields.get("mark", ""))
    return stretches.at(1), 1


def _described(found: Reading, column: int, top: int) -> Preview:
    page, following = found.page, None
    if page.following:
        following = {"offset": page.following[0], "column": page.following[1]}
    return {
        "kind": "text",
        "first_line": page.first_line or 1,
        "column": column,
        "has_earlier": (page.first_line or 1) > top,
        "next": following,
        "seen": str(Cursor(found.fingerprint, "")) if found.fingerprint else None,
        "total_lines": found.total_lines,
        "encoding": None if found.document else found.encoding.label,
        "format": found.document.format.name if found.document else None,
        "notes": notes.notes_on(found),
    }


def _as_source(workspace: Workspace, found: Reading, name: str) -> Preview:
    lines = lines_of(found.page.text)
    coloured = _in_child(workspace, partial(code.highlighted, lines, file_name=name))
    return {"lines": coloured or [[line] for line in lines]}


def _as_document(workspace: Workspace, found: Reading) -> Preview:
    lines, is_sheet = lines_of(found.page.text), bool(found.document and found.document.sheets)
    # Counted from the end, since a stretch among a sheet's rows starts with its heading and column letters again.
    job = partial(documents.tree, lines, found.page.last_line - len(lines) + 1, is_sheet)
    tree = _in_child(workspace, job)
    return {"lines": [[line] for line in lines]} if tree is None else {"tree": tree, "style": "document"}


def _as_table(workspace: Workspace, stretches: Stretches, found: Reading) -> Preview | None:
    page = found.page
    job = partial(
        tables.tree, stretches.at(1).page.text, lines_of(page.text), page.first_line or 1, bool(page.following)
    )
    table = _in_child(workspace, job)
    if table is None:
        return None
    return {"tree": table[0], "style": "document"} | ({"next": {"offset": table[1]}} if table[1] else {})


def _as_markdown(workspace: Workspace, stretches: Stretches) -> Preview | None:
    found = stretches.whole(MARKDOWN_BYTES)
    tree = found and _in_child(workspace, partial(markdown.tree, found.page.text))
    return None if found is None or tree is None else _described(found, 1, 1) | {"tree": tree, "style": "markdown"}


def text_preview(workspace: Workspace, path: str, fields: QueryParams) -> Preview:
    selection, opening, place = _part(workspace, path, fields)
    stretches, document = Stretches(workspace, path, selection), opening.document
    name = registry.decompressed_name(path.rpartition("/")[2])
    is_markdown = document.format is registry.NOTEBOOK if document else suffix(name) in _MARKDOWN
    is_table = not document and suffix(name) in _DELIMITED
    # A table cannot start at just any line, which may be inside a quoted field.
    is_laid_out = fields.get("as") != "text" and not (is_table and "line" in fields)
    preview: Preview = {"place": place, "is_text_form": not (is_laid_out and (is_markdown or is_table))}
    if is_markdown or is_table:
        preview["forms"] = ["Table" if is_table else "Formatted", "Source"]
    if is_markdown and is_laid_out:
        if laid_out := _as_markdown(workspace, stretches):
            return preview | laid_out
        preview |= {"warning": notes.NOT_RENDERED, "is_text_form": True}
    found, column = _stretch(stretches, fields)
    preview |= _described(found, column, opening.page.first_line or 1)
    if document and not is_markdown:
        return preview | _as_document(workspace, found)
    table = _as_table(workspace, stretches, found) if is_table and is_laid_out else None
    return preview | (table or _as_source(workspace, found, name))
