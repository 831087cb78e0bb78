"""What is hidden and what is masked in a whole workspace, for its owner to see before sharing it."""

from collections.abc import Iterator

from readroom import limits
from readroom.errors import Refusal
from readroom.formats.registry import OPAQUE_ENDINGS
from readroom.names import joined, suffix
from readroom.storage.tree.walker import FILE, FOLDER, SPECIAL, Folder
from readroom.workspace.content import Contents
from readroom.workspace.files import OpenFile
from readroom.workspace.findings import HIDDEN, Finding, findings

UNCHECKED = "not checked"


def survey(contents: Contents) -> Iterator[Finding]:
    """Ignored files too, since they can be read by their paths."""
    with contents.view.find(".") as place, contents.view.open_folder(place) as top:
        yield from _in_folder(contents, top)


def _in_folder(contents: Contents, folder: Folder) -> Iterator[Finding]:
    view = contents.view
    entries = {entry.name: entry for entry in view.scan(folder)}
    for name, kind in view.every_name(folder):
        path, entry = joined(folder.path, name), entries.get(name)
        try:
            if entry is None or not view.shows(folder, entry):
                if kind != SPECIAL:
                    yield Finding(path + "/" if kind == FOLDER else path, None, HIDDEN)
            elif kind == FOLDER and path.count("/") + 1 < limits.PATH_DEPTH:
                with view.enter(folder, name, entry.visibility) as below:
                    yield from _in_folder(contents, below)
            elif kind == FILE and suffix(name) not in OPAQUE_ENDINGS:
                with OpenFile(*view.open_entry(folder, name, path), path, path, None) as file:
                    yield from findings(contents, file)
        except (Refusal, OSError):
            yield Finding(path, None, UNCHECKED)
