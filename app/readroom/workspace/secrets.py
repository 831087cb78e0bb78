"""Whether a file holds a secret, for the ways out on which nothing can be masked."""

from readroom.errors import Denied, TooLarge
from readroom.formats.registry import PDF, PICTURE
from readroom.formats.text.blocks import BRIEF, Binary
from readroom.workspace.content import Contents, holds_secret
from readroom.workspace.context import Workspace
from readroom.workspace.files import OpenFile
from readroom.workspace.findings import findings, has_findings


def holds_any(workspace: Workspace, file: OpenFile) -> bool:
    contents, judged_as = workspace.contents, (workspace.view.policy, file.path)
    if file.facts.is_clean == judged_as or not contents.masks(file.path):
        return False
    if file.format is None and file.size <= BRIEF:
        found = any(findings(contents, file))
    elif _is_opaque(contents, file):
        return False
    else:
        arguments = contents, file.path, file.label
        try:
            found = workspace.shared.walkers.call(
                has_findings, *arguments, seconds=workspace.walk_seconds, descriptors=[file.descriptor]
            )
        except TooLarge:
            raise Denied(
                f"{file.label} is too large to check for secrets, so its bytes are not given out. "
                "The server's owner can lift this with --expose."
            ) from None
    if not found and file.format not in (PDF, PICTURE):  # OCR may yet find one in those.
        file.facts.is_clean = judged_as
    return found


def _is_opaque(contents: Contents, file: OpenFile) -> bool:
    if file.format is None:
        try:
            with contents.read(file):
                return False
        except Binary:
            return True
    return False


def require_none(workspace: Workspace, file: OpenFile, consequence: str = "its bytes are not given out") -> None:
    if holds_any(workspace, file):
        raise holds_secret(file.label, consequence)
