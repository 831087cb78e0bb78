"""Who read what."""

import time
from typing import cast, get_args

from starlette.datastructures import QueryParams

from readroom.access.readers import Grouping, Question
from readroom.errors import Refusal
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.units import parse_duration
from readroom.web.page.routes import JsonRoute
from readroom.web.requests import Exchange
from readroom.workspace.people import reads


def _reads(exchange: Exchange, fields: QueryParams) -> object:
    by = fields.get("by", "read")
    if by not in get_args(Grouping):
        raise Refusal("Reads are listed by file, by person or one by one.")
    since = time.time() - parse_duration(fields["since"]) if "since" in fields else 0
    question = Question(fields.get("path", "."), fields.get("who"), since, cast(Grouping, by))
    page = reads.page(exchange.workspace, question, fields.get("cursor"))
    return {
        "reads": [row.reads._replace(path=shown(row.reads.path))._asdict() for row in page.rows],
        "cursor": page.cursor,
        "gaps": page.gaps,
        "kept_seconds": exchange.service.settings.reads_age,
    }


ROUTES = {"reads": JsonRoute(_reads, Queue.WALK)}
