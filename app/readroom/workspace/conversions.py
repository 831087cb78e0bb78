"""The one queue of conversions. Each runs in a capped child of the serving process, whoever asks, and is cached."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from readroom import limits
from readroom.errors import ChildFailure, Conflict, Refusal, TooLarge, Unreadable
from readroom.formats import conversion, pictures
from readroom.formats.conversion import Summary
from readroom.formats.registry import Format
from readroom.processes.channels import in_server
from readroom.processes.pool import Pool, usable_cores
from readroom.telemetry.logs import log_failure
from readroom.units import size_text
from readroom.workspace.cache import ConversionCache
from readroom.workspace.files import FactCache, OpenFile, identity_of

_EVICTED_AFTER_BYTES = limits.CONVERSION_CACHE_BYTES // 16


@cache
def _pool() -> Pool:
    return Pool(conversion.__name__, limits.CONVERSION_MEMORY, max(usable_cores() // 2, 2))


class Conversion(NamedTuple):
    """One of the jobs in formats/conversion.py."""

    job: Callable[..., Summary]
    arguments: tuple[object, ...]
    version: object  # Whatever else its output depends on.

    def key(self, identity: str) -> str:
        return hashlib.sha256(ascii((identity, self.job.__name__, self.arguments, self.version)).encode()).hexdigest()


class Converted(NamedTuple):
    descriptor: int  # The receiver closes it.
    summary: Summary


def convert_into_cache(source: int, store: ConversionCache, identity: str, wanted: Conversion) -> None:
    def make(target: int) -> Summary:
        try:
            return _pool().call(
                wanted.job, *wanted.arguments, seconds=limits.CONVERSION_SECONDS, descriptors=[source, target]
            )
        except ChildFailure as failure:
            log_failure(failure)
            raise Unreadable("the converter failed on it") from None
        finally:
            if identity_of(source) != identity:
                raise Conflict("The file changed while it was being read. Try again.")

    if store.store(wanted.key(identity), make) > _EVICTED_AFTER_BYTES:
        store.evict()


@contextlib.contextmanager
def naming(label: str) -> Iterator[None]:
    """Converters say "it"."""
    try:
        yield
    except (Unreadable, TooLarge) as refusal:
        cause = str(refusal).rstrip(".")
        raise type(refusal)(f"{label} cannot be read: {cause[0].lower()}{cause[1:]}.") from None


class Converter:
    def __init__(self, folder: Path) -> None:
        self.store = ConversionCache(folder)
        self.facts = FactCache(limits.READ_CACHE_BYTES // 4)

    def __reduce__(self) -> tuple[object, tuple[Path]]:
        return _for_this_process, (self.store.folder,)

    @property
    def pool(self) -> Pool:
        return _pool()

    def evict(self) -> None:
        self.store.evict()

    def cached(self, file: OpenFile, wanted: Conversion) -> Converted | None:
        found = self.store.open(wanted.key(file.identity()))
        return Converted(*found) if found else None

    def run(self, file: OpenFile, wanted: Conversion, label: str | None = None) -> Converted:
        with naming(label or file.label):
            if converted := self.cached(file, wanted):
                return converted
            in_server(convert_into_cache, self.store, file.identity(), wanted, descriptors=[file.descriptor])
            if converted := self.cached(file, wanted):
                return converted
        raise Refusal(f"The text of {file.label} could not be kept in the server's state folder. Try again.")

    def text(self, file: OpenFile, found: Format, function: str, *arguments: object) -> Converted:
        _check_size(file)
        return self.run(file, Conversion(conversion.convert, (found.module, function, *arguments), found.version))

    def picture(self, file: OpenFile, page: int | None = None) -> pictures.Picture:
        _check_size(file)
        seconds, descriptors = limits.CONVERSION_SECONDS, [file.descriptor]
        with naming(file.label):
            if page is None:
                return _pool().call(pictures.fitted, seconds=seconds, descriptors=descriptors)
            return _pool().call(pictures.pdf_page, page, seconds=seconds, descriptors=descriptors)


def read_and_close(converted: Converted) -> bytes:
    with open(converted.descriptor, "rb") as file:
        return file.read()


def _check_size(file: OpenFile) -> None:
    if file.size > limits.DOCUMENT_BYTES:
        raise TooLarge(f"{file.label} cannot be read: it is larger than {size_text(limits.DOCUMENT_BYTES)}.")


@cache
def _for_this_process(folder: Path) -> Converter:
    return Converter(folder)
