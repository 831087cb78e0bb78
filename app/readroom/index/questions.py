"""What the keeper and the indexer can be asked. A serving process names these, and so never loads tantivy."""

import os
import select
import threading
from functools import cache
from pkgutil import resolve_name
from typing import Any

from readroom.processes import channels

SEARCH_PLAN = "readroom.index.plans:for_search"
LISTING_PLAN = "readroom.index.plans:for_listing"
UNKNOWN_PATHS = "readroom.index.keeper:Keeper.unknown_paths"
PROGRESS = "readroom.index.keeper:Keeper.progress"
CHANGES = "readroom.index.keeper:Keeper.settled_changes"
ACKNOWLEDGE = "readroom.index.keeper:Keeper.acknowledge_changes"
NEXT_BATCH = "readroom.index.keeper:Keeper.next_batch"
IN_KEEPER = "readroom.index.keeper:run"
WRITE_BATCH = "readroom.index.indexer:write_batch"


def call(name: str, *arguments: object) -> Any:
    _end_with_server()
    return resolve_name(name)(*arguments)


@cache
def _end_with_server() -> None:
    """Even in the middle of a job, so that the next maintainer finds the index free."""

    def wait() -> None:
        assert channels.parent
        hang_up = select.poll()
        hang_up.register(channels.parent.socket, select.POLLHUP)
        hang_up.poll()
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()
