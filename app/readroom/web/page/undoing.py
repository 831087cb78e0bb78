"""Undoing one change, several, or all that one person made since a time, and the preview of that."""

import contextlib

from starlette.datastructures import QueryParams

from readroom.errors import Conflict, NotFound, Refusal
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.web.page.routes import JsonRoute, number, switch
from readroom.web.page.wording import Explained
from readroom.web.requests import Exchange
from readroom.workspace.changes import history, undo
from readroom.workspace.changes.outcomes import Left, Undone
from readroom.workspace.context import Workspace

_FILES_NAMED = 200
_OBSTACLES_NAMED = 20


def _obstacle(workspace: Workspace, left: Left) -> dict[str, object]:
    """The file, and the latest change to it since, if the history has one."""
    later = None
    with contextlib.suppress(Refusal):
        records, _ = history.recent(workspace, shown(left.path), 0, None, after=left.change)
        later = next(({"who": record.who, "time": record.time, "on_host": record.on_host} for record in records), None)
    return {"path": shown(left.path), "later": later}


def _obstacles(workspace: Workspace, left: list[Left]) -> dict[str, object]:
    by_path = list({one.path: one for one in left}.values())
    return {"left": [_obstacle(workspace, one) for one in by_path[:_OBSTACLES_NAMED]], "left_count": len(by_path)}


def _described(workspace: Workspace, undone: Undone) -> dict[str, object]:
    return _obstacles(workspace, undone.left) | {
        "change": undone.change,
        "change_count": len(undone.undoes),
        "files": undone.files[:_FILES_NAMED],
        "file_count": len(undone.files),
        "merged": undone.merged,
        "altered": undone.altered,
        "diff": undone.diff,
        "diff_may_go_on": sum(len(line.encode()) for line in undone.diff) > workspace.result_bytes // 2,
    }


def _undo_one(workspace: Workspace, change: str, path: str, dry_run: bool) -> dict[str, object]:
    try:
        return _described(workspace, undo.undo(workspace, change, path=path, dry_run=dry_run))
    except NotFound:
        raise Explained("This change is no longer kept, so it cannot be undone.", NotFound.status) from None
    except Conflict:
        left = undo.undo_many(workspace, [change], dry_run=True).left
    if not left:
        raise Explained("This change has already been undone.", Conflict.status)
    return _obstacles(workspace, left) | {"is_refused": True}


def _undo_by(workspace: Workspace, fields: QueryParams, dry_run: bool) -> dict[str, object]:
    """`newest` comes back from the preview, so that nothing is undone which the person has not seen."""
    who, since, path = fields["who"], number(fields, "since") or 0, fields.get("path", ".")
    records, _ = history.recent(workspace, path, since, None, who=who)
    if not records:
        raise Explained("They made no changes there in that time.", NotFound.status)
    if not dry_run and fields.get("newest") != records[0].id:
        raise Explained("They have changed more since this preview. Close it and look again.", Conflict.status)
    undone = undo.undo_by(workspace, who, since, path=path, dry_run=dry_run)
    return _described(workspace, undone) | {"newest": records[0].id}


def _undo(exchange: Exchange, fields: QueryParams) -> object:
    workspace, changes, dry_run = exchange.workspace, fields.getlist("id"), switch(fields, "dry_run")
    if "who" in fields:
        return _undo_by(workspace, fields, dry_run)
    if len(changes) == 1:
        return _undo_one(workspace, changes[0], fields.get("path", "."), dry_run)
    if not changes:
        raise Explained("Choose the changes to undo.")
    return _described(workspace, undo.undo_many(workspace, changes, dry_run=dry_run))


ROUTES = {"undo": JsonRoute(_undo, Queue.CHANGE, "POST", "That cannot be undone. Nothing was changed.")}
