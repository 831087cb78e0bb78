"""One serving process's long-lived parts, and the workspace that each caller gets."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import lru_cache

from readroom import limits
from readroom.access.callers import Caller
from readroom.access.credentials import Credentials
from readroom.config import Settings
from readroom.errors import Refusal
from readroom.formats.text import rewriting
from readroom.policy.rules import Rules, policy_for
from readroom.processes.pool import Pool, usable_cores
from readroom.processes.queues import Queues
from readroom.storage.journal import staging
from readroom.storage.journal.journal import Journal, Retention
from readroom.storage.journal.versions import Versions
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder, using_state
from readroom.storage.tree import denials
from readroom.storage.tree.root import Root
from readroom.storage.tree.walker import View
from readroom.telemetry.logs import log, log_failure
from readroom.workspace import preload
from readroom.workspace.context import Shared, Workspace
from readroom.workspace.conversions import Converter
from readroom.workspace.files import FactCache

_HOUSEKEEPING_SECONDS = 15


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._root = root = Root(settings.folders)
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
        self._rules = Rules(
            tuple(dict.fromkeys(reading for glob in settings.deny for reading in denials.readings(root, glob))),
            settings.expose,
            settings.extensions,
            settings.max_file_size,
            state_path=root.path_of(str(state.path)),
            several_folders=root.several,
        )
        self._shared = Shared(
            settings,
            Journal(root, database, Versions(state.versions), Retention(settings.history_age, settings.history_size)),
            state.uploads,
            FactCache(),
            Converter(state.conversions),
            Pool(preload.__name__, limits.WALK_MEMORY, calls_at_once=4),
            Pool(rewriting.__name__, limits.WALK_MEMORY, calls_at_once=1),
        )
        self.workspace = lru_cache(maxsize=1024)(self._workspace)
        self._warmed = False

    def _workspace(self, caller: Caller) -> Workspace:
        return Workspace(View(self._root, policy_for(replace(self._rules, scope=caller.paths))), caller, self._shared)

    def record_address(self, local_url: str) -> None:
        with contextlib.suppress(Refusal), using_state("record the address"):
            self._state.address.write_text(f"{local_url}\n{self.settings.public_url or local_url}\n")

    def check_health(self) -> None:
        self._root.check()
        self._database.check()

    def warm_up(self) -> None:
        """Start the children that walk the workspace, once a client shows that it is about to work."""
        if not self._warmed:
            self._warmed = True
            asyncio.get_running_loop().run_in_executor(None, self._shared.walkers.warm, usable_cores())

    def _recover(self) -> None:
        """Clear up after any process that died, this one's predecessor or another worker."""
        try:
            staging.remove_abandoned(self._root, self._state.uploads)
            self._shared.journal.recover()
        except Refusal as refusal:
            log(event="warning", message=str(refusal))
        except Exception as error:
            log_failure(error)

    def _keep_house(self) -> None:
        self._recover()
        self._shared.walkers.retire()
        self._shared.rewriters.retire()
        self._shared.converter.pool.retire()
        self._shared.converter.evict()

    async def _keep_house_for_ever(self) -> None:
        while True:
            await asyncio.sleep(_HOUSEKEEPING_SECONDS)
            await asyncio.to_thread(self._keep_house)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await asyncio.to_thread(self._recover)
        housekeeping = asyncio.create_task(self._keep_house_for_ever())
        try:
            yield
        finally:
            housekeeping.cancel()
            self.close()

    def close(self) -> None:
        self._shared.walkers.retire(0)
        self._shared.rewriters.retire(0)
        self._shared.converter.pool.retire(0)
        self._database.close()
