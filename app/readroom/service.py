"""One serving process's long-lived parts, and the workspace that each caller gets."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from functools import lru_cache, partial

from readroom import limits
from readroom.access.callers import Caller
from readroom.access.credentials import Credentials
from readroom.config import Settings
from readroom.errors import Refusal
from readroom.formats.text import rewriting
from readroom.index.changes import Changes
from readroom.index.client import Index
from readroom.index.location import Location
from readroom.policy.rules import OWN_MARK
from readroom.processes.maintainer import Duty, Maintainer, perform
from readroom.processes.pool import Pool, usable_cores
from readroom.processes.queues import Queues
from readroom.storage.journal.host import record_host_changes
from readroom.storage.journal.journal import Journal
from readroom.storage.journal.retention import Limits, Retention
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder, using_state
from readroom.telemetry.logs import log
from readroom.workspace import preload
from readroom.workspace.content import Contents
from readroom.workspace.context import Shared, Workspace
from readroom.workspace.conversions import Converter
from readroom.workspace.files import FactCache
from readroom.workspace.served import callers_view, owners_view

_HOUSEKEEPING_SECONDS = 15
_RECOVERY_SECONDS = 5


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._view = view = owners_view(settings)
        self._root = root = view.root
        self._state = state = StateFolder(settings.state_path)
        if any(host == str(state.path) or host.startswith(f"{state.path}/") for host in root.hosts.values()):
            raise Refusal("A served folder is the state folder or lies inside it. Choose another --state-dir.")
        for folder in settings.folders if settings.writable else ():
            if not os.access(folder, os.W_OK):
                log(
                    event="warning",
                    message=f"UID {os.getuid()} lacks write access to {folder}, so changes there will fail.",
                )
        state.create()
        self._database = database = Database(state, settings.database_url)
        self.credentials = Credentials(state, database, settings.owner_token)
        self.queues = Queues()
        converter = Converter(state.conversions)
        location = Location(state.path / f"index{OWN_MARK}", settings.folders, view.policy.rules)
        self.index = (
            None if settings.no_index else Index(location, Contents(view, converter, None), self._record_changes)
        )
        self._shared = Shared(
            settings,
            Journal(root, database, state),
            state.uploads,
            FactCache(),
            converter,
            Pool(preload.__name__, limits.WALK_MEMORY, calls_at_once=4),
            Pool(rewriting.__name__, limits.WALK_MEMORY, calls_at_once=1),
            self.credentials.usage,
            self.index,
        )
        history_limits = Limits(settings.history_age, settings.history_size) if settings.writable else None
        self._retention = Retention(self._shared.journal, state, history_limits)
        self._maintainer = Maintainer(
            state.maintainer,
            [
                *(self.index.duties() if self.index else ()),
                Duty("recovery", self._shared.journal.recover, _RECOVERY_SECONDS),
                Duty("pruning", self._retention.prune, self._retention.pause),
                Duty("eviction", self._shared.converter.evict, _HOUSEKEEPING_SECONDS),
                Duty(
                    "forgetting",
                    partial(self.credentials.usage.prune, settings.reads_age),
                    min(3600, settings.reads_age),
                ),
            ],
        )
        self.workspace = lru_cache(maxsize=1024)(self._workspace)
        self._warmed = False

    def _workspace(self, caller: Caller) -> Workspace:
        return Workspace(callers_view(self._view, caller), caller, self._shared)

    def _record_changes(self, changes: Changes) -> None:
        record_host_changes(self._shared.journal, **changes._asdict())

    def record_address(self, local_url: str) -> None:
        """Make this process known as a server of the state: where it listens, and how much history it keeps."""
        perform(self._retention.declare)
        with contextlib.suppress(Refusal), using_state("record the address"):
            self._state.address.write_text(f"{local_url}\n{self.settings.public_url or local_url}\n")

    def check_health(self) -> int:
        """Raises if nothing can be served. Returns how many changes block their own paths."""
        self._root.check()
        self._database.check()
        return self._shared.journal.stuck_changes()

    def warm_up(self) -> None:
        """Start the children that walk the workspace, once a client shows that it is about to work."""
        if not self._warmed:
            self._warmed = True
            asyncio.get_running_loop().run_in_executor(None, self._shared.walkers.warm, usable_cores())

    def _retire_idle_children(self) -> None:
        self._shared.walkers.retire()
        self._shared.rewriters.retire()
        self._shared.converter.pool.retire()
        if self.index:
            self.index.retire_idle_children()

    async def _keep_house_for_ever(self) -> None:
        while True:
            await asyncio.sleep(_HOUSEKEEPING_SECONDS)
            await asyncio.to_thread(self._retire_idle_children)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await asyncio.to_thread(perform, self._shared.journal.recover)  # So that nothing half made is served.
        self._maintainer.start()
        housekeeping = asyncio.create_task(self._keep_house_for_ever())
        try:
            with self.credentials.usage.running():
                yield
        finally:
            housekeeping.cancel()
            self._maintainer.stop()
            self.close()

    def close(self) -> None:
        if self.index:
            self.index.close()
        self._shared.walkers.retire(0)
        self._shared.rewriters.retire(0)
        self._shared.converter.pool.retire(0)
        self._database.close()
