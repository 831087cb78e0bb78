"""What a download needs, and what may be linked to."""

from readroom.names import shown
from readroom.workspace.changes.plan import locate_target, require_replaceable
from readroom.workspace.context import Workspace
from readroom.workspace.files import OpenFile, stamp


def open_download(workspace: Workspace, path: str) -> tuple[OpenFile, str]:
    """The file, which the caller closes, and its ETag."""
    file = workspace.open(path)
    try:
        return file, file.version() or stamp(file.status)
    except BaseException:
        file.close()
        raise


def linkable(workspace: Workspace, path: str, *, upload: bool) -> tuple[str, str | None]:
    """The path to sign, and the ETag of the file that is there now, if one is."""
    if upload:
        with locate_target(workspace, path) as place:
            require_replaceable(place)
        if place.status is None:
            return shown(place.path), None
    file, etag = open_download(workspace, path)
    with file:
        return shown(file.path), etag
