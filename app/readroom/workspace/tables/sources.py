"""Gathering the files of one query: each is opened under the policy, and prepared once, in the queue of conversions."""

import contextlib
import os
from collections.abc import Sequence

from readroom import limits
from readroom.errors import Conflict, Denied, NotFound, TooLarge, Unreadable
from readroom.formats import registry
from readroom.formats.tables import preparing
from readroom.formats.tables.engine import Part
from readroom.formats.tables.model import Options, read_tables
from readroom.formats.tables.preparing import Effort, Log, Request
from readroom.names import shown, suffix
from readroom.processes.queues import check_wanted
from readroom.storage import streams
from readroom.storage.state.folder import using_state
from readroom.telemetry.calls import note_read
from readroom.units import size_text
from readroom.workspace.content import Contents
from readroom.workspace.conversions import Conversion, Converted, Converter
from readroom.workspace.files import OpenFile, stamp

_MOST_ORIGINALS = 200  # A child is handed so many descriptors at most.
_WAL_MODE = b"\2"


class Sources(contextlib.ExitStack):
    def __init__(self, contents: Contents, converter: Converter, effort: Effort) -> None:
        super().__init__()
        self._contents, self._converter, self._effort = contents, converter, effort
        self._originals: list[tuple[int, str, str]] = []  # Descriptor, stamp and label.
        self._size = 0
        self.left_out: dict[str, list[str]] = {}  # By path.
        self._prepared, self._scratch = self._own(converter.store.scratch()), self._own(converter.store.scratch())

    def _own(self, descriptor: int) -> int:
        self.callback(os.close, descriptor)
        return descriptor

    @property
    def descriptors(self) -> Sequence[int]:
        return [self._prepared, self._scratch, *(descriptor for descriptor, _, _ in self._originals)]

    def check_unchanged(self) -> None:
        """What was read in place must be what was checked for secrets."""
        for descriptor, checked, label in self._originals:
            if stamp(os.fstat(descriptor)) != checked:
                raise Conflict(f"{label} changed while it was being read. Try again.")

    def add(self, path: str, options: Options) -> list[Part]:
        check_wanted()
        with contextlib.ExitStack() as opened:
            file = source = opened.enter_context(self._contents.open(path))
            left_out: list[str] = []
            while source.format is registry.COMPRESSED:
                source, missing = self._contents.containers.decompress(source)
                opened.enter_context(source)
                left_out += missing
            converted = self._prepare(source, self._request(file, source, options, left_out))
            opened.callback(os.close, converted.descriptor)
            self.left_out[shown(file.path)] = left_out + converted.summary.left_out
            tables = read_tables(converted.descriptor)
            note_read(file.path)
            if tables[0].reader:
                self._originals.append((self._own(os.dup(source.descriptor)), stamp(source.status), file.label))
                return [Part(shown(file.path), tables[0], len(self._originals) - 1)]
            start = self._gather(converted.descriptor)
            return [Part(shown(file.path), table._replace(start=start + table.start)) for table in tables]

    def _request(self, file: OpenFile, source: OpenFile, options: Options, left_out: list[str]) -> Request:
        is_workbook = registry.is_workbook(source.format)
        if source.format and source.format.has_members:
            raise Unreadable(f"{file.label} holds files. Name one of them, or a glob like {file.label}/*.csv.")
        if source.format and not is_workbook:
            raise Unreadable(f"{file.label} is not a table ({source.format.name}). read_file reads it.")
        log = Log()
        if source.magic == preparing.SQLITE_SIGNATURE and source.read(18, 1) == _WAL_MODE:
            source.identity()  # Taken first, so that a checkpoint after the log is read shows as a change.
            log = self._log(file, left_out)
        return Request(suffix(source.name), is_workbook, options, self._contents.masks(file.path), log=log)

    def _log(self, database: OpenFile, left_out: list[str]) -> Log:
        try:
            with self._contents.open(database.path + "-wal") as file:
                if file.size > limits.WAL_BYTES:
                    raise TooLarge(
                        f"{file.label} is larger than {size_text(limits.WAL_BYTES)}. Checkpoint the database."
                    )
                return Log(file.identity(), file.whole())
        except NotFound:
            return Log()
        except Denied:
            left_out.append("any recent changes in its -wal file, which the policy hides")
            return Log()

    def _prepare(self, source: OpenFile, request: Request) -> Converted:
        def conversion(effort: Effort) -> Conversion:
            version = preparing.VERSION, registry.WORKBOOK.version
            return Conversion(preparing.prepare, (request._replace(effort=effort),), version)

        is_large_text = source.size > preparing.IN_PLACE_BYTES and source.magic != preparing.SQLITE_SIGNATURE
        may_stay = (is_large_text or source.magic.startswith(b"PAR1")) and not request.is_workbook
        effort = self._effort if may_stay and len(self._originals) < _MOST_ORIGINALS else Effort.COPY
        for more in reversed(Effort):  # An earlier query may have needed more.
            with contextlib.suppress(Unreadable, TooLarge):
                if more > effort and (converted := self._converter.cached(source, conversion(more))):
                    return converted
        return self._converter.run(source, conversion(effort))

    def _gather(self, prepared: int) -> int:
        """Copies its rows to the one file that the child is handed, and returns where they start."""
        start = self._size
        if start + os.fstat(prepared).st_size > limits.GATHERED_BYTES:
            raise TooLarge(
                f"The tables hold over {size_text(limits.GATHERED_BYTES)} in all. Query fewer files at once."
            )
        with using_state("gather the tables"), open(self._prepared, "ab", closefd=False) as file:
            for chunk in streams.chunks(prepared):
                self._size += file.write(chunk)
        return start
