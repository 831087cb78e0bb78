"""The content step: from a path to a file, and from a file's bytes to the text that a caller may be shown.

Every reader gets its text here, so none can skip the decoding, the conversion or the masking of secrets.
"""

import contextlib
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from readroom.errors import Denied, NotFound, Refusal
from readroom.formats import registry
from readroom.formats.conversion import Summary
from readroom.formats.pictures import Picture
from readroom.formats.registry import COMPRESSED, HTML, Format
from readroom.formats.text.blocks import Binary, Layout, Text
from readroom.formats.text.encodings import UTF8, Encoding
from readroom.formats.text.masking import MaskedText
from readroom.names import joined, shown
from readroom.policy import key_files
from readroom.processes.event_loop import leave_loop
from readroom.storage import streams
from readroom.storage.tree.walker import FILE, FOLDER, View
from readroom.units import clipped
from readroom.workspace import scans
from readroom.workspace.containers import Containers, can_be_entered, may_hold_members
from readroom.workspace.conversions import Converter, read_and_close
from readroom.workspace.files import FactCache, OpenFile

_NO_SUMMARY = Summary()


class Form(NamedTuple):
    """How a caller wants a file, if not in the usual way."""

    encoding: str | None = None
    raw: bool = False  # As it is stored, without converting it.
    rendered: bool = False
    formulas: bool = False


USUAL = Form()


@dataclass(slots=True)
class Content:
    file: OpenFile  # As it is stored. Whoever opened it closes it.
    source: OpenFile  # The same, or what is inside it if it is compressed.
    text: Text
    converted_from: Format | None
    summary: Summary  # With the map from lines to places.
    _opened: list[OpenFile] = field(default_factory=list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._opened:
            file.close()

    @property
    def has_masked(self) -> bool:
        """Whether any of the text that was read so far had a secret."""
        return isinstance(self.text, MaskedText) and self.text.has_masked

    def mask(self, words: str) -> str:
        """For words of the file that are not part of its text, such as a bookmark."""
        return type(self.text).of(words.encode(errors="replace"), UTF8.codec).whole().decode()


def holds_secret(label: str, consequence: str) -> Denied:
    return Denied(
        f"{label} holds a secret, so {consequence}. read_file gives its text with the secret masked. "
        "The server's owner can lift this with --expose."
    )


class Contents:
    """The content of what one caller may see. It can be sent to a child process."""

    def __init__(self, view: View, converter: Converter, cache: FactCache | None) -> None:
        self.view = view
        self.containers = Containers(view.policy, converter)
        self._converter = converter
        self._cache = cache

    def __reduce__(self) -> tuple[object, tuple[View, Converter, None]]:
        return Contents, (self.view, self._converter, None)

    def locate(self, path: str) -> tuple[OpenFile, str] | None:
        """The innermost file on a path, which the caller closes, and the folder in it that the path names, if any.

        None for a folder of the workspace itself.
        """
        stored, rest = self._split_at_container(path)
        with self.view.find(stored) as place:
            if place.kind == FOLDER:
                return None
            file = OpenFile(*self.view.open_file(place), place.path, place.label, self._cache)
        while rest:
            with contextlib.ExitStack() as unless_returned:
                unless_returned.enter_context(file)
                if not can_be_entered(file):
                    raise NotFound(f"{shown(joined(file.path, rest))} was not found: {file.label} holds no files.")
                member, rest = self.containers.descend(file, rest)
                if member is None:
                    unless_returned.pop_all()
                    break
            file = member
        return file, rest

    def _split_at_container(self, path: str) -> tuple[str, str]:
        if any(map(may_hold_members, path.split("/")[:-1])):
            names = self.view.root.split(path)
            for depth, name in enumerate(names[:-1], 1):
                if may_hold_members(name):
                    with self.view.locate("/".join(names[:depth])) as place:
                        if place.kind == FILE:
                            leave_loop()
                            return "/".join(names[:depth]), "/".join(names[depth:])
        return path, ""

    def open(self, path: str) -> OpenFile:
        """A file, or a member of a container."""
        file, folder = self.locate(path) or (None, "")
        if file and not folder:
            return file
        if file:
            file.close()
        raise Refusal(
            f"{shown('/'.join(self.view.root.split(path))) or '.'} is a folder. Use list_files to see what is in it."
        )

    def of_bytes(self, path: str, data: bytes) -> OpenFile:
        """A source for bytes that a path once held."""
        return self.of_chunks(path, [data])

    def of_chunks(self, path: str, chunks: Iterable[bytes]) -> OpenFile:
        descriptor = self._converter.store.scratch()
        try:
            for chunk in chunks:
                streams.write_all(descriptor, chunk)
        except BaseException:
            os.close(descriptor)
            raise
        return OpenFile(descriptor, os.fstat(descriptor), path, clipped(shown(path), 300), None)

    def masks(self, path: str) -> bool:
        return self.view.policy.masks(path)

    def read(self, file: OpenFile, form: Form = USUAL) -> Content:
        """The caller closes the content. A scanned page has text only once `recognize` has been through it."""
        self.check_is_no_key(file)
        if file.format is None and form == USUAL:
            return Content(file, file, self._plain(file, None), None, _NO_SUMMARY)
        leave_loop()
        with contextlib.ExitStack() as on_failure:
            content = self._decompressed_and_converted(file, form, on_failure)
            on_failure.pop_all()
        return content

    def _decompressed_and_converted(self, file: OpenFile, form: Form, on_failure: contextlib.ExitStack) -> Content:
        source, opened, left_out = file, [], []
        while source.format is COMPRESSED:
            source, missing = self.containers.decompress(source)
            opened.append(on_failure.enter_context(source))
            self.check_is_no_key(source)
            left_out += missing
        found = None if form.raw or form.encoding else source.format
        if form.rendered and source.format is None:
            found = HTML
        if found is None:
            return Content(file, source, self._plain(source, form.encoding), None, Summary(left_out=left_out), opened)
        if not found.has_text:
            raise Binary(
                f"{file.label} is a {found.name} archive. list_files shows its files, and read_file reads one."
            )
        function = "convert_with_formulas" if form.formulas and registry.is_workbook(found) else "convert"
        arguments = [self.containers.paths_in(source)] if found.has_members else []
        converted = self._converter.text(source, found, function, *arguments)
        summary = replace(converted.summary, left_out=converted.summary.left_out + left_out)
        if summary.scanned_pages:
            data, summary = scans.with_recognized(self._converter, source, read_and_close(converted), summary)
            text = self._text_class(file).of(data, UTF8.codec)
        else:
            cached = source.inner(converted.descriptor, file.path, file.label, self._converter.facts)
            opened.append(on_failure.enter_context(cached))
            text = self._text(cached, UTF8.codec)
        return Content(file, source, text, found, summary, opened)

    def check_is_no_key(self, file: OpenFile) -> None:
        """The walker hides a key that is a file. This is for one that is a member, compressed, or a kept version."""
        policy = self.view.policy
        if policy.may_be_key(file.name) and not key_files.is_harmless(
            file.read(0, min(file.size, key_files.JUDGED_BYTES))
        ):
            raise policy.refusal(file.path)

    def _text_class(self, file: OpenFile) -> type[Text]:
        return MaskedText if self.masks(file.path) else Text

    def _text(self, file: OpenFile, encoding: str | None) -> Text:
        kind = self._text_class(file)
        layout = file.facts.layouts.get((kind, encoding)) or Layout(file.read, file.size, encoding)
        if encoding in (None, UTF8.codec):
            file.facts.layouts[kind, encoding] = layout
        return kind(file.read, file.size, layout)

    def _plain(self, file: OpenFile, encoding: str | None) -> Text:
        try:
            text = self._text(file, encoding)
        except Binary:
            raise Binary(
                f"{file.label} is a binary file, not text. Use read_binary_file for its bytes, "
                "or pass an encoding to read it as text anyway."
            ) from None
        if encoding and self.masks(file.path):
            self._check_hides_nothing(file, text.layout.encoding)
        return text

    def _check_hides_nothing(self, file: OpenFile, named: Encoding) -> None:
        """Read as narrow text, a wide file's secret has no known shape, and the reverse. It can still be worked out."""
        try:
            own = MaskedText(file.read, file.size, Layout(file.read, file.size))
        except Binary:
            own = MaskedText(file.read, file.size, Layout(file.read, file.size, "latin-1"))
        detected = own.layout.encoding
        alike = detected.codec == named.codec or (detected.extends_ascii and named.extends_ascii)
        if not alike and any(own.secrets()):
            raise holds_secret(file.label, f"it is not read as {named.codec}")

    def picture(self, file: OpenFile, page: int | None = None) -> Picture:
        """A picture, or a page of a PDF, at a size that a model takes."""
        return self._converter.picture(file, page)

    def recognize(self, content: Content, pages: Sequence[int], deadline: float) -> None:
        """Run OCR on these pages until `time.monotonic()` passes the deadline. Read the file again for their text."""
        for page in pages if scans.can_recognize() else ():
            if time.monotonic() > deadline:
                break
            scans.recognize(self._converter, content.source, page)

    def recognize_later(self, content: Content) -> None:
        scans.recognize_later(self._converter, content.source, content.summary.scanned_pages)
