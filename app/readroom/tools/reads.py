"""get_history with `reads`: who was given content from which file."""

from readroom.access.readers import Question, Reads
from readroom.names import shown
from readroom.tools.definition import Call
from readroom.tools.replies import Reply, fitting
from readroom.units import clipped, time_text
from readroom.workspace.people import reads


def _line(found: Reads) -> str:
    who = f"{found.who} (through {found.client})" if found.client else found.who
    repeats = f" ({found.times} times since {time_text(found.first)})" if found.times > 1 else ""
    return f"{time_text(found.last)} {who} {found.tool}: {clipped(shown(found.path), 600)}{repeats}"


def reads_reply(call: Call, path: str, who: str | None, since: float, cursor: str | None) -> Reply:
    page = reads.page(call.workspace, Question(path, who, since), cursor)
    lines = fitting((_line(row.reads) for row in page.rows), call.budget())
    following = page.rows[len(lines)].cursor if len(lines) < len(page.rows) else page.cursor
    notes = page.gaps if lines or following else ["no reads", *page.gaps]
    return Reply.of("\n".join(lines), notes, {"cursor": following} if following else None)
