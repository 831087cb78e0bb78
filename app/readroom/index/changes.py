"""Which files have changed since the history last heard, also while no server ran."""

import contextlib
import json
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from readroom.errors import Refusal
from readroom.index.entries import Stamp
from readroom.storage.tree.walker import View

QUIET_SECONDS = 1  # A burst ends when no further file has changed for this long.
LONGEST_BURST_SECONDS = 30

Seen = tuple[int, ...] | None  # Size and time of modification. None for a file that is not there.


class Changes(NamedTuple):
    created: list[str]
    changed: list[str]
    deleted: list[str]


def seen_in(stamp: Stamp | None) -> Seen:
    return stamp and stamp[1:3]


def write_seen(log: Path, files: Mapping[str, Seen]) -> None:
    draft = log.with_suffix(".draft")
    draft.write_text(json.dumps(files) + "\n")
    draft.replace(log)


class ChangeLog:
    """Its file has a line of JSON for all files, and then one for each batch that was reported."""

    def __init__(self, log: Path, view: View, files: dict[str, Seen]) -> None:
        self._log = log
        self._view = view
        self._first = self._last = 0.0
        self._handed: dict[str, Seen] = {}
        reported: dict[str, Seen] = {}
        try:
            for line in log.read_text().splitlines():
                reported.update((path, seen and tuple(seen)) for path, seen in json.loads(line).items())
        except (OSError, ValueError, AttributeError, TypeError):
            reported = files
        with contextlib.suppress(OSError):
            write_seen(log, {path: seen for path, seen in reported.items() if seen})
        self._waiting = {
            path: (reported.get(path), files.get(path))
            for path in reported.keys() | files.keys()
            if reported.get(path) != files.get(path)
        }

    def note(self, path: str, before: Seen, now: Seen) -> None:
        if path in self._waiting:
            before = self._waiting[path][0]
        elif before == now:
            return
        else:
            self._last = time.monotonic()
            self._first = self._first if self._waiting else self._last
        self._waiting[path] = before, now

    def settled(self) -> Changes:
        """The same come again until `acknowledge` is called."""
        changes, now = Changes([], [], []), time.monotonic()
        self._handed = {}
        if now - self._last > QUIET_SECONDS or now - self._first > LONGEST_BURST_SECONDS:
            for path, (before, after) in sorted(self._waiting.items()):
                self._handed[path] = after
                if after and after != before:
                    (changes.changed if before else changes.created).append(path)
                elif before and not after and not self._is_only_ignored(path):
                    changes.deleted.append(path)
        return changes

    def _is_only_ignored(self, path: str) -> bool:
        with contextlib.suppress(Refusal), self._view.locate(path, exact=True) as place:
            return place.kind == "file"
        return False

    def acknowledge(self) -> None:
        for path, seen in self._handed.items():
            if (now := self._waiting.pop(path)[1]) != seen:
                self._waiting[path] = seen, now
        if self._handed:
            with contextlib.suppress(OSError), open(os.open(self._log, os.O_WRONLY | os.O_APPEND), "w") as log:
                log.write(json.dumps(self._handed) + "\n")
        self._handed = {}
