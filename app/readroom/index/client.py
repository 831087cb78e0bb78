"""The index as a serving process has it: questions to the keeper, and the maintainer's duties."""

import contextlib
import itertools
import select
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from readroom import limits
from readroom.errors import ChildFailure, NoSpace, Refusal
from readroom.index import questions
from readroom.index.changes import Changes, Seen, seen_in, write_seen
from readroom.index.entries import Batch, Progress, stamp_of
from readroom.index.location import Location
from readroom.names import joined
from readroom.policy.secret_names import is_key_name
from readroom.processes.channels import Channel
from readroom.processes.event_loop import leave_loop
from readroom.processes.maintainer import Duty
from readroom.processes.pool import Pool
from readroom.storage.tree.walker import FILE, View
from readroom.telemetry.logs import log, log_failure
from readroom.workspace.content import Contents
from readroom.workspace.tree.walk import Plan, Walk

SMALL_TREE = 300  # Entries. A server on so few starts no process for the index at first.
_KEEPER_DELAY_SECONDS = 4
_INDEXER_DELAY_SECONDS = 20
_TURN_SECONDS = 0.5
_ANSWER_SECONDS = 10
_REST_SECONDS = 30
_JOB_SECONDS = 3600
_REPORT_SECONDS = 10


class Index:
    def __init__(self, location: Location, contents: Contents, on_changes: Callable[[Changes], None]) -> None:
        self._location = location
        self._contents = contents
        self._on_changes = on_changes
        self._keeper, self._follower, self._indexer = (
            Pool(questions.__name__, limits.WALK_MEMORY, calls_at_once=1) for _ in range(3)
        )
        self._wanted = threading.Event()
        self._closed = threading.Event()
        self._leads = self._has_keeper = False
        self._started = self._reached = time.monotonic()
        self._resting_until = self._reported = 0.0

    def duties(self) -> list[Duty]:
        return [Duty("watching", self._watch, _TURN_SECONDS), Duty("indexing", self._index, 2 * _TURN_SECONDS)]

    def wake(self) -> None:
        """For a call that gains from the index, or from word of the host's changes."""
        self._wanted.set()

    def plan(self, question: str, view: View, path: str, query: object) -> Plan | None:
        with view.find(path) as place:
            start = place.path
        plan: Plan | None = self._ask(question, view.policy.rules, start, query)
        return plan

    def unknown_paths(self) -> tuple[Path, list[str]] | None:
        """The word index's folder, and the files that it does not know as they are now. None if there is none yet."""
        self.wake()
        answer: tuple[Path, list[str]] | None = self._ask(questions.UNKNOWN_PATHS)
        return answer

    def progress(self) -> Progress | None:
        progress: Progress | None = self._ask(questions.PROGRESS)
        return progress

    def _ask(self, question: str, *arguments: object) -> Any:
        """None if no keeper can answer just now."""
        leave_loop()
        now = time.monotonic()
        if now < self._resting_until:
            return None
        try:
            answer = self._ask_leader(question, arguments)
        except TimeoutError:
            self._resting_until = now + _REST_SECONDS
            return None
        except (OSError, EOFError):
            if self._leads or now - self._reached < _ANSWER_SECONDS or not self._location.seen.exists():
                return None
            with contextlib.suppress(Refusal):
                return self._in_keeper(self._follower, question, *arguments)
            return None
        self._reached = now
        return answer

    def _ask_leader(self, question: str, arguments: tuple[object, ...]) -> Any:
        with socket.socket(socket.AF_UNIX) as connection:
            with self._location.address() as address:
                connection.connect(address)
            with contextlib.closing(Channel(connection)) as channel:
                channel.send((self._location.identity(), question, arguments))
                answered = select.poll()
                answered.register(connection, select.POLLIN)
                if not answered.poll(_ANSWER_SECONDS * 1000):
                    raise TimeoutError
                return channel.receive()[0]

    def _in_keeper(self, pool: Pool, question: str, *arguments: object) -> Any:
        leads = pool is self._keeper
        return pool.call(
            questions.call, questions.IN_KEEPER, self._location, leads, question, *arguments, seconds=_JOB_SECONDS
        )

    def _is_due(self, delay: float) -> bool:
        return not self._closed.is_set() and (self._wanted.is_set() or time.monotonic() - self._started > delay)

    def _watch(self) -> None:
        with contextlib.suppress(OSError):
            self._location.folder.mkdir(mode=0o700, exist_ok=True)
        try:
            if not self._leads:
                self._leads = True
                self._take_first_look()
            if self._is_due(_KEEPER_DELAY_SECONDS):
                changes = self._in_keeper(self._keeper, questions.CHANGES)
                self._has_keeper = True
                if any(changes):
                    self._on_changes(changes)
                    self._in_keeper(self._keeper, questions.ACKNOWLEDGE)
        except (Refusal, OSError):  # The calls and /healthz tell of a workspace or a database that is away.
            self._has_keeper = False
            self._closed.wait(_KEEPER_DELAY_SECONDS)

    def _take_first_look(self) -> None:
        """Note the files of a small tree here, so that no change is missed while the keeper is put off."""
        view = self._contents.view
        walk = Walk(view, include_ignored=False)
        files: dict[str, Seen] = {}
        with view.find(".") as place:
            level = walk.start(place)
        with level.folder, contextlib.closing(walk.tree(level)) as entries:
            for folder, entry, _ in itertools.islice(entries, SMALL_TREE):
                if entry.kind == FILE and not is_key_name(entry.name) and (status := view.status(folder, entry.name)):
                    files[joined(folder.path, entry.name)] = seen_in(stamp_of(status))
            if next(entries, None):
                self.wake()
            elif not self._location.seen.exists():
                write_seen(self._location.seen, files)

    def _index(self) -> None:
        if not (self._has_keeper and self._is_due(_INDEXER_DELAY_SECONDS)):
            return
        try:
            while not self._closed.is_set() and (batch := self._in_keeper(self._keeper, questions.NEXT_BATCH)):
                self._report()
                self._write(batch)
            if self._reported:
                self._report()
            self._indexer.retire(_REST_SECONDS)
        except NoSpace as refusal:
            log(event="warning", message=str(refusal))
            self._closed.wait(_REST_SECONDS)
        except (Refusal, OSError):
            self._closed.wait(_KEEPER_DELAY_SECONDS)

    def _write(self, batch: Batch) -> None:
        """If the indexer dies, the batch is halved until the file that ends it is found."""
        try:
            self._indexer.call(questions.call, questions.WRITE_BATCH, self._contents, batch, seconds=_JOB_SECONDS)
        except (Refusal, ChildFailure) as failure:
            tasks, half = batch.tasks, len(batch.tasks) // 2
            if isinstance(failure, NoSpace) or self._closed.is_set():
                raise
            if not tasks or tasks[0].is_harmful:
                raise NoSpace("The indexer keeps failing, so searches may be slower.") from None
            if isinstance(failure, ChildFailure) and not half:
                log_failure(failure)
            for part in [tasks[:half], tasks[half:]] if half else [[tasks[0]._replace(is_harmful=True)]]:
                self._write(batch._replace(tasks=part, is_unreadable=False))

    def _report(self) -> None:
        """Only a long build is told of: now and then, and at its end."""
        remaining, files = self._in_keeper(self._keeper, questions.PROGRESS)
        if remaining > SMALL_TREE:
            if self._reported and time.monotonic() - self._reported < _REPORT_SECONDS:
                return
            self._reported = time.monotonic()
        elif self._reported:
            self._reported = 0
        else:
            return
        if sys.stderr.isatty():
            print(f"  Index  {files - remaining:,} of {files:,} files", file=sys.stderr)
        else:
            log(event="index", indexed=files - remaining, files=files)

    def retire_idle_children(self) -> None:
        self._follower.retire()

    def close(self) -> None:
        self._closed.set()
        for pool in (self._keeper, self._follower, self._indexer):
            pool.retire(0)
