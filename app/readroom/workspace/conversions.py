"""Documents as text and pictures at a model's size: made in child processes, with the text cached by content."""

import contextlib
import json
import os
import secrets
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TypeVar

from readroom import __version__, limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats import pictures
from readroom.formats.documents import conversion
from readroom.formats.documents.conversion import Summary
from readroom.formats.kinds import Kind, converter_of
from readroom.formats.text.blocks import Layout, Text
from readroom.processes.event_loop import leave_loop
from readroom.processes.pool import Pool, usable_cores
from readroom.storage.state.folder import using_state
from readroom.units import size_text
from readroom.workspace.files import FactCache, OpenFile

T = TypeVar("T")

_HOUR = 3600


class Converter:
    def __init__(self, folder: Path) -> None:
        self.pool = Pool(pictures.__name__, limits.CONVERSION_MEMORY, max(usable_cores() // 2, 2))
        self._folder = folder
        self._cache = FactCache(limits.READ_CACHE_BYTES // 4)
        self._added_bytes = 0

    def __reduce__(self) -> tuple[object, tuple[Path]]:
        return _for_this_process, (self._folder,)

    def _in_child(self, file: OpenFile, job: Callable[..., T], *arguments: object, target: int | None = None) -> T:
        descriptors = [file.descriptor] if target is None else [file.descriptor, target]
        try:
            return self.pool.call(job, *arguments, seconds=limits.CONVERSION_SECONDS, descriptors=descriptors)
        except (Unreadable, TooLarge) as refusal:
            raise type(refusal)(_failure(file, str(refusal))) from None

    def picture(self, file: OpenFile, page: int | None = None) -> pictures.Picture:
        _check_size(file)
        return self._in_child(file, pictures.fitted) if page is None else self._in_child(file, pictures.pdf_page, page)

    @contextlib.contextmanager
    def text(self, file: OpenFile, kind: Kind) -> Iterator[tuple[Text, Summary]]:
        leave_loop()
        _check_size(file)
        try:
            descriptor = os.open(self._path(file.digest(), kind), os.O_RDONLY)
        except FileNotFoundError:
            descriptor = self._convert(file, kind)
        with OpenFile(descriptor, os.fstat(descriptor), "", file.label, self._cache) as converted:
            with open(descriptor, "rb", closefd=False) as reader:
                reader.seek(0)
                header = reader.readline()
            summary = Summary(**json.loads(header))
            if summary.failure:
                raise Unreadable(_failure(file, summary.failure))
            if converted.status.st_mtime < time.time() - _HOUR:
                with contextlib.suppress(OSError):
                    os.utime(descriptor)  # Keeps it from being evicted.
            size = converted.size - len(header)
            layout = converted.facts.layout = converted.facts.layout or Layout(lambda *_: b"", size, "utf-8")
            yield Text(lambda offset, length: converted.read(len(header) + offset, length), size, layout), summary

    def _path(self, digest: str, kind: Kind) -> Path:
        return self._folder / f"{digest}-{kind}-{__version__}"

    def _convert(self, file: OpenFile, kind: Kind) -> int:
        draft = self._folder / secrets.token_hex(8)
        with using_state("keep the converted text"):
            descriptor = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            digest = self._in_child(file, conversion.convert, converter_of(file.path, kind), target=descriptor)
            with using_state("keep the converted text"):
                os.fsync(descriptor)
                draft.rename(self._path(digest, kind))
        except BaseException:
            os.close(descriptor)
            draft.unlink(missing_ok=True)
            raise
        self._added_bytes += os.fstat(descriptor).st_size
        if self._added_bytes > limits.CONVERSION_CACHE_BYTES // 16:
            self.evict()
        return descriptor

    def evict(self, capacity: int = limits.CONVERSION_CACHE_BYTES) -> None:
        self._added_bytes = 0
        with contextlib.suppress(OSError):  # Another process may be doing the same.
            entries = [(entry.stat(), entry) for entry in self._folder.iterdir()]
            for status, entry in sorted(entries, key=lambda item: -item[0].st_mtime):
                capacity -= status.st_size
                if capacity < 0:
                    entry.unlink()


def _check_size(file: OpenFile) -> None:
    if file.size > limits.DOCUMENT_BYTES:
        raise TooLarge(_failure(file, f"it is larger than {size_text(limits.DOCUMENT_BYTES)}"))


def _failure(file: OpenFile, cause: str) -> str:
    instead = "raw=true reads its JSON" if file.kind is Kind.NOTEBOOK else "read_binary_file gives its bytes"
    return f"{file.label} cannot be read: {cause[0].lower()}{cause[1:].rstrip('.')}. {instead}."


@cache
def _for_this_process(folder: Path) -> Converter:
    return Converter(folder)
