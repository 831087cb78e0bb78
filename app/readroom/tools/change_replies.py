"""What the tools that change files have in common."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from readroom.tools.definition import Call
from readroom.tools.replies import Reply, fitting
from readroom.workspace.changes.outcomes import Outcome

Version = Annotated[str | None, Field(description="From your last read; refused if the file changed since")]
DryRun = Annotated[bool, Field(description="Only show the diff")]
_DIFF_BYTES = 4000  # A change that was made needs only a glance; get_history has the rest.


def outcome_notes(outcome: Outcome) -> list[str]:
    return [f"{name}={value}" for name, value in (("change", outcome.change), ("version", outcome.version)) if value]


def change_reply(
    call: Call,
    outcome: Outcome,
    summary: str,
    diff: Sequence[str] = (),
    files: Sequence[str] = (),
    remarks: Sequence[str] = (),
) -> Reply:
    """`files` has a line for each, to show when the diff does not reach them all."""
    budget = call.budget(_DIFF_BYTES if outcome.change else None)
    lines = fitting([summary, *diff], budget)
    notes = outcome_notes(outcome)
    if len(lines) <= len(diff):
        lines = fitting([summary, *files, *diff], budget)
        note = "list of files shortened" if len(lines) <= len(files) else "diff shortened"
        if outcome.change:
            note += ": get_history with this change has more"
        elif files:
            note += ": narrow path or glob"
        notes.append(note)
    return Reply.of("\n".join(lines), [*notes, *remarks])
