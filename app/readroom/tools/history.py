"""The history tool."""

import time
from datetime import UTC, datetime

from pydantic import Field

from readroom.errors import Refusal
from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, CursorText, tool
from readroom.tools.replies import Reply, fitting
from readroom.units import parse_duration, time_text
from readroom.workspace.changes import history
from readroom.workspace.changes.history import Record


class GetHistory(Arguments):
    path: str = Field(".", description="A file or folder, even a deleted one")
    change: str | None = Field(None, description="Show this change's diff", coerce_numbers_to_str=True)
    since: str | None = Field(None, description="Like 2h, 7d, an ISO time or a change ID")
    cursor: CursorText = None


def _moment(since: str) -> float:
    try:
        moment = datetime.fromisoformat(since.strip())
    except ValueError:
        try:
            return time.time() - parse_duration(since)
        except Refusal:
            raise Refusal("since must be like 2h, 7d, 2027-01-31, 2027-01-31T09:00:00Z, or a change ID.") from None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _line(record: Record) -> str:
    action = f"undo of {record.undoes}" if record.undoes else record.action
    undone = f" (undone by {record.undone_by})" if record.undone_by else ""
    expired = " (too old to undo)" if record.expired else ""
    return f"change={record.id} {time_text(record.time)} {record.who} {action}: {record.summary}{undone}{expired}"


@tool(
    GetHistory,
    Queue.WALK,
    "See who changed what, newest first, or one change's diff. Changes on the host are not in it.",
)
def get_history(call: Call, given: GetHistory) -> Reply:
    if given.change:
        record, diff, cursor = history.detail(call.workspace, given.change, given.path, given.cursor)
        return Reply.of("\n".join([_line(record), *diff]), following={"cursor": cursor} if cursor else None)
    after = given.since if given.since and history.looks_like_id(given.since) else None
    since = _moment(given.since) if given.since and not after else 0
    page, more = history.recent(call.workspace, given.path, since, given.cursor, after=after)
    lines = fitting(map(_line, page))
    following = {"cursor": history.cursor_after(page[len(lines) - 1])} if more or len(lines) < len(page) else None
    return Reply.of("\n".join(lines), [] if lines else ["no changes"], following)
