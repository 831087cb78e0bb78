"""Where the index of one workspace under one policy is kept."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from readroom import __version__
from readroom.index.entries import digest
from readroom.policy.rules import Rules, policy_for
from readroom.storage.tree.root import Root
from readroom.storage.tree.walker import View

_LONGEST_ADDRESS = 100


class Location(NamedTuple):
    folder: Path
    served: tuple[str, ...]
    rules: Rules

    def view(self) -> View:
        return View(Root(self.served), policy_for(self.rules))

    @property
    def name(self) -> str:
        """The same on replicas that mount the workspace in different places."""
        return f"{digest(self.rules, [os.path.basename(folder) for folder in self.served if self.served[1:]]):x}"

    @property
    def seen(self) -> Path:
        return self.folder / f"{self.name}.seen"

    def identity(self) -> object:
        return __version__, self.name, [(status.st_dev, status.st_ino) for status in map(os.stat, self.served)]

    @contextlib.contextmanager
    def address(self) -> Iterator[str]:
        """That of the keeper's socket, by way of a link if its own path is too long for one."""
        if len(os.fsencode(self.folder / "socket")) <= _LONGEST_ADDRESS:
            yield str(self.folder / "socket")
            return
        with tempfile.TemporaryDirectory() as short:
            os.symlink(self.folder, f"{short}/index")
            yield f"{short}/index/socket"
