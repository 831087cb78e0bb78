"""Creating, replacing and appending to one file."""

import contextlib
import hashlib
from collections.abc import Iterator

from readroom import limits
from readroom.errors import VersionRequired
from readroom.formats import document_changes
from readroom.formats.registry import NOTEBOOK, RTF
from readroom.formats.text import rewriting
from readroom.formats.text.blocks import Binary
from readroom.formats.text.encodings import UTF8
from readroom.formats.text.masking import MASK_TEXT
from readroom.formats.text.rewriting import check_content, not_text
from readroom.formats.text.secret_edits import check_stores_no_mask
from readroom.formats.text.styles import Style, line_end_of, style_of, with_line_end
from readroom.names import suffix
from readroom.policy.secret_values import MASK
from readroom.storage import streams
from readroom.storage.journal.journal import SMALL
from readroom.storage.journal.paths import content_at
from readroom.storage.journal.steps import LENGTH, State, Step, signature
from readroom.storage.tree.walker import FILE, Place
from readroom.workspace import secrets
from readroom.workspace.changes.outcomes import Written
from readroom.workspace.changes.plan import (
    Plan,
    locate_target,
    make_change,
    require_replaceable,
)
from readroom.workspace.changes.rewriter import is_text, open_at
from readroom.workspace.content import Form
from readroom.workspace.context import Workspace
from readroom.workspace.files import VERSION_DIGITS, OpenFile

_PLAIN = Style(UTF8, "")
_HASHED_AFTER_APPEND = limits.MB


def _stored_style(workspace: Workspace, file: OpenFile, content: str, *, append: bool) -> Style:
    """How text that goes into an existing file must be stored."""
    is_new_rtf = file.format is RTF and content.startswith("{\\rtf") and not append
    if not (is_text(file) or is_new_rtf) or (append and file.format is NOTEBOOK):
        raise not_text(file.label, file.format)
    try:
        with workspace.contents.read(file, Form(raw=True)) as stored:
            if not content.isascii():
                stored.text.settle_encoding()
            return style_of(stored.text, thorough=not append and line_end_of(content) == "mixed")
    except Binary:
        raise not_text(file.label, None) from None


def encoded(workspace: Workspace, place: Place, text: str, *, append: bool) -> tuple[bytes, str]:
    """The bytes to store for text, and their encoding."""
    style, has_masks = _PLAIN, MASK_TEXT in text and workspace.contents.masks(place.path)
    if place.status:
        with open_at(workspace, place) as file:
            style = _stored_style(workspace, file, text, append=append)
            if has_masks and not append and file.size <= limits.EDITED_BYTES:
                text, has_masks = rewriting.with_values(file.whole(), text, place.label), False
    if has_masks:
        check_stores_no_mask(text)
    text = with_line_end(text.removeprefix("\ufeff") if style.encoding.bom else text, style.line_end)
    data = style.encode(text, place.label)
    if not append:
        data = style.encoding.bom + data
        check_content(place.path, data)
    return data, style.encoding.codec


def _new_document(workspace: Workspace, plan: Plan, place: Place, text: str) -> bytes:
    if workspace.contents.masks(place.path):
        check_stores_no_mask(text)
    plan.attempt.weigh(SMALL)
    rewriters = workspace.shared.rewriters
    return rewriters.call(document_changes.create, suffix(place.name), text, seconds=workspace.walk_seconds)


def check_bytes_keep_values(workspace: Workspace, place: Place, size: int, content: streams.Content) -> None:
    """Bytes are stored as they are, so masked text must not be sent that way over the file that it was read from."""
    if place.status and size <= limits.EDITED_BYTES and MASK in (data := b"".join(content())):
        with open_at(workspace, place) as file:
            if secrets.holds_any(workspace, file):
                check_stores_no_mask(data.decode(errors="replace"))


def write(workspace: Workspace, path: str, content: str | bytes, version: str | None, *, append: bool) -> Written:
    return make_change(workspace, lambda plan: _write(workspace, plan, path, content, version, append))


def _write(
    workspace: Workspace, plan: Plan, path: str, content: str | bytes, version: str | None, append: bool
) -> Written:
    with locate_target(workspace, path) as place:
        require_replaceable(place)
        append = append and bool(place.status)
        if isinstance(content, str) and not place.status and suffix(place.name) in document_changes.CREATORS:
            data, codec = _new_document(workspace, plan, place, content), None
        elif isinstance(content, str):
            data, codec = encoded(workspace, place, content, append=append)
        else:
            data, codec = content, None
            check_bytes_keep_values(workspace, place, len(data), lambda: [data])
        if append:
            new_version = _append(workspace, plan, place, data, codec, version)
        elif place.status and version is None:
            raise VersionRequired(
                f"{place.label} already exists. To replace it, read it and pass its version; to add to it, set append; "
                "to change a part, use edit_file."
            )
        else:
            new_version = plan.put_bytes(place, plan.step_for(place, version), data)
        change = plan.commit("append" if append else "write")
    elsewhere = place.path if place.status is None and place.path != "/".join(workspace.view.root.split(path)) else None
    return Written(change, new_version, place.label, len(data), place.status is None, append, elsewhere)


def _lines_in(workspace: Workspace, file: OpenFile) -> int | None:
    """How many line ends it has, if that is cheap to know."""
    if file.size <= _HASHED_AFTER_APPEND and file.format is None:
        with contextlib.suppress(Binary), workspace.contents.read(file) as content:
            return content.text.count_line_ends()
    return None


def _append(
    workspace: Workspace, plan: Plan, place: Place, data: bytes, codec: str | None, version: str | None
) -> str | None:
    with open_at(workspace, place) as file:
        size, status, lines = file.size, file.status, _lines_in(workspace, file)
    existing = content_at(workspace.view.root, place.path)

    def whole() -> Iterator[bytes]:
        yield from existing()
        yield data

    # Appending in place would also change the file under its other names, which may be outside the workspace.
    if status.st_nlink > 1:
        step = plan.step_for(place, version)
        step.content = whole
        return plan.put(place, step, State(FILE, size + len(data), streams.digest_of(whole())))
    if version is not None:
        plan.step_for(place, version)
    if data:
        longer = State(LENGTH, size + len(data), hashlib.sha256(data).hexdigest(), codec=codec)
        seen = signature(status) if version else None  # A log that the host also appends to is no conflict.
        plan.add(Step(place.path, State(LENGTH, size, lines=lines), longer, content=lambda: [data], seen=seen))
    return streams.digest_of(whole())[:VERSION_DIGITS] if version or size <= _HASHED_AFTER_APPEND else None
