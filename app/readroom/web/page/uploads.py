"""What an upload would meet, asked before any of it is sent."""

from starlette.datastructures import QueryParams

from readroom import limits
from readroom.errors import Refusal
from readroom.processes.queues import Queue, check_wanted
from readroom.web.page.routes import JsonRoute
from readroom.web.page.wording import Explained, explained
from readroom.web.requests import Exchange
from readroom.workspace.changes import uploads
from readroom.workspace.context import Workspace

_BAD_NAME = "This name or place cannot be used."


def _prospect(workspace: Workspace, entry: str) -> dict[str, object]:
    """An entry is like "120:docs/a.txt", with the file's size, or "folder:docs"."""
    check_wanted()
    size, _, path = entry.partition(":")
    try:
        if size == "folder":
            return {"exists": uploads.folder_exists(workspace, path)}
        version = uploads.version_in_the_way(workspace, path, int(size))
    except ValueError:
        raise Explained("An entry must start with a size.") from None
    except Refusal as refusal:
        return {"problem": str(explained(refusal, path, _BAD_NAME, is_change=True))}
    return {"exists": version is not None, "version": version}


def _check(exchange: Exchange, fields: QueryParams) -> object:
    entries = fields.getlist("entry")
    if len(entries) > limits.UPLOAD_FILES:
        raise Explained(f"One upload can hold {limits.UPLOAD_FILES} files.", 413)
    return {"prospects": [_prospect(exchange.workspace, entry) for entry in entries]}


ROUTES = {"upload/check": JsonRoute(_check, Queue.WALK, "POST", _BAD_NAME)}
