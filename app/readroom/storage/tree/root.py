"""The served folders, and the purely textual step from a caller's path to a path below them."""

import os
from collections.abc import Sequence

from readroom import limits
from readroom.errors import Denied, Refusal, Unavailable
from readroom.names import joined, shown
from readroom.units import clipped

FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
# Without O_NONBLOCK, opening a named pipe would wait for a writer for ever.
FILE_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


def _below(path: str, folder: str) -> str | None:
    prefix = folder.rstrip("/") + "/"
    return (path + "/")[len(prefix) : -1] if (path + "/").startswith(prefix) else None


class Root:
    def __init__(self, folders: Sequence[str]) -> None:
        self.several = len(folders) > 1
        self.hosts: dict[str, str] = {}  # By top-level name, which is "" for a single folder.
        self._spellings: list[tuple[str, str]] = []
        for folder in folders:
            host = os.path.realpath(folder)
            name = os.path.basename(os.path.abspath(folder)) if self.several else ""
            if not os.path.isdir(host):
                raise Refusal(f"{folder} is not a folder." if os.path.exists(host) else f"{folder} does not exist.")
            if not os.access(host, os.R_OK | os.X_OK):
                raise Refusal(f"UID {os.getuid()} lacks read access to {folder}.")
            if any(_below(host, other) is not None or _below(other, host) is not None for other in self.hosts.values()):
                raise Refusal(f"{folder} overlaps another served folder. Serve only the outer one.")
            if name in self.hosts:
                raise Refusal(f"Two served folders are named {name}. Serve one through a link with another name.")
            self.hosts[name] = host
            self._spellings += [(name, host), (name, os.path.abspath(folder))]

    def path_of(self, host_path: str) -> str | None:
        """The workspace path for an absolute one, or None if it is outside."""
        host_path = "/" + os.path.normpath(host_path).lstrip("/")
        for name, folder in self._spellings:
            if (rest := _below(host_path, folder)) is not None:
                return joined(name, rest).rstrip("/")
        return None

    def link_target(self, folder: str, target: str) -> str | None:
        """The workspace path that a link in `folder` points to, or None if it is outside."""
        name, _, rest = folder.partition("/") if self.several else ("", "", folder)
        # After a link within the target, `..` is the parent of where that leads. The result is walked like any path.
        through, climb, after = target.rpartition("/../")
        if through.strip("./"):
            target = os.path.join(os.path.realpath(os.path.join(self.hosts[name], rest, through + climb)), after)
        return self.path_of(os.path.join(self.hosts[name], rest, target))

    def serves(self, path: str) -> bool:
        """A path recorded earlier may lie in a folder that is no longer served."""
        return not self.several or path.partition("/")[0] in self.hosts

    def split(self, given: str) -> list[str]:
        if len(given) > limits.PATH_BYTES // 4 and len(given.encode(errors="replace")) > limits.PATH_BYTES:
            raise Refusal(f"The path is longer than {limits.PATH_BYTES} bytes.")
        if "\0" in given:
            raise Refusal("A path cannot hold a NUL character.")
        path = self.path_of(given) if given.startswith("/") and given.strip("/") else given
        names: list[str] = []
        for name in ("..",) if path is None else path.split("/"):
            if name == "..":
                if not names:
                    raise Denied(
                        f"{clipped(shown(given), 300)} is outside the workspace. Give a path relative to its top."
                    )
                names.pop()
            elif name and name != ".":
                names.append(name)
        if len(names) > limits.PATH_DEPTH:
            raise Refusal(f"The path is more than {limits.PATH_DEPTH} folders deep.")
        return names

    def open_top(self) -> int | None:
        """Opened afresh for each call, so that a folder that was remounted or replaced is picked up.

        The top of several folders exists only by name, and has no descriptor.
        """
        return None if self.several else self.open_folder(None, "")

    def open_folder(self, parent: int | None, name: str) -> int:
        if parent is not None:
            return os.open(name, FOLDER_FLAGS, dir_fd=parent)
        try:
            return os.open(self.hosts[name], FOLDER_FLAGS)
        except OSError:
            raise Unavailable("The workspace folder cannot be reached on the host just now. Try again later.") from None

    def open_path(self, folder: str) -> int:
        """Open a folder by a path that holds no links and that the policy has already passed."""
        names = folder.split("/") if folder else []
        descriptor = self.open_folder(None, names.pop(0) if self.several else "")
        for name in names:
            parent = descriptor
            try:
                descriptor = self.open_folder(parent, name)
            finally:
                os.close(parent)
        return descriptor

    def check(self) -> None:
        for name in self.hosts:
            os.close(self.open_folder(None, name))
