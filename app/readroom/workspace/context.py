"""The workspace as one caller has it. Every operation takes one of these, and none takes a host path."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from readroom.access.callers import Caller
from readroom.access.usage import Usage
from readroom.config import Settings
from readroom.index.client import Index
from readroom.processes.pool import Pool
from readroom.storage.journal.journal import Journal
from readroom.storage.tree.walker import View
from readroom.workspace.content import Contents
from readroom.workspace.conversions import Converter
from readroom.workspace.files import FactCache, OpenFile

# A child that walks the workspace is stopped this long after its own deadline, if it has not returned.
GRACE_SECONDS = 50


@dataclass(frozen=True)
class Shared:
    """What all callers of one serving process have in common."""

    settings: Settings
    journal: Journal
    upload_markers: Path
    cache: FactCache
    converter: Converter
    walkers: Pool
    rewriters: Pool  # Apart from the walkers, so that a change never holds the lock while it waits for a search.
    usage: Usage
    index: Index | None


@dataclass(frozen=True)
class Workspace:
    view: View
    caller: Caller
    shared: Shared

    @property
    def writable(self) -> bool:
        return self.caller.may_write and self.shared.settings.writable

    @property
    def walk_seconds(self) -> float:
        return self.shared.settings.search_time + GRACE_SECONDS

    @property
    def result_bytes(self) -> int:
        return self.shared.settings.result_size

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.view, self.shared.converter, self.shared.cache)

    def open(self, path: str) -> OpenFile:
        """A file as it is stored, and never a member of one. For text, go through `contents`."""
        return OpenFile.at(self.view, path, self.shared.cache)
