"""Merging versions of a file, in a child process when they are large."""

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats import registry
from readroom.formats.text import merging
from readroom.formats.text.rewriting import BRIEF_BYTES, check_content
from readroom.storage.journal.bodies import Body
from readroom.workspace.context import Workspace


def merged(workspace: Workspace, path: str, base: Body, ours: Body, theirs: Body) -> Body | None:
    """None if what the two sides did to the base overlaps, or the file is not one that can be merged by lines."""
    largest = max(base.size, ours.size, theirs.size)
    if largest > limits.EDITED_BYTES:
        return None
    versions = [body.whole() for body in (base, ours, theirs)]
    formats = [registry.identify(path, data[: registry.SIGNATURE_BYTES]) for data in versions]
    if any(found and not found.is_stored_as_text for found in formats):
        return None
    job = versions[0], versions[1], versions[2], workspace.view.policy.masks(path)
    try:
        if largest <= BRIEF_BYTES:
            data = merging.merge(*job)
        else:
            data = workspace.shared.rewriters.call(merging.merge, *job, seconds=workspace.walk_seconds)
        if data is None:
            return None
        if registry.NOTEBOOK in formats:
            check_content(path, data)
    except (TooLarge, Unreadable):
        return None
    return Body.of(data)
