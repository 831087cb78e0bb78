"""The catalog and the index together, in one child process that answers every worker on this machine."""

import contextlib
import hashlib
import itertools
import select
import shutil
import socket
import threading
import time
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import readroom
from readroom.errors import Refusal
from readroom.formats.documents import ocr
from readroom.index import questions, trigrams
from readroom.index.catalog import Catalog
from readroom.index.changes import ChangeLog, Changes, seen_in
from readroom.index.entries import Batch, File, Progress, Stamp, Task
from readroom.index.location import Location
from readroom.index.rankings import Rankings
from readroom.index.trigrams import Checksums, Outcome, Snapshot
from readroom.processes.channels import Channel

_BATCH_FILES = 8000
_PATIENCE_SECONDS = 0.5  # After this a call does without the keeper.
_DRAIN_SECONDS = 0.002
_IDLE_SHARE = 0.004  # Of the time, for comparing stamps when no call asks for it.
_REREAD_BYTES_A_SECOND = 200_000  # A large file that keeps changing is read again less often.


class Keeper:
    def __init__(self, location: Location, *, leads: bool) -> None:
        self.lock = threading.Lock()
        self.folder = location.folder / _version(location)
        self.snapshot: Snapshot | None = None
        self.unknown: set[int] = set()  # Keys of the catalog that the index lacks.
        self._gone: set[int] = set()  # And the reverse.
        self._checksums = Checksums()
        self._state: object = None
        self._changes: ChangeLog | None = None
        self._recognized: set[int] = set()
        self._next_comparison = 0.0
        self.catalog = Catalog(location.view(), self._on_change, watching=leads)
        self.rankings = Rankings(self.catalog.by_key)
        self.catalog.catch_up()
        if leads:
            files = {file.path: seen_in(file.stamp) for file in self.catalog.by_key.values()}
            self._changes = ChangeLog(location.seen, self.catalog.view, files)

    def _on_change(self, file: File, old_key: int, before: Stamp | None) -> None:
        known = self.snapshot.outcomes if self.snapshot else {}
        self.unknown.discard(old_key)
        self._gone.discard(file.key)
        if old_key in known:
            self._gone.add(old_key)
        if file.key and file.key not in known:
            self.unknown.add(file.key)
        self.rankings.update(file, before)
        if self._changes:
            self._changes.note(file.path, seen_in(before), seen_in(file.stamp if file.key else None))

    def load_index(self) -> None:
        state = self._checksums.state(self.folder)
        if state == self._state and (self.snapshot or state is None):
            return
        self._state, self.snapshot = state, None
        with contextlib.suppress(ValueError, OSError):
            self.snapshot = Snapshot(self.folder / trigrams.TRIGRAMS) if state else None
        known = self.snapshot.outcomes if self.snapshot else {}
        self.unknown, self._gone = self.catalog.by_key.keys() - known, known.keys() - self.catalog.by_key

    def unknown_paths(self) -> tuple[Path, list[str]] | None:
        """The word index's folder, and the files that have come, changed or gone since it was written."""
        self.catalog.catch_up()
        self.catalog.compare(self.catalog.nodes[""])
        self.load_index()
        if self.snapshot is None:
            return None
        paths = {self.catalog.by_key[key].path for key in self.unknown} | set(map(self.snapshot.path_of, self._gone))
        return self.folder / trigrams.PASSAGES, sorted(paths)

    def progress(self) -> Progress:
        return Progress(len(self.unknown), len(self.catalog.by_key))

    def settled_changes(self) -> Changes:
        assert self._changes
        self.catalog.catch_up()
        if time.monotonic() > self._next_comparison:
            started = time.thread_time()
            self.catalog.compare(self.catalog.nodes[""])
            self._next_comparison = time.monotonic() + (time.thread_time() - started) / _IDLE_SHARE
        changes = self._changes.settled()
        if not any(changes):
            self._changes.acknowledge()
        return changes

    def acknowledge_changes(self) -> None:
        assert self._changes
        self._changes.acknowledge()

    def next_batch(self) -> Batch | None:
        self.load_index()
        files, snapshot = self.catalog.by_key, self.snapshot
        removed = set(map(snapshot.path_of, itertools.islice(self._gone, _BATCH_FILES))) if snapshot else set()
        now = time.monotonic()
        ready = (
            file
            for file in map(files.__getitem__, self.unknown)
            if file.is_settled and now - file.seen > min(file.stamp[1] / _REREAD_BYTES_A_SECOND, 10)
        )
        tasks = sorted(Task(file.path, file.key, file.stamp) for file in itertools.islice(ready, _BATCH_FILES))
        if snapshot and not (tasks or removed) and ocr.engine():
            scans = (key for key in snapshot.keys[Outcome.SCAN] if key in files and key not in self._recognized)
            tasks = [Task(files[key].path, key, files[key].stamp, runs_ocr=True) for key in itertools.islice(scans, 1)]
            self._recognized.update(task.key for task in tasks)
        is_unreadable = bool(self._state and not snapshot)
        return Batch(self.folder, tasks, sorted(removed), is_unreadable) if tasks or removed else None


def _version(location: Location) -> str:
    """Names all that the indexed text depends on: the policy, the code, and the OCR engine."""
    found = hashlib.sha256(f"{location.name} {ocr.engine()}".encode())
    for path in sorted(Path(readroom.__file__).parent.rglob("*.py")):
        found.update(path.read_bytes())
    return found.hexdigest()[:16]


@cache
def _keeper(location: Location, leads: bool) -> Keeper:
    keeper = Keeper(location, leads=leads)
    if leads:
        for other in location.folder.iterdir():
            if other.is_dir() and other != keeper.folder:
                shutil.rmtree(other, ignore_errors=True)
            elif other not in (keeper.folder, location.seen):
                other.unlink(missing_ok=True)
        resolve_name(questions.SEARCH_PLAN)  # So that the first call does not wait for imports.
        threading.Thread(target=_drain, args=[keeper], daemon=True).start()
        with contextlib.suppress(OSError), location.address() as address:
            listener = socket.create_server(address, family=socket.AF_UNIX)
            threading.Thread(target=_listen, args=[keeper, location, listener], daemon=True).start()
    return keeper


def run(location: Location, leads: bool, question: str, *arguments: object) -> object:
    """The maintainer's keeper leads. A replica that cannot reach it has its own, which neither watches nor writes."""
    keeper = _keeper(location, leads)
    with keeper.lock:
        return resolve_name(question)(keeper, *arguments)


def _drain(keeper: Keeper) -> None:
    watches = keeper.catalog.file_watches
    while watches.descriptor >= 0:
        select.select([watches.descriptor], [], [])
        time.sleep(_DRAIN_SECONDS)
        with keeper.lock:
            watches.drain()


def _listen(keeper: Keeper, location: Location, listener: socket.socket) -> None:
    while True:
        channel = Channel(listener.accept()[0])
        threading.Thread(target=_answer, args=[keeper, location, channel], daemon=True).start()


def _answer(keeper: Keeper, location: Location, channel: Channel) -> None:
    """To hang up is to say that this is not the caller's keeper."""
    with contextlib.closing(channel), contextlib.suppress(OSError, EOFError):
        (identity, question, arguments), _ = channel.receive()
        if identity != location.identity():
            return
        answer = None
        if keeper.lock.acquire(timeout=_PATIENCE_SECONDS):
            try:
                with contextlib.suppress(Refusal):  # The caller's own walk words it.
                    answer = resolve_name(question)(keeper, *arguments)
            finally:
                keeper.lock.release()
        channel.send(answer)
