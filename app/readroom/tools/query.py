"""The table tool. Its note says how each table was read, and what is doubtful in the columns that the query used."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from readroom import limits
from readroom.errors import Refusal
from readroom.formats.tables.engine import Described, Relation
from readroom.formats.tables.model import FILE, Options, quoted
from readroom.formats.tables.results import CELL_CHARACTERS, Rows
from readroom.formats.tables.statement import Uses
from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, tool
from readroom.tools.read_notes import mask_notes
from readroom.tools.replies import Reply, fitting, listed, note_text, skipped_notes
from readroom.units import clipped, counted
from readroom.workspace.tables.query import Outcome, query

_NOTE_BYTES = 3500
_LISTED_BYTES = 6000


class QueryTable(Arguments):
    path: str = Field(description="File or glob: table `data`")
    sql: str = Field("", max_length=limits.SQL_CHARACTERS, description="Omit to see columns")
    other_paths: list[str] = Field([], description="To join, by file stem")
    header_row: int | None = Field(None, description="From 1; 0: none")
    decimal: Literal[".", ","] | None = Field(None, description="Decimal mark")
    date_order: Literal["dmy", "mdy"] | None = Field(None, description="Of 3/4/26")
    encoding: str | None = Field(None, description="If misread")


def _name(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d]\w*", name) else quoted(name)


def _origin(relation: Relation) -> str:
    first = relation.parts[0]
    source = f"{len(relation.parts)} files" if len(relation.parts) > 1 else clipped(first.path, 100)
    names = list(dict.fromkeys(_name(part.table.name) for part in relation.parts if part.table.name))
    hidden = " (hidden)" if first.table.is_hidden else ""
    return f"{listed(names, 3)}{hidden} of {source}" if names else source


def _columns(relation: Relation) -> dict[str, tuple[str, set[str], int]]:
    """Each column's name, its types, and how many files have it."""
    found: dict[str, tuple[str, set[str], int]] = {}
    for part in relation.parts:
        for column in part.table.columns:
            name, types, count = found.get(column.name.lower(), (column.name, set(), 0))
            if not column.is_empty:
                types.add(column.type.partition("(")[0])
            found[column.name.lower()] = name, types, count + 1
    return found


def _remarks(relation: Relation, uses: Uses, has_heading: bool) -> Iterator[str]:
    parts, name = relation.parts, _name(relation.names[0])
    if len(parts) > 1:
        counts = [part.table.rows for part in parts]
        read = "every row" if None in counts else counted(sum(filter(None, counts)), "row")
        headers = sorted({part.table.extent.partition(",")[0] for part in parts if "header" in part.table.extent})
        files = listed([part.path for part in parts], 2, 60)
        yield f"{name} is {_origin(relation)} ({files}): {', '.join([*headers[:3], read])} read"
        for key, (column, types, count) in _columns(relation).items():
            if uses.has_star or key in uses.columns:
                if count < len(parts):
                    yield f"{_name(column)}: NULL for {counted(len(parts) - count, 'file')} without it"
                if len(types) > 1 and not types <= {"BIGINT", "DECIMAL", "DOUBLE"}:
                    yield f"{_name(column)}: its type differs between files ({', '.join(sorted(types))})"
    else:
        table = parts[0].table
        subject = f"{name} is {_origin(relation)}" if (table.name or relation.is_glob) and not has_heading else name
        yield f"{subject}: {table.extent or counted(table.rows or 0, 'row') + ' read'}"
    places: dict[str, list[str]] = {}
    for part in parts:
        used = [column for column in part.table.columns if uses.has_star or column.name.lower() in uses.columns]
        about_columns = [f"{_name(column.name)}: {', '.join(column.remarks)}" for column in used if column.remarks]
        for remark in [*part.table.remarks, *about_columns]:
            places.setdefault(remark, []).append(part.path)
    for remark, where in places.items():
        yield f"{remark} in {listed(where, 2, 60)}" if len(parts) > 1 else remark


def _notes(outcome: Outcome, used: list[Relation], *, have_headings: bool = False) -> list[str]:
    parts = {(part.path, part.table.name): part for relation in used for part in relation.parts}
    notes = mask_notes(sum(part.table.masks for part in parts.values())) + skipped_notes(outcome.skipped)
    notes += [f"left out of {clipped(path, 80)}: {listed(lost, 5)}" for path, lost in outcome.left_out.items() if lost]
    notes += [remark for relation in used for remark in _remarks(relation, outcome.answer.uses, have_headings)]
    if used and (others := [_name(relation.names[0]) for relation in outcome.relations if relation not in used]):
        notes.append(f"other tables: {listed(others, 8, 40)}")
    kept = fitting((clipped(" ".join(note.splitlines()), 400) for note in notes), _NOTE_BYTES - len(notes[:200]))
    if len(kept) < len(notes):
        kept.append(f"{len(notes) - len(kept)} more remarks: query fewer files or columns to see them")
    return kept


def _cut_notes(rows: Rows) -> list[str]:
    notes, shown = [], len(rows.lines) - 1
    if rows.total != shown:
        total = "very many" if rows.total is None else rows.total
        notes.append(f"only the first {shown} of {total} rows: aggregate, or go on with ORDER BY and OFFSET {shown}")
    elif not shown:
        notes.append("no rows")
    if rows.is_clipped:
        notes.append(f"… ends a very long line, or a value cut at {CELL_CHARACTERS} characters: substr gives the rest")
    return notes


def _description(relation: Relation, described: Described) -> str:
    columns = clipped(", ".join(f"{_name(name)} {kind}" for name, kind in described.columns), _LISTED_BYTES)
    title = f"## {_name(relation.names[0])}: {_origin(relation)}, {counted(described.rows, 'row')}"
    return "\n".join([title, columns, *described.sample.lines[1:]])


def _failure(outcome: Outcome, used: list[Relation]) -> Refusal:
    lines = []
    for relation in used or outcome.relations:
        columns = [f"{_name(name)} {'/'.join(sorted(types))}".strip() for name, types, _ in _columns(relation).values()]
        if relation.is_glob:
            columns.append(FILE)
        lines.append(clipped(f"Columns of {_name(relation.names[0])}: {', '.join(columns)}", _LISTED_BYTES // 2))
    note = note_text(_notes(outcome, used)) if used else ""
    return Refusal("\n".join([outcome.answer.error, *fitting(lines, 3 * _LISTED_BYTES), note]).strip())


@tool(
    QueryTable,
    Queue.WALK,
    "Run a DuckDB SELECT on CSV, Excel, ODS, JSON(L), Parquet or SQLite. Sheets and tables go by their names.",
)
def query_table(call: Call, given: QueryTable) -> Reply:
    if len(given.other_paths) > limits.OTHER_PATHS:
        raise Refusal(f"other_paths takes {limits.OTHER_PATHS} paths at most. A glob unites many files.")
    if (given.header_row or 0) < 0:
        raise Refusal("header_row counts from 1. Pass 0 for a table with no header.")
    options = Options(given.encoding, given.header_row, given.decimal, given.date_order)
    sql = given.sql.strip().encode(errors="replace").decode()
    outcome = query(call.workspace, given.path, sql, given.other_paths, options)
    answer = outcome.answer
    used = [item for item in outcome.relations if answer.uses.tables & {name.lower() for name in item.names}]
    if answer.error:
        raise _failure(outcome, used)
    if answer.rows:
        return Reply.of("\n".join(answer.rows.lines), _cut_notes(answer.rows) + _notes(outcome, used))
    texts = fitting(map(_description, outcome.relations, answer.described), call.budget() * 7 // 8)
    return Reply.of("\n".join(texts), _notes(outcome, outcome.relations[: len(texts)], have_headings=True))
