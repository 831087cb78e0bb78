"""What a walk passes over unless asked: gitignored paths, and folders of dependencies and build output."""

import os
import stat
from functools import lru_cache
from typing import NamedTuple

import re2

from readroom import limits
from readroom.errors import TooLarge
from readroom.formats.text.blocks import Binary, Text
from readroom.formats.text.gitignore import IgnoreRules
from readroom.storage.tree.root import FILE_FLAGS
from readroom.storage.tree.walker import Folder

IGNORE_FILE = ".gitignore"

_TOO_LARGE = (
    "A .gitignore in or above this folder is too large to follow. Shorten it, or pass include_ignored to do without it."
)
GENERATED_NAMES = {
    "node_modules", "bower_components", "__pycache__", ".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache",
    ".ruff_cache", ".hypothesis", ".ipynb_checkpoints", ".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo",
    ".parcel-cache", ".cache", ".dart_tool",
}  # fmt: skip
# Files that mark a virtual environment or a cache, whatever its name.
MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta")
# These names also hold people's own work, so they count only beside a project file, where git has no say.
_OUTPUT = ("build", "dist", "target", "venv")
PROJECT_FILES = (
    "package.json",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "CMakeLists.txt",
)


class IgnoreFile(NamedTuple):
    prefix_length: int
    rules: IgnoreRules


Ignores = tuple[IgnoreFile, ...]  # The nearest first.


def _has(folder: Folder, name: str) -> bool:
    return folder.descriptor is not None and os.access(name, os.F_OK, dir_fd=folder.descriptor)


def is_generated(parent: Folder, name: str, folder: Folder, ignores: Ignores) -> bool:
    if name in GENERATED_NAMES or any(_has(folder, marker) for marker in MARKERS):
        return True
    return name in _OUTPUT and not ignores and any(_has(parent, project) for project in PROJECT_FILES)


def _text(data: bytes) -> str:
    try:
        return Text.of(data).whole().decode(errors="replace")
    except Binary:
        # As when PowerShell has appended a line in UTF-16. Git still follows the others.
        return data.decode("utf-8-sig", errors="replace")


@lru_cache(maxsize=256)
def _rules(data: bytes) -> IgnoreRules:
    return IgnoreRules(_text(data))


def with_own_ignores(folder: Folder, inherited: Ignores) -> Ignores:
    """Raises OSError if the folder's file cannot be read, and TooLarge if its rules cannot all be followed."""
    if not _has(folder, IGNORE_FILE):
        return inherited
    descriptor = os.open(IGNORE_FILE, FILE_FLAGS, dir_fd=folder.descriptor)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return inherited
        if status.st_size > limits.IGNORE_FILE_BYTES:
            raise TooLarge(_TOO_LARGE)
        rules = _rules(os.pread(descriptor, status.st_size, 0))
    except re2.error:
        raise TooLarge(_TOO_LARGE) from None
    finally:
        os.close(descriptor)
    return (IgnoreFile(len(folder.path) + bool(folder.path), rules), *inherited)


def is_ignored(ignores: Ignores, path: str, is_folder: bool) -> bool:
    for prefix_length, rules in ignores:
        verdict = rules.verdict(path[prefix_length:], is_folder)
        if verdict is not None:
            return verdict
    return False
