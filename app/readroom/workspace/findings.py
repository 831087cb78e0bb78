"""All that is masked or hidden in one file, down through any containers. It may run in a child process."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from readroom.errors import Denied, TooLarge, Unreadable
from readroom.formats import registry
from readroom.formats.text.blocks import BRIEF, Binary
from readroom.formats.text.masking import MaskedText
from readroom.names import suffix
from readroom.workspace.containers import holds_members
from readroom.workspace.content import USUAL, Content, Contents, Form
from readroom.workspace.files import OpenFile

HIDDEN = "hidden"


class Finding(NamedTuple):
    path: str
    line: int | None
    kind: str


def findings(contents: Contents, file: OpenFile) -> Iterator[Finding]:
    """What cannot be read, such as an encrypted document or most binary data, has none."""
    if not contents.masks(file.path):
        return
    try:
        contents.check_is_no_key(file)
        with contextlib.suppress(Unreadable, TooLarge):
            if file.format is registry.COMPRESSED:
                with contents.containers.decompress(file)[0] as inner:
                    yield from findings(contents, inner)
            else:
                yield from _in_text(contents, file)
    except Denied:
        yield Finding(file.path, None, HIDDEN)
    if holds_members(file):
        with contextlib.suppress(Unreadable):
            yield from _in_members(contents, file)


def _in_text(contents: Contents, file: OpenFile) -> Iterator[Finding]:
    found = None
    if file.format and not file.format.is_its_members:
        with contextlib.suppress(Unreadable, TooLarge), contents.read(file) as content:
            for found in _masked_in(content):
                yield found
    if found is None and (file.format is None or file.format.is_stored_as_text):
        try:
            content = contents.read(file, Form(raw=True) if file.format else USUAL)
        except Binary:
            if file.size > BRIEF:
                return
            content = contents.read(file, Form("latin-1"))  # A small one may be a key in binary form.
        with content:
            yield from _masked_in(content)


def _masked_in(content: Content) -> Iterator[Finding]:
    if isinstance(content.text, MaskedText):
        yield from (Finding(content.file.path, line, kind) for line, kind in content.text.secrets())


def _in_members(contents: Contents, container: OpenFile) -> Iterator[Finding]:
    for inner in contents.containers.walk(container):
        if inner.is_hidden:
            yield Finding(inner.path, None, HIDDEN)
        elif suffix(inner.path) not in registry.OPAQUE_ENDINGS:
            with contextlib.suppress(Unreadable), inner.open() as member:
                yield from findings(contents, member)


def has_findings(descriptor: int, contents: Contents, path: str, label: str) -> bool:
    with OpenFile(os.dup(descriptor), os.fstat(descriptor), path, label, None) as file:
        return any(findings(contents, file))
