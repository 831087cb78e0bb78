"""One query: from paths to named tables, and then to a capped child that runs the SQL."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from readroom import limits
from readroom.errors import Refusal, TooLarge, Unreadable
from readroom.formats import registry
from readroom.formats.tables import engine
from readroom.formats.tables.engine import Answer, Part, Relation
from readroom.formats.tables.model import Options, unused_name
from readroom.formats.tables.preparing import Effort
from readroom.processes.pool import Pool
from readroom.workspace.context import Workspace
from readroom.workspace.tables import paths
from readroom.workspace.tables.sources import Sources

MAIN = "data"
_IDLE_SECONDS = 300
_NO_TABLE = "file with no readable table"


class Outcome(NamedTuple):
    answer: Answer
    relations: list[Relation]
    left_out: dict[str, list[str]]
    skipped: list[tuple[str, str]]


class _Children:
    """Apart from the converters, which see unmasked text. They end once they have been idle for a while."""

    def __init__(self) -> None:
        self._pool = Pool("duckdb", limits.QUERY_MEMORY + limits.GB, calls_at_once=2)
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def answer(self, descriptors: Sequence[int], asked: engine.Asked) -> Answer:
        try:
            return self._pool.call(engine.answer, asked, seconds=limits.QUERY_SECONDS, descriptors=descriptors)
        except TooLarge as refusal:
            advice = str(refusal).replace("Try a smaller file or folder.", "Filter, group or join on a key.")
            raise TooLarge(advice.replace("The file needs", "The query needs")) from None
        finally:
            self._retire_later()

    def warm(self) -> None:
        """A child starts while the files are prepared."""
        self._pool.warm(1)
        self._retire_later()

    def _retire_later(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(_IDLE_SECONDS, self._pool.retire, [0])
            self._timer.daemon = True
            self._timer.start()


_children = cache(_Children)


def query(workspace: Workspace, path: str, sql: str, other_paths: Sequence[str], options: Options) -> Outcome:
    _children().warm()
    for effort in Effort:
        outcome = _attempt(workspace, [path, *other_paths], sql, options, effort)
        if not outcome.answer.is_irregular:
            break
    return outcome


def _attempt(workspace: Workspace, given: list[str], sql: str, options: Options, effort: Effort) -> Outcome:
    contents = workspace.contents
    relations: list[Relation] = []
    skipped: list[tuple[str, str]] = []
    taken = {MAIN}
    with Sources(contents, workspace.shared.converter, effort) as sources:
        for index, path in enumerate(given):
            own = options._replace(header_row=None) if index else options
            if is_glob := paths.is_glob(contents, path):
                matched = paths.expand(contents, path, workspace.shared.settings.search_time, skipped)
                files = _add_all(sources, matched, own, skipped)
            else:
                files = [sources.add(path, own)]
            relations += _named(path, files, is_glob, index == 0, taken)
        budget = workspace.result_bytes * 7 // 8  # The rest is for the note, which can be long.
        answer = _children().answer(sources.descriptors, engine.Asked(relations, sql, budget))
        sources.check_unchanged()
        return Outcome(answer, relations, sources.left_out, skipped)


def _add_all(
    sources: Sources, matched: list[str], options: Options, skipped: list[tuple[str, str]]
) -> list[list[Part]]:
    """A file that a link names again is read once. What one file leaves ambiguous, the others may settle."""
    files: dict[str, list[Part]] = {}
    failures: list[Refusal] = []
    for path in matched:
        try:
            parts = sources.add(path, options)
            files.setdefault(parts[0].path, parts)
        except Unreadable as refusal:
            failures.append(refusal)
            skipped.append((_NO_TABLE, path))
    if not files:
        raise failures[0]
    tables = [part.table for parts in files.values() for part in parts]
    marks, orders = {table.decimal for table in tables} - {None}, {table.date_order for table in tables} - {None}
    settled = options._replace(
        decimal=options.decimal or (marks.pop() if len(marks) == 1 else None),
        date_order=options.date_order or (orders.pop() if len(orders) == 1 else None),
    )
    for path, parts in files.items():
        if settled != options and any(part.table.is_ambiguous for part in parts):
            files[path] = sources.add(path, settled)
    return list(files.values())


def _main(parts: list[Part]) -> Part:
    """The one called data, or else the first that is not hidden, nor a mere cover or note beside the largest."""
    shown = [part for part in parts if not part.table.is_hidden] or parts
    sizes = [((part.table.rows or 0) + 1) * len(part.table.columns) for part in shown]
    large = (part for part, size in zip(shown, sizes, strict=True) if 4 * size >= max(sizes))
    return next((part for part in parts if part.table.name.lower() == MAIN), None) or next(large)


def _stem(path: str) -> str:
    """`2026/Sales Q3.csv.gz` is `Sales_Q3`, and `orders/*.csv` is `orders`."""
    *folders, name = path.split("/")
    for written in (registry.decompressed_name(name).rsplit(".", 1)[0], *reversed(folders)):
        if stem := re.sub(r"\W+", "_", written).strip("_"):
            return stem
    return "other"


def _named(path: str, files: list[list[Part]], is_glob: bool, is_first: bool, taken: set[str]) -> list[Relation]:
    """A table also answers to its file's name and path, where those are free."""

    def free(*names: str) -> list[str]:
        return [unused_name(name, taken) for name in names if name.lower() not in taken]

    by_name: dict[str, list[Part]] = {}
    for parts in files:
        for part in parts:
            if part.table.name:
                by_name.setdefault(part.table.name.lower(), []).append(part)
    stem, mains = _stem(path), list(map(_main, files))
    is_own_name = any(stem.lower() == name for name in by_name)
    main = Relation([MAIN] if is_first else [] if is_own_name else [unused_name(stem, taken)], mains, is_glob)
    relations = [main]
    for parts in by_name.values():
        name = parts[0].table.name
        if parts == mains and main.names:
            main.names.extend(free(name))
        else:
            relations.append(Relation(free(name) or [unused_name(f"{stem}_{name}", taken)], parts, is_glob))
    if not main.names:
        return relations[1:]
    main.names.extend(free(path, path.rpartition("/")[2]))
    return relations
