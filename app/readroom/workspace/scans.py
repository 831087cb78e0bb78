"""OCR of scanned pages. Each page is a conversion of its own, so a long scan is read as far as it is wanted."""

import contextlib
import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from readroom import limits
from readroom.errors import Refusal, TooLarge, Unreadable
from readroom.formats import conversion
from readroom.formats.conversion import Summary
from readroom.formats.documents import ocr
from readroom.formats.registry import PICTURE
from readroom.processes.channels import in_server
from readroom.telemetry.logs import log_failure
from readroom.workspace.cache import ConversionCache
from readroom.workspace.conversions import Conversion, Converter, convert_into_cache, read_and_close
from readroom.workspace.files import OpenFile

UNREAD, BLANK, RECOGNIZED = b"(a scan that has not been read)", b"(no text on this page)", b"(read by OCR)"


def can_recognize() -> bool:
    return ocr.engine() is not None


def _of_page(page: int) -> Conversion:
    return Conversion(conversion.recognize, (page,), (PICTURE.version, ocr.engine()))


def _inserted_for(converter: Converter, file: OpenFile, page: int, summary: Summary) -> list[bytes]:
    """The lines that stand for a scanned page. What became of it is added to `summary`."""
    try:
        converted = converter.cached(file, _of_page(page))
    except (Unreadable, TooLarge):
        summary.left_out.append(f"page {page}, on which OCR failed")
        return [UNREAD]
    if converted is None:
        summary.scanned_pages.append(page)
        return [UNREAD]
    if text := read_and_close(converted):
        summary.recognized_pages.append(page)
        return [RECOGNIZED, *text.split(b"\n")]
    return [BLANK]


def with_recognized(converter: Converter, file: OpenFile, text: bytes, summary: Summary) -> tuple[bytes, Summary]:
    """A document's text with all that OCR has read of it so far."""
    result = replace(summary, places=[], scanned_pages=[], recognized_pages=[], left_out=[*summary.left_out])
    old, scanned = text.split(b"\n"), set(summary.scanned_pages)
    lines: list[bytes] = []
    copied = 0
    for page, place in enumerate(summary.places, 1):
        lines += old[copied : place.line]
        copied = place.line
        result.places.append(place._replace(line=len(lines)))
        if page in scanned:
            lines += _inserted_for(converter, file, page, result)
    return b"\n".join(lines + old[copied:]), result


def recognize(converter: Converter, file: OpenFile, page: int) -> None:
    with contextlib.suppress(Unreadable, TooLarge):  # The failure is cached, and shown in the page's place.
        os.close(converter.run(file, _of_page(page)).descriptor)


def recognize_later(converter: Converter, file: OpenFile, pages: Sequence[int]) -> None:
    if pages and can_recognize():
        in_server(_add_to_backlog, converter.store.folder, file.identity(), pages, descriptors=[file.descriptor])


class _Backlog:
    """One thread, which takes one place in the queue of conversions. What does not fit is asked for again later."""

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[int, ConversionCache, Sequence[int]]] = {}
        self._lock = threading.Lock()

    def add(self, source: int, store: ConversionCache, identity: str, pages: Sequence[int]) -> None:
        with self._lock:
            if identity not in self._waiting and len(self._waiting) < limits.OCR_BACKLOG:
                self._waiting[identity] = os.dup(source), store, pages
                if len(self._waiting) == 1:
                    threading.Thread(target=self._work, name="ocr", daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._lock:
                identity, (source, store, pages) = next(iter(self._waiting.items()))
            try:
                for page in pages:
                    _recognize_if_new(source, store, identity, _of_page(page))
            except Refusal:
                pass  # The file has changed, or the state folder is full. The next read will say so.
            except Exception as error:
                log_failure(error)
            os.close(source)
            with self._lock:
                del self._waiting[identity]
                if not self._waiting:
                    return


def _recognize_if_new(source: int, store: ConversionCache, identity: str, wanted: Conversion) -> None:
    with contextlib.suppress(Unreadable, TooLarge):
        if found := store.open(wanted.key(identity)):
            os.close(found[0])
        else:
            convert_into_cache(source, store, identity, wanted)


_backlog = _Backlog()


def _add_to_backlog(source: int, folder: Path, identity: str, pages: Sequence[int]) -> None:
    _backlog.add(source, ConversionCache(folder), identity, pages)
